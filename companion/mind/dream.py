"""The nightly cycle. It becomes one job for each changed card, then the persona's, so it resumes anywhere."""

import asyncio
from datetime import time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from companion.agent.agent import Agent, Output, steer
from companion.agent.loop import Loop
from companion.agent.traces import Traces
from companion.core.clock import Clock
from companion.jobs.kind import Commit, Kind
from companion.jobs.ledger import Job, Ledger
from companion.llm.identifiers import clip
from companion.memory.changes import Summarise
from companion.memory.evidence import invented
from companion.memory.memory import Memory

CARDS_A_NIGHT = 30
FACTS_CHARS = 6000
SUMMARY_CHARS = 600
KEEP_RECORDS = timedelta(days=30)  # Of traces and finished jobs.


class Summary(Output):
    summary: str = steer(maxLength=SUMMARY_CHARS)


DREAM = Agent("dream", "dream", Summary)


class Dream:
    def __init__(
        self, loop: Loop, memory: Memory, ledger: Ledger, traces: Traces, clock: Clock, zone: ZoneInfo
    ) -> None:
        self._loop = loop
        self._memory = memory
        self._ledger = ledger
        self._traces = traces
        self._clock = clock
        self._zone = zone

    def kinds(self, at: time) -> list[Kind]:
        return [
            Kind("dream", self._begin, queued=True, daily_at=at),
            Kind("summary", self._summarise, queued=True),
        ]

    async def _begin(self, job: Job) -> Commit:
        def commit() -> None:
            cards = sorted(self._memory.cards.with_old_summary(), key=lambda card: card.summary_revision)
            for card in cards[:CARDS_A_NIGHT]:
                self._ledger.add("summary", f"{card.id}.{card.facts_revision}", {"card": card.id})
            self._ledger.add("persona", job.key)
            self._traces.prune(self._clock() - KEEP_RECORDS)
            self._ledger.prune(self._clock() - KEEP_RECORDS)
            self._traces.note(None, DREAM.name, "begun", cards=[card.title for card in cards[:CARDS_A_NIGHT]])

        return commit

    async def _summarise(self, job: Job) -> Commit | None:
        due = await asyncio.to_thread(self._memory.cards.with_old_summary)
        if not (card := next((card for card in due if card.id == job.payload["card"]), None)):
            return None
        facts = await asyncio.to_thread(self._memory.facts.on_card, card.id)
        if not facts:
            return partial(self._apply, Summarise(card.id, "", card.facts_revision))
        # Newest first, so that a very full card loses its oldest facts from view.
        lines = (f"- {fact.text} ({fact.since.astimezone(self._zone):%d %B %Y})" for fact in reversed(facts))
        listing = clip("\n".join(lines), FACTS_CHARS)
        summary = " ".join(
            (await self._loop.ask(DREAM, None, title=card.title, facts=listing)).summary.split()
        )
        if not summary or invented(summary, f"{card.title}\n{listing}"):
            await asyncio.to_thread(
                self._traces.note, None, DREAM.name, "rejected", why="not borne out by the card"
            )
            summary = card.summary
        change = Summarise(
            card.id, clip(summary, SUMMARY_CHARS), card.facts_revision, is_proposal=card.sensitive
        )
        return partial(self._apply, change)

    def _apply(self, change: Summarise) -> None:
        # A summary of facts that have changed meanwhile could bring back one that was forgotten.
        cards = self._memory.cards.with_old_summary()
        if (change.card_id, change.revision) in {(card.id, card.facts_revision) for card in cards}:
            self._memory.apply([change], actor=DREAM.name, reason="its facts changed")
