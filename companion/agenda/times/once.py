"""Resolves the time of something that happens once."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from companion.agenda.times.days import Disagreement, days_meant
from companion.agenda.times.hours import DAY, HOUR, could_be_evening, times_of_day
from companion.agenda.times.parts import Parts, Span
from companion.agenda.times.rules import instant, on_clock
from companion.agenda.times.unclear import Unclear
from companion.agenda.times.when import When

_SMALL_HOURS = 4  # Until then "tomorrow" may mean after sleeping.
_JUST_NOW = 3 * HOUR


def once(parts: Parts, now: datetime, zone: ZoneInfo) -> list[When]:
    """Each time ahead that could be meant. `now` is on the user's clock, and `zone` is the time's own."""
    if parts.window:
        raise Unclear("vague")
    if parts.delay and (parts.delay.seconds or parts == Parts(delay=parts.delay, hint=parts.hint)):
        return [_delayed(parts, parts.delay, now, zone)]
    if not (parts.hours or parts.dayparts or parts.has_day) or (
        parts.month and not (parts.days or parts.nth)
    ):
        raise Unclear("vague")
    ways = times_of_day(parts)
    times = sorted({moment for way in ways for moment in way})

    def ahead(days: list[date]) -> list[When]:
        walls = sorted({midnight(day) + moment for day in days for moment in times})
        return [When(wall, zone, is_pinned=bool(parts.zone)) for wall in walls if instant(wall, zone) > now]

    try:
        if parts.has_day:
            found = ahead(_days(parts, now, zone, ahead))
        else:
            walls = _soonest(parts, times, on_clock(now, zone), lambda wall: instant(wall, zone) > now)
            found = [When(wall, zone, is_pinned=bool(parts.zone)) for wall in walls]
    except Disagreement as disagreement:
        raise Unclear("conflict", tuple(ahead(list(disagreement.days)))) from None
    if len(ways[0]) > 1:
        raise Unclear("conflict", tuple(found))
    if not found:
        raise Unclear("no_time" if parts.days_ahead == 0 and not (parts.hours or parts.dayparts) else "past")
    return found


def midnight(day: date) -> datetime:
    return datetime.combine(day, time())


def _delayed(parts: Parts, delay: Span, now: datetime, zone: ZoneInfo) -> When:
    if parts.hours or parts.dayparts or parts.has_date or parts.weekdays or parts.period or parts.days_ahead:
        raise Unclear("conflict")
    if not any(delay):
        raise Unclear("vague")
    wall = on_clock(now, zone) + relativedelta(months=delay.months, days=delay.days)
    if not delay.seconds:
        return When(wall.replace(second=0, microsecond=0, fold=0), zone)
    start = instant(wall, zone) if delay.months or delay.days else now.astimezone(UTC)
    return When(on_clock(start + timedelta(seconds=delay.seconds), zone), zone, is_pinned=True)


def _days(
    parts: Parts, now: datetime, zone: ZoneInfo, ahead: Callable[[list[date]], list[When]]
) -> list[date]:
    todays = {on_clock(now, zone).date()}
    if parts.days_ahead is not None:
        todays.add(now.date())
        if parts.days_ahead > 0 and now.hour < _SMALL_HOURS and not parts.weekdays:
            todays.add(now.date() - DAY)
    return [
        day for today in todays for day in days_meant(parts, today, zone.key, lambda day: bool(ahead([day])))
    ]


def _soonest(
    parts: Parts, times: list[timedelta], now: datetime, is_ahead: Callable[[datetime], bool]
) -> list[datetime]:
    """With no day named, a time is the next that the clock shows."""
    today = [midnight(now.date()) + moment % DAY for moment in times]
    coming = sorted({wall if is_ahead(wall) else wall + DAY for wall in today})
    if len(parts.hours) != 1 or parts.dayparts or parts.hint or not could_be_evening(said := parts.hours[0]):
        return coming
    if len(times) > 1:
        return [wall for wall in today if is_ahead(wall)] or coming
    evening = today[0] + 12 * HOUR
    may_be_evening = said.style != "padded" or now - today[0] < _JUST_NOW
    return [evening, *coming] if may_be_evening and not is_ahead(today[0]) and is_ahead(evening) else coming
