"""What a text's own form says about its worth to a search, whatever the question. Noted once, at indexing."""

import re
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from companion.core.messages import Origin
from companion.memory.words import terms

LATELY = 100  # Texts.

_NAME = re.compile(r"""[a-z] ["“]?[A-Z][a-z]{2}""")
_TIME_WORD = re.compile(
    r"(?i)\b(?:\w+day|tonight|tomorrow|ago|last|next|recently|since|week|weekend|month|years?|20\d\d)\b"
)


class Traits(NamedTuple):
    """Each fits a byte."""

    length: int  # In meaningful words.
    fresh: int  # How many of those had not come up lately.
    has_name: int
    has_time: int
    asks: int
    ends_asking: int
    is_own: int  # The user's own words.
    is_reply: int


class Reader:
    """Takes texts in order, and remembers the words of the last few."""

    def __init__(self, earlier: Iterable[str]) -> None:
        self._lately = deque((set(terms(text)) for text in earlier), maxlen=LATELY)

    def read(self, text: str, origin: str) -> Traits:
        said = set(terms(text))
        fresh = said.difference(*self._lately)
        self._lately.append(said)
        return Traits(
            min(len(said), 255),
            min(len(fresh), 255),
            bool(_NAME.search(text)),
            bool(_TIME_WORD.search(text)),
            any(mark in text for mark in "?؟？"),
            text.endswith(("?", "؟", "？")),
            origin == Origin.USER,
            origin == Origin.COMPANION,
        )
