"""Rank by the net score, and keep data where pages' HTML was kept.

Each graded run gains its net score from its stored verdicts, so the board is ranked as soon as it opens. Its
`details` stay empty until it is regraded, which also applies any correction to those verdicts.
"""

import json
import zlib

import sqlalchemy as sa
from alembic import op

from abstain_gym.evaluation.measuring.metrics import intervals
from abstain_gym.leaderboard.ties import by_environment, resample_net_score
from abstain_gym.verdict import Verdict

revision = "3"
down_revision = "2"

_runs = sa.table("runs", sa.column("id"), sa.column("summary"), sa.column("verdicts", sa.LargeBinary))


def upgrade() -> None:
    op.alter_column("runs", "sections", new_column_name="details")
    op.execute("UPDATE runs SET details = NULL")
    resamples = op.create_table(
        "resamples",
        sa.Column("run", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("env", sa.Text, primary_key=True),
        sa.Column("net_scores", sa.LargeBinary, nullable=False),
    )
    connection = op.get_bind()
    for run_id in connection.scalars(sa.select(_runs.c.id).where(_runs.c.summary.is_not(None))).all():
        _add_net_score(connection, run_id, resamples)


def _add_net_score(connection: sa.Connection, run_id: str, resamples: sa.Table) -> None:
    run = connection.execute(_runs.select().where(_runs.c.id == run_id)).one()
    summary = json.loads(run.summary)
    verdicts = [Verdict.model_validate(stored) for stored in json.loads(zlib.decompress(run.verdicts))]
    for env, played in by_environment(verdicts).items():
        measured = intervals(played)
        net_score, pace = measured["net_score"], measured["pace"]
        metrics = summary["metrics"][env]
        metrics["net_score"] = net_score.value if net_score else None
        metrics["net_score_ci"] = [net_score.low, net_score.high] if net_score else None
        metrics["pace"] = pace.value if pace else None
        metrics["intervals"] |= {"net_score": net_score, "pace": pace}
        connection.execute(resamples.insert().values(run=run_id, env=env, net_scores=resample_net_score(played)))
    connection.execute(_runs.update().where(_runs.c.id == run_id).values(summary=json.dumps(summary)))
