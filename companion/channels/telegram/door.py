"""Decides whose messages come in, and hands them to that person's conversation."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Sequence
from contextlib import suppress

from telegram import Bot, CallbackQuery, Message, Update
from telegram.constants import ChatType
from telegram.error import BadRequest, Forbidden, TelegramError

from companion.app import App
from companion.channels.service import NEWCOMER_SECONDS, Service
from companion.channels.telegram.bot import STOPPED, source_id
from companion.channels.telegram.chat import TelegramChat
from companion.channels.telegram.pairing import Pairing
from companion.channels.telegram.poller import poll
from companion.channels.telegram.reading import Reader
from companion.chat.channel import Arrival
from companion.chat.commands import parse_command
from companion.core.config_file import load_config
from companion.core.errors import Problem
from companion.core.household import admit
from companion.core.sqlite import Damaged
from companion.core.texts import Texts
from companion.person import Person

log = logging.getLogger(__name__)


class Door:
    def __init__(self, app: App, service: Service, bot: Bot) -> None:
        self._app = app
        self._service = service
        self._bot = bot
        self._pairing = Pairing(app.home, app.clock)
        self._people: dict[int, Person] = {}
        self._accounts: dict[int, str] = {}  # Also those whose person could not be opened.
        self._admitting = asyncio.Lock()
        self._turned_away: set[int] = set()
        self._courtesies: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        await self._admit(self._app.config.telegram.allowed_users)
        self._service.spawn(self._listen())
        self._service.spawn(self._watch_for_the_mended())

    async def _listen(self) -> None:
        owner = await asyncio.to_thread(self._app.person)
        self._in_passing(self._bot.set_my_commands(list(owner.commands.menu().items())))
        if webhook := self._app.config.telegram.webhook:
            from companion.channels.telegram.webhook import listen  # A web server is slow to import.

            await listen(self._bot, webhook, self._store)
        else:
            await poll(self._bot, self._store, lambda: len(self._people) > 1)

    async def _admit(self, allowed: Sequence[int]) -> None:
        async with self._admitting:
            self._accounts = await asyncio.to_thread(self._app.home.accounts, allowed, for_good=True)
            self._people = {user: person for user, person in self._people.items() if user in allowed}
            await self._attend()

    async def _attend(self) -> None:
        for user, name in self._accounts.items():
            if user not in self._people:
                with self._service.sparing_the_others(name):
                    texts = (await asyncio.to_thread(self._app.person, name)).texts
                    chat = TelegramChat(self._bot, user, self._app.speaker, texts)
                    self._people[user] = await self._service.attend(name, chat)

    async def _watch_for_the_mended(self) -> None:
        """Their reminders must not wait until they write."""
        while True:
            await asyncio.sleep(NEWCOMER_SECONDS)
            async with self._admitting:
                await self._attend()

    async def _store(self, updates: Sequence[Update]) -> None:
        arrivals: dict[int, list[Arrival]] = defaultdict(list)
        for update in updates:
            if found := await self._read(update):
                arrivals[found[0]].append(found[1])
        await asyncio.gather(*(self._hand_in(*each) for each in arrivals.items() if each[0] in self._people))

    async def _hand_in(self, user: int, arrivals: Sequence[Arrival]) -> None:
        person = self._people[user]
        try:
            await person.inbox.receive(TelegramChat.name, arrivals)
        except Damaged:
            with self._service.sparing_the_others(person.name):
                raise
            await self._apologise(user, person.texts)

    async def _apologise(self, user: int, texts: Texts) -> None:
        """Updates are acknowledged in order, so leaving one with Telegram would hold up everyone's."""
        with suppress(BadRequest, Forbidden):
            await self._bot.send_message(user, texts("out_of_order"))

    async def _read(self, update: Update) -> tuple[int, Arrival] | None:
        """With the account that it is from, if that is let in."""
        arrival = None
        if press := update.callback_query:
            user, arrival = press.from_user.id, self._pressed(press)
        elif stopped := update.api_kwargs.get(STOPPED):
            user, arrival = (
                stopped["chat"]["id"],
                Arrival("/stop", self._app.clock(), f"stop/{update.update_id}"),
            )
        elif not (message := update.message or update.edited_message):
            return None
        elif (user := message.chat_id) in self._people:
            arrival = await self._read_message(update, message)
        elif message.chat.type != ChatType.PRIVATE:
            self._in_passing(self._bot.leave_chat(user))
        elif await self._has_been_added(user):
            arrival = await self._read_message(update, message)
        elif user in self._accounts:
            await self._apologise(user, self._app.texts)
        elif await self._pair(user, message.text or ""):
            arrival = Arrival("/start", message.date, source_id(message))
        return (user, arrival) if arrival and user in self._people else None

    async def _read_message(self, update: Update, message: Message) -> Arrival | None:
        reader = Reader(self._people[message.chat_id])
        if update.edited_message:
            return await asyncio.to_thread(reader.read_edit, message, update.update_id)
        if message.text and not (
            message.reply_to_message or message.quote or message.forward_origin or message.via_bot
        ):
            return reader.read(message)  # The usual case reads no file, and is spared a thread.
        return await asyncio.to_thread(reader.read, message)

    def _pressed(self, press: CallbackQuery) -> Arrival | None:
        """A button stands for a command, run as whoever pressed it, on their own memory."""
        self._in_passing(self._bot.answer_callback_query(press.id))
        under = str(press.message.message_id) if press.message else None
        is_command = parse_command(press.data or "")
        return Arrival(str(press.data), self._app.clock(), press.id, pressed=under) if is_command else None

    async def _pair(self, user: int, text: str) -> bool:
        if name := await asyncio.to_thread(self._pairing.redeem, user, text):
            config = await asyncio.to_thread(admit, self._app.home.of(name), user)
            await self._admit(config.telegram.allowed_users)
            log.info("Paired with Telegram user %d", user)
            return True
        if text.startswith("/start") and user not in self._turned_away:
            self._turned_away.add(user)
            log.info("Turned away Telegram user %d", user)
            self._in_passing(self._bot.send_message(user, self._app.texts("private")))
        return False

    async def _has_been_added(self, user: int) -> bool:
        """Since the start, as by `companion people add`."""
        with suppress(Problem):
            await self._admit((await asyncio.to_thread(load_config, self._app.home)).telegram.allowed_users)
        return user in self._people

    def _in_passing(self, request: Awaitable[object]) -> None:
        """For requests that no message should wait for, and whose failure loses nothing."""

        async def make() -> None:
            try:
                await request
            except TelegramError as error:
                log.debug("Telegram declined: %s", error)

        task = asyncio.create_task(make())
        self._courtesies.add(task)
        task.add_done_callback(self._courtesies.discard)
