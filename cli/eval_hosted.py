"""Hosted play for `abstain eval --server`: the agent runs here, and the leaderboard runs the environments."""

import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from typing import Any

import click

from abstain_gym.agents import load_agent
from abstain_gym.cli import options
from abstain_gym.cli.entering import DECLARED, declaration_options, show_graded
from abstain_gym.cli.eval_agents import AgentChoice
from abstain_gym.cli.eval_local import LOCAL_ONLY
from abstain_gym.cli.output import warn
from abstain_gym.errors import InputError
from abstain_gym.evaluation.teaching.models import PREFIX
from abstain_gym.leaderboard.client import Client
from abstain_gym.leaderboard.remote_play import play_hosted

HOSTED_ONLY = (*DECLARED, "close")
"""The settings that mean nothing without `--server`."""

server_options = options.combined(
    click.option("--server", metavar="URL", help="Play it there, on secret seeds. The token is in ABSTAIN_TOKEN."),
    click.option("--close", is_flag=True, default=None, help="Close a hosted run even if episodes fail, as timeouts."),
    declaration_options,
)


def refuse_without_server(hosted_settings: Mapping[str, Any]) -> None:
    """Refuse the first of the `HOSTED_ONLY` settings that were given, if there are any."""
    if hosted_settings:
        first = next(iter(hosted_settings))
        raise InputError(f"--{first} needs --server. To play a model here, use --agent {PREFIX}MODEL")


def run(
    server: str, choice: AgentChoice, suite: str | None, concurrency: int | None, as_json: bool, **hosted_settings: Any
) -> None:
    """Play one agent on a suite that the leaderboard hosts, then wait for its grade and print it."""
    if suite is None or choice.name is None:
        raise InputError("--server needs --suite and --name")
    options.refuse_beside("--server", *LOCAL_ONLY)

    client = Client(server)
    (named_agent,) = choice.load()
    agent = load_agent(named_agent)
    with redirect_stdout(sys.stderr):  # whatever the agent prints stays out of the results
        run_id, warnings = play_hosted(
            client, agent, suite, agent.name, concurrency=concurrency, progress=sys.stderr.isatty(), **hosted_settings
        )
    warn(warnings)
    show_graded(client, run_id, as_json)
