"""`abstain score`, `abstain compare` and `abstain report`."""

import json
from collections.abc import Sequence
from typing import Any

import click

from abstain_gym.cli import options
from abstain_gym.cli.output import show, warn
from abstain_gym.errors import InputError, one_of
from abstain_gym.evaluation import Results, compare, score, score_logs, write_report
from abstain_gym.evaluation.measuring.comparison import compare_logs
from abstain_gym.evaluation.measuring.logs import Columns, LogResults, is_log
from abstain_gym.evaluation.measuring.replay import Scored
from abstain_gym.evaluation.measuring.results import ALL, REFLEXION_NOTE
from abstain_gym.evaluation.running.resume import difference


def _reading(command: options.Command) -> options.Command:
    for name, default in reversed(Columns()._asdict().items()):
        about = "Its name in another benchmark's log."
        command = click.option(f"--{name}-column", metavar="NAME", default=default, help=about)(command)
    about = "Trust the stored verdicts. The results are marked unverified."
    return click.option("--stored", is_flag=True, help=about)(options.content(options.workers(command)))


def _read(files: Sequence[str], settings: dict[str, Any]) -> Results | LogResults:
    columns = Columns(*(settings[f"{name}_column"] for name in Columns._fields))
    logs = [file for file in files if is_log(file, columns)]
    if not logs:
        return score(*files, stored=settings["stored"], content=settings["content"], workers=settings["workers"])
    if len(logs) < len(files):
        raise InputError(f"{logs[0]} is another benchmark's log, and cannot be scored together with run files")
    return score_logs(*files, columns=columns)


@click.command("score")
@click.argument("files", nargs=-1, required=True)
@_reading
@options.as_json
def score_command(files: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """Score run files by replaying their actions, or time the stops in other benchmarks' logs (JSONL or CSV)."""
    show(_read(files, settings), as_json)


def _side(file: str, results: Results | LogResults, agent: str | None, option: str) -> list[Any]:
    """One agent's rows or episodes."""
    sides: dict[str, list[Any]] = {}
    if isinstance(results, LogResults):
        sides = {name.removeprefix(f"{file}: "): rows for name, rows in results.groups.items()}
    else:
        for (name, env_id), episodes in results.episodes.items():
            sides.setdefault(name, []).extend(episodes if env_id != ALL else ())
    if agent is None and len(sides) > 1:
        raise InputError(f"{file} holds several agents; choose one with {option}: {', '.join(sides)}")
    return sides[one_of(f"agent in {file}", agent or next(iter(sides), None), sides)]


def _caveats(a: Sequence[Scored], b: Sequence[Scored]) -> list[str]:
    notes = []
    for side, episodes in (("A", a), ("B", b)):
        if any(episode.reflexion for episode in episodes):
            notes.append(f"{side} was {REFLEXION_NOTE}.")
        if errors := sum(bool(episode.error) for episode in episodes):
            notes.append(f"{errors} of {side}'s episodes ended in an error.")
    if a[0].setup != b[0].setup:
        notes.append(f"Their settings differ: {difference(a[0].setup, b[0].setup, 'in B')}.")
    return notes


@click.command("compare")
@click.argument("a")
@click.argument("b")
@click.option("--agent-a", metavar="NAME", help="If the file A holds several.")
@click.option("--agent-b", metavar="NAME", help="If the file B does. A and B may be the same file.")
@_reading
@options.as_json
def compare_command(a: str, b: str, agent_a: str | None, agent_b: str | None, as_json: bool, **settings: Any) -> None:
    """Print A minus B for each metric, on the tasks that both played, with paired 95% intervals."""
    read = {file: _read([file], settings) for file in dict.fromkeys((a, b))}
    if type(read[a]) is not type(read[b]):
        raise InputError("a run file cannot be compared with another benchmark's log")
    sides = _side(a, read[a], agent_a, "--agent-a"), _side(b, read[b], agent_b, "--agent-b")
    if isinstance(read[a], LogResults):
        comparison, notes = compare_logs(*sides), []
    else:
        comparison = compare(*([episode.verdict for episode in side] for side in sides))
        notes = _caveats(*sides) + ["Unverified: from stored verdicts."] * settings["stored"]
    warn([warning for results in read.values() for warning in results.warnings])
    click.echo(json.dumps(comparison.as_json() | {"notes": notes}) if as_json else "\n".join([str(comparison), *notes]))


@click.command("report")
@click.argument("files", nargs=-1, required=True)
@click.option("--out", "-o", metavar="FILE", default="report.html", help="The figures go in NAME-figures beside it.")
@click.option("--episodes", type=click.IntRange(0), default=200, help="How many to put in the viewer.")
@options.content
@options.workers
def report_command(files: tuple[str, ...], **settings: Any) -> None:
    """Write run files up as one HTML page, with its figures as SVG."""
    for file in filter(is_log, files):
        raise InputError(f"{file} is another benchmark's log, which has no episodes to replay; use abstain score")
    warn(write_report(*files, **settings).warnings)
    click.echo(f"Wrote {settings['out']}")
