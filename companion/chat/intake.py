"""Reading an attachment is a job, so it is not lost with the process or the connection."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import get_args

from companion.agent.feature import Command, Feature
from companion.agent.tool import Effect
from companion.agent.traces import Traces
from companion.chat.channel import Arrival, Carrier, Medium
from companion.chat.files import ALBUM_QUIET_SECONDS, ARRIVAL, Files, sent_in
from companion.chat.filing import Filing
from companion.chat.inbox import Inbox
from companion.chat.photos import VISION
from companion.chat.senses import Reading, Senses, attachment_of
from companion.chat.turns import Turns
from companion.core.clock import Clock
from companion.core.db import Database
from companion.core.errors import Problem
from companion.core.texts import Texts
from companion.jobs.kind import Commit, Kind, NotNow
from companion.jobs.ledger import ClaimLost, Job, Ledger
from companion.jobs.outbox import Button, Outbox, Said

HELD, HELD_FOR = "transcript", timedelta(days=7)
PATIENT_CLAIMS = 3  # After so many tries, the user is told why nothing has come.


@dataclass(frozen=True)
class Intake:
    db: Database
    ledger: Ledger
    inbox: Inbox
    senses: Senses
    filing: Filing
    traces: Traces
    texts: Texts
    clock: Clock

    def kinds(self, channel: Carrier) -> list[Kind]:
        """One for each medium, so that a long recording keeps no photo waiting."""

        def give_up(job: Job, cause: str) -> None:
            self._pass_on(channel.name, job, self.senses.refusal([sent_in(job)], cause))
            self._release(channel, [sent_in(job)])

        return [
            Kind(f"{medium}/{channel.name}", partial(self._run, channel), is_awaited=True, on_failure=give_up)
            for medium in get_args(Medium)
        ]

    def feature(self) -> Feature:
        """A transcript that waits to be confirmed is a job whose only work is to lapse."""
        return Feature(
            commands=[
                Command("voice send", partial(self._decide, send=True), "ID", Effect.WRITE),
                Command("voice discard", partial(self._decide, send=False), "ID", Effect.WRITE),
            ],
            jobs=[Kind(HELD, lambda _job: asyncio.sleep(0))],
        )

    async def _run(self, channel: Carrier, job: Job) -> Commit:
        async def tell(key: str, name: str = "", **values: object) -> None:
            said = Said(self.texts(key, **values), is_notice=True)
            await asyncio.to_thread(Outbox(self.ledger).put, channel.name, f"{key}/{name}", said)

        others = await self._rest_of_album(channel.name, job)
        sent = [sent_in(each) for each in (job, *others)]
        read: Callable[[], Reading]
        try:
            if (file := attachment_of(sent[0])).medium == "document":
                content = await self.senses.fetch(channel, file)
                read = await asyncio.to_thread(self.filing.read, channel.name, sent[0], content)
            else:
                reading = await self.senses.read(channel, sent, tell)
                read = lambda: reading  # noqa: E731
        except NotNow as problem:
            if job.claims >= PATIENT_CLAIMS or (problem.wait or timedelta()) > timedelta(minutes=1):
                await tell("file_waits", job.key, cause=problem)
            raise
        except Problem as problem:
            read = partial(self.senses.refusal, sent, problem)

        def commit() -> None:
            for other in others:
                self.ledger.finish(other)
            self._pass_on(channel.name, job, read())
            self._release(channel, sent)
            if file.medium == "photo" and (asked := Turns(self.db).unanswered(channel.name)):
                self.traces.assign(VISION.name, asked[0].id, since=job.due_at)

        return commit

    def _release(self, channel: Carrier, sent: list[Arrival]) -> None:
        for each in sent:
            self.db.after_commit(partial(channel.release, attachment_of(each).file_id))

    async def _rest_of_album(self, channel: str, job: Job) -> list[Job]:
        sent, found = sent_in(job), [job]
        while attachment_of(sent).album:
            await asyncio.sleep(ALBUM_QUIET_SECONDS)
            before, found = found, await asyncio.to_thread(Files(self.ledger, channel).along_with, sent)
            if job not in found:  # It may have been taken off the record.
                raise ClaimLost(job.key)
            if found == before:
                break
        return [other for other in found if other != job]

    def _pass_on(self, channel: str, job: Job, reading: Reading) -> None:
        if reading.spoken and self.senses.transcriber.settings.confirm:
            buttons = self._hold(channel, job, reading.arrivals)
        else:
            buttons = []
            self.inbox.store(
                channel, reading.arrivals, is_stopped=Files(self.ledger, channel).was_stopped(job)
            )
        for place, notice in enumerate(reading.notices):
            Outbox(self.ledger).put(channel, f"{job.key}/{place}", replace(notice, buttons=buttons))
        self.inbox.remark_on(channel, reading.spoken)

    def _hold(self, channel: str, job: Job, arrivals: list[Arrival]) -> list[Button]:
        number = f"{job.id}-{job.due_at.timestamp():.0f}"  # A job's id alone may be used again.
        held = {"channel": channel, "arrivals": [ARRIVAL.dump_python(each, mode="json") for each in arrivals]}
        self.ledger.add(HELD, number, held, due=self.clock() + HELD_FOR)
        return [
            Button(self.texts(f"heard_{choice}"), f"/voice {choice} {number}")
            for choice in ("send", "discard")
        ]

    def _decide(self, number: str, *, send: bool) -> Said:
        if not (job := self.ledger.get(f"{HELD}:{number}")) or job.state != "open":
            raise Problem(self.texts("heard_decided"))
        self.ledger.finish(job)
        if not send:
            self.db.after_commit(self.db.empty_log)
            return Said(self.texts("heard_discarded"), is_notice=True, in_place=True)
        self.inbox.store(job.payload["channel"], [*map(ARRIVAL.validate_python, job.payload["arrivals"])])
        return Said("")
