"""Serves HTTP inside the service's own event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.types import ASGIApp


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # They belong to the service.


@asynccontextmanager
async def listening(app: ASGIApp, port: socket.socket) -> AsyncIterator[asyncio.Task[None]]:
    # asyncio does this only for sockets of its own making. Without it, each answer's body waits 40 ms.
    port.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # No access log: an address may hold a token, or what was searched for.
    settings = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", ws="none", proxy_headers=False
    )
    server = _Server(settings)
    serving = asyncio.create_task(server.serve([port]))
    try:
        yield serving
    finally:
        server.should_exit = server.force_exit = True
        await serving
