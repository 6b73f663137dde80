"""Tokens, runs, and the episodes and steps of hosted runs."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _columns(kind: type[sa.types.TypeEngine], names: str, *, nullable: bool = False) -> list[sa.Column]:  # type: ignore[type-arg]
    return [sa.Column(name, kind, nullable=nullable) for name in names.split()]


def upgrade() -> None:
    op.create_table(
        "tokens",
        *_columns(sa.Text, "digest owner"),
        *_columns(sa.Boolean, "is_admin revoked"),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "runs",
        *_columns(sa.Text, "id owner name suite tier status declared"),
        *_columns(sa.Boolean, "by_host withdrawn hidden"),
        *_columns(sa.Double, "started touched"),
        *_columns(sa.Text, "problem summary", nullable=True),
        *_columns(sa.LargeBinary, "log verdicts sections", nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "episodes",
        sa.Column("run", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        *_columns(sa.Text, "task"),
        *_columns(sa.Boolean, "ended"),
    )
    op.create_table(
        "steps",
        sa.Column("run", sa.Text, sa.ForeignKey("runs.id"), nullable=False),
        *_columns(sa.Integer, "number position"),
        *_columns(sa.Text, "action"),
        *_columns(sa.Double, "confidence", nullable=True),
        sa.PrimaryKeyConstraint("run", "number", "position"),
    )
