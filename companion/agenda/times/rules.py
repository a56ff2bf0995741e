"""Unrolls a repetition rule, at a cost that does not grow with the rule's age."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count, islice, takewhile
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrulestr

CRON = "cron "
DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
SECONDS = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3_600}
DAYS = {"DAILY": 1, "WEEKLY": 7}
MONTHS = {"MONTHLY": 1, "YEARLY": 12}

Fields = dict[str, str]


def fields_of(rule: str) -> Fields:
    return dict(field.split("=", 1) for field in rule.split(";") if field)


def rule_of(fields: Fields) -> str:
    return ";".join(f"{name}={value}" for name, value in fields.items())


def instant(wall: datetime, zone: ZoneInfo) -> datetime:
    """In UTC. A time that the clocks skip becomes the first minute after the gap."""
    while on_clock(moment := wall.replace(tzinfo=zone).astimezone(UTC), zone) != wall:
        wall = wall.replace(second=0, microsecond=0) + timedelta(minutes=1)
    return moment


def on_clock(moment: datetime, zone: ZoneInfo) -> datetime:
    return moment.astimezone(zone).replace(tzinfo=None)


def occurrences(rule: str, first: datetime, zone: ZoneInfo, since: datetime) -> Iterator[datetime]:
    """In UTC, and all of those after `since`. Earlier ones and duplicates may be among them."""
    if not rule:
        yield instant(first, zone)
    elif rule.startswith(CRON):
        start = max(since, instant(first, zone) - timedelta(seconds=1)).astimezone(zone)
        with suppress(CronSimError):  # 30 February
            yield from (moment.astimezone(UTC) for moment in CronSim(rule.removeprefix(CRON), start))
    elif is_elapsed(fields := fields_of(rule)):
        yield from _elapsed(fields, instant(first, zone), zone, since)
    else:
        yield from (instant(wall, zone) for wall in walls(fields, first, on_clock(since, zone)))


def is_elapsed(fields: Fields) -> bool:
    """Whether the rule counts real time, whatever the clocks do."""
    return fields["FREQ"] in SECONDS and not any(name.startswith("BY") for name in fields)


def walls(fields: Fields, first: datetime, since: datetime) -> Iterator[datetime]:
    """The clock readings later than `since` of a rule that follows the calendar."""
    fields = _implied(fields, first) | fields
    total = int(fields.pop("COUNT")) if "COUNT" in fields else None
    start = first if total else _caught_up(fields, first, since)
    found = islice(_clamped(fields, start), total)
    return (wall for wall in found if wall > since)


def _elapsed(fields: Fields, first: datetime, zone: ZoneInfo, since: datetime) -> Iterator[datetime]:
    step = timedelta(seconds=SECONDS[fields["FREQ"]] * int(fields.get("INTERVAL", 1)))
    done = max(0, (since - first) // step)
    steps = range(done, int(fields["COUNT"])) if "COUNT" in fields else count(done)
    moments = (first + n * step for n in steps)
    if "UNTIL" not in fields:
        return moments
    last = instant(datetime.fromisoformat(fields["UNTIL"]), zone)
    return takewhile(lambda moment: moment.replace(microsecond=0) <= last, moments)


def _implied(fields: Fields, first: datetime) -> Fields:
    """What a rule takes from its first occurrence, spelled out so that it can be started elsewhere."""
    if any(name in fields for name in ("BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO")):
        return {}
    return {
        "WEEKLY": {"BYDAY": DAY_CODES[first.weekday()]},
        "MONTHLY": {"BYMONTHDAY": str(first.day)},
        "YEARLY": {"BYMONTHDAY": str(first.day), "BYMONTH": str(first.month)},
    }.get(fields["FREQ"], {})


def _caught_up(fields: Fields, first: datetime, since: datetime) -> datetime:
    """A start that is in step with `first`, and a whole period or more before `since`."""
    frequency, interval = fields["FREQ"], int(fields.get("INTERVAL", 1))
    if frequency in MONTHS:
        period = MONTHS[frequency] * interval
        passed = (since.year - first.year) * 12 + since.month - first.month
        return first + relativedelta(months=max(0, passed // period - 1) * period)
    step = timedelta(DAYS.get(frequency, 1) * interval)
    return first + max(0, (since - first) // step - 1) * step


def _clamped(fields: Fields, start: datetime) -> Iterator[datetime]:
    """The standard skips a month that lacks the day. Here its last day stands in."""
    days = [int(day) for day in fields.get("BYMONTHDAY", "1").split(",")]
    if max(days) <= 28 or min(days) < 0 or "BYDAY" in fields:
        return iter(rrulestr(rule_of(fields), dtstart=start))
    found = rrulestr(rule_of(fields | {"BYMONTHDAY": fields["BYMONTHDAY"] + ",-1"}), dtstart=start)
    return (wall for wall in found if wall.day <= max(days))
