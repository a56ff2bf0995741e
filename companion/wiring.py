"""The wiring: the one place that lists the features and hands each what it uses."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from companion.agenda.commands import AgendaCommands
from companion.agenda.desk import Desk
from companion.agenda.feature import Agenda
from companion.agenda.focus import Focus
from companion.agenda.items import Items
from companion.agenda.outreach.reaching import Reaching
from companion.agenda.outreach.topics import Topics
from companion.agenda.outreach.wishes import Wishes
from companion.agenda.questions import Questions
from companion.agenda.reminders import Reminders
from companion.agenda.ringing import Ringing
from companion.agenda.summaries import LifeSummaries
from companion.agenda.views import Views
from companion.agenda.wording import AgendaWording
from companion.agent.chain import Chain
from companion.agent.feature import Feature
from companion.agent.loop import Loop
from companion.agent.prompts import Prompts
from companion.agent.steps import Steps
from companion.agent.story import Teller
from companion.agent.tool import Effect
from companion.agent.toolbox import Toolbox
from companion.agent.traces import Traces
from companion.archive.backups.automatic import AutomaticBackups
from companion.archive.backups.indexes import rebuild_damaged
from companion.chat.commands import Commands
from companion.chat.compaction import History
from companion.chat.confirming import Confirming
from companion.chat.context import Context
from companion.chat.conversation import Conversation
from companion.chat.driver import Driver, history_budget
from companion.chat.feature import history_feature, shape_command
from companion.chat.filing import Filing
from companion.chat.inbox import Inbox
from companion.chat.intake import Intake
from companion.chat.off_record import OffRecord
from companion.chat.photos import Photos
from companion.chat.reports import Usage
from companion.chat.senses import Senses
from companion.chat.trace_inbox import TraceInbox
from companion.chat.turns import CHAT, TOOLS, Turns
from companion.core.clock import Clock
from companion.core.config import Config
from companion.core.db import Database
from companion.core.home import OWNER, Home
from companion.core.household import change_settings, config_of
from companion.core.messages import Message, Messages, Origin
from companion.core.regions import region_of
from companion.core.texts import texts_in
from companion.extend.delegating import Delegating
from companion.extend.feature import servers_of, skills_of, specialists_of, workspace_of
from companion.jobs.ledger import Ledger
from companion.jobs.outbox import ANYWHERE, Outbox
from companion.jobs.presence import Presence
from companion.llm.embeddings import open_embedder
from companion.llm.engines import Engines
from companion.llm.gateway import Model
from companion.llm.meter import Meter
from companion.llm.scrub import Scrubber
from companion.memory.card_files import CardFiles
from companion.memory.control import Control
from companion.memory.feature import memory_feature, wiping_feature
from companion.memory.forgetting import Forgetting
from companion.memory.memory import Memory
from companion.memory.narration import Narrator
from companion.memory.retracting import retract
from companion.memory.search.search import Search
from companion.mind.care.disclosure import Disclosure
from companion.mind.care.feature import Care
from companion.mind.care.helplines import helpline
from companion.mind.care.risk import Risk
from companion.mind.dream.calendar import Calendar
from companion.mind.dream.dream import Dream
from companion.mind.dream.log import DreamLog
from companion.mind.dream.summaries import Summaries
from companion.mind.dream.tidying import Tidying
from companion.mind.feature import dream_feature, introspection_feature, learning_feature, persona_feature
from companion.mind.introspection import Introspection
from companion.mind.learning import Learner
from companion.mind.overhearing import Overhearing
from companion.mind.persona.commands import PersonaCommands
from companion.mind.persona.growth import Growth
from companion.mind.persona.versions import Persona
from companion.mind.reconciling import Reconciler
from companion.mind.reflecting import Reflecting
from companion.mind.slips import Slips
from companion.mind.studying import Studies
from companion.mood.commands import MoodCommands
from companion.mood.entries import Diary
from companion.mood.feature import mood_feature
from companion.mood.inference import Inference
from companion.mood.reports import Reports
from companion.mood.wizard import Wizard
from companion.mood.wording import Wording
from companion.person import Person
from companion.plugins import Host, Plugin
from companion.voice.reply_mode import ReplyModes
from companion.voice.speaker import Speaker
from companion.voice.transcriber import Transcriber
from companion.world.calendars.calendars import Calendars
from companion.world.calendars.feature import calendar_feature, open_calendars
from companion.world.calendars.own import OwnStore
from companion.world.lookups import lookup_feature
from companion.world.public import Fetch

if TYPE_CHECKING:
    from companion.archive.sync.syncing import Sync


@dataclass(frozen=True)
class Shared:
    """Between the people of one process."""

    presence: Presence
    engines: Engines
    transcriber: Transcriber
    speaker: Speaker
    fetch: Fetch
    backing_up: asyncio.Lock


class _Ground:
    """What most features stand on. It stays in this file: each is handed only the parts that it uses."""

    def __init__(self, home: Home, shared: Shared, config: Config, clock: Clock) -> None:
        self.home, self.shared, self.config, self.clock = home, shared, config, clock
        self.zone, self.texts = config.timezone, texts_in(config.language)
        self.db = db = Database(home.folder / "companion.db")
        self.ledger = Ledger(db, clock, shared.presence)
        self.messages, self.turns, self.outbox = Messages(db), Turns(db), Outbox(self.ledger)
        self.resources, self.user = home.resources(home.person), config.names.user or "the user"
        self.prompts = Prompts(self.resources, companion=config.names.companion, user=self.user)

        self.region = region_of(self.zone.key)
        self.scrubber = Scrubber(db, self.region)
        self.meter = Meter(db, config.budget, clock, self.zone)
        self.traces = Traces(db, self.scrubber, clock, config.traces.keep_days)
        self.model = Model(config.models, shared.engines, self.scrubber, self.meter)
        self.loop = Loop(db, self.model, self.prompts, self.traces)

        # A query may be off the record, so the contacts in it are not kept.
        self.embedder = open_embedder(config.embeddings, self.discreet_scrubber().scrub)
        self.search = Search(db, self.embedder, dict(config.memory.weights), clock, self.zone)
        self.memory = Memory(db, self.ledger, self.search, clock, self.zone)
        self.card_files = CardFiles(db, self.memory, home.folder / "cards")
        self.forgetting = Forgetting(db, self.ledger, self.memory, self.search, self.card_files)
        self.narrator = Narrator(self.memory, self.texts)
        self.persona = Persona(db, self.memory.journal, self.prompts, home.folder / "persona.md", clock)
        db.rebuild = partial(rebuild_damaged, db, self.search, self.memory)

    def discreet_scrubber(self) -> Scrubber:
        return Scrubber(self.db, self.region, keeps_contacts=False)


def assemble(home: Home, shared: Shared, config: Config, clock: Clock) -> Person:
    g = _Ground(home, shared, config, clock)
    db, ledger, memory, texts, zone = g.db, g.ledger, g.memory, g.texts, g.zone
    world = config.world if home.person == OWNER else config.world.for_guests()

    async def run_prompt(text: str) -> str:
        asked = Message(0, clock(), Origin.USER, ANYWHERE, g.prompts.text("arrivals/scheduled", text=text))
        looking = toolbox.only(lambda tool: not tool.effect.changes)
        return await driver.answer([asked], Steps(looking), lambda _text: None)

    def shape(text: str) -> dict[str, int]:
        return driver.shape([Message(0, clock(), Origin.USER, "", text)], toolbox)

    care = _care(g)
    control = Control(memory, g.forgetting, g.narrator, texts, config.memory.pinned_tokens)
    reconciler = Reconciler(g.loop, memory, g.search)
    learner = Learner(g.loop, memory, reconciler, g.traces, config.models)
    studies, dreams = Studies(db, ledger, learner), _dreams(g)
    introspection = Introspection(g.loop, g.messages, memory, reconciler, Slips(db, g.prompts), g.traces)
    moods, mood, reports = _mood(g, care)
    agenda_wording = AgendaWording(texts, zone, clock)
    own_events = OwnStore(db, memory.journal, clock, g.turns.newest_question)
    calendars = open_calendars(world, home, own_events, agenda_wording)
    agenda = _agenda(g, agenda_wording, calendars, care, reports, dreams.dream.calendar, run_prompt)
    everyday = agenda.feature()
    backups = AutomaticBackups(db, g.outbox, config.backups, texts, clock, zone, shared.backing_up)
    trace_inbox = TraceInbox(db, ledger, g.traces, Teller(texts, zone))
    g.traces.on_note = trace_inbox.follow
    confirming = Confirming(ledger, lambda: toolbox, g.prompts, g.traces, texts, clock)
    usage = Usage(ledger, g.messages, g.meter, config, texts, clock, everyday.chat_jobs)
    modes = ReplyModes(db, config.voice.tts.reply_mode, texts)

    # The order is that of the chain, and of the prompt's layers: the steadiest first, and care last.
    offered = Feature.combined([
        learning_feature(learner, studies),
        _overhearing(g),
        persona_feature(dreams.growth, PersonaCommands(g.persona, texts, zone)),
        moods,
        dream_feature(dreams, Summaries(g.loop, memory, g.traces, config.dream.mode), care.may_ask),
        memory_feature(memory, g.search, g.card_files, control, texts, config.memory, care.is_small),
        everyday,
        calendar_feature(world, calendars, agenda_wording),
        lookup_feature(world, db, memory.journal, texts, clock, zone, g.turns.newest_question, shared.fetch),
        workspace_of(home.person, home, config.workspace, texts, shared.fetch),
        skills_of(home.person, home, config).feature(texts, partial(g.model.has_tools, "driver")),
        _history(g),
        introspection_feature(Reflecting(introspection, ledger, texts)),
        wiping_feature(db, g.traces, g.scrubber, backups.renew),
        backups.feature(),
        care.feature(),
        trace_inbox.feature(),
        confirming.feature(),
        Feature(on_edit=[partial(retract, db, memory, g.search)]),
        Feature(commands=[modes.command(), shape_command(shape, texts), *usage.commands()]),
    ])  # fmt: skip
    offered, plugins = _extended(g, offered, lambda: toolbox)
    batches = config.memory.batch_small_talk
    chain = Chain(db, ledger, g.messages, g.traces, offered.links, batch_small_talk=batches)
    offered = Feature.combined([Feature(jobs=chain.kinds(), after_turn=[chain.start]), offered])
    g.forgetting.features = g.narrator.features = offered

    toolbox = Toolbox(offered.tools, offered.groups)
    context = Context(g.turns, g.prompts, offered.layers, clock, zone)
    driver = Driver(g.loop, g.model, context, g.prompts, config, offered)
    off_record, discreet_photos = _off_record(g, context, offered, modes)
    conversation = Conversation(
        db, ledger, driver, toolbox, confirming, off_record, offered, modes.speaks, texts, clock
    )
    photos = Photos(g.loop, g.model, g.prompts)
    senses = Senses(shared.transcriber, shared.speaker, modes, photos, g.prompts, texts)
    discreet_senses = replace(senses, photos=discreet_photos)
    inbox = Inbox(db, ledger, conversation, discreet_senses, offered, g.prompts, clock)
    filing = Filing(db, memory, reports.diary, reports.wording)
    intake = Intake(db, ledger, inbox, senses, filing, g.traces, texts, clock)
    offered, sync = _synced(g, Feature.combined([offered, intake.feature()]))
    commands = Commands(db, offered.commands, g.outbox, texts, conversation.prepare)
    return Person(
        name=home.person, config=config, texts=texts, db=db, ledger=ledger, messages=g.messages,
        memory=memory, search=g.search, card_files=g.card_files, control=control, studies=studies,
        persona=g.persona, dreams=dreams, disclosure=care.disclosure, diary=reports.diary, mood=mood,
        mood_reports=reports, meter=g.meter, traces=g.traces, trace_inbox=trace_inbox, model=g.model,
        driver=driver, shape=shape, prompts=g.prompts, inbox=inbox, intake=intake, conversation=conversation,
        commands=commands, agenda=agenda, features=offered, channels=plugins.channels, backups=backups,
        sync=sync,
    )  # fmt: skip


def _care(g: _Ground) -> Care:
    disclosure = Disclosure(g.db, g.texts, g.config.names.companion, g.config.care.ai_notice_hours, g.clock)
    line = partial(helpline, g.config.care, g.region, g.texts)
    return Care(Risk(g.embedder), disclosure, g.prompts, line, partial(g.model.is_known_small, "driver"))


def _mood(g: _Ground, care: Care) -> tuple[Feature, MoodCommands, Reports]:
    diary = Diary(g.db, g.memory.journal, is_allowed=g.config.mood.enabled)
    wording = Wording(g.resources, g.texts, g.zone)
    inference = Inference(
        g.loop, g.traces, g.messages, diary, g.search, wording, g.outbox, g.config.mood, care.may_ask
    )
    wizard = Wizard(g.db, diary, wording, g.clock)
    reports = Reports(diary, wording, g.outbox, g.home.folder / "charts", g.clock)
    commands = MoodCommands(diary, g.forgetting, wizard, reports, wording, g.clock)
    return mood_feature(inference, wizard, reports, commands), commands, reports


def _dreams(g: _Ground) -> DreamLog:
    tidying = Tidying(g.db, g.memory, g.search, g.loop)
    dream = Dream(g.db, g.memory, g.ledger, tidying, Calendar(g.db, g.memory), g.config.dream)
    growth = Growth(g.db, g.persona, g.loop, g.traces, g.resources, g.config)
    return DreamLog(dream, growth, g.narrator, g.texts)


def _overhearing(g: _Ground) -> Feature:
    untraced = Loop(g.db, g.model, g.prompts, traces=None)
    reconciler = Reconciler(untraced, g.memory, g.search)
    listener = Learner(untraced, g.memory, reconciler, g.traces, g.config.models)
    return Overhearing(g.ledger, g.memory, listener).feature()


def _agenda(
    g: _Ground,
    wording: AgendaWording,
    calendars: Calendars,
    care: Care,
    moods: Reports,
    coming: Calendar,
    run_prompt: Callable[[str], Awaitable[str]],
) -> Agenda:
    items = Items(g.db, g.memory.journal, g.clock)
    reminders, views = Reminders(items, g.ledger, wording), Views(items, wording, calendars.book)
    reminders.follow_zone()
    desk = Desk(items, reminders, Questions(items, wording), wording, care.is_harmful)
    focus = Focus(items, moods.diary, wording, calendars.book)
    wishes, topics = Wishes(g.db, g.ledger, g.texts), Topics(views, g.memory, g.messages, moods, coming.on)
    names = f"{g.user} {g.config.names.companion}"
    return Agenda(
        AgendaCommands(desk, views, LifeSummaries(g.memory, views), focus),
        Ringing(
            items, reminders, g.ledger, wording, run_prompt, lambda: config_of(g.home).timezone != g.zone
        ),
        Reaching(g.db, g.ledger, wishes, topics, g.loop, wording, names, care.shows_risk),
        g.turns.newest_question,
        lambda new: change_settings(g.home, {"timezone": new.key}),
    )


def _history(g: _Ground) -> Feature:
    budget, own_words = partial(history_budget, g.model, g.config), partial(g.turns.said, own_only=True)
    chat = History(g.db, g.ledger, CHAT, g.turns.said, budget, own_words)
    tools = History(g.db, g.ledger, TOOLS, g.turns.calls, lambda: g.config.chat.tool_history_tokens)
    return history_feature(g.loop, g.turns, chat, tools, g.texts)


def _extended(g: _Ground, offered: Feature, toolbox: Callable[[], Toolbox]) -> tuple[Feature, Plugin]:
    """With MCP servers, plugins and specialists, each of which sees what is offered before it."""
    home, plugins = g.home, Plugin()
    offered = Feature.combined([offered, servers_of(home.person, home, g.config, g.texts, offered)])
    if home.person == OWNER and g.config.plugins:
        from companion.plugins.loading import load_plugins

        hosts = {
            key: Host(
                settings, home.folder / "plugins" / key, g.clock, g.zone, g.memory, g.messages, g.ledger
            )
            for key, settings in g.config.plugins.items()
        }
        offered = Feature.combined([offered, plugins := load_plugins(hosts, offered)])
    delegating = Delegating(
        specialists_of(home.person, home), toolbox, g.ledger, g.loop, g.prompts, g.config.models,
        g.turns.newest_question, g.texts, g.clock, g.zone,
    )  # fmt: skip
    return Feature.combined([offered, delegating.feature(Toolbox(offered.tools, offered.groups))]), plugins


def _off_record(
    g: _Ground, context: Context, offered: Feature, modes: ReplyModes
) -> tuple[OffRecord, Photos]:
    """It leaves no trace, and may only read what is here."""
    model = Model(g.config.models, g.shared.engines, g.discreet_scrubber(), g.meter)
    loop = Loop(g.db, model, g.prompts, traces=None)
    driver = Driver(loop, model, context, g.prompts, g.config, offered)
    here = Toolbox(offered.tools, [group for group in offered.groups if not group.load])
    reading = here.only(lambda tool: tool.effect is Effect.READ)
    return OffRecord(g.db, driver, reading, modes.speaks, g.texts, g.clock), Photos(loop, model, g.prompts)


def _synced(g: _Ground, offered: Feature) -> tuple[Feature, "Sync | None"]:
    if not g.config.sync:
        return offered, None
    from companion.archive.sync.feature import open_sync, with_sync

    sync = open_sync(
        g.config.sync, g.home, g.home.person, g.ledger, g.memory, g.search, g.forgetting, g.card_files,
        g.persona.current, g.home.folder / "persona.md",
    )  # fmt: skip
    return with_sync(offered, sync), sync
