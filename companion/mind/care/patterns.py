"""Looks for signs in a text, by the patterns in `signs/`."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import regex

from companion.memory.words import fold

Sign = Literal[
    "plain", "veiled", "distress", "harmless", "are_you_human", "goodbye", "harmful", "claims_to_be_human"
]  # fmt: skip

SIGNS = Path(__file__).parent / "signs"
_SCRIPTS = {"en": re.compile("[a-z]"), "ar": re.compile("[\u0621-\u064a]")}
_GAP = r"(?:\w+ ){0,3}?"
_TOKEN = regex.compile(r"\w+|(?<stop>[.!?؟;\n])")


@lru_cache(256)
def matches(sign: Sign, text: str) -> bool:
    """Each turn asks again about the last few messages."""
    plain = flattened(text)
    for language in (language for language, script in _SCRIPTS.items() if script.search(plain)):
        rest = _pattern(language, "harmless").sub(" . ", plain) if sign in ("plain", "veiled") else plain
        if _pattern(language, sign).search(rest):
            return True
    return False


@lru_cache(64)  # Each sign is looked for in turn.
def flattened(text: str) -> str:
    """Words and full stops, with one space between them."""
    tokens = _TOKEN.finditer(regex.sub(r"['’‘`\p{Cf}]", "", fold(text)))
    return f" . {' '.join('.' if token['stop'] else token[0] for token in tokens)} . "


@cache
def _pattern(language: str, sign: Sign) -> re.Pattern[str]:
    signs = tomllib.loads((SIGNS / f"{language}.toml").read_text(encoding="utf-8"))
    either = re.sub(r"<(\w+)>", lambda part: f"(?:{signs['parts'][part[1]]})", "|".join(signs[sign]))
    return re.compile(f" (?:{fold(either).replace('~', _GAP)})(?= )")
