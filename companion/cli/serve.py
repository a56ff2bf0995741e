"""The commands that do the work that is owed: `run` and `worker`; and `pair`."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from companion.cli.process import open_app, open_home, run, say
from companion.core.errors import Problem

if TYPE_CHECKING:
    from companion.app import App
    from companion.channels.web.entrance import Entrance

commands = typer.Typer()

DRAIN_QUIET_SECONDS = 1
RUN_LOCK = "telegram"


@commands.command("run", epilog="Example: companion run")
def run_service(
    context: typer.Context,
    unattended: Annotated[
        bool, typer.Option("--unattended", help="Print no log, sign-in link or pairing code.")
    ] = False,
    web_host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where the web listens. Change it only in a container.")
    ] = "127.0.0.1",
) -> None:
    """Run the service: Telegram, the web, workers and schedules."""
    from companion.channels.running import serve
    from companion.channels.telegram.pairing import Pairing
    from companion.channels.web.entrance import LOCK, open_entrance
    from companion.cli.models import ask_on_first_run

    home = open_home(context)
    refusal = (
        f"`companion run` is running already for {home.root}. Stop that one first "
        "(Ctrl-C, or `companion service stop`), or set COMPANION_HOME to another folder."
    )
    with home.exclusive(RUN_LOCK, refusal), ExitStack() as stack:
        ask_on_first_run(home)
        app = stack.enter_context(open_app(home))
        announce(app, echo=not unattended)
        if not app.config.telegram.token:
            say("No Telegram bot is set up, so it does not answer there. `companion setup` adds one.")
        elif not app.config.telegram.allowed_users and unattended:
            say("Nobody is paired yet. `companion pair` prints a code.")
        elif not app.config.telegram.allowed_users:
            say(f"To pair, send the bot this code within an hour: {Pairing(home, app.clock).issue()}")
        entrance = None
        if app.config.web.enabled:
            if not home.is_held(LOCK):
                entrance = stack.enter_context(open_entrance(home, app.config.web.port, web_host))
            say("`companion web` prints the web's link.") if unattended else tell_links(app, entrance)
        run(
            serve(
                app, telegram=bool(app.config.telegram.token), web=entrance, plugins=bool(app.config.plugins)
            )
        )


@commands.command(epilog="Example: companion worker --drain")
def worker(
    context: typer.Context,
    drain: Annotated[bool, typer.Option("--drain", help="Do all that is owed now, then exit.")] = False,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Give failed jobs new tries first.")
    ] = False,
) -> None:
    """Run the background agents alone."""
    from companion.channels.running import work

    with open_app(open_home(context), **({"quiet_seconds": DRAIN_QUIET_SECONDS} if drain else {})) as app:
        for name in app.names() if retry_failed else ():
            app.person(name).ledger.retry_failed()
        if drain:
            do_what_is_owed(app)
        else:
            announce(app)
            run(work(app))


@commands.command(epilog="Example: companion pair")
def pair(context: typer.Context) -> None:
    """Print a one-time Telegram pairing code. It lets one more account in, with a memory of its own."""
    from companion.channels.telegram.pairing import Pairing
    from companion.core.clock import system_clock

    say("Send the bot this code within an hour, while `companion run` is running:")
    print(Pairing(open_home(context), system_clock).issue())


def tell_links(app: "App", entrance: "Entrance | None") -> None:
    from companion.channels.web.entrance import links

    if entrance and entrance.number != app.config.web.port:
        say(f"Port {app.config.web.port} is taken, so the web is on {entrance.number}.")
    for link in links(app.home, app.config.web):
        say(f"Web: {link}")


def announce(app: "App", *, echo: bool = True) -> None:
    from companion.cli.models import banner, ready_embedded
    from companion.core.logs import start_logging

    say(banner(app.config))
    ready_embedded(app.config)
    start_logging(app.home.log_file, echo=echo)


def do_what_is_owed(app: "App") -> None:
    from companion.channels.draining import drain
    from companion.cli.models import ready_embedded

    started = {
        (name, job.key, job.claims)
        for name in app.names()
        for job in app.person(name).owed()
        if job.state == "failed"
    }
    if any(app.person(name).needs_model() for name in app.names()):
        ready_embedded(app.config)
    run(drain(app))
    left = [
        job
        for name in app.names()
        for job in app.person(name).owed()
        if (name, job.key, job.claims) not in started
    ]
    if stuck := next((job for job in left if job.error), None):
        raise Problem(f"{stuck.key} is not done ({len(left)} owed in all): {stuck.error}")
