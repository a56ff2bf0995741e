"""How long each page takes to answer, through `companion web`, on a new home and on one of five years."""

import random
import re
import time
from contextlib import closing
from datetime import timedelta

import httpx

from benchmarks.charts import fill_diary
from benchmarks.reminders import fill_reminders
from benchmarks.rig import chatter, fresh, spread, write_history
from companion.app import App
from companion.core.config_file import load_config
from companion.core.messages import Origin
from companion.memory.changes import AddFact, Edge
from companion.memory.journal import Author
from companion.mind.dream.dream import dreams
from companion.mind.persona.traits import FIRST
from tests.fakes.server import free_port, wait_until

MESSAGES, FACTS, CARDS, MOODS, NIGHTS, TRACED_TURNS, PROPOSALS = 100_000, 10_000, 500, 5000, 1800, 1500, 200
AGENTS = ("driver", "memory", "classifier", "mood", "introspection")
PAGES = """/ /agenda/week /agenda/reminders /agenda/radar /history /history?at=50000
    /history?q=who+lost+the+kayak /memory /memory?q=kayak
    /memory/cards/home /memory/facts/1 /memory/graph /review /mood /mood?span=year /mood/insights /persona
    /dreams /traces /traces/{turn} /traces/other /status /mood/chart.png?span=year"""
ROUNDS = 15


def fill_memory(person, count):
    """A fifth of the facts are on one card, and a tenth are edges."""
    chance = random.Random(5)
    for number, text in enumerate(chatter(count, seed=4)):
        card, other = (f"Card {chance.randrange(CARDS)}" for _ in range(2))
        edge = Edge("friend_of", other, "person") if number % 10 == 1 else None
        fact = AddFact(
            f"{text} (no. {number})", card if number % 5 else "home", "person", edge=edge,
            is_proposal=number > FACTS - PROPOSALS,
        )  # fmt: skip
        person.memory.apply([fact], actor="memory", reason="learned from a message")


def fill_nights(person, count):
    now, prose = person.memory.clock(), " ".join(chatter(12, seed=6))
    for night, text in enumerate(chatter(count, seed=7)):
        dream_id = person.db.insert(dreams, time=now - timedelta(count - night))
        person.persona.add("dream", f"{prose} {text}", "", FIRST, Author("dream", "grew", dream_id=dream_id))


def fill_traces(person, turns):
    now, prompt = person.memory.clock(), [{"role": "user", "text": "word " * 900, "calls": [], "images": 0}]
    usage = {"prompt_tokens": 900, "completion_tokens": 20, "cached_tokens": 0, "cost": 0.001}
    for text in chatter(turns, seed=8):
        turn = person.messages.add(text, Origin.USER, "web", now, turn_id=0)
        person.messages.add(f"So **{text}**", Origin.COMPANION, "web", now, turn_id=turn)
        person.traces.note(turn, "driver", "context", asked=text, notes={})
        for turn_id, agent in [*((turn, agent) for agent in AGENTS), (None, "dream")]:
            call = {"model": "m", "seconds": 1, "prompt": prompt, "tools": [], "schema": None, "answer": text}
            person.traces.note(turn_id, agent, "call", **call, **usage)
    return turn


def fill(cli, share):
    """With that share of five years. Returns the last turn."""
    history = write_history(cli.home.root.parent / "history.jsonl", round(MESSAGES * share))
    cli("import", history, "--me", "Mira")
    fill_reminders(round(FACTS * share), cli.home)
    fill_diary(cli.home, round(MOODS * share), days=NIGHTS * share)
    with closing(App(cli.home, load_config(cli.home))) as app:
        person = app.person()
        person.persona.current()
        with person.db.write():
            fill_memory(person, round(FACTS * share))
            fill_nights(person, round(NIGHTS * share))
            turn = fill_traces(person, round(TRACED_TURNS * share))
        person.card_files.refresh()
        while person.search.add_vectors():
            pass
        return turn


def time_pages(cli, turn):
    cli.spawn("web")
    link = wait_until(lambda: re.search(r"Web: (\S+)\n", cli.output.read_text()))[1]
    time.sleep(10)  # While it loads its libraries.
    with httpx.Client(base_url=link.partition("/?")[0], trust_env=False, timeout=60) as client:
        client.get(link)
        for path in PAGES.split():
            seconds = []
            for _ in range(ROUNDS + 1):
                started = time.perf_counter()
                client.get(path.format(turn=turn)).raise_for_status()
                seconds.append(time.perf_counter() - started)
            yield spread(seconds[1:])[0]


def measure(share):
    with fresh(**{"web.port": free_port(), "models.default": "openai/unused", "budget.daily_usd": 0}) as cli:
        return [*time_pages(cli, fill(cli, share))]


if __name__ == "__main__":
    print("| Page | A hundredth, ms | Five years, ms | Ratio |\n|---|---|---|---|")
    for path, small, large in zip(PAGES.split(), measure(0.01), measure(1), strict=True):
        print(f"| `{path}` | {small:.0f} | {large:.0f} | {large / small:.1f} |")
