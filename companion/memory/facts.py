"""A fact is never edited: a new version replaces the old, and both stay."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from companion.core.db import Database, Instant, metadata
from companion.memory.cards import cards
from companion.memory.words import words

MAX_FACT_CHARS = 1000

facts = sa.Table(
    "facts",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("card_id", sa.ForeignKey("cards.id"), nullable=False, index=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("wording", sa.Text, nullable=False, index=True),  # The text without case or punctuation.
    sa.Column("relation", sa.Text),
    sa.Column("object_card_id", sa.ForeignKey("cards.id"), index=True),
    sa.Column("scope", sa.Text, nullable=False),  # About the `user`, or the companion's own `self`.
    sa.Column("importance", sa.Integer, nullable=False),  # 1 to 5
    # When it was true, as far as is known, and when it was believed.
    sa.Column("valid_from", Instant),
    sa.Column("valid_to", Instant),
    sa.Column("recorded_at", Instant, nullable=False),
    sa.Column("retired_at", Instant),
    sa.Column("replaces_id", sa.ForeignKey("facts.id")),
    sqlite_autoincrement=True,
)

sources = sa.Table(
    "sources",
    metadata,
    sa.Column("fact_id", sa.ForeignKey("facts.id"), primary_key=True),
    sa.Column("message_id", sa.ForeignKey("messages.id"), primary_key=True, index=True),
    sa.Column("quote", sa.Text, nullable=False),
)

_CURRENT = facts.c.retired_at.is_(None)
_BY_IDS = facts.select().where(facts.c.id.in_(sa.bindparam("ids", expanding=True)))


@dataclass(frozen=True)
class Fact:
    id: int
    card_id: int
    text: str
    wording: str
    relation: str | None
    object_card_id: int | None
    scope: str
    importance: int
    valid_from: datetime | None
    valid_to: datetime | None
    recorded_at: datetime
    retired_at: datetime | None
    replaces_id: int | None

    @property
    def since(self) -> datetime:
        return self.valid_from or self.recorded_at

    def holds_at(self, moment: datetime | None) -> bool:
        """Without a moment: whether it is believed now."""
        if moment is None:
            return self.retired_at is None
        until = self.valid_to or self.retired_at
        return self.since <= moment and (until is None or moment < until)


@dataclass(frozen=True)
class Source:
    message_id: int
    quote: str


def wording_of(text: str) -> str:
    return " ".join(words(text)) or text


class Facts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, ids: Collection[int]) -> list[Fact]:
        return [Fact(*row) for row in self._db.rows(_BY_IDS, ids=list(ids))]

    def on_card(self, card_id: int) -> list[Fact]:
        return self._current(facts.c.card_id == card_id)

    def about_self(self, *, after: int = 0) -> list[Fact]:
        own_cards = sa.select(cards.c.id).where(cards.c.kind == "self")
        return self._current(facts.c.card_id.in_(own_cards), facts.c.id > after)

    def worded(self, text: str) -> list[Fact]:
        return self._current(facts.c.wording == wording_of(text))

    def counts(self) -> dict[int, int]:
        """By card."""
        query = sa.select(facts.c.card_id, sa.func.count()).where(_CURRENT).group_by(facts.c.card_id)
        return {row[0]: row[1] for row in self._db.rows(query)}

    def sources(self, fact_id: int) -> list[Source]:
        query = sa.select(sources.c.message_id, sources.c.quote).where(sources.c.fact_id == fact_id)
        return [Source(*row) for row in self._db.rows(query)]

    def add(self, text: str, **values: object) -> int:
        return self._db.insert(facts, text=text, wording=wording_of(text), **values)

    def add_source(self, fact_id: int, source: Source) -> bool:
        return self._db.change(insert(sources).on_conflict_do_nothing(), fact_id=fact_id, **vars(source)) > 0

    def _current(self, *where: sa.ColumnElement[bool]) -> list[Fact]:
        return [
            Fact(*row) for row in self._db.rows(facts.select().where(_CURRENT, *where).order_by(facts.c.id))
        ]
