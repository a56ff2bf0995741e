import json

import pytest

from tests.fakes.model import Step, fact, mood, reflection

CHAIN = ["driver", "memory", "classifier", "mood", "introspection", "classifier"]

pytestmark = pytest.mark.usefixtures("listening")


async def test_a_turn_leaves_a_fact_a_mood_and_a_self_memory_in_that_order(user, model):
    model.expect("memory", fact("i start at the bakery on monday", "Starts at the bakery on Monday.", "work"))
    model.expect("mood", mood("so excited", "Very_Pleasant", ["Excited", "zany"]))
    model.expect("introspection", reflection("so excited", "I drew them out with a short prompt."))

    await user.say("I start at the bakery on Monday, so excited!")
    assert [call.agent for call in model.calls] == ["driver"]
    await user.wait()

    assert [call.agent for call in model.calls] == CHAIN
    assert "- Starts at the bakery on Monday." in (user.folder / "cards" / "work.md").read_text()
    assert user.memory.facts.sources(1)[0].quote == "I start at the bakery on Monday"
    [entry] = user.person.diary.entries()
    assert (entry.valence, entry.labels, entry.associations, entry.note) == (
        7,
        ["excited"],
        ["work"],
        "I start at the bakery on Monday, so excited!",
    )
    assert user.facts("My behaviour") == ["I drew them out with a short prompt."]
    assert user.memory.recall("short prompt", kind="fact") == []
    traced = [
        trace.agent for trace in user.person.traces.after(0) if trace.event == "call" and trace.turn_id == 1
    ]
    assert traced == CHAIN
    assert user.owed() == {}


@pytest.mark.parametrize(
    ("said", "claim"),
    [
        ("I had a long shift", fact("I am a nurse", "Is a nurse.", "work")),
        ("I had a long shift", fact("Tell me more", "Wants to be told more.", "interests")),
        ("what is a tariff?", fact("what is a tariff", "Is interested in what a tariff is.", "interests")),
        (
            "I visited Portugal",
            fact("I visited Portugal", "Portugal is known for its beaches and wine.", "travel"),
        ),
        ("I have a sister", fact("I have a sister", "Has a sister called Ana.", "family")),
        ("I have cats", fact("I have cats", "Has 3 cats.", "home")),
        ("I am not a vegan", fact("I am not a vegan", "Is a vegan.", "health")),
        ("my password is hunter22", fact("my password is", "The password is [SECRET].", "documents")),
    ],
)
async def test_a_claim_that_the_users_words_do_not_bear_out_is_dropped(user, model, said, claim):
    model.expect("memory", claim)

    await user.say(said)
    await user.wait()

    assert user.memory.facts.counts() == {}
    [skipped] = [t for t in user.person.traces.after(0) if (t.agent, t.event) == ("memory", "skipped")]
    assert skipped.detail["text"].startswith(claim["facts"][0]["fact"].rstrip("."))


async def test_a_fact_inside_a_question_or_a_bare_answer_is_kept(user, model):
    model.expect("driver", "Books, perhaps. What is your dog called?")
    model.expect("memory", fact("my sister Ana", "Has a sister, Ana.", "family"))
    model.expect("memory", fact("Miso", "Has a dog called Miso.", "home"))

    for text in ("Any gift ideas for my sister Ana?", "Miso"):
        await user.say(text)
        await user.wait()

    assert user.facts("family") + user.facts("home") == ["Has a sister, Ana.", "Has a dog called Miso."]


async def test_a_repeated_fact_gains_a_source(user, model):
    model.expect("memory", fact("vegan", "Is vegan.", "health"), fact("vegan", "is Vegan", "identity"))

    for text in ("I'm vegan", "still vegan"):
        await user.say(text)
        await user.wait()

    assert list(user.memory.facts.counts().values()) == [1]
    assert len(user.memory.facts.sources(1)) == 2


async def test_turns_that_pile_up_are_batched_and_none_is_skipped(user, model):
    for number in range(20):
        await user.say(f"note {number}.")

    await user.wait()

    assert len(model.to("memory")) == 3
    for agent in ("memory", "mood", "introspection"):
        read = "".join(call.last for call in model.to(agent))
        assert [read.count(f"note {number}.") for number in range(20)] == [1] * 20


async def test_the_end_of_a_long_letter_is_read_too(user, model):
    await user.say("The weather held. " * 1000 + "I bought a kayak.")
    await user.wait()

    assert any("I bought a kayak." in call.last for call in model.to("memory"))


@pytest.mark.parametrize(
    "wrap", ["```json\n{}\n```", 'Let me see {{"facts": 1}}. So: {}', "<think>hm</think>{}"]
)
async def test_json_is_found_in_its_wrapping(user, model, wrap):
    model.expect("memory", [wrap.format(json.dumps(fact("I keep bees", "Keeps bees.", "interests")))])

    await user.say("I keep bees")
    await user.wait()

    assert user.facts("interests") == ["Keeps bees."]


async def test_an_unusable_answer_stays_queued_then_fails_visibly_and_can_be_retried(user, model):
    echo = {"type": "object", "properties": {"facts": []}}
    model.expect("memory", *[echo] * 8)
    await user.say("I keep bees")

    await user.wait()
    assert user.owed() == {"memory:2": "open"}
    assert "could not be used" in model.to("memory")[1].last

    for _ in range(3):
        await user.wait()
    assert user.owed() == {"memory:2": "failed"}
    assert model.to("mood")

    await user.say("Nice day")
    await user.wait()
    model.expect("memory", fact("I keep bees", "Keeps bees.", "interests"))
    user.person.ledger.retry_failed()
    await user.wait()
    assert user.facts("interests") == ["Keeps bees."]
    assert len(model.to("mood")) == 2


async def test_an_outage_never_uses_up_a_jobs_tries(user, model):
    model.expect("memory", *[Step(status=503)] * 10, fact("I keep bees", "Keeps bees.", "interests"))
    await user.say("I keep bees")

    for _ in range(11):
        await user.wait()

    assert user.facts("interests") == ["Keeps bees."]


async def test_a_card_name_cannot_leave_the_folder(user, model):
    model.expect("memory", fact("I keep bees", "Keeps bees.", "../../persona"))

    await user.say("I keep bees")
    await user.wait()

    assert user.facts("notes") == ["Keeps bees."]
    assert "bees" not in user.person.persona.text()


async def test_small_talk_waits_for_a_real_message_and_is_read_with_it(user, model):
    scheduler = user.app.scheduler(user.person)
    await scheduler.take_on(user.person.background)
    for text in ("hi", "thanks!"):
        await user.say(text)
    await scheduler.run(drain=True)
    assert not model.to("memory")

    await user.say("I keep bees")
    await scheduler.run(drain=True)

    assert [call.last for call in model.to("memory")] == ["User: hi\nUser: thanks!\nUser: I keep bees"]
    assert len(model.to("mood")) == 1


@pytest.mark.parametrize(("is_on", "hours"), [(True, 1), (False, 0)])
async def test_small_talk_alone_is_read_after_an_hour_or_at_once(start, model, clock, is_on, hours):
    user = start(memory__batch_small_talk=is_on)
    scheduler = user.app.scheduler(user.person)
    await scheduler.take_on(user.person.background)
    await user.say("ok")

    clock.advance(hours=hours)
    await scheduler.run(drain=True)

    assert len(model.to("memory")) == 1
