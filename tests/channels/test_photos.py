import io

import pytest
from PIL import Image

from companion.chat.photos import bare
from companion.core.config import EMBEDDED_MODEL
from companion.core.errors import Problem
from tests.fakes.model import Pause, Step
from tests.fakes.server import until
from tests.harness import ME, replies, texts
from tests.recordings import photo


def colour_of(jpeg):
    return Image.open(io.BytesIO(jpeg)).getpixel((0, 0))


async def test_a_photo_is_described_answered_and_recalled_later(running, telegram, model):
    model.expect("vision", "A tortoise on a lawn.")
    model.expect("driver", "A fine one.")
    async with running(ME) as user:
        telegram.send_photo(ME, photo(), caption="Meet Gerald")
        assert await replies(telegram, 1) == ["A fine one."]

        assert "tortoise" in texts(user.memory.recall("that photo"))[0]
        assert [message.origin for message in user.person.messages.latest(9)] == [
            "outside",
            "user",
            "companion",
        ]
    assert "Meet Gerald" in model.to("vision")[0].last
    assert all(words in model.to("driver")[0].last for words in ("A tortoise on a lawn.", "Meet Gerald"))
    assert user.files_with("JFIF") == []


async def test_an_image_file_reaches_the_model_upright_and_without_its_exif(running, telegram, model):
    model.expect("vision", "Red.")
    model.expect("driver", "Nice.")
    exif = Image.Exif()
    exif.update({0x010F: "SecretCam", 0x0112: 6})
    original = photo(size=(4000, 3000), exif=exif, comment="SecretPlace", xmp=b"<x>SecretName</x>")
    async with running(ME):
        telegram.send_file(ME, "IMG.JPG", original, "image/jpeg")
        await replies(telegram, 1)

    [sent] = model.to("vision")[0].images
    assert (original.count(b"Secret"), sent.count(b"Secret")) == (3, 0)
    assert Image.open(io.BytesIO(sent)).size == (960, 1280)


async def test_an_album_with_one_caption_is_one_look_and_one_answer(running, telegram, model):
    model.expect("vision", "Three colours.")
    model.expect("driver", "Pretty.")
    async with running(ME) as user:
        telegram.send_photo(ME, photo("red"), media_group_id="a", caption="Which one?")
        await until(lambda: not telegram.pending)
        for colour in ("lime", "blue"):
            telegram.send_photo(ME, photo(colour), media_group_id="a")
        await replies(telegram, 1)
        await until(lambda: not any(key.startswith(("photo", "turn")) for key in user.owed()))

    assert telegram.texts(ME) == ["Pretty."]
    assert [c.index(max(c)) for c in map(colour_of, model.to("vision")[0].images)] == [0, 1, 2]


async def test_an_album_too_large_for_the_window_is_shown_in_groups(running, telegram, model):
    model.always("vision", "Red.")
    model.expect("driver", "Pretty.")
    for _ in range(10):
        telegram.send_photo(ME, photo(), media_group_id="a")
    async with running(ME):
        await replies(telegram, 1)

    assert [len(call.images) for call in model.to("vision")] == [4, 4, 2]


async def test_a_question_typed_after_a_photo_waits_for_it(running, telegram, model):
    looking = Pause()
    model.expect("vision", ["A ", looking, "fern."])
    model.expect("driver", "A fern.")
    async with running(ME) as user:
        telegram.send_photo(ME, photo())
        telegram.say(ME, "what is this?")
        await until(lambda: looking.reached.is_set() and user.person.messages.latest(1))
        looking.released.set()

        assert await replies(telegram, 1) == ["A fern."]
    assert "A fern." in model.to("driver")[0].last


@pytest.mark.parametrize("how", ["embedded", "setting", "listed", "refusal"])
async def test_a_model_without_vision_says_so_and_the_caption_is_answered(running, telegram, model, how):
    model.expect("driver", "I hear you.")
    specs = {"embedded": EMBEDDED_MODEL, "setting": model.spec(vision=False), "refusal": model.spec()}
    if how == "refusal":
        model.expect("vision", Step(status=404, error="No endpoints found that support image input"))
    listed = {"model": "openai/gpt-3.5-turbo", "options": {"api_base": f"{model.url}/v1", "api_key": "k"}}
    async with running(ME, models__vision=specs.get(how, listed)):
        telegram.send_photo(ME, photo(), caption="Look!")
        notice, reply = await replies(telegram, 2)

    assert "cannot see images" in notice
    assert reply == "I hear you."


async def test_a_caption_can_take_a_photo_off_the_record(running, telegram, model):
    model.expect("vision", "A zorblat.")
    model.expect("driver", "Understood.")
    async with running(ME) as user:
        telegram.send_photo(ME, photo(), caption="/offrecord is this quuxitis?")
        assert "Understood." in await replies(telegram, 2)

    assert all(word in model.to("driver")[0].last for word in ("zorblat", "quuxitis"))
    assert user.files_with("zorblat") == user.files_with("quuxitis") == []


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "GIF", "BMP"])
def test_other_formats_become_the_same_picture(kind):
    assert colour_of(bare(photo("blue", kind=kind))) == pytest.approx((0, 0, 255), abs=4)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"\0\0\0\x18ftypheic", "HEIC"), (photo(size=(900, 900))[:900], "damaged"), (None, "million pixels")],
    ids=["heic", "cut short", "huge"],
)
def test_an_image_that_cannot_be_read_gets_its_cause(content, cause):
    with pytest.raises(Problem, match=cause):
        bare(content or photo(size=(9000, 8000), kind="PNG"))


def test_a_long_screenshot_stays_legible_and_deep_grey_stays_grey():
    scan = io.BytesIO()
    Image.new("I;16", (8, 8), 32768).save(scan, "PNG")

    assert Image.open(io.BytesIO(bare(photo(size=(1080, 12_000), kind="PNG")))).width > 300
    assert colour_of(bare(scan.getvalue())) == pytest.approx((128, 128, 128), abs=2)


async def test_a_photo_joins_the_question_typed_just_before_it(running, telegram, model):
    thinking = Pause()
    model.expect("driver", [thinking, "What plant?"], "A fern.")
    model.expect("vision", "Fronds.")
    async with running(ME):
        telegram.say(ME, "what plant is this?")
        await until(thinking.reached.is_set)
        telegram.send_photo(ME, photo())

        assert await replies(telegram, 1) == ["A fern."]
    assert "Fronds." in model.to("driver")[1].last


async def test_a_file_that_is_gone_or_unreadable_is_named_and_the_rest_are_seen(running, telegram, model):
    model.expect("vision", "Red.")
    model.expect("driver", "Nice.", "Yes.")
    telegram.fail("download", (404, "Not Found"))
    for name, content in {"a.jpg": photo(), "b.heic": b"heic", "c.jpg": photo()}.items():
        last = telegram.send_file(ME, name, content, "image/jpeg", media_group_id="a")
    async with running(ME):
        gone, unreadable, _ = await replies(telegram, 3)
        telegram.say(ME, "this one", reply_to_message=last["message"])
        await replies(telegram, 4)

    assert ("a.jpg: Telegram no longer" in gone, "b.heic" in unreadable) == (True, True)
    assert 'it: "A photo that the user sent shows: Red."' in model.to("driver")[1].last


async def test_a_caption_edited_while_its_photo_is_read_counts_as_edited(running, telegram, model):
    looking = Pause()
    model.expect("vision", [looking, "A card."], "A card.")
    model.expect("driver", "At four.")
    async with running(ME) as user:
        sent = telegram.send_photo(ME, photo(), caption="dentist at 3")
        await until(looking.reached.is_set)
        telegram.edit(sent, caption="dentist at 4")
        await replies(telegram, 1)
        looking.released.set()
        await until(lambda: not user.owed())

        assert [message.text for message in user.person.messages.latest(9)][1:] == [
            "dentist at 4",
            "At four.",
        ]


async def test_stop_keeps_a_photo_that_is_being_read_and_gives_it_no_reply(running, telegram, model):
    looking = Pause()
    model.expect("vision", [looking, "A fern."])
    async with running(ME) as user:
        telegram.send_photo(ME, photo())
        await until(looking.reached.is_set)
        telegram.say(ME, "/stop")
        await replies(telegram, 1)
        looking.released.set()
        await until(lambda: user.person.messages.latest(1) and not user.owed())

    assert (telegram.texts(ME), model.to("driver")) == (["Stopped."], [])


async def test_an_albums_last_caption_takes_all_of_it_off_the_record(running, telegram, model):
    model.expect("vision", "A zorblat.")
    model.expect("driver", "Understood.")
    async with running(ME) as user:
        for caption in (None, "/offrecord is this bad?", None):
            telegram.send_photo(ME, photo(), media_group_id="a", caption=caption)
            await until(lambda: not telegram.pending)
        assert (await replies(telegram, 2))[1] == "Understood."

    assert len(model.to("vision")[0].images) == 3
    assert user.files_with("zorblat") == []
