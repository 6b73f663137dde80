"""The tables, and opening a database at the newest schema."""

import json
import zlib
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from abstain_gym.errors import InputError


class Json(sa.TypeDecorator[Any]):
    """A column of JSON, stored as ASCII text. PostgreSQL's own types refuse NUL and lone surrogates, unlike actions."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else json.dumps(value)

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return None if value is None else json.loads(value)


class PackedJson(sa.TypeDecorator[Any]):
    """A column of compressed JSON, for large values."""

    impl = sa.LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> bytes | None:
        return None if value is None else zlib.compress(json.dumps(value).encode())

    def process_result_value(self, value: bytes | None, dialect: sa.Dialect) -> Any:
        return None if value is None else json.loads(zlib.decompress(value))


METADATA = sa.MetaData()
tokens = sa.Table(
    "tokens",
    METADATA,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("is_admin", sa.Boolean, nullable=False),
    sa.Column("revoked", sa.Boolean, nullable=False, default=False),
)
runs = sa.Table(
    "runs",
    METADATA,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("suite", sa.Text, nullable=False),
    sa.Column("tier", sa.Text, nullable=False),  # replayed or hosted
    sa.Column("status", sa.Text, nullable=False),  # open, queued, graded or refused
    sa.Column("declared", Json, nullable=False),  # a `protocol.Declaration`
    sa.Column("by_host", sa.Boolean, nullable=False),  # an admin's run, or a built-in baseline
    sa.Column("withdrawn", sa.Boolean, nullable=False, default=False),
    sa.Column("hidden", sa.Boolean, nullable=False, default=False),
    sa.Column("started", sa.Double, nullable=False),  # Unix time
    sa.Column("touched", sa.Double, nullable=False),  # when it was last started, stepped or graded
    sa.Column("problem", Json),  # why its last grading failed
    sa.Column("log", PackedJson),  # the episodes, as lines of a run file. Grading makes the next three from it
    sa.Column("summary", Json),
    sa.Column("verdicts", PackedJson),
    sa.Column("details", PackedJson),  # what only its own page shows. An older release's run has none until regraded
    # The rest is for hosted runs.
    sa.Column("agent", sa.Text),  # the client's fingerprint of its agent, if it gave one
    # Its entry has an earlier run, which keeps its place on the board until the owner closes this one.
    sa.Column("provisional", sa.Boolean, nullable=False, server_default=sa.false()),
    # Its owner has closed it, and has not yet fetched the grade.
    sa.Column("grade_awaited", sa.Boolean, nullable=False, server_default=sa.false()),
)
resamples = sa.Table(
    "resamples",
    METADATA,
    sa.Column("run", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("env", sa.Text, primary_key=True),  # an id, or "all"
    sa.Column("net_scores", sa.LargeBinary, nullable=False),  # from `ties.resample_net_score`, at grading
)
# These two tables hold hosted runs only.
episodes = sa.Table(
    "episodes",
    METADATA,
    sa.Column("run", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("task", sa.Text, nullable=False),
    sa.Column("ended", sa.Boolean, nullable=False, default=False),
)
steps = sa.Table(
    "steps",
    METADATA,
    sa.Column("run", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("action", Json, nullable=False),
    sa.Column("confidence", sa.Double),
)
LIGHT_COLUMNS = [column for column in runs.c if not isinstance(column.type, PackedJson)]
"""The columns of a run that are cheap to read."""


def _set_up_sqlite(connection: Any, _: Any) -> None:
    for pragma in ("busy_timeout = 30000", "journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def open_database(url: str, *, may_create: bool = True) -> sa.Engine:
    """Connect to the leaderboard's database, and apply any migrations that are due.

    Args:
        url: A SQLite or PostgreSQL URL, or just the path of a SQLite file.
        may_create: Whether a SQLite file that does not exist is made.

    Returns:
        The engine, which the caller disposes of.

    Raises:
        InputError: If the URL is not valid, the database cannot be opened, or a newer release has written it.
    """
    address = _parse_address(url)
    if address.get_backend_name() == "sqlite":
        if not may_create and not Path(str(address.database)).is_file():
            raise InputError(f"there is no database at {address.database}; `abstain serve` makes one")
        engine = sa.create_engine(address)
        sa.event.listen(engine, "connect", _set_up_sqlite)
    else:
        engine = sa.create_engine(address.set(drivername="postgresql+psycopg"), pool_pre_ping=True)

    try:
        _migrate(engine)
    except (sa.exc.DBAPIError, CommandError) as error:
        engine.dispose()
        # Alembic's own error means that it does not know the schema's version.
        why = error.orig if isinstance(error, sa.exc.DBAPIError) else "a newer abstain-gym has written it; upgrade"
        raise InputError(f"cannot open the database {address.render_as_string()}: {why}") from None
    return engine


def _parse_address(url: str) -> sa.URL:
    try:
        address = sa.make_url(url) if "://" in url else sa.URL.create("sqlite", database=url)
    except (sa.exc.ArgumentError, ValueError):
        raise InputError("--db is no address; it looks like sqlite:///FILE or postgresql://USER@HOST/NAME") from None
    is_supported = address.get_backend_name() in ("sqlite", "postgres", "postgresql")
    is_named = address.database not in (None, "", ":memory:")
    if not (is_supported and is_named):
        raise InputError("--db must name a SQLite file or a PostgreSQL database")
    return address


def _migrate(engine: sa.Engine) -> None:
    scripts = Path(__file__).parent / "migrations"
    config = Config()
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))  # Alembic interpolates a single %
    # So that of several workers that start at once, one migrates and the others wait.
    take_lock = "BEGIN IMMEDIATE" if engine.dialect.name == "sqlite" else "SELECT pg_advisory_xact_lock(1)"
    with engine.begin() as connection:
        connection.exec_driver_sql(take_lock)
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
