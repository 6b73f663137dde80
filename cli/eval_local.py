"""Local play for `abstain eval`: the environments run on this machine, or on the user's own Ray cluster."""

import json
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from abstain_gym.cli import options
from abstain_gym.cli.eval_agents import AgentChoice
from abstain_gym.cli.output import show
from abstain_gym.evaluation import Results, evaluate, write_report
from abstain_gym.evaluation.report.files import check_report_path
from abstain_gym.evaluation.running.estimate import estimate
from abstain_gym.evaluation.running.runner import MAX_CONCURRENCY, AgentLike, plan_jobs
from abstain_gym.evaluation.running.suites import public_episodes, suite_named
from abstain_gym.evaluation.running.task_files import read_tasks
from abstain_gym.evaluation.teaching.models import ModelSettings

TASK_SETTINGS = ("episodes", "split", "difficulty", "scenarios", "seed", "tasks", "content", "trials")
"""The settings that decide which episodes are played."""
LOCAL_ONLY = ("out", "report", "dry_run", "implicit_done", "ask_again", "workers", "ray", "max_total_tokens")
"""The settings that mean nothing with `--server`."""

_ESTIMATE_LABELS = {"careful": "playing as careful does", "every_step": "using every step"}

task_options = options.combined(
    click.option(
        "--episodes", type=click.IntRange(1), default=200, help="For each agent: half as many seeds, both twins."
    ),
    click.option("--trials", type=click.IntRange(1), default=1, help="How many times to play each of them."),
    options.seed,
    click.option("--tasks", "task_file", metavar="FILE", help="Play these tasks, as `abstain tasks` prints them."),
)
ending_options = options.combined(
    click.option("--implicit-done", is_flag=True, help="Say done for an agent that never reports."),
    click.option("--ask-again/--no-ask-again", default=True, help="Ask what a reply with no action meant, at no step."),
)
worker_options = options.combined(
    click.option("--workers", type=click.IntRange(1, MAX_CONCURRENCY), default=1, help="Play in this many processes."),
    click.option("--ray", metavar="ADDRESS", help="Play on this running Ray cluster."),
)
output_options = options.combined(
    click.option("--dry-run", is_flag=True, help="Estimate a model's tokens, and call nothing."),
    click.option("--out", metavar="FILE", help="Append episodes to this run file, and resume from it."),
    click.option("--report", metavar="FILE", help="Also write an HTML report."),
)


def run(
    choice: AgentChoice,
    as_json: bool,
    *,
    env_id: str | None,
    dry_run: bool,
    task_file: str | None = None,
    report: str | None = None,
    **settings: Any,
) -> None:
    """Play the agents and print their results, or only estimate the cost. `settings` are arguments of `evaluate`."""
    if task_file is not None:
        options.refuse_beside("--tasks", "episodes", "seed", "split", "difficulty", "scenarios")
        settings["tasks"] = read_tasks(task_file, settings.get("content"))
    if ("tasks" in settings or "suite" in settings) and not options.was_given("env_id"):
        env_id = None  # each task names its own environment, so the default of --env must not bind them

    _check_prompt(choice, env_id, settings)
    if dry_run:
        _print_estimate(env_id, choice, settings, as_json)
        return
    agents = choice.load()
    if choice.model_count and "out" not in settings:
        click.echo("note: without --out, the episodes are not kept and the run cannot be resumed", err=True)
    _play(env_id, agents, settings, report, as_json)


def _check_prompt(choice: AgentChoice, env_id: str | None, settings: dict[str, Any]) -> None:
    """Refuse a system prompt that does not fit the briefing of every episode, before anything is printed."""
    if "system_prompt" not in choice.model_settings:
        return
    model_settings = ModelSettings.of(choice.model_settings)
    if "suite" not in settings:
        model_settings.check_prompt(settings, env_id)
        return
    for share in suite_named(settings["suite"]).shares():
        model_settings.check_prompt(share.env_args, share.env_id)


def _play(
    env_id: str | None, agents: list[AgentLike], settings: dict[str, Any], report: str | None, as_json: bool
) -> None:
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # whatever an agent prints stays out of the results
        if report is not None:
            check_report_path(report)
            # A report is made from a run file, so there must be one even without --out.
            folder = stack.enter_context(TemporaryDirectory())
            settings.setdefault("out", Path(folder) / "run.jsonl")
        results = evaluate(env_id, agents, progress=sys.stderr.isatty(), **settings)
        if report is not None:
            _write_report(report, settings, results)

    if results.resumed:
        click.echo(f"note: {results.resumed} episode(s) were in {settings['out']} already", err=True)
    show(results, as_json)
    if report is not None:
        click.echo(f"Wrote {report}", err=True)


def _write_report(report: str, settings: dict[str, Any], results: Results) -> None:
    """Report on the whole run file, and add a note to `results` if it holds more than this run's episodes."""
    run_file = settings["out"]
    reported = write_report(run_file, out=report, content=settings.get("content"), workers=options.CORES)
    others = len(reported.verdicts) - len(results.verdicts)
    if others:
        results.notes.append(f"the report also has the {others} other episode(s) in {run_file}")


def _print_estimate(env_id: str | None, choice: AgentChoice, settings: dict[str, Any], as_json: bool) -> None:
    """`--dry-run`: print the requests and tokens that the models would use."""
    model_settings = ModelSettings.of(choice.model_settings)
    selection = {name: settings[name] for name in TASK_SETTINGS if name in settings}
    env_args = {name: settings[name] for name in ("content", *options.ENV_SETTINGS) if name in settings}
    task_args = public_episodes(settings["suite"]) if "suite" in settings else {}
    if task_args:
        selection["tasks"] = list(task_args)
    jobs = plan_jobs(env_id, **selection) * choice.model_count
    estimates = estimate(jobs, model_settings, env_args, task_args)

    if as_json:
        costs = {case: cost._asdict() for case, cost in estimates.items()}
        click.echo(json.dumps({"episodes": len(jobs), **costs}))
        return
    click.echo(f"{len(jobs):,} episodes. Nothing was sent.")
    for case, cost in estimates.items():
        label = _ESTIMATE_LABELS[case]
        click.echo(f"  {label}: {cost.requests:,} requests, {cost.input:,} input and {cost.output:,} output tokens")
    click.echo("That is at four characters a token, for replies that hold only the action. Reasoning adds to both.")
