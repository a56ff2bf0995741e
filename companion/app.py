"""The wiring: the one place that lists the features and hands each what it uses."""

import asyncio
import logging
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from companion.agent.chain import Chain
from companion.agent.feature import Command, Feature
from companion.agent.loop import Loop
from companion.agent.prompts import Prompts
from companion.agent.tool import Effect, Toolbox
from companion.agent.traces import Traces
from companion.chat.channel import Channel
from companion.chat.commands import Commands
from companion.chat.compaction import History
from companion.chat.context import Context
from companion.chat.conversation import Conversation
from companion.chat.driver import Driver, history_budget
from companion.chat.feature import history_feature, shape_command
from companion.chat.off_record import OffRecord
from companion.chat.turns import CHAT, TOOLS, Turns
from companion.core.clock import Clock, system_clock
from companion.core.config import Config
from companion.core.db import Database
from companion.core.errors import Problem
from companion.core.files import Resources
from companion.core.home import OWNER, Home
from companion.core.messages import Message, Messages, Origin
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
from companion.memory.card_files import CardFiles
from companion.memory.control import Control
from companion.memory.feature import memory_feature, wiping_feature
from companion.memory.forgetting import Forgetting
from companion.memory.memory import Memory
from companion.memory.search.search import Search
from companion.mind.dream import Dream
from companion.mind.feature import character_feature, learning_feature
from companion.mind.learning import Learner
from companion.mind.persona import Persona
from companion.mind.studying import Studies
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
    control: Control
    studies: Studies
    persona: Persona
    diary: Diary
    meter: Meter
    traces: Traces
    model: Model
    driver: Driver
    shape: Callable[[str], dict[str, int]]  # The prompt's layers for a message, in tokens.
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

    def needs_model(self) -> bool:
        thinking = {kind.name for kind in self.background if kind.queued} - {"wipe"}
        return any(job.kind in thinking or job.kind.startswith("turn/") for job in self.owed())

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

    search = Search(
        db, open_embedder(config.embeddings, scrubber.scrub), dict(config.memory.weights), clock, zone
    )
    memory = Memory(db, ledger, search, clock, zone)
    card_files = CardFiles(db, memory, folder / "cards")
    forgetting = Forgetting(db, ledger, memory, search, card_files)
    control = Control(memory, forgetting, texts, config.memory.pinned_tokens)
    learner = Learner(loop, memory, search, traces, config.models)
    studies = Studies(db, ledger, learner)
    diary = Diary(db)
    dream = Dream(loop, memory, ledger, traces, clock, zone)
    persona = Persona(db, ledger, loop, prompts, folder / "persona.md", clock)
    turns = Turns(db)
    chat_history = History(db, ledger, CHAT, turns.said, partial(history_budget, model, config))
    tool_history = History(db, ledger, TOOLS, turns.calls, lambda: config.chat.tool_history_tokens)

    def status(_argument: str) -> str:
        spending = {"spent": meter.today()[0], "cap": config.budget.daily_usd}
        return texts(
            "status", model=label(config.models.of("driver")), **count_jobs(_owed(ledger)), **spending
        )

    def shape(text: str) -> dict[str, int]:
        return driver.shape([Message(0, clock(), Origin.USER, "", text)], toolbox)

    # The order is that of the chain, and of the prompt's layers: the steadiest first.
    offered = Feature.combined([
        learning_feature(learner, studies),
        mood_feature(loop, diary, resources, zone),
        character_feature(loop, memory, dream, persona, config.dream.at),
        memory_feature(memory, search, card_files, control, texts, config.memory),
        history_feature(loop, turns, chat_history, tool_history, texts),
        wiping_feature(db, traces, scrubber),
        Feature(
            commands=[
                shape_command(shape, texts),
                Command("status", status),
                Command("start", lambda _: texts("welcome", name=config.names.companion)),
            ]
        ),
    ])  # fmt: skip
    chain = Chain(db, ledger, messages, offered.links, batch_small_talk=config.memory.batch_small_talk)
    offered = Feature.combined([Feature(jobs=chain.kinds(), after_turn=[chain.start]), offered])
    forgetting.others = offered.on_forget

    context, toolbox = Context(turns, prompts, offered.layers, clock, zone), Toolbox(offered.tools)
    driver = Driver(loop, model, context, prompts, config)
    discreet = Model(
        config.models, app.engines, Scrubber(db, region_of(zone.key), keeps_contacts=False), meter
    )
    off_record = OffRecord(
        db,
        Driver(Loop(db, discreet, prompts, traces=None), discreet, context, prompts, config),
        Toolbox(tool for tool in offered.tools if tool.effect is Effect.READ),
        texts,
        clock,
    )
    conversation = Conversation(db, ledger, driver, toolbox, off_record, offered, texts, clock)
    commands = Commands(offered.commands, Outbox(ledger), texts, conversation.prepare)
    return Person(
        name, db, ledger, messages, memory, search, card_files, control, studies, persona, diary, meter,
        traces, model, driver, shape, conversation, commands, offered.jobs,
    )  # fmt: skip


def _owed(ledger: Ledger) -> list[Job]:
    """Without what waits for the user to come back to a terminal, which no worker can do."""
    return [job for job in ledger.owed() if job.kind not in ("deliver/terminal", "deliver/ask")]


def count_jobs(jobs: Sequence[Job]) -> dict[str, int]:
    states = Counter(job.state for job in jobs)
    return {"pending": states["open"], "failed": states["failed"]}
