"""arq on Redis, which carries job ids to whichever worker is free.

arq only polls, so each job is also announced on a channel. The processes that listen there do nothing but
work. One that answers people takes a job when nobody listens, or when its poll finds one not yet taken.
"""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from typing import Any

from arq.connections import ArqRedis
from arq.worker import Worker, func
from redis.asyncio import ConnectionPool
from redis.exceptions import NoPermissionError, RedisError

from companion.jobs.ledger import Job
from companion.jobs.redis_server import find_server, private_redis

log = logging.getLogger(__name__)

RECONNECT_SECONDS = 5
REOFFER_SECONDS = 30
POLL_SECONDS = 1
MAX_JOBS = 100  # They mostly wait for a model, and each person has one at a time.
_DOWN = (RedisError, OSError)

Perform = Callable[[str, str, str], Awaitable[None]]  # Person, kind, key.


class Queue:
    def __init__(self, url: str | None, name: str, *, listens: bool) -> None:
        self._url = url
        self._name = f"companion:{name}"
        self._listens = listens
        self._worker: Worker | None = None
        self._tried = asyncio.Event()

    async def offer(self, person: str, job: Job) -> bool:
        """False if Redis cannot take the job, which the caller then runs itself."""
        await self._tried.wait()
        if not (worker := self._worker):
            return False
        # arq drops an id that it has already. Renewing the id frees a job whose worker died between
        # taking it from Redis and claiming it; the claim makes a second copy harmless.
        job_id = f"{self._name}:{person}:{job.key}:{job.claims}:{int(time.time() // REOFFER_SECONDS)}"
        try:
            is_new = await worker.pool.enqueue_job("perform", person, job.kind, job.key, _job_id=job_id)
            if is_new and not await self._announce(worker.pool, job_id):
                await worker.start_jobs([job_id.encode()])
        except _DOWN:
            return False
        return True

    async def _announce(self, redis: ArqRedis, job_id: str) -> bool:
        """Whether anyone listens. A Redis user has no right to channels unless it is given one."""
        with suppress(NoPermissionError):
            return bool(await redis.publish(self._name, job_id))
        return False

    async def serve(self, perform: Perform) -> None:
        """Be a worker for good, starting Redis again, or reconnecting, whenever it goes away."""
        program = find_server()
        if not self._url and not program:
            log.info("No Redis is configured or installed, so jobs run in this process")
            self._tried.set()
            await asyncio.Future()
        while True:
            try:
                async with nullcontext(self._url) if self._url else private_redis(str(program)) as url:
                    await self._consume(url, perform)
            except _DOWN as error:
                if self._worker or not self._tried.is_set():
                    log.warning("Redis is down, so jobs run in this process until it is back: %s", error)
            self._worker = None
            self._tried.set()
            await asyncio.sleep(RECONNECT_SECONDS)

    async def _consume(self, url: str, perform: Perform) -> None:
        async def run(_context: dict[Any, Any], person: str, kind: str, key: str) -> None:
            await asyncio.shield(perform(person, kind, key))  # A job outlives the loss of Redis.

        redis = _connect(url, self._name)
        worker = Worker(
            [func(run, name="perform")],  # type: ignore[arg-type]
            redis_pool=redis,
            queue_name=self._name,
            job_serializer=redis.job_serializer,
            job_deserializer=redis.job_deserializer,
            job_timeout=3600,
            max_jobs=MAX_JOBS,
            keep_result=0,
            poll_delay=POLL_SECONDS,
            handle_signals=False,
        )
        try:
            await redis.ping()
            log.debug("Jobs go through Redis")
            self._worker = worker
            self._tried.set()
            await (self._listen(worker) if self._listens else worker.main())
        finally:
            for task in worker.tasks.values():
                task.cancel()
            await asyncio.gather(*worker.tasks.values(), return_exceptions=True)
            await redis.connection_pool.disconnect()

    async def _listen(self, worker: Worker) -> None:
        polling = asyncio.create_task(worker.main())
        try:
            with suppress(NoPermissionError):
                async with worker.pool.pubsub(ignore_subscribe_messages=True) as announcements:
                    await announcements.subscribe(self._name)
                    while not polling.done():
                        if announced := await announcements.get_message(timeout=POLL_SECONDS):
                            await worker.start_jobs([announced["data"]])
            await polling
        finally:
            polling.cancel()


async def is_up(url: str) -> bool:
    redis = _connect(url, "")
    try:
        await redis.ping()
    except _DOWN:
        return False
    finally:
        await redis.connection_pool.disconnect()
    return True


def _connect(url: str, queue: str) -> ArqRedis:
    return ArqRedis(
        ConnectionPool.from_url(url, socket_timeout=2, socket_connect_timeout=2),
        # JSON, because whoever can write a pickle to Redis can run code here.
        job_serializer=lambda job: json.dumps(job).encode(),
        job_deserializer=json.loads,
        default_queue_name=queue,
    )
