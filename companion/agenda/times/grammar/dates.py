"""Phrases for days."""

import re

from companion.agenda.times.grammar.phrases import Doubtful, Forms
from companion.agenda.times.notation import MONTHS, WEEKDAYS
from companion.agenda.times.parts import Parts, Span

form = Forms()

_AHEAD = {"yesterday": -1, "today": 0, "tomorrow": 1, "overmorrow": 2}
_STEPS = {"last": -1, "gone": -1, "this": 0, "next": 1, "coming": 1}
_SHORT = [day[:3] for day in WEEKDAYS]
_MONTHLY, _YEARLY = Parts(every=Span(months=1)), Parts(every=Span(months=12))
_ON = "on? (the | day | day? dated)?"
_YEAR = "((comma | of | dash | year)? year:YEAR (?! am | pm))?"
_NOT_AN_HOUR = "(?! am | pm | oclock | UNIT | times)"
_OF_MONTH = """(of | from | on | in)?
    month:((the | this | next | every N?) (month | months) coming? | month? MONTH YEAR?)"""


def weekdays_in(glosses: str) -> tuple[int, ...]:
    found = (word[:3] for word in glosses.split() if word in WEEKDAYS or word in _SHORT)
    return tuple(dict.fromkeys(map(_SHORT.index, found)))


def _numbers(glosses: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", glosses)))


def _place(ordinal: str) -> int:
    return {"last": -1, "end": -1, "start": 1}.get(ordinal) or _numbers(ordinal)[0]


def _month(glosses: str) -> Parts:
    """Which month or months a day is in. "The month" alone says nothing."""
    words, number = glosses.split(), next(iter(_numbers(glosses)), None)
    if name := next((word for word in words if word in MONTHS), None):
        return Parts(month=MONTHS.index(name) + 1, year=number)
    if "every" in words:
        return Parts(every=Span(months=1 if number is None else number))
    return next((Parts(period=("month", _STEPS[word])) for word in words if word in _STEPS), Parts())


@form("day:(yesterday | today | tomorrow | overmorrow)")
def _near(day: str) -> Parts:
    return Parts(days_ahead=_AHEAD[day])


@form("on:on? day? step:(the? (next | coming) | this)? days:WEEKDAYS behind:(coming | gone)?")
def _weekday(on: str, step: str, days: str, behind: str) -> Parts | Doubtful:
    step = step.removeprefix("the ") or behind
    parts = Parts(weekdays=weekdays_in(days), step=step, nth=-1 if step == "gone" else None)
    return Doubtful(parts) if days in _SHORT and not (on or step) else parts


@form(f"every:every? at? {_ON} day:(N | ORDINAL) (of | from | dash)? month? month:MONTH {_YEAR}")
@form(f"every:every? on? month:MONTH (the | dash)? day:(N | ORDINAL) {_NOT_AN_HOUR} {_YEAR}")
@form(f"{_ON} day:N (of | from)? month month:N {_YEAR}")
def _date(day: str, month: str, year: str, every: str = "") -> Parts:
    number = int(month) if month.isdigit() else MONTHS.index(month) + 1
    parts = Parts(days=_numbers(day), month=number, year=int(year) if year else None)
    return parts + _YEARLY if every else parts


@form("(in | on)? month:(month? MONTH YEAR)")
@form("((in | on) month? | (?<=from) | (?<=until) | (?<=by)) month:MONTH (?! the? (N | ORDINAL))")
def _whole_month(month: str) -> Parts:
    return _month(month)


@form("on:(on | on? (day | dated))? written:DATE")
def _numeric(on: str, written: str) -> Parts | Doubtful:
    first, second, *third = _numbers(written)
    if len(re.split(r"\D", written)[0]) == 4:
        return Parts(days=(third[0],), month=second, year=first)
    if second > 99:
        return Parts(month=first, year=second)
    parts = Parts(days=(first,), month=second, year=third[0] if third else None, may_swap=True)
    return parts if on or third else Doubtful(parts)


@form(
    f"""every:every? lead:({_ON}) days:(ORDINAL ((comma | and) the? ORDINAL){{0,5}})
    (?! UNIT | WEEKDAY | workday) ({_OF_MONTH})? (?= plain:PLAIN?)"""
)
@form(f"every:every? lead:({_ON}) days:(N (and N)?) (?= of | from | on) {_OF_MONTH}")
@form(f"lead:(on? (day | day? dated)) days:(N (and N)?) {_NOT_AN_HOUR}")
def _day_of_month(
    lead: str, days: str, every: str = "", month: str = "", plain: str = ""
) -> Parts | Doubtful | None:
    parts = Parts(days=_numbers(days)) + _month(month)
    if every or month or "dated" in lead:
        return parts + _MONTHLY if every and not parts.every else parts
    if "nth" in days and (not lead or (plain and "on" not in lead)):  # The first chapter.
        return None
    return parts if lead == "on the" and "nth" not in days else Doubtful(parts)


@form("(^ | (?<=lead)) day:N every month (?! on | from | the | day | dated)")
def _bare_day(day: str) -> Parts:
    return Parts(days=(int(day),)) + _MONTHLY


@form(f"every:every? (on | at)? the? edge:(end | start) {_OF_MONTH}")
@form("every:every? on? edge:last month:((the | every) month coming?)")
@form("every:every edge:(last | end | start | FIRST) month")
def _edge_of_month(every: str, edge: str, month: str = "") -> Parts:
    return Parts(days=(_place(edge),)) + (_MONTHLY if every else _month(month))


@form("(on | at)? the? (end of? | last) the year")
def _end_of_year() -> Parts:
    return Parts(days=(31,), month=12)


@form(f"every:every? on? the? nth:(ORDINAL | last) day:(day? WEEKDAY | day) {_OF_MONTH}")
@form("every:every? on? the? nth:(ORDINAL | last) day:(WEEKDAY | day (?! of | PLAIN))")
def _nth(every: str, nth: str, day: str, month: str = "") -> Parts | None:
    place, weekdays = _place(nth), weekdays_in(day)
    parts = Parts(nth=place, weekdays=weekdays) if weekdays else Parts(days=(place,))
    if not (weekdays or every or month):  # The last day, of a month that must be given elsewhere.
        parts += Parts(nth=place)
    if every and not month and place > 1:  # Every second Tuesday.
        return None
    return parts + (_MONTHLY if month == "the month" or (every and not month) else _month(month))


@form("(of | in | on)? the? step:(this | next | last | coming) unit:(week | month | year | weekend)")
@form("on? the unit:(week | month | year | weekend) step:(coming | gone | this)")
@form("(on | at) the unit:weekend")
def _period(unit: str, step: str = "this") -> Parts:
    return Parts(period=(unit, _STEPS[step]))
