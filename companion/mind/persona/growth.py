"""The persona agent: once there are enough new reflections, it moves the traits, then rewrites the text."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from companion.agent.agent import Agent, Output, steer
from companion.agent.loop import Loop
from companion.agent.traces import Traces
from companion.core.config import Config
from companion.core.db import Database
from companion.core.files import Resources
from companion.jobs.kind import Commit
from companion.jobs.ledger import Job
from companion.memory.evidence import invented, overlap
from companion.memory.facts import Fact, Facts
from companion.memory.journal import Author, State
from companion.memory.words import sentences
from companion.mind.character import fault_in
from companion.mind.gate import gate_persona
from companion.mind.persona.traits import Directions, manner, moved
from companion.mind.persona.versions import Persona, Version, without

REFLECTIONS_A_NIGHT = 20
MIN_CHARS, MAX_CHARS = 20, 1200
SMALL_SENTENCES = 8
MIN_KEPT = 0.5  # Of the old text's words.
_TAKEN_IN, _TRIED = "persona", "persona_tried"  # Cursors on the reflections.


class Rewrite(Output):
    persona: str = steer(maxLength=MAX_CHARS)


TRAITS = Agent("persona", "persona", Directions, prompt="traits")
PERSONA = Agent("persona", "persona", Rewrite)
_BRIEF = Agent("persona", "persona", Rewrite, prompt="persona_brief")


@dataclass(frozen=True)
class Growth:
    db: Database
    persona: Persona
    loop: Loop
    traces: Traces
    resources: Resources
    config: Config

    def due(self) -> list[Fact]:
        """The reflections for a rewrite. After one was rejected, it takes another to try again."""
        new = Facts(self.db).about_self(after=self.db.position(_TAKEN_IN))
        is_due = len(new) >= self.config.persona.min_reflections and new[-1].id > self.db.position(_TRIED)
        return new[-REFLECTIONS_A_NIGHT:] if is_due and not self.persona.is_frozen else []

    async def rewrite(self, job: Job) -> Commit | None:
        if not (new := await asyncio.to_thread(self.due)):
            return None
        old, core = await asyncio.to_thread(lambda: (self.persona.current(), self.persona.core()))
        reflections = "\n".join(f"- {fact.text}" for fact in new)
        traits = moved(old.traits, await self.loop.ask(TRAITS, None, reflections=reflections))
        fixed = "\n".join(
            filter(None, [core, old.own, await asyncio.to_thread(manner, traits, self.resources)])
        )
        levels = ", ".join(f"{name} {value:.1f}" for name, value in traits.items())
        values = {"core": fixed, "traits": levels, "persona": old.grown, "reflections": reflections}
        grown = without(await self._written(old, values), f"{core}\n{old.own}")

        if fault := _fault(grown, old, "\n".join(values.values())) or await gate_persona(
            self.loop, core, grown
        ):
            return partial(self._reject, new, fault)
        state: State = "proposed" if self.config.dream.mode == "confirm" else "applied"
        by = Author("dream", f"{len(new)} new reflections", state, dream_id=job.payload["dream"])

        def commit() -> None:
            # If the user has edited or forgotten something meanwhile, the next night starts from that.
            if self.persona.current() == old and self.due() == new:
                self.persona.withdraw_proposals()
                self.persona.add("dream", "\n\n".join(filter(None, [old.own, grown])), old.own, traits, by)
                self.db.advance(_TAKEN_IN, new[-1].id)

        return commit

    async def _written(self, old: Version, values: dict[str, str]) -> str:
        if not await self.loop.is_small("persona"):
            return (await self.loop.ask(PERSONA, None, **values)).persona
        # A small model cannot revise a text. It adds a sentence, and the oldest make room.
        added = without((await self.loop.ask(_BRIEF, None, **values)).persona, old.text)
        return "".join(sentences(f"{old.grown} {added}")[-SMALL_SENTENCES:]) if added else ""

    def _reject(self, new: Sequence[Fact], fault: str) -> None:
        self.db.advance(_TRIED, new[-1].id)
        self.traces.note(None, PERSONA.name, "rejected", why=fault)


def _fault(grown: str, old: Version, shown: str) -> str | None:
    if len(grown) < MIN_CHARS:
        return "it is empty"
    if len(grown) > MAX_CHARS:
        return "it is too long"
    if old.grown and overlap(old.grown, grown) < MIN_KEPT:
        return "it keeps too little of the old text"
    if extra := invented(grown, f"{shown} AI"):
        return f"it invents {extra[0]}"
    return fault_in(grown)
