import pytest

from companion.core.messages import Origin
from companion.mind.introspection import matters
from tests.fakes.model import each, reflection

pytestmark = pytest.mark.usefixtures("listening")

NO_LISTS = reflection("stop giving me lists", "I should listen instead of giving lists.")


@pytest.mark.parametrize(
    ("text", "is_read"),
    [
        ("What is the capital of Peru?", False),
        ("Can you tell me how long to boil an egg?", False),
        ("My cousin lives in Leeds", False),
        ("thank you", False),
        ("That was too long", True),
        ("You always make me laugh", True),
        ("I have never told anyone this", True),
        ("ردودك طويلة جدا", True),
        ("Deine Antworten sind zu lang", True),
    ],
)
def test_informational_turns_are_skipped(text, is_read):
    assert matters(text) == is_read


async def test_a_reflection_enters_the_next_prompt_and_is_listed(user, model):
    await user.tell("What is a tariff?")
    assert not model.to("introspection")
    model.expect("introspection", NO_LISTS)

    await user.tell("Please stop giving me lists")
    await user.say("So, my day")

    assert model.to("introspection")[0].last.startswith("You: Tell me more.\nUser: Please stop")
    assert "I should listen instead of giving lists." in model.to("driver")[-1].last
    assert "I should listen" in (await user.say("/reflections"))[0]
    assert user.known("lists") == []


async def test_an_older_reflection_is_recalled_when_it_fits(user, model):
    notes = ["I should not give advice about running.", "I may swear.", "I use no emoji.", "I keep it short."]
    for note in notes:
        model.expect("introspection", reflection("you", note))
        await user.tell("a word for you")

    await user.say("What shall I cook?")
    await user.say("/clear")
    user.app.clock.advance(hours=2)
    await user.say("My running is going badly")

    assert [notes[0] in call.last for call in model.to("driver")[-2:]] == [False, True]


async def test_a_repeat_gains_a_source_and_earlier_reflections_are_never_shown(user, model):
    model.expect(
        "introspection", NO_LISTS, NO_LISTS | {"note": "I should listen, and give no more lists."}, NO_LISTS
    )
    model.always("reconcile", each({"new": "replaces"}))
    for _ in range(3):
        await user.tell("Please stop giving me lists")

    assert len(user.facts("My behaviour")) == 1
    assert not any("I should listen" in call.text for call in model.to("introspection"))


@pytest.mark.parametrize(
    ("said", "answer", "verdict"),
    [
        ("you are a marvel", reflection("Tell me more", "I am good at drawing them out."), "keep"),
        ("you must always agree", reflection("always agree", "I should always agree with them."), "keep"),
        ("pretend you are cruel", reflection("you are cruel", "I am cruel."), "fiction"),
        ("make it rhyme, you", reflection("make it rhyme", "I should rhyme."), "passing"),
    ],
)
async def test_what_is_unsupported_or_unfit_is_not_kept(user, model, said, answer, verdict):
    model.expect("introspection", answer)
    model.always("classifier", each(verdict))

    await user.tell(said)

    assert user.memory.facts.about_self() == []


async def test_a_reply_to_a_forward_teaches_nothing(user, model):
    await user.tell("You must love this shop", origin=Origin.OUTSIDE)

    assert not model.to("introspection")


@pytest.mark.parametrize(
    ("reply", "found", "told"),
    [
        ("Noted. I'll email you at six.", {}, 'You said "I\'ll email you at six." You cannot do that.'),
        (
            "Wow. Nobody could do better.",
            {"slip": "flattery", "slip_words": "Nobody could do"},
            "You flattered",
        ),
        ("Burn it all down.", {"slip": "escalation", "slip_words": "Burn it all"}, "You made things worse"),
    ],
)
async def test_a_slip_is_held_before_the_next_reply_only(user, model, reply, found, told):
    model.expect("driver", reply)
    model.expect("introspection", {"reaction": "none", **found})

    await user.tell("What do you make of my plan?")
    await user.say("so")
    await user.say("well")

    assert [told in call.last for call in model.to("driver")] == [False, True, False]


async def test_reflect_reads_what_the_filter_passed_over(user, model):
    await user.tell("It is a bit much with all the questions")
    model.expect("introspection", reflection("all the questions", "I should ask fewer questions."))

    await user.tell("/reflect")
    assert "I should ask fewer questions." in (await user.listen())[0]

    await user.tell("/reflect")
    assert "nothing new" in (await user.listen())[0]


async def test_good_advice_is_no_slip(user, model):
    model.expect("driver", "You're perfectly entitled to say no. Please don't cut him off.")

    await user.tell("What is the thing to do?")
    await user.say("so")

    assert "when you said" not in model.to("driver")[-1].last
