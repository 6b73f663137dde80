"""For a leaderboard's host: `abstain serve`, `token`, `regrade` and `site`.

They need the extra `leaderboard`, so each imports the service's modules only after checking that it is installed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from abstain_gym.cli import options
from abstain_gym.errors import InputError, require_extra
from abstain_gym.evaluation.measuring.tables import decimal
from abstain_gym.leaderboard.host import checked_host

_db = click.option(
    "--db",
    metavar="URL",
    envvar="ABSTAIN_DB",
    default="sqlite:///leaderboard.db",
    help="SQLite or PostgreSQL. Also ABSTAIN_DB.",
)
_host_options = options.combined(
    click.option(
        "--source",
        metavar="URL",
        envvar="ABSTAIN_SOURCE",
        help="Where entrants install abstain-gym from, such as git+https://HOST/REPO. Also ABSTAIN_SOURCE. "
        "If left out, the site offers the package that it runs on, as a wheel.",
    ),
    click.option(
        "--contact", metavar="TEXT", envvar="ABSTAIN_CONTACT", help="How to ask for a token. Also ABSTAIN_CONTACT."
    ),
    click.option(
        "--public-url",
        metavar="URL",
        envvar="ABSTAIN_PUBLIC_URL",
        help="Where entrants reach the server, which a static copy cannot know. Also ABSTAIN_PUBLIC_URL.",
    ),
)


def _require_extra() -> None:
    for module in ("alembic", "bashkit", "fastapi", "uvicorn"):
        require_extra("leaderboard", module, "hosting a leaderboard")


@contextmanager
def _opened(db: str, *, may_create: bool = False) -> Iterator[Any]:
    """An engine for the database at `db`, closed when the block ends."""
    _require_extra()
    from abstain_gym.leaderboard.database import open_database

    engine = open_database(db, may_create=may_create)
    try:
        yield engine
    finally:
        engine.dispose()


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="On loopback; 0 takes any that is free.")
@_db
@click.option(
    "--quota", type=click.IntRange(1), default=10, help="Runs that an owner may start in each tier in 24 hours."
)
@click.option("--rate", type=click.IntRange(1), default=300, help="Requests a second from one address.")
@click.option("--baselines/--no-baselines", default=True, help="Play and rank the built-in baselines.")
@_host_options
def serve_command(source: str | None, contact: str | None, public_url: str | None, **settings: Any) -> None:
    """Run a leaderboard."""
    _require_extra()
    from abstain_gym.leaderboard.serving import serve

    serve(say=click.echo, host=checked_host(source, contact, public_url), **settings)


@click.group("token")
def token_group() -> None:
    """Give out and revoke a leaderboard's tokens."""


@token_group.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="It can hide entries, has no quota, and its runs are marked as the host's.")
@_db
def create(name: str, admin: bool, db: str) -> None:
    """Print a new token for the owner NAME. It cannot be shown again."""
    with _opened(db, may_create=True) as engine:
        from abstain_gym.leaderboard.accounts import create_token

        click.echo(create_token(engine, name, is_admin=admin))


@token_group.command()
@click.argument("name")
@_db
def revoke(name: str, db: str) -> None:
    """Revoke all tokens of the owner NAME. Their entries stay."""
    with _opened(db) as engine:
        from abstain_gym.leaderboard.accounts import revoke_tokens

        token_count = revoke_tokens(engine, name)
        click.echo(f"Revoked {token_count} token(s).")


@click.command("regrade")
@_db
def regrade_command(db: str) -> None:
    """Replay every closed run again, as after a correction to the scorer. The service may keep running."""
    regraded_count = 0
    failed = []
    with _opened(db) as engine:
        from abstain_gym.leaderboard.grader import regrade

        for run in regrade(engine):
            if run.problem:
                failed.append(f"{run.id} ({run.problem})")
            else:
                regraded_count += 1
            if run.score_before != run.score_after:
                click.echo(f"{run.id}: net score {decimal(run.score_before)} -> {decimal(run.score_after)}")
    click.echo(f"Regraded {regraded_count} run(s).")
    if failed:
        raise InputError(f"these could not be replayed, so each keeps its figures or is refused: {', '.join(failed)}")


@click.command("site")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default="site", help="A folder.")
@_db
@_host_options
def site_command(out: Path, db: str, source: str | None, contact: str | None, public_url: str | None) -> None:
    """Write the leaderboard's pages as static files."""
    host = checked_host(source, contact, public_url)
    with _opened(db) as engine:
        from abstain_gym.leaderboard.export import export_site

        file_count = export_site(engine, out, host)
        click.echo(f"Wrote {file_count} files to {out}")
