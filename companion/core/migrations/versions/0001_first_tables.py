"""The first tables. Vector tables are made by the index, since their width depends on the embedder."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TOPICS = """identity health finances family relationships work interests projects routines home vehicle
    documents travel"""


def upgrade() -> None:
    op.create_table(
        "calls",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("prompt_tokens", sa.Integer(), nullable=False),
        sa.Column("cached_tokens", sa.Integer(), nullable=False),
        sa.Column("completion_tokens", sa.Integer(), nullable=False),
        sa.Column("cost", sa.Float()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_calls_time", "calls", ["time"])
    op.create_table(
        "cards",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("sensitive", sa.Boolean(), nullable=False),
        sa.Column("protected", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("facts_revision", sa.Integer(), nullable=False),
        sa.Column("summary_revision", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("slug", name="uq_cards_slug"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_cards_facts_revision", "cards", ["facts_revision"])
    op.create_table(
        "contacts",
        sa.Column("placeholder", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("placeholder"),
        sa.UniqueConstraint("key", name="uq_contacts_key"),
    )
    op.create_table(
        "cursors",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "documents",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("digest", name="uq_documents_digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "embedded",
        sa.Column("shelf", sa.Text(), nullable=False),
        sa.Column("embedder", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("shelf"),
    )
    op.create_table(
        "entries",
        sa.Column("shelf", sa.Text(), nullable=False),
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("sitting", sa.Integer(), nullable=False),
        sa.Column("time", sa.Integer(), nullable=False),
        sa.Column("speaker", sa.Text(), nullable=False),
        sa.Column("traits", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("shelf", "id"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_entries_shelf_speaker", "entries", ["shelf", "speaker"])
    op.create_index("ix_entries_shelf_time", "entries", ["shelf", "time"])
    op.create_table(
        "imported",
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("message_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("retry_at", sa.DateTime()),
        sa.Column("claims", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("holder", sa.Text()),
        sa.Column("lease_until", sa.DateTime()),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("key", name="uq_jobs_key"),
    )
    op.create_index("ix_jobs_holder", "jobs", ["holder"])
    op.create_index("ix_jobs_state_kind_due_at", "jobs", ["state", "kind", "due_at"])
    op.create_table(
        "messages",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("source_id", sa.Text()),
        sa.Column("turn_id", sa.Integer()),
        sa.Column("conversation", sa.Text()),
        sa.Column("speaker", sa.Text()),
        sa.Column("context", sa.Text()),
        sa.Column("is_spoken", sa.Boolean(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_messages_channel_source_id", "messages", ["channel", "source_id"])
    op.create_index("ix_messages_turn_id_channel", "messages", ["turn_id", "channel"])
    op.create_table(
        "offers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("ids", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "personas",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("own", sa.Text(), nullable=False),
        sa.Column("traits", sa.JSON(), nullable=False),
        sa.Column("in_force", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "summaries",
        sa.Column("history", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("upto", sa.Integer(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("history"),
    )
    op.create_table(
        "traces",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("turn_id", sa.Integer()),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("detail", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_traces_time", "traces", ["time"])
    op.create_index("ix_traces_turn_id", "traces", ["turn_id"])
    op.create_table(
        "turns",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("steps", sa.JSON(), nullable=False),
        sa.Column("has_steps", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_turns_has_steps", "turns", ["has_steps"])
    op.create_table(
        "card_files",
        sa.Column("card_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["card_id"], ["cards.id"], name="fk_card_files_card_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("card_id"),
    )
    op.create_table(
        "facts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("card_id", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("wording", sa.Text(), nullable=False),
        sa.Column("alias", sa.Text()),
        sa.Column("relation", sa.Text()),
        sa.Column("object_card_id", sa.Integer()),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("importance", sa.Integer(), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("stated_at", sa.DateTime(), nullable=False),
        sa.Column("valid_from", sa.DateTime()),
        sa.Column("valid_to", sa.DateTime()),
        sa.Column("recorded_at", sa.DateTime()),
        sa.Column("retired_at", sa.DateTime()),
        sa.Column("successor_id", sa.Integer()),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["card_id"], ["cards.id"], name="fk_facts_card_id"),
        sa.ForeignKeyConstraint(["object_card_id"], ["cards.id"], name="fk_facts_object_card_id"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_facts_alias", "facts", ["alias"])
    op.create_index("ix_facts_card_id", "facts", ["card_id"])
    op.create_index("ix_facts_object_card_id", "facts", ["object_card_id"])
    op.create_index("ix_facts_pinned", "facts", ["pinned"])
    op.create_index("ix_messages_live", "messages", ["id"], sqlite_where=sa.text("channel != 'import'"))
    op.create_index("ix_facts_scope", "facts", ["scope"])
    op.create_index("ix_facts_successor_id", "facts", ["successor_id"])
    op.create_index("ix_facts_wording", "facts", ["wording"])
    op.create_table(
        "moods",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("valence", sa.Integer(), nullable=False),
        sa.Column("labels", sa.JSON(), nullable=False),
        sa.Column("associations", sa.JSON(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("message_ids", sa.JSON(), nullable=False),
        sa.Column("is_logged", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_moods_time", "moods", ["time"])
    op.create_table(
        "mood_drafts",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("touched", sa.DateTime(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("valence", sa.Integer(), nullable=False),
        sa.Column("labels", sa.JSON(), nullable=False),
        sa.Column("associations", sa.JSON(), nullable=False),
        sa.Column("entry_id", sa.Integer(), sa.ForeignKey("moods.id", ondelete="CASCADE")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "imported_moods", sa.Column("digest", sa.LargeBinary(), primary_key=True), sqlite_with_rowid=False
    )
    op.create_table(
        "slips",
        sa.Column(
            "message_id", sa.Integer(), sa.ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("sentence", sa.Text(), nullable=False),
        sa.Column("noted_after", sa.Integer(), nullable=False),
    )
    op.create_table(
        "dreams",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("time", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "coming",
        sa.Column("fact_id", sa.Integer(), sa.ForeignKey("facts.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("day", sa.Date(), index=True),
        sa.Column("last_day", sa.Date(), index=True),
    )
    op.create_table(
        "passages",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("document_id", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["document_id"], ["documents.id"], name="fk_passages_document_id"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_passages_document_id", "passages", ["document_id"])
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("change_id", sa.Integer(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("card_id", sa.Integer()),
        sa.Column("fact_id", sa.Integer()),
        sa.Column("table_name", sa.Text()),
        sa.Column("row_id", sa.Integer(), index=True),
        sa.Column("dream_id", sa.Integer(), index=True),
        sa.Column("before", sa.JSON(), nullable=False),
        sa.Column("after", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["card_id"], ["cards.id"], name="fk_changes_card_id"),
        sa.ForeignKeyConstraint(["fact_id"], ["facts.id"], name="fk_changes_fact_id"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_changes_card_id", "changes", ["card_id"])
    op.create_index("ix_changes_change_id", "changes", ["change_id"])
    op.create_index("ix_changes_fact_id", "changes", ["fact_id"])
    op.create_index("ix_changes_state", "changes", ["state"])
    op.create_table(
        "sources",
        sa.Column("fact_id", sa.Integer(), nullable=False),
        sa.Column("message_id", sa.Integer(), nullable=False),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["fact_id"], ["facts.id"], name="fk_sources_fact_id"),
        sa.ForeignKeyConstraint(["message_id"], ["messages.id"], name="fk_sources_message_id"),
        sa.PrimaryKeyConstraint("fact_id", "message_id"),
    )
    op.create_index("ix_sources_message_id", "sources", ["message_id"])
    for shelf in ("fact", "message", "document"):
        op.execute(
            f"""CREATE VIRTUAL TABLE {shelf}_words USING fts5(
                words, content='', contentless_delete=1, tokenize="porter unicode61 categories 'L* N* M*'")"""
        )
    for topic in TOPICS.split():
        op.execute(
            f"""INSERT INTO cards VALUES (NULL, '{topic}', '{topic.title()}', 'topic', '',
                {topic in ("health", "finances", "documents")}, TRUE, 0, 0, 0)"""
        )
