"""`Memory`: recall, and the only way to change what is remembered."""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import partial

from companion.core.clock import Clock
from companion.core.db import Database
from companion.core.errors import Problem
from companion.core.secrets import redact
from companion.jobs.ledger import Ledger
from companion.memory.cards import NOTES, SELF_CARDS, Cards, slug_of
from companion.memory.changes import AddFact, Change, Summarise, journal
from companion.memory.facts import MAX_FACT_CHARS, Facts
from companion.memory.search import Hit, HitKind, Search

_SELF_SLUGS = frozenset(map(slug_of, SELF_CARDS.values()))


class Memory:
    def __init__(self, db: Database, ledger: Ledger, search: Search, clock: Clock) -> None:
        self._db = db
        self._ledger = ledger
        self._search = search
        self._clock = clock
        self.cards = Cards(db)
        self.facts = Facts(db)

    def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        kind: HitKind | None = None,
        as_of: datetime | None = None,
        skip_messages: Collection[int] = (),
    ) -> list[Hit]:
        """Best first. No language model is involved."""
        return self._search.find(query, limit, kind, as_of, skip_messages)

    def remember(self, text: str, card: str = NOTES) -> int:
        """Save the user's own statement as it stands."""
        if not text.strip():
            raise Problem("There is nothing to remember. Give the fact as text.")
        if len(text) > MAX_FACT_CHARS:
            raise Problem(
                f"A fact has at most {MAX_FACT_CHARS:,} characters, and this has {len(text):,}. Split it."
            )
        if redact(text) != text:
            raise Problem(
                "That looks like a password or a key, so it was not saved. Keep it in a password manager."
            )
        return self.apply([AddFact(text, card, importance=4)], actor="user", reason="asked to remember it")[0]

    def apply(self, changes: Sequence[Change], *, actor: str, reason: str) -> list[int]:
        """All or none. Returns the id of each change's fact, or card."""
        record = partial(self._record, actor=actor, reason=reason)
        with self._db.write():
            return [
                self._add(c, record) if isinstance(c, AddFact) else self._summarise(c, record)
                for c in changes
            ]

    def reindex(self, name: str) -> None:
        """Make what is new findable: by keyword now, by meaning once its job has run."""
        self._search.add_words()
        self._ledger.add("index", name)

    def _add(self, change: AddFact, record: partial[int]) -> int:
        text = " ".join(change.text.split())
        scope = "self" if change.card_kind == "self" else "user"
        if known := next((fact for fact in self.facts.worded(text) if fact.scope == scope), None):
            if change.source and self.facts.add_source(known.id, change.source):
                record("confirm", known.card_id, fact_id=known.id)
            return known.id
        # A fact about the user never lands on one of the companion's own cards.
        name = "relationships" if scope == "user" and slug_of(change.card) in _SELF_SLUGS else change.card
        card = self.cards.find_or_add(name, change.card_kind)
        fact_id = self.facts.add(
            text,
            card_id=card.id,
            scope=scope,
            importance=change.importance,
            valid_from=change.valid_from,
            recorded_at=self._clock(),
        )
        if change.source:
            self.facts.add_source(fact_id, change.source)
        self.cards.update(card.id, facts_revision=record("add", card.id, fact_id=fact_id, after=text))
        self.reindex(f"f{fact_id}")
        return fact_id

    def _summarise(self, change: Summarise, record: partial[int]) -> int:
        card = self.cards.get(change.card_id)
        if change.summary != card.summary:
            record("summarise", card.id, before=card.summary, after=change.summary)
        self.cards.update(card.id, summary=change.summary, summary_revision=change.revision)
        return card.id

    def _record(self, action: str, card_id: int, **entry: object) -> int:
        revision = self._db.insert(
            journal, time=self._clock(), action=action, state="applied", card_id=card_id, **entry
        )
        self.cards.update(card_id, revision=revision)
        self._ledger.add("cards", revision)
        return revision
