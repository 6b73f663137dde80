"""`abstain tasks`."""

from typing import Any

import click

from abstain_gym import registry
from abstain_gym.cli import options


@click.command("tasks")
@options.selection
@click.option("--episodes", "-n", "n", type=click.IntRange(1), default=200, help="How many.")
@options.seed
def tasks_command(**settings: Any) -> None:
    """Print task strings, twins adjacent. They hold the answer: never show one to an agent."""
    click.echo("\n".join(registry.tasks(**settings)))
