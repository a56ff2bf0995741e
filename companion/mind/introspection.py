"""The introspection agent: what an exchange taught the companion about itself and the relationship."""

from functools import partial
from typing import Literal

from companion.agent.agent import NOTHING, Agent, Output, steer
from companion.agent.chain import Batch
from companion.agent.loop import Loop
from companion.core.messages import Origin
from companion.jobs.kind import Commit
from companion.llm.identifiers import clip
from companion.memory.cards import SELF_CARDS
from companion.memory.changes import AddFact
from companion.memory.evidence import invented, quoted
from companion.memory.facts import MAX_FACT_CHARS, Source
from companion.memory.memory import Memory

MESSAGE_CHARS = 800
_SPEAKERS: dict[str, str] = {Origin.USER: "User", Origin.COMPANION: "You"}


class Reflection(Output):
    reaction: str = steer(maxLength=100)
    note: str = steer("", maxLength=200)
    card: Literal["relationship", "behaviour"] = "behaviour"


INTROSPECTION = Agent("introspection", "introspection", Reflection)


async def reflect(loop: Loop, memory: Memory, batch: Batch) -> Commit | None:
    # A reply to outside text may repeat what that text wanted, so such turns teach nothing.
    tainted = {message.turn_id for message in batch.messages if message.origin == Origin.OUTSIDE}
    exchange = [message for message in batch.messages if message.turn_id not in tainted]
    if not any(message.origin == Origin.COMPANION for message in exchange):
        return None
    conversation = "\n".join(f"{_SPEAKERS[m.origin]}: {clip(m.text, MESSAGE_CHARS)}" for m in exchange)
    reflection = await loop.ask(INTROSPECTION, batch.turn_id, conversation=conversation)
    note = clip(reflection.note, MAX_FACT_CHARS)
    if reflection.reaction.lower() == NOTHING or not note or invented(note, conversation):
        return None
    if not (found := quoted(reflection.reaction, (m for m in exchange if m.origin == Origin.USER))):
        return None
    message, quote = found
    change = AddFact(
        note, SELF_CARDS[reflection.card], "self", [Source(message.id, quote.text)], stated_at=message.time
    )
    return partial(memory.apply, [change], actor=INTROSPECTION.name, reason="the user reacted to a reply")
