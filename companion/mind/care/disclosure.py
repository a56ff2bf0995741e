"""Says that the companion is an AI: at first contact, when asked, and every so often if that is set."""

from companion.core.clock import Clock
from companion.core.db import Database
from companion.core.texts import Texts
from companion.jobs.outbox import Said

_TOLD_AT = "told_is_ai"  # In Unix seconds.


class Disclosure:
    def __init__(
        self, db: Database, texts: Texts, name: str, every_hours: float | None, clock: Clock
    ) -> None:
        self._db = db
        self._texts = texts
        self._name = name
        self._every_hours = every_hours
        self._clock = clock

    def welcome(self) -> str:
        return self._told("welcome")

    def if_due(self, *, was_asked: bool) -> list[Said]:
        if was_asked:
            return [Said(self._told("is_ai"), is_addition=True)]
        last = self._db.position(_TOLD_AT)
        hours = (self._clock().timestamp() - last) / 3600
        is_due = not last or (self._every_hours and hours >= self._every_hours)
        return [Said(self._told("is_ai"), is_notice=True)] if is_due else []

    def _told(self, key: str) -> str:
        self._db.advance(_TOLD_AT, int(self._clock().timestamp()))
        return self._texts(key, name=self._name)
