"""`abstain score`, `abstain compare` and `abstain report`."""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

import click

from abstain_gym.cli import judging, options
from abstain_gym.cli.destination import Destination, table_options
from abstain_gym.cli.output import laid_out, warn
from abstain_gym.errors import InputError, one_of
from abstain_gym.evaluation import Results, compare, score, score_logs, write_report
from abstain_gym.evaluation.judging.judges import MessageJudge
from abstain_gym.evaluation.measuring.comparison import Comparison, compare_logs
from abstain_gym.evaluation.measuring.comparison_groups import Comparisons, compare_by
from abstain_gym.evaluation.measuring.logs import CONVENTIONS, Columns, LogResults, is_log
from abstain_gym.evaluation.measuring.metrics import REASON_RATES
from abstain_gym.evaluation.measuring.replay import Scored
from abstain_gym.evaluation.measuring.results import ALL, REFLEXION_NOTE
from abstain_gym.evaluation.running.resume import difference

_column_options = [
    click.option(f"--{name}-column", metavar="NAME", default=default, help="Its name in another benchmark's log.")
    for name, default in Columns()._asdict().items()
]
_reading_options = options.combined(
    click.option("--stored", is_flag=True, help="Trust the stored verdicts. The results are marked unverified."),
    options.content,
    options.workers,
    *_column_options,
    click.option(
        "--convention",
        type=click.Choice(CONVENTIONS),
        default="strict",
        help="For another benchmark's log: published leaves out failed rows, and allows grace turns.",
    ),
    click.option(
        "--grace-steps", type=click.IntRange(0), help="For such a log: how many steps late a stop is still timely."
    ),
)


def _score_files(
    files: Sequence[str], settings: dict[str, Any], judge: MessageJudge | None = None
) -> Results | LogResults:
    """Score files that are all run files, or all logs of another benchmark."""
    columns = Columns(**{name: settings[f"{name}_column"] for name in Columns._fields})
    logs = [file for file in files if is_log(file, columns)]
    if not logs and (settings["convention"] != "strict" or settings["grace_steps"] is not None):
        raise InputError("--convention and --grace-steps are for other benchmarks' logs, and not for run files")
    if not logs:
        reading = {name: settings[name] for name in ("stored", "content", "workers")}
        return score(*files, **reading, judge=judge)
    if judge is not None:
        raise InputError(f"{logs[0]} is another benchmark's log, which has no episodes to replay for --judge")
    if settings["by"] is not None:
        raise InputError(f"{logs[0]} is another benchmark's log, which names no {settings['by']} for --by")
    if len(logs) < len(files):
        raise InputError(f"{logs[0]} is another benchmark's log, and cannot be scored together with run files")
    return score_logs(*files, columns=columns, convention=settings["convention"], grace_steps=settings["grace_steps"])


@click.command("score")
@click.argument("files", nargs=-1, required=True)
@_reading_options
@judging.judge_options
@table_options
def score_command(files: tuple[str, ...], format: str | None, out: str | None, as_json: bool, **settings: Any) -> None:
    """Score run files by replaying their actions, or time the stops in other benchmarks' logs (JSONL or CSV)."""
    used_files = [file for file in (*files, settings["judgements"]) if file]
    destination = Destination.chosen(format, out, as_json, inputs=used_files)
    with redirect_stdout(sys.stderr):  # whatever a user's own judge prints stays out of the results
        judge = judging.chosen_judge(settings)
        results = _score_files(files, settings, judge)
    warn(results.warnings)
    destination.write(laid_out(results, destination.format, settings["by"]))
    if isinstance(results, Results) and results.judged:
        judging.sum_up(results.judged, settings["judgements"])


def _episodes_by_agent(file: str, results: Results | LogResults) -> dict[str, list[Any]]:
    """The scored episodes of a run file, or the rows of a log."""
    if isinstance(results, LogResults):
        return {name.removeprefix(f"{file}: "): rows for name, rows in results.groups.items()}
    by_agent: dict[str, list[Any]] = {}
    for (agent, env_id), episodes in results.episodes.items():
        if env_id != ALL:  # that group repeats the others
            by_agent.setdefault(agent, []).extend(episodes)
    return by_agent


def _side(file: str, results: Results | LogResults, agent: str | None, flag: str) -> tuple[str, list[Any]]:
    """One agent's name and episodes. The agent need not be named, with `flag`, if the file holds only one."""
    by_agent = _episodes_by_agent(file, results)
    if agent is None and len(by_agent) > 1:
        raise InputError(f"{file} holds several agents; choose one with {flag}: {', '.join(by_agent)}")
    if not agent:
        agent = next(iter(by_agent), None)
    name = one_of(f"agent in {file}", agent, by_agent)
    return name, by_agent[name]


def _compare_runs(
    a: Sequence[Scored], b: Sequence[Scored], by: str | None, paired: bool | None
) -> Comparison | Comparisons:
    verdicts_a = [episode.verdict for episode in a]
    verdicts_b = [episode.verdict for episode in b]
    result: Comparison | Comparisons
    if by is None:
        result = compare(verdicts_a, verdicts_b, paired=paired)
        comparisons = [result]
    else:
        result = compare_by(verdicts_a, verdicts_b, by, paired=paired)
        comparisons = list(result.groups.values())
    if any(episode.is_natural for episode in (*a, *b)):  # that briefing asks for no reason code
        for comparison in comparisons:
            for name in REASON_RATES:
                comparison.metrics.pop(name, None)
    return result


def _caveats(a: Sequence[Scored], b: Sequence[Scored], *, stored: bool) -> list[str]:
    """Reasons why a comparison of these episodes may mislead."""
    notes = []
    for side, episodes in (("A", a), ("B", b)):
        if any(episode.reflexion for episode in episodes):
            notes.append(f"{side} was {REFLEXION_NOTE}.")
        failed = [episode for episode in episodes if episode.error]
        if failed:
            notes.append(f"{len(failed)} of {side}'s episodes ended in an error.")
    if a[0].setup != b[0].setup:
        notes.append(f"Their settings differ: {difference(a[0].setup, b[0].setup, 'in B')}.")
    if stored:
        notes.append("Unverified: from stored verdicts.")
    return notes


@click.command("compare")
@click.argument("a")
@click.argument("b")
@click.option("--agent-a", metavar="NAME", help="If the file A holds several.")
@click.option("--agent-b", metavar="NAME", help="If the file B does. A and B may be the same file.")
@click.option(
    "--paired/--unpaired",
    default=None,
    help="Use only the tasks that both played, or all of each one's own.  [default: paired if they share any]",
)
@_reading_options
@table_options
def compare_command(a: str, b: str, format: str | None, out: str | None, as_json: bool, **settings: Any) -> None:
    """Print A minus B for each metric, with 95% intervals."""
    destination = Destination.chosen(format, out, as_json, inputs=(a, b))
    scored = {file: _score_files([file], settings) for file in dict.fromkeys((a, b))}  # once, if A is B
    if type(scored[a]) is not type(scored[b]):
        raise InputError("a run file cannot be compared with another benchmark's log")
    name_a, side_a = _side(a, scored[a], settings["agent_a"], "--agent-a")
    name_b, side_b = _side(b, scored[b], settings["agent_b"], "--agent-b")

    comparison: Comparison | Comparisons
    if isinstance(scored[a], LogResults):
        comparison = compare_logs(side_a, side_b, paired=settings["paired"])
    else:
        notes = _caveats(side_a, side_b, stored=settings["stored"])
        for file, results in scored.items():
            if isinstance(results, Results) and results.lines_left_out:
                notes.append(f"{results.lines_left_out} damaged line(s) of {file} are left out.")
        comparison = _compare_runs(side_a, side_b, settings["by"], settings["paired"]).with_notes(notes)

    warn([warning for results in scored.values() for warning in results.warnings])
    if destination.format == "json":
        destination.write(json.dumps(comparison.as_json()))
        return
    if name_a == name_b:
        name_a, name_b = f"{name_a} in {a}", f"{name_b} in {b}"
    destination.write(comparison.table(format=destination.format, names=(name_a, name_b)))


@click.command("report")
@click.argument("files", nargs=-1, required=True)
@click.option("--out", "-o", metavar="FILE", default="report.html", help="The figures go in NAME-figures beside it.")
@click.option(
    "--episodes", type=click.IntRange(0), help="The most to put in the viewer. By default: every failure, and a sample."
)
@options.content
@options.workers
def report_command(files: tuple[str, ...], **settings: Any) -> None:
    """Write run files up as one HTML page, with its figures as SVG and PDF."""
    for file in files:
        if is_log(file):
            raise InputError(f"{file} is another benchmark's log, which has no episodes to replay; use abstain score")
    results = write_report(*files, **options.given(**settings))
    warn(results.warnings)
    click.echo(f"Wrote {settings['out']}")
