"""Resolves a repetition into a rule and its first occurrence."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import product
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from companion.agenda.times.days import days_meant, week_start
from companion.agenda.times.hours import DAY, HOUR, readings, times_of_day
from companion.agenda.times.once import midnight, once
from companion.agenda.times.parts import Parts, Span
from companion.agenda.times.patterns import day_fields, time_fields
from companion.agenda.times.rules import CRON, SECONDS, Fields, instant, on_clock, rule_of, walls
from companion.agenda.times.unclear import Unclear
from companion.agenda.times.when import When

_SECOND, _MINUTE = timedelta(seconds=1), timedelta(minutes=1)
_MOST_TIMES = 1_000  # A counted rule is unrolled from its start.


def repeating(parts: Parts, now: datetime, zone: ZoneInfo) -> list[When]:
    """Each rule that could be meant."""
    if parts.cron:
        return [_cron(parts, now, zone)]
    if parts.period or (parts.every and sum(map(bool, parts.every)) != 1):
        raise Unclear("vague")
    if parts.every and parts.every.seconds and not parts.window:
        found = _elapsed(parts, parts.every.seconds, now, zone)
    else:
        found = list(_on_the_calendar(parts, now, zone))
    return [limited for when in found for limited in _limited(when, parts, now)]


def first_of(fields: Fields, start: datetime, now: datetime, zone: ZoneInfo) -> When:
    """The rule from its first occurrence ahead, counting its intervals from `start`."""
    for wall in walls(fields, start, on_clock(now, zone)):
        return When(wall, zone, rule_of(fields))
    raise Unclear("past")


def _cron(parts: Parts, now: datetime, zone: ZoneInfo) -> When:
    if len(parts.cron.split()) != 5 or parts != Parts(cron=parts.cron, zone=parts.zone, hint=parts.hint):
        raise Unclear("vague")
    when = When(on_clock(now, zone).replace(microsecond=0), zone, CRON + parts.cron)
    if not (first := when.after(now)):
        raise Unclear("impossible")
    return replace(when, wall=on_clock(first, zone))


def _elapsed(parts: Parts, seconds: int, now: datetime, zone: ZoneInfo) -> list[When]:
    has_bounds = parts.week or parts.has_day or (parts.dayparts and not parts.hours)  # Every hour today.
    if has_bounds or parts.times_each not in (None, 1):
        raise Unclear("vague")
    frequency = next(name for name in reversed(SECONDS) if seconds % SECONDS[name] == 0)
    interval = seconds // SECONDS[frequency]
    rule = f"FREQ={frequency}" + f";INTERVAL={interval}" * (interval > 1)
    if not (parts.start or parts.hours):
        return [When(on_clock(now.astimezone(UTC) + seconds * _SECOND, zone), zone, rule)]
    start = (parts.start or Parts()) + Parts(hours=parts.hours, dayparts=parts.dayparts)
    return [replace(when, rule=rule, is_pinned=False) for when in once(start, now, zone)]


def _on_the_calendar(parts: Parts, now: datetime, zone: ZoneInfo) -> Iterator[When]:
    today = on_clock(now, zone).date()
    ways = _windows(parts) if parts.window else times_of_day(parts)
    for start, times in product(_starts(parts, today, zone), ways):
        if parts.times_each not in (None, len(times)):
            raise Unclear("vague")
        days = day_fields(parts, start or today, zone.key)
        fields = time_fields(days, times)
        opening = midnight(start or today) + min(moment % DAY for moment in times)
        begins_at_once = parts.weekdays or parts.days or fields["FREQ"] == "DAILY"
        if "INTERVAL" in fields and begins_at_once:
            # Every other Friday begins on the nearest Friday, whichever week that is in.
            since = instant(opening, zone) - _SECOND if start else now
            opening = first_of(fields | {"INTERVAL": "1"}, opening, since, zone).wall
        yield first_of(fields, opening, now, zone)


def _windows(parts: Parts) -> list[tuple[timedelta, ...]]:
    """The times of "every 2 hours from 9 to 5"."""
    step = (parts.every or Span()).seconds * _SECOND
    if not parts.window or step < 5 * _MINUTE or step % _MINUTE or parts.hours or parts.dayparts:
        raise Unclear("vague")
    spans = [(first, last) for first, last in product(*map(readings, parts.window)) if first < last <= DAY]
    waking = [(first, last) for first, last in spans if first >= 6 * HOUR and last - first < 12 * HOUR]
    if not spans:
        raise Unclear("vague")
    return [
        tuple(first + n * step for n in range((last - first) // step + 1)) for first, last in waking or spans
    ]


def _starts(parts: Parts, today: date, zone: ZoneInfo) -> Iterable[date | None]:
    """From "starting Monday", or from a day that is not itself what repeats."""
    start = parts.start
    every = parts.every or Span()
    is_yearly = every.months % 12 == 0 and not parts.may_swap
    is_pattern = every.months and (parts.month is None or is_yearly)
    if parts.delay or parts.days_ahead is not None or parts.year or (parts.has_date and not is_pattern):
        if start or (parts.has_date and not ((parts.days and parts.month) or every.months)):
            raise Unclear("vague")
        start = replace(parts, weekdays=parts.weekdays if parts.nth else ())
    if not start:
        return [None]
    if start.delay and start.delay.seconds:
        raise Unclear("vague")
    if start.period and start == Parts(period=start.period):
        unit, steps = start.period
        if unit == "week":
            return [week_start(today, zone.key) + timedelta(weeks=steps)]
        start += Parts(days=(1,))
    return days_meant(start, today, zone.key, lambda day: day >= today)


def _limited(when: When, parts: Parts, now: datetime) -> Iterator[When]:
    when = replace(when, is_pinned=bool(parts.zone))
    if sum(limit is not None for limit in (parts.count, parts.lasting, parts.until)) > 1:
        raise Unclear("conflict")
    if parts.count is not None and not 0 < parts.count <= _MOST_TIMES:
        raise Unclear("impossible")
    if not (parts.lasting or parts.until):
        yield replace(when, rule=f"{when.rule};COUNT={parts.count}") if parts.count else when
        return
    for end in _ends(when, parts, now):
        if end < when.wall.replace(microsecond=0):
            raise Unclear("conflict")
        yield replace(when, rule=f"{when.rule};UNTIL={end:%Y%m%dT%H%M%S}")


def _ends(when: When, parts: Parts, now: datetime) -> list[datetime]:
    if span := parts.lasting:
        wall = when.wall + relativedelta(months=span.months, days=span.days)
        return [on_clock(instant(wall, when.zone) + span.seconds * _SECOND, when.zone) - _SECOND]
    until = parts.until or Parts()
    if until.hours or until.dayparts:
        if not (parts.every and parts.every.seconds) or parts.window:
            raise Unclear("vague")
        since = now if until.has_day else instant(when.wall, when.zone) - _SECOND
        return [end.wall for end in once(until, since, when.zone)]
    if until.month and not (until.days or until.nth):
        raise Unclear("vague")
    today = when.wall.date() if until.weekdays and parts.start else on_clock(now, when.zone).date()
    days = days_meant(until, today, when.zone.key, lambda day: day >= when.wall.date())
    return [midnight(day) + DAY - _SECOND for day in days]
