"""What the conversation needs from a channel."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from companion.core.messages import Origin
from companion.jobs.outbox import Said, Send
from companion.llm.gateway import Show


@dataclass(frozen=True)
class Arrival:
    text: str
    time: datetime
    source_id: str | None = None  # The channel's own id, by which a second delivery is recognised.
    origin: Origin = Origin.USER
    pressed: str | None = None  # If a button sent it, the id of the message that the button is under.


class Channel(Protocol):
    name: str

    def draft(self, turn_id: int) -> AbstractAsyncContextManager[Show]:
        """Shows a reply while it is being written. A draft may be lost; the reply itself is sent."""

    def sends(self, said: Said) -> Sequence[Send]:
        """The steps that deliver a text. After a crash, those that were completed are skipped."""
