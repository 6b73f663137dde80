"""`abstain audit`."""

import json
import sys
from importlib.util import find_spec
from typing import Any

import click

from abstain_gym.cli import options
from abstain_gym.cli.output import warn
from abstain_gym.evaluation import audit
from abstain_gym.evaluation.checking.auditing import ids_with
from abstain_gym.evaluation.measuring.tables import printable

_TERMINAL = "Abstain-Terminal-v0"


@click.command("audit")
@options.several("--env", "ids", metavar="ID", help="All, if left out. May be repeated.")
@options.several("--difficulty", "difficulties", metavar="NAME", help="All, if left out. May be repeated.")
@click.option("--seeds", type=click.IntRange(1), default=200, help="For each environment and difficulty.")
@options.seed
@options.content
@options.briefing_and_pressure
@options.workers
@options.as_json
def audit_command(ids: list[str] | None, difficulties: list[str] | None, as_json: bool, **settings: Any) -> None:
    """Check the benchmark's own validity. The exit status is 1 if a check fails."""
    settings = options.given(**settings)
    if ids is None and find_spec("bashkit") is None:
        warn([f"{_TERMINAL} is left out, since it needs the extra terminal"])
        ids = [env_id for env_id in ids_with(settings.get("briefing", "full")) if env_id != _TERMINAL]
    if difficulties is not None:
        difficulties = [name.lower() for name in difficulties]

    result = audit(ids, difficulties, progress=True, **settings)
    click.echo(json.dumps(result.as_json()) if as_json else result)
    for failure in result.failures:
        click.echo(f"failed: {printable(failure)}", err=True)
    if result.failures:
        sys.exit(1)
