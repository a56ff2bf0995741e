"""Ranks what needs attention, and says why."""

from collections.abc import Iterator
from dataclasses import dataclass

from companion.agenda.days import coming_day, notice_days
from companion.agenda.items import DATED, HIGH, IS_OPEN, TIMED, Item, Items, items
from companion.agenda.wording import AgendaWording

TASK_NOTICE_DAYS = 3
HIGH_BONUS = 15
# Within its notice, an item's score climbs by this much from the start of that to its day.
CLIMB = 30
_ON_THE_DAY = {"task": 80, "renewal": 75, "occasion": 70}


@dataclass(frozen=True)
class Blip:
    score: float
    item: Item
    why: str


def radar(store: Items, wording: AgendaWording) -> list[Blip]:
    """The most pressing first."""
    timeless = store.load(IS_OPEN, items.c.due.is_(None), items.c.kind.in_(TIMED))
    blips = [Blip(50, item, wording.texts("why_no_time")) for item in timeless]
    blips += (blip for item in store.open(*DATED) for blip in _blip(item, wording))
    return sorted(blips, key=lambda blip: -blip.score)


def _blip(item: Item, wording: AgendaWording) -> Iterator[Blip]:
    today, bonus = wording.today(), HIGH_BONUS * item.priority
    if day := coming_day(item, today):
        left = (day - today).days
        notice = TASK_NOTICE_DAYS if item.kind == "task" else notice_days(item)
        if left <= notice:
            score = (
                110 + min(-left, 10) if left < 0 else _ON_THE_DAY[item.kind] - CLIMB * left / max(notice, 1)
            )
            yield Blip(score + bonus, item, reason(item, wording))
            return
    if item.priority == HIGH:
        yield Blip(40, item, wording.texts("why_high"))


def reason(item: Item, wording: AgendaWording) -> str:
    """Of an item that has a day."""
    day = coming_day(item, today := wording.today()) or today
    key = "renews" if item.kind == "renewal" and item.repeats else item.kind
    return wording.texts(f"why_{key}{'_past' * (day < today)}", when=wording.distance(day))
