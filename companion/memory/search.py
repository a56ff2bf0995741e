"""One search over facts and past messages, by keyword and by meaning."""

import logging
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal
from zoneinfo import ZoneInfo

from companion.core.db import Database
from companion.core.messages import Messages, Origin, messages
from companion.llm.embeddings import Embedder
from companion.llm.errors import ModelUnavailable
from companion.llm.identifiers import clip
from companion.memory.facts import Facts, facts
from companion.memory.index import Index
from companion.memory.words import terms

if TYPE_CHECKING:
    from companion.llm.embeddings import Vectors

log = logging.getLogger(__name__)

HitKind = Literal["fact", "message", "document"]

EXCERPT_CHARS = 400
QUERY_CHARS = 1000
QUERY_TERMS = 32
CANDIDATES = 100
KEYWORD_WEIGHT = 0.35
MIN_COSINE = 0.25  # Below this, and with no word in common, a text is unrelated.
FACT_BONUS = 0.1  # A fact says in a line what its message says in several.


@dataclass(frozen=True)
class Hit:
    kind: HitKind
    number: int
    text: str
    time: datetime
    score: float
    origin: str = Origin.USER
    source_id: str | None = None

    @property
    def id(self) -> str:
        return f"{self.kind[0]}{self.number}"

    @property
    def excerpt(self) -> str:
        return " ".join(clip(self.text, EXCERPT_CHARS).split())

    def as_json(self, zone: ZoneInfo) -> dict[str, object]:
        return {
            "id": self.id,
            "kind": self.kind,
            "text": self.text,
            "time": self.time.astimezone(zone).isoformat(timespec="seconds"),
            "source_id": self.source_id,
            "score": round(self.score, 4),
        }


class Search:
    def __init__(self, db: Database, embedder: Embedder) -> None:
        self._embedder = embedder
        self._facts = Facts(db)
        self._messages = Messages(db)
        self._indexes: dict[HitKind, Index] = {
            "fact": Index(db, facts, embedder),
            "message": Index(db, messages, embedder),
        }

    def add_words(self) -> None:
        for index in self._indexes.values():
            index.add_words()

    def add_vectors(self) -> bool:
        """Embed a few more texts; False once there are none left."""
        return any(index.add_vectors() for index in self._indexes.values())

    def lacks_vectors(self) -> bool:
        return any(index.lacks_vectors() for index in self._indexes.values())

    def check(self) -> str:
        """Load the embedder, and return its name. Raises ModelUnavailable."""
        self._embedder.embed(["hello"], "document")
        return self._embedder.name

    def find(
        self,
        query: str,
        limit: int,
        kind: HitKind | None,
        as_of: datetime | None,
        skip_messages: Collection[int],
    ) -> list[Hit]:
        query = clip(query, QUERY_CHARS)
        indexes = {name: index for name, index in self._indexes.items() if kind in (None, name)}
        comparable = [index for index in indexes.values() if index.has_vectors()]
        vector = self._embed(query) if comparable and query.strip() else None
        hits: list[Hit] = []
        for name, index in indexes.items():
            scores = _scores(index, query, vector if index in comparable else None, max(limit, CANDIDATES))
            if name == "fact":
                hits += self._fact_hits(scores, as_of)
            else:
                hits += self._message_hits(
                    {i: s for i, s in scores.items() if i not in skip_messages}, as_of, limit
                )
        return sorted(hits, key=lambda hit: (hit.score, hit.time), reverse=True)[:limit]

    def _embed(self, query: str) -> "Vectors | None":
        try:
            vector: Vectors = self._embedder.embed([query], "query")[0]
        except ModelUnavailable as problem:
            log.warning("Searching by keyword only: %s", problem)
            return None
        return vector

    def _fact_hits(self, scores: dict[int, float], as_of: datetime | None) -> Iterator[Hit]:
        for fact in self._facts.get(scores):
            if fact.scope == "user" and fact.holds_at(as_of):
                yield Hit("fact", fact.id, fact.text, fact.since, scores[fact.id] + FACT_BONUS)

    def _message_hits(self, scores: dict[int, float], as_of: datetime | None, limit: int) -> Iterator[Hit]:
        best = sorted(scores, key=lambda i: (scores[i], i), reverse=True)
        for found in self._messages.get(best if as_of else best[:limit]):
            if as_of is None or found.time <= as_of:
                yield Hit(
                    "message",
                    found.id,
                    found.text,
                    found.time,
                    scores[found.id],
                    found.origin,
                    found.source_id,
                )


def _scores(index: Index, query: str, vector: "Vectors | None", candidates: int) -> dict[int, float]:
    """A weighted sum of both scores, which ranks better than merging the two orders."""
    keyword = index.matching(terms(query)[:QUERY_TERMS], candidates)
    cosine = {} if vector is None else index.nearest(vector, also=keyword)
    best = max(keyword.values(), default=0) or 1
    return {
        row: KEYWORD_WEIGHT * keyword.get(row, 0) / best + (1 - KEYWORD_WEIGHT) * max(0, cosine.get(row, 0))
        for row in keyword.keys() | cosine.keys()
        if row in keyword or cosine[row] >= MIN_COSINE
    }
