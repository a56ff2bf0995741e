"""One turn for a script: the reply on stdout, and everything else on stderr."""

import asyncio
import sys
from contextlib import AbstractAsyncContextManager, nullcontext

from rich.console import Console

from companion.app import App
from companion.channels.screen import live_draft, printable, show_markdown
from companion.chat.channel import Arrival
from companion.core.errors import Problem
from companion.jobs.outbox import Said, Send
from companion.llm.gateway import Show


class Ask:
    name = "ask"

    def __init__(self) -> None:
        self.catching_up = True
        self.answered = False
        self.notice = ""

    def draft(self, turn_id: int) -> AbstractAsyncContextManager[Show]:
        # What is written to a pipe cannot be taken back if the model fails halfway.
        return live_draft(Console()) if sys.stdout.isatty() else nullcontext(lambda _: None)

    def sends(self, said: Said) -> list[Send]:
        async def write() -> None:
            if self.catching_up:
                print(f"Earlier: {printable(said.text)}", file=sys.stderr)
            elif said.is_notice:
                self.notice = said.text
            else:
                self.answered = True
                show_markdown(said.text)

        return [write]


async def ask(app: App, text: str) -> None:
    channel, person = Ask(), await asyncio.to_thread(app.person)
    scheduler = app.scheduler(person)
    await scheduler.take_on([person.delivering(channel)])
    await scheduler.run(drain=True)
    channel.catching_up = False
    await person.conversation.receive(channel.name, [Arrival(text, app.clock())])
    await scheduler.take_on(person.answering(channel.name, channel))
    await scheduler.run(drain=True)
    if not channel.answered:
        raise Problem(channel.notice or "There was no reply, and your message is kept. See `companion logs`.")
