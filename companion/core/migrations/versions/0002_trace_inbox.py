"""A trace's id is never used again, so that a reader can follow them; and a turn's trace has a message."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    with op.batch_alter_table("traces", recreate="always", table_kwargs={"sqlite_autoincrement": True}):
        pass
    op.create_table(
        "trace_posts",
        sa.Column("turn_id", sa.Integer(), nullable=False),
        sa.Column("post_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("turn_id"),
    )
