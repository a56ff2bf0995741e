import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion.core.messages import Origin
from companion.memory.changes import AddFact
from companion.memory.facts import Source
from companion.mind.dream.calendar import days_ahead
from tests.fakes.model import against, each


@pytest.fixture(autouse=True)
def quiet_night(model):
    model.always("driver", "Tell me more.")
    model.finds_nothing()


def learn(user, text, card="interests", kind="topic", **details):
    """As the memory agent would, had it missed what was known."""
    said = user.person.messages.add(text, Origin.USER, "import", user.app.clock())
    change = AddFact(text, card, kind, [Source(said, text)], **details)
    return user.memory.apply([change], actor="memory", reason="learned from a message")[0]


def proposals(user):
    return [entry.action for entry in user.memory.journal.proposals()]


async def test_at_four_it_sums_up_changed_cards(user, model, clock):
    user.memory.remember("Keeps bees", "interests")
    await user.wait()
    clock.advance(hours=14, minutes=59)  # 03:59 in Oslo.
    await user.wait()
    assert model.calls == []

    model.expect("dream", {"summary": "Keeps bees."})
    clock.advance(minutes=1)
    await user.wait()

    assert "# Interests\n\n> Keeps bees.\n\n- Keeps" in (user.folder / "cards" / "interests.md").read_text()


async def test_missed_nights_are_made_up_once_and_an_idle_week_costs_nothing(start, model, clock):
    user = start()
    user.memory.remember("Keeps bees", "interests")
    await user.wait()
    clock.advance(days=3)

    for _ in range(8):
        await start().wait()
        clock.advance(days=1)

    assert len(model.calls) == 1


async def test_a_summary_that_invents_or_is_empty_takes_nothing_away(user, model):
    model.expect(
        "dream", {"summary": "Keeps bees."}, {"summary": ""}, {"summary": "Keeps 40 hives in Devon."}
    )
    for text in ("Keeps bees", "Sells honey", "Plays chess"):
        user.memory.remember(text, "interests")
        await user.sleep()
    await user.sleep()

    assert user.memory.cards.find("interests").summary == "Keeps bees."
    assert (len(user.facts("interests")), len(model.to("dream"))) == (3, 3)


async def test_duplicates_merge_into_the_fuller_one_with_both_sources(user, model):
    short, full = learn(user, "The user keeps bees."), learn(user, "The user keeps bees in Devon.", "home")
    model.expect("reconcile", each({"new": "same"}))

    await user.sleep()

    assert user.known("bees") == ["The user keeps bees in Devon."]
    assert len(user.memory.facts.sources(full)) == 2
    assert f'Remove f{short} "The user keeps bees.", in favour of f{full}' in (await user.say("/dreamlog"))[0]


async def test_a_conflict_waits_for_approval_and_the_dates_decide(user, model, clock):
    learn(user, "The user lives in Oslo.", "home")
    clock.advance(hours=1)
    learn(user, "The user lives in Bergen.", "home")
    model.expect("reconcile", against("Oslo", "replaces"))

    await user.sleep()
    assert (len(user.facts("home")), proposals(user)) == (2, ["end"])

    await user.say("/review accept all")
    assert user.facts("home") == ["The user lives in Bergen."]
    assert "The user lives in Oslo." in user.known("where did I use to live")


async def test_a_proposal_lapses_when_the_fact_that_it_favours_is_taken_back(user, model):
    learn(user, "The user lives in Oslo.", "home")
    newer = learn(user, "The user lives in Bergen.", "home")
    model.expect("reconcile", against("Oslo", "replaces"))
    await user.sleep()
    [proposal] = user.memory.journal.proposals()

    await user.say(f"/undo f{newer}")

    assert "have changed since" in (await user.say(f"/review accept c{proposal.change_id}"))[0]
    assert (user.facts("home"), proposals(user)) == (["The user lives in Oslo."], [])


@pytest.mark.parametrize(
    ("mode", "card", "by_hand", "waits"),
    [
        ("hybrid", "interests", False, False),
        ("hybrid", "health", False, True),
        ("hybrid", "interests", True, True),
        ("confirm", "interests", False, True),
        ("auto", "health", True, False),
    ],
)
async def test_what_waits_for_approval_in_each_mode(start, model, mode, card, by_hand, waits):
    user = start(dream__mode=mode)
    learn(user, "The user swims daily.", card)
    user.memory.remember("The user swims, daily, too", card) if by_hand else learn(user, "Swims daily.", card)
    model.always("reconcile", each({"new": "same"}))

    await user.sleep()

    assert (len(user.facts(card)), "retire" in proposals(user)) == (1 + waits, waits)


async def test_a_sensitive_or_hand_written_summary_changes_only_with_approval(user, model):
    user.memory.remember("Has asthma", "health")
    await user.wait()
    (file := user.folder / "cards" / "work.md").write_text(
        file.read_text() + "\n> My words.\n\n- Bakes bread\n"
    )
    await user.say("/status")
    user.memory.remember("Starts early", "work")
    model.always("dream", {"summary": "Something."})

    await user.sleep()
    assert [user.memory.cards.find(card).summary for card in ("health", "work")] == ["", "My words."]

    await user.say("/review accept all")
    assert [user.memory.cards.find(card).summary for card in ("health", "work")] == ["Something."] * 2


async def test_it_files_loose_notes_and_moves_facts_to_a_new_card(user, model):
    learn(user, "Ana is a vet.", "family")
    await user.sleep()
    learn(user, "Ana lives in Porto.", "Ana", "person")
    user.memory.remember("I play the oboe")
    model.expect("filing", each("interests"))

    await user.sleep()

    assert user.facts("Ana") == ["Ana is a vet.", "Ana lives in Porto."]
    assert (user.facts("interests"), user.facts("notes")) == (["I play the oboe"], [])
    assert "vet" not in (user.folder / "cards" / "family.md").read_text()
    assert "vet" in (user.folder / "cards" / "ana.md").read_text()


async def test_an_event_is_followed_up_on_its_day_and_closed_after(start, model, clock):
    user = start(dream__digest_at="08:00")
    learn(user, "The user has an interview on Thursday.", "work")  # Said on Tuesday.
    learn(user, "The user starts a course on 4 March 2027.", "projects")
    await user.sleep()
    await user.say("morning")
    assert "ask after" not in model.to("driver")[-1].text

    await user.sleep()
    assert "Today:\n- The user has an interview on Thursday." in (await user.listen())[0]
    await user.say("morning")
    await user.say("anyway")
    assert ["Today: The user has an interview" in call.last for call in model.to("driver")[-2:]] == [
        True,
        False,
    ]

    await user.sleep()
    assert (user.facts("work"), len(user.facts("projects"))) == ([], 1)
    assert "The user has an interview on Thursday." in user.known("when did I have an interview")


@pytest.mark.parametrize(
    ("text", "ahead"),
    [
        ("Has an exam on 9 March", [(date(2027, 3, 9), True)]),
        ("Has an exam on 9 January", [(date(2028, 1, 9), True)]),
        ("Had an exam on 9 January", []),
        ("Passed an exam on Monday", []),
        ("Is in Rome until Friday", [(date(2027, 3, 5), False)]),
        ("Has a trip in the week of 8 March 2027", [(date(2027, 3, 14), False)]),
        ("Has a trip in April 2027", [(date(2027, 4, 30), False)]),
        ("Has a meeting on Fridays", []),
        ("Has lived here since March", []),
    ],
)
def test_the_days_that_a_fact_looks_ahead_to(text, ahead):
    assert list(days_ahead(text, date(2027, 3, 2))) == ahead


@given(
    st.dates(date(2000, 1, 1), date(2099, 1, 1)), st.dates(date(2000, 1, 1), date(2099, 1, 1)), st.booleans()
)
def test_a_day_ahead_is_never_before_it_was_said(said_on, day, with_year):
    text = f"Has an exam on {day.day} {day:%B}" + f" {day.year}" * with_year
    assert all(last >= said_on for last, _ in days_ahead(text, said_on))


async def test_two_ignored_digests_are_the_last_until_the_user_writes(start):
    user = start(dream__digest_at="08:00")
    for day in range(3, 8):
        learn(user, f"Has appointment {day} on {day} March 2027.", "routines")
    mornings = []
    for day in range(5):
        await user.sleep()
        mornings.append(len(await user.listen()))
        if day == 3:
            await user.say("back again")

    assert mornings == [1, 1, 0, 0, 1]


async def test_a_dream_that_would_merge_everything_is_capped_and_can_be_undone_whole(start, model):
    user = start(dream__mode="auto", dream__max_changes=3)
    for thing in ("tea", "coffee", "cocoa", "juice", "milk", "water", "cider", "beer"):
        learn(user, f"The user likes drinking {thing}.")
    before = user.facts("interests")
    model.always("reconcile", each({"new": "same"}))
    model.always("dream", {"summary": "Likes drinks."})

    await user.sleep()
    assert len(user.facts("interests")) == 5

    await user.say("/dream undo")
    assert (user.facts("interests"), user.memory.cards.find("interests").summary) == (before, "")
    assert {len(user.memory.facts.sources(number)) for number in range(1, 9)} == {1}


async def test_what_the_cap_leaves_is_done_later_and_what_was_undone_is_not_done_again(start, model):
    user = start(dream__max_changes=1)
    pairs = re.compile(r"Old: .* (\w+)\.\nNew: .* (\w+)\.")
    model.always(
        "reconcile",
        lambda call: {
            "answers": [
                {"new": "same" if old == new else "unrelated"} for old, new in pairs.findall(call.last)
            ]
        },
    )
    for text in ("The user keeps bees.", "Keeps bees.", "The user plays chess.", "Plays chess."):
        learn(user, text)
    nights = []
    for _ in range(2):
        await user.sleep()
        nights.append(len(user.facts("interests")))
    await user.say("/dream undo 1")
    learn(user, "The user keeps bees happily and sells their honey.")
    await user.sleep()

    assert nights == [3, 2]
    assert user.facts("interests")[:2] == ["The user keeps bees.", "Keeps bees."]


async def test_a_dry_run_tells_what_a_dream_then_does_and_changes_nothing(user, model):
    learn(user, "The user keeps bees.")
    learn(user, "Keeps bees.")
    model.always("reconcile", each({"new": "same"}))

    await user.tell("/dream dry")
    [dry] = await user.listen()
    assert (len(user.facts("interests")), user.person.dreams.last()) == (2, 0)

    await user.tell("/dream")
    [real] = await user.listen()
    assert len(user.facts("interests")) == 1
    assert all('Remove f2 "Keeps bees."' in text for text in (dry, real))


@pytest.mark.parametrize(("days", "left"), [(None, 3), (90, 2)])
async def test_stale_trivia_goes_only_if_asked_and_only_the_least(start, clock, days, left):
    user = start(dream__forget_trivia_after_days=days)
    learn(user, "Saw a heron.", importance=1)
    learn(user, "Plays chess.", importance=2)
    learn(user, "Likes rhubarb.", importance=1)
    learn(user, "Likes rhubarb.", importance=1)
    await user.sleep()
    assert len(user.facts("interests")) == 3

    clock.advance(days=90)
    await user.wait()
    assert len(user.facts("interests")) == left


async def test_its_cost_follows_the_day_and_not_the_memory(user, model):
    costs = []
    for size in (5, 200):
        for number in range(size):
            learn(user, f"The user owns stamp number {size}-{number}.")
        for _ in range(3):
            await user.sleep()
        calls = len(model.calls)
        learn(user, f"The user owns a stamp album from {1700 + size}.", "home")
        await user.sleep()
        costs.append(len(model.calls) - calls)

    assert costs == [2, 2]


@pytest.mark.parametrize(
    "text",
    [
        "Works Monday till Friday at the library",
        "Always has dinner with Mum on Sunday",
        "Is a nurse and has an exam on Friday",
    ],
)
async def test_a_lasting_fact_that_names_a_day_is_not_closed(user, clock, text):
    learn(user, text)
    await user.sleep()
    clock.advance(days=10)
    await user.wait()

    assert user.facts("interests") == [text]


async def test_a_fact_that_another_was_merged_into_is_not_undone_before_the_merge(user, model):
    learn(user, "The user keeps bees.")
    learn(user, "The user keeps bees in the garden.")
    model.expect("reconcile", each({"new": "same"}))
    await user.sleep()

    assert "Undo it first" in (await user.say("/undo c2"))[0]
    assert len(user.facts("interests")) == 1
