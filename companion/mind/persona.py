"""`persona.md`, the character that the companion grows, and the agent that rewrites it."""

import asyncio
import re
from pathlib import Path

import sqlalchemy as sa
from pydantic import Field

from companion.agent.agent import Agent, Output
from companion.agent.feature import Erasure
from companion.agent.loop import Loop
from companion.agent.prompts import Prompts
from companion.core.clock import Clock
from companion.core.db import Database, Instant, metadata
from companion.core.files import read_text, write_text
from companion.jobs.kind import Commit, Kind
from companion.jobs.ledger import Job, Ledger
from companion.memory.facts import Facts

REFLECTIONS_A_NIGHT = 20
MAX_CHARS = 1500
_SENTENCE = re.compile(r"[^.!?\n]*[.!?\n]+|.+")

personas = sa.Table(
    "personas",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("time", Instant, nullable=False),
    sa.Column("author", sa.Text, nullable=False),  # `user` or `persona`
    sa.Column("text", sa.Text, nullable=False),
)
_LATEST = sa.select(personas.c.text).order_by(personas.c.id.desc()).limit(1)


class Rewrite(Output):
    persona: str = Field(min_length=20, max_length=MAX_CHARS)


PERSONA = Agent("persona", "persona", Rewrite)


class Persona:
    def __init__(
        self, db: Database, ledger: Ledger, loop: Loop, prompts: Prompts, file: Path, clock: Clock
    ) -> None:
        self._db = db
        self._ledger = ledger
        self._loop = loop
        self._prompts = prompts
        self._file = file
        self._clock = clock

    def text(self) -> str:
        """The file is the truth, so an edit counts from the next message. A missing one is written again."""
        if not self._file.exists():
            write_text(self._file, (self._db.value(_LATEST) or self._prompts.text("first_persona")) + "\n")
        return read_text(self._file).strip()

    def kinds(self) -> list[Kind]:
        return [
            Kind("persona", self._rewrite, queued=True),
            Kind("persona_file", lambda job: asyncio.to_thread(self._publish, job)),
        ]

    def forget(self, erasure: Erasure) -> None:
        """Drop the sentences that the companion has written about it, from every version."""
        versions = self._db.rows(personas.select().order_by(personas.c.id))
        first = versions[0].text if versions else self.text()

        def without(text: str) -> str:
            return "".join(
                s for s in _SENTENCE.findall(text) if s.strip() in first or not erasure.shows_in(s)
            ).strip()

        for version in versions:
            self._db.change(
                personas.update().where(personas.c.id == version.id).values(text=without(version.text))
            )
        if (kept := without(self.text())) != self.text():
            write_text(self._file, kept + "\n")

    async def _rewrite(self, _job: Job) -> Commit | None:
        old = await asyncio.to_thread(self.text)
        new = await asyncio.to_thread(lambda: Facts(self._db).about_self(after=self._db.position("persona")))
        if not (new := new[:REFLECTIONS_A_NIGHT]):
            return None
        reflections = "\n".join(f"- {fact.text}" for fact in new)
        text = (await self._loop.ask(PERSONA, None, persona=old, reflections=reflections)).persona

        def commit() -> None:
            if len(Facts(self._db).get([fact.id for fact in new])) < len(new):  # One was forgotten meanwhile.
                return
            if old != self._db.value(_LATEST):
                self._db.insert(personas, time=self._clock(), author="user", text=old)
            version = self._db.insert(personas, time=self._clock(), author=PERSONA.name, text=text)
            self._db.advance("persona", new[-1].id)
            # A file cannot join this transaction, so writing it is a job of its own.
            self._ledger.add("persona_file", version, {"version": version})

        return commit

    def _publish(self, job: Job) -> None:
        upto = sa.select(personas.c.text).where(personas.c.id <= job.payload["version"])
        new, old = self._db.rows(upto.order_by(personas.c.id.desc()).limit(2))
        if self.text() == old.text:  # Otherwise the user has edited it meanwhile, and wins.
            write_text(self._file, new.text + "\n")
