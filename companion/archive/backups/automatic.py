"""One person's nightly check and rotating backups, which forgetting reaches too."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from zoneinfo import ZoneInfo

from companion.agent.feature import Feature
from companion.archive.backups.soundness import own_tables, quoted
from companion.core.clock import Clock
from companion.core.config_backups import Backups
from companion.core.db import Database
from companion.core.errors import Problem
from companion.core.snapshots import Snapshots
from companion.core.sqlite import Damaged, opened
from companion.core.texts import Texts, paragraphs
from companion.jobs.kind import Commit, Kind, NotNow
from companion.jobs.ledger import Job
from companion.jobs.outbox import ANYWHERE, Outbox, Said
from companion.memory.forgetting import COPIES_HOLD_ERASED

log = logging.getLogger(__name__)

RESTORED = "restored"  # The job that tells a person of it.
_RESTLESS = {"jobs", "dreams", "traces", "sqlite_sequence"}  # These tables change on an idle day too.


@dataclass(frozen=True)
class AutomaticBackups:
    db: Database
    outbox: Outbox
    settings: Backups
    texts: Texts
    clock: Clock
    zone: ZoneInfo
    turn: asyncio.Lock  # A household's fall due together, and side by side would hold up every reply.

    @cached_property
    def _snapshots(self) -> Snapshots:
        return Snapshots(self.db.file)

    def feature(self) -> Feature:
        async def back_up(_job: Job) -> None:
            async with self.turn:
                await asyncio.to_thread(self._nightly)

        return Feature(
            jobs=[
                # Not queued: behind a slow model's work, a short chat would never get to it.
                Kind("backup", back_up, daily_at=lambda: self.settings.at),
                Kind(RESTORED, self._tell_of_restore),
            ],
        )

    def renew(self) -> None:
        """Put one fresh backup in the place of all the others, which hold what has been erased."""
        self.db.advance(COPIES_HOLD_ERASED, False)  # Commands try once. The job that wipes goes on trying.
        try:
            with self._snapshots.lock:
                self._snapshots.drop_draft()
                if old := [snapshot.file for snapshot in self._snapshots.all()]:
                    self.db.check()
                    _delete(old[:-1])  # That makes room.
                    if self._snapshots.take(self.clock(), "erasure") != old[-1]:
                        _delete(old[-1:])
        except Problem as problem:
            self._warn("backup_not_renewed", problem)
            raise NotNow(self.texts("backup_not_renewed", cause=problem)) from problem

    def follow_erasure(self) -> None:
        """For a command, after which no worker may run for days. Quick if nothing was erased."""
        if self.db.position(COPIES_HOLD_ERASED):
            self.renew()

    def _nightly(self) -> None:
        try:
            with self._snapshots.lock:
                self.db.check()
                if not self.settings.enabled:
                    return
                kept = [snapshot.file for snapshot in self._snapshots.all()]
                if not (kept and self._is_same_as(kept[-1])):
                    new = self._snapshots.take(self.clock(), "nightly")
                    kept = [*(file for file in kept if file != new), new]
                _delete(kept[: -self.settings.keep])
        except Problem as problem:
            self._warn("backup_failed", problem)

    def _is_same_as(self, copy: Path) -> bool:
        try:
            with opened(self.db.file) as now, opened(copy, "read a copy") as then:
                if (names := own_tables(now)) != own_tables(then):
                    return False
                queries = (f"SELECT * FROM {quoted(name)}" for name in names if name not in _RESTLESS)
                rows = (pair for q in queries for pair in zip_longest(now.execute(q), then.execute(q)))
                return all(one == other for one, other in rows)
        except Damaged:  # The copy is, since the database has just been checked.
            return False

    def _warn(self, key: str, problem: Problem) -> None:
        log.error("%s", problem)
        name = f"{key}/{self.clock().astimezone(self.zone).date()}"  # Once a day, however often it is tried.
        self.outbox.put(ANYWHERE, name, Said(self.texts(key, cause=problem), is_notice=True))

    async def _tell_of_restore(self, job: Job) -> Commit:
        made = datetime.fromisoformat(job.payload["made"]).astimezone(self.zone)
        passed = "".join(f"\n• {item['text']}" for item in job.payload["passed"])
        text = paragraphs(
            self.texts("restored", time=f"{made:%Y-%m-%d %H:%M}"),
            passed and self.texts("restored_reminders") + passed,
        )
        return lambda: self.outbox.put(ANYWHERE, job.key, Said(text, is_notice=True))


def _delete(files: list[Path]) -> None:
    for file in files:
        file.unlink()
