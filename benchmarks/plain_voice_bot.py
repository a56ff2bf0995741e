"""The voice benchmark's baseline: the same libraries and models, at their defaults, one after another."""

import asyncio
import io
import sys
import wave

import av
from faster_whisper import WhisperModel
from piper_tts import PiperVoice
from telegram import Bot

import companion  # noqa: F401  Keeps litellm off the network.


def spoken(voice, text):
    recording, ogg = io.BytesIO(), io.BytesIO()
    with wave.open(recording, "wb") as wav:
        voice.synthesize_wav(text, wav)
    with av.open(io.BytesIO(recording.getvalue())) as source, av.open(ogg, "w", format="ogg") as note:
        stream = note.add_stream("libopus", 48_000, layout="mono")
        for frame in (*source.decode(audio=0), None):
            note.mux(stream.encode(frame))
    return ogg.getvalue()


async def main(telegram_url, token, model_url, whisper_folder, voice_file):
    import litellm

    whisper, voice, offset = WhisperModel(whisper_folder), PiperVoice.load(voice_file), None
    async with Bot(token, f"{telegram_url}/bot", f"{telegram_url}/file/bot") as bot:
        while True:
            for update in await bot.get_updates(offset, timeout=25):
                offset, chat = update.update_id + 1, update.message.chat_id
                note = await (await update.message.voice.get_file()).download_as_bytearray()
                heard = "".join(segment.text for segment in whisper.transcribe(io.BytesIO(note))[0])
                await bot.send_message(chat, heard)
                stream = await litellm.acompletion(
                    "openai/scripted",
                    [{"role": "user", "content": heard}],
                    api_base=model_url,
                    api_key="none",
                    stream=True,
                )
                reply = "".join([chunk.choices[0].delta.content or "" async for chunk in stream])
                await bot.send_voice(chat, spoken(voice, reply))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
