"""`/reflect` and `/reflections`."""

import asyncio
from dataclasses import dataclass

from companion.agent.chain import Batch
from companion.core.texts import Texts
from companion.jobs.kind import Commit
from companion.jobs.ledger import Job, Ledger
from companion.jobs.outbox import Outbox, Said
from companion.memory.facts import Fact
from companion.memory.markdown import line_of
from companion.mind.introspection import Introspection

MESSAGES = 12
LATEST = 20


@dataclass(frozen=True)
class Reflecting:
    introspection: Introspection
    ledger: Ledger
    texts: Texts

    def begin(self, _argument: str) -> str:
        self.ledger.nudge("reflect")
        return self.texts("reflecting")

    async def reflect(self, job: Job) -> Commit:
        """On the last few turns, whether or not they seemed to matter."""
        latest = await asyncio.to_thread(self.introspection.messages.latest, MESSAGES)
        apply = await self.introspection.read(Batch(latest, None), always=True) if latest else None

        def commit() -> None:
            last = max((fact.id for fact in self._latest()), default=0)
            if apply:
                apply()
            new = self._lines([fact for fact in self._latest() if fact.id > last])
            said = f"{self.texts('reflected')}\n\n{new}" if new else self.texts("reflected_nothing")
            Outbox(self.ledger).announce("reflect", job.key, Said(said))

        return commit

    def listed(self, _argument: str = "") -> str:
        return self._lines(self.introspection.memory.facts.about_self()[::-1]) or self.texts("no_reflections")

    def _latest(self) -> list[Fact]:
        return self.introspection.memory.facts.latest_about_self(LATEST)

    def _lines(self, facts: list[Fact]) -> str:
        return "\n".join(line_of(fact, self.introspection.memory.zone) for fact in facts)
