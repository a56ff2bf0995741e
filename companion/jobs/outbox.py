"""Whatever is said to a person leaves through here, so that a crash neither drops nor doubles it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta

from companion.jobs.kind import Kind
from companion.jobs.ledger import Job, Ledger

PREFIX = "deliver/"

# Splits a text into the sends that a channel needs for it.
Sends = Callable[[str], Sequence[Callable[[], Awaitable[None]]]]


class Outbox:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def put(self, channel: str, name: str, text: str) -> None:
        """A name is delivered once, however often it is put."""
        self._ledger.add(PREFIX + channel, name, {"text": text, "sent": 0})

    def kind(self, channel: str, sends: Sends) -> Kind:
        async def deliver(job: Job) -> None:
            parts = sends(job.payload["text"])
            for number in range(job.payload["sent"], len(parts)):
                await parts[number]()
                await asyncio.to_thread(self._ledger.checkpoint, job, job.payload | {"sent": number + 1})

        return Kind(PREFIX + channel, deliver, timeout=timedelta(minutes=5))
