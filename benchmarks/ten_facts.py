"""Tells a real model ten facts, then asks about each from a new process, with the history cleared.

By default the embedded model, through `companion ask`. `--telegram` goes through a loopback Bot API and
Redis instead; `--ollama URL` builds the same model in that Ollama and uses it.
"""

import argparse
import time
from contextlib import ExitStack

import ollama

from benchmarks.rig import fresh
from companion.core.config import EMBEDDED_MODEL
from tests.fakes.server import wait_until
from tests.fakes.telegram import BotApi
from tests.ollama_server import create_models

USER = 42
FACTS = [
    ("My brother Emil is a firefighter in Tromsø.", "What is my brother's job?", "firefighter"),
    ("I'm allergic to kiwi.", "What am I allergic to?", "kiwi"),
    ("We got a tortoise and named him Gerald.", "What is my tortoise called?", "gerald"),
    ("I work as a locksmith.", "What do I do for a living?", "locksmith"),
    ("My favourite author is Ursula Le Guin.", "Who is my favourite author?", "guin"),
    ("I ride a green Vespa to work.", "How do I get to work?", "vespa"),
    ("Our wedding anniversary is on 14 October.", "When is my anniversary?", "october"),
    ("I was born in Valparaiso.", "Where was I born?", "valpara"),
    ("I play the trombone in a brass band.", "Which instrument do I play?", "trombone"),
    ("My dentist is Dr Okafor.", "Who is my dentist?", "okafor"),
]


class Asking:
    def __init__(self, cli):
        self.cli = cli

    def say(self, text):
        return self.cli("ask", text).stdout.strip()

    def settle(self):
        self.cli("worker", "--drain")


class Texting:
    def __init__(self, cli, telegram):
        self.cli, self.telegram = cli, telegram
        self.service = cli.spawn("run")

    def say(self, text):
        before = len(self.telegram.texts(USER))
        self.telegram.say(USER, text)
        return wait_until(lambda: self.telegram.texts(USER)[before:], 600)[0]

    def settle(self):
        while (status := self.cli.json("status"))["jobs"]["pending"]:
            time.sleep(10)  # Asking more often would take a core from the model.
        assert status["queue"] == "redis"
        self.service.kill()
        self.service = self.cli.spawn("run")


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--telegram", action="store_true")
    options.add_argument("--ollama", metavar="URL")
    given, settings = options.parse_args(), {}
    if given.ollama:
        create_models(ollama.Client(given.ollama), chat=EMBEDDED_MODEL.removeprefix("local/"))
        settings["models.default"] = {"model": "ollama_chat/chat", "api_base": given.ollama}
    with ExitStack() as stack:
        if telegram := given.telegram and stack.enter_context(BotApi()):
            settings["telegram"] = telegram.config(USER)
        cli = stack.enter_context(fresh(**settings))
        user = Texting(cli, telegram) if telegram else Asking(cli)
        user.say("/start")
        for fact, _, _ in FACTS:
            user.say(fact)
        user.settle()
        cards = "".join(file.read_text() for file in cli.home.people.glob("*/cards/*.md"))
        print(cli("facts").stdout, flush=True)
        answered = 0
        for _, question, word in FACTS:
            user.say("/clear")
            answer = user.say(question)
            answered += word in answer.lower()
            print(question, "→", answer, flush=True)
    print(f"On a card: {sum(word in cards.lower() for *_, word in FACTS)} of 10. Answered: {answered} of 10.")


if __name__ == "__main__":
    main()
