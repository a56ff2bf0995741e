"""How long a chart takes once warm, and how much it delays a reply that is asked for meanwhile."""

import random
import statistics
import time
from contextlib import closing
from datetime import timedelta

from benchmarks.reply import USER, ours
from benchmarks.rig import chatter
from companion.app import App
from companion.core.config_file import load_config
from companion.mood.entries import Entry
from tests.fakes.server import wait_until

ENTRIES = 3000
ROUNDS = 7


def fill_diary(home, count=ENTRIES, days=330):
    chance = random.Random(1)
    with closing(App(home, load_config(home))) as app, app.person().db.write():
        words = app.person().mood_reports.wording.vocabulary
        for _ in range(count):
            picked = chance.sample(words.all_labels, 2), chance.sample(words.associations, 1)
            app.person().diary.add(
                Entry(app.clock() - timedelta(chance.uniform(0, days)), chance.randint(1, 7), *picked)
            )


def main():
    with ours(0, fill_diary) as bot:
        telegram, seconds, during = bot.telegram, [], []
        for text in chatter(ROUNDS + 1, seed=3):
            bot.take_turn(text)
            count, asked = len(telegram.texts(USER)), time.perf_counter()
            telegram.say(USER, "/mood year")
            wait_until(lambda: len(telegram.texts(USER)) > count)  # noqa: B023
            seconds.append(telegram.made("sendPhoto")[-1].at - asked)
            telegram.say(USER, "/mood year")
            time.sleep(0.06)
            bot.take_turn(text)
            during.append(bot.shares.pop())
    alone, during = (1000 * statistics.median(shares[1:]) for shares in (bot.shares, during))
    print(f"A year of {ENTRIES:,} entries: {statistics.median(seconds[1:]):.2f} s; cold, {seconds[0]:.2f} s.")
    print(f"Our share of a reply: {alone:.0f} ms; during a chart, {during:.0f} ({during / alone:.1f} times).")


if __name__ == "__main__":
    main()
