"""What the conversation needs from a channel."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol, runtime_checkable

from companion.core.messages import Origin
from companion.jobs.outbox import Said, Send
from companion.llm.gateway import Show

NAME_CHARS = 100

Medium = Literal["voice", "photo", "document"]


def tidy_name(given: str | None, default: str = "") -> str:
    """Of a file or a sender: short, and on one line."""
    return " ".join((given or "").split())[:NAME_CHARS] or default


def medium_of(mime_type: str) -> Medium:
    family = mime_type.partition("/")[0]
    return "voice" if family == "audio" else "photo" if family == "image" else "document"


@dataclass(frozen=True)
class Attachment:
    medium: Medium
    file_id: str
    name: str = ""  # A voice note has none; a recording, which may be of anyone, has.
    size: int = 0  # Like the seconds, as the sender claims.
    seconds: float = 0
    album: str | None = None


@dataclass(frozen=True)
class Arrival:
    text: str  # With an attachment, its caption.
    time: datetime
    source_id: str | None = None  # The channel's own id, by which a second delivery is recognised.
    origin: Origin = Origin.USER
    pressed: str | None = None  # If a button sent it, the id of the message that the button is under.
    corrects: str | None = None  # If it is an edit, the source id of its message.
    context: str | None = None  # For the model: what it quotes.
    attachment: Attachment | None = None
    is_spoken: bool = False


class Channel(Protocol):
    name: str

    def draft(self, turn_id: int, *, is_spoken: bool = False) -> AbstractAsyncContextManager[Show]:
        """Shows a reply while it is being written. A draft may be lost; the reply itself is sent."""

    def sends(self, said: Said) -> Sequence[Send]:
        """The steps that deliver a text. After a crash, those that were completed are skipped."""


@runtime_checkable
class Carrier(Channel, Protocol):
    """A channel whose messages may have attachments."""

    async def fetch(self, file_id: str) -> bytes: ...

    def release(self, file_id: str) -> None:
        """It has been read or refused, and will not be fetched again."""


@runtime_checkable
class Board(Channel, Protocol):
    """A channel that can keep a message up to date."""

    async def post(self, markdown: str, post_id: str | None) -> str:
        """Quietly, in place of an earlier one if that is still there. Returns its id."""
