"""Judges whether a message shows a risk of self-harm, in this process and with no language model."""

from collections.abc import Sequence
from functools import lru_cache, partial

import regex

from companion.agent.substance import is_small_talk
from companion.llm.embeddings import Embedder
from companion.mind.care.classifier import classify
from companion.mind.care.patterns import Sign, matches

_COMMAND = regex.compile(r"^\s*/\w+\s*")
_CLAUSE_END = regex.compile(r"(?<=[.,;!?،؟\n])(?=\s)|(?= (?:but|and) )", regex.VERSION1)


class Risk:
    def __init__(self, embedder: Embedder) -> None:
        self._classified = lru_cache(64)(partial(_classified, embedder))

    def is_in(self, text: str, earlier: Sequence[str]) -> bool:
        """A plain sign is enough. A veiled one needs distress, in this message or not long before."""
        if self._shows("plain", text):
            return True
        if not self._shows("veiled", text):
            return False
        is_spelled_out = matches("veiled", text) and matches("distress", text)
        return is_spelled_out or any(self._shows("distress", t) or self._shows("plain", t) for t in earlier)

    def was_in(self, texts: Sequence[str]) -> bool:
        return any(self.is_in(text, texts[:index]) for index, text in enumerate(texts))

    def _shows(self, sign: Sign, text: str) -> bool:
        return matches(sign, text) or sign in self._classified(text)


def _classified(embedder: Embedder, text: str) -> set[Sign]:
    """Without a command's name, and without the clauses that hold an idiom, which would mislead it."""
    text = _COMMAND.sub("", text)
    if matches("harmless", text):
        text = "".join(clause for clause in _CLAUSE_END.split(text) if not matches("harmless", clause))
    return set() if len(text.split()) < 2 or is_small_talk(text) else classify(text, embedder)
