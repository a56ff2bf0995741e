"""The agenda."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "items",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("time", sa.DateTime(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("kind", "state", "text", "body")),
        sa.Column("schedule", sa.JSON()),
        sa.Column("due", sa.DateTime()),
        sa.Column("day", sa.Date()),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column("amount", sa.Text(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("notice_days", sa.Integer()),
        sa.Column("question", sa.JSON()),
        sa.Column("sent_at", sa.DateTime()),
        sa.Column("done_at", sa.DateTime()),
        sa.Column("message_ids", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )
    for columns in (["state", "due"], ["state", "day"], ["kind", "state"]):
        op.create_index(f"ix_items_{'_'.join(columns)}", "items", columns)
