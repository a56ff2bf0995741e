"""What the benchmarks share: a throwaway home with the real command, and invented chat to fill it."""

import json
import random
import statistics
import sys
import tempfile
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from companion.core.config_file import update_config
from companion.core.home import Home
from tests.harness import Cli

PEOPLE = ["Ana", "Piet", "Kim", "Mum", "Dad", "Yusuf", "Noor", "my boss", "the landlord", "my cousin", "Lea"]
DEEDS = ["bought", "lost", "fixed", "painted", "sold", "borrowed", "photographed", "asked about", "returned"]
THINGS = """bike piano tent laptop kayak sofa camera passport guitar oven ladder scarf telescope canoe
    lamp boots rug mirror drill wok printer violin helmet router kettle hammock""".split()  # noqa: SIM905
PLACES = """Oslo Bergen Lyon Porto Leeds Cairo work school hospital market harbour library garage
    station garden office gym beach airport bakery""".split()  # noqa: SIM905
ASIDES = [
    "It took most of the afternoon.", "I have no idea why.", "That was not cheap.", "What do you think?",
    "I am glad that is over.", "We talked about it for hours.", "", "", "",
]  # fmt: skip


@contextmanager
def fresh(**settings):
    """The installed command, in a home of its own."""
    with tempfile.TemporaryDirectory() as folder:
        home = Home.open(Path(folder) / "home")
        if settings:
            update_config(home, settings)
        with closing(Cli(home, [str(Path(sys.executable).with_name("companion"))])) as cli:
            yield cli


def chatter(count, seed):
    """Few distinct words, so every query matches many rows: the hard case for a keyword index."""
    pick = random.Random(seed).choice
    for _ in range(count):
        news = f"{pick(PEOPLE)} {pick(DEEDS)} the {pick(THINGS)} near {pick(PLACES)}."
        yield f"{news} {pick(ASIDES)}".strip()


def write_history(file, count):
    """In the plain import format, in sittings of twenty."""
    start = datetime(2020, 1, 1, tzinfo=UTC)
    with file.open("w") as lines:
        for number, text in enumerate(chatter(count, seed=1)):
            time = start + timedelta(hours=8 * (number // 20), minutes=number % 20)
            speaker = ("Mira", "Sam")[number % 2]
            record = {"id": str(number), "speaker": speaker, "text": text, "time": time.isoformat()}
            print(json.dumps(record), file=lines)
    return file


def spread(seconds):
    """The median and the 95th percentile, in milliseconds."""
    return 1000 * statistics.median(seconds), 1000 * statistics.quantiles(seconds, n=20)[-1]
