"""The memory agent: turns what the user said into facts. Code checks each before it is kept."""

import asyncio
from collections.abc import Iterator, Sequence

from companion.agent.agent import Agent, Output, steer
from companion.agent.chain import Batch
from companion.agent.loop import Loop
from companion.agent.traces import Traces
from companion.core.messages import Message, Origin
from companion.core.secrets import redact
from companion.jobs.kind import Commit
from companion.llm.identifiers import clip, pieces
from companion.llm.scrub import REDACTION
from companion.memory.cards import TOPICS
from companion.memory.changes import AddFact
from companion.memory.evidence import find_quote, invented, overlap
from companion.memory.facts import MAX_FACT_CHARS, Source
from companion.memory.memory import Memory

PIECE_CHARS = 6000
QUESTION_CHARS = 200
MIN_OVERLAP = 0.5


class Claim(Output):
    quote: str = steer(maxLength=300)
    fact: str = steer(maxLength=300)
    card: str = steer(maxLength=40)


class Claims(Output):
    facts: list[Claim] = steer(maxItems=12)


MEMORY = Agent("memory", "memory", Claims)


class Unsupported(Exception):
    """Why a claim is not kept."""


async def learn(loop: Loop, memory: Memory, traces: Traces, batch: Batch) -> Commit:
    claims: list[Claim] = []
    for piece in pieces("\n".join(_transcript(batch)), PIECE_CHARS):
        claims += (await loop.ask(MEMORY, batch.turn_id, conversation=piece, cards=", ".join(TOPICS))).facts
    changes, dropped = await asyncio.to_thread(_sift, claims, batch)

    def commit() -> None:
        memory.apply(changes, actor=MEMORY.name, reason="the user said so")
        if claims:
            traces.note(batch.turn_id, MEMORY.name, "facts", kept=[c.text for c in changes], dropped=dropped)

    return commit


def _transcript(batch: Batch) -> Iterator[str]:
    """The user's words, each after the question that it may be answering. Nothing else is evidence."""
    for before, message in zip([batch.previous, *batch.messages], batch.messages, strict=False):
        if message.origin == Origin.USER:
            if question := _question_in(before):
                yield f"(You had asked: {question})"
            yield f"User: {message.text}"


def _question_in(message: Message | None) -> str:
    if message and message.origin == Origin.COMPANION and message.text.rstrip().endswith(("?", "؟", "？")):
        return clip(message.text.replace("! ", ". ").rpartition(". ")[2].strip(), QUESTION_CHARS)
    return ""


def _sift(claims: Sequence[Claim], batch: Batch) -> tuple[list[AddFact], list[str]]:
    changes, dropped = [], []
    for claim in claims:
        try:
            changes.append(_check(claim, batch))
        except Unsupported as why:
            dropped.append(f"{claim.fact} ({why})")
    return changes, dropped


def _check(claim: Claim, batch: Batch) -> AddFact:
    found = (
        (message, quote) for message in batch.from_user if (quote := find_quote(claim.quote, message.text))
    )
    message, quote = next(found, (None, None))
    if not (message and quote):
        raise Unsupported("the user did not say the quote")
    if quote.is_question:
        raise Unsupported("the quote is a question")
    if REDACTION.search(claim.fact) or redact(claim.fact) != claim.fact:
        raise Unsupported("it holds a secret")
    if len(claim.fact) > MAX_FACT_CHARS:
        raise Unsupported("it is too long")
    evidence = "\n".join(_transcript(batch))
    if extra := invented(claim.fact, evidence):
        raise Unsupported(f"the user did not mention {extra[0]}")
    if not overlap(claim.fact, quote.text) or overlap(claim.fact, evidence) < MIN_OVERLAP:
        raise Unsupported("it says more than the quote")
    return AddFact(claim.fact, claim.card, source=Source(message.id, quote.text), valid_from=message.time)
