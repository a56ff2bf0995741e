"""All that the user can do to the agenda. Commands, tools and the web come here, and get a receipt."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from companion.agenda.days import coming_day, first_from, next_notice, on_day, yearly_from
from companion.agenda.items import DATED, IS_OPEN, NORMAL, TIMED, Item, ItemKind, Items, items
from companion.agenda.questions import Questions, clear_part, read_answer, read_day_answer
from companion.agenda.reminders import Reminders
from companion.agenda.times.reading import Unclear, read_day, read_time
from companion.agenda.times.when import When
from companion.agenda.wording import AgendaWording
from companion.agent.feature import Edit
from companion.core.errors import Problem
from companion.core.messages import Message
from companion.core.texts import literal
from companion.jobs.outbox import Said
from companion.llm.identifiers import clip
from companion.memory.words import words

MAX_TEXT_CHARS, MAX_BODY_CHARS = 1000, 50_000
MAX_PROMPTS = 20
_EDITED = "agenda_edited"  # The item that gives way if its corrected message leads to another.


@dataclass(frozen=True)
class Desk:
    items: Items
    reminders: Reminders
    questions: Questions
    wording: AgendaWording
    is_harmful: Callable[[str], bool]
    asked_in: Callable[[], Message | None] = lambda: None  # The message that a tool is acting on.

    def remind(self, kind: ItemKind, text: str, when: str | None = None) -> Said:
        """Without `when`, the time is among the words."""
        if kind == "prompt" and len(self.items.open("prompt")) >= MAX_PROMPTS:
            raise Problem(self.wording.texts("too_many_prompts", count=MAX_PROMPTS))
        if self.is_harmful(text):
            raise Problem(self.wording.texts("will_not_remind"))
        try:
            reading = read_time(text if when is None else when, now := self._now())
        except Unclear as unclear:
            clear = clear_part(text if when is None else when, self._now().date())
            return self.questions.when(
                self._add(kind, unclear.rest if when is None else text, body=clear), unclear
            )
        timing = self.reminders.timing(kind, reading.when, now)
        return self._receipt(self._add(kind, reading.rest if when is None else text, **timing), is_new=True)

    def add_dated(self, kind: ItemKind, text: str, day: str | None = None, **values: Any) -> Said:
        """A task, an occasion or a renewal. Without `day`, any day is among the words."""
        try:
            found = read_day(text if day is None else day, self._now().date(), past_too=True)
            if not found and (day or kind != "task"):
                raise Unclear("no_time", rest=text)
        except Unclear as unclear:
            # "Next week" says something, and stays in the text until there is a day.
            rest = unclear.rest if day is None and unclear.reason != "vague" else text
            return self.questions.when(self._add(kind, rest, body=day or text, **values), unclear)
        if found:
            values |= self._dating(kind, on_day(found.date, found.rule, found.repeats))
        return self._receipt(
            self._add(kind, found.rest if found and day is None else text, **values), is_new=True
        )

    def shop(self, text: str) -> Said:
        known = {tuple(words(item.text)): item for item in self.items.open("shopping")}
        wanted = [thing.strip() for thing in re.split(r"[\n;،]|,(?!\d)", text) if thing.strip()] or [""]
        for thing in wanted:
            if tuple(words(thing)) not in known or not words(thing):
                known[tuple(words(thing))] = self._add("shopping", thing)
        listed = ", ".join(dict.fromkeys(self.wording.title(known[tuple(words(thing))]) for thing in wanted))
        return Said(self.wording.texts("added_shopping", line=listed))

    def note(self, title: str, body: str) -> Said:
        """One with that title already gains a line."""
        same = [item for item in self.items.open("note") if item.text.casefold() == title.strip().casefold()]
        body = "\n".join([*(item.body for item in same[:1]), body.strip()]).strip()
        self._check_length(body, MAX_BODY_CHARS)
        item = self.items.change(same[0], body=body) if same else self._add("note", title, body=body)
        return self._receipt(item, is_new=not same)

    def change(self, item: Item, when: str = "", **values: Any) -> Said:
        if "text" in values:
            values["text"] = self._tidied(values["text"])
            if item.kind in TIMED and self.is_harmful(values["text"]):
                raise Problem(self.wording.texts("will_not_remind"))
        self._check_length(values.get("body", ""), MAX_BODY_CHARS)
        try:
            return self._set(item, self._read(item, when) if when else None, **values)
        except Unclear as unclear:
            return self.questions.when(self.items.change(item, **values) if values else item, unclear)

    def choose(self, item: Item, number: int) -> Said:
        if not 0 < number <= len(item.choices):
            raise Problem(self.wording.texts("mood_decided"))
        return self._set(item, When.of(item.choices[number - 1]))

    def snooze(self, item: Item, until: str) -> Said:
        if item.kind not in TIMED:
            return self.change(item, until)
        try:
            return self._set(item, read_time(until, self._now(), moving=self.reminders.occurrence(item)).when)
        except Unclear as unclear:
            return self.questions.when(item, unclear)

    def finish(self, item: Item) -> Said:
        """Of a series, only this one."""
        texts, today, when = self.wording.texts, self.wording.today(), item.when
        after: dict[str, Any] = {"state": "done", "due": None}
        if when and item.repeats and item.kind in DATED and (day := coming_day(item, today)):
            if following := first_from(when, max(day, today) + timedelta(1)):
                after = {"day": following, "due": self._notice(replace(item, day=following))}
        elif when and item.repeats and (due := when.after(self.wording.now())):
            after = {"due": due}
        item = self.items.change(item, "end", last_at=self.wording.now(), **after)
        key = "item_done" if item.state == "done" else "item_done_for_now"
        return Said(texts(key, text=literal(item.text), next=next(iter(self.wording.details(item)), "")))

    def delete(self, item: Item) -> Said:
        self.questions.settled()
        self.items.change(item, "retire", state="deleted")
        return Said(
            self.wording.texts(
                "item_cancelled" if item.kind in TIMED else "item_deleted", line=self.wording.title(item)
            )
        )

    def cancel(self, item: Item) -> Said:
        """A reminder goes at once. For anything else it asks first."""
        return self.delete(item) if item.kind in TIMED else self.questions.deletion(item)

    def follow_edit(self, edit: Edit) -> None:
        """Nothing is taken back yet: an edit may only mend a typo."""
        for item in self.items.load(IS_OPEN, items.c.message_ids == [edit.old.id]):
            self.items.advance(item, message_ids=[edit.new.id])
            self.items.db.advance(_EDITED, item.id)

    def find(self, typed: str, *kinds: ItemKind) -> Item:
        """By its number, or by words that one open item alone has."""
        if number := re.fullmatch(r"#?(\d{1,15})", typed.strip()):
            found = self.items.load(items.c.id == int(number[1]), items.c.state != "deleted")
        else:
            wanted = words(typed)
            among = self.items.open(*kinds) if kinds else self.items.load(IS_OPEN)
            found = [item for item in among if wanted and {*wanted} <= {*words(item.text)}]
            found = [item for item in found if words(item.text) == wanted] or found
        if len(found) > 1:
            raise Problem(
                self.wording.texts("which_item", items=", ".join(f"#{i.id} {i.text}" for i in found[:5]))
            )
        if not found:
            raise Problem(self.wording.texts("no_such_item", id=clip(typed, 60)))
        return found[0]

    def _read(self, item: Item, typed: str) -> When:
        if item.kind in TIMED and not item.when:
            return read_answer(item, typed, self._now())
        if item.kind in TIMED:
            old = item.when if item.repeats else self.reminders.occurrence(item)
            return read_time(typed, self._now(), moving=old).when
        if item.kind not in DATED:
            raise Problem(self.wording.texts("has_no_day", id=item.id))
        if not (day := read_day_answer(item, typed, self._now().date())):
            raise Unclear("vague")
        return on_day(day.date, day.rule, day.repeats)

    def _set(self, item: Item, when: When | None, **values: Any) -> Said:
        if when and item.kind in TIMED:
            values |= self.reminders.retiming(item, when, self._now())
        elif when:
            keeps_rule = item.repeats and not when.rule and item.kind != "occasion"
            values |= {"day": when.wall.date()} if keeps_rule else self._dating(item.kind, when)
        if item.kind == "occasion":
            values["due"] = self._notice(replace(item, **values))
        if when:
            values |= {"state": "open", "choices": [], "body": ""}
            self.questions.settled()
        return self._receipt(
            self.items.change(item, **values), is_new=bool(when) and item.kind in TIMED and not item.when
        )

    def _dating(self, kind: ItemKind, when: When) -> dict[str, Any]:
        day = when.wall.date()
        is_yearly = kind == "occasion" and not when.rule
        when = yearly_from(day, self.wording.today()) if is_yearly else on_day(day, when.rule, when.repeats)
        return {"schedule": when.stored(), "day": when.wall.date()}

    def _notice(self, item: Item) -> datetime | None:
        return next_notice(item, self.wording.now()) if item.kind == "occasion" else None

    def _add(self, kind: ItemKind, text: str, priority: int | None = None, **values: Any) -> Item:
        sources = [asked.id] if (asked := self.asked_in()) else []
        if (old := self.items.get(self.items.db.position(_EDITED))) and (old.kind, old.message_ids) == (
            kind,
            sources,
        ):
            self.items.change(old, "retire", state="deleted")
            self.items.db.advance(_EDITED, 0)
        item = self.items.add(
            kind, self._tidied(text), priority=priority or NORMAL, message_ids=sources, **values
        )
        if notice := self._notice(item):
            self.items.advance(item, due=notice)
        return item

    def _receipt(self, item: Item, *, is_new: bool) -> Said:
        return Said(self.wording.receipt(item, is_new=is_new))

    def _tidied(self, text: str) -> str:
        if not (text := " ".join(text.split())):
            raise Problem(self.wording.texts("ask_what"))
        self._check_length(text, MAX_TEXT_CHARS)
        return text

    def _check_length(self, text: str, limit: int) -> None:
        if len(text) > limit:
            raise Problem(self.wording.texts("item_too_long", length=len(text), limit=limit))

    def _now(self) -> datetime:
        """ "In an hour" counts from when it was said, however long the answer took."""
        asked = self.asked_in()
        return asked.time.astimezone(self.wording.zone) if asked else self.wording.now()
