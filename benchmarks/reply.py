"""From a Telegram update to the first visible word, with a model that takes 400 ms to its first token.

Our share is that time less the model's own wait. The contenders take turns, so they share the same noise.
"""

import argparse
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from benchmarks.rig import chatter, fresh, spread, write_history
from companion.core.home import Home
from companion.llm.fit import estimate_tokens
from tests.fakes.model import ScriptedModel
from tests.fakes.server import wait_until
from tests.fakes.telegram import TOKEN, BotApi

USER = 42
WARM_UP = 3
REPLY = "That sounds like quite a day. How did it go in the end, and is there anything left to sort out?"


@dataclass
class Contender:
    name: str
    model: ScriptedModel
    telegram: BotApi
    has_chain: bool
    home: Home | None = None
    pid: int | None = None
    totals: list = field(default_factory=list)
    shares: list = field(default_factory=list)

    def take_turn(self, text):
        telegram, model = self.telegram, self.model
        wait_until(lambda: telegram.is_polling)
        drafts, replies, calls = (
            len(telegram.made("sendMessageDraft")),
            len(telegram.texts(USER)),
            len(model.calls),
        )
        sent = time.perf_counter()
        telegram.say(USER, text)
        time.sleep(0.6)  # Polling for the answer would take a core from the contender.
        wait_until(lambda: REPLY in telegram.texts(USER)[replies:])
        shown = telegram.made("sendMessageDraft")[drafts].at
        [call] = [call for call in model.calls[calls:] if call.agent == "driver"]
        self.totals.append(shown - sent)
        self.shares.append(shown - sent - call.waited)
        self.settle()

    def settle(self):
        """As a person would, it writes again only after the background work."""
        calls = None
        while self.has_chain and calls != len(self.model.calls):
            calls = len(self.model.calls)
            time.sleep(0.8)


@contextmanager
def servers():
    with ScriptedModel(first_token_seconds=0.4, token_seconds=1 / 60) as model, BotApi() as telegram:
        model.always("driver", REPLY)
        model.finds_nothing()
        yield model, telegram


@contextmanager
def bare():
    with servers() as (model, telegram):
        command = [sys.executable, "-m", "benchmarks.bare_bot", telegram.url, TOKEN, f"{model.url}/v1"]
        with subprocess.Popen(command) as bot:
            try:
                yield Contender("bare libraries", model, telegram, has_chain=False)
            finally:
                bot.kill()


@contextmanager
def ours(messages, prepare=lambda home: None):
    with (
        servers() as (model, telegram),
        fresh(**{"models.default": model.spec(), "telegram": telegram.config(USER)}) as cli,
    ):
        if messages:
            cli("import", write_history(cli.home.root.parent / "history.jsonl", messages), "--me", "Mira")
        cli("ask", "/start")  # Or the first reply would come with the notice that it is an AI.
        prepare(cli.home)
        yield Contender(
            f"companion, {messages:,} messages", model, telegram, True, cli.home, cli.spawn("run").pid
        )


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--turns", type=int, default=30)
    options.add_argument("--messages", type=int, nargs="+", default=[0, 10_000])
    given = options.parse_args()
    with ExitStack() as stack:
        contenders = [stack.enter_context(each) for each in (bare(), *map(ours, given.messages))]
        for text in chatter(WARM_UP + given.turns, seed=2):
            for contender in contenders:
                contender.take_turn(text)
    floor = spread(contenders[0].totals[WARM_UP:])[0]
    print("| | Own share, ms | 95th percentile | First word, against bare | Last prompt, tokens |")
    print("|---|---|---|---|---|")
    for each in contenders:
        median, slow = spread(each.shares[WARM_UP:])
        ratio = spread(each.totals[WARM_UP:])[0] / floor
        body = each.model.to("driver")[-1].body
        tokens = estimate_tokens("".join(m["content"] for m in body["messages"]) + str(body.get("tools", "")))
        print(f"| {each.name} | {median:.1f} | {slow:.1f} | {ratio:.3f} | {tokens} |")


if __name__ == "__main__":
    main()
