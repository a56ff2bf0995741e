"""The ways that memory can change, and the journal that records each."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from companion.core.db import Instant, metadata
from companion.memory.cards import CardKind
from companion.memory.facts import Source

journal = sa.Table(
    "changes",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("time", Instant, nullable=False),
    sa.Column("actor", sa.Text, nullable=False),  # `user`, or an agent.
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),  # proposed, applied or rejected
    sa.Column("card_id", sa.ForeignKey("cards.id"), index=True),
    sa.Column("fact_id", sa.ForeignKey("facts.id"), index=True),
    sa.Column("before", sa.Text),
    sa.Column("after", sa.Text),
    sqlite_autoincrement=True,
)


@dataclass(frozen=True)
class AddFact:
    """If the fact is known already, it gains a source instead."""

    text: str
    card: str
    card_kind: CardKind = "topic"
    source: Source | None = None
    importance: int = 3
    valid_from: datetime | None = None


@dataclass(frozen=True)
class Summarise:
    card_id: int
    summary: str
    revision: int  # Of the facts that it was written from.


Change = AddFact | Summarise
