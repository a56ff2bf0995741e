import io
import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageColor

from companion.mood.entries import Entry
from companion.mood.insights import find_insights
from companion.mood.periods import Period

AREAS = ["work", "family", "friends", "money", "health", "fitness", "travel", "weather"]
PLOT = (0, 220, 1080, 830)


def noise(seed, days, start=datetime(2026, 1, 1, tzinfo=UTC)):
    """Days differ, and the entries of one day agree, but nothing goes with anything."""
    chance = random.Random(seed)
    for day in range(days):
        level = chance.gauss(4, 1)
        for _ in range(chance.randint(0, 4)):
            valence = min(7, max(1, round(chance.gauss(level, 1))))
            yield Entry(
                start + timedelta(day, hours=chance.randint(0, 23)), valence, (), chance.sample(AREAS, 2)
            )


def colours(png, box=PLOT):
    return {colour for _, colour in Image.open(io.BytesIO(png)).convert("RGB").crop(box).getcolors(10**6)}


def valences_in(user, png, box=PLOT):
    shown, valences = colours(png, box), user.person.mood_reports.wording.vocabulary.valences
    return [n for n, valence in enumerate(valences, 1) if ImageColor.getrgb(valence.colour) in shown]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("span", ["week", "month", "year"])
async def test_a_chart_shows_the_colours_of_its_entries_and_no_others(user, clock, span):
    reports = user.person.mood_reports
    assert valences_in(user, reports.chart(span, None)) == []
    user.person.diary.add(Entry(clock() - timedelta(400), 2))
    user.person.diary.add(Entry(clock() - timedelta(3), 1, ["$x^$", "حزين جدا " * 20], ["\U0010ffff仕事"]))
    user.person.diary.add(Entry(clock(), 7))

    [words] = await user.say(f"/mood {span}")

    assert valences_in(user, user.pictures[0]) == [1, 7]
    assert "Entries: 2." in words


def test_the_week_is_in_local_time(user):
    user.person.diary.add(Entry(datetime(2027, 3, 1, 23, 30, tzinfo=UTC), 7))  # Half past midnight in Oslo.

    png = user.person.mood_reports.chart("week", None)

    assert valences_in(user, png, (180, 730, 300, 830)) == [7]


@given(
    st.dates(date(2000, 1, 1), date(2040, 1, 1)),
    st.sampled_from(["Europe/Oslo", "America/Havana", "America/Santiago", "Asia/Beirut"]),
)
def test_days_follow_each_other_with_no_gap_or_overlap(day, name):
    today, tomorrow = (Period.ending("day", day + timedelta(n)).bounds(ZoneInfo(name)) for n in (0, 1))
    assert tomorrow[0].astimezone(UTC) - today[1].astimezone(UTC) == timedelta(microseconds=1)


async def test_insights_name_what_goes_with_the_mood_with_counts(user):
    for entry in noise(1, 200):
        shift = 2 * ("friends" in entry.associations) - 2 * (entry.time.weekday() == 0)
        user.person.diary.add(
            Entry(entry.time, min(7, max(1, entry.valence + shift)), (), entry.associations)
        )

    [told] = await user.say("/mood insights")

    assert "**friends**: better" in told
    assert "**Monday**: worse" in told
    assert " entries on " in told


async def test_insights_say_nothing_of_thin_data(user, clock):
    for day in range(4):
        for _ in range(20):
            user.person.diary.add(Entry(clock() - timedelta(day), 1 + 6 * (day % 2), (), [AREAS[day % 2]]))

    assert (await user.say("/mood insights"))[0].startswith("Too little")


def test_noise_seldom_passes_for_an_insight():
    assert sum(bool(find_insights([*noise(seed, 60)], ZoneInfo("UTC"))) for seed in range(100)) <= 12


async def test_the_rollup_comes_once_at_nine_with_no_model_and_not_on_an_empty_day(start, model, clock):
    user = start()
    await user.tell("/mood 2 anxious work")
    await user.tell("/mood 6 proud work")
    heard = []
    for minutes in (7 * 60 + 59, 1, 5, 24 * 60):
        clock.advance(minutes=minutes)
        await (user := start()).wait()
        heard.append(await user.listen())

    assert [len(texts) for texts in heard] == [0, 1, 0, 0]
    assert heard[1][0].startswith("**Your mood on Tuesday 2 March** 😞 😊\n\nOverall: 😐 neutral (4.0 of 7)")
    assert model.calls == []


@pytest.mark.parametrize(("task", "count"), [('at: "14:00"', 1), ("enabled: false", 0)])
async def test_the_task_file_sets_the_rollup(start, home, clock, task, count):
    await start().tell("/mood 5")
    (home.root / "mood").mkdir()
    (home.root / "mood" / "task.yaml").write_text(task)
    await (user := start()).wait()

    clock.advance(hours=1 if count else 9)
    await user.wait()

    assert len(await user.listen()) == count


async def test_rollups_do_not_pile_up_for_a_chat_that_stays_closed(user, clock):
    for _ in range(3):
        user.person.diary.add(Entry(clock(), 5))
        await user.sleep()

    assert user.owed() == {}
    assert [text[:33] for text in await user.listen()] == ["**Your mood on Thursday 4 March**"]
