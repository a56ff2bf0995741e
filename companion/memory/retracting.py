"""Takes back what was learned from a sentence that the user has since edited."""

from contextlib import suppress

from companion.agent.feature import Edit
from companion.core.db import Database
from companion.core.errors import Problem
from companion.memory.changes import Retire
from companion.memory.evidence import still_says
from companion.memory.facts import Fact, sources
from companion.memory.memory import Memory
from companion.memory.search.search import Search


def retract(db: Database, memory: Memory, search: Search, edit: Edit) -> None:
    search.indexes["message"].blank([edit.old.id])
    for source in db.rows(sources.select().filter_by(message_id=edit.old.id)):
        this = (sources.c.fact_id == source.fact_id) & (sources.c.message_id == edit.old.id)
        if still_says(source.quote, edit.old.text, edit.new.text):
            db.change(sources.update().where(this).values(message_id=edit.new.id))
            continue
        db.change(sources.delete().where(this))
        [fact] = memory.facts.get([source.fact_id])
        if not (fact.pinned or memory.facts.sources(fact.id)):
            _take_back(memory, fact)


def _take_back(memory: Memory, fact: Fact) -> None:
    """By undoing, where that can still be done: it also brings back what the fact replaced."""
    first = memory.journal.of_fact(fact.id)[0]
    if first.actor == "user":
        return
    if first.state == "proposed":
        memory.decide(first.change_id, accept=False)
    elif fact.is_believed:
        with suppress(Problem):
            memory.undo(first.change_id)
            return
        memory.apply([Retire(fact.id)], actor="user", reason="edited the message")
