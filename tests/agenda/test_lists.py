"""Tasks, lists, dates and their views. It is Tuesday 2 March 2027."""

import re
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion.agenda.focus import BLOCKS, lay_out
from companion.agenda.typed import take_amount

TODAY = date(2027, 3, 2)


def names(text):
    return re.findall(r"#\d+ (\w+)", text)


@pytest.fixture
async def busy(user):
    await user.say(
        "/task someday",
        "/task later on 20 March",
        "/task vital !high",
        "/task soon tomorrow",
        "/task now today",
        "/task missed yesterday",
        "/renewal passport 20 March 2027",
        "/renewal gym €30 monthly on the 4th",
        "/occasion Ana 8 March 1990",
        "/remind pills tomorrow at 8am",
        "/remind far in 3 weeks",
    )
    return user


@pytest.mark.parametrize(
    ("view", "shown"),
    [
        ("today", "missed now"),
        ("tomorrow", "soon pills"),
        ("week", "missed now soon pills gym Ana"),
        ("expiring", "gym passport"),
        ("radar", "missed now soon passport gym Ana vital"),
        ("focus 480 high", "missed now soon vital later pills"),
        ("focus 60 low", "missed pills"),
    ],
)
async def test_each_view_has_its_items_in_its_order(busy, view, shown):
    assert names((await busy.say(f"/{view}"))[0]) == shown.split()


async def test_the_radar_and_the_plan_say_why(busy):
    radar, plan = await busy.say("/radar", "/focus 55")

    for why in ("was due yesterday", "expires in 18 days", "renews in 2 days", "high priority"):
        assert why in radar
    assert (
        "13:00 · 25 min · #6 missed · overdue\n- 13:25 · 5 min · break\n- 13:30 · 25 min · #5 now · due today"
        in plan
    )


async def test_energy_follows_the_latest_mood(busy):
    for valence, energy in ((2, "low"), (4, "neutral"), (7, "high")):
        assert f"{energy} energy" in (await busy.say(f"/mood {valence}", "/focus"))[1]
    for wrong in ("4", "481", "soon", "30 40"):
        assert "5 to 480" in (await busy.say(f"/focus {wrong}"))[0]


@given(
    st.lists(st.tuples(st.none() | st.integers(-3, 5), st.integers(-1, 1)), max_size=8),
    st.integers(5, 480),
    st.sampled_from([*BLOCKS]),
)
def test_a_plan_is_seamless_and_keeps_to_its_budget(given_tasks, minutes, energy):
    tasks = [
        SimpleNamespace(id=number, day=None if ahead is None else TODAY + timedelta(ahead), priority=priority)
        for number, (ahead, priority) in enumerate(given_tasks)
    ]

    blocks, (length, most) = lay_out(tasks, minutes, energy, TODAY), BLOCKS[energy]

    work = blocks[::2]
    assert [block.start for block in blocks] == [
        sum(b.minutes for b in blocks[:n]) for n in range(len(blocks))
    ]
    assert sum(block.minutes for block in blocks) <= minutes
    assert all(5 <= block.minutes <= length for block in work)
    assert all((block.task, block.minutes) == (None, 5) for block in blocks[1::2])
    assert bool(tasks) <= len({block.task.id for block in work}) == len(work) <= most


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("Netflix $12.99 monthly", ("12.99", "$", "Netflix monthly")),
        ("rent 1.200,50 € monthly", ("1200.50", "€", "rent monthly")),
        ("insurance aed 1,200 on 3 May", ("1200", "AED", "insurance on 3 May")),
        ("phone 12.500 KWD", ("12.500", "KWD", "phone")),
        ("النادي ٢٥٠ درهم كل شهر", ("250", "درهم", "النادي كل شهر")),
        ("radio 9.99 monthly", ("9.99", "", "radio monthly")),
        ("3 May $15 fee", ("15", "$", "3 May fee")),
        ("visa 12.03.2028", ("", "", "visa 12.03.2028")),
        ("try 2 all 3 May", ("", "", "try 2 all 3 May")),
    ],
)
def test_amounts(typed, read):
    assert take_amount(typed) == read


async def test_a_birthday_is_announced_ahead_and_on_the_day_each_year(user, clock):
    receipts = await user.say("/occasion Ana 12 March 1990 notice 3 days", "/occasion Leap 29 February")
    assert "turns 37" in receipts[0]
    assert receipts[1].endswith("29 February 2028")

    heard = []
    for _ in range(6):
        clock.now = user.person.agenda.commands.desk.items.next_due()
        heard += [f"{clock.now:%y-%m-%d %H} {text}" for text in await user.listen()]

    assert [line[:11] for line in heard] == [
        *("27-03-09 08", "27-03-12 08", "28-02-22 08", "28-02-29 08", "28-03-09 08", "28-03-12 08")
    ]
    assert "**Ana** · in 3 days (Fri 12 Mar)" in heard[0]


async def test_a_repeating_task_waits_until_it_is_done_and_a_subscription_moves_on(user, clock):
    await user.say("/task plants every Thursday", "/renewal gym 30 EUR monthly")
    assert "**gym** · Thursday 4 March 2027 · monthly" in (await user.say("the 4th"))[0]
    clock.advance(days=10)

    assert "plants · was due 8 days ago" in (await user.say("/today"))[0]
    assert await user.say("/done plants") == ["Done: plants. Next: Thu 18 Mar"]
    assert "Sun 4 Apr" in (await user.say("/renewals"))[0]


async def test_the_summaries_join_cards_and_agenda(user):
    user.memory.remember("Drives a blue Skoda.", "vehicle")
    await user.say(
        "/renewal car insurance 600 EUR yearly on 1 June",
        "/renewal tv 10 EUR monthly on the 1st",
        "/task tax",
    )

    vehicle, finance, health = await user.say("/summary vehicle", "/summary Finances", "/summary health")

    assert ("Skoda" in vehicle, names(vehicle)) == (True, ["car"])
    assert "60.00 EUR" in finance
    assert "nothing of that yet" in health


async def test_shopping_and_notes_keep_the_users_text_as_text(user):
    await user.say(
        "/buy *milk*, eggs, Eggs", "/done eggs", "/note Wifi: guest_net", "/note wifi: [at home](x)"
    )

    assert await user.say("/shopping") == ["**Shopping**\n\n- #1 \\*milk\\*"]
    assert await user.say("/note wifi") == ["**#3 Wifi**\n\nguest\\_net  \n\\[at home\\](x)"]


async def test_deleting_asks_first_and_can_be_undone(user):
    await user.say("/note Plans: many", "/delete plans")
    await user.press("Keep")
    await user.say("/delete 1")
    await user.press("Delete")
    assert names((await user.say("/notes"))[0]) == []

    await user.say("/undo")

    assert names((await user.say("/notes"))[0]) == ["Plans"]


def test_the_command_line_plans_and_deletes(cli, home):
    cli("task", "send the form today !high")

    plan = cli.json("focus", "30", "low")

    assert plan["blocks"] == [
        {"kind": "task", "start": 0, "minutes": 15, "id": 1, "text": "send the form", "reason": "today"}
    ]
    assert "--yes" in cli("delete", "1", ok=False).stderr
    cli("delete", "1", "--yes")
    assert cli.json("tasks") == []


@pytest.mark.parametrize(
    ("days", "following"), [(0, "Sat 3 Apr"), (1, "Sat 3 Apr"), (2, "Sat 3 Apr"), (30, "Mon 3 May")]
)
async def test_a_bill_paid_early_or_late_settles_the_nearest(user, clock, days, following):
    await user.say("/renewal rent €900 monthly on the 3rd")
    clock.advance(days=days)

    assert await user.say("/done rent") == [f"Done: rent. Next: {following}"]


async def test_one_undo_takes_back_a_whole_shopping_line(user):
    await user.say("/buy milk, eggs", "/undo")

    assert names((await user.say("/shopping"))[0]) == []
