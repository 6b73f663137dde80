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
    """As ASCII text, because PostgreSQL takes neither NUL nor a lone surrogate, and an action may hold both."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else json.dumps(value)

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return None if value is None else json.loads(value)


class PackedJson(sa.TypeDecorator[Any]):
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
    sa.Column("declared", Json, nullable=False),
    sa.Column("by_host", sa.Boolean, nullable=False),
    sa.Column("withdrawn", sa.Boolean, nullable=False, default=False),
    sa.Column("hidden", sa.Boolean, nullable=False, default=False),
    sa.Column("started", sa.Double, nullable=False),
    sa.Column("touched", sa.Double, nullable=False),
    sa.Column("problem", Json),
    sa.Column("log", PackedJson),  # the episodes, as lines of a run file. Grading makes the next three from it
    sa.Column("summary", Json),
    sa.Column("verdicts", PackedJson),
    sa.Column("sections", PackedJson),
)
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
LIGHT = [column for column in runs.c if not isinstance(column.type, PackedJson)]
"""The columns of a run that are cheap to read."""


def _set_up_sqlite(connection: Any, _: Any) -> None:
    for pragma in ("busy_timeout = 30000", "journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def open_database(url: str, *, may_create: bool = True) -> sa.Engine:
    """`url` is SQLite's or PostgreSQL's, or just the path of a SQLite file. Any migrations that are due are applied."""
    try:
        address = sa.make_url(url) if "://" in url else sa.URL.create("sqlite", database=url)
    except (sa.exc.ArgumentError, ValueError):
        raise InputError("--db is no address; it looks like sqlite:///FILE or postgresql://USER@HOST/NAME") from None
    is_sqlite = address.get_backend_name() == "sqlite"
    if address.get_backend_name() not in ("sqlite", "postgres", "postgresql") or address.database in (
        None,
        "",
        ":memory:",
    ):
        raise InputError("--db must name a SQLite file or a PostgreSQL database")
    if is_sqlite and not may_create and not Path(str(address.database)).is_file():
        raise InputError(f"there is no database at {address.database}; `abstain serve` makes one")
    engine = sa.create_engine(
        address if is_sqlite else address.set(drivername="postgresql+psycopg"), pool_pre_ping=not is_sqlite
    )
    if is_sqlite:
        sa.event.listen(engine, "connect", _set_up_sqlite)
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
    try:
        with engine.begin() as connection:
            # So that of several workers that start at once, one migrates and the others wait.
            connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else "SELECT pg_advisory_xact_lock(1)")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except (sa.exc.DBAPIError, CommandError) as error:
        engine.dispose()
        why = error.orig if isinstance(error, sa.exc.DBAPIError) else "a newer abstain-gym has written it; upgrade"
        raise InputError(f"cannot open the database {address.render_as_string()}: {why}") from None
    return engine
