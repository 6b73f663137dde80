"""`abstain table`."""

from typing import Any

import click

from abstain_gym.cli import options
from abstain_gym.cli.destination import Destination
from abstain_gym.cli.output import warn
from abstain_gym.errors import InputError
from abstain_gym.evaluation import score
from abstain_gym.evaluation.measuring.logs import is_log


@click.command("table")
@click.argument("files", nargs=-1, required=True)
@click.option("--out", "-o", metavar="FILE", help="A CSV file to write. By default the table is printed.")
@click.option(
    "--stored", is_flag=True, help="Trust the stored verdicts. Rows are marked unverified, and have no depth."
)
@options.content
@options.workers
def table_command(files: tuple[str, ...], out: str | None, **settings: Any) -> None:
    """Write run files as CSV, with one row for each episode."""
    destination = Destination.of_csv(out, inputs=files)
    for file in files:
        if is_log(file):
            raise InputError(f"{file} is not a run file, but a log with no episodes to replay; use abstain score")
    results = score(*files, **settings)
    warn(results.warnings)
    if not results.verdicts:
        raise InputError("no episode was played to its end, so there is no row to write")
    destination.write(results.episode_csv())
