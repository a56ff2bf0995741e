"""The commands that read and write the owner's memory. None calls a language model."""

import sys
from contextlib import suppress
from datetime import date, datetime, time
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from companion.cli.process import AsJson, open_app, open_home, print_json, say
from companion.core.errors import Problem

if TYPE_CHECKING:
    from companion.app import Person

commands = typer.Typer()
mood = typer.Typer(help="The mood diary.", no_args_is_help=True, epilog="Example: companion mood list")
commands.add_typer(mood, name="mood")


class Kind(StrEnum):
    FACT = "fact"
    MESSAGE = "message"
    DOCUMENT = "document"


@commands.command(epilog='Example: companion remember "I am allergic to penicillin" --card health')
def remember(
    context: typer.Context,
    text: str,
    card: Annotated[str, typer.Option(help="The card to put it on.")] = "notes",
    as_json: AsJson = False,
) -> None:
    """Save a fact as you word it."""
    with open_app(open_home(context)) as app:
        person = app.person()
        fact = f"f{person.memory.remember(text, card)}"
        _catch_up(person)
    print_json({"id": fact}) if as_json else print(f"Remembered as {fact}.")


@commands.command(epilog='Example: companion recall "where did I live" --as-of 2026-04-01')
def recall(
    context: typer.Context,
    query: Annotated[str, typer.Argument(help="With -, one query a line from stdin.")],
    limit: Annotated[int, typer.Option(min=1, max=1000, help="The most results.")] = 10,
    kind: Annotated[Kind | None, typer.Option(case_sensitive=False, help="Only this kind.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="What was true on that day.")] = None,
    as_json: AsJson = False,
) -> None:
    """Search facts and past messages."""
    from companion.channels.screen import printable

    with open_app(open_home(context)) as app:
        person, zone = app.person(), app.config.timezone
        moment = _moment(as_of, zone) if as_of else None
        _catch_up(person)
        for line in (line.strip() for line in sys.stdin) if query == "-" else [query]:
            hits = person.memory.recall(line, limit=limit, kind=kind.value if kind else None, as_of=moment)
            if as_json:
                print_json(
                    {"query": line, "count": len(hits), "results": [hit.as_json(zone) for hit in hits]}
                )
                continue
            for hit in hits:
                print(
                    f"{hit.id:<7}{hit.time.astimezone(zone):%Y-%m-%d}  {printable(hit.excerpt)}", flush=True
                )
            if not hits:
                say(app.texts("nothing_found"))


@commands.command(epilog="Example: companion cards family")
def cards(context: typer.Context, name: Annotated[str, typer.Argument(help="A card to show.")] = "") -> None:
    """List the memory cards, or show one."""
    from companion.channels.screen import show_markdown
    from companion.memory.feature import show_cards

    with open_app(open_home(context)) as app:
        show_markdown(show_cards(app.person().memory, app.texts, app.config.timezone, name))


@mood.command("list", epilog="Example: companion mood list --json")
def list_moods(context: typer.Context, as_json: AsJson = False) -> None:
    """List the entries, oldest first. Valence runs from 1 (very unpleasant) to 7."""
    from companion.channels.screen import printable

    with open_app(open_home(context)) as app:
        entries, zone = app.person().diary.entries(), app.config.timezone
    if as_json:
        print_json([entry.as_json(zone) for entry in entries])
    elif entries:
        print(printable("\n".join(entry.as_line(zone) for entry in entries)))
    else:
        say("No entries yet.")


def _catch_up(person: "Person") -> None:
    """Bring the vectors and the card files up to date. Without an embedder, keywords will do."""
    from companion.llm.errors import ModelUnavailable

    person.card_files.refresh()
    try:
        while person.search.add_vectors():
            pass
    except ModelUnavailable as problem:
        say(f"Searching by keyword only: {problem}")


def _moment(typed: str, zone: ZoneInfo) -> datetime:
    """A day means its end."""
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(typed), time.max, zone)
    try:
        moment = datetime.fromisoformat(typed)
    except ValueError:
        raise Problem("--as-of is not a date. Write it as 2026-04-01.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
