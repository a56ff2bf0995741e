"""The mood diary's entries."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from companion.core.db import Database, Instant, listed, metadata

moods = sa.Table(
    "moods",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("time", Instant, nullable=False, index=True),
    sa.Column("valence", sa.Integer, nullable=False),
    sa.Column("labels", sa.JSON, nullable=False),
    sa.Column("associations", sa.JSON, nullable=False),
    sa.Column("note", sa.Text, nullable=False),
    sa.Column("confidence", sa.Float, nullable=False),
    sa.Column("message_id", sa.ForeignKey("messages.id"), index=True),
)


@dataclass(frozen=True)
class Entry:
    time: datetime
    valence: int  # From 1, very unpleasant, to 7.
    labels: list[str]
    associations: list[str]
    note: str
    confidence: float
    message_id: int | None

    def as_line(self, zone: ZoneInfo) -> str:
        about = ", ".join(self.labels) + (f" ({', '.join(self.associations)})" if self.associations else "")
        return f'{self.time.astimezone(zone):%Y-%m-%d %H:%M}  {self.valence}/7  {about}  "{self.note}"'

    def as_json(self, zone: ZoneInfo) -> dict[str, object]:
        fields = {name: getattr(self, name) for name in ("valence", "labels", "associations", "note")}
        return {"time": self.time.astimezone(zone).isoformat(timespec="seconds"), **fields}


class Diary:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, entry: Entry) -> None:
        self._db.insert(moods, **asdict(entry))

    def erase(self, message_ids: Collection[int]) -> None:
        self._db.change(moods.delete().where(moods.c.message_id.in_(listed(message_ids))))

    def entries(self, limit: int | None = None) -> list[Entry]:
        """The latest ones, oldest first."""
        query = moods.select().order_by(moods.c.time.desc(), moods.c.id.desc()).limit(limit)
        return [Entry(*row[1:]) for row in reversed(self._db.rows(query))]
