"""Everything on the agenda is an item, so each can be finished, changed, deleted and undone alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, Literal

import sqlalchemy as sa

from companion.agenda.times.when import When
from companion.core.clock import Clock
from companion.core.db import Database, Instant, metadata
from companion.memory.journal import Action, Author, Journal

RINGING = "reminders"  # The job that sends what has come due.
LOW, NORMAL, HIGH = -1, 0, 1
PRIORITY_NAMES = {LOW: "low", HIGH: "high"}  # The normal one goes unsaid.
FRESH = timedelta(hours=1)
_TOUCHED, _TOUCHED_TIMED = "agenda_touched", "agenda_touched_timed"

ItemKind = Literal["reminder", "prompt", "task", "shopping", "note", "occasion", "renewal"]
State = Literal["open", "sent", "done", "deleted"]  # `sent` is a one-off reminder that has gone out.
TIMED: tuple[ItemKind, ...] = ("reminder", "prompt")
DATED: tuple[ItemKind, ...] = ("task", "occasion", "renewal")

items = sa.Table(
    "items",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("time", Instant, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("body", sa.Text, nullable=False, default=""),  # Of a note.
    sa.Column("schedule", sa.JSON),  # A `When`: wall time, zone and rule.
    sa.Column("due", Instant),  # When a message about it goes out next.
    sa.Column("day", sa.Date),  # Of a dated item: the first that has not been done.
    sa.Column("priority", sa.Integer, nullable=False, default=NORMAL),
    sa.Column("amount", sa.Text, nullable=False, default=""),  # A decimal.
    sa.Column("currency", sa.Text, nullable=False, default=""),
    sa.Column("notice_days", sa.Integer),
    sa.Column("question", sa.JSON),  # The last that was asked about it, until it has a new time.
    sa.Column("sent_at", Instant),  # Never in the journal, so that no undo can send a message again.
    sa.Column("done_at", Instant),
    sa.Column("message_ids", sa.JSON, nullable=False, default=[]),  # Where the user asked for it.
    sa.Index(None, "state", "due"),
    sa.Index(None, "state", "day"),
    sa.Index(None, "kind", "state"),
    sqlite_autoincrement=True,
    info={"job": RINGING},
)
IS_OPEN = items.c.state == "open"


@dataclass(frozen=True)
class Item:
    id: int
    time: datetime
    kind: ItemKind
    state: State
    text: str
    body: str
    schedule: dict[str, Any] | None
    due: datetime | None
    day: date | None
    priority: int
    amount: str
    currency: str
    notice_days: int | None
    question: dict[str, Any] | None
    sent_at: datetime | None
    done_at: datetime | None
    message_ids: Sequence[int]

    @property
    def when(self) -> When | None:
        return When.of(self.schedule) if self.schedule else None

    @property
    def repeats(self) -> bool:
        return bool(self.schedule and self.schedule["rule"])


def the_user() -> Author:
    return Author("user", "asked for it")


@dataclass(frozen=True)
class Items:
    db: Database
    journal: Journal
    clock: Clock

    def add(self, kind: ItemKind, text: str, by: Author, **values: object) -> Item:
        """Items that share an author are undone together."""
        with self.db.write():
            added = self.db.insert(items, time=self.clock(), kind=kind, state="deleted", text=text, **values)
            return self._record(added, by, "add", state="open")

    def change(self, item: Item, action: Action = "correct", **values: object) -> Item:
        """As the user's own change, which they can undo."""
        with self.db.write():
            return self._record(item.id, the_user(), action, **values)

    def advance(self, item: Item, **values: object) -> None:
        """What time does to an item is not in the journal."""
        self.db.change(items.update().filter_by(id=item.id).values(values))

    def touch(self, item: Item) -> None:
        for name in (_TOUCHED, *[_TOUCHED_TIMED] * (item.kind in TIMED)):
            self.db.advance(name, item.id)
            self.db.advance(f"{name}_at", int(self.clock().timestamp()))

    def at_hand(self, *, timed: bool = False) -> int | None:
        """The id of what was sent or changed a moment ago, which "that" would mean."""
        name = _TOUCHED_TIMED if timed else _TOUCHED
        is_fresh = self.clock().timestamp() - self.db.position(f"{name}_at") < FRESH.total_seconds()
        return self.db.position(name) if is_fresh else None

    def get(self, item_id: int) -> Item | None:
        return next(iter(self.load(items.c.id == item_id)), None)

    def open(self, *kinds: ItemKind, limit: int | None = None, offset: int = 0) -> list[Item]:
        """The soonest first."""
        return self.load(IS_OPEN, items.c.kind.in_(kinds), limit=limit, offset=offset)

    def due_by(self, end: datetime, *kinds: ItemKind, limit: int | None = None) -> list[Item]:
        query = items.select().where(IS_OPEN, items.c.due <= end).order_by(items.c.due, items.c.id)
        # The sum keeps SQLite to the index on `due`, which needs no sorting.
        query = query.where((items.c.kind + "").in_(kinds)) if kinds else query
        return [Item(*row) for row in self.db.rows(query.limit(limit))]

    def next_due(self) -> datetime | None:
        found: datetime | None = self.db.value(sa.select(sa.func.min(items.c.due)).where(IS_OPEN))
        return found

    def load(self, *where: sa.ColumnElement[bool], limit: int | None = None, offset: int = 0) -> list[Item]:
        order = items.c.day.nulls_last(), items.c.due, items.c.priority.desc(), items.c.id
        query = items.select().where(*where).order_by(*order).limit(limit).offset(offset)
        return [Item(*row) for row in self.db.rows(query)]

    def _record(self, item_id: int, by: Author, action: Action, **values: object) -> Item:
        self.journal.record_row(by, action, items, item_id, **values)
        self.touch(item := self.load(items.c.id == item_id)[0])
        return item
