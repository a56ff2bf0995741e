"""The attachments that have yet to be read, each a job in the ledger."""

import uuid
from dataclasses import dataclass, replace
from typing import get_args

from pydantic import TypeAdapter

from companion.chat.channel import Arrival, Medium
from companion.chat.senses import attachment_of
from companion.jobs.ledger import Job, Ledger

ARRIVAL = TypeAdapter(Arrival)
ALBUM_QUIET_SECONDS = 0.8  # Nothing marks an album's last photo.


def sent_in(job: Job) -> Arrival:
    return ARRIVAL.validate_python(job.payload)


@dataclass(frozen=True)
class Files:
    ledger: Ledger
    channel: str

    @property
    def kinds(self) -> list[str]:
        return [f"{medium}/{self.channel}" for medium in get_args(Medium)]

    def owe(self, sent: Arrival) -> None:
        kind = f"{attachment_of(sent).medium}/{self.channel}"
        self.ledger.add(kind, uuid.uuid4().hex, ARRIVAL.dump_python(sent, mode="json"))

    def owed(self) -> list[Job]:
        return self.ledger.unfinished(self.kinds)

    def along_with(self, sent: Arrival) -> list[Job]:
        """Its own job, or all of its album's."""
        return [job for job in self.owed() if _bundle(sent_in(job)) == _bundle(sent)]

    def withdraw(self, sent: Arrival) -> list[Arrival]:
        """With its album. Whatever has been read of them so far is dropped."""
        jobs = self.along_with(sent)
        for job in jobs:
            self.ledger.finish(job)
        return [*map(sent_in, jobs)]

    def recaption(self, source_id: str | None, text: str) -> bool:
        """False if that message has no file waiting."""
        found = next((sent for sent in map(sent_in, self.owed()) if sent.source_id == source_id), None)
        for sent in self.withdraw(found) if found else ():
            self.owe(replace(sent, text=text) if sent == found else sent)
        return bool(found)

    def stop(self) -> bool:
        """They are still read and stored, but get no reply. False if there are none."""
        return any([self.ledger.note(f"stopped/{job.key}") for job in self.owed()])  # noqa: C419

    def was_stopped(self, job: Job) -> bool:
        return self.ledger.has_noted(f"stopped/{job.key}")


def _bundle(sent: Arrival) -> str | None:
    return attachment_of(sent).album or sent.source_id
