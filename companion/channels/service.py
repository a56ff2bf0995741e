"""Keeps everyone's jobs running in this process, with the queue between them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Any

from companion.app import App
from companion.chat.channel import Channel
from companion.core.errors import Problem
from companion.core.files import Unwritable
from companion.jobs.queue import Queue
from companion.jobs.scheduler import Scheduler
from companion.person import Person

log = logging.getLogger(__name__)

NEWCOMER_SECONDS = 5  # Also how soon a guest who was left out is tried again.
STOP_SECONDS = 2


class Service:
    def __init__(self, app: App, queue: Queue, group: asyncio.TaskGroup, *, drain: bool) -> None:
        self._app = app
        self._queue = queue
        self._group = group
        self._drain = drain
        self._tasks: list[asyncio.Task[None]] = []
        self._schedulers: dict[str, Scheduler] = {}
        self._opening = asyncio.Lock()
        self._told: set[str] = set()

    async def scheduler(self, name: str) -> Scheduler:
        """A person's scheduler, which has their background work. Unless draining, it is running."""
        if name in self._schedulers:  # It does not wait while a newcomer's database is made.
            return self._schedulers[name]
        async with self._opening:
            if name not in self._schedulers:
                person = await asyncio.to_thread(self._app.person, name)
                scheduler = self._app.scheduler(person, partial(self._queue.offer, name))
                await scheduler.take_on(person.background)
                self._schedulers[name] = scheduler
                if not self._drain:
                    self.spawn(self._keep_running(name, scheduler))
        return self._schedulers[name]

    async def attend(self, name: str, channel: Channel) -> Person:
        """Answer a person on a channel from now on."""
        scheduler = await self.scheduler(name)
        person = self._app.person(name)
        await scheduler.take_on(person.kinds_for(channel))
        return person

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """It ends with the service, and the service ends if it fails."""
        self._tasks.append(self._group.create_task(work))

    async def perform(self, name: str, kind: str, key: str) -> None:
        # What comes from Redis names no new folder.
        if name in self._schedulers or name in await asyncio.to_thread(self._app.names):
            with self.sparing_the_others(name):
                await (await self.scheduler(name)).start(kind, key)

    async def watch_for_newcomers(self) -> None:
        while True:
            for name in await asyncio.to_thread(self._app.names):
                with self.sparing_the_others(name):
                    await self.scheduler(name)
            await asyncio.sleep(NEWCOMER_SECONDS)

    @contextmanager
    def sparing_the_others(self, name: str) -> Iterator[None]:
        """A guest's damaged database or mistyped settings end this block, and not the service."""
        try:
            yield
        except Problem as problem:
            if name == self._app.home.person or isinstance(problem, Unwritable):  # The disk is everyone's.
                raise
            if (fault := f"{name} is left out until this is mended: {problem}") not in self._told:
                self._told.add(fault)
                log.error("%s", fault)

    async def _keep_running(self, name: str, scheduler: Scheduler) -> None:
        while True:
            with self.sparing_the_others(name):
                await scheduler.run()
            await asyncio.sleep(NEWCOMER_SECONDS)

    async def stop(self) -> None:
        """A library may swallow a cancellation that lands on one of its timeouts, so it is repeated."""
        while running := [task for task in self._tasks if task.cancel()]:
            await asyncio.wait(running, timeout=STOP_SECONDS)


@asynccontextmanager
async def serving(app: App, *, drain: bool = False, is_worker: bool = False) -> AsyncIterator[Service]:
    queue = Queue(app.config.redis.url, await asyncio.to_thread(app.home.identity), listens=is_worker)
    try:
        async with asyncio.TaskGroup() as group:
            service = Service(app, queue, group, drain=drain)
            service.spawn(queue.serve(service.perform))
            if not drain:
                service.spawn(service.watch_for_newcomers())
            try:
                yield service
            finally:
                await service.stop()
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
