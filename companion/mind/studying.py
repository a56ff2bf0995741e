"""Learns facts from imported conversations, a stretch at a time, behind all other queued work."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import sqlalchemy as sa

from companion.agent.chain import BATCH_CHARS, Batch
from companion.agent.substance import is_small_talk
from companion.core.db import Database
from companion.core.messages import IMPORTED, Messages, Origin, messages
from companion.jobs.kind import Commit, Kind
from companion.jobs.ledger import Job, Ledger
from companion.llm.fit import estimate_tokens
from companion.llm.prompt import Usage
from companion.mind.learning import Learner

# Estimates: the three prompts of one stretch, and what is written and read again for each token said.
PROMPT_TOKENS = 1500
REREAD = 2.5
WRITTEN = 1.0

_UNREAD = (
    sa.select(messages.c.id, messages.c.conversation, messages.c.text)
    .where(messages.c.channel == IMPORTED, messages.c.origin == Origin.USER, messages.c.turn_id.is_(None))
    .order_by(messages.c.id)
)


@dataclass(frozen=True)
class Stretch:
    first: int
    last: int
    messages: int
    tokens: int


class Studies:
    """An imported message belongs to no turn, so its `turn_id` names the stretch that it is read in."""

    def __init__(self, db: Database, ledger: Ledger, learner: Learner) -> None:
        self._db = db
        self._ledger = ledger
        self._learner = learner

    def kind(self) -> Kind:
        return Kind("study", self._study, queued=True, is_bulk=True)

    def unread(self) -> list[Stretch]:
        with self._db.read() as connection:
            return list(self._stretches(connection.execute(_UNREAD)))

    def queue(self, stretches: list[Stretch]) -> None:
        with self._db.write():
            for stretch in stretches:
                inside = messages.update().where(
                    messages.c.id.between(stretch.first, stretch.last), messages.c.channel == IMPORTED,
                    messages.c.origin == Origin.USER, messages.c.turn_id.is_(None),
                )  # fmt: skip
                self._db.change(inside.values(turn_id=stretch.first))
                self._ledger.add("study", stretch.first, {"first": stretch.first, "last": stretch.last})

    async def _study(self, job: Job) -> Commit | None:
        first, last = job.payload["first"], job.payload["last"]
        found = await asyncio.to_thread(Messages(self._db).get, range(first - 1, last + 1))
        previous = found.pop(0) if found and found[0].id < first else None
        batch = Batch([m for m in found if m.channel == IMPORTED], previous)
        return await self._learner.learn(batch) if batch.from_user else None

    def _stretches(self, rows: Iterator[sa.Row[int, str, str]]) -> Iterator[Stretch]:
        for _, conversation in groupby(rows, key=lambda row: row.conversation):
            ids: list[int] = []
            chars = tokens = weighty = 0
            for row in conversation:
                has_substance = not is_small_talk(row.text)
                if weighty and has_substance and (weighty >= self._learner.batch_size or chars > BATCH_CHARS):
                    yield Stretch(ids[0], ids[-1], len(ids), tokens)
                    ids, chars, tokens, weighty = [], 0, 0, 0
                ids.append(row.id)
                chars, tokens, weighty = (
                    chars + len(row.text),
                    tokens + estimate_tokens(row.text),
                    weighty + has_substance,
                )
            yield Stretch(ids[0], ids[-1], len(ids), tokens)


def estimate(stretches: list[Stretch]) -> Usage:
    said = sum(stretch.tokens for stretch in stretches)
    return Usage(round(len(stretches) * PROMPT_TOKENS + REREAD * said), 0, round(WRITTEN * said))
