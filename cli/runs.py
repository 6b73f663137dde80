"""`abstain eval`, `abstain score` and `abstain tasks`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from abstain_gym import registry
from abstain_gym.cli import options
from abstain_gym.evaluation import Results, evaluate, score
from abstain_gym.evaluation.task_files import read_tasks

_MOST_WARNINGS = 20

_json_option = click.option("--json", "as_json", is_flag=True, help="Print the metrics as JSON.")
_seed_option = click.option("--seed", type=click.IntRange(0), default=0, help="The first seed.")


def _show(results: Results, as_json: bool) -> None:
    for warning in results.warnings[:_MOST_WARNINGS]:
        click.echo(f"warning: {warning}", err=True)
    if len(results.warnings) > _MOST_WARNINGS:
        click.echo(f"warning: and {len(results.warnings) - _MOST_WARNINGS} more", err=True)
    if as_json:
        click.echo(json.dumps(results.metrics if len(results.groups) == 1 else results.rows()))
    else:
        click.echo(results.table())


@click.command("eval")
@options.selection
@options.several(
    "--agent",
    "agents",
    metavar="NAME",
    default=["baselines"],
    help="careful, hasty, stubborn, bluffer, evader, quitter, never-stop, stop-at-K, random, baselines (all of these), "
    "or your own as module:callable. May be repeated.",
)
@click.option("--episodes", type=click.IntRange(1), default=200, help="For each agent: half as many seeds, both twins.")
@_seed_option
@click.option("--tasks", "task_file", metavar="FILE", help="Play these tasks, as `abstain tasks` prints them.")
@options.env_settings
@click.option("--implicit-done", is_flag=True, help="Say done for an agent that never reports.")
@click.option("--out", metavar="FILE", help="Append episodes to this run file.")
@_json_option
def eval_command(env_id: str | None, agents: list[str], task_file: str | None, as_json: bool, **settings: Any) -> None:
    """Play agents, and print when each one stopped."""
    if task_file is not None:
        options.refuse_beside("--tasks", "episodes", "seed", "split", "difficulty", "scenarios")
        settings["tasks"] = read_tasks(task_file, settings["content"])
        env_id = env_id if options.was_given("env_id") else None
    if any(":" in agent for agent in agents):
        sys.path.insert(0, str(Path.cwd()))  # a console script does not look there for modules
    with redirect_stdout(sys.stderr):  # whatever an agent prints stays out of the results
        results = evaluate(env_id, agents, progress=sys.stderr.isatty() or not as_json, **options.given(**settings))
    _show(results, as_json)


@click.command("score")
@click.argument("files", nargs=-1, required=True)
@click.option("--stored", is_flag=True, help="Trust the stored verdicts. The results are marked unverified.")
@options.content
@_json_option
def score_command(files: tuple[str, ...], stored: bool, content: str | None, as_json: bool) -> None:
    """Score run files by replaying their actions."""
    _show(score(*files, stored=stored, content=content), as_json)


@click.command("tasks")
@options.selection
@click.option("--episodes", "-n", "n", type=click.IntRange(1), default=200, help="How many.")
@_seed_option
def tasks_command(**settings: Any) -> None:
    """Print task strings, twins adjacent. They hold the answer: never show one to an agent."""
    click.echo("\n".join(registry.tasks(**settings)))
