"""Piper. Only the child calls this."""

import io
import wave
from functools import cache
from typing import TYPE_CHECKING

from companion.core.home import model_cache
from companion.voice.models import piper_file

if TYPE_CHECKING:
    from piper_tts import PiperVoice


def speak(sentence: str, name: str) -> bytes:
    """As WAV."""
    voice, recording = _voice(name), io.BytesIO()
    with wave.open(recording, "wb") as wav:
        voice.synthesize_wav(sentence.replace("[", " "), wav)  # It takes [[this]] for phonemes.
    return recording.getvalue()


def load(name: str) -> None:
    import av  # noqa: F401  The note will need it.

    _voice(name)


@cache
def _voice(name: str) -> "PiperVoice":
    from piper_tts import PiperVoice

    return PiperVoice.load(str(piper_file(name)), download_dir=model_cache())
