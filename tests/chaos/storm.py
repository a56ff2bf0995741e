"""Tells the story to the real service and a worker, while they are killed and all around them fails.

The seed fixes what is said and what strikes at which turn. Where in the work it lands is up to the machine.
"""

import random
import sys
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psutil
import redis

from companion.app import App
from companion.core.config_file import load_config, update_config
from companion.core.files import write_text
from tests.chaos import launcher
from tests.chaos.story import ANSWERS, NUMBER, numbers, story
from tests.fakes.model import BREAK, Step
from tests.fakes.server import wait_until
from tests.fakes.telegram import BAD_GATEWAY, CUT, DROP, OK
from tests.harness import ME, Cli

BOT_FAULTS = [(429, "Too Many Requests: retry after 1", {"retry_after": 1}), (500, "Internal Server Error")]
BOT_FAULTS += [BAD_GATEWAY, CUT, DROP]
MODEL_FAULTS = [Step(status=429), Step(status=500), Step(status=503), Step(["Go", BREAK])]
BOT_RATE, MODEL_RATE = 0.1, 0.04
PATIENCE_SECONDS = 180
TICK = timedelta(seconds=10)  # Passes each TICK_SECONDS of waiting, so that a back-off costs no real time.
TICK_SECONDS = 0.25
SET_BACK_HOURS = (3, 30)  # Further than the ticks of one wait can make up for.


class Storm:
    def __init__(self, home, model, telegram, redis_server, seed):
        self.home, self.model, self.telegram, self.redis = home, model, telegram, redis_server
        self.struck = Counter()
        self.killed_at = []
        self.megabytes = {}  # Of the service and the worker, by turn, once the kills are over.
        self._dice, self._weather = random.Random(seed), random.Random(seed)
        self._passed = self._slow_by = timedelta()  # Telegram's clock has only the first.
        self._offset = home.root.parent / "clock"
        self._cli = Cli(home, [sys.executable, launcher.__file__, str(self._offset)])
        self._processes = {}

    def clock(self):
        return datetime.now(UTC) + self._passed - self._slow_by

    def rage(self, turns, rounds):
        """Each kind of blow falls `rounds` times: the kills in the first half, and the rest anywhere."""
        self.turns = story(turns, self._dice)
        kills = [self.kill_service, self.kill_service, self.kill_worker]
        others = [self.flush_redis, self.stop_redis, self.jump_ahead, self.jump_back]
        blows = [(self._dice.randrange(1, turns // 2), blow) for blow in kills * rounds]
        blows += [(self._dice.randrange(1, turns), blow) for blow in others * rounds]
        self._set_up()
        with closing(self._cli), closing(App(self.home, load_config(self.home), self.clock)) as app:
            self._processes = {command: self._cli.spawn(command) for command in ("run", "worker")}
            self._mend = {}
            for turn in self.turns:
                self._turn = turn.number
                self.telegram.say(ME, turn.text, date=datetime.now(UTC) + self._passed)
                self._mend.pop(turn.number, lambda: None)()
                for blow in (blow for number, blow in blows if number == turn.number):
                    time.sleep(self._dice.uniform(0, 0.3))  # Anywhere from the poll to the chain.
                    self.struck[blow.__name__] += 1
                    blow()
                if self._dice.random() < 0.7 or turn is self.turns[-1]:  # The rest come in bursts.
                    self._wait(lambda: self._turn in numbers(NUMBER, self.telegram.texts(ME)[-30:]))
                if turn.number >= turns // 2:
                    self.megabytes[turn.number] = [*map(_megabytes, self._processes.values())]
            self._slow_by = timedelta()
            self._pass(timedelta(hours=max(SET_BACK_HOURS)))  # Every reminder comes due.
            self._wait(lambda: all(job.state == "failed" for job in app.person().ledger.owed()))

    def kill_service(self):
        self._kill("run")
        self.killed_at.append(time.perf_counter())

    def kill_worker(self):
        self._kill("worker")

    def flush_redis(self):
        if self._mend:
            self._mend.popitem()[1]()
        with redis.from_url(self.redis.url) as client:
            client.flushall()

    def stop_redis(self):
        self.redis.kill()
        self._mend = {self._turn + self._dice.randint(1, 10): self.redis.start}

    def jump_ahead(self):
        """As when a machine wakes, or its clock is put right."""
        self._slow_by = timedelta()
        self._pass(timedelta(hours=self._dice.uniform(1, 30)))

    def jump_back(self):
        self._slow_by += timedelta(hours=self._dice.uniform(*SET_BACK_HOURS))
        self._pass(timedelta())

    def _kill(self, command):
        assert self._processes[command].poll() is None, self._cli.output.read_text()
        self._processes[command].kill()
        self._processes[command].wait()
        self._processes[command] = self._cli.spawn(command)

    def _pass(self, span):
        self._passed += span
        write_text(self._offset, str((self._passed - self._slow_by).total_seconds()))

    def _wait(self, condition):
        ticked = time.monotonic()

        def is_over():
            nonlocal ticked
            if time.monotonic() - ticked > TICK_SECONDS:
                self._pass(TICK)
                ticked = time.monotonic()
            return condition()

        wait_until(is_over, PATIENCE_SECONDS)

    def _set_up(self):
        def flaky(name, rate, faults, otherwise):
            def answer(request):
                if self._weather.random() < rate:
                    self.struck[name] += 1
                    return self._weather.choice(faults)
                return otherwise(request) if callable(otherwise) else otherwise

            return answer

        settings = {
            "telegram": self.telegram.config(ME),
            "models.default": self.model.spec(),
            "redis.url": self.redis.url,
            "budget.daily_unpriced_tokens": 10**9,
            "traces.keep_days": 365,  # They tell what was applied.
        }
        update_config(self.home, settings)
        self._pass(timedelta())
        self.telegram.mishap = flaky("bot_fault", BOT_RATE, BOT_FAULTS, OK)
        self.telegram.messages_a_second = 30
        for agent, answer in ANSWERS.items():
            self.model.always(agent, flaky("model_fault", MODEL_RATE, MODEL_FAULTS, answer))


def _megabytes(process):
    return psutil.Process(process.pid).memory_info().rss / 1e6
