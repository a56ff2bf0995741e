"""The two ways to run without a terminal: for good, or until nothing is owed."""

import asyncio
from contextlib import AsyncExitStack

from companion.app import App
from companion.channels.ask import Ask
from companion.channels.service import serving
from companion.channels.telegram.bot import open_bot
from companion.channels.telegram.chat import TelegramChat
from companion.channels.telegram.door import Door, accounts
from companion.channels.terminal import Terminal


async def serve(app: App, *, telegram: bool) -> None:
    if not telegram:
        async with serving(app):
            await asyncio.Future()
    async with open_bot(app.config.telegram) as bot, serving(app) as service:
        service.spawn((await asyncio.to_thread(app.person)).warm())
        service.spawn(Door(app, service, bot).run())
        await asyncio.Future()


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
            for channel in (Ask, Terminal, TelegramChat):
                await scheduler.take_on(person.answering(channel.name))
            if name in chats:
                await scheduler.take_on([*person.delivering(chats[name]), *person.intake.kinds(chats[name])])
            await scheduler.run(drain=True)
