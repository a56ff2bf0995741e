"""What the user has asked to hear about, and when they have asked not to. Nothing is on until they say so."""

import re
from dataclasses import dataclass
from datetime import time
from typing import Literal

from companion.core.db import Database
from companion.core.errors import Problem
from companion.core.texts import Texts, paragraphs
from companion.jobs.ledger import Ledger
from companion.jobs.outbox import Button, Said

REACHING = "reaching_out"  # The job.

Topic = Literal["briefing", "expiry", "followups", "weekly", "subscriptions", "people"]
# With the hour of each, unless the user names another. Under the daily limit, the earlier ones go first.
HOURS: dict[Topic, time] = {
    "briefing": time(8),
    "expiry": time(10),
    "followups": time(12),
    "weekly": time(18),
    "subscriptions": time(18),
    "people": time(19),
}
QUIET = time(22), time(7)
LIMIT, MAX_LIMIT = 3, 20

_HOUR = r"(\d\d?)(?:[:.](\d\d))? ?(am|pm)?"


@dataclass(frozen=True)
class Wishes:
    """Each is a cursor that holds one more than its number, so that 0 can mean that it was never set."""

    db: Database
    ledger: Ledger
    texts: Texts

    def hours(self) -> dict[Topic, time]:
        """Of the topics that are on."""
        return {topic: hour for topic in HOURS if (hour := self._hour(topic)) is not None}

    def quiet(self) -> tuple[time, time]:
        return self._hour("quiet_from") or QUIET[0], self._hour("quiet_to") or QUIET[1]

    def is_quiet(self, hour: time) -> bool:
        start, end = self.quiet()
        return start <= hour < end if start <= end else not end <= hour < start

    def limit(self) -> int:
        return self.db.position("reach/limit") or LIMIT

    def set(self, typed: str) -> Said:
        name, _, value = typed.lower().strip().partition(" ")
        with self.db.write():
            if name:
                self._set(name, value.strip())
                self.ledger.nudge(REACHING)
            return self._show()

    def _set(self, name: str, value: str) -> None:
        topics = [topic for topic in HOURS if name in (topic, "all")]
        if name in ("on", "off") and not value:
            self._set("all", name)
        elif topics and value in ("", "on", "off"):
            for topic in topics:
                self._keep(topic, None if value == "off" else self._hour(topic) or HOURS[topic])
        elif len(topics) == 1 and (hour := _read_hour(value.removeprefix("on ").removeprefix("at "))):
            if self.is_quiet(hour):
                raise Problem(self.texts("reach_in_quiet", **self._quiet_words()))
            self._keep(name, hour)
        elif name == "quiet" and all(ends := _read_span(value)):
            self._keep("quiet_from", ends[0])
            self._keep("quiet_to", ends[1])
        elif name == "limit" and re.fullmatch(r"\d\d?", value) and 0 < int(value) <= MAX_LIMIT:
            self.db.advance("reach/limit", int(value))
        else:
            raise Problem(self.texts("reach_usage", topics=", ".join(HOURS), most=MAX_LIMIT))

    def _show(self) -> Said:
        texts, hours = self.texts, self.hours()
        lines = (
            texts("reach_on", topic=texts(f"reach_{topic}"), time=f"{hours[topic]:%H:%M}")
            if topic in hours
            else texts("reach_off", topic=texts(f"reach_{topic}"))
            for topic in HOURS
        )
        buttons = [
            Button(
                f"{'✓ ' * (topic in hours)}{texts(f'reach_{topic}')}",
                f"/reach {topic} {'off' if topic in hours else 'on'}",
            )
            for topic in HOURS
        ]
        has_quiet = len({*self.quiet()}) > 1
        rules = texts(
            "reach_rules" if has_quiet else "reach_rules_no_quiet", limit=self.limit(), **self._quiet_words()
        )
        return Said(
            paragraphs("\n".join(f"- {line}" for line in lines), rules), buttons=buttons, in_place=True
        )

    def _quiet_words(self) -> dict[str, str]:
        return {name: f"{hour:%H:%M}" for name, hour in zip(("start", "end"), self.quiet(), strict=True)}

    def _hour(self, name: str) -> time | None:
        stored = self.db.position(f"reach/{name}")
        return time(*divmod(stored - 1, 60)) if stored else None

    def _keep(self, name: str, hour: time | None) -> None:
        self.db.advance(f"reach/{name}", 0 if hour is None else 1 + hour.hour * 60 + hour.minute)


def _read_span(typed: str) -> tuple[time | None, time | None]:
    start, end = [*re.split(r" ?(?:-|–|to) ?", "0-0" if typed == "off" else typed, maxsplit=1), ""][:2]
    return _read_hour(start), _read_hour(end)


def _read_hour(typed: str) -> time | None:
    """On the 24-hour clock, unless it says am or pm."""
    if not (found := re.fullmatch(_HOUR, typed)):
        return None
    hour, minute = int(found[1]), int(found[2] or 0)
    if typed.isdecimal() and 0 < hour <= 12:  # It could be either half of the day.
        return None
    if found[3] and 0 < hour <= 12:
        hour = hour % 12 + 12 * (found[3] == "pm")
    return time(hour % 24, minute) if hour <= 24 and minute < 60 else None
