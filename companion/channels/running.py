"""Runs for good, without a terminal."""

import asyncio
import gc
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from functools import partial

from companion.app import App
from companion.channels.service import Service, serving
from companion.channels.telegram.bot import open_bot
from companion.channels.telegram.door import Door
from companion.channels.web.entrance import Entrance
from companion.chat.channel import Channel
from companion.core.config import Config
from companion.core.home import OWNER
from companion.core.system import give_back_memory, share_one_heap, yield_the_cores
from companion.person import Person
from companion.plugins import Receive

SETTINGS_SECONDS = 2  # How soon a change that another process has saved is noticed.
HEAD_START_SECONDS = 0.15  # For the first poll, which would share the interpreter with seconds of imports.


async def serve(
    app: App, *, telegram: bool, web: Entrance | None = None, warm: bool = True, plugins: bool = False
) -> None:
    """When the time zone changes, or a setting on the web, all but the web's server starts afresh."""
    share_one_heap()
    async with AsyncExitStack() as stack:
        front = None
        if web:
            from companion.channels.web.front import open_front

            front = await stack.enter_async_context(open_front(app, web))
        while True:
            async with _running(app, telegram=telegram, warm=warm and bool(telegram or web)) as service:
                for open_channel in (await asyncio.to_thread(app.person, OWNER)).channels if plugins else ():
                    service.spawn(open_channel(partial(_attend, service)))
                changed = asyncio.Future[Config]()
                service.spawn(_watch(app.config_after_a_move, changed))
                config = await (front.host(service, changed) if front else changed)
                # No ledger would bring such a reply back.
                for name in await asyncio.to_thread(app.names):
                    await (await asyncio.to_thread(app.person, name)).conversation.off_record.finish()
            await asyncio.to_thread(app.reopen, config)


async def work(app: App) -> None:
    """Background jobs alone. They all come here, so it starts afresh when any setting changes."""
    share_one_heap()
    yield_the_cores()  # To replies.
    while True:
        async with serving(app, is_worker=True) as service:
            service.spawn(_watch(app.config_after_a_change, changed := asyncio.Future[Config]()))
            config = await changed
        await asyncio.to_thread(app.reopen, config)


async def _watch(new_config: Callable[[], Config | None], changed: asyncio.Future[Config]) -> None:
    while not changed.done():
        await asyncio.sleep(SETTINGS_SECONDS)
        if (config := await asyncio.to_thread(new_config)) and not changed.done():
            changed.set_result(config)


@asynccontextmanager
async def _running(app: App, *, telegram: bool, warm: bool) -> AsyncIterator[Service]:
    async with open_bot(app.config.telegram) if telegram else nullcontext() as bot, serving(app) as service:
        if bot:
            await Door(app, service, bot).open()
        if warm:
            service.spawn(_warm(await asyncio.to_thread(app.person)))
        yield service


async def _warm(person: Person) -> None:
    await asyncio.sleep(HEAD_START_SECONDS)
    await person.warm()
    give_back_memory()
    gc.freeze()  # Or each full collection would walk the libraries, and hold every reply up meanwhile.


async def _attend(service: Service, channel: Channel) -> Receive:
    return partial((await service.attend(OWNER, channel)).inbox.receive, channel.name)
