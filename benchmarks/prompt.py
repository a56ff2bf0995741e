"""What recall puts in the prompt: its size at 100 facts and at 10,000, and whether it is what was needed.

The facts and questions are invented and model-labelled. The facts are hidden among invented chatter.
"""

import re
from contextlib import closing

from benchmarks.rig import chatter, fresh
from benchmarks.ten_facts import FACTS
from companion.agent.feature import Moment
from companion.app import App
from companion.core.config_file import load_config
from companion.llm.fit import estimate_tokens
from companion.memory.changes import AddFact
from companion.memory.recalling import recalled

SLANTED = [
    ("can i eat this fruit salad", "kiwi"), ("should I get my teeth checked", "okafor"),
    ("recommend me a book", "guin"), ("is my pet ok in winter", "gerald"), ("hows emil doing", "firefighter"),
    ("my scooter won't start", "vespa"), ("need a gift for my wife in autumn", "october"),
    ("rehearsal ran late again", "trombone"), ("thinking of changing careers", "locksmith"),
    ("I miss my home town", "valpara"),
]  # fmt: skip
NEEDS_NONE = [
    "thanks!", "how far away is the moon", "tell me a joke", "ugh", "what is a tariff?", "that makes sense",
    "convert 5 miles to km", "I'm so tired", "can you rephrase that", "who won the world cup in 1998",
    "explain photosynthesis simply", "brb", "no way!! really?", "write a haiku about rain", "maybe tomorrow",
]  # fmt: skip


def in_third_person(fact):
    """Much as the memory agent words it."""
    return re.sub(r"^(?:I'm|I|We)\b", "The user", re.sub(r"^(?:My|Our)\b", "The user's", fact))


def measure(count):
    with fresh() as cli, closing(App(cli.home, load_config(cli.home))) as app:
        person, budget = app.person(), app.config.memory.recall_tokens
        filler = [
            AddFact(f"{text} (no. {n})", f"Card {n % 500}", "thing")
            for n, text in enumerate(chatter(count, 4))
        ]
        person.memory.apply(
            [*filler[len(FACTS) :], *(AddFact(in_third_person(fact)) for fact, *_ in FACTS)],
            actor="user",
            reason="",
        )
        while person.search.add_vectors():
            pass

        def notes(text):
            return recalled(person.memory, budget, Moment(text)).lower()

        largest = max(sum(person.shape(text).values()) for text in chatter(50, 5))
        direct = sum(word in notes(question) for _, question, word in FACTS)
        slanted = sum(word in notes(text) for text, word in SLANTED)
        wasted = [estimate_tokens(found) for found in map(notes, NEEDS_NONE) if found]
        print(
            f"| {count:,} | {sum(person.shape('hello').values())} | {largest} | {direct} of {len(FACTS)} "
            f"| {slanted} of {len(SLANTED)} | {len(wasted)} of {len(NEEDS_NONE)} |"
        )


if __name__ == "__main__":
    print("| Facts | Tokens, for hello | Largest | Asked outright | Alluded to | Recalled with no need |")
    print("|---|---|---|---|---|---|")
    for count in (100, 10_000):
        measure(count)
