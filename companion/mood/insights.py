"""Which areas, weekdays and hours go with a better or worse mood.

Entries of one day lean the same way, so days are compared, not entries. Some thirty things are tested at
once, so each must clear a high bar, or chance alone would always find something.
"""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from math import log, sqrt
from zoneinfo import ZoneInfo

from companion.mood.entries import Entry
from companion.mood.wording import Wording

MIN_DAYS = 5  # On each side of a comparison.
MIN_GAP = 0.5  # On the scale of 1 to 7.
FALSE_ALARMS = 0.1  # The most diaries of pure noise in which anything should be found.
MIN_VARIANCE = 0.25  # Whole numbers hide at least this much.
SHOWN = 8
HOURS = {"night": range(0, 5), "morning": range(5, 12), "afternoon": range(12, 17), "evening": range(17, 24)}

Trait = tuple[str, str]  # Such as ("area", "work") or ("hours", "morning").
Days = dict[date, list[int]]


@dataclass(frozen=True)
class Insight:
    trait: Trait
    mean: float
    other_mean: float
    entries: int
    days: int


def find_insights(entries: Sequence[Entry], zone: ZoneInfo) -> list[Insight]:
    """The widest gap first."""
    every: Days = defaultdict(list)
    by_trait: dict[Trait, Days] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        local = entry.time.astimezone(zone)
        every[local.date()].append(entry.valence)
        for trait in _traits(entry, local.weekday(), local.hour):
            by_trait[trait][local.date()].append(entry.valence)
    tested = {trait: days for trait, days in by_trait.items() if len(days) >= MIN_DAYS}
    found = []
    for trait, days in tested.items():
        inside, outside = [*map(statistics.fmean, days.values())], [*_without(every, days)]
        if _differ(inside, outside, len(tested)):
            count = sum(map(len, days.values()))
            found.append(
                Insight(trait, statistics.fmean(inside), statistics.fmean(outside), count, len(days))
            )
    return sorted(found, key=lambda insight: -abs(insight.mean - insight.other_mean))[:SHOWN]


def tell_insights(entries: Sequence[Entry], wording: Wording) -> str:
    texts = wording.texts
    days = len({entry.time.astimezone(wording.zone).date() for entry in entries})
    if not (insights := find_insights(entries, wording.zone)):
        return texts(
            "insights_thin" if days < 2 * MIN_DAYS else "insights_none", count=len(entries), days=days
        )
    lines = []
    for insight in insights:
        kind, name = insight.trait
        if kind == "weekday":
            name = wording.day(date.fromisocalendar(2024, 1, int(name) + 1), "EEEE")
        elif kind == "hours":
            name = f"{texts(f'insights_{name}')} ({HOURS[name].start:02}–{HOURS[name].stop})"
        else:
            name = texts.word(name)
        key = "insight_better" if insight.mean > insight.other_mean else "insight_worse"
        lines.append(f"- {texts(key, name=name, **vars(insight))}")
    return "\n".join(
        [texts("insights", count=len(entries), days=days), "", *lines, "", texts("insights_caveat")]
    )


def _traits(entry: Entry, weekday: int, hour: int) -> Iterator[Trait]:
    yield from (("area", area) for area in entry.associations)
    yield "weekday", str(weekday)
    yield "hours", next(name for name, hours in HOURS.items() if hour in hours)


def _without(every: Days, some: Days) -> Iterable[float]:
    """Each day's mean, without some of its entries."""
    for day, valences in every.items():
        taken = some.get(day, [])
        if left := len(valences) - len(taken):
            yield (sum(valences) - sum(taken)) / left


def _differ(one: Sequence[float], other: Sequence[float], tests: int) -> bool:
    """Student's t test, with Bonferroni's correction."""
    if len(other) < MIN_DAYS or (gap := abs(statistics.fmean(one) - statistics.fmean(other))) < MIN_GAP:
        return False
    freedom = len(one) + len(other) - 2
    variance = sum(statistics.pvariance(side) * len(side) for side in (one, other)) / freedom
    t = gap / sqrt(max(variance, MIN_VARIANCE) * (1 / len(one) + 1 / len(other)))
    z = sqrt((freedom - 0.5) * log(1 + t**2 / freedom))  # Wallace's approximation.
    return 2 * statistics.NormalDist().cdf(-z) * tests < FALSE_ALARMS
