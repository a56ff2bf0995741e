"""Works out which days the words could mean."""

from calendar import monthrange
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import cache

from dateutil.relativedelta import relativedelta, weekday

from companion.agenda.times.parts import Parts
from companion.agenda.times.unclear import Unclear

HORIZON = 100  # Years.

_HIJRI_YEARS = range(1300, 1600)


class Disagreement(Exception):
    """The weekday and the date that were given are not the same day."""

    def __init__(self, *days: date) -> None:
        self.days = days


@cache
def weekend_in(zone: str) -> tuple[int, ...]:
    from babel.core import Locale, UnknownLocaleError, get_global

    country = get_global("zone_territories").get(get_global("zone_aliases").get(zone, zone), "001")
    try:
        locale = Locale.parse(f"und_{country}")
    except (UnknownLocaleError, ValueError):
        return 5, 6
    first, last = locale.weekend_start, locale.weekend_end
    return (5, 6) if first == 6 else tuple(range(first, last + 1))  # Offices close on Saturday there too.


def days_meant(parts: Parts, today: date, zone: str, is_ahead: Callable[[date], bool]) -> list[date]:
    """More than one if the words are ambiguous. `is_ahead` says whether a day's time has yet to come."""
    parts.check()
    if not parts.has_day:
        raise Unclear("vague")
    if len(parts.weekdays) > 1 or len(parts.days) > 1:
        raise Unclear("conflict")
    if parts.days_ahead is not None or parts.delay:
        days = [_counted(parts, today, zone)]
    elif parts.has_date:
        days = _dated(parts, today, is_ahead)
    else:
        days = _in_a_week(parts, today, zone, is_ahead)
    agreeing = [day for day in days if not parts.weekdays or day.weekday() in parts.weekdays]
    if not agreeing:
        raise Disagreement(days[0], coming(parts.weekdays[0], today))
    return agreeing


def coming(day: int, today: date) -> date:
    return today + timedelta((day - today.weekday()) % 7)


def week_start(day: date, zone: str) -> date:
    return coming((weekend_in(zone)[-1] + 1) % 7, day - timedelta(6))


def _counted(parts: Parts, today: date, zone: str) -> date:
    if parts.period or (parts.delay and parts.days_ahead):
        raise Unclear("conflict")
    months, days, _ = parts.delay or (0, parts.days_ahead or 0, 0)
    day = today + relativedelta(months=months, days=days)
    if parts.has_date and day not in _dated(parts, today, lambda other: other >= day):
        raise Unclear("conflict")
    if parts.delay and parts.weekdays and not months and days % 7 == 0:  # On Friday in two weeks.
        return coming(parts.weekdays[0], week_start(day, zone))
    return day


def _in_a_week(parts: Parts, today: date, zone: str, is_ahead: Callable[[date], bool]) -> list[date]:
    if parts.period:
        unit, steps = parts.period
        if unit != "weekend" and not (unit == "week" and parts.weekdays):
            raise Unclear("vague")
        start = week_start(today, zone) + timedelta(weeks=steps)
        return [coming(day, start) for day in parts.weekdays or weekend_in(zone)]
    day = coming(parts.weekdays[0], today)
    later = day + timedelta(weeks=1)
    if day == today:
        return (
            [day] if parts.step == "this" else [day, later] if not parts.step and is_ahead(day) else [later]
        )
    if parts.step in ("next", "coming") and day == today + timedelta(1):
        return [day, later]
    return [day, later] if parts.step == "next" and week_start(day, zone) <= today else [day]


def _dated(parts: Parts, today: date, is_ahead: Callable[[date], bool]) -> list[date]:
    if parts.nth and not (parts.month or parts.period):
        raise Unclear("past" if parts.nth < 0 else "vague")
    if parts.year in _HIJRI_YEARS or (parts.period and parts.period[0] in ("week", "weekend")):
        raise Unclear("vague")
    orders = [parts]
    if parts.may_swap and parts.month is not None:
        orders.append(replace(parts, days=(parts.month,), month=parts.days[0]))
    found: set[date] = set()
    for order in orders:
        days = list(_matching(order, today))
        # Today's date in full is not meant for next year, even if its hour has passed.
        ahead = [day for day in days if (order.month and day == today) or is_ahead(day)]
        found.update((ahead or days)[:1])
    if not found:
        raise Unclear("impossible")
    return sorted(found)


def _matching(parts: Parts, today: date) -> Iterator[date]:
    """The nearest days that fit, in order."""
    for year, month in _months(parts, today):
        if not (1 <= month <= 12 and 1 <= year <= today.year + HORIZON):
            continue
        first, length = date(year, month, 1), monthrange(year, month)[1]
        if parts.nth and parts.weekdays:
            start = length if parts.nth < 0 else 1
            day = first + relativedelta(day=start, weekday=weekday(parts.weekdays[0], parts.nth))
            if day.replace(day=1) == first:
                yield day
        elif (number := parts.days[0] if parts.days else 1) == -1:
            yield first.replace(day=length)
        elif 1 <= number <= length:
            yield first.replace(day=number)


def _months(parts: Parts, today: date) -> list[tuple[int, int]]:
    unit, steps = parts.period or ("", 0)
    if parts.month is None:
        if unit == "year":
            raise Unclear("vague")
        firsts = [today + relativedelta(months=n) for n in ([steps] if unit else range(4))]
        return [(first.year, first.month) for first in firsts]
    if unit == "month":
        raise Unclear("conflict")
    if parts.year is not None:
        return [(parts.year + 2000 * (parts.year < 100), parts.month)]
    return [(today.year + n, parts.month) for n in ([steps] if unit else range(9))]  # To the next leap year.
