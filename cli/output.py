"""Prints results: warnings to standard error, and a table or JSON to standard output."""

import json
from collections.abc import Sequence

import click

from abstain_gym.evaluation import Results
from abstain_gym.evaluation.measuring.logs import LogResults
from abstain_gym.evaluation.measuring.tables import printable

_MOST_WARNINGS = 20


def warn(warnings: Sequence[str]) -> None:
    """Print the first few warnings, and a count of the rest."""
    for warning in warnings[:_MOST_WARNINGS]:
        click.echo(f"warning: {printable(warning)}", err=True)
    if len(warnings) > _MOST_WARNINGS:
        click.echo(f"warning: and {len(warnings) - _MOST_WARNINGS} more", err=True)


def show(results: Results | LogResults, as_json: bool) -> None:
    """Print the warnings and the metrics. As JSON, one group of episodes is an object and several are a list."""
    warn(results.warnings)
    if not as_json:
        click.echo(results.table())
    elif len(results.groups) <= 1:
        click.echo(json.dumps(results.metrics))
    else:
        click.echo(json.dumps(results.rows()))
