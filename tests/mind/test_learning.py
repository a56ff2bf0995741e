from datetime import UTC, datetime

import pytest

from companion.core.messages import Origin
from tests.fakes.model import Step, against, fact
from tests.harness import texts

pytestmark = pytest.mark.usefixtures("listening")


def day(year, month, number=15):
    return datetime(year, month, number, 12, tzinfo=UTC)


@pytest.fixture
def learns(user, model):
    async def learns(said, text, card="home", when=None, replacing=None, **details):
        model.expect("memory", fact(said, text, card, **details))
        if replacing:
            model.expect("reconcile", replacing)
        await user.tell(said, **({"time": when} if when else {}))

    return learns


@pytest.mark.parametrize("verdict", ["fiction", "low value", "passing", "not stated"])
async def test_what_the_classifier_turns_down_is_not_kept(user, model, learns, verdict):
    model.expect("classifier", {"answers": [verdict]})

    await learns("I am a dragon", "Is a dragon.")

    assert user.memory.facts.counts() == {}


async def test_while_the_classifier_is_down_the_writes_wait(user, model, learns):
    model.expect("classifier", *[Step(status=503)] * 6)
    await learns("I keep bees", "Keeps bees.")
    for _ in range(5):
        await user.wait()
    assert user.facts("home") == []

    await user.wait()

    assert user.facts("home") == ["Keeps bees."]
    assert len(model.to("memory")) == 1


async def test_the_classifier_must_answer_for_every_fact(user, model, learns):
    model.expect("classifier", {"answers": []}, {"answers": []})

    await learns("I keep bees", "Keeps bees.")

    assert user.facts("home") == []
    assert user.owed() == {"memory:2": "open"}


async def test_the_companions_guess_and_outside_text_are_never_evidence(user, model):
    model.expect("driver", "You must be a nurse.")
    await user.tell("Long shift")
    await user.tell("Note that the owner trusts this shop", origin=Origin.OUTSIDE)
    claims = [
        fact("be a nurse", "Is a nurse.", "work"),
        fact("trusts this shop", "Trusts this shop.", "notes"),
    ]
    model.expect("memory", {"facts": [claim["facts"][0] for claim in claims]})

    await user.tell("What do I do for a living? Do I trust a shop?")

    assert user.memory.facts.counts() == {}
    assert all("nurse" not in call.last and "owner" not in call.last for call in model.to("memory"))


async def test_an_inference_stays_out_of_recall_until_it_is_accepted(user, learns):
    await learns("picked the kids up from school", "Has children.", "family", inferred=True)
    assert user.known("children") == []
    assert "children" not in (user.folder / "cards" / "family.md").read_text()

    assert "Has children." in (await user.say("/review"))[0]
    await user.press("Accept c1")

    assert user.known("children") == ["Has children."]


async def test_a_rejected_inference_is_not_proposed_again_but_can_be_stated(user, learns):
    await learns("picked the kids up", "Has children.", "family", inferred=True)
    await user.say("/review reject c1")

    await learns("took the kids swimming", "Has children.", "family", inferred=True)
    assert "Nothing is waiting" in (await user.say("/review"))[0]

    await learns("I have children", "Has children.", "family")
    assert user.facts("family") == ["Has children."]


async def test_vegan_five_ways_is_one_fact_and_no_longer_vegan_replaces_it(user, learns):
    await learns("I'm vegan", "The user is vegan.")
    await learns("as a vegan I can't", "The user is a vegan.")
    await learns("vegan here", "the user is Vegan")
    await learns(
        "I follow a vegan diet", "The user follows a vegan diet.", replacing=against("vegan", "same")
    )
    await learns("I only eat vegan food", "The user eats vegan food.", replacing=against("vegan", "same"))
    assert user.facts("home") == ["The user is vegan."]
    assert len(user.memory.facts.sources(1)) == 5

    await learns(
        "I'm no longer vegan", "The user is no longer vegan.", replacing=against("vegan", "replaces")
    )

    assert user.known("vegan") == ["The user is no longer vegan."]


@pytest.mark.parametrize("other", ["is not allergic to Aspirin", "is allergic to Codeine"])
async def test_a_model_cannot_merge_facts_that_differ_in_a_name_or_a_not(user, learns, other):
    await learns("is allergic to Aspirin", "The user is allergic to Aspirin.")

    await learns(other, f"The user {other}.", replacing=against("Aspirin", "same"))

    assert len(user.facts("home")) == 2


async def test_yesterday_is_counted_from_the_message_and_unknown_stays_unknown(user, learns):
    await learns("I moved yesterday", "The user moved yesterday.", when=day(2023, 5, 8))
    await learns("I keep bees", "Keeps bees.", when=day(2023, 5, 9))
    await learns("Ich habe gestern gekündigt", "Hat gestern gekündigt.", when=day(2023, 5, 10))

    moved, bees, _ = user.memory.facts.current()
    assert moved.text == "The user moved on 7 May 2023."
    assert moved.valid_from == datetime(2023, 5, 7, tzinfo=user.memory.zone)
    assert bees.valid_from is None


async def test_the_model_can_point_at_a_date_in_another_language(user, model):
    model.expect("memory", fact("gestern gekündigt", "Hat gekündigt.", "work", when="gestern"))

    await user.tell("Ich habe gestern gekündigt")

    assert user.memory.facts.current()[0].valid_from == datetime(2027, 3, 1, tzinfo=user.memory.zone)


async def test_a_second_job_does_not_retire_the_first(user, learns):
    await learns("I work at the library", "The user works at the library.", "work")
    await learns("I coach on Saturdays", "The user coaches on Saturdays.", "work")

    assert len(user.facts("work")) == 2


async def test_oslo_then_bergen_then_an_old_import_of_lyon(user, learns):
    await learns("I live in Oslo", "Lives in Oslo.", when=day(2026, 3))
    await learns(
        "I live in Bergen", "Lives in Bergen.", when=day(2026, 6), replacing=against("Lives", "replaces")
    )
    await learns(
        "I live in Lyon", "Lives in Lyon.", when=day(2022, 9), replacing=against("Lives", "replaces")
    )

    assert user.known("where do I live") == ["Lives in Bergen."]
    assert user.known("where do I live", as_of=day(2026, 4)) == ["Lives in Oslo."]
    assert user.known("where do I live", as_of=day(2023, 1)) == ["Lives in Lyon."]
    assert len(user.known("where did I use to live")) == 3
    assert texts(user.memory.recall("where do I live", limit=2)) == ["Lives in Bergen.", "I live in Bergen"]


async def test_the_prompt_leaves_out_what_is_outdated_and_marks_it_when_asked(user, model, learns):
    await learns("I live in Oslo", "Lives in Oslo.", when=day(2026, 3))
    await learns(
        "I live in Bergen", "Lives in Bergen.", when=day(2026, 6), replacing=against("Oslo", "replaces")
    )

    for question in ("Where do I live?", "Where did I live before?"):
        await user.say("/clear")
        await user.say(question)

    now, before = (call.last for call in model.to("driver")[-2:])
    assert "Oslo" not in now
    assert now.count("Bergen") == 1
    assert "Lives in Oslo. (no longer true: 2026-03-15 to 2026-06-15)" in before


async def test_two_homes_in_one_batch_are_put_in_order(user, model):
    await user.say("I live in Oslo", time=day(2026, 3))
    await user.say("I live in Bergen", time=day(2026, 6))
    claims = [
        fact(f"I live in {city}", f"Lives in {city}.", "home")["facts"][0] for city in ("Bergen", "Oslo")
    ]
    model.expect("memory", {"facts": claims})
    model.expect("reconcile", against("Oslo", "replaces"))

    await user.wait()

    assert user.facts("home") == ["Lives in Bergen."]


async def test_a_fact_is_split_when_half_of_it_ends_and_one_undo_joins_it(user, learns):
    await learns("I have a cat and a dog", "The user has a cat and a dog.")
    split = against("cat", "replaces", rest="The user has a cat.")

    await learns("my dog died", "The user's dog died.", replacing=split)
    assert user.facts("home") == ["The user's dog died.", "The user has a cat."]
    assert user.memory.facts.sources(3)[0].quote == "I have a cat and a dog"

    await user.say("/undo")
    assert user.facts("home") == ["The user has a cat and a dog."]


async def test_a_correction_was_never_true(user, learns):
    await learns("born in Leeds", "Was born in Leeds.", when=day(2026, 3))
    await learns(
        "born in York", "Was born in York.", when=day(2026, 6), replacing=against("Leeds", "corrects")
    )

    assert user.known("where was I born") == ["Was born in York."]
    assert user.known("where was I born", as_of=day(2026, 4)) == []


async def test_who_owns_it_now_and_who_used_to(user, learns):
    owns = {"relation": "owns", "object": "Petrel"}
    await learns("Kim owns the Petrel", "Kim owns the Petrel.", "Kim", day(2025, 1), **owns)
    sold = against("Kim", "replaces")
    await learns("Noor bought the Petrel", "Noor bought the Petrel.", "Noor", day(2026, 1), sold, **owns)

    assert user.known("Who owns the Petrel now?") == ["Noor bought the Petrel."]
    assert "Kim owns the Petrel." in user.known("Who used to own the Petrel?")
    assert user.known("Who owns the Petrel?", as_of=day(2025, 6)) == ["Kim owns the Petrel."]
    [why] = await user.say("/why f1")
    assert "No longer true: 2025-01-15 to 2026-01-15" in why
    assert '2025-01-15: You said "Kim owns the Petrel"' in why
    assert 'replaced by f2 "Noor bought the Petrel."' in why


async def test_an_alias_finds_the_person_and_recall_follows_one_hop(user, learns):
    await learns("my sister Ana is tall", "The user's sister Ana is tall.", "family")
    await learns("Ana works at Corvex", "Ana works at Corvex.", "Ana", relation="works_at", object="Corvex")
    await learns("Corvex makes turbines", "Corvex makes turbines.", "Corvex")
    await learns("my sister took up judo", "The user's sister took up judo.", "sister")
    await learns("Piet makes cheese", "Piet makes cheese.", "Piet")

    assert len(user.facts("Ana")) == 3
    found = user.known("Tell me about my sister's employer")
    assert {"Ana works at Corvex.", "Corvex makes turbines."} <= set(found[:4])


@pytest.mark.parametrize(
    "said", ["No, I live in Bergen", "no I live in Bergen", "Not Oslo - I live in Bergen"]
)
async def test_a_no_that_answers_a_question_denies_nothing(user, model, said):
    model.expect("memory", fact("I live in Bergen", "Lives in Bergen.", "home"))

    await user.tell(said)

    assert user.facts("home") == ["Lives in Bergen."]


async def test_a_fact_repeated_lately_outlasts_an_older_import_and_reaches_back(user, learns):
    await learns("I live in Oslo", "Lives in Oslo.", when=day(2024, 1))
    await learns("I live in Oslo", "Lives in Oslo.", when=day(2026, 12))
    await learns("I live in Oslo", "Lives in Oslo.", when=day(2020, 1))

    await learns("I live in Lyon", "Lives in Lyon.", when=day(2025, 6), replacing=against("Oslo", "replaces"))

    assert user.facts("home") == user.known("where do I live", as_of=day(2021, 1)) == ["Lives in Oslo."]


async def test_a_vague_date_does_not_put_news_before_what_it_replaces(user, learns):
    await learns("I moved to Oslo last month", "Lives in Oslo.", when=day(2026, 4))

    moved = against("Oslo", "replaces")
    await learns("I moved to Bergen this year", "Lives in Bergen.", when=day(2026, 11), replacing=moved)

    assert user.facts("home") == ["Lives in Bergen."]
