"""What 10,000 reminders cost a turn, a command and the idle service, and how punctually one is sent."""

import random
import statistics
import time
from contextlib import ExitStack, closing
from functools import partial

import psutil

from benchmarks.reply import USER, WARM_UP, ours
from benchmarks.rig import chatter
from companion.app import App
from companion.core.config_file import load_config
from tests.fakes.server import wait_until

COUNTS = (0, 10_000)
TURNS, ROUNDS, IDLE_SECONDS = 20, 6, 30
WHENS = ("in {n} days", "every day at 6pm starting in {n} days", "monthly on the 31st starting in {n} days")


def fill_reminders(count, home):
    dice = random.Random(2)
    with closing(App(home, load_config(home))) as app, app.person().db.write():
        for text in chatter(count, seed=9):
            when = dice.choice(WHENS).format(n=dice.randint(2, 700))
            assert not app.person().agenda.commands.adding.remind("reminder", text, when).is_question


def answer_time(telegram, text):
    time.sleep(1)  # Telegram allows a chat one message a second.
    count, asked = len(telegram.made("sendMessage")), time.perf_counter()
    telegram.say(USER, text)
    return wait_until(lambda: telegram.made("sendMessage")[count:])[0].at - asked


def command_ms(bot, text):
    return 1000 * statistics.median(answer_time(bot.telegram, text) for _ in range(ROUNDS))


def lateness_ms(bot):
    """The worst, for reminders that another process has set."""
    worst, clock_gap = 0, time.time() - time.perf_counter()
    with closing(App(bot.home, load_config(bot.home))) as app:
        for _ in range(ROUNDS):
            count, desk = len(bot.telegram.made("sendMessage")), app.person().agenda.commands.desk
            app.person().agenda.commands.adding.remind("reminder", "tea", "in 3 seconds")
            due = desk.items.get(desk.items.at_hand()).due
            [sent] = wait_until(lambda: bot.telegram.made("sendMessage")[count:])  # noqa: B023
            worst = max(worst, sent.at + clock_gap - due.timestamp())
    return 1000 * worst


def idle_percents(bots):
    services = [psutil.Process(bot.pid) for bot in bots]
    for service in services:
        service.cpu_percent()
    time.sleep(IDLE_SECONDS)
    return [service.cpu_percent() for service in services]


def turn_ms(bots, ending):
    for text in chatter(WARM_UP + TURNS, seed=2):
        for bot in bots:
            bot.take_turn(text + ending)
    return [1000 * statistics.median(bot.shares[-TURNS:]) for bot in bots]


def main():
    with ExitStack() as stack:
        bots = [stack.enter_context(ours(0, partial(fill_reminders, count))) for count in COUNTS]
        rows = {
            "Our share of a turn, ms": turn_ms(bots, ""),
            "The same, about the agenda": turn_ms(bots, " What is on tomorrow?"),
            **{
                f"`{text}`, ms": [command_ms(bot, text) for bot in bots]
                for text in ("/remind tea in 9 days", "/week", "/reminders")
            },
            "A reminder's delay at worst, ms": [*map(lateness_ms, bots)],
            "Idle, % of a core": idle_percents(bots),
        }
    print("| | None | 10,000 reminders | Ratio |\n|---|---|---|---|")
    for name, (few, many) in rows.items():
        print(f"| {name} | {few:.1f} | {many:.1f} | {many / few:.2f} |")


if __name__ == "__main__":
    main()
