"""Works out which times of day the words could mean, as lengths from the midnight that begins the day."""

from datetime import timedelta
from itertools import product

from companion.agenda.times.parts import Hour, Parts
from companion.agenda.times.unclear import Unclear

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
DEFAULT = 9 * HOUR

_USUAL = {"morning": 9, "midday": 12, "afternoon": 15, "evening": 19, "night": 21}  # Dawn and dusk wander.
# Past 24 a night runs into the next day. People also name it by that day, so both readings are kept.
_HOURS_OF = {
    "dawn": range(1, 9),
    "morning": range(13),
    "midday": range(10, 18),
    "afternoon": range(12, 20),
    "dusk": range(16, 24),
    "evening": range(12, 25),
    "night": [*range(6), *range(18, 30)],
}
_MOST_TIMES = 6


def times_of_day(parts: Parts) -> list[tuple[timedelta, ...]]:
    """Each way to read them. One way has several times if several were given."""
    if not parts.hours:
        if parts.needs_hour or not _USUAL.keys() >= set(parts.dayparts):
            raise Unclear("vague")
        return [tuple(_USUAL[daypart] * HOUR for daypart in parts.dayparts) or (DEFAULT,)]
    if len(parts.hours) * len(parts.dayparts or [""]) > _MOST_TIMES:
        raise Unclear("vague")
    each = [
        readings(hour, daypart, parts.hint if len(parts.hours) == 1 else "")
        for hour in parts.hours
        for daypart in parts.dayparts or [""]
    ]
    return [tuple(sorted(set(times))) for times in product(*each)]


def readings(said: Hour, daypart: str = "", hint: str = "") -> list[timedelta]:
    if said.hour > 24 or abs(said.past) >= HOUR:
        raise Unclear("impossible")
    hours = _on_the_dial(said)
    named = [part for part in (said.daypart, daypart) if part]
    for part in named:
        hours = [hour for hour in hours if hour in _HOURS_OF[part]]
    if not hours:
        raise Unclear("conflict")
    if not named:
        hours = _likely(said, hours, hint)
    return [hour * HOUR + said.past for hour in hours]


def could_be_evening(said: Hour) -> bool:
    """Whether it is read on the 24-hour clock, though some would write the evening's so."""
    return not (said.meridiem or said.daypart or said.style == "exact") and 1 <= said.hour <= 12


def _on_the_dial(said: Hour) -> list[int]:
    if said.hour > 12 and said.meridiem == "am":
        return []
    if said.hour > 12 or said.style == "exact":
        return [said.hour]
    hour = said.hour % 12
    if said.meridiem == "pm":
        return [hour + 12]
    return [hour, hour + 24] if said.meridiem or said.hour == 0 else [hour, hour + 12, hour + 24]


def _likely(said: Hour, hours: list[int], hint: str) -> list[int]:
    if said.hour == 12 and not said.past and said.meridiem == "am":
        return hours  # Friday at 12am is often meant as its end.
    hours = [hour for hour in hours if hour < 24] or hours
    if len(hours) == 1:
        return hours
    if said.hour == 12:
        return [12, 24] if hint in ("evening", "night") else [12]
    if hint and (hinted := [hour for hour in hours if hour in _HOURS_OF[hint]]):
        return hinted
    return hours[:1] if said.style == "padded" or (said.style == "digital" and said.hour >= 8) else hours
