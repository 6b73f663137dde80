"""Whose run is graded next. The queue is the table `runs` itself, so it outlives a server and is shared by several.

A grader takes a run by counting a try, and holds it by renewing `touched`. A try that ends in any way but a result
thus stays counted, and the run is due again after a pause.
"""

import time
from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from abstain_gym.leaderboard.database import runs
from abstain_gym.leaderboard.hosted import LONGEST_IDLE, LONGEST_OPEN
from abstain_gym.leaderboard.runs import Run, notes_of, with_notes

MOST_TRIES = 3
PAUSES = (10.0, 120.0, 10.0)
"""After each try, the seconds for which its run must be untouched before it is taken again."""

# An open run is closed after either of these, so that stalling cannot keep a bad one off the board.


class Turn(NamedTuple):
    """One try at grading a run. A `number` above `MOST_TRIES` means that the last try never ended."""

    run_id: str
    owner: str
    number: int


def take_turn(engine: sa.Engine, busy_owners: Collection[str] = ()) -> Turn | None:
    """Take the next run to grade, if one is due.

    An owner's runs go one at a time, oldest first. Of the owners, the one who has waited longest goes first.
    """
    now = time.time()
    _close_abandoned(engine, now)
    columns = (runs.c.id, runs.c.owner, runs.c.declared, runs.c.started, runs.c.touched)
    with engine.connect() as connection:
        oldest_by_owner: dict[str, Run] = {}
        for run in connection.execute(sa.select(*columns).where(runs.c.status == "queued").order_by(runs.c.started)):
            oldest_by_owner.setdefault(run.owner, run)
        due = [run for owner, run in oldest_by_owner.items() if owner not in busy_owners and _is_due(run, now)]
        if not due:
            return None
        last_served = _last_served(connection, [run.owner for run in due])
    run = min(due, key=lambda run: max(run.touched, last_served.get(run.owner, 0)))

    number = notes_of(run).get("tries", 0) + 1
    # Of two graders that chose this run, only one finds it untouched.
    if_untouched = _update_if_queued(run.id).where(runs.c.touched == run.touched)
    with engine.begin() as connection:
        taken = connection.execute(if_untouched.values(touched=now, declared=with_notes(run.declared, tries=number)))
    return Turn(run.id, run.owner, number) if taken.rowcount else None


def _close_abandoned(engine: sa.Engine, now: float) -> None:
    is_stale = (runs.c.touched < now - LONGEST_IDLE) | (runs.c.started < now - LONGEST_OPEN)
    is_abandoned = (runs.c.status == "open") & is_stale
    with engine.begin() as connection:
        if connection.scalar(sa.select(sa.exists().where(is_abandoned))):  # so that an idle grader takes no lock
            connection.execute(runs.update().where(is_abandoned).values(status="queued"))


def _is_due(run: Run, now: float) -> bool:
    tries = min(notes_of(run).get("tries", 0), MOST_TRIES)
    return not tries or now > run.touched + PAUSES[tries - 1]


def _last_served(connection: sa.Connection, owners: list[str]) -> dict[str, float]:
    """When a run of each owner last left the queue."""
    is_theirs = runs.c.owner.in_(owners) & runs.c.status.in_(["graded", "refused"])
    query = sa.select(runs.c.owner, sa.func.max(runs.c.touched).label("served")).where(is_theirs).group_by(runs.c.owner)
    return {row.owner: row.served for row in connection.execute(query)}


def _update_if_queued(run_id: str) -> sa.Update:
    return runs.update().where(runs.c.id == run_id, runs.c.status == "queued")


def hold(engine: sa.Engine, turn: Turn) -> None:
    """Keep other graders off the run for a while longer."""
    with engine.begin() as connection:
        connection.execute(_update_if_queued(turn.run_id).values(touched=time.time()))


def give_back(engine: sa.Engine, turn: Turn) -> None:
    """Take back the count of a try that failed for a reason which cannot be the run's."""
    with engine.begin() as connection:
        declared = connection.execute(sa.select(runs.c.declared).where(runs.c.id == turn.run_id)).scalar_one()
        uncounted = with_notes(declared, tries=turn.number - 1)
        connection.execute(_update_if_queued(turn.run_id).values(declared=uncounted))
