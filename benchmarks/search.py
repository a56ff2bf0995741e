"""Import rate, memory and search time at several sizes, through the real command.

A search is timed from writing a query to `companion recall -` until its line of JSON comes back.
"""

import argparse
import os
import random
import subprocess
import time

from benchmarks.rig import DEEDS, PEOPLE, PLACES, THINGS, fresh, spread, write_history

FORMS = (
    "Who {deed} the {thing}?",
    "When was it that {person} {deed} my {thing} near {place}?",
    "what did Sam say about {place}",
    "Did anything happen with a bicycle or a boat in March 2020?",
    "I keep thinking about that {thing} {person} had, do you remember what became of it in the end?",
)
WARM_UP = 5


def queries(count):
    pick = random.Random(3).choice
    for _ in range(count):
        yield pick(FORMS).format(
            person=pick(PEOPLE), deed=pick(DEEDS), thing=pick(THINGS), place=pick(PLACES)
        )


def time_import(cli, count):
    """Returns messages a second, start-up included, and the peak memory in MB."""
    file = write_history(cli.home.root.parent / "history.jsonl", count)
    started = time.perf_counter()
    _, status, used = os.wait4(cli.spawn("import", file, "--me", "Mira").pid, 0)
    assert status == 0, cli.output.read_text()
    return count / (time.perf_counter() - started), used.ru_maxrss / 1024


def time_searches(cli, count):
    command, pipes = (
        [*cli.command, "recall", "-", "--json"],
        {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE},
    )
    seconds = []
    with subprocess.Popen(command, env=cli.env, text=True, **pipes) as recall:
        for query in queries(WARM_UP + count):
            started = time.perf_counter()
            print(query, file=recall.stdin, flush=True)
            assert '"results"' in recall.stdout.readline()
            seconds.append(time.perf_counter() - started)
    return spread(seconds[WARM_UP:])


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--messages", type=int, nargs="+", default=[1000, 10_000, 100_000])
    given = options.parse_args()
    print("| Messages | Import, a second | Peak, MB | Search, ms | 95th percentile | Against the smallest |")
    print("|---|---|---|---|---|---|")
    smallest = None
    for count in given.messages:
        with fresh() as cli:
            rate, peak = time_import(cli, count)
            median, slow = time_searches(cli, 200)
        smallest = smallest or median
        print(
            f"| {count:,} | {rate:,.0f} | {peak:.0f} | {median:.1f} | {slow:.1f} | {median / smallest:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
