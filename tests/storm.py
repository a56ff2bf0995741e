"""Sends numbered messages to the real service while Telegram misbehaves and the service is killed."""

import random
import re
import time
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise

from companion.core.config_file import update_config
from tests.fakes.server import wait_until
from tests.fakes.telegram import BAD_GATEWAY, CUT, DROP, OK
from tests.harness import ME

MISHAPS = [(429, "Too Many Requests: retry after 1", {"retry_after": 1}), (500, "Internal Server Error")]
MISHAPS += [BAD_GATEWAY, CUT, DROP]


@dataclass
class Aftermath:
    answered: list[int]  # In the order that they first were.
    mishaps: int
    after_drop: int  # Repeats, by their cause.
    after_kill: int
    unexplained: int


def storm(cli, model, telegram, *, messages, kills, seed, rate=0.15):
    dice, weather, counts = random.Random(seed), random.Random(seed), Counter()

    def mishap(_method):
        counts["mishaps"] += (is_hit := weather.random() < rate)
        return weather.choice(MISHAPS) if is_hit else OK

    update_config(
        cli.home,
        {
            "telegram": telegram.config(ME),
            "models.default": model.spec(),
            "budget.daily_unpriced_tokens": 10**9,
        },
    )
    model.finds_nothing()
    model.always(
        "driver", lambda call: "Got " + " ".join(re.findall(r"(?m)^(?:\(sent .*\) )?(#\d+)$", call.last))
    )
    telegram.mishap, telegram.messages_a_second = mishap, 30
    service, killed_at, fatal = cli.spawn("run"), [], dice.sample(range(messages), kills)

    def has_answered(number):
        return any(f"#{number}" in text.split() for text in telegram.texts(ME))

    for number in range(messages):
        telegram.say(ME, f"#{number}")
        if number in fatal:
            time.sleep(dice.uniform(0, 0.15))  # Anywhere between the poll and the send.
            service.kill()
            service.wait()
            killed_at.append(time.perf_counter())
            service = cli.spawn("run")
        if dice.random() < 0.7 or number == messages - 1:  # The rest come in bursts.
            wait_until(lambda: has_answered(number), 120)  # noqa: B023

    sends = [request for request in telegram.made("sendMessage") if request.data["text"].startswith("Got")]
    answered = []
    for text, alike in groupby(sends, key=lambda request: request.data["text"]):
        answered += map(int, re.findall(r"\d+", text))
        for earlier, later in pairwise(alike):
            was_killed = any(
                earlier.at - 0.1 < moment < min(later.at, earlier.at + 1) for moment in killed_at
            )
            counts["drop" if not earlier.is_confirmed else "kill" if was_killed else "other"] += 1
    return Aftermath(answered, counts["mishaps"], counts["drop"], counts["kill"], counts["other"])
