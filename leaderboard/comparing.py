"""The differences between two graded runs of one suite."""

from typing import NamedTuple

import sqlalchemy as sa

from abstain_gym.evaluation.measuring.bootstrap import Interval
from abstain_gym.evaluation.measuring.comparison import compare
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.leaderboard.database import resamples, runs
from abstain_gym.leaderboard.runs import public_run
from abstain_gym.leaderboard.ties import Resamples
from abstain_gym.verdict import Verdict


class Gaps(NamedTuple):
    """Run A less run B, each difference with its 95% interval."""

    paired: bool
    by_metric: dict[str, Interval | None]
    """Over all environments."""
    net_score_by_env: dict[str, Interval | None]


def gaps_between(engine: sa.Engine, id_a: str, id_b: str) -> Gaps:
    """Compare two runs: task by task if both were uploaded, and else unpaired, as a hosted run has tasks of its own."""
    with engine.connect() as connection:
        run_a, run_b = (public_run(connection, run_id, runs.c.verdicts) for run_id in (id_a, id_b))
        resamples_a, resamples_b = (_resamples_of(connection, run_id) for run_id in (id_a, id_b))
    paired = id_a == id_b or run_a.tier == run_b.tier == "replayed"
    verdicts_a, verdicts_b = ([Verdict.model_validate(stored) for stored in run.verdicts] for run in (run_a, run_b))

    by_metric: dict[str, Interval | None] = {}
    for name, gap in compare(verdicts_a, verdicts_b, paired=paired).metrics.items():
        by_metric[name] = Interval(gap.difference, *gap.ci)
    by_env = {env: resamples_a[env].minus(resamples_b[env], paired=paired) for env in resamples_a}
    # `compare` gives the same, unless an episode showed a fault of its environment. The ranks come from this one.
    by_metric["net_score"] = by_env[ALL]
    return Gaps(paired, by_metric, by_env)


def _resamples_of(connection: sa.Connection, run_id: str) -> dict[str, Resamples]:
    rows = connection.execute(resamples.select().where(resamples.c.run == run_id))
    return {row.env: Resamples(row.net_scores) for row in rows}
