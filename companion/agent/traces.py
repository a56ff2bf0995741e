"""A record of each step that an agent takes. It holds scrubbed text only."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from companion.core.clock import Clock
from companion.core.db import Database, Instant, metadata
from companion.llm.scrub import Scrubber

traces = sa.Table(
    "traces",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("time", Instant, nullable=False, index=True),
    sa.Column("turn_id", sa.Integer, index=True),  # Empty for the night's work.
    sa.Column("agent", sa.Text, nullable=False),
    sa.Column("event", sa.Text, nullable=False),
    sa.Column("detail", sa.JSON, nullable=False),
)


@dataclass(frozen=True)
class Trace:
    id: int
    time: datetime
    turn_id: int | None
    agent: str
    event: str
    detail: dict[str, Any]


class Traces:
    def __init__(self, db: Database, scrubber: Scrubber, clock: Clock) -> None:
        self._db = db
        self._scrubber = scrubber
        self._clock = clock

    def note(self, turn_id: int | None, agent: str, event: str, **detail: object) -> None:
        detail = self._scrubbed(detail)
        self._db.insert(traces, time=self._clock(), turn_id=turn_id, agent=agent, event=event, detail=detail)

    def latest(self, limit: int) -> list[Trace]:
        """Oldest first."""
        return [
            Trace(*row) for row in self._db.rows(traces.select().order_by(traces.c.id.desc()).limit(limit))
        ][::-1]

    def prune(self, before: datetime) -> None:
        self._db.change(traces.delete().where(traces.c.time < before))

    def erase(self, since: datetime) -> None:
        self._db.change(traces.delete().where(traces.c.time >= since))

    def _scrubbed(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._scrubbed(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._scrubbed(item) for item in value]
        return self._scrubber.scrub(value) if isinstance(value, str) else value
