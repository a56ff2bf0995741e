"""Whatever is said to a person leaves through here, so that a crash neither drops nor doubles it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta

from pydantic import TypeAdapter

from companion.jobs.kind import Kind
from companion.jobs.ledger import Job, Ledger

PREFIX = "deliver/"

Send = Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class Button:
    label: str
    command: str  # What pressing it sends; where there are no buttons, what to type.


@dataclass(frozen=True)
class Said:
    text: str  # Markdown.
    is_notice: bool = False  # Plain text from the program, about something that did not work.
    buttons: Sequence[Button] = ()

    def spelled_out(self) -> str:
        """For a channel without buttons."""
        return "\n\n".join([self.text, *(f"{button.label}: `{button.command}`" for button in self.buttons)])


_SAID = TypeAdapter(Said)


class Outbox:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def put(self, channel: str, name: str, said: Said) -> None:
        """A name is delivered once, however often it is put."""
        self._ledger.add(PREFIX + channel, name, {"said": asdict(said), "sent": 0})

    def has(self, channel: str, name: str) -> bool:
        return self._ledger.get(f"{PREFIX}{channel}:{name}") is not None

    def kind(self, channel: str, sends: Callable[[Said], Sequence[Send]]) -> Kind:
        async def deliver(job: Job) -> None:
            parts = sends(_SAID.validate_python(job.payload["said"]))
            for number in range(job.payload["sent"], len(parts)):
                await parts[number]()
                await asyncio.to_thread(self._ledger.checkpoint, job, job.payload | {"sent": number + 1})

        return Kind(PREFIX + channel, deliver, timeout=timedelta(minutes=5))
