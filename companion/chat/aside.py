"""What the inbox and the jobs do for a message, done in memory for one that is off the record."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby

from companion.chat.channel import Arrival, Carrier, Channel
from companion.chat.files import ALBUM_QUIET_SECONDS
from companion.chat.off_record import OffRecord
from companion.chat.senses import Senses
from companion.jobs.outbox import Said

Hear = Callable[[str, Sequence[Arrival]], list[list[Said]]]  # What to say at once to each.


class Asides:
    def __init__(self, off_record: OffRecord, senses: Senses, hear: Hear) -> None:
        """`senses` must keep no traces."""
        self._off_record = off_record
        self._senses = senses
        self._hear = hear
        self._waiting: dict[str, list[Arrival]] = defaultdict(list)
        self._one_at_a_time = asyncio.Lock()

    async def answer(self, channel: Channel, arrivals: Sequence[Arrival], remarks: Sequence[Said]) -> None:
        """Those that come while a reply is being written are answered together."""
        waiting = self._waiting[channel.name]
        spoken = [each for each in arrivals if each.attachment and each.attachment.medium == "voice"]
        try:
            await self._off_record.say(channel, *remarks)
            waiting += (each for each in arrivals if each not in spoken)
            waiting += await self._read(channel, spoken)
            async with self._one_at_a_time:
                count = 0
                while count != len(waiting) and any(a.attachment and a.attachment.album for a in waiting):
                    count = len(waiting)
                    await asyncio.sleep(ALBUM_QUIET_SECONDS)
                taken, waiting[:] = waiting[:], []
                if asked := await self._read(channel, taken):
                    await self._off_record.answer(channel, asked)
        except asyncio.CancelledError:
            waiting.clear()
            raise

    async def _read(self, channel: Channel, arrivals: Sequence[Arrival]) -> list[Arrival]:
        read: list[Arrival] = []
        for bundle, alike in groupby(
            arrivals, key=lambda a: a.attachment and (a.attachment.album or a.source_id)
        ):
            if not (bundle and isinstance(channel, Carrier)):
                read += alike
                continue
            reading = await self._senses.read_aside(channel, list(alike))
            heard = await asyncio.to_thread(self._hear, channel.name, reading.spoken)
            await self._off_record.say(channel, *reading.notices, *(said for each in heard for said in each))
            read += reading.arrivals
        return read
