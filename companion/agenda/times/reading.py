"""Reads a time or a day out of a sentence, and asks where it would have to guess."""

from dataclasses import dataclass
from datetime import date, datetime

from companion.agenda.times.unclear import Reason, Unclear
from companion.agenda.times.when import When

__all__ = ["Day", "Reading", "Reason", "Unclear", "read_day", "read_time"]


@dataclass(frozen=True)
class Reading:
    when: When
    rest: str


@dataclass(frozen=True)
class Day:
    date: date
    rest: str
    has_year: bool
    rule: str = ""
    repeats: str = ""


def read_time(text: str, now: datetime, *, moving: When | None = None) -> Reading:
    raise Unclear("no_time", rest=text)


def read_day(text: str, today: date, *, past_too: bool = False) -> Day | None:
    return None
