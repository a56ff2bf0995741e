"""The record of every change to memory: who, why, before and after.

An entry sets some columns of one fact or card, and a change is one or more entries. Accepting a
proposal writes its `after`; undoing a change writes its `before`.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from companion.core.clock import Clock
from companion.core.db import Database, Instant, listed, metadata
from companion.core.errors import Problem
from companion.jobs.ledger import Ledger
from companion.memory.cards import cards
from companion.memory.facts import facts, sources
from companion.memory.search.index import move_in_time

State = Literal["proposed", "applied", "rejected", "undone"]
Action = Literal[
    "add", "confirm", "end", "retire", "pin", "unpin", "redate", "summarise", "mark", "accept", "undo",
    "erase",
]  # fmt: skip
_FINAL = ("accept", "undo", "erase")  # These tell of other entries, and cannot be undone themselves.

journal = sa.Table(
    "changes",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("change_id", sa.Integer, nullable=False, index=True),  # The id of the change's first entry.
    sa.Column("time", Instant, nullable=False),
    sa.Column("actor", sa.Text, nullable=False),  # `user`, or an agent.
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("card_id", sa.ForeignKey("cards.id"), nullable=False, index=True),
    sa.Column("fact_id", sa.ForeignKey("facts.id"), index=True),
    sa.Column("before", sa.JSON, nullable=False),
    sa.Column("after", sa.JSON, nullable=False),
    sqlite_autoincrement=True,
)


@dataclass(frozen=True)
class Entry:
    id: int
    change_id: int
    time: datetime
    actor: str
    reason: str
    action: Action
    state: State
    card_id: int
    fact_id: int | None
    before: dict[str, Any]
    after: dict[str, Any]


@dataclass
class Author:
    """Who makes one change, and why."""

    actor: str
    reason: str
    state: State = "applied"
    change_id: int = 0  # Until its first entry is written.


class Journal:
    """Call whatever writes inside a transaction."""

    def __init__(self, db: Database, ledger: Ledger, clock: Clock) -> None:
        self._db = db
        self._ledger = ledger
        self._clock = clock

    def record(
        self, by: Author, action: Action, card_id: int, fact_id: int | None = None, **values: object
    ) -> None:
        """Set columns of a fact or, without one, of the card. `source` names a message that was added."""
        after = to_jsonable_python(values)
        before = self._now(card_id, fact_id, after)
        row = {"action": action, "card_id": card_id, "fact_id": fact_id, "before": before, "after": after}
        revision = self._db.insert(journal, time=self._clock(), **row, **vars(by))
        if not by.change_id:
            by.change_id = revision
            self._db.change(journal.update().where(journal.c.id == revision).values(change_id=revision))
        if by.state == "proposed":
            return
        self._write(card_id, fact_id, after)
        marks = {"revision": revision}
        if fact_id:
            self._db.change(facts.update().where(facts.c.id == fact_id).values(marks))
        if action == "erase" or (fact_id and action not in ("confirm", "pin", "unpin")):
            marks["facts_revision"] = revision
        self._db.change(cards.update().where(cards.c.id == card_id).values(marks))
        self._ledger.nudge("cards")

    def accept(self, change_id: int) -> list[Entry]:
        """A part that has been overtaken meanwhile is left out."""
        entries = self._change(change_id, "proposed", "There is no such proposal.")
        for entry in entries:
            if self._now(entry.card_id, entry.fact_id, entry.before) == entry.before:
                self._write(entry.card_id, entry.fact_id, entry.after)
                self.record(Author("user", f"accepted c{change_id}"), "accept", entry.card_id, entry.fact_id)
        self._set_state(change_id, "applied")
        return entries

    def reject(self, change_id: int) -> list[Entry]:
        entries = self._change(change_id, "proposed", "There is no such proposal.")
        self._set_state(change_id, "rejected")
        return entries

    def undo(self, change_id: int) -> list[Entry]:
        entries = self._change(change_id, "applied", "There is no such change to undo.")
        touched = {(entry.card_id, entry.fact_id) for entry in entries}
        for later in self._load(
            journal.c.id > entries[-1].id, journal.c.card_id.in_({c for c, _ in touched}), _UNDOABLE
        ):
            if (later.card_id, later.fact_id) in touched and later.action in ("end", "retire", "summarise"):
                raise Problem(f"c{later.change_id} has changed that since. Undo it first.")
        by = Author("user", f"undid c{change_id}")
        for entry in reversed(entries):
            if message_id := entry.after.get("source"):
                self._db.change(sources.delete().filter_by(fact_id=entry.fact_id, message_id=message_id))
            self._write(entry.card_id, entry.fact_id, entry.before)
            self.record(by, "undo", entry.card_id, entry.fact_id)
        self._set_state(change_id, "undone")
        return entries

    def last_change(self, *, fact_id: int | None = None, card_id: int | None = None) -> int | None:
        """The newest that can be undone. With neither given: the newest by the user, or about them."""
        query = sa.select(journal.c.change_id).where(_UNDOABLE).order_by(journal.c.id.desc()).limit(1)
        if fact_id or card_id:
            query = query.where(journal.c.fact_id == fact_id if fact_id else journal.c.card_id == card_id)
        else:
            query = query.outerjoin(facts).where(
                (journal.c.actor == "user") | ((facts.c.scope == "user") & (journal.c.action != "confirm"))
            )
        found: int | None = self._db.value(query)
        return found

    def of_fact(self, fact_id: int) -> list[Entry]:
        return self._load(journal.c.fact_id == fact_id)

    def summaries(self, card_id: int) -> set[str]:
        """Every one that a card has had."""
        entries = self._load(journal.c.card_id == card_id, journal.c.action == "summarise")
        return {"", *(entry.after["summary"] for entry in entries)}

    def proposals(self) -> list[Entry]:
        """The first entry of each."""
        return self._load(journal.c.state == "proposed", journal.c.id == journal.c.change_id)

    def erase(self, fact_ids: Collection[int], card_ids: Collection[int]) -> None:
        """Drop the entries of these facts, and every version of these cards' summaries."""
        of_facts = journal.c.fact_id.in_(listed(fact_ids))
        proposals = sa.select(journal.c.change_id).where(of_facts, journal.c.state == "proposed")
        summaries = journal.c.card_id.in_(card_ids) & (journal.c.action == "summarise")
        self._db.change(journal.delete().where(of_facts | journal.c.change_id.in_(proposals) | summaries))

    def _change(self, change_id: int, state: State, otherwise: str) -> list[Entry]:
        where = (journal.c.change_id == change_id, journal.c.state == state, journal.c.action.not_in(_FINAL))
        if not (entries := self._load(*where)):
            raise Problem(otherwise)
        return entries

    def _now(self, card_id: int, fact_id: int | None, names: Collection[str]) -> dict[str, Any]:
        table = facts if fact_id else cards
        if not (columns := [table.c[name] for name in names if name in table.c]):
            return {}
        [row] = self._db.rows(sa.select(*columns).where(table.c.id == (fact_id or card_id)))
        return dict(to_jsonable_python(row._asdict()))

    def _write(self, card_id: int, fact_id: int | None, values: dict[str, Any]) -> None:
        table = facts if fact_id else cards
        typed = {
            name: datetime.fromisoformat(value)
            if value and isinstance(table.c[name].type, Instant)
            else value
            for name, value in values.items()
            if name in table.c
        }
        if typed:
            self._db.change(table.update().where(table.c.id == (fact_id or card_id)).values(typed))
        if fact_id and typed.keys() & {"valid_from", "stated_at"}:
            move_in_time(self._db, "fact", fact_id)

    def _set_state(self, change_id: int, state: State) -> None:
        self._db.change(journal.update().where(journal.c.change_id == change_id).values(state=state))

    def _load(self, *where: sa.ColumnElement[bool]) -> list[Entry]:
        return [Entry(*row) for row in self._db.rows(journal.select().where(*where).order_by(journal.c.id))]


_UNDOABLE = (journal.c.state == "applied") & journal.c.action.not_in(_FINAL)
