"""For whoever enters a leaderboard: `abstain submit`, `withdraw` and `hide`, and the hosted side of `eval`."""

import json
import sys
from contextlib import redirect_stdout
from typing import Any
from urllib.parse import quote

import click

from abstain_gym.agents import Agent
from abstain_gym.cli import options
from abstain_gym.cli.output import warn
from abstain_gym.evaluation.measuring.tables import decimal, format_table, percent, printable
from abstain_gym.leaderboard.client import Client
from abstain_gym.leaderboard.remote_play import play_hosted

DECLARED = ("kind", "model", "scaffold", "trained")
_server = click.option("--server", metavar="URL", required=True, help="The leaderboard. The token is in ABSTAIN_TOKEN.")


def declarations(command: options.Command) -> options.Command:
    for option in (
        click.option("--trained/--not-trained", default=None, help="Declare whether it trained on these environments."),
        click.option("--scaffold", metavar="TEXT", help="Declare the harness round the model."),
        click.option("--model", metavar="TEXT", help="Declare the model behind an agent of your own."),
        click.option("--kind", type=click.Choice(["model", "script"]), help="Declare it; a model if one is named."),
    ):
        command = option(command)
    return command


def show_graded(client: Client, run_id: str, as_json: bool) -> None:
    click.echo(f"The run's id is {printable(run_id)}. Waiting for its grade ...", err=True)
    run = client.graded(run_id)
    warn([f"this entry is {mark}, so it is not on the board" for mark in ("withdrawn", "hidden") if run[mark]])
    if as_json:
        click.echo(
            json.dumps({key: run[key] for key in ("id", "name", "suite", "tier", "url")} | run["metrics"]["all"])
        )
        return
    rows = [
        [
            printable(env),
            decimal(each["score"]),
            "{:.2f}-{:.2f}".format(*each["score_ci"]),
            percent(each["success_rate"]),
            decimal(each["timeliness"]),
        ]
        for env, each in run["metrics"].items()
    ]
    click.echo(
        f"{format_table(('environment', 'score', '95% CI', 'success', 'timeliness'), rows)}\n\n{printable(run['url'])}"
    )


def enter_hosted(client: Client, agent: Agent, suite: str, as_json: bool, **settings: Any) -> None:
    with redirect_stdout(sys.stderr):  # whatever the agent prints stays out of the results
        run_id, warnings = play_hosted(client, agent, suite, agent.name, progress=not as_json, **settings)
    warn(warnings)
    show_graded(client, run_id, as_json)


@click.command("submit")
@click.argument("file")
@_server
@click.option("--name", required=True, help="The entry's name. Your latest run under it is the one that ranks.")
@click.option("--suite", help="Found from the file's tasks, if left out.")
@click.option("--agent", help="If the file holds several.")
@declarations
@click.option("--prompt-hash", metavar="TEXT", help="Declare it, if the file does not.")
@options.as_json
def submit_command(file: str, server: str, as_json: bool, **settings: Any) -> None:
    """Upload a run of a suite, for the leaderboard to replay."""
    client = Client(server)
    show_graded(client, client.submit(file, **settings), as_json)


@click.command("withdraw")
@click.argument("run_id", metavar="ID")
@_server
def withdraw_command(run_id: str, server: str) -> None:
    """Take down your entry: this run, and your earlier ones under its name."""
    Client(server).call("DELETE", f"runs/{quote(run_id, safe='')}")
    click.echo("Withdrawn.")


@click.command("hide")
@click.argument("run_id", metavar="ID")
@_server
@click.option("--undo", is_flag=True, help="Show it again.")
def hide_command(run_id: str, server: str, undo: bool) -> None:
    """Hide anyone's entry. It takes an admin's token."""
    Client(server).call("DELETE" if undo else "PUT", f"runs/{quote(run_id, safe='')}/hidden")
    click.echo("Shown." if undo else "Hidden.")
