"""`abstain eval`: gathers the options, and hands over to local play or, with `--server`, to hosted play."""

from typing import Any

import click

from abstain_gym.cli import eval_hosted, eval_local, options
from abstain_gym.cli.config import config_option
from abstain_gym.cli.eval_agents import AgentChoice, agent_options
from abstain_gym.cli.model_options import model_options, take_model_settings
from abstain_gym.evaluation.running.runner import MAX_CONCURRENCY

_FIXED_BY_SUITE = ("env_id", "task_file", *eval_local.TASK_SETTINGS, *options.ENV_SETTINGS)


@click.command("eval")
@config_option
@options.selection
@agent_options
@eval_local.task_options
@click.option("--suite", metavar="NAME", help="Play a leaderboard's suite: frontier, standard, hard or quick.")
@eval_hosted.server_options
@options.env_settings
@eval_local.ending_options
@click.option("--concurrency", type=click.IntRange(1, MAX_CONCURRENCY), help="Episodes at once: 8 for a model, else 1.")
@eval_local.worker_options
@model_options
@click.option("--playbook", metavar="FILE", help="Give the model this playbook; see `abstain playbook`.")
@click.option("--reflexion", type=click.IntRange(0, 20), default=0, help="Retries after a reflection. Never ranks.")
@eval_local.output_options
@options.as_json
def eval_command(agents: list[str], name: str | None, server: str | None, as_json: bool, **settings: Any) -> None:
    """Play agents, and print when each one stopped."""
    choice = AgentChoice(agents, name, take_model_settings(settings))
    choice.check_model_options(dry_run=settings["dry_run"])
    if settings["suite"] is not None:
        options.refuse_beside("--suite", *_FIXED_BY_SUITE)

    hosted_settings = options.take_given(settings, eval_hosted.HOSTED_ONLY)
    if server is None:
        eval_hosted.refuse_without_server(hosted_settings)
        eval_local.run(choice, as_json, **options.given(**settings))
    else:
        eval_hosted.run(server, choice, settings["suite"], settings["concurrency"], as_json, **hosted_settings)
