from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion.memory.dates import anchored, annotated, periods

TUESDAY = date(2027, 3, 2)


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Moved yesterday.", "Moved on 1 March 2027."),
        ("Yesterday she left.", "On 1 March 2027 she left."),
        ("Quit last Tuesday.", "Quit on 23 February 2027."),
        ("Starts next Friday.", "Starts on 5 March 2027."),
        ("Sober since last week.", "Sober since the week of 22 February 2027."),
        ("Climbed last weekend.", "Climbed on the weekend of 27 February 2027."),
        ("Married three years ago.", "Married in 2024."),
        ("Flies to Rome next month.", "Flies to Rome in April 2027."),
        ("Rests in the last week of each month.", "Rests in the last week of each month."),
        ("Reads USA Today, as of today.", "Reads USA Today, as of 2 March 2027."),
        ("Is paid last Friday of each month.", "Is paid last Friday of each month."),
        ("Her birthday is 9 June.", "Her birthday is 9 June."),
    ],
)
def test_a_relative_date_is_spelled_out(said, kept):
    assert anchored(said, TUESDAY) == kept


@pytest.mark.parametrize(
    "text", ["May I ask April?", "Cyberpunk 2077", "31 February 2026", "a march of 5 km"]
)
def test_what_only_looks_like_a_date_is_left_alone(text):
    assert list(periods(text, TUESDAY)) == []


@given(st.dates(date(1950, 1, 1), date(2099, 1, 1)), st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y"]))
def test_any_day_is_read_back(day, form):
    [period] = periods(f"what happened on {day:{form}}?", TUESDAY)
    assert period.first == period.last == day


@given(
    st.dates(date(1950, 1, 1), date(2090, 1, 1)),
    st.sampled_from(["monday", "sunday", "week", "month", "year"]),
)
def test_last_is_before_today_and_next_is_after(today, unit):
    last, following = periods(f"last {unit} or next {unit}", today)
    assert last.first <= last.last < today < following.first <= following.last


def test_the_users_own_words_stay_and_gain_the_date():
    assert annotated("Moved yesterday.", TUESDAY) == "Moved yesterday (1 March 2027)."
