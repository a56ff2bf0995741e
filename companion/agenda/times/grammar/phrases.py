"""Finds the phrases in a row of tokens, taking the longest wherever several begin."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from companion.agenda.times.notation import PLAIN, line_of, pattern
from companion.agenda.times.parts import Parts


class Doubtful(NamedTuple):
    """The meaning of words that an errand might use too: sun, morning, weekly, 3/4."""

    parts: Parts


Meaning = Callable[..., Parts | Doubtful | None]  # Of the named groups. None if they are no time after all.


class Form(NamedTuple):
    pattern: re.Pattern[str]
    meaning: Meaning
    is_for_moving: bool


class Forms:
    def __init__(self) -> None:
        self.all: list[Form] = []

    def __call__(self, notation: str, *, is_for_moving: bool = False) -> Callable[[Meaning], Meaning]:
        def add(meaning: Meaning) -> Meaning:
            self.all.append(Form(pattern(notation), meaning, is_for_moving))
            return meaning

        return add


class Phrase(NamedTuple):
    start: int  # In tokens.
    end: int
    parts: Parts
    is_doubtful: bool


def phrases_in(glosses: list[str], forms: list[Form]) -> Iterator[Phrase]:
    line = line_of(glosses)
    offsets = [0, *accumulate(len(gloss) + 1 for gloss in glosses)]
    at = 0
    while at < len(glosses):
        if glosses[at] not in PLAIN and (longest := _longest(line, offsets[at], forms)):
            end, meant = bisect_left(offsets, longest[0]), longest[1]
            parts = meant.parts if isinstance(meant, Doubtful) else meant
            yield Phrase(at, end, parts, is_doubtful=parts is not meant)
            at = end
        else:
            at += 1


def _longest(line: str, offset: int, forms: list[Form]) -> tuple[int, Parts | Doubtful] | None:
    matches = [(found, form) for form in forms if (found := form.pattern.match(line, offset))]
    for found, form in sorted(matches, key=lambda match: -match[0].end()):
        if meant := form.meaning(**{name: words.strip() for name, words in found.groupdict("").items()}):
            return found.end(), meant
    return None
