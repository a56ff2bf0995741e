"""What the diary adds up to: charts, insights, the daily rollup, and the trend that replies go by."""

import asyncio
import shutil
import threading
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from companion.core.clock import Clock
from companion.core.errors import Problem
from companion.core.files import write_bytes
from companion.jobs.kind import Commit
from companion.jobs.ledger import Job
from companion.jobs.outbox import Button, Outbox, Said
from companion.mood.entries import Diary, Entry
from companion.mood.insights import tell_insights
from companion.mood.periods import Period, Span
from companion.mood.wording import Wording, areas, feelings

LATELY, BEFORE = timedelta(days=3), timedelta(days=28)
LATELY_ENTRIES = 8
SHIFT = 1  # In valence, from which the last days count as different.
USUAL_ENTRIES = 5

_DRAWING = threading.Lock()  # matplotlib's fonts are shared.


@dataclass(frozen=True)
class Reports:
    diary: Diary
    wording: Wording
    outbox: Outbox
    folder: Path  # For the charts that are sent in a chat.
    clock: Clock

    def today(self) -> date:
        return self.clock().astimezone(self.wording.zone).date()

    def chart(self, span: Span, last: date | None, *, dark: bool = False) -> bytes:
        """A PNG."""
        from companion.mood.charts import DARK, LIGHT, draw

        period = Period.ending(span, last or self.today())
        entries = self._within(period)
        with _DRAWING:
            return draw(period, entries, self.wording, DARK if dark else LIGHT)

    def in_words(self, span: Span, last: date | None) -> str:
        if entries := self._within(Period.ending(span, last or self.today())):
            return self.wording.summary(entries)
        for latest in self.diary.entries(1):
            return self.wording.texts("mood_none_then", day=latest.time.astimezone(self.wording.zone).date())
        return self.wording.texts("mood_none")

    def send_chart(self, span: Span, last: str) -> Said:
        png = self.chart(span, day := self.read_day(last))
        write_bytes(file := self.folder / (f"{span}-{day}.png" if day else f"{span}.png"), png)
        return Said(self.in_words(span, day), picture=str(file))

    def read_day(self, typed: str) -> date | None:
        try:
            day = date.fromisoformat(typed.strip()) if typed else None
        except ValueError:
            day = date.min
        if day and not 1970 <= day.year < 2200:
            raise Problem(self.wording.texts("mood_bad_day"))
        return day

    def drop_charts(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def insights(self) -> str:
        """Of the year up to the last entry."""
        ends = [entry.time for entry in self.diary.entries(1)]
        return tell_insights(
            [e for end in ends for e in self.diary.between(end - timedelta(365), end)], self.wording
        )

    async def roll_up(self, job: Job) -> Commit | None:
        day = job.due_at.astimezone(self.wording.zone).date()
        said = await asyncio.to_thread(self._rollup, day) if self.today() - day <= timedelta(1) else None
        return partial(self.outbox.announce, "rollup", day, said) if said else None

    def trend(self) -> str:
        now = self.clock()
        if not (lately := self.diary.between(now - LATELY, now, LATELY_ENTRIES)) or not self.diary.is_on:
            return ""
        mean = sum(entry.valence for entry in lately) / len(lately)
        words = [word for counts in (feelings(lately), areas(lately)) for word, _ in counts[:2]]
        parts = [self.wording.vocabulary.valence(mean).name, f" ({', '.join(words)[:100]})" * bool(words)]
        count, usual = self.diary.level(now - BEFORE, now - LATELY)
        if count >= USUAL_ENTRIES and abs(mean - usual) >= SHIFT:
            parts.append(f", {'better' if mean > usual else 'worse'} than usual")
        return "".join(parts)

    def _rollup(self, day: date) -> Said | None:
        if not (self.diary.is_on and (entries := self._within(Period.ending("day", day)))):
            return None
        texts, valence = self.wording.texts, self.wording.vocabulary.valence
        course = " ".join(valence(entry.valence).emoji for entry in entries[-12:])
        heading = texts("mood_rollup", day=self.wording.day(day, "EEEE d MMMM"), course=course)
        return Said(
            f"{heading}\n\n{self.wording.summary(entries)}",
            buttons=[Button(texts("chart_week"), "/mood week")],
        )

    def _within(self, period: Period) -> list[Entry]:
        return self.diary.between(*period.bounds(self.wording.zone))
