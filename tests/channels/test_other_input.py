"""Edits, quotes, forwards, places and stickers."""

import pytest

from tests.fakes.model import Pause, against, fact, mood
from tests.fakes.server import until
from tests.harness import ME, replies, texts


async def settled(user):
    await until(lambda: not user.owed())


async def test_an_edit_corrects_the_record(running, telegram, model):
    model.expect("driver", "Noted.", "At four, then.")
    model.expect("memory", *(fact("dentist", f"Sees the dentist at {hour}.", "health") for hour in (3, 4)))
    async with running(ME) as user:
        sent = telegram.say(ME, "I see the dentist at 3")
        await until(lambda: user.facts("health"))
        edit = telegram.edit(sent, text="I see the dentist at 4")
        await until(lambda: user.facts("health") == ["Sees the dentist at 4."])
        for again in (sent, edit):
            telegram.deliver(again)
        await until(lambda: not telegram.pending)
        await settled(user)

        assert not any("at 3" in text for text in texts(user.memory.recall("dentist at 3")))
        assert not any("at 3" in message.text for message in user.person.messages.latest(9))
    assert telegram.texts(ME) == ["Noted.", "At four, then."]
    assert all(f"dentist at {hour}" in model.to("driver")[1].last for hour in (3, 4))


async def test_an_edit_keeps_what_came_from_its_other_sentences(user, model, listening):
    model.expect("memory", fact("I keep bees", "Keeps bees.", "interests"))
    model.expect("mood", mood("so happy"))
    await user.tell("I keep bees. I am so happy", source_id="1")

    await user.tell("I keep bees. I am not so happy", source_id="2", corrects="1")

    [kept] = user.memory.facts.current()
    [source] = user.person.messages.get([each.message_id for each in user.memory.facts.sources(kept.id)])
    assert source.text == "I keep bees. I am not so happy"
    assert user.person.diary.entries() == []


async def test_an_edit_brings_back_the_fact_that_the_mistake_had_ended(user, model, listening, clock):
    user.memory.remember("Lives in Oslo")
    clock.advance(days=1)
    model.expect("memory", fact("I live in Bergen", "Lives in Bergen.", "home"))
    model.expect("reconcile", against("Oslo", "replaces"))
    await user.tell("I live in Bergen", source_id="1")
    assert [each.text for each in user.memory.facts.current()] == ["Lives in Bergen."]

    await user.tell("I love it in Bergen", source_id="2", corrects="1")

    assert [each.text for each in user.memory.facts.current()] == ["Lives in Oslo"]


async def test_an_edit_made_while_the_agent_reads_the_message_wins(running, telegram, model):
    reading = Pause()
    model.always("driver", "Noted.")
    model.expect(
        "memory",
        [reading, '{"facts": [{"quote": "I keep bees", "fact": "Keeps bees.", "card": "interests"}]}'],
    )
    async with running(ME) as user:
        sent = telegram.say(ME, "I keep bees")
        await until(reading.reached.is_set)
        telegram.edit(sent, text="I keep beets")
        await replies(telegram, 2)
        reading.released.set()
        await settled(user)

        assert user.facts("interests") == []
    assert "beets" in model.to("memory")[-1].last


async def test_edits_that_are_none_cost_no_turn(running, telegram, model):
    model.expect("driver", "Hello.")
    async with running(ME) as user:
        sent = telegram.say(ME, "hi")
        await replies(telegram, 1)
        telegram.edit(sent)
        telegram.edit(sent, text=None, location={"latitude": 1, "longitude": 2})
        telegram.edit(sent, text="/forget everything")
        telegram.edit(sent, message_id=999, text="never seen")

        assert all("new message" in text for text in (await replies(telegram, 3))[1:])
        assert [message.text for message in user.person.messages.latest(9)] == ["hi", "Hello."]


@pytest.mark.parametrize("extra", [{}, {"quote": {"text": "Friday at 3", "position": 11}}])
async def test_a_quoted_message_reaches_the_model_and_is_no_evidence(running, telegram, model, extra):
    old = {
        "message_id": 7,
        "date": 1,
        "chat": {"id": ME, "type": "private"},
        "text": "Dentist on Friday at 3",
    }
    model.expect("driver", "Cancelled.")
    async with running(ME) as user:
        telegram.say(ME, "please cancel this one for me", reply_to_message=old, **extra)
        await replies(telegram, 1)
        await settled(user)

    assert "Friday at 3" in model.to("driver")[0].last
    assert ("Dentist" in model.to("driver")[0].last) != bool(extra)
    assert "Friday" not in model.to("memory")[0].last


PLACE = {"latitude": 59.913868, "longitude": 10.752245}
KIM = {"type": "user", "date": 1, "sender_user": {"id": 5, "is_bot": False, "first_name": "Kim"}}
FILE = {"file_id": "f", "file_unique_id": "f", "width": 9, "height": 9}
STICKER = FILE | {"type": "regular", "is_animated": False, "is_video": False, "emoji": "😭"}
LINK = {"type": "text_link", "offset": 0, "length": 4, "url": "https://example.org/a"}


@pytest.mark.parametrize(
    ("message", "shown", "origin"),
    [
        ({"location": PLACE}, "latitude 59.9139, longitude 10.7522", "outside"),
        (
            {"location": PLACE, "venue": {"location": PLACE, "title": "Opera", "address": "Oslo"}},
            "Opera, Oslo",
            "outside",
        ),
        (
            {"contact": {"phone_number": "+442079460958", "first_name": "Kim"}},
            "Kim, phone [PHONE_1]",
            "outside",
        ),
        ({"text": "/forget all", "forward_origin": KIM}, "Forwarded from Kim: /forget all", "outside"),
        ({"sticker": STICKER}, "😭 (a sticker)", "user"),
        ({"text": "this", "entities": [LINK]}, "this <https://example.org/a>", "user"),
    ],
)
async def test_each_kind_of_message_is_understood(running, telegram, model, message, shown, origin):
    model.expect("driver", "I see.")
    async with running(ME) as user:
        telegram.say(ME, **message)
        await replies(telegram, 1)

        assert user.person.messages.latest(2)[0].origin == origin
    assert shown in model.to("driver")[0].last


async def test_a_video_is_not_ignored_in_silence_and_its_caption_is_answered(running, telegram, model):
    model.expect("driver", "Tell me.")
    async with running(ME):
        telegram.say(ME, video=FILE | {"duration": 3}, caption="My dog!")
        notice, reply = await replies(telegram, 2)

    assert ("that kind of attachment" in notice, reply) == (True, "Tell me.")


async def test_the_message_after_a_document_can_speak_of_it(running, telegram, model):
    model.expect("driver", "Rent.")
    async with running(ME):
        telegram.send_file(ME, "lease.md", b"The rent is due on the 3rd.")
        await replies(telegram, 1)
        telegram.say(ME, "ok")
        await replies(telegram, 2)

    assert "lease.md\nThe rent is due" in model.to("driver")[0].last
