"""Runs a search from end to end, and keeps its indexes."""

from __future__ import annotations

import json
import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from companion.core.clock import Clock
from companion.core.db import LISTED, Database, Instant, Mended
from companion.core.deferred import np
from companion.core.messages import Messages, Origin
from companion.llm.errors import ModelUnavailable
from companion.memory.documents import Documents
from companion.memory.facts import (
    BELIEVED,
    CURRENT,
    OF_A_PROJECT,
    Fact,
    Facts,
    as_said,
    facts,
    holding_at,
    sources,
)
from companion.memory.graph import Graph
from companion.memory.scopes import PRIVATE
from companion.memory.search.candidates import Keywords, closest, gather, weigh_terms
from companion.memory.search.hit import Hit
from companion.memory.search.index import Fence, Ids, Index, Vectors, ids_in, telling_words
from companion.memory.search.keywords_only import Embedder
from companion.memory.search.question import Question, read_question
from companion.memory.search.shelves import VIEWS, Shelf
from companion.memory.search.signals import (
    Candidates,
    Signal,
    by_speaker,
    is_related,
    measure,
    relevance_of,
    weigh_words,
)
from companion.memory.sensitive import sounds_sensitive
from companion.memory.words import words

if TYPE_CHECKING:
    from companion.llm.embeddings import Meaning

log = logging.getLogger(__name__)

QUERY_WORDS = 16
FEWEST_ROWS = 300  # Among a handful of facts, every word that occurs at all would seem common.

_FACT_IDS = sa.select(sa.func.group_concat(facts.c.id))
_APART = _FACT_IDS.where(OF_A_PROJECT)
_ORIGINS = {"user": Origin.USER, "self": Origin.COMPANION}  # Another assistant may have written the rest.
# Messages whose facts have all ended, or been taken back.
_OUTDATED = (
    sa.select(sources.c.message_id)
    .join(facts)
    .where(sources.c.message_id.in_(LISTED), facts.c.recorded_at.is_not(None))
    .group_by(sources.c.message_id)
    .having(sa.func.max(CURRENT) == 0)
)

_AS_OF = sa.bindparam("as_of", type_=Instant)
_IMPORTANCE = sa.select(sa.func.json_group_array(sa.func.json_array(facts.c.id, facts.c.importance))).where(
    facts.c.id.in_(LISTED),
    sa.case(
        (facts.c.scope == "self", CURRENT & sa.bindparam("with_self", type_=sa.Boolean)),
        (_AS_OF.is_not(None), holding_at(_AS_OF)),
        (sa.bindparam("ended_too", type_=sa.Boolean), BELIEVED),
        else_=CURRENT,
    ),
)


@dataclass(frozen=True)
class Scope:
    limit: int = 10
    kind: Shelf | None = None
    as_of: datetime | None = None
    skip: Collection[int] = ()  # Messages.
    with_self: bool = False
    only: Ids | None = None  # Facts. Nothing else then has a part in the search.


@dataclass(frozen=True)
class Measured:
    """One shelf's candidates that may be shown, and their signals."""

    shelf: Shelf
    ids: Signal
    signals: dict[str, Signal]


class Search:
    def __init__(
        self, db: Database, embedder: Embedder, weights: Mapping[str, float], clock: Clock, zone: ZoneInfo
    ) -> None:
        self._db = db
        self._embedder = embedder
        self._weights = weights
        self._clock = clock
        self._zone = zone
        self._facts = Facts(db)
        self._graph = Graph(db)
        self.indexes = {shelf: Index(db, shelf, embedder) for shelf in VIEWS}

    def add_words(self) -> None:
        for index in self.indexes.values():
            while index.add_words():
                pass

    def add_vectors(self) -> int:
        """Embed a few more texts, and return how many. Raises ModelUnavailable."""
        return next(filter(None, (index.add_vectors() for index in self.indexes.values())), 0)

    def embed_new_facts(self) -> None:
        """For a search that follows at once. With the embedder down, their keywords must do."""
        with suppress(ModelUnavailable):
            self.indexes["fact"].add_vectors()

    def lacks_vectors(self) -> int:
        return sum(index.lacks_vectors() for index in self.indexes.values())

    def check(self) -> str:
        """Load the embedder, and return its name. Raises ModelUnavailable."""
        self._embedder.embed(["hello"], "document")
        return self._embedder.name

    def fact_ids(self, *where: sa.ColumnElement[bool]) -> Ids:
        return ids_in(self._db.value(_FACT_IDS.where(*where)))

    def find(self, query: str, scope: Scope, *, with_projects: bool = False) -> list[Hit]:
        hits: list[Hit] = []
        if with_projects and scope.kind in (None, "fact") and len(apart := self.fact_ids(OF_A_PROJECT)):
            hits += self.find(query, replace(scope, kind="fact", only=apart))
        for each in self.measure(query, scope):
            scores = np.array([self._weights[name] for name in each.signals]) @ np.array(
                [*each.signals.values()]
            )
            best = {int(each.ids[row]): row for row in np.argsort(-scores)[: scope.limit]}
            relevance, outdated = relevance_of(each.signals), each.signals.get("outdated", each.ids < 0)
            hits += (
                replace(
                    hit,
                    score=scores[row].item(),
                    relevance=relevance[row].item(),
                    is_outdated=outdated[row].item(),
                )
                for hit in self.load(each.shelf, best)
                for row in [best[hit.number]]
            )
        return sorted(hits, key=lambda hit: (hit.score, hit.time), reverse=True)[: scope.limit]

    def measure(self, query: str, scope: Scope) -> list[Measured]:
        try:
            return self._measure(query, scope)
        except Mended:
            return self._measure(query, scope)

    def _measure(self, query: str, scope: Scope) -> list[Measured]:
        with self._db.snapshot():
            sizes = {
                index: index.size() for shelf, index in self.indexes.items() if scope.kind in (None, shelf)
            }
            if not (indexes := [index for index, size in sizes.items() if size]) or not query.strip():
                return []
            now = scope.as_of or self._clock()
            if scope.only is None:
                size, speakers, graph = sum(sizes.values()), self.indexes["message"].speakers(), self._graph
            else:
                size, speakers, graph = max(len(scope.only), FEWEST_ROWS), [], None
            question = read_question(query, speakers, graph, now, self._zone)
            fences = [self._fence(index, scope) for index in indexes]
            comparable = [index for index in indexes if index.has_vectors()]
            meaning = self._embed(question.text) if comparable else None
            holders = [
                [fence.lets(index.holding(term, any_ending=fence.is_inside)) for term in question.terms]
                for index, fence in zip(indexes, fences, strict=True)
            ]
            term_weights = weigh_terms(holders, size)
            asked = telling_words(meaning, question.spent)[:QUERY_WORDS] if meaning else np.zeros((0, 0), "f")

            found = []
            for index, held, fence in zip(indexes, holders, fences, strict=True):
                keywords = Keywords(held, term_weights)
                vector = meaning.vector if meaning and index in comparable else None
                if rows := self._gather(index, question, keywords, vector, scope, fence):
                    found.append((index, rows, keywords, rows.word_matches(asked)))
            if not found:
                return []
            word_weights = weigh_words([matches for *_, matches in found])
            measured = []
            for index, rows, keywords, matches in found:
                signals = measure(rows, question, keywords, matches, word_weights, now.timestamp())
                measured.append(self._sift(index, rows, question, scope, signals))
        best = max(each.signals["keyword"].max(initial=1e-9) for each in measured)
        return [
            replace(each, signals=each.signals | {"keyword": each.signals["keyword"] / best})
            for each in measured
        ]

    def similar_facts(self, text: str, limit: int, scope: str) -> list[tuple[Fact, float]]:
        """Believed facts, ended ones too, each with its cosine: closest first."""
        index = self.indexes["fact"]
        meaning = self._embed(as_said(text)) if index.has_vectors() else None
        only = None if scope in PRIVATE else self.fact_ids(facts.c.scope == scope)
        within = Scope(limit, "fact", with_self=scope == "self", only=only)
        cosines = closest(index, meaning.vector, self._fence(index, within)) if meaning else {}
        # Keywords find what has no vector: a fact saved a moment ago, or one kept from a remote embedder.
        for each in self.measure(text, within):
            for number, share in zip(each.ids.tolist(), each.signals["keyword_nearby"].tolist(), strict=True):
                cosines.setdefault(number, 0.8 * share)
        believed = (fact for fact in self._facts.get(cosines) if fact.is_believed and fact.scope == scope)
        return sorted(((fact, cosines[fact.id]) for fact in believed), key=lambda pair: -pair[1])[:limit]

    def closeness(self, text: str, others: Sequence[str]) -> list[float]:
        """The cosine of each other text to the first; zero where one cannot be embedded."""
        meaning = self._embed(text) if others else None
        return [
            float(meaning.vector @ other.vector) if meaning and (other := self._embed(each)) else 0
            for each in others
        ]

    def load(self, shelf: Shelf, ids: Collection[int]) -> Iterator[Hit]:
        if shelf == "fact":
            for fact in self._facts.get(ids):
                origin = _ORIGINS.get(fact.scope, Origin.OUTSIDE)
                yield Hit(shelf, fact.id, fact.text, fact.since, origin, until=fact.valid_to)
        elif shelf == "message":
            for m in Messages(self._db).get(ids):
                yield Hit(shelf, m.id, m.text, m.time, m.origin, speaker=m.speaker, source_id=m.source_id)
        else:
            for passage in Documents(self._db).get(ids):
                yield Hit(shelf, passage.id, passage.text, passage.time, Origin.OUTSIDE, speaker=passage.name)

    def _embed(self, query: str) -> Meaning | None:
        if self._embedder.is_remote and sounds_sensitive(query):
            return None
        try:
            return self._embedder.embed([query], "query")[0]
        except ModelUnavailable as problem:
            log.warning("Searching by keyword only: %s", problem)
            return None

    def _fence(self, index: Index, scope: Scope) -> Fence:
        if scope.only is not None:
            return Fence(scope.only, is_inside=True)
        return Fence(ids_in(self._db.value(_APART) if index.shelf == "fact" else None))

    def _gather(
        self,
        index: Index,
        question: Question,
        keywords: Keywords,
        vector: Vectors | None,
        scope: Scope,
        fence: Fence,
    ) -> Candidates | None:
        around = question.surroundings
        entries = gather(
            index,
            question,
            keywords,
            vector,
            limit=scope.limit,
            before=scope.as_of.timestamp() if scope.as_of else None,
            also=[*around.near, *around.one_hop] if index.shelf == "fact" else (),
            fence=fence,
        )
        return Candidates(entries) if entries else None

    def _sift(
        self, index: Index, rows: Candidates, question: Question, scope: Scope, signals: dict[str, Signal]
    ) -> Measured:
        """Add what only this shelf knows, and drop the rows that may not be shown."""
        mentions = [index.holding(words(name)[0]) for name in question.speakers[:1]]
        signals["speaker"] = by_speaker(rows, question, mentions)
        shown, ids = is_related(rows, signals), rows.ids.tolist()
        if index.shelf == "fact":
            importance = self._answering(ids, question, scope)
            around = question.surroundings
            signals["fact"] = np.ones(len(ids))
            signals["importance"] = np.array([(importance.get(number, 3) - 3) / 2 for number in ids])
            signals["card"] = np.array([number in around.near for number in ids])
            signals["hop"] = np.array([number in around.one_hop for number in ids])
            shown = (shown | signals["card"] | signals["hop"]) & [number in importance for number in ids]
        else:
            shown &= rows.times <= (scope.as_of.timestamp() if scope.as_of else np.inf)
        if index.shelf == "message":
            shown &= ~np.isin(rows.ids, list(scope.skip))
            if not (scope.as_of or question.asks_past) and self.indexes["fact"].size():
                outdated = self._db.rows(_OUTDATED, ids=json.dumps(rows.ids[shown].tolist()))
                signals["outdated"] = np.isin(rows.ids, [row[0] for row in outdated])
        return Measured(
            index.shelf, rows.ids[shown], {name: values[shown] for name, values in signals.items()}
        )

    def _answering(self, ids: Sequence[int], question: Question, scope: Scope) -> dict[int, int]:
        """Of these facts, those that may be shown, each with its importance."""
        asked = {"as_of": scope.as_of, "with_self": scope.with_self, "ended_too": question.asks_past}
        return dict(json.loads(self._db.value(_IMPORTANCE, ids=json.dumps(ids), **asked)))
