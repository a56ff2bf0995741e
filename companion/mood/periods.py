"""The stretches of days that a chart or a rollup covers."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal, Self
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

Span = Literal["day", "week", "month", "year"]


@dataclass(frozen=True)
class Period:
    name: Span
    first: date
    last: date

    @classmethod
    def ending(cls, name: Span, last: date) -> Self:
        """A year starts with a month, so that its calendar has twelve rows."""
        if name == "year":
            return cls(name, last.replace(day=1) - relativedelta(months=11), last)
        return cls(name, last - timedelta({"day": 0, "week": 6, "month": 29}[name]), last)

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(offset) for offset in range((self.last - self.first).days + 1)]

    def bounds(self, zone: ZoneInfo) -> tuple[datetime, datetime]:
        # Where clocks go back at midnight, the day's last hour comes twice.
        return datetime.combine(self.first, time(), zone), datetime.combine(
            self.last, time.max.replace(fold=1), zone
        )
