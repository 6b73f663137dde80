"""Prints results: warnings to standard error, and a table or JSON to standard output."""

import json
from collections.abc import Sequence

import click

from abstain_gym.evaluation import Results
from abstain_gym.evaluation.measuring.logs import LogResults
from abstain_gym.evaluation.measuring.tables import printable

_MOST_WARNINGS = 20


def warn(warnings: Sequence[str]) -> None:
    for warning in warnings[:_MOST_WARNINGS]:
        click.echo(f"warning: {printable(warning)}", err=True)
    if len(warnings) > _MOST_WARNINGS:
        click.echo(f"warning: and {len(warnings) - _MOST_WARNINGS} more", err=True)


def show(results: Results | LogResults, as_json: bool) -> None:
    warn(results.warnings)
    if as_json:
        click.echo(json.dumps(results.metrics if len(results.groups) <= 1 else results.rows()))
    else:
        click.echo(results.table())
