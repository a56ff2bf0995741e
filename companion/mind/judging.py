"""Puts numbered items to a model, and gets exactly one answer for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import GenericAlias
from typing import Any

from pydantic import Field, create_model

from companion.agent.agent import Agent, Output
from companion.agent.loop import Loop
from companion.core.config import Role

AT_ONCE = 24


@dataclass(frozen=True)
class Judge:
    loop: Loop
    name: str
    role: Role
    answer: Any  # The type of one answer.
    is_small: bool  # A small model loses count, so it gets one item at a time.

    async def ask(self, items: Sequence[str], turn_id: int | None) -> list[Any]:
        answers = []
        size = 1 if self.is_small else AT_ONCE
        for some in (items[start : start + size] for start in range(0, len(items), size)):
            exactly: Any = (GenericAlias(list, self.answer), Field(min_length=len(some), max_length=len(some)))
            output = create_model(self.name.title(), __base__=Output, answers=exactly)
            listing = "\n\n".join(f"{number}. {item}" for number, item in enumerate(some, 1))
            judged: Any = await self.loop.ask(Agent(self.name, self.role, output), turn_id, items=listing)
            answers += judged.answers
        return answers
