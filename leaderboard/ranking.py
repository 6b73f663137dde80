"""The entries of the board, and their ranks."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.running.suites import suites
from abstain_gym.leaderboard.database import LIGHT_COLUMNS, runs
from abstain_gym.leaderboard.grading import LIKE_CAREFUL
from abstain_gym.leaderboard.runs import Run, is_public

BoardEntry = dict[str, Any]
"""One row of the board, as the API gives it: a run's identity, metrics and declaration."""


class _Table(NamedTuple):
    """The entries that are ranked against each other are those that agree in all of these."""

    suite: str
    suite_version: int
    tier: str
    kind: str


def entry_of(run: Run, started_counts: Counter[tuple[str, str, str]], env: str = ALL) -> BoardEntry:
    """A graded run as an entry, with its metrics in `env` and no rank. `started_counts` is from `runs_started`."""
    suite = suites()[run.suite]
    return {
        "id": run.id,
        "name": run.name,
        "owner": run.owner,
        "suite": suite.name,
        "suite_version": suite.version,
        "tier": run.tier,
        "env": env,
        **run.summary["metrics"][env],
        **run.declared,
        "by_host": run.by_host,
        "like_careful": run.summary["like_careful"],
        "flagged": run.summary["like_careful"] >= LIKE_CAREFUL,
        "runs_started": started_counts[run.owner, run.suite, run.tier],
        "started": datetime.fromtimestamp(run.started, UTC).isoformat(timespec="seconds"),
    }


def runs_started(connection: sa.Connection) -> Counter[tuple[str, str, str]]:
    """How many runs were started, by owner, suite and tier, under any name and whatever became of them."""
    group = (runs.c.owner, runs.c.suite, runs.c.tier)
    rows = connection.execute(sa.select(*group, sa.func.count()).group_by(*group))
    return Counter({(owner, suite, tier): count for owner, suite, tier, count in rows})


def board(
    connection: sa.Connection, suite: str | None = None, env: str = ALL, *, host_only: bool = False
) -> list[BoardEntry]:
    """The ranked entries of one suite, or of all: each owner's latest graded run under each name.

    Ranks count within a suite, a tier and a kind of agent. The best score comes first within each.
    """
    latest = _latest_runs(connection, [suite] if suite else list(suites()))
    started_counts = runs_started(connection)
    entries = []
    for run in latest:
        if not is_public(run) or env not in run.summary["metrics"]:
            continue
        if host_only and not run.by_host:
            continue
        entries.append(entry_of(run, started_counts, env))

    entries.sort(key=lambda entry: (_table_of(entry), -entry["score"], entry["started"], entry["name"]))
    for entry in entries:
        entry["rank"] = _rank(entry, entries)
    return entries


def _latest_runs(connection: sa.Connection, suite_ids: list[str]) -> list[Run]:
    """The last run of each entry that has been through grading.

    A refused run counts too, and leaves no entry. Otherwise, making a bad run ungradable would bring back a better one.
    """
    query = sa.select(*LIGHT_COLUMNS).where(runs.c.status.in_(["graded", "refused"]), runs.c.suite.in_(suite_ids))
    query = query.where(~runs.c.provisional)  # an abandoned run never replaces a finished one
    latest = {}
    for run in connection.execute(query.order_by(runs.c.started)):
        latest[run.owner, run.name, run.suite, run.tier] = run
    return list(latest.values())


def _table_of(entry: BoardEntry) -> _Table:
    return _Table(entry["suite"], entry["suite_version"], entry["tier"], entry["kind"])


def _rank(entry: BoardEntry, entries: list[BoardEntry]) -> int:
    """1 plus the entries of its table whose interval lies wholly above its own. An overlap does not tell two apart."""
    table = _table_of(entry)
    _, own_high = entry["score_ci"]
    rank = 1
    for other in entries:
        other_low, _ = other["score_ci"]
        if other_low > own_high and _table_of(other) == table:
            rank += 1
    return rank
