"""Many people at once on Telegram, with a real Redis and two workers, one of which is killed midway.

Each writes every 20 seconds, from a moment of their own. Our own time is that from an update to the first
visible word, less the model's wait. One person alone, measured first, is the floor.
"""

import argparse
import random
import re
import shutil
import time
from contextlib import closing
from tempfile import TemporaryDirectory

import psutil

from benchmarks.conversation import REPLIES
from benchmarks.homes import kept
from benchmarks.rig import chatter, fresh, spread
from benchmarks.serving import servers
from companion.app import App
from companion.core.config_file import load_config
from companion.core.home import OWNER
from tests.conftest import RedisServer
from tests.fakes.server import wait_until

FIRST_ID, ALONE_TURNS = 1000, 10


def mark(user):
    """A word that only this person writes."""
    return "zq" + "".join(chr(ord("a") + int(digit)) for digit in str(user))


def play(telegram, schedule, midway=lambda: None):
    """Returns when each text was sent."""
    sent, started = {}, time.perf_counter()
    for place, (at, user, text) in enumerate(schedule):
        time.sleep(max(0, started + at - time.perf_counter()))
        if place == len(schedule) // 2:
            midway()
        sent[user, text] = time.perf_counter()
        telegram.say(user, text)
    return sent


def shares(telegram, model, sent):
    drafts = telegram.made("sendMessageDraft")
    for (user, text), at in sent.items():
        [call] = (call for call in model.to("driver") if call.last.endswith(text))
        shown = next(d.at for d in drafts if int(d.data["chat_id"]) == user and d.at > at)
        yield shown - at - call.waited


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--people", type=int, default=50)
    options.add_argument("--rounds", type=int, default=6)
    options.add_argument("--seconds", type=float, default=20, help="Between one person's messages.")
    options.add_argument(
        "--lived", type=float, default=0, help="Each person's past, as a share of five years."
    )
    given = options.parse_args()
    users, chance = range(FIRST_ID, FIRST_ID + given.people), random.Random(1)
    lines = iter(chatter(given.people * (given.rounds + 1) + ALONE_TURNS, seed=3))
    phases = {user: chance.uniform(0, given.seconds) for user in users}

    def rounds(numbers):
        turns = (
            (n * given.seconds + phases[u], u, f"{next(lines)} {mark(u)} {k}")
            for n, k in enumerate(numbers)
            for u in users
        )
        return sorted(turns)

    def answered(count, among=users):
        wait_until(
            lambda: time.sleep(0.5) or all(telegram.texts(u).count(REPLIES[0]) >= count for u in among), 300
        )

    with TemporaryDirectory() as folder, servers() as (model, telegram):
        redis = RedisServer(shutil.which("redis-server"), folder)
        settings = {
            "models.default": model.spec(),
            "telegram": telegram.config(*users),
            "redis.url": redis.url,
        }
        try:
            with fresh(**settings) as cli:
                for name in cli.home.accounts(users).values() if given.lived else ():
                    shutil.copytree(kept(given.lived) / "people" / OWNER, cli.home.of(name).folder)
                service = cli.spawn("run")
                wait_until(lambda: telegram.is_polling, 300)
                workers = [cli.spawn("worker"), cli.spawn("worker")]
                play(telegram, rounds(["warm"]))  # Everyone's first turn, and the workers' start.
                answered(1)
                time.sleep(given.seconds)
                alone = play(
                    telegram,
                    [(3 * n, users[0], f"{next(lines)} {mark(users[0])} a{n}") for n in range(ALONE_TURNS)],
                )
                answered(1 + ALONE_TURNS, users[:1])
                psutil.cpu_percent()
                together = play(telegram, rounds(range(given.rounds)), workers[0].kill)
                busy = psutil.cpu_percent()
                answered(1 + given.rounds)
                megabytes = [
                    psutil.Process(each.pid).memory_info().rss // 2**20 for each in (service, workers[1])
                ]
                files = psutil.Process(service.pid).num_fds()
                with closing(App(cli.home, load_config(cli.home))) as app:
                    people = [app.person(name) for name in app.names()]
                    wait_until(
                        lambda: time.sleep(1) or not any(j.claims for p in people for j in p.owed()), 120
                    )
                    stored = [" ".join(m.text for m in person.messages.latest(1000)) for person in people]
        finally:
            redis.kill()
        replies = sum(telegram.texts(user).count(REPLIES[0]) for user in users)
        assert replies == given.people * (1 + given.rounds) + ALONE_TURNS, replies
        for text in (*stored, *(call.text for call in model.calls)):
            assert len({*re.findall(r"zq[a-j]{4}", text)}) <= 1, "something crossed between people"
        floor, many = (spread([*shares(telegram, model, sent)]) for sent in (alone, together))
    print("| People | Turns | Own time, ms | 95th percentile | Median against one person |")
    print("|---|---|---|---|---|")
    print(f"| 1 | {len(alone)} | {floor[0]:.0f} | {floor[1]:.0f} | 1 |")
    print(f"| {given.people} | {len(together)} | {many[0]:.0f} | {many[1]:.0f} | {many[0] / floor[0]:.2f} |")
    print(f"Every turn was answered once, and nothing crossed. The cores were {busy:.0f}% busy.")
    print(f"Memory: {megabytes[0]} MB for the service, {megabytes[1]} MB for a worker.")
    print(f"The service has {files} files open.")


if __name__ == "__main__":
    main()
