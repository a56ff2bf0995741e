"""faster-whisper, tuned for short notes. Only the child imports this."""

from functools import cache
from typing import Any

import numpy as np
import psutil
from faster_whisper import WhisperModel
from faster_whisper.vad import VadOptions, collect_chunks, get_speech_timestamps

from companion.core.config import SpeechToText
from companion.core.errors import Problem
from companion.voice import audio
from companion.voice.models import whisper_folder

RATE = 16_000
MAX_THREADS = 8
FRAMES_A_SECOND = 100
MIN_WINDOW, MARGIN = 15, 4  # In seconds.
DOUBTFUL_LOGPROB, REPETITIVE_RATIO = -0.6, 2.0

_TUNED = {"beam_size": 1, "condition_on_previous_text": False}
# Three beams add a tenth to its time, and win back most of the words that one loses in noise.
_SHORT = {"beam_size": 3, "temperature": 0, "without_timestamps": True}


class _Whisper(WhisperModel):  # type: ignore[misc]
    """Whisper pads every note to 30 seconds, and most of its time goes on that padding."""

    window: int | None = None  # In frames.
    language = ""

    def encode(self, features: Any) -> Any:
        return super().encode(features[..., : self.window])

    def get_prompt(self, tokenizer: Any, *arguments: Any, **options: Any) -> Any:
        self.language = tokenizer.language_code
        return super().get_prompt(tokenizer, *arguments, **options)


def transcribe(content: bytes, settings: SpeechToText) -> tuple[str, str | None, float]:
    """The words, their language, and the recording's length in seconds."""
    speech, seconds = _speech_in(content)
    if not len(speech):
        return "", None, seconds
    model = _load(settings)
    # `multilingual` detects the language as it goes; `language=None` would encode the sound a second time.
    detects = not settings.language and model.model.is_multilingual
    options = _TUNED | {"language": settings.language or "en", "multilingual": detects}
    segments = []
    if (window := max(MIN_WINDOW, len(speech) // RATE + MARGIN)) < 30 - MARGIN:
        model.window = window * FRAMES_A_SECOND
        segments = list(model.transcribe(speech, **options | _SHORT)[0])
    if not segments or any(map(_is_doubtful, segments)):
        model.window = None
        segments = list(model.transcribe(speech, **options)[0])
    return "".join(segment.text for segment in segments).strip(), model.language, seconds


def speech_only(content: bytes) -> tuple[bytes, float]:
    """For a server: as OGG, with no picture, tags or silence. Empty if nobody speaks."""
    speech, seconds = _speech_in(content)
    return audio.encode(speech, RATE).ogg if len(speech) else b"", seconds


def _speech_in(content: bytes) -> tuple[audio.Samples, float]:
    """Given silence, Whisper makes words up."""
    samples = audio.decode(content, RATE)
    chunks, _ = collect_chunks(samples, get_speech_timestamps(samples, VadOptions()))
    return np.concatenate(chunks), len(samples) / RATE


def _is_doubtful(segment: Any) -> bool:
    return bool(segment.avg_logprob < DOUBTFUL_LOGPROB or segment.compression_ratio > REPETITIVE_RATIO)


@cache
def _load(settings: SpeechToText) -> _Whisper:
    cores = max(psutil.cpu_count(logical=False) or 1, min(2, psutil.cpu_count() or 1))
    model = _Whisper(
        str(whisper_folder(settings.model)),
        settings.device,
        compute_type="int8" if settings.device == "cpu" else "auto",
        cpu_threads=settings.threads or min(cores, MAX_THREADS),
    )
    if settings.language and settings.language not in model.supported_languages:
        raise Problem(
            f"{settings.model} knows no language `{settings.language}`. Check `voice.stt.language`."
        )
    return model
