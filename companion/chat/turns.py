"""Finished turns, and the window of them that the driver sees. A turn takes the id of its first message."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Literal

import sqlalchemy as sa

from companion.agent.steps import Step
from companion.core.db import Database, metadata
from companion.core.messages import Message, messages
from companion.llm.fit import estimate_tokens

Outcome = Literal["answered", "stopped", "failed", "refused"]

turns = sa.Table(
    "turns",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("steps", sa.JSON, nullable=False),
)

_UNANSWERED = (
    messages.select()
    .where(messages.c.turn_id.is_(None), messages.c.channel == sa.bindparam("channel"))
    .order_by(messages.c.id)
)
# A message that the provider refused stays out, or it would be refused again with every later turn.
_HISTORY = (
    messages.select()
    .join(turns, turns.c.id == messages.c.turn_id)
    .where(turns.c.id >= sa.bindparam("start"), turns.c.outcome != "refused")
    .order_by(turns.c.id, messages.c.id)
)


class Turns:
    def __init__(self, db: Database) -> None:
        self._db = db

    def unanswered(self, channel: str) -> list[Message]:
        return [Message(*row) for row in self._db.rows(_UNANSWERED, channel=channel)]

    def close(self, asked: Sequence[Message], outcome: Outcome, steps: Sequence[Step]) -> None:
        self._db.insert(turns, id=asked[0].id, outcome=outcome, steps=[asdict(step) for step in steps])
        taken = messages.update().where(messages.c.id.in_([message.id for message in asked]))
        self._db.change(taken.values(turn_id=asked[0].id))

    def history(self) -> list[Message]:
        return [Message(*row) for row in self._db.rows(_HISTORY, start=self._db.position("history"))]

    def trim_history(self, tokens: int) -> None:
        """Over the budget, drop whole turns down to half of it.

        Sliding by one turn at a time would change the prompt's start on every turn, and miss every cache.
        """
        sizes = [
            (turn_id or 0, sum(estimate_tokens(message.text) for message in group))
            for turn_id, group in groupby(self.history(), key=lambda message: message.turn_id)
        ]
        total = sum(size for _, size in sizes)
        if total > tokens:
            while total > tokens / 2 and len(sizes) > 1:
                total -= sizes.pop(0)[1]
            self._db.advance("history", sizes[0][0])
