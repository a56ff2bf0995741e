"""Phrases for lengths of time: how far ahead, how often and for how long."""

import re
from fractions import Fraction

from companion.agenda.times.grammar.dates import weekdays_in
from companion.agenda.times.grammar.phrases import Doubtful, Forms
from companion.agenda.times.parts import Parts, Span

form = Forms()

_FRACTIONS = {"half": Fraction(1, 2), "third": Fraction(1, 3), "quarter": Fraction(1, 4)}
_UNITS = {
    "second": ("seconds", 1), "minute": ("seconds", 60), "hour": ("seconds", 3_600),
    "day": ("days", 1), "week": ("days", 7), "month": ("months", 1), "year": ("months", 12),
}  # fmt: skip
_FROM_NOW = "from (now | today)"


def _span(glosses: str) -> Span:
    """Of "1 hour and half". Half a month has no length, and leaves the span empty."""
    totals: dict[str, Fraction] = dict.fromkeys(Span._fields, Fraction())
    amounts: list[Fraction] = []
    field, size = _UNITS["second"]
    for word in glosses.split():
        if word.removesuffix("s") in _UNITS:
            field, size = _UNITS[word.removesuffix("s")]
            totals[field] += size * (sum(amounts) if amounts else 1)
            amounts = []
        elif word in _FRACTIONS or word[0].isdigit():
            amounts.append(_FRACTIONS.get(word) or Fraction(word.rstrip("nth")))
    totals[field] += size * sum(amounts) * (-1 if "less" in glosses else 1)
    days, part_of_day = divmod(totals["days"], 1)
    if totals["months"] % 1:
        return Span()
    return Span(int(totals["months"]), days, round(totals["seconds"] + part_of_day * 86_400))


@form(
    f"""(in (?! UNIT) | after) (about | around | sharp | another)? span:SPAN
    (?! (?<=day) WEEKDAY | feast | MONTH) ({_FROM_NOW} | time | sharp)?"""
)
@form(f"span:SPAN {_FROM_NOW}")
@form("(for | another | and | lasting){0,2} span:SPAN more? (?= (stop | please)? $)", is_for_moving=True)
def _delay(span: str) -> Parts:
    return Parts(delay=_span(span))


@form("(^ | (?<=lead) for?) (?! UNIT | a) span:SPAN (?! before | after | earlier | later | ago | from | of)")
def _bare_delay(span: str) -> Doubtful | None:
    delay = _span(span)
    return None if 6 <= delay.seconds // 3_600 < 24 else Doubtful(Parts(delay=delay))  # 17h30


@form("lead:EVERY span:(SPAN | ORDINAL UNIT) (?! (?<=day) WEEKDAY)")
def _every(lead: str, span: str) -> Parts | Doubtful:
    parts = Parts(every=_span(span))
    return Doubtful(parts) if lead == "usually" else parts


@form("EVERY count:(N | ORDINAL)? day? days:WEEKDAYS")
def _every_weekday(count: str, days: str) -> Parts:
    parts = Parts(every=_span(f"{count} weeks"), weekdays=weekdays_in(days))
    # Every third Thursday may as well be the third of each month.
    return parts + Parts(trouble="vague") if re.fullmatch(r"[3-5]n?th", count) else parts


@form("on? days:WEEKDAYS usually daypart:DAYPART")
def _weekday_dayparts(days: str, daypart: str) -> Parts:
    return Parts(every=Span(days=7), weekdays=weekdays_in(days), dayparts=(daypart,))


@form("lead:(EVERY | in the usually) count:(N | ORDINAL)? al? daypart:DAYPART")
def _every_daypart(lead: str, count: str, daypart: str) -> Parts | Doubtful:
    parts = Parts(every=_span(f"{count} days"), dayparts=(daypart,))
    return Doubtful(parts) if lead == "usually" else parts


@form("(at | on)? the? EVERY the? kind:(workday | weekend)")
@form("on? kind:workday (?= usually)")
def _every_workday(kind: str) -> Parts:
    return Parts(week="workday" if kind == "workday" else "weekend")


@form(
    """(EVERY day? from? | (^ | (?<=lead) | (?<=wake)) from | (?! (?<=from)) on?)
    day? first:WEEKDAY (to | dash | until | for) day? last:WEEKDAY"""
)
def _run_of_days(first: str, last: str) -> Parts:
    (start,), (end,) = weekdays_in(first), weekdays_in(last)
    return Parts(week=tuple((start + n) % 7 for n in range((end - start) % 7 + 1)))


@form("count:N times (a | every | on the?) unit:(UNIT | today)")
def _times_each(count: str, unit: str) -> Parts:
    return Parts(every=_span(unit.replace("today", "day")), times_each=int(count))


@form("(for (the next)? | lasting) span:SPAN")
def _lasting(span: str) -> Parts:
    return Parts(lasting=_span(span))


@form("in_all:for? count:N times")
def _count(in_all: str, count: str) -> Parts:
    return Parts(count=int(count)) if in_all else Parts(times_each=int(count))


@form("line:CRON")
def _cron(line: str) -> Parts:
    return Parts(cron=line.removeprefix("cron=").replace("_", " "))
