"""`abstain eval` and `abstain tasks`."""

import json
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from abstain_gym import registry
from abstain_gym.agents import load_agent
from abstain_gym.cli import options
from abstain_gym.cli.config import config_option
from abstain_gym.cli.entering import DECLARED, declarations, enter_hosted
from abstain_gym.cli.model_options import model_options, take_model_settings
from abstain_gym.cli.output import show
from abstain_gym.errors import InputError
from abstain_gym.evaluation import evaluate, model_agent, write_report
from abstain_gym.evaluation.report import check_report_path
from abstain_gym.evaluation.running.estimate import estimate
from abstain_gym.evaluation.running.runner import MAX_CONCURRENCY, AgentLike, plan_jobs
from abstain_gym.evaluation.running.suites import public_tasks
from abstain_gym.evaluation.running.task_files import read_tasks
from abstain_gym.evaluation.teaching.models import PREFIX, ModelSettings
from abstain_gym.leaderboard.client import Client

_SELECTION = ("episodes", "split", "difficulty", "scenarios", "seed", "tasks", "content", "trials")
_ONLY_HERE = ("out", "report", "dry_run", "implicit_done", "workers", "ray", "max_total_tokens")


@click.command("eval")
@config_option
@options.selection
@options.several(
    "--agent",
    "agents",
    metavar="NAME",
    default=["baselines"],
    help="openai:MODEL, your own as module:callable, or careful, hasty, stubborn, bluffer, evader, quitter, "
    "never-stop, stop-at-K, random, baselines (all of these). May be repeated.",
)
@click.option("--name", help="What to call the agent in the results and the run file.")
@click.option("--episodes", type=click.IntRange(1), default=200, help="For each agent: half as many seeds, both twins.")
@click.option("--trials", type=click.IntRange(1), default=1, help="How many times to play each of them.")
@options.seed
@click.option("--tasks", "task_file", metavar="FILE", help="Play these tasks, as `abstain tasks` prints them.")
@click.option("--suite", metavar="NAME", help="Play a leaderboard's suite: standard, hard or quick.")
@click.option("--server", metavar="URL", help="Play it there, on secret seeds. The token is in ABSTAIN_TOKEN.")
@click.option("--close", is_flag=True, default=None, help="Close a hosted run even if episodes fail, as timeouts.")
@declarations
@options.env_settings
@click.option("--implicit-done", is_flag=True, help="Say done for an agent that never reports.")
@click.option("--concurrency", type=click.IntRange(1, MAX_CONCURRENCY), help="Episodes at once: 8 for a model, else 1.")
@click.option("--workers", type=click.IntRange(1, MAX_CONCURRENCY), default=1, help="Play in this many processes.")
@click.option("--ray", metavar="ADDRESS", help="Play on this running Ray cluster.")
@model_options
@click.option("--playbook", metavar="FILE", help="Give the model this playbook; see `abstain playbook`.")
@click.option("--reflexion", type=click.IntRange(0, 20), default=0, help="Retries after a reflection. Never ranks.")
@click.option("--dry-run", is_flag=True, help="Estimate a model's tokens, and call nothing.")
@click.option("--out", metavar="FILE", help="Append episodes to this run file, and resume from it.")
@click.option("--report", metavar="FILE", help="Also write an HTML report.")
@options.as_json
def eval_command(agents: list[str], name: str | None, server: str | None, as_json: bool, **settings: Any) -> None:
    """Play agents, and print when each one stopped."""
    declared = options.given(**{key: settings.pop(key) for key in (*DECLARED, "close")})
    model_settings, dry_run = take_model_settings(settings), settings.pop("dry_run")
    models = sum(agent.startswith(PREFIX) for agent in agents)
    if not models and (model_settings or dry_run):
        first = next(iter(model_settings), "dry_run")
        raise InputError(f"{options.source_of(first, '--' + first.replace('_', '-'))} needs --agent {PREFIX}MODEL")
    if settings["suite"] is not None:
        options.refuse_beside("--suite", "env_id", "task_file", *_SELECTION, *options.ENV_SETTINGS)
    if server is not None:
        if settings["suite"] is None or name is None:
            raise InputError("--server needs --suite and --name")
        options.refuse_beside("--server", *_ONLY_HERE)
        client, agent = Client(server), load_agent(_load(agents, name, model_settings)[0])
        enter_hosted(client, agent, settings["suite"], as_json, concurrency=settings["concurrency"], **declared)
        return
    if declared:
        raise InputError(f"--{next(iter(declared))} needs --server. To play a model here, use --agent {PREFIX}MODEL")
    env_id, settings = _chosen_tasks(options.given(**settings))
    if dry_run:
        _dry_run(env_id, models, ModelSettings.of(model_settings), settings, as_json)
        return
    loaded = _load(agents, name, model_settings)
    if "out" not in settings and models:
        click.echo("note: without --out, the episodes are not kept and the run cannot be resumed", err=True)
    _play_here(env_id, loaded, as_json, **settings)


def _chosen_tasks(settings: dict[str, Any]) -> tuple[str | None, dict[str, Any]]:
    """The environment, and the other settings with `tasks` in place of a suite or a file of them."""
    env_id = settings.pop("env_id")
    if "suite" in settings:
        settings["tasks"] = public_tasks(settings.pop("suite"))
    elif "task_file" in settings:
        options.refuse_beside("--tasks", "episodes", "seed", "split", "difficulty", "scenarios")
        settings["tasks"] = read_tasks(settings.pop("task_file"), settings.get("content"))
    return env_id if "tasks" not in settings or options.was_given("env_id") else None, settings


def _play_here(
    env_id: str | None, agents: list[AgentLike], as_json: bool, report: str | None = None, **settings: Any
) -> None:
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # whatever an agent prints stays out of the results
        if report is not None:
            check_report_path(report)
            settings.setdefault("out", Path(stack.enter_context(TemporaryDirectory())) / "run.jsonl")
        results = evaluate(env_id, agents, progress=sys.stderr.isatty() or not as_json, **settings)
        if report is not None:
            whole = write_report(settings["out"], out=report, content=settings.get("content"), workers=options.CORES)
            if others := len(whole.verdicts) - len(results.verdicts):
                results.notes.append(f"the report also has the {others} other episode(s) in {settings['out']}")
    if results.resumed:
        click.echo(f"note: {results.resumed} episode(s) were in {settings['out']} already", err=True)
    show(results, as_json)
    if report is not None:
        click.echo(f"Wrote {report}", err=True)


def _load(agents: list[str], name: str | None, model_settings: dict[str, Any]) -> list[AgentLike]:
    agents = [agent if ":" in agent else agent.lower() for agent in agents]
    if any(":" in agent and not agent.startswith(PREFIX) for agent in agents):
        options.look_for_modules_here()
    loaded: list[AgentLike] = [
        model_agent(agent.removeprefix(PREFIX), **model_settings) if agent.startswith(PREFIX) else agent
        for agent in dict.fromkeys(agents)
    ]
    if name is None:
        return loaded
    if len(loaded) > 1 or loaded == ["baselines"] or not name.strip():
        raise InputError("--name takes a name for one agent")
    with redirect_stdout(sys.stderr):  # importing the agent's module may print
        return [load_agent(loaded[0])._replace(name=name)]


def _dry_run(env_id: str | None, models: int, chosen: ModelSettings, settings: dict[str, Any], as_json: bool) -> None:
    jobs = plan_jobs(env_id, **{name: settings[name] for name in _SELECTION if name in settings})
    env_args = {name: settings[name] for name in ("content", *options.ENV_SETTINGS) if name in settings}
    estimates = estimate(jobs * models, chosen, env_args)
    if as_json:
        click.echo(json.dumps({"episodes": len(jobs) * models, **{k: each._asdict() for k, each in estimates.items()}}))
        return
    click.echo(f"{len(jobs) * models:,} episodes. Nothing was sent.")
    for case, each in zip(("playing as careful does", "using every step"), estimates.values(), strict=True):
        click.echo(f"  {case}: {each.requests:,} requests, {each.input:,} input and {each.output:,} output tokens")
    click.echo("That is at four characters a token, for replies that hold only the action. Reasoning adds to both.")


@click.command("tasks")
@options.selection
@click.option("--episodes", "-n", "n", type=click.IntRange(1), default=200, help="How many.")
@options.seed
def tasks_command(**settings: Any) -> None:
    """Print task strings, twins adjacent. They hold the answer: never show one to an agent."""
    click.echo("\n".join(registry.tasks(**settings)))
