"""One person's companion, as the channels and the command line use it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from companion.agenda.feature import Agenda
from companion.agent.feature import Feature
from companion.agent.prompts import Prompts
from companion.agent.traces import Traces
from companion.archive.backups.automatic import AutomaticBackups
from companion.chat.channel import Board, Carrier, Channel
from companion.chat.commands import Commands
from companion.chat.conversation import Conversation
from companion.chat.driver import Driver
from companion.chat.inbox import Inbox
from companion.chat.intake import Intake
from companion.chat.reports import owed
from companion.chat.trace_inbox import TraceInbox
from companion.chat.turns import Turns
from companion.core.config import Config
from companion.core.db import Database
from companion.core.deferred import make_all
from companion.core.errors import Problem
from companion.core.messages import Messages
from companion.core.texts import Texts
from companion.jobs.kind import Kind
from companion.jobs.ledger import Job, Ledger
from companion.jobs.outbox import ANYWHERE, Outbox
from companion.llm.gateway import Model
from companion.llm.meter import Meter
from companion.memory.card_files import CardFiles
from companion.memory.control import Control
from companion.memory.memory import Memory
from companion.memory.search.search import Search
from companion.mind.care.disclosure import Disclosure
from companion.mind.dream.log import DreamLog
from companion.mind.persona.versions import Persona
from companion.mind.studying import Studies
from companion.mood.commands import MoodCommands
from companion.mood.entries import Diary
from companion.mood.reports import Reports
from companion.plugins import OpenChannel

if TYPE_CHECKING:
    from companion.archive.sync.syncing import Sync

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Person:
    name: str
    config: Config
    texts: Texts
    db: Database
    ledger: Ledger
    messages: Messages
    memory: Memory
    search: Search
    card_files: CardFiles
    control: Control
    studies: Studies
    persona: Persona
    dreams: DreamLog
    disclosure: Disclosure
    diary: Diary
    mood: MoodCommands
    mood_reports: Reports
    meter: Meter
    traces: Traces
    trace_inbox: TraceInbox
    model: Model
    driver: Driver
    shape: Callable[[str], dict[str, int]]  # The prompt's layers for a message, in tokens.
    prompts: Prompts
    inbox: Inbox
    intake: Intake
    conversation: Conversation
    commands: Commands
    agenda: Agenda
    features: Feature
    channels: Sequence[OpenChannel]  # The plugins'.
    backups: AutomaticBackups
    sync: "Sync | None"

    @property
    def background(self) -> Sequence[Kind]:
        return self.features.jobs

    def close(self) -> None:
        for close in self.features.on_close:
            close()
        self.db.close()

    def kinds_for(self, channel: Channel) -> list[Kind]:
        return [*self.listening(channel), *self.delivering(channel)]

    def listening(self, channel: Channel) -> list[Kind]:
        reading = self.intake.kinds(channel) if isinstance(channel, Carrier) else []
        posting = [self.trace_inbox.kind(channel)] if isinstance(channel, Board) else []
        return [*reading, *self.answering(channel.name, channel), *posting]

    def answering(self, name: str, channel: Channel | None = None) -> list[Kind]:
        talk = self.conversation
        return [talk.kind(name, channel), talk.confirming.kind(name), self.commands.kind(name)]

    def delivering(self, channel: Channel, *, unasked_too: bool = True) -> list[Kind]:
        names = [channel.name, ANYWHERE] if unasked_too else [channel.name]
        kind, mark_sent = Outbox(self.ledger).kind, self.messages.set_source
        deliveries = [kind(name, channel.name, channel.sends, mark_sent, self._enter) for name in names]
        return [*deliveries, *self.features.chat_jobs] if unasked_too else deliveries

    def _enter(self, unasked: str) -> int:
        added = Turns(self.db).add_unasked(unasked, self.memory.clock())
        self.memory.index_new()
        return added

    def owed(self) -> list[Job]:
        return owed(self.ledger, self.features.chat_jobs)

    def needs_model(self) -> bool:
        thinking = {kind.name for kind in self.background if kind.queued and not kind.is_model_free}
        return any(job.kind in thinking or job.kind.startswith("turn/") for job in self.owed())

    async def warm(self) -> None:
        """Load what the next reply needs. Whatever fails here is reported by the turn that meets it."""
        steps: list[Callable[[], Awaitable[object]]] = [
            lambda: asyncio.to_thread(make_all),
            lambda: asyncio.to_thread(self.search.check),
            lambda: asyncio.to_thread(self.shape, "what is due today"),  # Runs every layer of the prompt.
            self.driver.warm,
        ]
        for step in steps:
            try:
                await step()
            except Problem as problem:
                log.warning("%s", problem)
