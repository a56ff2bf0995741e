"""What the dream would change among the facts. It looks only at new ones and their closest neighbours."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

import regex
import sqlalchemy as sa

from companion.agent.loop import Loop
from companion.core.db import Database
from companion.llm.errors import ModelUnavailable
from companion.memory.cards import NOTES, TOPICS, Card, cards
from companion.memory.changes import End, Merge, Move, Retire
from companion.memory.evidence import overlap
from companion.memory.facts import CURRENT, Fact, facts, sources
from companion.memory.journal import journal
from companion.memory.memory import Memory
from companion.memory.search.search import Search
from companion.mind.judging import Judge
from companion.mind.reconciling import RECONCILER, RIVAL, Known, could_repeat, is_repeat

RIVALS = 3
SURELY_SAME = 0.8  # Below this cosine, a merge that would lose a word is the user's decision.

Pair = tuple[Fact, Fact, float, int]  # The earlier, the later, their cosine, and the id of the new one.

_SHELVES = (*TOPICS, NOTES)
FILER = Judge[str]("filing", "dream", Literal[_SHELVES], {name: name for name in _SHELVES})
COMPARER = Judge("reconcile", "dream", RECONCILER.answer, RECONCILER.plain_words)


@dataclass(frozen=True)
class Finding:
    change: Merge | End | Move | Retire
    reason: str
    is_safe: bool
    cause: int = 0  # The new fact that led to it.

    @property
    def successor_id(self) -> int | None:
        return self.change.successor_id if isinstance(self.change, Merge | End) else None


@dataclass(frozen=True)
class Tidying:
    db: Database
    memory: Memory
    search: Search
    loop: Loop

    async def find(self, new: Sequence[Fact]) -> list[Finding]:
        pairs, moves, unfiled = await asyncio.to_thread(self._survey, new)
        repeats = [is_repeat(b.text, Known(a.id, a.text, cosine)) for a, b, cosine, _ in pairs]
        items = [
            f"Old: {a.text}\nNew: {b.text}"
            for (a, b, *_), same in zip(pairs, repeats, strict=True)
            if not same
        ]
        answers = iter(await COMPARER.ask(self.loop, items, None))
        found = [
            finding
            for pair, same in zip(pairs, repeats, strict=True)
            if (finding := _resolved(*pair, "same" if same else next(answers).new))
        ]
        topics = await FILER.ask(self.loop, [f.text for f in unfiled], None)
        shelves = {card.slug: card.id for card in await asyncio.to_thread(self.memory.cards.all)}
        is_safe = bool(unfiled) and not await self.loop.is_small("dream")
        moves += (
            Finding(Move(fact.id, shelves[topic]), "it belongs there", is_safe=is_safe, cause=fact.id)
            for fact, topic in zip(unfiled, topics, strict=True)
            if topic != NOTES
        )
        return [*found, *moves]

    def trivia(self, days: int, limit: int) -> list[Finding]:
        """Of the least importance, said once long ago, tied to nothing, and untouched since."""
        said = sa.select(sa.func.count()).where(sources.c.fact_id == facts.c.id).scalar_subquery()
        is_touched = sa.exists().where(journal.c.fact_id == facts.c.id, journal.c.actor != "memory")
        query = sa.select(facts.c.id).join(cards, cards.c.id == facts.c.card_id).where(
            CURRENT, facts.c.scope == "user", facts.c.importance == 1, said == 1, ~is_touched,
            ~cards.c.sensitive, facts.c.relation.is_(None), facts.c.alias.is_(None),
            facts.c.recorded_at < self.memory.clock() - timedelta(days),
        )  # fmt: skip
        return [
            Finding(Retire(row.id), "stale trivia", is_safe=True) for row in self.db.rows(query.limit(limit))
        ]

    def _survey(self, new: Sequence[Fact]) -> tuple[list[Pair], list[Finding], list[Fact]]:
        """Pairs to compare; moves that need no model; and facts that lack a card."""
        with suppress(ModelUnavailable):
            while new and self.search.indexes["fact"].add_vectors():
                pass
        pairs: dict[tuple[int, int], Pair] = {}
        moves, unfiled = dict[int, Finding](), []
        for fact in new:
            close = self.search.similar_facts(fact.text, 4 * RIVALS, fact.scope)
            close = [(other, cosine) for other, cosine in close if other.is_current and other.id != fact.id]
            for other, cosine in close[:RIVALS]:
                earlier, later = sorted((fact, other), key=lambda each: (each.since, each.id))
                if cosine >= RIVAL:
                    pairs.setdefault((earlier.id, later.id), (earlier, later, cosine, fact.id))
            # A card that is new today may be the place for older facts too.
            for each in (fact, *(other for other, _ in close)):
                if card := self._own_card(each):
                    moves[each.id] = Finding(
                        Move(each.id, card.id), "it is about them", is_safe=True, cause=fact.id
                    )
            if fact.id not in moves and self.memory.cards.get(fact.card_id).slug == NOTES:
                unfiled.append(fact)
        return [*pairs.values()], [*moves.values()], unfiled

    def _own_card(self, fact: Fact) -> Card | None:
        """For a fact on a general card that opens with the name of a card."""
        home = self.memory.cards.get(fact.card_id)
        if home.slug not in _SHELVES or home.sensitive or fact.relation:
            return None
        return next(self._subjects(fact.text), None)

    def _subjects(self, text: str) -> Iterator[Card]:
        for card_id, title in self.memory.graph.named(text).items():
            if regex.match(rf"(?:(?:The user['’]s|My) \w+,? )?{regex.escape(title)}\b(?! \p{{Lu}})", text):
                yield self.memory.cards.get(card_id)


def _resolved(earlier: Fact, later: Fact, cosine: float, cause: int, standing: str) -> Finding | None:
    if standing in ("replaces", "corrects"):
        return Finding(End(earlier.id, later.since, later.id), "the two conflict", is_safe=False, cause=cause)
    # The one that says more stays; of equals, the earlier.
    kept, twin = sorted(
        (earlier, later), key=lambda f: overlap(f.text, (later if f is earlier else earlier).text)
    )
    if standing != "same" or not could_repeat(twin.text, kept.text):
        return None
    loses_link = (twin.relation and not kept.relation) or (twin.alias and not kept.alias)
    is_safe = not loses_link and (overlap(twin.text, kept.text) == 1 or cosine >= SURELY_SAME)
    return Finding(Merge(twin.id, kept.id), "they say the same", is_safe, cause)
