"""What the words say of a time, before any of it is looked up in a calendar."""

from dataclasses import dataclass, fields, replace
from datetime import timedelta
from typing import Any, Literal, NamedTuple

from companion.agenda.times.unclear import Reason, Unclear

Topic = Literal["clock", "day", "delay", "repeat", "limit", "zone"]


class Hour(NamedTuple):
    """A time of day as it was said."""

    hour: int
    past: timedelta = timedelta()  # Negative for "quarter to".
    style: Literal["spoken", "digital", "padded", "exact"] = "spoken"  # 9, 9:30, 09:30, T09:30
    meridiem: str = ""
    daypart: str = ""


class Span(NamedTuple):
    """Months and days follow the calendar. Seconds are real time."""

    months: int = 0
    days: int = 0
    seconds: int = 0


@dataclass(frozen=True)
class Parts:
    hours: tuple[Hour, ...] = ()
    dayparts: tuple[str, ...] = ()
    hint: str = ""  # The part of the day that the errand suggests.
    needs_hour: bool = False
    window: tuple[Hour, Hour] | None = None
    zone: str = ""

    delay: Span | None = None
    days_ahead: int | None = None
    weekdays: tuple[int, ...] = ()
    step: str = ""  # This, next or coming, of a weekday.
    nth: int | None = None  # Of a weekday in its month. As with `days`, -1 is the last.
    days: tuple[int, ...] = ()
    month: int | None = None
    year: int | None = None
    may_swap: bool = False  # 3/4 was written, in which either number could be the month.
    period: tuple[str, int] | None = None  # Next week is ("week", 1).

    every: Span | None = None
    week: tuple[int, ...] | Literal["workday", "weekend"] | None = None
    cron: str = ""
    times_each: int | None = None
    start: "Parts | None" = None
    until: "Parts | None" = None
    lasting: Span | None = None
    count: int | None = None

    trouble: Reason | None = None  # Raised only if these words turn out to be the reminder's time.

    def __add__(self, other: "Parts") -> "Parts":
        """Both at once. Where they disagree, the sum is in trouble."""
        changes: dict[str, Any] = {}
        for field in fields(self):
            mine, theirs = getattr(self, field.name), getattr(other, field.name)
            if theirs in (field.default, mine):
                continue
            if field.name in ("hours", "dayparts"):
                theirs = tuple(dict.fromkeys(mine + theirs))
            elif mine != field.default and field.name != "trouble":
                changes["trouble"] = "conflict"
            changes[field.name] = theirs
        return replace(self, **changes)

    def check(self) -> None:
        if self.trouble:
            raise Unclear(self.trouble)

    @property
    def repeats(self) -> bool:
        return bool(self.every or self.week or self.cron)

    @property
    def is_exact(self) -> bool:
        """Whether it leaves no time of day to convention."""
        counted = self.delay or self.every
        return bool(self.hours or self.cron or (counted and counted.seconds))

    @property
    def has_date(self) -> bool:
        return bool(self.days or self.nth) or self.month is not None or self.year is not None

    @property
    def has_day(self) -> bool:
        return (
            bool(self.has_date or self.weekdays or self.period or self.delay) or self.days_ahead is not None
        )

    @property
    def topic(self) -> Topic:
        """What a single phrase is about."""
        if self.repeats:
            return "repeat"
        if self.lasting or self.count is not None or self.times_each is not None:
            return "limit"
        if self.delay:
            return "delay"
        if self.has_day:
            return "day"
        return "zone" if self.zone else "clock"
