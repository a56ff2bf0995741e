"""An HTTP server on loopback, on its own thread, so that it serves this process and its children alike."""

import asyncio
import socket
import threading
import time

from aiohttp import web


class LoopbackServer:
    def routes(self):
        raise NotImplementedError

    def __enter__(self):
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self._thread.start()
        self.port = 0
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        async def start():
            app = web.Application(client_max_size=2**24)
            app.add_routes(self.routes())
            self._runner = web.AppRunner(
                app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01
            )
            await self._runner.setup()
            await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
            self.port = self._runner.addresses[0][1]

        asyncio.run_coroutine_threadsafe(start(), self.loop).result()

    def stop(self):
        """Connections are refused until the next `start`."""
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self.loop).result()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


async def until(condition, seconds=30):
    return await asyncio.to_thread(wait_until, condition, seconds)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
