"""`abstain export`."""

from typing import Any

import click

from abstain_gym.cli import options
from abstain_gym.evaluation.teaching.training_data import KINDS, export
from abstain_gym.task import SPLITS


@click.command("export")
@options.train_selection
@click.option("--split", type=click.Choice(SPLITS, case_sensitive=False), default="train")
@click.option("--episodes", type=click.IntRange(1), default=1000, help="Half as many seeds, both twins.")
@options.seed
@options.env_settings
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), default=KINDS[0], help="For SFT, or for DPO.")
@click.option("--mode", type=click.Choice(["text", "tools"], case_sensitive=False), default="text", help="How it acts.")
@click.option("--confidence", is_flag=True, help="State the oracle's p_feasible with each action.")
@click.option("--steps-left", is_flag=True, help="Add them to each observation.")
@click.option("--out", metavar="FILE", required=True, help="A new JSONL file.")
def export_command(**settings: Any) -> None:
    """Write the careful agent's episodes as chat-format training data."""
    env_args = options.take_given(settings, options.ENV_SETTINGS)
    row_count = export(progress=True, **settings, **env_args)
    click.echo(f"Wrote {row_count:,} rows to {settings['out']}")
