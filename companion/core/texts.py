"""The fixed texts of the chat, from one catalogue file for each language."""

import re
import tomllib
from pathlib import Path

_LOCALES = Path(__file__).parent / "locales"
_MARKUP = re.compile(r"[\\`*_\[\]<>~|&$]")


def languages() -> list[str]:
    return sorted(file.stem for file in _LOCALES.glob("*.toml"))


class Texts:
    """English stands in for whatever a language lacks."""

    def __init__(self, language: str) -> None:
        self._texts: dict[str, str] = {}
        for name in ("en", language.lower().replace("_", "-").split("-")[0]):
            if name in languages():
                self.language = name
                self._texts |= tomllib.loads((_LOCALES / f"{name}.toml").read_text(encoding="utf-8"))

    def __call__(self, key: str, /, **values: object) -> str:
        return self._texts[key].format(**values)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def literal(text: str) -> str:
    """As Markdown that shows just these characters."""
    return _MARKUP.sub(r"\\\g<0>", text)


def unmarked(markdown: str) -> str:
    """Of our own texts, whose only marks are bold and escapes."""
    return re.sub(r"\\(\W|_)|\*\*", r"\1", markdown)
