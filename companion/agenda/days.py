"""The calendar of tasks, occasions and renewals. Their schedules stand in UTC, where a day never shifts."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from companion.agenda.items import Item, ItemKind
from companion.agenda.times.rules import fields_of, rule_of
from companion.agenda.times.when import When

NOTICE_AT = time(9)
NO_YEAR = 1604  # A leap year, in which nobody now living was born.
OCCASION_NOTICE, RENEWAL_NOTICE, BILL_NOTICE = 7, 30, 3  # In days. A bill comes more often than quarterly.
_LEAP_CYCLE_DAYS, _LEAP_CYCLE_MONTHS = 1461, 48


def on_day(day: date, rule: str = "", repeats: str = "") -> When:
    return When(datetime.combine(day, NOTICE_AT), ZoneInfo("UTC"), rule, repeats, is_pinned=True)


def yearly_from(day: date, today: date) -> When:
    """29 February counts from this year on, leap year or not."""
    is_leap_day = (day.month, day.day) == (2, 29) and day > today
    return on_day(day.replace(year=NO_YEAR) if is_leap_day else day, "FREQ=YEARLY")


def dating(kind: ItemKind, when: When, today: date) -> dict[str, Any]:
    """The columns for a day."""
    day, is_yearly = when.wall.date(), kind == "occasion" and not when.rule
    when = yearly_from(day, today) if is_yearly else on_day(day, when.rule, when.repeats)
    return {"schedule": when.stored(), "day": when.wall.date()}


def with_year_of(item: Item, day: date) -> date:
    """A corrected birthday keeps its year."""
    return day + relativedelta(year=item.when.wall.year) if item.when and age(item, day) else day


def day_after_done(item: Item, today: date) -> date | None:
    """Of a series. A bill that is paid a day late is the one just past, not the one to come."""
    if not ((when := item.when) and (day := coming_day(item, today)) and item.day):
        return None
    since = max(item.day, today - (day - today))
    is_for_last = day > today and (first_from(when, since) or day) < day
    return day if is_for_last else first_from(when, max(day, today) + timedelta(1))


def age(item: Item, day: date) -> int | None:
    """Of an occasion that was given with the year in which it began."""
    began = item.when.wall.date() if item.kind == "occasion" and item.when else date.max
    return (
        day.year - began.year if began.year != NO_YEAR and began < item.time.date() - timedelta(1) else None
    )


def first_from(when: When, day: date) -> date | None:
    found = when.after(datetime.combine(day, time(), UTC))
    return found and found.date()


def coming_day(item: Item, today: date) -> date | None:
    """A task stays overdue until it is done. A birthday or a subscription moves on by itself."""
    if item.day and item.day < today and item.kind != "task" and item.repeats and item.when:
        return first_from(item.when, today)
    return item.day


def notice_days(item: Item) -> int:
    if item.notice_days is not None:
        return item.notice_days
    if item.kind == "occasion":
        return OCCASION_NOTICE
    return BILL_NOTICE if item.repeats and _times_a_month(item) * 3 > 1 else RENEWAL_NOTICE


def next_notice(item: Item, now: datetime) -> datetime | None:
    """Only an occasion has one: some days ahead, and on the day. `now` is in the user's zone."""
    if item.kind != "occasion":
        return None
    days = (coming_day(item, now.date() + timedelta(ahead)) for ahead in (0, 1))
    moments = (
        datetime.combine(day - timedelta(before), NOTICE_AT, now.tzinfo)
        for day in filter(None, days)
        for before in (notice_days(item), 0)
    )
    return min((moment for moment in moments if moment > now), default=None)


def monthly_cost(item: Item) -> Decimal:
    return Decimal(item.amount) * _times_a_month(item) if item.amount and item.repeats else Decimal()


def _times_a_month(item: Item) -> Decimal:
    """As if its rule had no end."""
    if not (when := item.when):
        return Decimal()
    endless = rule_of({k: value for k, value in fields_of(when.rule).items() if k not in ("UNTIL", "COUNT")})
    start = datetime.combine(when.wall, time(), UTC)
    moments = on_day(when.wall.date(), endless).between(start, start + timedelta(_LEAP_CYCLE_DAYS))
    return Decimal(sum(1 for _ in moments)) / _LEAP_CYCLE_MONTHS
