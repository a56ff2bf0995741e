"""A model that runs in this process, through mistralrs."""

import asyncio
import json
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from companion.core.config import ModelSpec
from companion.core.errors import Problem
from companion.core.system import give_back_memory
from companion.core.texts import Cause
from companion.llm.backends import Backend, Progress
from companion.llm.errors import ModelUnavailable, PromptTooLong
from companion.llm.prompt import Answer, Part, Request, Usage
from companion.llm.weights import ensure_converted

CACHE_BYTES = 3 * 2**30
_UNLOAD_SECONDS = 2
_TICK_SECONDS = 0.25
# One request at a time: two would only share the same cores, and a turn would wait for both.
_ENGINE = ThreadPoolExecutor(max_workers=1, thread_name_prefix="embedded-model")


@dataclass(frozen=True)
class _Loaded:
    runner: Any
    limit: int  # Of this process's memory, in bytes.


_loaded: dict[str, _Loaded] = {}


def runner(name: str) -> Any:
    """On a CPU, mistralrs never drops a cached prompt, of 100 MB or more. So it is loaded afresh."""
    import psutil

    memory = psutil.Process().memory_info
    if name in _loaded and memory().rss > _loaded[name].limit:
        del _loaded[name]
        time.sleep(_UNLOAD_SECONDS)  # The engine frees its memory in a thread of its own.
        give_back_memory()
    if name not in _loaded:
        _loaded[name] = _Loaded(
            _load(name), memory().rss + min(CACHE_BYTES, psutil.virtual_memory().available // 2)
        )
    return _loaded[name].runner


def _load(name: str) -> Any:
    folder = ensure_converted(name)
    os.environ["RUST_LOG"] = "off"
    from mistralrs import Runner, Which

    which: Any = Which.Plain(model_id=str(folder), from_uqff=sorted(map(str, folder.glob("*.uqff"))))
    try:
        return Runner(which=which, token_source="none", prefix_cache_n=8)
    except ValueError as error:
        raise Problem(Cause("model_unloadable", model=name, error=error, folder=folder)) from error


class Embedded(Backend):
    """Background work yields to turns, in this process or another.

    A turn keeps touching a marker file. Background work starts only once the marker has been still
    for a while, and drops what it was writing if the marker moves.
    """

    def __init__(self, spec: ModelSpec, turn_marker: Path, quiet_seconds: float) -> None:
        super().__init__(spec, window=4096, patience=600)
        self.has_tools = False  # Models this small call tools wrongly more often than rightly.
        self.is_small = spec.small is not False
        # This family takes notes inside a user's message for the user's own words, and echoes them.
        self.takes_late_system = "SmolLM" in spec.name
        self._marker = turn_marker
        self._quiet_seconds = quiet_seconds
        self._loaded = False

    async def prepare(self) -> None:
        if not self._loaded:
            try:
                await asyncio.wrap_future(_ENGINE.submit(runner, self.spec.name))
            except Problem as error:
                raise ModelUnavailable(str(error)) from error
            self._loaded = True

    async def warm(self, request: Request) -> None:
        opening = replace(request, parts=(*request.parts, Part("user", ".")))
        await self._run(opening, Answer(), lambda: None, max_tokens=1)

    async def generate(self, request: Request, answer: Answer, progress: Progress) -> None:
        while True:
            while (
                request.background and await asyncio.to_thread(self._seconds_since_turn) < self._quiet_seconds
            ):
                progress()
                await asyncio.sleep(_TICK_SECONDS)
            if await self._run(request, answer, progress, self.answer_tokens):
                return
            answer.text = ""

    async def _run(self, request: Request, answer: Answer, progress: Progress, max_tokens: int) -> bool:
        """False if it gave way to a turn."""
        loop = asyncio.get_running_loop()
        abandoned = threading.Event()
        started = time.time()

        def add(text: str) -> None:
            if not abandoned.is_set():
                answer.text += text
                progress()

        def must_stop() -> bool:
            return abandoned.is_set() or (
                request.background and self._seconds_since_turn() < time.time() - started
            )

        task: Future[Usage | None] = _ENGINE.submit(
            self._write, request, max_tokens, lambda text: loop.call_soon_threadsafe(add, text), must_stop
        )
        writing = asyncio.wrap_future(task)
        try:
            while not writing.done():
                if not request.background:
                    await asyncio.to_thread(self._marker.touch)
                await asyncio.wait([writing], timeout=_TICK_SECONDS)
        finally:
            abandoned.set()
            writing.cancel()
        usage = writing.result()
        answer.usage = usage or answer.usage
        return usage is not None

    def _write(
        self, request: Request, max_tokens: int, emit: Callable[[str], object], must_stop: Callable[[], bool]
    ) -> Usage | None:
        from mistralrs import ChatCompletionRequest

        settings: dict[str, Any] = {"temperature": 0.3, "top_p": 0.9, "frequency_penalty": 0.2}
        if request.schema:
            settings = {
                "temperature": 0.0,
                "grammar_type": "json_schema",
                "grammar": json.dumps(request.schema | _COMPACT),
            }
        limit = {"max_tokens": min(max_tokens, self.spec.options.get("max_tokens", max_tokens))}
        messages = [{"role": str(part.role), "content": part.text} for part in request.parts]
        try:
            asked = ChatCompletionRequest(
                messages, "default", stream=True, **settings | self.spec.options | limit
            )
            # Leaving this loop drops the stream, which stops the engine.
            for chunk in () if must_stop() else runner(self.spec.name).send_chat_completion_request(asked):
                if must_stop():
                    break
                emit(chunk.choices[0].delta.content or "")
                if chunk.usage:
                    return Usage(chunk.usage.prompt_tokens, 0, chunk.usage.completion_tokens)
        except (ValueError, TypeError) as error:
            failure = PromptTooLong if "sequence length" in str(error) else ModelUnavailable
            raise failure(f"{self.spec.model} failed ({error}).") from error
        if not must_stop():
            raise ModelUnavailable(Cause("model_broke_off", model=self.spec.model))
        return None

    def _seconds_since_turn(self) -> float:
        return abs(time.time() - self._marker.stat().st_mtime) if self._marker.exists() else float("inf")


# Left free, a small model spends half its tokens on indentation.
_COMPACT = {"x-guidance": {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}}
