"""The words of every language, each with its gloss: its meaning in the one language of the grammar."""

import re
import tomllib
import unicodedata
from pathlib import Path
from pkgutil import get_data

_LANGUAGES = {
    file.stem: tomllib.loads(file.read_text(encoding="utf-8"))
    for file in sorted(Path(__file__).with_name("words").glob("*.toml"))
}
_UNWRITTEN = [*range(0x300, 0x370), *range(0x64B, 0x660), 0x670, 0x640]  # Accents, vowel signs, tatweel.
_SAME = dict.fromkeys(_UNWRITTEN, "") | dict(zip(map(ord, "ةىیکٱ"), "هييكا", strict=True))
_CONTINENTS = ("Africa/", "America/", "Asia/", "Australia/", "Europe/")  # Islands have names such as Wake.
_ZONES = (get_data("tzdata", "zones") or b"").decode().split()


def fold(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKD", text).casefold().translate(_SAME)


def _glosses() -> dict[str, str]:
    cities = (zone for zone in _ZONES if zone.startswith(_CONTINENTS))
    return (
        {zone.rpartition("/")[2].replace("_", " ").lower(): f"@{zone}" for zone in cities}
        | {zone.lower(): f"@{zone} time" for zone in _ZONES if "/" in zone}
        | {
            spelling: gloss
            for language in _LANGUAGES.values()
            for gloss, spellings in language["words"].items()
            for spelling in re.split(r",\s+", fold(spellings))
        }
    )


def _slips(word: str) -> set[str]:
    """Two words are one slip apart if they share one of these."""
    return {word[:i] + word[i + 1 :] for i in range(len(word) + 1)}


GLOSSES = _glosses()
OPENINGS = {spelling.rsplit(" ", n)[0] for spelling in GLOSSES for n in range(1, spelling.count(" ") + 1)}
NAMES = {name for language in _LANGUAGES.values() for name in language.get("names", [])}
_PREFIXES = [item for language in _LANGUAGES.values() for item in language.get("prefixes", {}).items()]
_MISTYPED = {
    slip
    for language in _LANGUAGES.values()
    for word in fold(language["often_mistyped"]).split()
    for slip in _slips(word)
}


def unprefixed(word: str) -> list[tuple[str, str]]:
    """Each way to read it as a prefix's gloss and a word, beginning with no prefix at all."""
    return [("", word)] + [
        (gloss, swallowed + word.removeprefix(prefix))
        for prefix, (gloss, swallowed) in _PREFIXES
        if word.startswith(prefix) and len(word) > len(prefix) + 1
    ]


def is_mistyped(word: str) -> bool:
    return 5 <= len(word) <= 12 and not _MISTYPED.isdisjoint(_slips(word))


def repeats_in(language: str, frequency: str) -> str:
    return str(_LANGUAGES[language]["repeats"][frequency])
