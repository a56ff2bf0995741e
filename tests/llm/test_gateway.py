import pytest

from tests.fakes.model import Step

A_DOLLAR_A_CALL = {"input": 10_000, "output": 0}


async def test_each_role_uses_its_own_model(start, model):
    user = start(models__memory=model.spec("openai/librarian"))
    model.expect("driver", "Hello.")
    model.finds_nothing()

    await user.say("I like you")
    await user.wait()

    used = [(call.agent, call.body["model"]) for call in model.calls]
    assert used == [
        ("driver", "scripted"),
        ("memory", "librarian"),
        ("mood", "scripted"),
        ("introspection", "scripted"),
    ]


async def test_tokens_and_cost_are_recorded(start, model, clock):
    user = start(models__default=model.spec("openai/gpt-4o-mini"))
    model.expect("driver", Step(["Hi."], usage={"prompt_tokens_details": {"cached_tokens": 64}}))

    await user.say("hi")

    [totals] = user.person.meter.by_agent(clock())
    assert (totals.agent, totals.prompt_tokens, totals.cached_tokens, totals.completion_tokens) == (
        "driver",
        100,
        64,
        10,
    )
    assert totals.cost == pytest.approx((36 * 0.15 + 64 * 0.075 + 10 * 0.6) / 1e6)


async def test_the_cap_stops_background_work_first_survives_a_restart_and_renews(start, model, clock):
    user = start(
        models__default=model.spec(price=A_DOLLAR_A_CALL), budget={"daily_usd": 2, "background_share": 0.5}
    )
    model.expect("driver", "One.", "Two.")
    await user.say("one")
    await user.wait()
    assert await user.say("two") == ["Two."]
    assert not model.to("memory")

    user = start(budget__daily_usd=2)
    assert "budget is used up" in (await user.say("three"))[0]

    clock.advance(hours=11)  # Midnight in Oslo.
    model.expect("driver", "Three.")
    assert await user.listen() == ["Three."]


async def test_a_model_with_no_known_price_is_capped_by_tokens(start, model):
    user = start(budget__daily_unpriced_tokens=100)
    model.expect("driver", "One.")
    await user.say("one")

    assert "budget.daily_unpriced_tokens" in (await user.say("two"))[0]


async def test_openrouter_is_asked_to_keep_no_data_and_its_cost_is_taken(start, model, clock):
    user = start(models__default=model.spec("openrouter/anthropic/claude-haiku-4.5", api_key="or-key-123"))
    model.expect("driver", "One.", Step(["Two."], usage={"cost": 0.25}))

    await user.say("one")
    await user.say("two")

    body = model.calls[1].body
    assert body["provider"] == {"data_collection": "deny"}
    assert ["cache_control" in str(message) for message in body["messages"]] == [True, False, True, False]
    assert user.person.meter.today()[0] == pytest.approx(0.25, abs=0.001)


async def test_a_key_in_the_environment_is_not_sent_to_a_custom_address(user, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-lying-around-0123456789")
    model.expect("driver", "Hello.")

    await user.say("hi")

    assert "lying-around" not in str(model.calls[0].headers)
