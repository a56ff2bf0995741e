"""Runs for good, without a terminal."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from functools import partial
from pathlib import Path

from companion.app import App
from companion.channels.service import Service, serving
from companion.channels.telegram.bot import open_bot
from companion.channels.telegram.door import Door
from companion.channels.web.entrance import Entrance
from companion.chat.channel import Channel
from companion.core.config import Config
from companion.core.errors import Problem
from companion.core.home import OWNER, Home
from companion.core.household import config_of, saved_at
from companion.core.system import give_back_memory, share_one_heap, yield_the_cores
from companion.person import Person
from companion.plugins import Receive

log = logging.getLogger(__name__)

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
                service.spawn(_watch_zone(app, changed))
                config = await (front.host(service, changed) if front else changed)
                # No ledger would bring such a reply back.
                for name in await asyncio.to_thread(app.names):
                    await (await asyncio.to_thread(app.person, name)).conversation.off_record.finish()
            await asyncio.to_thread(app.reopen, config)


async def work(app: App) -> None:
    """Background jobs alone. Nearly all come here, so none may run on settings that have been replaced."""
    share_one_heap()
    yield_the_cores()  # To replies.
    while True:
        saved = await asyncio.to_thread(saved_at, app.home)
        try:
            config = await asyncio.to_thread(config_of, app.home)
        except Problem as problem:
            log.warning("This worker rests until it can read the settings: %s", problem)
            await _until_changed(app.home, saved)
        else:
            await asyncio.to_thread(app.reopen, config)
            async with serving(app, is_worker=True):
                await _until_changed(app.home, saved)


async def _until_changed(home: Home, saved: dict[Path, int]) -> None:
    while await asyncio.to_thread(saved_at, home) == saved:  # noqa: ASYNC110
        await asyncio.sleep(SETTINGS_SECONDS)


async def _watch_zone(app: App, changed: asyncio.Future[Config]) -> None:
    while not changed.done():
        await asyncio.sleep(SETTINGS_SECONDS)
        if (config := await asyncio.to_thread(app.config_after_a_move)) and not changed.done():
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
