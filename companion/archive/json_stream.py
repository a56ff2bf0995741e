"""Walks through JSON of any size, one value at a time."""

from collections.abc import Iterator
from typing import IO, Any

import ijson

from companion.core.errors import Problem

MAX_DEPTH = 100
# The C parser gives up on the whole file at half an emoji. This one still reads 14 MB a second.
_PARSER = ijson.get_backend("python")


class JsonStream:
    """Each key or item that is yielded must be followed by one call that takes its value."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._events: Iterator[tuple[str, Any]] = _PARSER.basic_parse(stream, use_float=True)
        self._held: list[tuple[str, Any]] = []

    def keys(self) -> Iterator[str]:
        self._open("start_map")
        while (event := self._next())[0] != "end_map":
            yield event[1]

    def items(self) -> Iterator[int]:
        """Numbered from 1."""
        self._open("start_array")
        number = 0
        while (event := self._next())[0] != "end_array":
            self._held.append(event)
            yield (number := number + 1)

    def value(self) -> Any:
        builder = ijson.ObjectBuilder()
        for event in self._events_of_value():
            builder.event(*event)
        return builder.value

    def skip(self) -> None:
        for _ in self._events_of_value():
            pass

    def _events_of_value(self) -> Iterator[tuple[str, Any]]:
        depth = 0
        while True:
            yield (event := self._next())
            depth += event[0].startswith("start_") - event[0].startswith("end_")
            if depth > MAX_DEPTH:
                raise Problem(f"its JSON is nested over {MAX_DEPTH} deep, which no export is.")
            if not depth:
                return

    def _open(self, kind: str) -> None:
        if self._next()[0] != kind:
            raise Problem("its JSON does not have the shape of a chat export.")

    def _next(self) -> tuple[str, Any]:
        return self._held.pop() if self._held else next(self._events)
