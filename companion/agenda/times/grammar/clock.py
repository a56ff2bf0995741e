"""Phrases for times of day and their zones."""

import re
from datetime import UTC, datetime, timedelta

from companion.agenda.times.grammar.phrases import Doubtful, Forms
from companion.agenda.times.parts import Hour, Parts

form = Forms()

_FRACTIONS = {"half": 30, "third": 20, "quarter": 15}
_AT = "(around | about)? (at | hour) (around | about | sharp)? | around"
_TAIL = "oclock:(oclock | sharp)? meridiem:(am | pm)? (IN_THE daypart:DAYPART)? sharp?"
_NOT_COUNTING = "(?! UNIT | times | of? MONTH (?! N))"
_EDGE = "at? (COLON | DIGITS) oclock? (am | pm)? (IN_THE DAYPART)?"
_AFTER_A_DAY = "|".join(
    f"(?<={gloss})"
    for gloss in ("today", "tomorrow", "overmorrow", "morning", "afternoon", "evening", "night")
)


def _hour(digits: str, minutes: int = 0, meridiem: str = "", daypart: str = "") -> Hour:
    if digits.isdigit() and len(digits) > 2:
        digits = f"{digits[:-2]}:{digits[-2:]}"
    hour, minute, second = [*map(int, re.split("[:.]", digits)), 0, 0][:3]
    if minute > 59 or second > 59:
        hour = 99
    past = timedelta(minutes=minute + minutes, seconds=second)
    if digits.startswith("0"):
        return Hour(hour, past, "padded", meridiem, daypart)
    return Hour(hour, past, "spoken" if digits.isdigit() else "digital", meridiem, daypart)


def _minutes(words: str) -> int:
    """Of "and half less 5"."""
    terms = re.findall(r"(less |to )?(\d+|half|third|quarter)", words)
    return sum((_FRACTIONS.get(amount) or int(amount)) * (-1 if less else 1) for less, amount in terms)


@form(
    f"""at:({_AT})? about? digits:(COLON | DIGITS) {_NOT_COUNTING} minute:(MINUTES {_NOT_COUNTING})?
    offset:(((and | less) FRACTION | (and | plus | less) N (minute | minutes) | (plus | less) FIVES){{1,2}})?
    {_TAIL}"""
)
def _clock(
    at: str, digits: str, minute: str, offset: str, oclock: str, meridiem: str, daypart: str
) -> Parts | Doubtful | None:
    parts = Parts(hours=(_hour(digits, _minutes(f"{minute} {offset}"), meridiem, daypart),))
    if at or oclock or meridiem or daypart or ":" in digits:
        return parts
    return Doubtful(parts) if offset else None


@form(f"({_AT})? a? amount:(FRACTION | N (minute | minutes)) way:(past | to) digits:N {_TAIL}")
@form(f"({_AT})? amount:(FIVES | quarter) way:(past | after) digits:N {_TAIL}")
@form(f"(at | ^ | (?<=lead) | {_AFTER_A_DAY}) amount:FIVES way:to digits:HOUR {_NOT_COUNTING} {_TAIL}")
def _spoken(amount: str, way: str, digits: str, oclock: str, meridiem: str, daypart: str) -> Parts | None:
    if way == "to" and meridiem and amount.isdigit() and int(amount) < int(digits):  # From 10 to 11am.
        return None
    return Parts(hours=(_hour(digits, _minutes(f"{way} {amount}"), meridiem, daypart),))


@form(f"({_AFTER_A_DAY}) digits:HOUR (?= $ | to (?! N) | stop | comma (?! N))")
@form("(^ | (?<=lead)) digits:HOUR (?= today | tomorrow)")
@form("digits:DIGITS (?= (stop | please)? $)", is_for_moving=True)
def _bare(digits: str) -> Parts | None:
    return None if digits in ("15", "20", "30", "45") else Parts(hours=(_hour(digits),))  # Minutes, perhaps.


@form("(rough:after | lead:(on | from))? al daypart:DAYPART")
@form("lead:((in | on) the | at) daypart:DAYPART")
@form("daypart:DAYPART")
def _daypart(daypart: str, lead: str = "", rough: str = "") -> Parts | Doubtful:
    parts = Parts(dayparts=(daypart,), needs_hour=bool(rough))
    return parts if lead or rough else Doubtful(parts)


@form(f"(from | between) first:({_EDGE}) (to | until | and | dash | for) last:({_EDGE}) {_NOT_COUNTING}")
@form(f"first:({_EDGE}) (to | until | dash) last:(COLON (am | pm)? | N (am | pm))")
def _window(first: str, last: str) -> Parts:
    return Parts(window=(_edge(first), _edge(last)))


def _edge(glosses: str) -> Hour:
    digits, *words = glosses.removeprefix("at ").split()
    meridiem = next((word for word in words if word in ("am", "pm")), "")
    daypart = words[-1] if words and words[-1] not in ("am", "pm", "oclock") else ""
    return _hour(digits, 0, meridiem, daypart)


@form("in? place:PLACE time")
@form("timezone place:PLACE time?")
def _zone(place: str) -> Parts:
    return Parts(zone=place.removeprefix("@"))


@form("(at | on)? stamp:ISO")
def _stamp(stamp: str) -> Parts:
    try:
        moment = datetime.fromisoformat(stamp.removeprefix("iso="))
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return Parts(days=(1,), trouble="impossible")
    hour = Hour(moment.hour, timedelta(minutes=moment.minute, seconds=moment.second), "exact")
    zone = "UTC" if moment.tzinfo else ""
    return Parts(hours=(hour,), days=(moment.day,), month=moment.month, year=moment.year, zone=zone)
