"""Hosted play for `abstain eval --server`: the agent runs here, and the leaderboard runs the environments."""

import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from datetime import datetime
from typing import Any

import click

from abstain_gym.agents import load_agent
from abstain_gym.cli import options
from abstain_gym.cli.entering import DECLARED, declaration_options, show_graded
from abstain_gym.cli.eval_agents import AgentChoice
from abstain_gym.cli.eval_local import LOCAL_ONLY
from abstain_gym.cli.output import warn
from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.tables import printable
from abstain_gym.evaluation.teaching.models import PREFIX
from abstain_gym.leaderboard.client import Client
from abstain_gym.leaderboard.remote_play import RemoteRun, play_hosted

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
    started: list[RemoteRun] = []

    def on_start(remote: RemoteRun) -> None:
        started.append(remote)
        if remote.is_continued:
            state = "Going on with" if remote.is_open else "No new run is started: you have yet to see the grade of"
            click.echo(f"{state} the run {printable(remote.id)}.", err=True)

    settings = {"concurrency": concurrency, "loaded_as": choice.agents[0], **hosted_settings}
    settings["progress"] = sys.stderr.isatty()
    try:
        with redirect_stdout(sys.stderr):  # whatever the agent prints stays out of the results
            run_id, warnings = play_hosted(client, agent, suite, agent.name, on_start=on_start, **settings)
        warn(warnings)
        show_graded(client, run_id, as_json)
    except KeyboardInterrupt:
        if started:
            click.echo(f"\n{_how_to_go_on(started[0])}", err=True)
        raise
    except InputError as error:
        if started and started[0].is_open:
            raise InputError(f"{error}. {_how_to_go_on(started[0])}") from error
        raise


def _how_to_go_on(remote: RemoteRun) -> str:
    run_id = printable(remote.id)
    if not remote.is_open:
        return f"The run {run_id} is handed in, and will be graded. Repeat this command to see its grade."
    advice = f"To go on with the run {run_id}, repeat this command"
    if remote.deadline is None:
        return f"{advice}."
    deadline = datetime.fromtimestamp(remote.deadline).astimezone()
    return f"{advice} before {deadline:%Y-%m-%d %H:%M %Z}, when the server closes it."
