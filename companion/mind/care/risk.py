"""Judges whether a message shows a risk of self-harm, in this process and with no language model."""

from collections.abc import Sequence
from functools import lru_cache, partial

from companion.agent.substance import is_small_talk
from companion.llm.embeddings import Embedder
from companion.mind.care.classifier import classify
from companion.mind.care.patterns import Sign, matches


class Risk:
    def __init__(self, embedder: Embedder) -> None:
        self._classify = lru_cache(64)(partial(classify, embedder=embedder))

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
        if matches(sign, text):
            return True
        # A command must not wait for the embedder to load, and an idiom would mislead the classifier.
        is_exempt = text.startswith("/") or is_small_talk(text) or matches("harmless", text)
        return not is_exempt and sign in self._classify(text)
