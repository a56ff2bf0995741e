"""Reads a time or a day out of a sentence, and asks where it would have to guess."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

from companion.agenda.times.days import HORIZON, Disagreement, days_meant
from companion.agenda.times.hours import DEFAULT
from companion.agenda.times.moving import moved
from companion.agenda.times.once import midnight, once
from companion.agenda.times.parts import Parts
from companion.agenda.times.repeating import repeating
from companion.agenda.times.sentence import Purpose, Sentence
from companion.agenda.times.unclear import Reason, Unclear
from companion.agenda.times.when import When
from companion.core.errors import Problem
from companion.core.texts import Cause

__all__ = ["Day", "Reading", "Reason", "Unclear", "read_day", "read_time"]

_LONGEST_TEXT = 2_000
_MOST_CHOICES = 4
_UTC = ZoneInfo("UTC")


@dataclass(frozen=True)
class Reading:
    when: When
    rest: str  # The text without its time and without "remind me to".


@dataclass(frozen=True)
class Day:
    date: date
    rest: str
    has_year: bool  # Whether one was written.
    rule: str = ""
    repeats: str = ""


def read_time(text: str, now: datetime, *, moving: When | None = None) -> Reading:
    """`now` is in the user's zone. With `moving`, what the text does not say is kept from that."""
    with _reading(text, "move" if moving else "time") as sentence:
        home = now.tzinfo if isinstance(now.tzinfo, ZoneInfo) else _UTC
        found: list[When] = []
        for parts in sentence.readings():
            parts.check()
            zone = ZoneInfo(parts.zone) if parts.zone else home
            if moving:
                found += moved(moving, parts, now, zone, sentence.line.language)
            else:
                found += (repeating if parts.repeats else once)(parts, now, zone)
        when = _only(found, sentence, now.year)
        if not when.after(now):
            raise Unclear("past")
        return Reading(when, sentence.rest)


def read_day(text: str, today: date, *, past_too: bool = False) -> Day | None:
    """None if the text names no day. A time of day stays in the rest."""
    with _reading(text, "day") as sentence:
        readings = sentence.readings()
        if not readings:
            return None
        found = [when for parts in readings for when in _days(parts, today, past_too=past_too)]
        when = _only(found, sentence, today.year)
        return Day(when.wall.date(), sentence.rest, readings[0].year is not None, when.rule, when.repeats)


@contextmanager
def _reading(text: str, purpose: Purpose) -> Iterator[Sentence]:
    """Gives every question the errand that it is about."""
    if len(text) > _LONGEST_TEXT:
        raise Problem(Cause("time_too_long", limit=_LONGEST_TEXT))
    sentence = Sentence(text, purpose)
    try:
        yield sentence
    except Unclear as unclear:
        raise Unclear(unclear.reason, unclear.choices[:_MOST_CHOICES], sentence.rest) from None
    except Disagreement:
        raise Unclear("conflict", rest=sentence.rest) from None
    except (OverflowError, ValueError):  # Beyond the calendar.
        raise Unclear("impossible", rest=sentence.rest) from None


def _only(found: list[When], sentence: Sentence, year: int) -> When:
    named = (replace(when, repeats=sentence.repeats or when.repeats) for when in found)
    choices = sorted(dict.fromkeys(named), key=lambda when: when.wall)
    if not choices:
        raise Unclear("no_time")
    if choices[-1].wall.year > year + HORIZON:
        raise Unclear("impossible")
    if len(choices) > 1:
        raise Unclear("which", tuple(choices))
    return choices[0]


def _days(parts: Parts, today: date, *, past_too: bool) -> list[When]:
    parts.check()
    parts = replace(parts, hours=(), dayparts=(), zone="")
    if parts.repeats:
        if parts.cron or (parts.every and parts.every.seconds):
            raise Unclear("vague")
        if parts.every and parts.every.months and not (parts.has_day or parts.start):
            raise Unclear("no_time")
        return repeating(parts, midnight(today).replace(tzinfo=_UTC), _UTC)
    if parts.delay and (parts.delay.seconds or not any(parts.delay)):
        raise Unclear("vague")
    if past_too and parts.year is not None and parts.year < 100:
        parts = replace(parts, year=today.year - (today.year - parts.year) % 100)
    try:
        days = days_meant(parts, today, _UTC.key, lambda day: day >= today)
    except Disagreement as disagreement:
        raise Unclear("conflict", tuple(map(_morning, disagreement.days))) from None
    if not (days := [day for day in days if past_too or day >= today]):
        raise Unclear("past")
    return list(map(_morning, days))


def _morning(day: date) -> When:
    return When(midnight(day) + DEFAULT, _UTC)
