import json
import time as timer
from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given
from hypothesis import strategies as st

from companion.agenda.times.when import When

BERLIN, DUBAI = ZoneInfo("Europe/Berlin"), ZoneInfo("Asia/Dubai")
ZONES = "Europe/Berlin America/Los_Angeles Australia/Lord_Howe America/Santiago Africa/Cairo Asia/Dubai"
zones = st.sampled_from(ZONES.split()).map(ZoneInfo)
# Clocks change at night.
times = st.builds(time, st.sampled_from([0, 1, 2, 3, 9, 23]), st.sampled_from([0, 15, 30, 45]))
wall = datetime.fromisoformat


def utc(text):
    return wall(text).replace(tzinfo=UTC)


def first(when, count):
    moments = [when.wall.replace(tzinfo=UTC) - timedelta(2)]
    while len(moments) <= count and (moment := when.after(moments[-1])):
        moments.append(moment)
    return moments[1:]


def first_shown(reading, zone):
    """The first moment at which the clock shows this or later, found by watching it."""
    moment = reading.replace(tzinfo=UTC) - zone.utcoffset(reading) - timedelta(hours=2)
    while moment.astimezone(zone).replace(tzinfo=None) < reading:
        moment += timedelta(minutes=15)
    return moment


def test_a_one_off_comes_once():
    when = When(wall("2027-03-02T17:00"), BERLIN)

    assert first(when, 3) == [utc("2027-03-02T16:00")]
    assert when.shortest_gap() is None


@pytest.mark.parametrize("rule", ["FREQ=DAILY", "cron 30 2 * * *"])
def test_half_past_two_comes_once_when_skipped_and_once_when_repeated(rule):
    spring, autumn = (When(wall(f"2027-{day}T02:30"), BERLIN, rule) for day in ("03-27", "10-30"))

    assert first(spring, 3) == [utc("2027-03-27T01:30"), utc("2027-03-28T01:00"), utc("2027-03-29T00:30")]
    assert first(autumn, 3) == [utc("2027-10-30T00:30"), utc("2027-10-31T00:30"), utc("2027-11-01T01:30")]
    assert autumn.after(utc("2027-10-31T01:10")) == utc("2027-11-01T01:30")


def test_a_missing_day_falls_on_the_last_of_its_month():
    monthly = When(wall("2027-01-31T09:00"), DUBAI, "FREQ=MONTHLY")
    twice = When(wall("2027-01-30T09:00"), DUBAI, "FREQ=MONTHLY;BYMONTHDAY=15,30")
    yearly = When(wall("2028-02-29T09:00"), DUBAI, "FREQ=YEARLY")

    assert [moment.day for moment in first(monthly, 4)] == [31, 28, 31, 30]
    assert [moment.day for moment in first(twice, 6)] == [30, 15, 28, 15, 30, 15]
    assert [moment.day for moment in first(yearly, 5)] == [29, 28, 28, 28, 29]


@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=DAILY;COUNT=3",
        "FREQ=DAILY;UNTIL=20270304T090000",
        "FREQ=HOURLY;COUNT=3",
        "FREQ=HOURLY;UNTIL=20270302T110000",
    ],
)
def test_a_limited_rule_ends(rule):
    assert len(first(When(wall("2027-03-02T09:00"), BERLIN, rule), 9)) == 3


def test_between_leaves_out_its_start_and_keeps_its_end():
    when = When(wall("2027-03-02T09:00"), DUBAI, "FREQ=DAILY")

    assert [m.day for m in when.between(utc("2027-03-02T05:00"), utc("2027-03-04T05:00"))] == [3, 4]


@pytest.mark.parametrize(
    ("rule", "minutes"),
    [("FREQ=MINUTELY;INTERVAL=20", 20), ("FREQ=DAILY;BYHOUR=9,20", 660), ("cron 0,59 * * * *", 1)],
)
def test_the_shortest_gap(rule, minutes):
    assert When(wall("2027-03-02T09:00"), DUBAI, rule).shortest_gap() == timedelta(minutes=minutes)


def test_only_what_is_not_pinned_follows_the_user():
    pinned, free = (When(wall("2027-03-02T17:00"), BERLIN, is_pinned=pin) for pin in (True, False))

    assert pinned.moved_to(DUBAI) is pinned
    assert first(free.moved_to(DUBAI), 1) == [utc("2027-03-02T13:00")]


def test_storage_keeps_which_of_a_repeated_hour_was_meant():
    when = When(wall("2027-10-31T02:15").replace(fold=1), BERLIN, is_pinned=True)
    kept = When.of(json.loads(json.dumps(when.stored())))

    assert kept == when
    assert first(kept, 1) == [utc("2027-10-31T01:15")]


@pytest.mark.parametrize(
    "rule", ["FREQ=DAILY", "FREQ=MINUTELY;INTERVAL=5", "cron */5 * * * *", "cron 0 9 30 2 *"]
)
def test_an_old_or_hopeless_rule_answers_at_once(rule):
    when, start = When(wall("2017-03-02T09:00"), BERLIN, rule), timer.process_time()
    for _ in range(20):
        found = when.after(utc("2027-03-02T09:00"))

    assert timer.process_time() - start < 20 * 0.005
    assert (found is None) == ("30 2" in rule)


@given(zones, times, st.sampled_from(["03-01", "08-25"]), st.integers(1, 3), st.booleans())
def test_a_daily_rule_comes_once_a_day_through_clock_changes(zone, at, start, interval, is_cron):
    begins = datetime.combine(date.fromisoformat(f"2027-{start}"), at)
    rule = f"cron {at.minute} {at.hour} * * *" if is_cron else f"FREQ=DAILY;INTERVAL={interval}"
    days = range(0, 80, 1 if is_cron else interval)
    expected = [first_shown(begins + timedelta(n), zone) for n in days]

    assert list(When(begins, zone, rule).between(expected[0] - timedelta(9), expected[-1])) == expected


@given(zones, st.sampled_from([20, 120, 480]), st.sampled_from(["03-10", "03-26", "04-02", "10-29"]))
def test_hours_and_minutes_are_real_time(zone, minutes, day):
    when = When(wall(f"2027-{day}T12:00"), zone, f"FREQ=MINUTELY;INTERVAL={minutes}")

    assert {b - a for a, b in pairwise(first(when, 7_200 // minutes))} == {timedelta(minutes=minutes)}


@given(
    zones,
    times,
    st.sampled_from(
        [
            "FREQ=DAILY",
            "FREQ=DAILY;BYHOUR=2,20;BYMINUTE=0,30;BYSETPOS=2,3",
            "FREQ=WEEKLY",
            "FREQ=WEEKLY;BYDAY=MO,SU",
            "FREQ=MONTHLY;BYDAY=-1FR",
            "FREQ=MONTHLY;BYMONTHDAY=1,-1",
            "FREQ=YEARLY;BYMONTH=3;BYDAY=-1SU",
        ]
    ),
    st.integers(1, 5),
    st.dates(date(2026, 1, 1), date(2026, 12, 31)),
    st.datetimes(wall("2025-12-01"), wall("2030-01-01"), timezones=st.just(UTC)),
)
def test_skipping_ahead_agrees_with_counting_from_the_start(zone, at, rule, interval, day, moment):
    begins, rule = datetime.combine(day, at), f"{rule};INTERVAL={interval}"
    near = rrulestr(rule, dtstart=begins).xafter(moment.replace(tzinfo=None) - timedelta(2))
    expected = next(found for reading in near if (found := first_shown(reading, zone)) > moment)

    assert When(begins, zone, rule).after(moment) == expected


@given(st.integers(28, 31), st.integers(1, 7), st.integers(0, 60))
def test_a_late_day_of_the_month_never_drifts(day, interval, steps):
    when = When(wall(f"2027-01-{day}T09:00"), DUBAI, f"FREQ=MONTHLY;INTERVAL={interval}")
    years, month = divmod(steps * interval, 12)
    opening = date(2027 + years, month + 1, 1)

    found = when.after(datetime.combine(opening, time(), UTC))
    assert found.date() == opening.replace(day=min(day, monthrange(opening.year, opening.month)[1]))
