"""`traces`."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from companion.cli.process import open_app, open_home, print_json, say
from companion.core.errors import Problem

if TYPE_CHECKING:
    from companion.agent.story import Teller
    from companion.agent.traces import Trace

commands = typer.Typer()

FOLLOW_SECONDS = 0.3


@commands.command(epilog="Example: companion traces --follow")
def traces(
    context: typer.Context,
    turn: Annotated[int | None, typer.Argument(min=1, max=10**15, help="Only this one.")] = None,
    last: Annotated[int, typer.Option("--last", "-n", min=0, max=10**9, help="How many turns.")] = 3,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new steps.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One line a step, with its prompt.")] = False,
) -> None:
    """Show what each agent did in the last turns."""
    from companion.agent.story import stories

    with open_app(open_home(context)) as app:
        store, printer = app.person().traces, _Printer(app.person().trace_inbox.teller, as_json)
        seen = store.newest()
        found = store.of_turns([turn] if turn else store.turn_ids(last), with_prompts=as_json)
        if turn and not found and not follow:
            raise Problem(
                f"Turn {turn} has no trace. Traces are kept for {app.config.traces.keep_days} days."
            )
        if not found and not follow:
            say(app.texts("no_traces"))
        for story in stories(trace for trace in found if trace.id <= seen):
            printer.print(story.traces, with_totals=True)
        while follow:
            time.sleep(FOLLOW_SECONDS)
            for turn_id, steps in groupby(store.after(seen, with_prompts=as_json), lambda t: t.turn_id):
                seen = (new := list(steps))[-1].id
                if turn in (None, turn_id):
                    printer.print(new, with_totals=False)


class _Printer:
    def __init__(self, teller: "Teller", as_json: bool) -> None:
        self._teller = teller
        self._as_json = as_json
        self._turn_id: int | None = 0  # Of the last heading.

    def print(self, steps: Sequence["Trace"], *, with_totals: bool) -> None:
        from companion.agent.story import Story
        from companion.channels.screen import printable

        if self._as_json:
            for step in steps:
                print_json(asdict(step) | {"time": step.time.astimezone(self._teller.zone).isoformat()})
            return
        story = Story(steps[0].turn_id, steps)
        if story.turn_id != self._turn_id:
            heading = [self._teller.title(story), *[self._teller.totals(story)] * with_totals]
            typer.secho("\n" * (self._turn_id != 0) + " · ".join(heading), bold=True)
            self._turn_id = story.turn_id
        print(printable(self._teller.as_text(story)), flush=True)
