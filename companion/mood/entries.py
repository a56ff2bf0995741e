"""The mood diary's entries. What the user changes or is asked about goes through memory's journal."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from companion.agent.feature import Edit
from companion.core.db import Database, Instant, listed, metadata
from companion.memory.evidence import still_says
from companion.memory.journal import Author, Journal

MAX_NOTE_CHARS = 50_000

moods = sa.Table(
    "moods",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("time", Instant, nullable=False, index=True),
    sa.Column("valence", sa.Integer, nullable=False),
    sa.Column("labels", sa.JSON, nullable=False),
    sa.Column("associations", sa.JSON, nullable=False),
    sa.Column("note", sa.Text, nullable=False),
    sa.Column("message_ids", sa.JSON, nullable=False),  # Those that it was inferred from.
    sa.Column("is_logged", sa.Boolean, nullable=False),  # Otherwise proposed, dismissed or undone.
    sqlite_autoincrement=True,
)
_ORDER = (moods.c.time.desc(), moods.c.id.desc())
_BETWEEN = moods.c.time.between(sa.bindparam("start", type_=Instant), sa.bindparam("end", type_=Instant))
_LATEST = moods.select().where(_BETWEEN, moods.c.is_logged).order_by(*_ORDER).limit(sa.bindparam("limit"))
_LEVEL = sa.select(sa.func.count(), sa.func.avg(moods.c.valence)).where(_BETWEEN, moods.c.is_logged)


@dataclass(frozen=True)
class Entry:
    time: datetime
    valence: int  # From 1, very unpleasant, to 7.
    labels: Sequence[str] = ()
    associations: Sequence[str] = ()
    note: str = ""
    message_ids: Sequence[int] = ()
    is_logged: bool = True
    id: int = 0  # Until it is stored.

    @property
    def about(self) -> str:
        areas = f"({', '.join(self.associations)})" if self.associations else ""
        return f"{', '.join(self.labels)} {areas}".strip()

    def as_json(self, zone: ZoneInfo) -> dict[str, object]:
        fields = {name: getattr(self, name) for name in ("valence", "labels", "associations", "note")}
        return {"id": self.id, "time": self.time.astimezone(zone).isoformat(timespec="seconds"), **fields}


class Diary:
    def __init__(self, db: Database, journal: Journal, *, is_allowed: bool) -> None:
        self._db = db
        self._journal = journal
        self.is_allowed = is_allowed

    @property
    def is_on(self) -> bool:
        return self.is_allowed and not self._db.position("mood_off")

    def switch(self, *, on: bool) -> None:
        self._db.advance("mood_off", not on)

    def add(self, entry: Entry, by: Author | None = None) -> int:
        """With an author, it can be undone, or waits as their proposal."""
        with self._db.write():
            entry_id = self._db.insert(moods, **asdict(entry) | {"id": None, "is_logged": not by})
            if by:
                self._journal.record_row(by, "add", moods, entry_id, is_logged=True)
            return entry_id

    def correct(self, entry_id: int, by: Author, **values: object) -> None:
        """This settles a proposal too, in its favour."""
        with self._db.write():
            self.decide(entry_id, accept=False)
            self._journal.record_row(by, "correct", moods, entry_id, **values, is_logged=True)

    def join(self, known: Entry, repeat: Entry) -> None:
        joined = {
            name: [*dict.fromkeys([*getattr(known, name), *getattr(repeat, name)])]
            for name in ("labels", "associations", "message_ids")
        }
        self._db.change(moods.update().filter_by(id=known.id).values(joined))

    def follow_edit(self, edit: Edit) -> None:
        """An entry read from a sentence that is gone leaves the diary. The new message is read afresh."""
        named = sa.func.json_each(moods.c.message_ids).table_valued("value")
        for entry in self._load(sa.exists().where(named.c.value == edit.old.id)):
            ids = [edit.new.id if each == edit.old.id else each for each in entry.message_ids]
            is_gone = (
                len(ids) == 1
                and bool(entry.note)
                and entry.note in edit.old.text
                and not still_says(entry.note, edit.old.text, edit.new.text)
            )
            if is_gone:
                self.decide(entry.id, accept=False)
            changed = moods.update().filter_by(id=entry.id)
            self._db.change(changed.values(message_ids=ids, is_logged=entry.is_logged and not is_gone))

    def waiting(self) -> list[Entry]:
        return self._load(moods.c.id.in_(listed(p.row_id or 0 for p in self._journal.proposals(moods))))

    def decide(self, entry_id: int, *, accept: bool) -> bool:
        """False if it was not waiting for that."""
        with self._db.write():
            changes = [p.change_id for p in self._journal.proposals(moods) if p.row_id == entry_id]
            for change_id in changes:
                (self._journal.accept if accept else self._journal.reject)(change_id)
            return bool(changes)

    def get(self, entry_id: int) -> Entry | None:
        return next(iter(self._load(moods.c.id == entry_id)), None)

    def entries(self, limit: int | None = None, offset: int = 0) -> list[Entry]:
        """The latest logged ones. Like all that follow, oldest first."""
        return self._load(moods.c.is_logged, limit, offset)

    def between(self, start: datetime, end: datetime, limit: int = -1) -> list[Entry]:
        return [
            Entry(**row._asdict())
            for row in reversed(self._db.rows(_LATEST, start=start, end=end, limit=limit))
        ]

    def near(self, start: datetime, end: datetime) -> list[Entry]:
        """Logged or not."""
        return self._load(moods.c.time.between(start, end))

    def level(self, start: datetime, end: datetime) -> tuple[int, float]:
        """How many there are, and their mean valence."""
        [(count, mean)] = self._db.rows(_LEVEL, start=start, end=end)
        return count, mean or 0

    def _load(self, where: sa.ColumnElement[bool], limit: int | None = None, offset: int = 0) -> list[Entry]:
        rows = self._db.rows(moods.select().where(where).order_by(*_ORDER).limit(limit).offset(offset))
        return [Entry(**row._asdict()) for row in reversed(rows)]
