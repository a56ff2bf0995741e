from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from companion.jobs.kind import Kind
from companion.jobs.ledger import ClaimLost
from companion.jobs.schedule import next_daily
from companion.jobs.worker import work

HOUR = timedelta(hours=1)
ZONES = ["Europe/Berlin", "America/Los_Angeles", "Australia/Lord_Howe", "America/Santiago", "Asia/Kathmandu"]


@given(st.times(), st.sampled_from(ZONES), st.datetimes(datetime(2026, 1, 1), datetime(2029, 1, 1)))  # noqa: DTZ001
@example(time(2, 30), "Europe/Berlin", datetime(2027, 3, 25))  # noqa: DTZ001
@example(time(2, 30), "Europe/Berlin", datetime(2027, 10, 28))  # noqa: DTZ001
def test_a_daily_job_comes_once_each_local_day(at, zone, start):
    moment, days = start.replace(tzinfo=UTC), []
    for _ in range(30):
        day, due = next_daily(at, ZoneInfo(zone), moment)
        assert timedelta(0) < due - moment <= 25 * HOUR
        moment = due
        days.append(day)
    assert days == [days[0] + timedelta(days=n) for n in range(30)]


def test_a_job_has_one_holder_until_that_process_dies(start):
    first, second = start(), start()
    first.person.ledger.add("chore", 1)

    assert first.person.ledger.claim("chore", "chore:1", HOUR)
    assert not second.person.ledger.claim("chore", "chore:1", HOUR)
    first.app.presence.close()
    assert second.person.ledger.claim("chore", "chore:1", HOUR)


def test_a_holder_that_outlasts_its_lease_cannot_commit(start, clock):
    slow, quick = start().person.ledger, start().person.ledger
    slow.add("chore", 1)
    job = slow.claim("chore", "chore:1", HOUR)
    clock.advance(hours=2)
    quick.finish(quick.claim("chore", "chore:1", HOUR))

    with pytest.raises(ClaimLost):
        slow.finish(job)
    assert not slow.add("chore", 1)


async def test_a_job_that_keeps_killing_its_process_is_given_up(start):
    for _ in range(4):
        doomed = start()
        doomed.person.ledger.add("chore", 1)
        doomed.person.ledger.claim("chore", "chore:1", HOUR)
        doomed.app.presence.close()
    user = start()

    await work(user.person.db, user.person.ledger, Kind("chore", pytest.fail), "chore:1")

    assert user.owed() == {"chore:1": "failed"}


async def test_a_commit_that_fails_leaves_nothing_behind(user):
    db, ledger = user.person.db, user.person.ledger

    async def run(_job):
        return lambda: (db.advance("half", 1), 1 / 0)

    ledger.add("chore", 1)
    await work(db, ledger, Kind("chore", run), "chore:1")

    assert (db.position("half"), user.owed()) == (0, {"chore:1": "open"})
