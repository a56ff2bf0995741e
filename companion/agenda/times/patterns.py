"""Writes the days and the times of a repetition as the fields of an RRULE."""

from calendar import monthrange
from collections.abc import Iterable
from datetime import date, timedelta

from companion.agenda.times.days import weekend_in
from companion.agenda.times.hours import DAY
from companion.agenda.times.parts import Parts, Span
from companion.agenda.times.rules import DAY_CODES, Fields
from companion.agenda.times.unclear import Unclear

_LEAP_YEAR = 2000
_MOST_POSITIONS = 366
_LONGEST = Span(months=1_200, days=36_500)


def day_fields(parts: Parts, start: date, zone: str) -> Fields:
    """What the words leave open is taken from `start`."""
    months, days, seconds = parts.every or Span(days=7)
    if months > _LONGEST.months or days > _LONGEST.days:
        raise Unclear("impossible")
    if months:
        return _monthly(parts, months, start)
    if parts.nth or (parts.weekdays and (days % 7 or parts.week)) or (parts.week and days > 1 and days % 7):
        raise Unclear("conflict")
    if days % 7 or seconds:
        if not (parts.week or parts.weekdays):
            return _every("DAILY", days or 1)
        days = 7
    weekdays = parts.weekdays or _week(parts, zone) or [start.weekday()]
    return _every("WEEKLY", days // 7) | {"BYDAY": _codes(weekdays)}


def time_fields(fields: Fields, times: tuple[timedelta, ...]) -> Fields:
    """Adds what the first occurrence cannot say: several times a day, or one beyond midnight."""
    if (shifts := {moment // DAY for moment in times}) != {0} and fields["FREQ"] != "DAILY":
        if fields["FREQ"] != "WEEKLY" or len(shifts) > 1:
            raise Unclear("vague")
        days = (DAY_CODES.index(code) + min(shifts) for code in fields["BYDAY"].split(","))
        fields = fields | {"BYDAY": _codes(day % 7 for day in days)}
    wanted = sorted({divmod(moment.seconds // 60, 60) for moment in times})
    if len(wanted) == 1:
        return fields
    hours, minutes = (sorted(set(column)) for column in zip(*wanted, strict=True))
    fields = fields | {"BYHOUR": _listed(hours), "BYMINUTE": _listed(minutes)}
    grid = [(hour, minute) for hour in hours for minute in minutes]
    if grid == wanted:
        return fields
    # A rule pairs each hour with each minute. Only a daily one can pick among the pairs of a day.
    is_daily = fields["FREQ"] == "DAILY" or (fields["FREQ"] == "WEEKLY" and "INTERVAL" not in fields)
    if len(grid) > _MOST_POSITIONS or not is_daily:
        raise Unclear("vague")
    return fields | {"FREQ": "DAILY", "BYSETPOS": _listed(grid.index(pair) + 1 for pair in wanted)}


def _monthly(parts: Parts, months: int, start: date) -> Fields:
    if parts.week or (parts.weekdays and not parts.nth):
        raise Unclear("vague")
    is_dated = parts.may_swap or parts.year  # Then `start` is that date.
    month = start.month if is_dated or parts.month is None else parts.month
    days = (start.day,) if is_dated or not parts.days else parts.days
    if not 1 <= month <= 12 or (parts.nth and parts.nth not in (-1, 1, 2, 3, 4, 5)):
        raise Unclear("impossible")
    if months % 12:
        fields, longest = _every("MONTHLY", months), 31
    else:
        fields, longest = (
            _every("YEARLY", months // 12) | {"BYMONTH": str(month)},
            monthrange(_LEAP_YEAR, month)[1],
        )
    if parts.nth and parts.weekdays:
        return fields | {"BYDAY": f"{parts.nth}{_codes(parts.weekdays[:1])}"}
    if not all(day == -1 or 1 <= day <= longest for day in days):
        raise Unclear("impossible")
    return fields | {"BYMONTHDAY": _listed(sorted(days))}


def _week(parts: Parts, zone: str) -> tuple[int, ...]:
    if parts.week == "weekend":
        return weekend_in(zone)
    if parts.week == "workday":
        return tuple(day for day in range(7) if day not in weekend_in(zone))
    return parts.week or ()


def _every(frequency: str, interval: int) -> Fields:
    return {"FREQ": frequency} | ({"INTERVAL": str(interval)} if interval > 1 else {})


def _codes(weekdays: Iterable[int]) -> str:
    return _listed(DAY_CODES[day] for day in sorted(weekdays))


def _listed(values: Iterable[object]) -> str:
    return ",".join(map(str, values))
