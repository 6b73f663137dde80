"""`abstain content`."""

import secrets
from pathlib import Path

import click


@click.command("content")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--seed", type=click.IntRange(0), help="Secret and random if left out.")
def content_command(folder: Path, seed: int | None) -> None:
    """Make a content pack in a new FOLDER: the shipped words, with name pools drawn afresh by Faker."""
    from abstain_gym.generators.names import write_pack  # Faker is slow to import

    if seed is None:
        seed = secrets.randbits(64)
    write_pack(folder, seed)
    click.echo(
        f"Wrote {folder}. Edit it as you like, and use it with --content {folder} or gym.make(..., content=...)."
    )
