"""Text to speech, a sentence at a time, so that most of a note is ready when its last word is written."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from companion.core.config import TextToSpeech
from companion.core.errors import Problem
from companion.core.texts import Cause
from companion.voice import audio, piper, server
from companion.voice.child import Child
from companion.voice.models import language_of
from companion.voice.script import Script, script_of

KEPT_SECONDS = 60  # A sentence waits this long for its note.
PATIENCE_SECONDS = 45  # For a reply. A voice's first download may take longer.
AT_ONCE = 3  # Requests to a server.


class Speaker:
    def __init__(self, settings: TextToSpeech, idle_seconds: float, region: str | None) -> None:
        self.settings = settings
        self._region = region
        self._language = None if settings.api_base else language_of(settings.model)
        self._child = Child(idle_seconds)
        self._requests = asyncio.Semaphore(AT_ONCE)
        self._begun: dict[str, asyncio.Task[Any]] = {}

    def script(self, markdown: str) -> Script:
        from babel.core import get_global

        usual = get_global("likely_subtags").get(self._language or "")
        latin = "_Latn_" in usual if usual else None
        return script_of(markdown, self._region, discreet=bool(self.settings.api_base), latin=latin)

    def speaks(self, language: str | None) -> bool:
        return None in (language, self._language) or language == self._language

    def warm(self) -> None:
        if not self.settings.api_base and "" not in self._begun:
            self._keep("", self._child.call(piper.load, self.settings.model))

    def begin(self, sentences: list[str]) -> list[asyncio.Task[bytes]]:
        return [self._begun.get(each) or self._keep(each, self._record(each)) for each in sentences]

    async def speak(self, script: Script) -> audio.Note:
        if not script.sentences:
            raise Problem(Cause("nothing_to_say"))
        recordings = await asyncio.gather(*map(asyncio.shield, self.begin(script.sentences)))
        return await self._child.call(audio.join, recordings)

    async def speak_in_time(self, script: Script) -> audio.Note:
        try:
            return await asyncio.wait_for(self.speak(script), PATIENCE_SECONDS)
        except TimeoutError:
            raise Problem(Cause("voice_slow")) from None

    def close(self) -> None:
        self._child.close()

    async def _record(self, sentence: str) -> bytes:
        if not self.settings.api_base:
            return await self._child.call(piper.speak, sentence, self.settings.model)
        async with self._requests:
            return await server.speak(sentence, self.settings)

    def _keep(self, name: str, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        def expire(task: asyncio.Task[Any]) -> None:
            has_failed = task.cancelled() or task.exception()
            task.get_loop().call_later(0 if has_failed else KEPT_SECONDS, self._begun.pop, name)

        self._begun[name] = asyncio.create_task(work)
        self._begun[name].add_done_callback(expire)
        return self._begun[name]
