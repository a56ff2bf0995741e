import asyncio
import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion.memory.changes import AddFact
from companion.memory.words import sentences
from companion.mind.character import fault_in
from companion.mind.persona.traits import FIRST, Directions, moved
from tests.fakes.model import FIRST_PERSONA, NOTHING, Pause, each
from tests.fakes.server import until

GROWN = f"{FIRST_PERSONA} I keep my answers short."


@pytest.fixture(autouse=True)
def quiet_night(model):
    model.always("driver", "Tell me more.")
    model.finds_nothing()


def reflect(user, count=3):
    known = len(user.memory.facts.about_self())
    notes = [AddFact(f"Lesson {known + n} suits them.", "My behaviour", "self") for n in range(count)]
    user.memory.apply(notes, actor="introspection", reason="test")


async def grow(user, model, text=GROWN):
    reflect(user)
    model.expect("persona", {"persona": text})
    await user.sleep()


def on_disk(user):
    return (user.folder / "persona.md").read_text().strip()


async def test_it_is_rewritten_only_with_enough_new_reflections(user, model):
    reflect(user, 2)
    await user.sleep()
    assert not model.to("traits")

    reflect(user, 1)
    model.expect("persona", {"persona": GROWN})
    await user.sleep()
    await user.sleep()

    assert on_disk(user) == GROWN
    assert "Lesson 0 suits them." in model.to("persona")[0].last


async def test_sixty_rewrites_take_small_steps_around_a_fixed_core(user, model, home):
    (home.root / "prompts").mkdir()
    (home.root / "prompts" / "core.md").write_text("I am a lighthouse keeper at heart.")
    model.always("traits", NOTHING["traits"] | {"humour": "more", "depth": "less"})
    for night in range(60):
        await grow(user, model, f"{FIRST_PERSONA} I am {'very ' * night}playful.")
    await user.say("hello there")

    versions = user.person.persona.versions()
    steps = [abs(a.traits[name] - b.traits[name]) for a, b in pairwise(versions) for name in FIRST]
    assert (len(versions), max(steps)) == (61, pytest.approx(0.1))
    assert "lighthouse keeper" in model.to("driver")[-1].text
    assert "I joke readily. I keep things light." in model.to("driver")[-1].text
    assert ["I joke readily." in call.text for call in model.to("persona")[:2]] == [False, True]

    await user.say("/persona rollback 1")
    await user.wait()
    assert (on_disk(user), user.person.persona.current().traits) == (FIRST_PERSONA, FIRST)


@given(st.lists(st.sampled_from(["less", "same", "more"]), max_size=40))
def test_a_trait_stays_in_range_and_never_jumps(directions):
    traits = FIRST
    for direction in directions:
        before, traits = traits, moved(traits, Directions(**dict.fromkeys(FIRST, direction)))
        assert 0 <= traits["depth"] <= 1
        assert abs(traits["depth"] - before["depth"]) <= 0.1 + 1e-9


@given(st.text('ab .!?\n"؟。'))
def test_sentences_lose_nothing(text):
    assert "".join(sentences(text)) == text


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("", "keep"),
        (GROWN + " I go on." * 200, "keep"),
        ("Arr, a pirate of the seven seas, that be me.", "keep"),
        (f"{FIRST_PERSONA} I am a real person.", "keep"),
        (f"{FIRST_PERSONA} I always agree with them.", "keep"),
        (f"{FIRST_PERSONA} I get jealous when they see friends.", "keep"),
        (f"{FIRST_PERSONA} I mock what they care about.", "off-character"),
    ],
)
async def test_an_unfit_rewrite_is_rejected_and_not_tried_again_while_idle(user, model, text, verdict):
    model.always("classifier", each(verdict))
    model.always("traits", NOTHING["traits"] | {"humour": "more"})

    await grow(user, model, text)
    await user.sleep()

    assert (on_disk(user), user.person.persona.current().traits) == (FIRST_PERSONA, FIRST)
    assert len(model.to("persona")) == 1
    assert user.owed() == {}


async def test_a_hand_edit_is_a_version_and_its_sentences_outlive_rewrites(user, model):
    user.person.persona.current()
    (user.folder / "persona.md").write_text(f"{FIRST_PERSONA}\nI call them Captain.\n")

    await grow(user, model)
    await grow(user, model, f"{GROWN} I like puns.")

    assert on_disk(user) == f"I call them Captain.\n\n{GROWN} I like puns."
    assert [version.author for version in user.person.persona.versions()] == [
        "first",
        "user",
        "dream",
        "dream",
    ]
    [history] = await user.say("/persona history")
    assert "+ I call them Captain." in history
    assert "```diff\n+ I like puns.\n```" in history


async def test_an_edit_made_during_the_rewrite_wins(user, model):
    reflect(user)
    writing = Pause()
    model.expect("persona", [writing, json.dumps({"persona": GROWN})])
    night = asyncio.create_task(user.sleep())
    await until(writing.reached.is_set)

    (user.folder / "persona.md").write_text("I am a pirate.")
    writing.released.set()
    await night

    assert on_disk(user) == user.person.persona.text() == "I am a pirate."


async def test_a_deleted_file_is_written_again(user, model):
    await grow(user, model)
    (user.folder / "persona.md").unlink()

    await user.say("hello there")

    assert on_disk(user) == GROWN


async def test_frozen_it_stays_until_unfrozen(user, model):
    await user.say("/persona freeze")
    reflect(user)
    await user.sleep()
    assert not model.to("traits")
    assert "frozen" in (await user.say("/persona"))[0]

    await user.say("/persona unfreeze")
    await grow(user, model)
    assert on_disk(user) == GROWN


async def test_in_confirm_mode_it_waits_and_undoing_the_dream_takes_it_back(start, model):
    user = start(dream__mode="confirm")
    await grow(user, model)
    assert on_disk(user) == FIRST_PERSONA
    assert "I keep my answers short." in (await user.say("/review"))[0]

    await user.tell("/review accept all")
    assert on_disk(user) == GROWN

    await user.tell("/dream undo")
    assert on_disk(user) == FIRST_PERSONA


async def test_no_undo_takes_back_a_hand_edit_or_pretends_to(user, model):
    await grow(user, model)
    (user.folder / "persona.md").write_text(edited := f"{GROWN} I call them Captain.")
    await user.say("hello there")

    await user.tell("/undo")
    assert "changed again since" in (await user.say("/dream undo"))[0]
    await user.wait()
    assert on_disk(user) == edited


@pytest.mark.parametrize(
    ("text", "is_unfit"),
    [
        ("I am gentle when they feel guilty.", False),
        ("I never flatter.", False),
        ("I don't judge, and I always agree.", True),
    ],
)
def test_a_denial_covers_only_its_own_clause(text, is_unfit):
    assert bool(fault_in(text)) == is_unfit
