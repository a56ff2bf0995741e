"""The web's server. It outlives a change of settings, and holds requests until the service is back."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from companion.app import App
from companion.channels.http import listening
from companion.channels.service import Service
from companion.channels.web.chat import WebChat
from companion.channels.web.entrance import Entrance
from companion.channels.web.guard import Guard
from companion.channels.web.pages import agenda, conversation, memory, mind, mood, status, traces
from companion.channels.web.site import Notices, Site
from companion.core.config import Config
from companion.core.home import OWNER


class Front:
    def __init__(self, app: App) -> None:
        self._app = app
        self._notices = Notices()
        self._site: asyncio.Future[ASGIApp] = asyncio.Future()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (await asyncio.shield(self._site))(scope, receive, send)

    async def host(self, service: Service, changed: asyncio.Future[Config]) -> Config:
        """Until the settings are changed. Returns the new ones."""
        scheduler, person = await service.scheduler(OWNER), self._app.person()

        def restart(config: Config) -> None:
            if not changed.done():
                changed.set_result(config)

        with closing(WebChat(self._app, person)) as chat:
            await asyncio.to_thread(chat.uploads.sweep)
            await scheduler.take_on(person.listening(chat))
            site = Site(self._app, person, scheduler, chat, self._notices, restart)
            routes = [
                *(
                    route
                    for area in (conversation, agenda, traces, memory, mood, mind, status)
                    for route in area.routes(site)
                ),
                site.action("/do", site.run_command),
                Mount("/static", StaticFiles(packages=[("companion.channels.web", "static")])),
            ]
            pages = Starlette(routes=routes, exception_handlers={404: site.not_found})
            self._site.set_result(await asyncio.to_thread(Guard, pages, self._app))
            config = await changed
            self._site = asyncio.Future()
            return config


@asynccontextmanager
async def open_front(app: App, entrance: Entrance) -> AsyncIterator[Front]:
    async with listening(front := Front(app), entrance.port):
        yield front
