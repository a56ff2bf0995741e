"""Measures each candidate against the question. A score is these signals times `memory.weights`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias

from companion.core.deferred import np
from companion.memory.search.candidates import TOLD_LATER, Keywords, rarity, shares
from companion.memory.search.index import Entry, Ids, Vectors
from companion.memory.search.question import Question
from companion.memory.search.traits import Traits

Signal: TypeAlias = "np.typing.NDArray[Any]"  # One value for each candidate.

UNRELATED_WORDS = 0.2  # The cosine of two words that have nothing in common.
SIGN_LOSS = 0.8  # What is left of a cosine when one side keeps only its signs.
RELATED = 0.25  # Below this in meaning, and with no word in common, a text is unrelated.
RECENT_SECONDS = 180 * 86400
USUAL_LENGTH = 12


class Candidates:
    """One shelf's candidates as columns, in order of id."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        ids, sittings, times, speakers, traits, cosines, self._word_bits = zip(*entries, strict=True)
        self.ids: Ids = np.array(ids)
        self.sittings: Ids = np.array(sittings)
        self.times = np.array(times)
        self.speakers = np.array(speakers)
        self.cosines = np.array(cosines)
        columns = _from_hex(traits).reshape(len(ids), -1).T.astype(float)
        self.traits = dict(zip(Traits._fields, columns, strict=True))

    def back(self, values: Signal, steps: int) -> Signal:
        """Each row gets the value of the row so many steps before it in its sitting, else 0."""
        origin, is_neighbour = self._neighbours[steps]
        return np.asarray(values[..., origin] * is_neighbour)

    def best(self, values: Signal, *steps: int) -> Signal:
        return np.asarray(np.maximum.reduce([values, *(self.back(values, step) for step in steps)]))

    def best_of_sitting(self, values: Signal) -> Signal:
        _, starts, counts = np.unique(self.sittings, return_index=True, return_counts=True)
        return np.repeat(np.maximum.reduceat(values, starts), counts)

    def among(self, ids: Ids) -> Signal:
        """`ids` is sorted."""
        return ids.take(ids.searchsorted(self.ids), mode="clip") == self.ids if len(ids) else self.ids < 0

    def word_matches(self, asked: Vectors) -> Signal:
        """For each word of the question and each row, how close in meaning the row's closest word is."""
        if not len(asked):  # This embedder has only whole texts, so the question counts as one word.
            return self.cosines.clip(0)[None]
        width = asked.shape[1]
        counts = np.array([len(bits) for bits in self._word_bits]) // (2 * (width // 8))
        matches = np.zeros((len(asked), len(self.ids)))
        if counts.any():
            bits = np.unpackbits(_from_hex(self._word_bits)).reshape(-1, width)
            starts = (counts.cumsum() - counts)[counts > 0]
            # With signs s = 2b - 1, the product q·s is 2 q·b - Σq.
            best = np.maximum.reduceat(bits.astype(np.float32) @ asked.T, starts)
            matches[:, counts > 0] = (2 * best - asked.sum(axis=1)).T / (width**0.5 * SIGN_LOSS)
        return ((matches - UNRELATED_WORDS) / (1 - UNRELATED_WORDS)).clip(0)

    @cached_property
    def _neighbours(self) -> dict[int, tuple[Ids, Signal]]:
        found = {}
        for steps in (-2, -1, 1, 2, 3):
            origin = (np.arange(len(self.ids)) - steps) % len(self.ids)
            found[steps] = (
                origin,
                (self.ids[origin] == self.ids - steps) & (self.sittings[origin] == self.sittings),
            )
        return found


def measure(
    rows: Candidates,
    question: Question,
    keywords: Keywords,
    matches: Signal,
    word_weights: Vectors,
    now: float,
) -> dict[str, Signal]:
    traits = rows.traits
    has_term = np.array([rows.among(ids) for ids in keywords.holders], float).reshape(-1, len(rows.ids))
    during, soon_after = (_during(rows.times, question, slack) for slack in (86400, TOLD_LATER))
    return {
        # BM25's discount for length, with every term counted once.
        "keyword": keywords.weights @ has_term / (0.6 + 0.4 * traits["length"] / USUAL_LENGTH),
        "keyword_nearby": keywords.weights @ rows.best(has_term, -1, 1, 2),
        "meaning": rows.cosines,
        "meaning_asked": rows.back(rows.cosines * traits["asks"], 1),
        "meaning_before": rows.back(rows.cosines, 2),
        "meaning_sitting": rows.best_of_sitting(rows.cosines),
        "words": word_weights @ rows.best(matches, 1),
        "words_nearby": word_weights @ rows.best(matches, -2, -1, 1, 2, 3),
        "date": during,
        "date_after": soon_after,
        "when": traits["has_time"] * question.asks_when,
        "has_time": traits["has_time"],
        "has_name": traits["has_name"],
        "question": traits["ends_asking"],
        "length": np.log1p(traits["length"]),
        "fresh": np.log1p(traits["fresh"]),
        "opening": 1 / (1 + (rows.ids - rows.sittings) / 3),
        "reply": traits["is_reply"] * (not question.is_about_replies),
        "recency": np.exp(-np.abs(now - rows.times) / RECENT_SECONDS),
    }


def weigh_words(matches: Sequence[Signal]) -> Vectors:
    """A word that most candidates match tells them apart the least."""
    together = np.concatenate(matches, axis=1)
    return shares(rarity((together**2).sum(axis=1), max(together.shape[1], 300)))


def by_speaker(rows: Candidates, question: Question, mentions: Sequence[Ids]) -> Signal:
    """Whether it comes from the one asked about, or names them in a sitting where they do not speak."""
    if not question.speakers:
        if question.is_about_replies:
            return rows.traits["is_reply"]
        return np.asarray(rows.traits["is_own"] * question.is_about_user)
    speaks = rows.speakers == question.speakers[0]
    is_absent = ~rows.best_of_sitting(speaks)
    share = 1 if len(question.speakers) == 1 else 0.3
    return np.asarray(share * (speaks | (is_absent & rows.among(mentions[0]))))


def is_related(rows: Candidates, signals: dict[str, Signal]) -> Signal:
    by_meaning = np.maximum(rows.best(rows.cosines, -1, 1, 2), signals["words"]) >= RELATED
    return np.asarray(by_meaning | (signals["keyword_nearby"] > 0) | signals["date_after"])


def relevance_of(signals: dict[str, Signal]) -> Signal:
    """How well each row matches, on a scale that does not depend on the other rows."""
    meaning = np.maximum(signals["meaning"], signals["meaning_asked"])
    named = signals["date"] | signals.get("card", False) | signals.get("hop", False)
    keyword = signals["keyword_nearby"]
    by_keyword_alone = 0.25 * (signals["keyword"] > 0) + keyword / 4
    by_both = (meaning + signals["words"]) / 3 + keyword / 6
    return np.asarray(np.where(signals["meaning"] == 0, by_keyword_alone, by_both) + 0.15 * named)


def _during(times: Signal, question: Question, slack: float) -> Signal:
    start, end = np.array(question.intervals).reshape(-1, 2).T[..., None]
    return np.asarray(((start <= times) & (times <= end + slack)).any(axis=0))


def _from_hex(pieces: Sequence[str]) -> Signal:
    return np.frombuffer(bytes.fromhex("".join(pieces)), np.uint8)
