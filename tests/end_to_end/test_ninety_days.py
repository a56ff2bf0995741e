"""A season of talk on the injected clock, with a restart most days and a week with the machine off."""

import random
import re
from collections import Counter
from datetime import timedelta
from itertools import pairwise

from companion.mind.dream.dream import dreams
from tests.fakes.model import NOTHING, fact, mood, reflection

HOBBIES = [
    "keep bees",
    "play the oboe",
    "row on the fjord",
    "collect maps",
    "bake rye bread",
    "climb indoors",
]
FEELINGS = {
    2: ("unpleasant", "stressed", "work"),
    4: ("neutral", "calm", "tasks"),
    6: ("pleasant", "happy", "friends"),
}
WISHES = """jokes puns riddles limericks stories questions silence examples metaphors trivia quotes poems
    anecdotes analogies teasing""".split()  # noqa: SIM905
AWAY = range(40, 47)


def script(model):
    """A model that reads each of the story's sentences rightly, and never notices a repeat."""

    def on(pattern, answer, agent):
        model.always(
            agent,
            lambda call: answer(*found[-1]) if (found := re.findall(pattern, call.last)) else NOTHING[agent],
        )

    model.finds_nothing()
    model.always("driver", "Tell me more.")
    on(r"(I (?:still )?(.+)) these days", lambda said, deed: fact(said, f"I {deed}.", "interests"), "memory")
    on(
        r"(feel (\w+)) about",
        lambda said, word: mood(said, *next((v, [w], [a]) for v, w, a in FEELINGS.values() if w == word)),
        "mood",
    )
    on(r"(love your (\w+))", lambda said, wish: reflection(said, f"My {wish} go down well."), "introspection")
    model.always("dream", {"summary": "Several things."})
    model.always("traits", NOTHING["traits"] | {"humour": "more"})
    model.always(
        "persona",
        lambda call: {
            "persona": re.search(r"so far:\n(.*)", call.last)[1]
            + f" I offer {' and '.join(re.findall(r'My (.+) go down', call.last))}."
        },
    )


async def test_ninety_days(start, model, clock):
    script(model)
    chance, wishes, heard, mood_days = random.Random(4), iter(WISHES), [], 0
    user, noon = start(), clock()
    for day in (day for day in range(90) if day not in AWAY):
        clock.now = noon + timedelta(day, hours=chance.randint(-4, 3))
        if chance.random() < 0.6:
            user = start()
        await user.wait()
        heard += await user.listen()
        if chance.random() < 0.5:
            await user.tell(f"I {chance.choice(['', 'still '])}{chance.choice(HOBBIES)} these days")
        if day % 6 == 0 and (wish := next(wishes)):
            await user.tell(f"I love your {wish}")
        if day % 9 == 0:
            await user.tell(f"/remember I do {chance.choice(HOBBIES)}")
        if chance.random() < 0.8:
            mood_days += 1
            for hours in range(chance.randint(1, 2)):
                clock.advance(hours=3 * hours)
                await user.tell(f"I feel {FEELINGS[chance.choice([2, 4, 6, 6])][1]} about it all")
        clock.now = noon + timedelta(day, hours=9)
        for each in (user, user := start()):  # The old process and the new both reach the rollup.
            await each.wait()
            heard += await each.listen()
    clock.now = noon + timedelta(90)
    await user.wait()
    await user.tell("/review accept all")

    known = [
        fact.text.removeprefix("I ").removeprefix("do ").rstrip(".") for fact in user.memory.facts.current()
    ]
    assert sorted(known) == sorted(HOBBIES)
    rollups = Counter(text.partition("**")[2].partition("**")[0] for text in heard)
    assert (len(rollups), set(rollups.values())) == (mood_days, {1})
    nights = Counter(row.time.date() for row in user.person.db.rows(dreams.select()))
    assert (len(nights), set(nights.values())) == (90 - len(AWAY), {1})
    versions = user.person.persona.versions()
    assert len(versions) == 5
    assert all(new.text.startswith(old.text) for old, new in pairwise(versions))
    assert [version.traits["humour"] for version in versions] == [0.5, 0.6, 0.68, 0.74, 0.79]
    assert user.owed() == {}
    for span in ("week", "month", "year"):
        assert "Overall" in (await user.say(f"/mood {span}"))[0]
    assert [png[:4] for png in user.pictures] == [b"\x89PNG"] * 3
