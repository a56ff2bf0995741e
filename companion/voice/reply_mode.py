"""Whether a reply is spoken, and `/voice`, which changes that."""

from dataclasses import dataclass
from typing import get_args

from companion.agent.feature import Command
from companion.agent.tool import Effect
from companion.core.config import ReplyMode
from companion.core.db import Database
from companion.core.errors import Problem
from companion.core.texts import Texts
from companion.jobs.outbox import Button, Said

MODES: tuple[ReplyMode, ...] = get_args(ReplyMode)
USAGE = f"[{'|'.join(MODES)}]"


@dataclass(frozen=True)
class ReplyModes:
    db: Database
    default: ReplyMode
    texts: Texts

    @property
    def current(self) -> ReplyMode:
        return (self.default, *MODES)[self.db.position("reply_mode")]

    def speaks(self, was_spoken_to: bool) -> bool:
        return (mode := self.current) == "voice" or (mode == "match" and was_spoken_to)

    def command(self) -> Command:
        return Command("voice", self._choose, USAGE, Effect.WRITE)

    def _choose(self, argument: str) -> Said:
        if mode := {"on": "voice", "off": "text"}.get(argument.lower(), argument.lower()):
            if mode not in MODES:
                raise Problem(self.texts("usage", name="voice", usage=USAGE))
            self.db.advance("reply_mode", MODES.index(mode) + 1)
        others = [Button(self.texts(f"mode_{m}_button"), f"/voice {m}") for m in MODES if m != self.current]
        return Said(self.texts(f"mode_{self.current}"), buttons=others, in_place=True)
