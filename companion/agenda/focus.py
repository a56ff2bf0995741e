"""Plans a stretch of work from the open tasks, with no model."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal

from companion.agenda.items import HIGH, Item, Items
from companion.agenda.wording import AgendaWording, section
from companion.core.errors import Problem
from companion.core.texts import paragraphs
from companion.mood.entries import Diary
from companion.mood.vocabulary import NEUTRAL

Energy = Literal["low", "neutral", "high"]

SHORTEST, USUAL, LONGEST = 5, 60, 480  # Minutes, like all that follow.
BREAK = 5
BLOCKS: dict[Energy, tuple[int, int]] = {"low": (15, 1), "neutral": (25, 3), "high": (45, 5)}  # And how many.
REASONS = ("overdue", "today", "tomorrow", "high_priority", "dated", "undated")
REMINDERS = 20


@dataclass(frozen=True)
class Block:
    start: int
    minutes: int
    task: Item | None  # None for a break.
    reason: str = ""


@dataclass(frozen=True)
class Plan:
    minutes: int
    energy: Energy
    blocks: list[Block]
    reminders: list[Item]


@dataclass(frozen=True)
class Focus:
    items: Items
    diary: Diary
    wording: AgendaWording

    def plan(self, minutes: int | None, energy: Energy | None) -> Plan:
        if not SHORTEST <= (minutes := USUAL if minutes is None else minutes) <= LONGEST:
            raise Problem(self.wording.texts("focus_usage"))
        energy, today = energy or self._energy(), self.wording.today()
        end = datetime.combine(today + timedelta(1), time.max, self.wording.zone)
        blocks = lay_out(self.items.open("task"), minutes, energy, today)
        return Plan(minutes, energy, blocks, self.items.due_by(end, "reminder", limit=REMINDERS))

    def tell(self, plan: Plan) -> str:
        texts, now = self.wording.texts, self.wording.clock()
        lines = (
            texts(
                "focus_block" if block.task else "focus_break",
                time=self.wording.hour(now + timedelta(minutes=block.start)),
                minutes=block.minutes,
                task=block.task and self.wording.title(block.task),
                why=block.reason and texts(f"focus_{block.reason}"),
            )
            for block in plan.blocks
        )
        heading = texts("focus_heading", minutes=plan.minutes, energy=texts(f"energy_{plan.energy}"))
        return paragraphs(
            section(heading, lines) or texts("focus_nothing"),
            section(texts("focus_reminders"), map(self.wording.line, plan.reminders)),
        )

    def _energy(self) -> Energy:
        valence = next((entry.valence for entry in self.diary.entries(1)), NEUTRAL)
        return "low" if valence < NEUTRAL else "high" if valence > NEUTRAL else "neutral"


def lay_out(tasks: list[Item], minutes: int, energy: Energy, today: date) -> list[Block]:
    """The last block is cut to fit."""
    length, most = BLOCKS[energy]
    ranked = sorted(
        tasks, key=lambda task: (_rank(task, today), task.day or date.max, -task.priority, task.id)
    )
    blocks: list[Block] = []
    for place, task in enumerate(ranked[:most]):
        if minutes - (start := place * (length + BREAK)) < SHORTEST:
            break
        blocks += [Block(start - BREAK, BREAK, None)] * bool(place)
        blocks.append(Block(start, min(length, minutes - start), task, REASONS[_rank(task, today)]))
    return blocks


def _rank(task: Item, today: date) -> int:
    """Its place in `REASONS`."""
    if task.day and (left := (task.day - today).days) <= 1:
        return max(left, -1) + 1
    return REASONS.index("high_priority" if task.priority == HIGH else "dated" if task.day else "undated")
