"""Resolves a new time for a reminder, keeping from the old one whatever is not said."""

from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from companion.agenda.times.hours import DAY, HOUR, could_be_evening, times_of_day
from companion.agenda.times.once import midnight, once
from companion.agenda.times.parts import Hour, Parts, Span
from companion.agenda.times.patterns import day_fields
from companion.agenda.times.repeating import first_of, repeating
from companion.agenda.times.rules import (
    CRON,
    DAYS,
    MONTHS,
    Fields,
    fields_of,
    instant,
    is_elapsed,
    on_clock,
    rule_of,
)
from companion.agenda.times.unclear import Unclear
from companion.agenda.times.vocabulary import repeats_in
from companion.agenda.times.when import When


def moved(old: When, parts: Parts, now: datetime, zone: ZoneInfo, language: str) -> list[When]:
    if parts.delay and not (parts.hours or parts.dayparts or parts.weekdays or parts.repeats):
        return once(parts, now, zone)  # A snooze, which is no reason to shift a whole series.
    if old.rule and old.is_pinned and not parts.zone:
        zone, parts = old.zone, replace(parts, zone=old.zone.key)
    due = on_clock(old.after(now) or instant(old.wall, old.zone), zone)

    def resolved(way: Parts) -> list[When]:
        if way.repeats:
            return repeating(way, now, zone)
        return _series(old, way, due, now, zone, language) if old.rule else _once(way, due, now, zone)

    was = due.replace(second=0, microsecond=0) - midnight(due.date())
    if not (parts.is_exact or parts.dayparts or parts.window):
        return resolved(_at(parts, was))
    if not (times := _halves(parts)):
        return resolved(parts)
    if not (old.rule or parts.repeats) and (parts.days_ahead == 0 or not parts.has_day):
        day = midnight(due.date() if parts.days_ahead is None else on_clock(now, zone).date())
        if not (times := [moment for moment in times if instant(day + moment, zone) > now]):
            return once(parts, now, zone)
    nearest = min(abs(moment - was) for moment in times)
    return [when for moment in times if abs(moment - was) == nearest for when in resolved(_at(parts, moment))]


def _halves(parts: Parts) -> list[timedelta]:
    """The two readings of an hour that has no am or pm."""
    if len(parts.hours) != 1 or parts.dayparts:
        return []
    said = parts.hours[0]
    if said.style == "padded" or not could_be_evening(said) or abs(said.past) >= HOUR:
        return []
    return [(said.hour + half) * HOUR + said.past for half in (0, 12)]


def _at(parts: Parts, moment: timedelta) -> Parts:
    return replace(parts, hours=(Hour(moment // HOUR, moment % HOUR, "exact"),))


def _once(parts: Parts, due: datetime, now: datetime, zone: ZoneInfo) -> list[When]:
    if not parts.has_day and due.date() > on_clock(now, zone).date():
        parts += Parts(days=(due.day,), month=due.month, year=due.year)
    return once(parts, now, zone)


def _series(
    old: When, parts: Parts, due: datetime, now: datetime, zone: ZoneInfo, language: str
) -> list[When]:
    if old.rule.startswith(CRON):
        return _cron(old, parts, now, zone)
    if "BYHOUR" in (fields := fields_of(old.rule)):
        raise Unclear("vague")  # Which of its times is to move?
    if "COUNT" in fields:
        done = sum(1 for _ in old.between(instant(old.wall, old.zone) - HOUR, now))
        fields["COUNT"] = str(max(1, int(fields["COUNT"]) - done))
    if is_elapsed(fields):
        return [replace(when, rule=rule_of(fields), repeats=old.repeats) for when in once(parts, now, zone)]
    if parts.has_day:
        is_named = parts.days_ahead is None and not parts.delay  # "Tomorrow" is no new day for every week.
        firsts = once(parts, now, zone)
        return [_from(first, old, fields, language, may_change_day=is_named) for first in firsts]
    ways = times_of_day(parts)
    if len(ways[0]) > 1:
        raise Unclear("conflict")
    if fields["FREQ"] != "DAILY" and not all(timedelta() <= moment < DAY for (moment,) in ways):
        raise Unclear("vague")  # Midnight, before or after its day?
    start = due.date() if "COUNT" in fields else min(due.date(), old.wall.date())
    found = (first_of(fields, midnight(start) + moment % DAY, now, zone) for (moment,) in ways)
    return [replace(when, repeats=old.repeats, is_pinned=bool(parts.zone)) for when in found]


def _cron(old: When, parts: Parts, now: datetime, zone: ZoneInfo) -> list[When]:
    minute, hour, *days = old.rule.removeprefix(CRON).split()
    (moment, *others), *other_ways = times_of_day(parts)
    if parts.has_day or others or other_ways or not ((minute + hour).isdigit() and moment.days == 0):
        raise Unclear("vague")
    line = " ".join([str(moment.seconds // 60 % 60), str(moment // HOUR), *days])
    return [
        replace(when, repeats=when.rule) for when in repeating(Parts(cron=line, zone=parts.zone), now, zone)
    ]


def _from(first: When, old: When, fields: Fields, language: str, *, may_change_day: bool) -> When:
    """The series, begun anew on a day. A weekly or monthly one takes that day as its own."""
    series = replace(first, rule=rule_of(fields), repeats=old.repeats)
    start = instant(first.wall, first.zone)
    if series.after(start - HOUR) == start:
        return series
    days, frequency = fields.get("BYDAY") or fields.get("BYMONTHDAY", ""), fields["FREQ"]
    if not (days and may_change_day) or "," in days or fields.keys() & {"INTERVAL", "UNTIL", "COUNT"}:
        raise Unclear("conflict", (first,))
    every = Span(MONTHS.get(frequency, 0), DAYS.get(frequency, 0))
    rule = rule_of(day_fields(Parts(every=every), first.wall.date(), first.zone.key))
    return replace(first, rule=rule, repeats=repeats_in(language, frequency))
