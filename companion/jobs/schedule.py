"""Daily schedules. The next occurrence is always a row in the ledger, so a missed one is simply overdue."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo


def next_daily(at: time, zone: ZoneInfo, after: datetime) -> tuple[date, datetime]:
    """The local day and the instant of the first occurrence after a moment.

    A time that a clock change repeats counts the first time; one that it skips falls just after.
    """
    day = after.astimezone(zone).date() - timedelta(days=1)
    while (due := datetime.combine(day, at, zone).astimezone(UTC)) <= after:
        day += timedelta(days=1)
    return day, due
