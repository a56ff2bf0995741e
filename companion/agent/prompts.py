"""Prompt files, looked up afresh on every use.

`$name` stands for a value. A line `<!-- user -->` or `<!-- assistant -->` starts a message in that
role, so a file can hold worked examples; the text before the first such line is the system message.
"""

import re
from functools import lru_cache
from pathlib import Path
from string import Template
from typing import Any

from companion.core.files import Resources, read_text
from companion.llm.prompt import Part

_ROLE = re.compile(r"^<!-- (user|assistant) -->$", re.MULTILINE)


class Prompts:
    def __init__(self, resources: Resources, **shared: object) -> None:
        self._resources = resources
        self._shared = shared

    def text(self, name: str, /, **values: object) -> str:
        return self._fill(self._read(name), values)

    def parts(self, name: str, /, **values: object) -> tuple[Part, ...]:
        # Split before filling, so that no value can start a message of its own.
        sections: list[Any] = ["system", *_ROLE.split(self._read(name))]
        return tuple(
            Part(role, self._fill(text, values))
            for role, text in zip(sections[::2], sections[1::2], strict=True)
        )

    def _read(self, name: str) -> str:
        saved = (file := self._resources.find(f"prompts/{name}.md")).stat()
        return _text_of(file, (saved.st_ctime_ns, saved.st_mtime_ns, saved.st_size))

    def _fill(self, template: str, values: dict[str, object]) -> str:
        return Template(template).safe_substitute(self._shared | values).strip()


@lru_cache(256)
def _text_of(file: Path, _version: object) -> str:
    return read_text(file)
