"""The two ways to run without a terminal: for good, or until nothing is owed."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext

from companion.app import App
from companion.channels.ask import Ask
from companion.channels.service import Service, serving
from companion.channels.telegram.bot import open_bot
from companion.channels.telegram.chat import TelegramChat
from companion.channels.telegram.door import Door, accounts
from companion.channels.terminal import Terminal
from companion.channels.web.chat import WebChat
from companion.channels.web.entrance import Entrance


async def serve(app: App, *, telegram: bool, web: Entrance | None = None, warm: bool = True) -> None:
    """When settings are changed on the web, all but its server starts afresh."""
    if not web:
        async with _running(app, telegram=telegram, warm=warm and telegram):
            await asyncio.Future()
        return
    from companion.channels.web.front import open_front

    async with open_front(app, web) as front:
        while True:
            async with _running(app, telegram=telegram, warm=warm) as service:
                config = await front.host(service)
            await asyncio.to_thread(app.reopen, config)


@asynccontextmanager
async def _running(app: App, *, telegram: bool, warm: bool) -> AsyncIterator[Service]:
    async with open_bot(app.config.telegram) if telegram else nullcontext() as bot, serving(app) as service:
        if warm:
            service.spawn((await asyncio.to_thread(app.person)).warm())
        if bot:
            service.spawn(Door(app, service, bot).run())
        yield service


async def drain(app: App) -> None:
    """Turns that a stopped process left unanswered are owed too. Their replies wait in the outbox."""
    telegram = app.config.telegram
    async with AsyncExitStack() as stack:
        chats = {}
        if telegram.token:
            bot = await stack.enter_async_context(open_bot(telegram))
            chats = {
                name: TelegramChat(bot, user, app.speaker, app.texts)
                for user, name in accounts(app, telegram.allowed_users).items()
            }
        service = await stack.enter_async_context(serving(app, drain=True))
        for name in app.names():
            scheduler, person = await service.scheduler(name), app.person(name)
            for channel in (Ask, Terminal, TelegramChat, WebChat):
                await scheduler.take_on(person.answering(channel.name))
            if name in chats:
                await scheduler.take_on([*person.delivering(chats[name]), *person.intake.kinds(chats[name])])
            await scheduler.run(drain=True)
