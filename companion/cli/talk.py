"""`chat` and `ask`."""

import sys
from typing import Annotated

import typer

from companion.cli.process import open_app, open_home, run, say
from companion.core.errors import Problem

commands = typer.Typer()


@commands.command(epilog="Example: companion chat")
def chat(context: typer.Context) -> None:
    """Chat in the terminal. The background agents run meanwhile."""
    from companion.channels.service import serving
    from companion.channels.terminal import Terminal
    from companion.cli.models import ask_on_first_run, banner, ready_embedded

    home = open_home(context)
    ask_on_first_run(home)
    with (
        open_app(home) as app,
        home.exclusive("chat", "The chat is open in another terminal. Close it first."),
    ):
        say(banner(app.config))
        ready_embedded(app.config)

        async def talk() -> None:
            terminal = Terminal(app)
            while True:
                async with serving(app) as service:
                    if not (config := await terminal.run(service)):
                        return
                app.reopen(config)

        run(talk())


@commands.command(epilog='Example: companion ask "My sister is called Ana"')
def ask(
    context: typer.Context,
    text: Annotated[list[str], typer.Argument(help="The message; - reads stdin.")],
    off_record: Annotated[bool, typer.Option("--off-record", help="Store nothing of this turn.")] = False,
) -> None:
    """Take one turn and print the reply.

    Its background jobs stay owed until a worker runs."""
    from companion.channels import ask as channel
    from companion.chat.commands import parse_command
    from companion.cli.models import ask_on_first_run, banner, ready_embedded
    from companion.core.messages import MAX_MESSAGE_CHARS

    message = (sys.stdin.read(100 * MAX_MESSAGE_CHARS) if text == ["-"] else " ".join(text)).strip()
    if not message:
        raise Problem('The message is empty. Try: companion ask "hello"')
    home = open_home(context)
    ask_on_first_run(home)
    with open_app(home) as app, home.lock("ask"):  # Two at once would be answered as one turn.
        if not app.person().messages.latest(1):
            say(banner(app.config))
        if not parse_command(message):
            ready_embedded(app.config)
        run(channel.ask(app, message, off_record=off_record))
