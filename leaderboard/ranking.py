"""The entries of the board, and their ranks."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.running.suites import suites
from abstain_gym.leaderboard.database import LIGHT, runs
from abstain_gym.leaderboard.grading import LIKE_CAREFUL
from abstain_gym.leaderboard.runs import Run

Entry = dict[str, Any]


def entry_of(run: Run, runs_started: int, env: str = ALL) -> Entry:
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
        "runs_started": runs_started,
        "started": datetime.fromtimestamp(run.started, UTC).isoformat(timespec="seconds"),
    }


def runs_started(connection: sa.Connection) -> Counter[tuple[str, str, str]]:
    """By owner, suite and tier, under any name and whatever became of them."""
    by = runs.c.owner, runs.c.suite, runs.c.tier
    return Counter(
        {
            (owner, suite, tier): n
            for owner, suite, tier, n in connection.execute(sa.select(*by, sa.func.count()).group_by(*by))
        }
    )


def board(
    connection: sa.Connection, suite: str | None = None, env: str = ALL, *, host_only: bool = False
) -> list[Entry]:
    """Each owner's latest graded run under each name. Ranks count within a suite, a tier and a kind of agent."""
    # A latest run that could not be graded leaves no entry, or making it ungradable would bring back a better one.
    graded = sa.select(*LIGHT).where(
        runs.c.status.in_(["graded", "refused"]), runs.c.suite.in_([suite] if suite else suites())
    )
    latest = {
        (run.owner, run.name, run.suite, run.tier): run for run in connection.execute(graded.order_by(runs.c.started))
    }
    started = runs_started(connection)
    entries = [
        entry_of(run, started[run.owner, run.suite, run.tier], env)
        for run in latest.values()
        if run.summary
        and env in run.summary["metrics"]
        and not (run.withdrawn or run.hidden)
        and (run.by_host or not host_only)
    ]
    entries.sort(key=lambda entry: (_table_of(entry), -entry["score"], entry["started"], entry["name"]))
    for entry in entries:
        # Where two intervals overlap, the runs do not say which agent is better.
        rivals = (other for other in entries if _table_of(other) == _table_of(entry))
        entry["rank"] = 1 + sum(other["score_ci"][0] > entry["score_ci"][1] for other in rivals)
    return entries


def _table_of(entry: Entry) -> tuple[str, int, str, str]:
    return entry["suite"], entry["suite_version"], entry["tier"], entry["kind"]
