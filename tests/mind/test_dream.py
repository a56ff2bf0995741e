import asyncio

from companion.memory.changes import AddFact
from tests.fakes.model import Pause
from tests.fakes.server import until

GROWN = "I am warm, and I keep my answers short."


def reflect(user, note="Short answers suit them."):
    user.memory.apply([AddFact(note, "My behaviour", "self")], actor="introspection", reason="test")


async def test_at_four_it_sums_up_changed_cards_then_rewrites_the_persona(user, model, clock):
    user.memory.remember("Keeps bees", "interests")
    reflect(user)
    await user.wait()
    clock.advance(hours=14, minutes=59)  # 03:59 in Oslo.
    await user.wait()
    assert model.calls == []

    model.expect("dream", {"summary": "Keeps bees."}, {"summary": "Brevity works."})
    model.expect("persona", {"persona": GROWN})
    clock.advance(minutes=1)
    await user.wait()

    assert [call.agent for call in model.calls] == ["dream", "dream", "persona"]
    assert "# Interests\n\n> Keeps bees.\n\n- Keeps" in (user.folder / "cards" / "interests.md").read_text()
    assert (user.folder / "persona.md").read_text() == GROWN + "\n"
    assert "Short answers suit them." in model.calls[-1].last


async def test_missed_nights_are_made_up_once_and_an_idle_week_costs_nothing(start, model, clock):
    user = start()
    user.memory.remember("Keeps bees", "interests")
    await user.wait()
    clock.advance(days=3)
    model.expect("dream", {"summary": "Keeps bees."})

    for _ in range(8):
        await start().wait()
        clock.advance(days=1)

    assert len(model.calls) == 1


async def test_a_summary_that_invents_is_not_kept_or_asked_for_again(user, model, clock):
    user.memory.remember("Keeps bees", "interests")
    model.expect("dream", {"summary": "Keeps 40 hives in Devon."})

    for _ in range(3):
        await user.wait()
        clock.advance(days=1)

    assert user.memory.cards.find("interests").summary == ""


async def test_an_edit_made_during_the_rewrite_wins(user, model, clock):
    reflect(user)
    await user.wait()
    writing = Pause()
    model.always("dream", {"summary": "Brevity works."})
    model.expect("persona", [writing, f'{{"persona": "{GROWN}"}}'])
    clock.advance(days=1)
    night = asyncio.create_task(user.wait())
    await until(writing.reached.is_set)

    (user.folder / "persona.md").write_text("I am a pirate.")
    writing.released.set()
    await night

    assert user.person.persona.text() == "I am a pirate."


async def test_an_empty_persona_is_refused(user, model, clock):
    before = user.person.persona.text()
    reflect(user)
    await user.wait()
    model.always("dream", {"summary": "Brevity works."})
    model.expect("persona", {"persona": ""}, {"persona": " " * 50})
    clock.advance(days=1)

    await user.wait()

    assert user.person.persona.text() == before


async def test_a_sensitive_card_changes_only_with_approval(user, model, clock):
    user.memory.remember("Has asthma", "health")
    await user.wait()
    model.expect("dream", {"summary": "Lives with asthma."})
    clock.advance(days=1)
    await user.wait()
    assert user.memory.cards.find("health").summary == ""

    assert "Lives with asthma." in (await user.say("/review"))[0]
    await user.press("Accept c2")
    assert user.memory.cards.find("health").summary == "Lives with asthma."

    await user.say("/undo health")
    assert user.memory.cards.find("health").summary == ""


async def test_a_dream_that_returns_nothing_takes_nothing_away(user, model, clock):
    model.expect("dream", {"summary": "Keeps bees."}, {"summary": ""})
    for text in ("Keeps bees", "Sells honey"):
        user.memory.remember(text, "interests")
        await user.wait()
        clock.advance(days=1)
        await user.wait()

    assert user.memory.cards.find("interests").summary == "Keeps bees."
    assert user.facts("interests") == ["Keeps bees", "Sells honey"]
