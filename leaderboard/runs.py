"""Runs in the database: starting one within its owner's quota, finding one, and taking an entry off the board."""

import math
import re
import secrets
import time
from typing import Any

import sqlalchemy as sa

from abstain_gym.evaluation.running.suites import Suite
from abstain_gym.leaderboard.accounts import Account
from abstain_gym.leaderboard.database import LIGHT, runs, tokens
from abstain_gym.leaderboard.protocol import NewRun, RefusalError

DAY = 24 * 60 * 60

Run = Any  # a row of `runs`


def lock_owner(connection: sa.Connection, owner: str) -> None:
    """Until the transaction ends, so that requests at once cannot each take the quota's last place."""
    connection.execute(tokens.update().where(tokens.c.owner == owner).values(owner=owner))


def same_entry(owner: str, name: str, suite: str, tier: str) -> sa.ColumnElement[bool]:
    return sa.and_(runs.c.owner == owner, runs.c.name == name, runs.c.suite == suite, runs.c.tier == tier)


def start_run(
    connection: sa.Connection, account: Account, new: NewRun, suite: Suite, tier: str, quota: int, **more: Any
) -> str:
    lock_owner(connection, account.owner)
    now, run_id = time.time(), secrets.token_hex(8)
    recent = sa.select(runs.c.started).where(
        runs.c.owner == account.owner, runs.c.tier == tier, runs.c.started > now - DAY
    )
    starts = connection.scalars(recent).all()
    if len(starts) >= quota and not account.is_admin:
        wait = math.ceil(min(starts) + DAY - now)
        raise RefusalError(
            429, f"the quota is {quota} {tier} run(s) in 24 hours; try again in {wait / 3600:.1f} hours", wait
        )
    entry = same_entry(account.owner, new.name, suite.id, tier)
    connection.execute(
        runs.insert().values(
            id=run_id,
            owner=account.owner,
            name=new.name,
            suite=suite.id,
            tier=tier,
            declared=new.model_dump(exclude={"name", "suite"}),
            by_host=account.is_admin,
            hidden=connection.scalar(
                sa.select(sa.exists().where(entry, runs.c.hidden))
            ),  # a new run does not unhide it
            started=now,
            touched=now,
            **more,
        )
    )
    return run_id


def find_run(connection: sa.Connection, run_id: str, *heavy: sa.Column[Any]) -> Run:
    is_id = re.fullmatch("[0-9a-f]{16}", run_id)
    run = connection.execute(sa.select(*LIGHT, *heavy).where(runs.c.id == run_id)).first() if is_id else None
    if run is None:
        raise RefusalError(404, "there is no such run")
    return run


def own_run(connection: sa.Connection, run_id: str, account: Account) -> Run:
    run = find_run(connection, run_id)
    if run.owner != account.owner:
        raise RefusalError(403, "that run is someone else's")
    return run


def public_run(connection: sa.Connection, run_id: str, *heavy: sa.Column[Any]) -> Run:
    run = find_run(connection, run_id, *heavy)
    if run.summary is None or run.withdrawn or run.hidden:
        raise RefusalError(404, "there is no such run")
    return run


def withdraw_run(connection: sa.Connection, run: Run) -> None:
    """With the earlier runs under its name, or withdrawing the latest would bring back a better one."""
    so_far = runs.update().where(same_entry(run.owner, run.name, run.suite, run.tier), runs.c.started <= run.started)
    connection.execute(so_far.values(withdrawn=True))
    connection.execute(so_far.where(runs.c.status == "open").values(status="queued"))


def hide_entry(connection: sa.Connection, run: Run, hidden: bool) -> None:
    connection.execute(runs.update().where(same_entry(run.owner, run.name, run.suite, run.tier)).values(hidden=hidden))
