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
    """Print the warnings and the metrics."""
    warn(results.warnings)
    click.echo(laid_out(results, "json" if as_json else "text"))


def laid_out(results: Results | LogResults, format: str, by: str | None = None) -> str:
    """The metrics in a format. As JSON, one group of episodes is an object, and several, or any with `by`, a list."""
    if by is not None and isinstance(results, Results):
        return json.dumps(results.rows(by=by)) if format == "json" else results.table(by=by, format=format)
    if format != "json":
        return results.table(format=format)
    return json.dumps(results.metrics if len(results.groups) <= 1 else results.rows())
