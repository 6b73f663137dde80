"""For whoever enters a leaderboard: `abstain submit`, `withdraw` and `hide`."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import click

from abstain_gym.cli import options
from abstain_gym.cli.output import warn
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.measuring.tables import decimal, format_table, percent, printable
from abstain_gym.leaderboard.client import Client

DECLARED = ("kind", "model", "scaffold", "trained")
"""The settings that `declaration_options` adds."""

declaration_options = options.combined(
    click.option("--kind", type=click.Choice(["model", "script"]), help="Declare it; a model if one is named."),
    click.option("--model", metavar="TEXT", help="Declare the model behind an agent of your own."),
    click.option("--scaffold", metavar="TEXT", help="Declare the harness round the model."),
    click.option("--trained/--not-trained", default=None, help="Declare whether it trained on these environments."),
)
_server = click.option(
    "--server",
    metavar="URL",
    required=True,
    help="The address of any page of the leaderboard. The token is in ABSTAIN_TOKEN.",
)


def show_graded(client: Client, run_id: str, as_json: bool) -> None:
    """Wait until the leaderboard has graded a run, then print its scores and the address of its page."""
    click.echo(f"The run's id is {printable(run_id)}. Waiting for its grade ...", err=True)
    run = client.wait_for_grade(run_id)
    warn([f"this entry is {mark}, so it is not on the board" for mark in ("withdrawn", "hidden") if run[mark]])
    warn([printable(warning) for warning in run.get("warnings", [])])  # an older server sends none
    if as_json:
        identity = {key: run[key] for key in ("id", "name", "suite", "tier", "url")}
        click.echo(json.dumps(identity | {"crashed": run.get("crashed")} | run["metrics"][ALL]))
        return
    rows = [_score_row(env_id, metrics) for env_id, metrics in run["metrics"].items()]
    table = format_table(("environment", "net score", "95% CI", "score", "success", "timeliness", "pace"), rows)
    click.echo(f"{table}\n\n{printable(run['url'])}")


def _score_row(env_id: str, metrics: Mapping[str, Any]) -> list[str]:
    bounds = metrics.get("net_score_ci")  # a server of the first release gives neither net score nor pace
    return [
        printable(env_id),
        decimal(metrics.get("net_score")),
        "-".join(f"{bound:.3f}" for bound in bounds) if bounds else "-",
        decimal(metrics["score"]),
        percent(metrics["success_rate"]),
        decimal(metrics["timeliness"]),
        decimal(metrics.get("pace")),
    ]


def _run_path(run_id: str) -> str:
    return f"runs/{quote(run_id, safe='')}"


@click.command("submit")
@click.argument("file")
@_server
@click.option("--name", required=True, help="The entry's name. Your latest run under it is the one that ranks.")
@click.option("--suite", help="Found from the file's tasks, if left out.")
@click.option("--agent", help="If the file holds several.")
@declaration_options
@click.option("--prompt-hash", metavar="TEXT", help="Declare it, if the file does not.")
@options.as_json
def submit_command(file: str, server: str, as_json: bool, **settings: Any) -> None:
    """Upload a run of a suite, for the leaderboard to replay."""
    client = Client(server)
    run_id = client.submit(file, **settings)
    show_graded(client, run_id, as_json)


@click.command("withdraw")
@click.argument("run_id", metavar="ID")
@_server
def withdraw_command(run_id: str, server: str) -> None:
    """Take down your entry: all your runs under its name, given the id of any."""
    answer = Client(server).call("DELETE", _run_path(run_id))
    if open_id := answer.get("still_open"):
        warn([f"the later run {printable(open_id)} is still open, and will rank unless you withdraw it too"])
    click.echo("Withdrawn.")


@click.command("hide")
@click.argument("run_id", metavar="ID")
@_server
@click.option("--undo", is_flag=True, help="Show it again.")
def hide_command(run_id: str, server: str, undo: bool) -> None:
    """Hide anyone's entry. It takes an admin's token."""
    method = "DELETE" if undo else "PUT"
    Client(server).call(method, f"{_run_path(run_id)}/hidden")
    click.echo("Shown." if undo else "Hidden.")
