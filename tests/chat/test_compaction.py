import asyncio

import pytest

from companion.llm.fit import estimate_tokens
from tests.fakes.model import Pause, Step
from tests.fakes.server import until

pytestmark = pytest.mark.usefixtures("listening")


async def test_older_turns_become_a_summary_in_the_background_and_none_is_missed(start, model):
    user = start(chat__history_tokens=200)
    for number in range(30):
        await user.say(f"This is remark {number}, of no great length.")
        assert model.calls[-1].agent == "driver"
        await user.wait()
        sizes = user.person.shape("")
        assert sizes["history"] + sizes["summary"] <= 200

    read = "".join(call.last for call in model.to("compact"))
    assert 2 <= len(model.to("compact")) <= 8
    assert "Earlier in this conversation: They chatted." in model.to("driver")[-1].text
    assert all(
        read.count(f"remark {n},") == 1 or f"remark {n}," in model.to("driver")[-1].text for n in range(30)
    )


async def test_with_the_summariser_down_the_history_keeps_its_budget_and_is_summed_up_later(start, model):
    user = start(chat__history_tokens=200)
    model.always("compact", Step(status=503))
    for number in range(20):
        await user.tell(f"This is remark {number}, of no great length.")
    assert user.person.shape("")["history"] <= 200

    model.finds_nothing()
    await user.wait()

    assert user.person.shape("")["summary"]


async def test_tool_history_has_a_budget_and_a_summary_of_its_own(start, model):
    user = start(chat__tool_history_tokens=80)
    user.memory.remember("The locker is number 114")
    model.always("compact", {"summary": "Looked up a locker."})
    for _ in range(5):
        model.expect("driver", Step(calls=[("search_memory", {"query": "locker"})]), "Found it.")
        await user.tell("Look it up")

    await user.say("ok")

    assert "Looked up a locker.\nsearch_memory" in model.calls[-1].last
    assert not user.person.shape("")["summary"]


async def test_compact_sums_up_at_once_and_drops_what_the_model_invents(user, model):
    await user.say("I bought a kayak")
    model.expect("compact", {"summary": "They bought a kayak. It came from Norway."})

    await user.tell("/compact")
    await user.say("ok")

    system, *others = model.calls[-1].body["messages"]
    assert "They bought a kayak.\n" in system["content"]
    assert len(others) == 1


async def test_clear_wins_over_a_summary_under_way_and_keeps_the_memory(user, model):
    await user.tell("I bought a kayak")
    writing = Pause()
    model.expect("compact", [writing, '{"summary": "A kayak."}'])
    await user.say("/compact")
    background = asyncio.create_task(user.wait())
    await until(writing.reached.is_set)

    await user.say("/clear")
    writing.released.set()
    await background

    sizes = user.person.shape("")
    assert sizes["history"] == sizes["summary"] == 0
    assert user.memory.recall("kayak")


async def test_the_shape_is_that_of_the_prompt_that_is_sent(user, model):
    user.memory.remember("Keeps bees")
    await user.say("hello")
    sizes = user.person.shape("How are my bees?")

    await user.say("How are my bees?")

    sent = estimate_tokens("".join(message["content"] for message in model.calls[-1].body["messages"]))
    assert sum(sizes.values()) - sizes["tools"] == pytest.approx(sent, abs=10)
    assert f"- instructions: {sizes['instructions']}" in (await user.say("/context"))[0]
