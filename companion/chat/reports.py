"""`/status` and `/stats`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from companion.agent.feature import Command
from companion.chat.trace_inbox import POSTING
from companion.core.clock import Clock
from companion.core.config import Config
from companion.core.errors import Problem
from companion.core.messages import Messages
from companion.core.texts import Texts, paragraphs
from companion.jobs.kind import Kind
from companion.jobs.ledger import Job, Ledger
from companion.jobs.outbox import ANYWHERE, PREFIX
from companion.llm.engines import label
from companion.llm.meter import Meter

DAYS, MAX_DAYS = 30, 36_500


@dataclass(frozen=True)
class Usage:
    ledger: Ledger
    messages: Messages
    meter: Meter
    config: Config
    texts: Texts
    clock: Clock
    chat_jobs: Sequence[Kind]

    def commands(self) -> list[Command]:
        return [Command("status", self._status), Command("stats", self._stats, "[DAYS]")]

    def _status(self, _argument: str) -> str:
        model = label(self.config.models.of("driver"))
        spending = {"spent": self.meter.today()[0], "cap": self.config.budget.daily_usd}
        others = [job for job in owed(self.ledger, self.chat_jobs) if job.payload.get("name") != "status"]
        return self.texts("status", model=model, **count_jobs(others), **spending)

    def _stats(self, argument: str) -> str:
        days = int(argument) if argument.isdecimal() and len(argument) < 9 else 0 if argument else DAYS
        if not 1 <= days <= MAX_DAYS:
            raise Problem(self.texts("usage", name="stats", usage="[DAYS]"))
        since = self.clock() - timedelta(days=days)
        agents, counts = self.meter.by_agent(since), Counter(self.messages.counts(since))
        cost, unpriced = sum(each.cost for each in agents), sum(each.unpriced_calls for each in agents)
        return paragraphs(
            self.texts("stats", days=days, sent=counts["user"], replies=counts["companion"], cost=cost),
            "\n".join(
                self.texts("stats_agent", **vars(each), tokens=each.prompt_tokens + each.completion_tokens)
                for each in agents
            ),
            self.texts("stats_unpriced", count=unpriced) if unpriced else "",
        )


def owed(ledger: Ledger, chat_jobs: Sequence[Kind]) -> list[Job]:
    """Without what waits for the user to open a chat, which no worker can do."""
    waiting = {PREFIX + name for name in ("terminal", "ask", "web", ANYWHERE)} | {POSTING}
    waiting |= {kind.name for kind in chat_jobs}
    return [job for job in ledger.owed() if job.kind not in waiting]


def count_jobs(jobs: Sequence[Job]) -> dict[str, int]:
    states = Counter(job.state for job in jobs)
    return {"pending": states["open"], "failed": states["failed"]}
