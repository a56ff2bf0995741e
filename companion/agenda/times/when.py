"""When something happens: once, or by a rule."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise, takewhile
from typing import Any, Self
from zoneinfo import ZoneInfo

from companion.agenda.times.rules import instant, occurrences

_LOOK_AHEAD = 64  # More than an hour holds, so that the shortest gap of a cron line is among them.


@dataclass(frozen=True)
class When:
    wall: datetime  # Naive: the first occurrence, on the clock of `zone`.
    zone: ZoneInfo
    rule: str = ""  # An RRULE body whose UNTIL is on the same clock, or "cron <five fields>".
    repeats: str = ""  # The user's own words for the repetition.
    is_pinned: bool = False  # An instant, which does not follow the user to another zone.

    def after(self, moment: datetime) -> datetime | None:
        """The first occurrence strictly after, in UTC."""
        return next(self._following(moment), None)

    def between(self, start: datetime, end: datetime) -> Iterator[datetime]:
        """Those later than `start`, up to and including `end`."""
        return takewhile(lambda moment: moment <= end, self._following(start))

    def shortest_gap(self) -> timedelta | None:
        coming = self._following(instant(self.wall, self.zone) - timedelta(seconds=1))
        return min((b - a for a, b in pairwise(islice(coming, _LOOK_AHEAD))), default=None)

    def moved_to(self, zone: ZoneInfo) -> Self:
        return self if self.is_pinned else replace(self, zone=zone)

    def stored(self) -> dict[str, Any]:
        return vars(self) | {"wall": self.wall.isoformat(), "fold": self.wall.fold, "zone": self.zone.key}

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Self:
        wall = datetime.fromisoformat(stored["wall"]).replace(fold=stored["fold"])
        return cls(wall, ZoneInfo(stored["zone"]), stored["rule"], stored["repeats"], stored["is_pinned"])

    def _following(self, moment: datetime) -> Iterator[datetime]:
        with suppress(OverflowError):  # The calendar ends with the year 9999.
            latest = moment.astimezone(UTC)
            for found in occurrences(self.rule, self.wall, self.zone, latest):
                if found > latest:
                    yield (latest := found)
