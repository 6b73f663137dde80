"""What it takes to continue a hosted run safely: its agent, and whether it was handed in and its grade fetched."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("runs", sa.Column("agent", sa.Text))
    for name in ("provisional", "grade_awaited"):
        op.add_column("runs", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    # A run that is open during the upgrade must not replace a finished score either.
    op.execute(
        """
        UPDATE runs SET provisional = TRUE WHERE status = 'open' AND EXISTS (
            SELECT 1 FROM runs AS earlier
            WHERE earlier.owner = runs.owner AND earlier.name = runs.name AND earlier.suite = runs.suite
                AND earlier.tier = runs.tier AND earlier.status <> 'open' AND NOT earlier.withdrawn
        )
        """
    )
