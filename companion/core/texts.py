"""The fixed texts of the chat, from one catalogue file for each language."""

import tomllib
from pathlib import Path

_LOCALES = Path(__file__).parent / "locales"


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
