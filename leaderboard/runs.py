"""Runs in the database: starting one within its owner's quota, finding one, and taking an entry off the board."""

import math
import re
import secrets
import time
from typing import Any

import sqlalchemy as sa

from abstain_gym.evaluation.running.suites import Suite
from abstain_gym.leaderboard.accounts import Account
from abstain_gym.leaderboard.database import LIGHT_COLUMNS, runs, tokens
from abstain_gym.leaderboard.protocol import NewRun, RefusalError

HOUR = 60 * 60
DAY = 24 * HOUR
RUN_ID = "[0-9a-f]{16}"
"""The pattern of a run's id."""

Run = Any
"""A row of the table `runs`."""

NOTES = "notes"
"""The key of the column `declared` under which the server keeps `version`, `crashed` and `tries`, where they apply."""

IS_OUTDATED = (runs.c.status == "graded") & runs.c.details.is_(None)
"""The condition for a run that an earlier release graded, and this one has yet to."""

_NO_SUCH_RUN = "there is no such run"


def notes_of(run: Run) -> dict[str, Any]:
    notes: dict[str, Any] = run.declared.get(NOTES, {})
    return notes


def with_notes(declared: dict[str, Any], **notes: Any) -> dict[str, Any]:
    """A value of the column `declared`, with these notes added."""
    return declared | {NOTES: declared.get(NOTES, {}) | notes}


def lock_owner(connection: sa.Connection, owner: str) -> None:
    """Lock an owner until the transaction ends, so that requests at once cannot each take the quota's last place."""
    # An update that changes nothing takes the lock in both SQLite and PostgreSQL.
    connection.execute(tokens.update().where(tokens.c.owner == owner).values(owner=owner))


def same_entry(owner: str, name: str, suite: str, tier: str) -> sa.ColumnElement[bool]:
    """The condition for all runs of one entry, of which only the latest is on the board."""
    return sa.and_(runs.c.owner == owner, runs.c.name == name, runs.c.suite == suite, runs.c.tier == tier)


def start_run(
    connection: sa.Connection,
    account: Account,
    new: NewRun,
    suite: Suite,
    tier: str,
    quota: int,
    *,
    version: str | None = None,
    **columns: Any,
) -> str:
    """Store a new run, with any further `columns`, and return its id. Past the quota it is refused with status 429."""
    lock_owner(connection, account.owner)
    now = time.time()
    if not account.is_admin:
        _check_quota(connection, account.owner, tier, quota, now)

    # A new run does not bring a hidden entry back.
    of_this_entry = same_entry(account.owner, new.name, suite.id, tier)
    is_hidden = connection.scalar(sa.select(sa.exists().where(of_this_entry, runs.c.hidden)))
    run_id = secrets.token_hex(8)
    insert = runs.insert().values(
        id=run_id,
        owner=account.owner,
        name=new.name,
        suite=suite.id,
        tier=tier,
        declared=with_notes(new.declared(), version=version) if version else new.declared(),
        by_host=account.is_admin,
        hidden=is_hidden,
        started=now,
        touched=now,
        **columns,
    )
    connection.execute(insert)
    return run_id


def _check_quota(connection: sa.Connection, owner: str, tier: str, quota: int, now: float) -> None:
    recent = sa.select(runs.c.started).where(runs.c.owner == owner, runs.c.tier == tier, runs.c.started > now - DAY)
    start_times = connection.scalars(recent).all()
    if len(start_times) >= quota:
        wait = math.ceil(min(start_times) + DAY - now)
        message = f"the quota is {quota} {tier} run(s) in 24 hours; try again in {wait / HOUR:.1f} hours"
        raise RefusalError(429, message, retry_after=wait)


def find_run(connection: sa.Connection, run_id: str, *heavy_columns: sa.Column[Any]) -> Run:
    """Anyone's run, with its light columns and these heavy ones. An unknown id is refused with status 404."""
    if not re.fullmatch(RUN_ID, run_id):  # PostgreSQL fails on some text, such as NUL
        raise RefusalError(404, _NO_SUCH_RUN)
    run = connection.execute(sa.select(*LIGHT_COLUMNS, *heavy_columns).where(runs.c.id == run_id)).first()
    if run is None:
        raise RefusalError(404, _NO_SUCH_RUN)
    return run


def own_run(connection: sa.Connection, run_id: str, account: Account) -> Run:
    """A run of the caller's own. Anyone else's is refused with status 403."""
    run = find_run(connection, run_id)
    if run.owner != account.owner:
        raise RefusalError(403, "that run is someone else's")
    return run


def is_public(run: Run) -> bool:
    """Whether anyone may see a run: it is graded, and neither withdrawn nor hidden."""
    return run.summary is not None and not run.withdrawn and not run.hidden


def public_run(connection: sa.Connection, run_id: str, *heavy_columns: sa.Column[Any]) -> Run:
    """A run that anyone may see. Any other is refused as if it did not exist."""
    run = find_run(connection, run_id, *heavy_columns)
    if not is_public(run):
        raise RefusalError(404, _NO_SUCH_RUN)
    return run


def note_crashes(connection: sa.Connection, run: Run, count: int) -> None:
    """Keep a client's word that its agent crashed in so many episodes of a hosted run that it is about to close."""
    if count:
        if_open = runs.update().where(runs.c.id == run.id, runs.c.status == "open")
        connection.execute(if_open.values(declared=with_notes(run.declared, crashed=count)))


def withdraw_run(connection: sa.Connection, run: Run) -> dict[str, Any]:
    """Withdraw the entry that this run belongs to, and return the JSON of the route's answer.

    All its runs go, or another would take their place. Only a later one that is still being played stays.
    """
    of_this_entry = same_entry(run.owner, run.name, run.suite, run.tier)
    is_open = runs.c.status == "open"
    is_later = runs.c.started > run.started
    connection.execute(runs.update().where(of_this_entry, is_open, ~is_later).values(status="queued"))
    connection.execute(runs.update().where(of_this_entry, ~is_open).values(withdrawn=True))
    return {"withdrawn": True, "still_open": connection.scalar(sa.select(runs.c.id).where(of_this_entry, is_open))}


def hide_entry(connection: sa.Connection, run: Run, hidden: bool) -> None:
    """Hide, or show again, all runs of the entry that this run belongs to."""
    of_this_entry = same_entry(run.owner, run.name, run.suite, run.tier)
    connection.execute(runs.update().where(of_this_entry).values(hidden=hidden))
