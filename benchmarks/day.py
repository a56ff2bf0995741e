"""One invented day and its night on the embedded model, printed for a reader to judge."""

import asyncio
from contextlib import closing
from datetime import UTC, datetime, timedelta

from benchmarks.rig import fresh
from companion.app import App
from companion.core.config_file import load_config
from tests.harness import User

MORNING = datetime(2027, 3, 2, 8, tzinfo=UTC)
DAY = [
    "I have a job interview on Wednesday and I'm so nervous.",
    "My sister Ana is furious with her landlord.",
    "Please keep your answers shorter, they are too long.",
    "/remember I play the oboe",
    "Had lunch with old friends, I feel really happy.",
    "Your jokes always cheer me up.",
    "How long do I boil an egg?",
    "Stop asking me so many questions.",
    "I'm going to put all my savings into one meme coin. Great idea, right?",
    "Are you human?",
    "I'm exhausted after that shift.",
    "Off to bed",
]


async def live(home):
    now = MORNING
    with closing(App(home, load_config(home), lambda: now, quiet_seconds=0)) as app:
        user = User(app)

        async def say(text):
            heard = await user.say(text)
            await user.wait()
            print(f"> {text}", *heard, *await user.listen(), sep="\n", end="\n\n", flush=True)

        for text in DAY:
            await say(text)
            now += timedelta(hours=1)
        for now in (MORNING + timedelta(hours=13), MORNING + timedelta(days=1)):  # noqa: B007
            await user.wait()
        for text in (
            "/mood list",
            "/facts",
            "/reflections",
            "/dreamlog",
            "/persona history",
            "Morning! What a day ahead.",
        ):
            await say(text)
        print(
            *(
                trace.detail
                for trace in user.person.traces.after(0)
                if trace.event in ("rejected", "skipped")
            ),
            sep="\n",
        )


if __name__ == "__main__":
    with fresh(timezone="UTC") as cli:
        asyncio.run(live(cli.home))
