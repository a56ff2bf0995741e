"""What every command does first and last: open the home, run, and stop cleanly."""

import json
import logging
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from companion.core.errors import Problem

if TYPE_CHECKING:
    from rich.progress import Progress

    from companion.app import App
    from companion.core.home import Home
    from companion.person import Person

T = TypeVar("T")

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Words = Annotated[list[str], typer.Argument()]
MaybeWord = Annotated[str, typer.Argument(show_default=False)]

PERSON = "companion.person"
THREADS = 64  # A few people's slow tools must leave some for everyone else's turns.
WORTH_A_BAR = 500  # Texts.


def open_home(context: typer.Context, *, may_create_config: bool = False, owner_only: bool = False) -> "Home":
    from companion.core.home import Home
    from companion.core.logs import start_logging

    if context.obj and not context.obj.is_file() and not may_create_config:
        raise Problem(f"There is no file {context.obj}. Check the path after --config.")
    home = Home.open(config_file=context.obj)
    start_logging(home.log_file)
    if (name := context.meta.get(PERSON)) is None or (theirs := as_person(home, name)) == home:
        return home
    if owner_only:
        raise Problem("That is about the whole home, or the owner alone. Leave out --person.")
    return theirs


def as_person(home: "Home", name: str) -> "Home":
    if name.lower() not in (names := home.names()):
        raise Problem(f"There is nobody called '{name}'. Choose from: {', '.join(names)}.")
    return home.of(name.lower())


@contextmanager
def open_app(home: "Home", **options: Any) -> Iterator["App"]:
    from companion.app import App
    from companion.core.household import config_of
    from companion.core.system import allow_many_files
    from companion.extend.feature import unlock_for_servers

    allow_many_files()
    config = config_of(home)
    unlock_for_servers(home, config)
    logging.getLogger("companion").setLevel(config.log_level.upper())
    with closing(App(home, config, **options)) as app:
        yield app


@contextmanager
def open_person(context: typer.Context) -> Iterator["Person"]:
    """With the card files taken in before, and brought up to date after."""
    with open_app(open_home(context)) as app:
        person = app.person()
        person.card_files.refresh()
        for name, cause in person.card_files.faults.items():
            say(app.texts("card_fault", name=name, cause=cause))
        yield person
        person.persona.current()
        person.card_files.refresh()
        person.backups.follow_erasure()


def show(context: typer.Context, answer: Callable[["Person"], str]) -> None:
    from companion.channels.screen import show_markdown

    with open_person(context) as person:
        show_markdown(answer(person))


def run(work: Coroutine[Any, Any, T]) -> T:
    """SIGTERM or a closed terminal stops it as Ctrl-C does: jobs under way are handed back."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    async def until_stopped() -> T:
        loop, task = asyncio.get_running_loop(), asyncio.ensure_future(work)
        loop.set_default_executor(ThreadPoolExecutor(THREADS))
        for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
        return await task

    try:
        return asyncio.run(until_stopped())
    except asyncio.CancelledError:
        raise typer.Exit(128 + signal.SIGTERM) from None


def say(text: str) -> None:
    """For everything but results."""
    print(text, file=sys.stderr, flush=True)


def print_json(data: object) -> None:
    print(json.dumps(data, ensure_ascii=False), flush=True)


def confirm(question: str) -> None:
    if not sys.stdin.isatty():
        raise Problem("Nothing was done, since nobody is there to ask. Add --yes to go ahead.")
    if not typer.confirm(question, err=True):
        raise Problem("Nothing was done.")


def progress(*, show: bool = True) -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, disable=not (show and sys.stderr.isatty()))


def catch_up(person: "Person") -> bool:
    """Embed what has no vector yet. False if the embedder is down, and keywords must do."""
    from companion.llm.errors import ModelUnavailable

    total = person.search.lacks_vectors()
    try:
        with progress(show=total > WORTH_A_BAR) as bars:
            bar = bars.add_task("Indexing", total=total)
            while done := person.search.add_vectors():
                bars.advance(bar, done)
    except ModelUnavailable as problem:
        say(f"Searching by keyword only: {problem}")
        return False
    return True
