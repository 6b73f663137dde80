"""What a suite's board still waits for."""

from typing import NamedTuple

import sqlalchemy as sa

from abstain_gym.evaluation.running.suites import Suite
from abstain_gym.leaderboard.database import runs
from abstain_gym.leaderboard.grader import baselines_of, missing_baselines
from abstain_gym.leaderboard.runs import IS_OUTDATED


class Progress(NamedTuple):
    """How many runs are still to come or to change, for each reason."""

    baselines: int
    queued: int
    outdated: int
    """Graded by an earlier release, whose verdicts may have been corrected since."""


def progress_of(engine: sa.Engine, suite: Suite, *, plays_baselines: bool | None) -> Progress:
    """If it is not known whether the server `plays_baselines`, it is taken to do so once it has played one."""
    missing = len(missing_baselines(engine, suite))
    if plays_baselines is None:
        plays_baselines = missing < len(baselines_of(suite))
    counts = sa.select(sa.func.count().filter(runs.c.status == "queued"), sa.func.count().filter(IS_OUTDATED))
    with engine.connect() as connection:
        queued, outdated = connection.execute(
            counts.where(runs.c.suite == suite.id, ~runs.c.withdrawn, ~runs.c.hidden)
        ).one()
    return Progress(missing if plays_baselines else 0, queued, outdated)
