"""Records what each model call used, and holds the day's spending under its cap."""

from dataclasses import asdict, dataclass
from datetime import datetime, time
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from companion.core.clock import Clock
from companion.core.config import Budget
from companion.core.db import Database, Instant, metadata
from companion.core.texts import Cause
from companion.jobs.schedule import next_daily
from companion.llm.errors import ModelUnavailable
from companion.llm.prompt import Usage

calls = sa.Table(
    "calls",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("time", Instant, nullable=False, index=True),
    sa.Column("agent", sa.Text, nullable=False),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("prompt_tokens", sa.Integer, nullable=False),
    sa.Column("cached_tokens", sa.Integer, nullable=False),
    sa.Column("completion_tokens", sa.Integer, nullable=False),
    sa.Column("cost", sa.Float),
)
_SPENT = sa.select(
    sa.func.total(calls.c.cost),
    sa.func.total(calls.c.prompt_tokens + calls.c.completion_tokens).filter(calls.c.cost.is_(None)),
).where(calls.c.time >= sa.bindparam("since"))


@dataclass(frozen=True)
class AgentTotals:
    agent: str
    calls: int
    prompt_tokens: int
    cached_tokens: int
    completion_tokens: int
    cost: float
    unpriced_calls: int


class Meter:
    def __init__(self, db: Database, budget: Budget, clock: Clock, zone: ZoneInfo) -> None:
        self._db = db
        self._budget = budget
        self._clock = clock
        self._zone = zone

    def record(self, agent: str, model: str, usage: Usage) -> None:
        self._db.insert(calls, time=self._clock(), agent=agent, model=model, **asdict(usage))

    def today(self) -> tuple[float, int]:
        """Dollars spent since local midnight, and tokens whose price is unknown."""
        midnight = datetime.combine(self._clock().astimezone(self._zone), time(), self._zone)
        [(dollars, tokens)] = self._db.rows(_SPENT, since=midnight)
        return dollars, int(tokens)

    def check(self, *, background: bool) -> None:
        """Background work stops at its share of the cap, which leaves the rest for conversation."""
        dollars, tokens = self.today()
        share = self._budget.background_share if background else 1
        for used, key in ((dollars, "daily_usd"), (tokens, "daily_unpriced_tokens")):
            if used >= getattr(self._budget, key) * share:
                now = self._clock()
                raise ModelUnavailable(
                    Cause("budget_spent", setting=key),
                    wait=next_daily(time(), self._zone, now)[1] - now,
                )

    def by_agent(self, since: datetime) -> list[AgentTotals]:
        sums = (sa.func.sum(calls.c[f"{name}_tokens"]) for name in ("prompt", "cached", "completion"))
        unpriced = sa.func.count().filter(calls.c.cost.is_(None))
        query = sa.select(calls.c.agent, sa.func.count(), *sums, sa.func.total(calls.c.cost), unpriced)
        query = query.where(calls.c.time >= since).group_by(calls.c.agent).order_by(sa.func.min(calls.c.id))
        return [AgentTotals(*row) for row in self._db.rows(query)]
