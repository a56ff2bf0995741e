"""Real Whisper and real Piper, through Telegram and the command line."""

import asyncio
import io

import av
import psutil
import pytest

from companion.core.config_file import update_config
from companion.core.errors import Problem
from companion.voice import audio
from tests.fakes.model import fact
from tests.fakes.server import until
from tests.harness import ME, replies
from tests.recordings import RATE, recorded, silence, speech, tone, voice_note, word_errors

SAID = "My sister is coming to visit on Friday, so I need to clean the house."
REPLY = "That sounds like a busy week. I hope you have a lovely time together."


@pytest.fixture(autouse=True)
def settings(home, whisper, piper):
    update_config(home, {"voice.stt.model": whisper})


def speech_processes():
    children = psutil.Process().children()
    return [
        c for c in children if c.status() != psutil.STATUS_ZOMBIE and "companion.voice.child" in c.cmdline()
    ]


async def test_a_voice_note_is_heard_learned_from_and_answered_by_voice(running, telegram, model):
    model.expect("driver", f"**{REPLY}** 🎉")
    model.expect("memory", fact("My sister is coming to visit", "Has a sister.", "family"))
    async with running(ME) as user:
        telegram.send_voice(ME, voice_note(SAID))
        [sent] = await until(lambda: telegram.made("sendVoice"), 120)
        await until(lambda: user.facts("family"))
        heard_back = await user.app.transcriber.transcribe(sent.data["voice"])

    [shown] = telegram.texts(ME)
    assert word_errors(SAID, shown) <= 1
    assert model.to("driver")[0].last.endswith(shown.removeprefix("🎙 "))
    assert word_errors(REPLY, heard_back.text) <= 1
    assert int(sent.data["duration"]) == pytest.approx(heard_back.seconds, abs=1.1)
    assert "record_voice" in {request.data["action"] for request in telegram.made("sendChatAction")}
    assert not telegram.made("sendMessageDraft")
    assert user.files_with("OpusHead") == []


async def test_silence_and_noise_store_nothing_and_a_real_thank_you_passes(running, telegram, model):
    model.expect("driver", "Any time.")
    async with running(ME, voice__tts__reply_mode="text") as user:
        for sound in (silence(3), tone(3)):
            telegram.send_voice(ME, recorded(sound))
        assert await replies(telegram, 2) == ["I heard nothing."] * 2
        assert user.person.messages.latest(9) == []

        telegram.send_voice(ME, voice_note("Thank you."))
        assert word_errors("thank you any time", " ".join((await replies(telegram, 4))[2:])) == 0


async def test_a_text_is_answered_while_a_recording_is_being_transcribed(running, telegram, model):
    model.expect("driver", "Hello.", "I see.")
    async with running(ME, voice__tts__reply_mode="text") as user:
        await user.app.transcriber.is_fetched()
        [whisper] = speech_processes()
        whisper.suspend()
        telegram.send_voice(ME, voice_note(SAID))
        telegram.say(ME, "hi")
        assert await replies(telegram, 1) == ["Hello."]

        whisper.resume()
        assert (await replies(telegram, 3))[2] == "I see."


async def test_another_language_is_detected_and_answered_in_text(running, telegram, model):
    model.expect("driver", "Qué bien.")
    async with running(ME):
        telegram.send_voice(
            ME, voice_note("Buenos días, mi hermana viene a mi casa mañana por la tarde.", "es")
        )
        notice, shown, reply = await replies(telegram, 3)

    assert ("doesn't speak" in notice, "Buenos días" in shown, reply) == (True, True, "Qué bien.")


async def test_the_models_give_their_memory_back_and_load_again(start):
    app = start(voice__idle_seconds=0.3).app
    for _ in range(2):
        note = await app.speaker.speak(app.speaker.script("Good morning."))
        assert word_errors("good morning", (await app.transcriber.transcribe(note.ogg)).text) == 0
        assert speech_processes()
        await until(lambda: not speech_processes())


async def test_a_killed_speech_process_costs_one_note(start):
    transcriber = start().app.transcriber
    hearing = asyncio.create_task(transcriber.transcribe(voice_note(SAID)))
    (await until(speech_processes))[0].kill()

    with pytest.raises(Problem, match="process ended"):
        await hearing
    assert "sister" in (await transcriber.transcribe(voice_note(SAID))).text


async def test_a_long_recording_keeps_its_start_and_its_end(start):
    text = f"Good morning. {SAID} {REPLY} " * 4 + "Good night, my friend."

    heard = await start().app.transcriber.transcribe(voice_note(text))

    assert heard.seconds > 35
    assert heard.text.startswith("Good morning")
    assert word_errors("good night my friend", " ".join(heard.text.split()[-4:])) == 0


@pytest.mark.parametrize(
    ("container", "codec"),
    [("mp3", "libmp3lame"), ("ipod", "aac"), ("wav", "pcm_s16le"), ("flac", "flac"), ("webm", "libopus")],
)
def test_the_usual_formats_are_read(container, codec):
    assert len(audio.decode(recorded(tone(2), container, codec), RATE)) == pytest.approx(2 * RATE, rel=0.1)


@pytest.mark.parametrize(
    ("damage", "seconds"),
    [
        (lambda mp3: mp3 + bytes(2000), 4),
        (lambda mp3: mp3 + mp3, 8),
        (lambda mp3: mp3[:3000] + bytes(300) + mp3[3300:], 4),
        (lambda mp3: mp3[: len(mp3) // 2], 2),
    ],
    ids=["padded", "joined", "glitch", "cut short"],
)
def test_a_blemish_costs_no_more_than_itself(damage, seconds):
    samples = audio.decode(damage(recorded(tone(4), "mp3", "libmp3lame")), RATE)

    assert len(samples) / RATE == pytest.approx(seconds, abs=0.5)


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(recorded(tone(1), "wav", "pcm_s16le"))

    with pytest.raises(Problem, match="not audio"):
        audio.decode(b"ffconcat version 1.0\nfile private.wav\n", RATE)


def test_the_command_line_speaks_and_transcribes(cli):
    folder = cli.home.root.parent
    paths = [cli("speak", REPLY).stdout.strip() for _ in range(2)]
    (folder / "film.mp4").write_bytes(recorded(speech(SAID), "mp4", "aac", filmed=True))

    assert paths == ["speech.ogg", "speech-2.ogg"]
    with av.open(io.BytesIO((folder / paths[0]).read_bytes())) as file:
        assert (file.format.name, file.streams.audio[0].codec.canonical_name) == ("ogg", "opus")
    assert word_errors(REPLY, cli("transcribe", paths[0]).stdout) <= 1
    heard = cli.json("transcribe", "film.mp4")
    assert (heard["language"], word_errors(SAID, heard["text"]) <= 1) == ("en", True)


@pytest.mark.parametrize(
    ("setting", "command", "cause"),
    [
        ({}, ["transcribe", "absent.ogg"], "No such file"),
        ({}, ["speak", "🎉"], "nothing in that"),
        ({}, ["speak", "hi", "--out", "a.mp3"], "a.ogg"),
        ({"voice.stt.model": "smal"}, ["transcribe", "note.ogg"], "no Whisper model"),
        ({"voice.stt.language": "xx"}, ["transcribe", "note.ogg"], "voice.stt.language"),
        ({"voice.tts.model": "kim"}, ["speak", "hi"], "no Piper voice"),
    ],
)
def test_the_command_line_names_what_is_wrong(cli, setting, command, cause):
    update_config(cli.home, setting)
    (cli.home.root.parent / "note.ogg").write_bytes(voice_note(SAID))

    assert cause in cli(*command, ok=False).stderr
