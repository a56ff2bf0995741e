"""Turns that leave nothing on disk: no message, trace, job or contact. They live in this process alone.

Only the switch is stored, so that a restart never puts someone back on the record unawares.
"""

import asyncio
from collections import defaultdict, deque
from dataclasses import dataclass

from companion.agent.steps import Steps
from companion.agent.tool import Toolbox
from companion.chat.channel import Arrival, Channel
from companion.chat.driver import Driver
from companion.core.clock import Clock
from companion.core.db import Database
from companion.core.messages import Message, Origin
from companion.core.texts import Texts
from companion.jobs.outbox import Said
from companion.jobs.worker import explain

KEPT = 20  # Messages, in memory, until the record resumes.


@dataclass(frozen=True)
class Aside:
    arrivals: list[Arrival]
    remarks: list[Said]  # What code says to them at once.


class OffRecord:
    def __init__(self, db: Database, driver: Driver, toolbox: Toolbox, texts: Texts, clock: Clock) -> None:
        """`driver` must keep no traces or contacts, and `toolbox` hold no tool that writes."""
        self._db = db
        self._driver = driver
        self._toolbox = toolbox
        self._texts = texts
        self._clock = clock
        self.aside: dict[str, deque[Message]] = defaultdict(lambda: deque(maxlen=KEPT))
        self._one_at_a_time = asyncio.Lock()
        self._replies: set[asyncio.Task[None]] = set()

    def is_on(self, channel: str) -> bool:
        return bool(self._db.position(f"off_record/{channel}"))

    def switch(self, channel: str, *, on: bool) -> Said:
        self._db.advance(f"off_record/{channel}", on)
        self.aside.pop(channel, None)
        return Said(self._texts("off_record" if on else "on_record"))

    def answer_soon(self, channel: Channel, new: Aside) -> None:
        self._replies.add(reply := asyncio.create_task(self.answer(channel, new)))
        reply.add_done_callback(self._replies.discard)

    @property
    def is_busy(self) -> bool:
        return bool(self._replies)

    async def finish(self) -> None:
        await asyncio.gather(*self._replies)

    def stop(self) -> bool:
        return any([reply.cancel() for reply in self._replies])  # noqa: C419  Each must be cancelled.

    async def answer(self, channel: Channel, new: Aside) -> None:
        for remark in new.remarks:
            await _send(channel, remark)
        asked = [Message(0, a.time, a.origin, channel.name, a.text) for a in new.arrivals]
        async with self._one_at_a_time:
            aside = self.aside[channel.name]
            try:
                async with channel.draft(int(self._clock().timestamp())) as show:
                    said = Said(await self._driver.answer(asked, Steps(self._toolbox), show, tuple(aside)))
                aside += [*asked, Message(0, self._clock(), Origin.COMPANION, channel.name, said.text)]
            except Exception as error:  # noqa: BLE001
                said = Said(
                    self._texts("off_record_failed", cause=explain("off the record", error)), is_notice=True
                )
            await _send(channel, said)


async def _send(channel: Channel, said: Said) -> None:
    try:
        for send in channel.sends(said):
            await send()
    except Exception as error:  # noqa: BLE001
        explain("off the record", error)
