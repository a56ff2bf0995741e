"""Speech to text: here with Whisper, or on a server."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from companion.core.config import SpeechToText
from companion.core.errors import Problem
from companion.core.texts import Cause
from companion.voice import server
from companion.voice.child import Child
from companion.voice.models import whisper_folder

MAX_BYTES = 20 * 2**20


@dataclass(frozen=True)
class Transcript:
    text: str  # Empty if nobody speaks.
    language: str | None
    seconds: float


class Transcriber:
    def __init__(self, settings: SpeechToText, idle_seconds: float) -> None:
        self.settings = settings
        self._child = Child(idle_seconds)
        self._is_fetched = bool(settings.api_base)

    async def is_fetched(self) -> bool:
        self._is_fetched = self._is_fetched or await self._child.call(_is_fetched, self.settings.model)
        return self._is_fetched

    async def transcribe(
        self, content: bytes, before_download: Callable[[], Awaitable[object]] | None = None
    ) -> Transcript:
        if len(content) > MAX_BYTES:
            raise Problem(Cause("audio_bytes", limit=MAX_BYTES // 2**20))
        if before_download and not await self.is_fetched():
            await before_download()
        if not self.settings.api_base:
            return await self._child.call(_transcribe, content, self.settings)
        speech, seconds = await self._child.call(_speech_only, content)
        text = await server.transcribe(speech, self.settings) if speech else ""
        return Transcript(text, self.settings.language, seconds)

    def close(self) -> None:
        self._child.close()


# These run in the child, so that faster-whisper is never imported here.


def _is_fetched(name: str) -> bool:
    return whisper_folder(name, fetch=False) is not None


def _transcribe(content: bytes, settings: SpeechToText) -> Transcript:
    from companion.voice import whisper

    return Transcript(*whisper.transcribe(content, settings))


def _speech_only(content: bytes) -> tuple[bytes, float]:
    from companion.voice import whisper

    return whisper.speech_only(content)
