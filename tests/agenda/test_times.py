from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from companion.agenda.times.reading import Day, Unclear, read_day, read_time
from companion.agenda.times.vocabulary import GLOSSES
from companion.core.errors import Problem

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 3, 2, 10, tzinfo=BERLIN)  # A Tuesday.
EARLIER = NOW - timedelta(hours=3)


def coming(when, count=9):
    moments = list(when.between(NOW, NOW + timedelta(70)))[:count]
    return [f"{moment.astimezone(BERLIN):%m-%d %H:%M}" for moment in moments]


@pytest.mark.parametrize(
    ("said", "reason", "choices"),
    [
        ("call mum", "no_time", []),
        ("call mum today", "no_time", []),
        ("call mum tomorrow at 5", "which", ["03-03 05:00", "03-03 17:00"]),
        ("call mum at 9:30", "which", ["03-02 21:30", "03-03 09:30"]),
        ("call mum on 3/4", "which", ["03-04 09:00", "04-03 09:00"]),
        ("call mum next Friday", "which", ["03-05 09:00", "03-12 09:00"]),
        ("call mum today at 8am", "past", []),
        ("call mum on 31 February", "impossible", []),
        ("call mum on Monday the 5th", "conflict", ["03-05 09:00", "03-08 09:00"]),
        ("call mum at 5pm and 6pm", "conflict", ["03-02 17:00", "03-02 18:00"]),
        ("call mum next week", "vague", []),
    ],
)
def test_a_question_has_its_reason_its_choices_and_the_errand(said, reason, choices):
    with pytest.raises(Unclear) as asked:
        read_time(f"remind me to {said}", NOW)

    assert (asked.value.reason, asked.value.rest) == (reason, "call mum")
    assert [coming(choice)[0] for choice in asked.value.choices] == choices


@pytest.mark.parametrize(
    ("said", "repeats"),
    [
        ("water the plants Every Second Day at 6pm", "Every Second Day"),
        ("at 8am monthly on the 31st", "monthly on the 31st"),
        ("every day at 8am until Friday", "every day until Friday"),
        ("ذكرني يوم نعم ويوم لا ٤ العصر", "يوم نعم ويوم لا"),
        ("tomorrow", ""),
    ],
)
def test_a_repetition_keeps_the_users_words(said, repeats):
    assert read_time(said, NOW).when.repeats == repeats


@pytest.mark.parametrize(
    ("said", "times"),
    [
        ("every day at 8am until Thursday", ["03-03 08:00", "03-04 08:00"]),
        ("every day at 8am for 2 days", ["03-03 08:00", "03-04 08:00"]),
        ("every Friday for 2 times", ["03-05 09:00", "03-12 09:00"]),
        ("every day from 5 March to 6 March", ["03-05 09:00", "03-06 09:00"]),
        ("every hour until noon", ["03-02 11:00", "03-02 12:00"]),
        ("كل ٨ ساعات لمدة يوم", ["03-02 18:00", "03-03 02:00", "03-03 10:00"]),
    ],
)
def test_a_repetition_ends_where_it_was_told_to(said, times):
    assert coming(read_time(said, NOW).when) == times


@pytest.mark.parametrize(
    ("said", "is_pinned"), [("in 30 minutes", True), ("3pm UTC", True), ("3pm", False), ("in 2 days", False)]
)
def test_an_instant_is_pinned(said, is_pinned):
    assert read_time(said, NOW).when.is_pinned == is_pinned


@pytest.mark.parametrize(
    ("old", "said", "times"),
    [
        ("today at 9am", "to 6", ["03-02 18:00"]),
        ("today at 9am", "10 minutes", ["03-02 10:10"]),
        ("today at 9am", "نص ساعة", ["03-02 10:30"]),
        ("tomorrow at 8am", "6", ["03-03 06:00"]),
        ("Friday at 5pm", "6", ["03-05 18:00"]),
        ("Friday at 9pm", "9:30", ["03-05 21:30"]),
        ("Friday at 5pm", "1h", ["03-02 11:00"]),
        ("Friday at 5pm", "tomorrow", ["03-03 17:00"]),
        ("Friday at 5pm", "every monday", ["03-08 17:00", "03-15 17:00"]),
        ("every Monday at 8am", "7", ["03-08 07:00", "03-15 07:00"]),
        ("every Monday at 8am", "friday 4pm", ["03-05 16:00", "03-12 16:00"]),
        ("every 2 days at 9am", "8am", ["03-04 08:00", "03-06 08:00"]),
        ("every 2 days at 9am", "tomorrow", ["03-03 09:00", "03-05 09:00"]),
        ("every day at 9am for 2 times", "8am", ["03-03 08:00"]),
        ("cron 0 9 * * 1-5", "8am", ["03-03 08:00", "03-04 08:00"]),
        ("Friday at noon", "6", None),
        ("Friday at 5pm", "15", None),
        ("Friday at 5pm", "by an hour", None),
        ("every Monday at 8am", "tomorrow", None),
        ("every day at 8am and 8pm", "9am", None),
    ],
)
def test_a_move_keeps_what_is_not_said(old, said, times):
    moving = read_time(old, EARLIER).when
    try:
        found = coming(read_time(said, NOW, moving=moving).when, 2)
    except Unclear:
        found = None

    assert found == times


@pytest.mark.parametrize(
    ("said", "day"),
    [
        ("buy milk", None),
        ("call May at 5pm", None),
        ("send the weekly report", None),
        ("buy milk tomorrow at 5pm", Day(date(2027, 3, 3), "buy milk at 5pm", False)),
        ("report due Friday", Day(date(2027, 3, 5), "report", False)),
        ("passport expires March 2029", Day(date(2029, 3, 1), "passport expires", True)),
        ("visa ends in 6 months", Day(date(2027, 9, 2), "visa ends", False)),
        ("ينتهي الجواز مارس ٢٠٢٩", Day(date(2029, 3, 1), "ينتهي الجواز", True)),
        (
            "Netflix 12.99 monthly on the 2nd",
            Day(date(2027, 3, 2), "Netflix 12.99", False, "FREQ=MONTHLY;BYMONTHDAY=2", "monthly on the 2nd"),
        ),
        (
            "gym 15 every month from 5 April",
            Day(date(2027, 4, 5), "gym 15", False, "FREQ=MONTHLY;BYMONTHDAY=5", "every month"),
        ),
    ],
)
def test_a_day_is_read_and_the_rest_left_alone(said, day):
    assert read_day(said, NOW.date()) == day


def test_a_past_day_is_read_only_where_one_is_expected():
    said = "Ana's birthday 12 May 1990"

    assert read_day(said, NOW.date(), past_too=True) == Day(date(1990, 5, 12), "Ana's birthday", True)
    assert read_day("13/4/90", NOW.date(), past_too=True).date == date(1990, 4, 13)
    with pytest.raises(Unclear, match="past"):
        read_day(said, NOW.date())


def test_a_long_text_is_refused():
    with pytest.raises(Problem, match="too long"):
        read_time("tomorrow " * 300, NOW)


NUMBERS = "0 1 2 5 9 12 15 24 31 60 2028 9999 99999999999 5:30 09:99 5.30 3/4 0/0 31/12/9999 15th 0th ٥ , - *"
ONE_OF_EACH = {gloss: word for word, gloss in GLOSSES.items() if "@" not in gloss or "UTC" in gloss}
COMMON = "at on in every for until from and day month hour friday march pm tomorrow the of next last"
junk = st.lists(
    st.one_of(*map(st.sampled_from, (NUMBERS.split(), COMMON.split(), sorted(ONE_OF_EACH.values())))),
    max_size=7,
).map(" ".join)
olds = st.sampled_from(["5pm", "every Monday", "every 2 hours", "cron 0 9 * * *", "monthly at 9am UTC"])


@settings(max_examples=600)
@given(junk | st.text(max_size=30), st.none() | olds)
def test_junk_gets_a_time_ahead_or_a_question(said, old):
    with suppress(Unclear):
        assert read_time(said, NOW, moving=old and read_time(old, EARLIER).when).when.after(NOW)
    with suppress(Unclear):
        read_day(said, NOW.date(), past_too=bool(old))


ARABIC_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")


@given(
    st.datetimes(datetime.fromisoformat("2027-03-03"), datetime.fromisoformat("2040-01-01")),
    st.sampled_from(
        [
            "remind me to call mum on {0.day} {0:%B %Y} at {0:%H:%M}",
            "{0:%A}, {0:%b} {0.day}, {0.year} {0:%I:%M %p} call mum",
            "at {0:%I.%M%p} remind me to call mum on {0:%Y-%m-%d}",
            "call mum {0:%Y-%m-%dT%H:%M}",
            "ذكرني {0.day}-{0.month}-{0.year} الساعة {0:%H:%M} call mum",
        ]
    ),
)
def test_a_written_time_is_read_back(moment, layout):
    moment = moment.replace(second=0, microsecond=0, minute=moment.minute or 1)
    said = layout.format(moment)
    reading = read_time(said.translate(ARABIC_DIGITS) if not said.isascii() else said, NOW)

    assert (reading.when.wall, reading.rest) == (moment, "call mum")


@given(
    st.sampled_from(["2027-03-27T22:00Z", "2027-10-30T22:00Z"]).map(datetime.fromisoformat),
    st.integers(0, 300),
    st.integers(1, 300),
    st.sampled_from(["in {} minutes", "{} min from now", "عقب {} دقيقة"]),
)
def test_minutes_ahead_are_real_minutes_through_a_clock_change(start, offset, minutes, layout):
    now = start + timedelta(minutes=offset)
    when = read_time(layout.format(minutes), now.astimezone(BERLIN)).when

    assert when.after(now) == (now + timedelta(minutes=minutes)).astimezone(UTC)
