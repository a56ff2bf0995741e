"""Each card as a Markdown file that people can read."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path
from zoneinfo import ZoneInfo

from companion.core.db import Database
from companion.core.files import write_text
from companion.memory.cards import Card
from companion.memory.facts import Fact
from companion.memory.memory import Memory

log = logging.getLogger(__name__)

_SEAL = "\n<!-- Written by companion: {} -->\n"


def render(card: Card, facts: Sequence[Fact], zone: ZoneInfo) -> str:
    lines = "\n".join(f"- {fact.text} ({fact.since.astimezone(zone):%Y-%m-%d}, f{fact.id})" for fact in facts)
    return "\n\n".join(filter(None, [f"# {card.title}", card.summary, lines])) + "\n"


class CardFiles:
    def __init__(self, db: Database, memory: Memory, folder: Path, zone: ZoneInfo) -> None:
        self._db = db
        self._memory = memory
        self._folder = folder
        self._zone = zone

    def refresh(self) -> None:
        with self._db.write():  # Also keeps two processes from writing the same file.
            changed = self._memory.cards.changed_since(self._db.position("card_files"))
            for card in changed:
                file = self._folder / f"{card.slug}.md"
                _set_aside_if_edited(file)
                write_text(file, _sealed(render(card, self._memory.facts.on_card(card.id), self._zone)))
            if changed:
                self._db.advance("card_files", max(card.revision for card in changed))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]


def _sealed(text: str) -> str:
    return text + _SEAL.format(_digest(text.encode()))


def _set_aside_if_edited(file: Path) -> None:
    if file.exists():
        content = file.read_bytes()
        text = content.decode(errors="replace").replace("\r\n", "\n")
        if text != _sealed(text.rpartition(_SEAL.partition("{")[0])[0]):
            copy = file.replace(file.with_suffix(f".edited-{_digest(content)}.md"))
            log.warning("%s was edited by hand. That version is now %s", file.name, copy.name)
