"""Puts new items on the agenda. One whose time is unclear is kept, and asked about."""

import re
from dataclasses import dataclass
from typing import Any

from companion.agenda.days import dating, next_notice, on_day
from companion.agenda.desk import MAX_BODY_CHARS, Desk
from companion.agenda.items import IS_OPEN, Item, ItemKind, items, the_user
from companion.agenda.times.reading import Unclear, read_day, read_time
from companion.agent.feature import Edit
from companion.core.errors import Problem
from companion.jobs.outbox import Said
from companion.memory.journal import Author
from companion.memory.words import words

MAX_PROMPTS = 20
_EDITED = "agenda_edited"  # The newest item from a message that has been corrected since.


@dataclass(frozen=True)
class Adding:
    desk: Desk

    def remind(self, kind: ItemKind, text: str, when: str | None = None) -> Said:
        """Without `when`, the time is among the words."""
        desk, typed = self.desk, text if when is None else when
        if kind == "prompt" and len(desk.items.open("prompt")) >= MAX_PROMPTS:
            raise Problem(desk.wording.texts("too_many_prompts", count=MAX_PROMPTS))
        try:
            reading = read_time(typed, now := desk.asked_at())
        except Unclear as unclear:
            item = self._add(kind, unclear.rest if when is None else text)
            return desk.questions.when(item, "change", typed, unclear)
        timing = desk.reminders.timing(kind, reading.when, now)
        return desk.receipt(self._add(kind, reading.rest if when is None else text, **timing), is_new=True)

    def dated(self, kind: ItemKind, text: str, day: str | None = None, **values: Any) -> Said:
        """A task, an occasion or a renewal. Without `day`, any day is among the words."""
        desk, typed = self.desk, text if day is None else day
        try:
            found = read_day(typed, today := desk.asked_at().date(), past_too=True)
            if not found and (day or kind != "task"):
                raise Unclear("no_time", rest=text)
        except Unclear as unclear:
            # "Next week" says something, and stays in the text.
            rest = unclear.rest if day is None and unclear.reason != "vague" else text
            return desk.questions.when(self._add(kind, rest, **values), "change", typed, unclear)
        if found:
            values |= dating(kind, on_day(found.date, found.rule, found.repeats), today)
        item = self._add(kind, found.rest if found and day is None else text, **values)
        desk.items.advance(item, due=next_notice(item, desk.wording.now()))
        return desk.receipt(item, is_new=True)

    def shop(self, text: str) -> Said:
        wording, by = self.desk.wording, the_user()
        known = {tuple(words(item.text)): item for item in self.desk.items.open("shopping")}
        wanted = [thing.strip() for thing in re.split(r"[\n;،]|,(?!\d)", text) if thing.strip()] or [""]
        for thing in wanted:
            if tuple(words(thing)) not in known or not words(thing):
                known[tuple(words(thing))] = self._add("shopping", thing, by)
        listed = ", ".join(dict.fromkeys(wording.title(known[tuple(words(thing))]) for thing in wanted))
        return Said(wording.texts("added_shopping", line=listed))

    def note(self, title: str, body: str) -> Said:
        """One with that title already gains a line."""
        desk = self.desk
        for old in (n for n in desk.items.open("note") if n.text.casefold() == title.strip().casefold()):
            return desk.change(old, body=f"{old.body}\n{body.strip()}".strip())
        desk.check_length(body, MAX_BODY_CHARS)
        return desk.receipt(self._add("note", title, body=body.strip()), is_new=True)

    def follow_edit(self, edit: Edit) -> None:
        """Nothing is taken back until something is set in its place: an edit may only mend a typo."""
        store = self.desk.items
        for item in sorted(store.load(IS_OPEN, items.c.message_ids == [edit.old.id]), key=lambda i: i.id):
            store.advance(item, message_ids=[edit.new.id])
            store.db.advance(_EDITED, item.id)

    def _add(self, kind: ItemKind, text: str, by: Author | None = None, **values: Any) -> Item:
        store, text = self.desk.items, self.desk.checked(kind, text)
        sources = [asked.id] if (asked := self.desk.asked_in()) else []
        if sources and (last := store.db.position(_EDITED)):
            from_it = store.load(items.c.kind == kind, items.c.message_ids == sources, items.c.id <= last)
            for old in from_it:
                if old.state == "open" and (len(from_it) == 1 or words(old.text) == words(text)):
                    store.change(old, "retire", state="deleted")
        return store.add(kind, text, by or the_user(), message_ids=sources, **values)
