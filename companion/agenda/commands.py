"""The agenda's slash commands. The command line and the web run the same ones."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

from companion.agenda.adding import Adding
from companion.agenda.desk import Desk
from companion.agenda.focus import Energy, Focus, Plan
from companion.agenda.items import Item, ItemKind
from companion.agenda.summaries import SIDES, LifeSummaries
from companion.agenda.typed import take_amount, take_notice, take_priority
from companion.agenda.views import Views
from companion.agent.feature import Command
from companion.agent.tool import Effect
from companion.core.errors import Problem
from companion.core.texts import first_word
from companion.jobs.outbox import Button, Said
from companion.memory.words import fold, words

CHANGE = "ID [WHEN][: TEXT]"
USUAL_SNOOZE = "10 minutes"
LISTED = 300  # In a chat, that is fifteen pages.


@dataclass(frozen=True)
class AgendaCommands:
    desk: Desk
    views: Views
    summaries: LifeSummaries
    focus: Focus

    @property
    def adding(self) -> Adding:
        return Adding(self.desk)

    def commands(self) -> list[Command]:
        desk = self.desk
        writing: Callable[..., Command] = partial(Command, effect=Effect.WRITE)
        return [
            writing("remind", partial(self.adding.remind, "reminder"), "WHAT WHEN"),
            writing("schedule", partial(self.adding.remind, "prompt"), "WHEN PROMPT"),
            writing("task", partial(self._add, "task"), "WHAT [DAY] [!high|!low]"),
            writing("buy", self.adding.shop, "THING, THING"),
            writing("note", self._note, "TITLE[: TEXT]"),
            writing("occasion", partial(self._add, "occasion"), "WHAT DAY [notice DAYS]"),
            writing("renewal", partial(self._add, "renewal"), "WHAT DAY [AMOUNT] [notice DAYS]"),
            writing("done", lambda target: desk.finish(desk.find(target)), "ID|WORDS"),
            writing("snooze", self._snooze, "ID [WHEN]"),
            writing("change", self._change, CHANGE),
            writing("cancel", lambda target: desk.cancel(desk.find(target)), "ID|WORDS"),
            writing("delete", self._delete, "ID|WORDS"),
            *(Command(name, partial(self._view, name), is_list=True) for name in self.views.by_name),
            Command("summary", self._summary, "[family|health|finance|vehicle]"),
            Command("focus", lambda typed: self.focus.tell(self.plan(typed)), "[MINUTES] [low|neutral|high]"),
        ]

    def plan(self, typed: str) -> Plan:
        texts = self.desk.wording.texts
        names: dict[str, Energy] = {
            name: energy for energy in get_args(Energy) for name in (energy, texts(f"energy_{energy}"))
        }
        given = typed.lower().split()
        minutes = [int(found[1]) for word in given if (found := re.fullmatch(r"(\d{1,6})(?:m|min)?", word))]
        energies = [names[word] for word in given if word in names]
        if len(minutes) > 1 or len(energies) > 1 or len(minutes) + len(energies) < len(given):
            raise Problem(texts("focus_usage"))
        return self.focus.plan(next(iter(minutes), None), next(iter(energies), None))

    def _view(self, name: str, _argument: str) -> str:
        return self.views.tell(name, LISTED)

    def _add(self, kind: ItemKind, typed: str) -> Said:
        values, rest = details_in(typed, kind)
        return self.adding.dated(kind, rest, **values)

    def _note(self, typed: str) -> Said | str:
        title, *body = re.split(r":(?:\s|$)|\n", typed, maxsplit=1)
        wanted = words(title)
        for note in [] if body else self.desk.items.open("note"):
            if wanted in ([str(note.id)], words(note.text)):
                self.desk.items.touch(note)
                return self.views.note(note)
        return self.adding.note(title, "".join(body))

    def _snooze(self, typed: str) -> Said:
        item, until = self._item_and_rest(typed)
        return self.desk.snooze(item, until or USUAL_SNOOZE)

    def _change(self, typed: str) -> Said:
        head, *text = re.split(r":(?:\s|$)", typed, maxsplit=1)
        item, rest = self._item_and_rest(head)
        if choice := re.fullmatch(r"choice (\d)", rest):
            return self.desk.choose(item, int(choice[1]))
        values, when = details_in(rest, item.kind)
        if text:
            values["body" if item.kind == "note" else "text"] = text[0]
        if not (values or when):
            raise Problem(self.desk.wording.texts("usage", name="change", usage=CHANGE))
        return self.desk.change(item, when, **values)

    def _delete(self, typed: str) -> Said:
        if not (answered := re.fullmatch(r"(?i)(#?\d+) (yes|no)", typed)):
            return self.desk.questions.deletion(self.desk.find(typed))
        if answered[2].lower() == "no":
            return Said(self.desk.wording.texts("item_kept"))
        return self.desk.delete(self.desk.find(answered[1]))

    def _summary(self, typed: str) -> Said | str:
        texts = self.desk.wording.texts
        for name, side in SIDES.items():
            if fold(typed.strip()) in (name, side.card, fold(texts(f"side_{name}"))):
                return self.summaries.tell(name)
        buttons = [Button(texts(f"side_{name}"), f"/summary {name}") for name in SIDES]
        return Said(texts("summary_which"), buttons=buttons, is_question=True)

    def _item_and_rest(self, typed: str) -> tuple[Item, str]:
        target, rest = first_word(typed)
        return self.desk.find(target), rest.strip()


def details_in(typed: str, kind: ItemKind) -> tuple[dict[str, Any], str]:
    """The columns that such an item can take from the words, and the words that are left."""
    values: dict[str, Any] = {}
    if kind == "task":
        values["priority"], typed = take_priority(typed)
    if kind in ("occasion", "renewal"):
        values["notice_days"], typed = take_notice(typed)
    if kind == "renewal":
        amount, currency, typed = take_amount(typed)
        values |= {"amount": amount, "currency": currency}
    return {name: value for name, value in values.items() if value not in (None, "")}, typed
