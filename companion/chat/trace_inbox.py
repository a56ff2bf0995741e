"""`/traces` and `/lasttrace`. Keeping a turn's message up to date is a job, so any process can owe it."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

import sqlalchemy as sa

from companion.agent.feature import Command, Feature
from companion.agent.story import Story, Teller, stories
from companion.agent.tool import Effect
from companion.agent.traces import Traces, traces
from companion.chat.channel import Board
from companion.chat.commands import switched
from companion.core.db import Database, metadata
from companion.core.errors import Problem
from companion.core.messages import Messages
from companion.core.texts import paragraphs
from companion.jobs.kind import Kind
from companion.jobs.ledger import Job, Ledger

POSTING = "trace_posts"
PACE_SECONDS = 2.0  # Telegram allows a chat one message a second, and replies need their share.
LINE_CHARS, POST_CHARS = 160, 3500
_ON, _SEEN = "traces_on", "traces_seen"

posts = sa.Table(
    "trace_posts",
    metadata,
    sa.Column("turn_id", sa.Integer, primary_key=True),
    sa.Column("post_id", sa.Text, nullable=False),  # The channel's.
)


@dataclass(frozen=True)
class TraceInbox:
    db: Database
    ledger: Ledger
    traces: Traces
    teller: Teller

    def feature(self) -> Feature:
        return Feature(
            commands=[
                Command("traces", self._switch, "[on|off]", Effect.WRITE),
                Command("lasttrace", self._last),
            ],
            jobs=[self.traces.expiry()],
        )

    def follow(self) -> None:
        if self.db.position(_ON):
            self.ledger.nudge(POSTING)

    def kind(self, board: Board) -> Kind:
        return Kind(POSTING, partial(self._post, board), timeout=timedelta(minutes=10), is_awaited=True)

    def _switch(self, argument: str) -> str:
        was_on = bool(self.db.position(_ON))
        if (on := switched(argument, was_on=was_on)) is None:
            raise Problem(self.teller.texts("usage", name="traces", usage="[on|off]"))
        self.db.advance(_ON, on)
        if not was_on:
            self.db.advance(_SEEN, self.traces.newest())
        return self.teller.texts("traces_on" if on else "traces_off")

    def _last(self, _argument: str) -> str:
        found = stories(self.traces.of_turns(self.traces.turn_ids(1)))
        return self.teller.as_markdown(found[0]) if found else self.teller.texts("no_traces")

    async def _post(self, board: Board, _job: Job) -> None:
        await asyncio.sleep(PACE_SECONDS)
        upto, changed = await asyncio.to_thread(self._changed, board.name)
        for place, turn_id in enumerate(changed):
            await asyncio.sleep(PACE_SECONDS if place else 0)
            text, post_id = await asyncio.to_thread(self._look, turn_id)
            if text and (shown := await board.post(text, post_id)) != post_id:
                await asyncio.to_thread(self._keep, turn_id, shown)
        await asyncio.to_thread(self.db.advance, _SEEN, upto)

    def _changed(self, channel: str) -> tuple[int, list[int]]:
        """Only this channel's turns: what was said at the terminal does not travel to Telegram."""
        new = self.traces.after(seen := self.db.position(_SEEN))
        firsts = Messages(self.db).get({trace.turn_id for trace in new if trace.turn_id})
        return new[-1].id if new else seen, [first.id for first in firsts if first.channel == channel]

    def _look(self, turn_id: int) -> tuple[str, str | None]:
        found = stories(self.traces.of_turns([turn_id])) if self.db.position(_ON) else []
        post_id = self.db.value(sa.select(posts.c.post_id).filter_by(turn_id=turn_id))
        return self._fitted(found[0]) if found else "", post_id

    def _fitted(self, story: Story) -> str:
        """In one message: with shorter lines if need be, and then without its middle."""
        for chars in (LINE_CHARS, LINE_CHARS // 2):
            if len((text := self.teller.as_markdown(story, chars)).encode("utf-16")) <= 2 * POST_CHARS:
                return text
        lines = text.splitlines()
        while len("".join(lines).encode("utf-16")) > 2 * POST_CHARS:
            del lines[len(lines) // 2]
        return paragraphs("\n".join(lines), self.teller.texts("trace_cut"))

    def _keep(self, turn_id: int, post_id: str) -> None:
        with self.db.write():
            is_gone = ~sa.exists().where(traces.c.turn_id == posts.c.turn_id)
            self.db.change(posts.delete().where(is_gone | (posts.c.turn_id == turn_id)))
            self.db.insert(posts, turn_id=turn_id, post_id=post_id)
