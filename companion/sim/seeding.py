"""Fills an empty home with what a suite starts from."""

from datetime import datetime, time, timedelta
from functools import partial
from pathlib import Path

from companion.core.files import write_text
from companion.memory.cards import CardKind
from companion.memory.changes import AddFact, Edge, MarkSensitive, Summarise
from companion.mood.entries import Entry
from companion.person import Person
from companion.sim.suite import Seed


def plant(seed: Seed, person: Person, folder: Path) -> None:
    memory = person.memory
    apply = partial(memory.apply, actor="seed", reason="known from the start")
    with person.db.write():
        cards = [(card, memory.cards.find_or_add(card.title, card.kind).id) for card in seed.cards]
        for fact in seed.facts:
            since = datetime.combine(fact.since, time(), memory.zone) if fact.since else None
            edge = Edge(fact.relation, fact.object, "thing") if fact.relation and fact.object else None
            kind: CardKind = "person" if fact.alias else "topic"
            added = AddFact(
                fact.text, fact.card, kind, stated_at=since, alias=fact.alias, edge=edge, pinned=fact.pinned
            )
            apply([added])
        for card, card_id in cards:
            if card.summary:
                apply([Summarise(card_id, card.summary, memory.cards.get(card_id).facts_revision)])
            if card.sensitive:
                apply([MarkSensitive(card_id, sensitive=True)])
        for mood in seed.moods:
            when = memory.clock() - timedelta(mood.days_ago)
            person.diary.add(Entry(when, mood.valence, mood.labels, mood.associations, mood.note))
    person.persona.current()
    if seed.persona:
        write_text(folder / "persona.md", seed.persona)
    person.disclosure.welcome()
