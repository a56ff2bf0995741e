"""What memory offers: its layer of the prompt, its tools, its commands and its upkeep."""

import asyncio
from collections.abc import Iterable
from functools import partial
from zoneinfo import ZoneInfo

from companion.agent.feature import Command, Feature, Layer, Moment
from companion.agent.tool import Effect, tool
from companion.core.errors import Problem
from companion.core.messages import Origin
from companion.core.texts import Texts
from companion.jobs.kind import Kind
from companion.jobs.ledger import Job
from companion.llm.fit import estimate_tokens
from companion.llm.identifiers import clip
from companion.memory.markdown import CardFiles, render
from companion.memory.memory import Memory
from companion.memory.search import Hit, Search

_SPEAKERS = {
    Origin.USER: "The user said",
    Origin.COMPANION: "You said",
    Origin.OUTSIDE: "An outside text said",
}


def memory_feature(
    memory: Memory, search: Search, files: CardFiles, texts: Texts, zone: ZoneInfo, recall_tokens: int
) -> Feature:
    async def embed(_job: Job) -> None:
        while await asyncio.to_thread(search.add_vectors):
            pass

    return Feature(
        layers=[Layer("memories", partial(recalled, memory, zone, recall_tokens))],
        tools=[search_memory.bind(memory, zone), list_cards.bind(memory), read_card.bind(memory, zone)],
        commands=[
            Command("cards", partial(show_cards, memory, texts, zone), "[NAME]"),
            Command("remember", partial(_remember, memory, texts), "TEXT", Effect.WRITE),
            Command("recall", partial(_recall, memory, texts, zone), "QUERY"),
        ],
        jobs=[
            Kind("index", embed, owed_at_start=search.lacks_vectors),
            Kind("cards", lambda _job: asyncio.to_thread(files.refresh)),
        ],
        after_turn=[lambda message_id: memory.reindex(f"m{message_id}")],
    )


def recalled(memory: Memory, zone: ZoneInfo, tokens: int, moment: Moment) -> str:
    """The best hits that fit the budget."""
    lines = []
    for line in _for_model(memory.recall(moment.text, skip_messages=moment.in_view), zone):
        if (cost := estimate_tokens(line)) <= tokens:
            lines.append(line)
            tokens -= cost
    return "\n".join(lines)


@tool()
def search_memory(memory: Memory, zone: ZoneInfo, query: str) -> str:
    """Search what you know of the user, and past conversations."""
    return "\n".join(_for_model(memory.recall(query), zone)) or "Nothing found."


@tool(group="cards")
def list_cards(memory: Memory) -> str:
    """List the memory cards."""
    return ", ".join(card.title for card in memory.cards.all()) or "There are none yet."


@tool(group="cards")
def read_card(memory: Memory, zone: ZoneInfo, title: str) -> str:
    """Read the facts on one card, newest first."""
    if not (card := memory.cards.find(title)):
        raise Problem("There is no such card.")
    return render(card, memory.facts.on_card(card.id)[::-1], zone)


def show_cards(memory: Memory, texts: Texts, zone: ZoneInfo, name: str) -> str:
    if name:
        if not (card := memory.cards.find(name)):
            raise Problem(texts("no_such_card", name=clip(name, 60)))
        return render(card, memory.facts.on_card(card.id), zone)
    counts = memory.facts.counts()
    lines = (
        f"- {texts('card_line', title=card.title, count=counts[card.id])} {card.summary}".rstrip()
        for card in memory.cards.all()
        if card.id in counts
    )
    return "\n".join(lines) or texts("no_cards")


def _remember(memory: Memory, texts: Texts, text: str) -> str:
    [fact] = memory.facts.get([memory.remember(text)])
    return texts("remembered", card=memory.cards.get(fact.card_id).title)


def _recall(memory: Memory, texts: Texts, zone: ZoneInfo, query: str) -> str:
    lines = (
        f"- {hit.excerpt} ({hit.time.astimezone(zone):%Y-%m-%d}, {hit.id})" for hit in memory.recall(query)
    )
    return "\n".join(lines) or texts("nothing_found")


def _for_model(hits: Iterable[Hit], zone: ZoneInfo) -> Iterable[str]:
    for hit in hits:
        text = hit.excerpt if hit.kind == "fact" else f'{_SPEAKERS[Origin(hit.origin)]}: "{hit.excerpt}"'
        yield f"- {text} ({hit.time.astimezone(zone):%Y-%m-%d})"
