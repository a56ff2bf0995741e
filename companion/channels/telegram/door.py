"""Decides whose messages come in, and hands them to that person's conversation."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence
from itertools import groupby

from telegram import Bot, CallbackQuery, Message, Update
from telegram.constants import ChatType
from telegram.error import TelegramError

from companion.app import App
from companion.channels.service import Service
from companion.channels.telegram import attachments
from companion.channels.telegram.chat import TelegramChat
from companion.channels.telegram.pairing import Pairing
from companion.channels.telegram.poller import poll
from companion.chat.channel import Arrival
from companion.chat.commands import parse_command
from companion.core.config_file import load_config, update_config
from companion.core.messages import Origin
from companion.person import Person

log = logging.getLogger(__name__)


def accounts(app: App, allowed: Sequence[int]) -> dict[int, str]:
    """The folder of each allowed account."""
    return {user: app.home.person_for(user, is_owner=user == allowed[0]) for user in allowed}


class Door:
    def __init__(self, app: App, service: Service, bot: Bot) -> None:
        self._app = app
        self._service = service
        self._bot = bot
        self._pairing = Pairing(app.home, app.clock)
        self._people: dict[int, Person] = {}
        self._turned_away: set[int] = set()
        self._courtesies: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        await self._admit(self._app.config.telegram.allowed_users)
        owner = await asyncio.to_thread(self._app.person)
        self._in_passing(self._bot.set_my_commands(list(owner.commands.menu().items())))
        await poll(self._bot, self._store)

    async def _admit(self, allowed: Sequence[int]) -> None:
        for user, name in (await asyncio.to_thread(accounts, self._app, allowed)).items():
            if user not in self._people:
                self._people[user] = await self._service.attend(name, TelegramChat(self._bot, user))
                scheduler = await self._service.scheduler(name)
                await scheduler.take_on([attachments.fetching(self._app, self._people[user], self._bot)])

    async def _store(self, updates: Sequence[Update]) -> None:
        arrived = sorted((update.message for update in updates if update.message), key=lambda m: m.chat_id)
        for chat_id, messages in groupby(arrived, key=lambda message: message.chat_id):
            arrivals: list[Arrival] = []
            for message in messages:
                if message.chat.type != ChatType.PRIVATE:
                    self._in_passing(self._bot.leave_chat(chat_id))
                    break
                if chat_id in self._people:
                    if message.document and arrivals:  # One of them may switch the record off.
                        await self._people[chat_id].conversation.receive(TelegramChat.name, arrivals)
                        arrivals = []
                    arrivals += await self._read(message)
                elif await self._pair(chat_id, message.text or ""):
                    arrivals.append(Arrival("/start", message.date, _source_id(message)))
            if arrivals:
                await self._people[chat_id].conversation.receive(TelegramChat.name, arrivals)
        for press in (update.callback_query for update in updates if update.callback_query):
            await self._press(press)

    async def _press(self, press: CallbackQuery) -> None:
        """A button stands for a command, run as whoever pressed it, on their own memory."""
        self._in_passing(self._bot.answer_callback_query(press.id))
        if (person := self._people.get(press.from_user.id)) and press.data and parse_command(press.data):
            under = str(press.message.message_id) if press.message else None
            await person.conversation.receive(
                TelegramChat.name, [Arrival(press.data, self._app.clock(), press.id, pressed=under)]
            )

    async def _read(self, message: Message) -> list[Arrival]:
        source_id, person = _source_id(message), self._people[message.chat_id]
        origin = Origin.OUTSIDE if message.forward_origin or message.via_bot else Origin.USER
        is_document = attachments.is_readable(message.document)
        if is_document and not await asyncio.to_thread(
            person.conversation.off_record.is_on, TelegramChat.name
        ):
            await asyncio.to_thread(attachments.owe_fetching, person, message, source_id, origin)
            return []
        if message.effective_attachment:
            notify = person.conversation.notify
            await asyncio.to_thread(
                notify,
                TelegramChat.name,
                message.media_group_id or source_id,
                "document_off_record" if is_document else "text_only",
            )
        text = message.text or message.caption
        return [Arrival(text, message.date, source_id, origin)] if text else []

    async def _pair(self, user: int, text: str) -> bool:
        if await asyncio.to_thread(self._pairing.redeem, user, text):
            await self._admit(await asyncio.to_thread(self._allow, user))
            log.info("Paired with Telegram user %d", user)
            return True
        if text.startswith("/start") and user not in self._turned_away:
            self._turned_away.add(user)
            log.info("Turned away Telegram user %d", user)
            self._in_passing(self._bot.send_message(user, self._app.texts("private")))
        return False

    def _allow(self, user: int) -> Sequence[int]:
        allowed = dict.fromkeys([*load_config(self._app.home).telegram.allowed_users, user])
        return update_config(self._app.home, {"telegram.allowed_users": list(allowed)}).telegram.allowed_users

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


def _source_id(message: Message) -> str:
    # A new bot numbers its messages from 1 again, so the id alone could pass for one already seen.
    return f"{message.message_id}@{message.date.timestamp():.0f}"
