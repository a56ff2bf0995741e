"""The wiring: the one place that lists the features and hands each what it uses."""

import asyncio
import logging
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from companion.agent.chain import Chain
from companion.agent.feature import Command, Feature
from companion.agent.loop import Loop
from companion.agent.prompts import Prompts
from companion.agent.tool import Toolbox
from companion.agent.traces import Traces
from companion.chat.channel import Channel
from companion.chat.commands import Commands
from companion.chat.context import Context
from companion.chat.conversation import Conversation
from companion.chat.driver import Driver
from companion.chat.turns import Turns
from companion.core.clock import Clock, system_clock
from companion.core.config import Config
from companion.core.db import Database
from companion.core.errors import Problem
from companion.core.files import Resources
from companion.core.home import OWNER, Home
from companion.core.messages import Messages
from companion.core.texts import Texts
from companion.jobs.kind import Kind
from companion.jobs.ledger import Job, Ledger
from companion.jobs.outbox import Outbox
from companion.jobs.presence import Presence
from companion.jobs.scheduler import Offer, Scheduler
from companion.llm.embeddings import open_embedder
from companion.llm.engines import Engines, label
from companion.llm.gateway import Model
from companion.llm.identifiers import region_of
from companion.llm.meter import Meter
from companion.llm.scrub import Scrubber
from companion.memory.feature import memory_feature
from companion.memory.markdown import CardFiles
from companion.memory.memory import Memory
from companion.memory.search import Search
from companion.mind.dream import Dream
from companion.mind.feature import character_feature, learning_feature
from companion.mind.persona import Persona
from companion.mood.entries import Diary
from companion.mood.feature import mood_feature

log = logging.getLogger(__name__)

QUIET_SECONDS = 10  # The pause in a conversation after which the embedded model turns to background work.


class App:
    """What one process shares among the people that it serves."""

    def __init__(
        self, home: Home, config: Config, clock: Clock = system_clock, quiet_seconds: float = QUIET_SECONDS
    ) -> None:
        self.home = home
        self.config = config
        self.clock = clock
        self.texts = Texts(config.language)
        self.engines = Engines(home.run, quiet_seconds=quiet_seconds)
        self.presence = Presence(home)
        self._people: dict[str, Person] = {}
        self._opening = threading.Lock()

    def person(self, name: str = OWNER) -> "Person":
        with self._opening:
            if name not in self._people:
                self._people[name] = _assemble(self, name)
            return self._people[name]

    def names(self) -> list[str]:
        return sorted({OWNER, *(file.parent.name for file in self.home.people.glob("*/companion.db"))})

    def resources(self, name: str = OWNER) -> Resources:
        return Resources((self.home.people / name, self.home.root))

    def scheduler(self, person: "Person", offer: Offer | None = None) -> Scheduler:
        return Scheduler(person.db, person.ledger, self.clock, self.config.timezone, offer)

    def close(self) -> None:
        for person in self._people.values():
            person.db.close()
        self.presence.close()


@dataclass(frozen=True)
class Person:
    """One person's companion, as the channels and the command line use it."""

    name: str
    db: Database
    ledger: Ledger
    messages: Messages
    memory: Memory
    search: Search
    card_files: CardFiles
    persona: Persona
    diary: Diary
    meter: Meter
    traces: Traces
    model: Model
    driver: Driver
    conversation: Conversation
    commands: Commands
    background: Sequence[Kind]

    def kinds_for(self, channel: Channel) -> list[Kind]:
        return [*self.answering(channel.name, channel), self.delivering(channel)]

    def answering(self, name: str, channel: Channel | None = None) -> list[Kind]:
        return [self.conversation.kind(name, channel), self.commands.kind(name)]

    def delivering(self, channel: Channel) -> Kind:
        return Outbox(self.ledger).kind(channel.name, channel.sends)

    def owed(self) -> list[Job]:
        return _owed(self.ledger)

    async def warm(self) -> None:
        """Load what the next reply needs. Whatever fails here is reported by the turn that meets it."""
        for step in (lambda: asyncio.to_thread(self.search.check), self.driver.warm):
            try:
                await step()
            except Problem as problem:
                log.warning("%s", problem)


def _assemble(app: App, name: str) -> Person:
    config, clock, texts, zone = app.config, app.clock, app.texts, app.config.timezone
    folder = app.home.people / name
    db = Database(folder / "companion.db")
    ledger = Ledger(db, clock, app.presence)
    messages = Messages(db)
    resources = app.resources(name)
    user = (name == OWNER and config.names.user) or "the user"
    prompts = Prompts(resources, companion=config.names.companion, user=user)

    scrubber = Scrubber(db, region_of(zone.key))
    meter = Meter(db, config.budget, clock, zone)
    traces = Traces(db, scrubber, clock)
    model = Model(config.models, app.engines, scrubber, meter)
    loop = Loop(db, model, prompts, traces)

    search = Search(db, open_embedder(config.embeddings, scrubber.scrub))
    memory = Memory(db, ledger, search, clock)
    card_files = CardFiles(db, memory, folder / "cards", zone)
    diary = Diary(db)
    dream = Dream(loop, memory, ledger, traces, clock, zone)
    persona = Persona(db, ledger, loop, prompts, folder / "persona.md", clock)

    def status(_argument: str) -> str:
        spending = {"spent": meter.today()[0], "cap": config.budget.daily_usd}
        return texts(
            "status", model=label(config.models.of("driver")), **count_jobs(_owed(ledger)), **spending
        )

    # The order is that of the chain, and of the prompt's layers.
    features = [
        memory_feature(memory, search, card_files, texts, zone, config.chat.recall_tokens),
        learning_feature(loop, memory, traces, config.models.of("memory")),
        mood_feature(loop, diary, resources, zone),
        character_feature(loop, memory, dream, persona, config.dream.at),
        Feature(
            commands=[
                Command("status", status),
                Command("start", lambda _: texts("welcome", name=config.names.companion)),
            ]
        ),
    ]

    offered = Feature.combined(features)
    chain = Chain(db, ledger, messages, offered.links)
    driver = Driver(loop, model, Context(Turns(db), prompts, offered.layers, clock, zone), prompts, config)
    after_turn = [chain.start, *offered.after_turn]
    return Person(
        name, db, ledger, messages, memory, search, card_files, persona, diary, meter, traces, model, driver,
        conversation=Conversation(db, ledger, driver, Toolbox(offered.tools), after_turn, texts, clock),
        commands=Commands(offered.commands, Outbox(ledger), texts),
        background=[*chain.kinds(), *offered.jobs],
    )  # fmt: skip


def _owed(ledger: Ledger) -> list[Job]:
    """Without what waits for the user to come back to a terminal, which no worker can do."""
    return [job for job in ledger.owed() if job.kind not in ("deliver/terminal", "deliver/ask")]


def count_jobs(jobs: Sequence[Job]) -> dict[str, int]:
    states = Counter(job.state for job in jobs)
    return {"pending": states["open"], "failed": states["failed"]}
