"""What is asked where code would have to guess, and how a typed answer finds its question."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from companion.agenda import phrases
from companion.agenda.items import TIMED, Item, Items
from companion.agenda.times.reading import Day, Unclear, read_day, read_time
from companion.agenda.times.when import When
from companion.agenda.wording import AgendaWording
from companion.core.texts import literal
from companion.jobs.outbox import Button, Said

PATIENCE = timedelta(minutes=15)
ANSWER_CHARS = 80
_ABOUT, _ASKED_AT = "agenda_question", "agenda_question_at"  # The item's id, negative for a deletion.


@dataclass(frozen=True)
class Questions:
    items: Items
    wording: AgendaWording

    def when(self, item: Item, unclear: Unclear) -> Said:
        """The item keeps the choices, since a button has room for a few words only."""
        self.items.advance(item, choices=[choice.stored() for choice in unclear.choices])
        self._await(item.id)
        texts, reason = self.wording.texts, unclear.reason
        lead = texts("ask_time" if item.kind in TIMED else "ask_day", text=literal(item.text))
        buttons = [
            Button(label, f"/change {item.id} choice {number}")
            for number, label in enumerate(self._labels(item, unclear.choices), 1)
        ]
        why = "" if reason in ("which", "no_time") else texts(f"ask_{reason}")
        return Said(f"{why} {lead}".strip(), buttons=buttons, is_question=True)

    def deletion(self, item: Item) -> Said:
        self._await(-item.id)
        texts = self.wording.texts
        buttons = [
            Button(texts(f"delete_{answer}"), f"/delete {item.id} {answer}") for answer in ("yes", "no")
        ]
        return Said(texts("ask_delete", line=self.wording.line(item)), buttons=buttons, is_question=True)

    def settled(self) -> None:
        self.items.db.advance(_ABOUT, 0)

    def awaited(self, text: str) -> str | None:
        """The command that the very next message stands for, if it is nothing but an answer."""
        db, now = self.items.db, self.wording.now()
        if not (about := db.position(_ABOUT)):
            return None
        self.settled()
        if now.timestamp() - db.position(_ASKED_AT) > PATIENCE.total_seconds() or len(text) > ANSWER_CHARS:
            return None
        if about < 0:
            return (answer := phrases.yes_or_no(text)) and f"/delete {-about} {answer}"
        item = self.items.get(about)
        return f"/change {about} {text}" if item and _is_only_a_time(text, item, now) else None

    def _await(self, about: int) -> None:
        self.items.db.advance(_ABOUT, about)
        self.items.db.advance(_ASKED_AT, int(self.wording.now().timestamp()))

    def _labels(self, item: Item, choices: Sequence[When]) -> list[str]:
        if item.kind not in TIMED:
            return [self.wording.day(choice.wall.date()) for choice in choices]
        return [self.wording.moment(choice.wall.replace(tzinfo=choice.zone)) for choice in choices]


def clear_part(typed: str, today: date) -> str:
    """The day or the repetition in an unclear time, such as "tomorrow after lunch"."""
    with suppress(Unclear):
        if day := read_day(typed, today):
            return day.repeats or day.date.isoformat()
    return ""


def read_answer(item: Item, typed: str, now: datetime) -> When:
    """For a reminder that has no time yet. What was clear in the first place still holds."""
    typed = f"at {typed}" if typed.strip().isdecimal() else typed
    choices = [*map(When.of, item.choices)]
    if len({choice.wall.time() for choice in choices}) == 1:
        return read_time(typed, now, moving=choices[0]).when
    return read_time(typed if clear_part(typed, now.date()) else f"{item.body} {typed}", now).when


def read_day_answer(item: Item, typed: str, today: date) -> Day | None:
    """An item with no day yet may have half of one already, such as "monthly"."""
    with suppress(Unclear):
        if not item.when and (day := read_day(f"{item.body} {typed}", today, past_too=True)) and day.rule:
            return day
    return read_day(typed, today, past_too=True)


def _is_only_a_time(text: str, item: Item, now: datetime) -> bool:
    try:
        read = read_time(text, now) if item.kind in TIMED else read_day(text, now.date(), past_too=True)
        rest = read.rest if read else text
    except Unclear as unclear:
        rest = unclear.rest
    return any(map(str.isalnum, text)) and not any(map(str.isalpha, rest))
