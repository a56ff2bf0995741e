"""`sim`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from companion.cli.process import open_home, run, say
from companion.core.errors import Problem

if TYPE_CHECKING:
    from companion.core.config import ModelSpec
    from companion.core.home import Home
    from companion.sim.playing import Result

commands = typer.Typer()

_COLOURS = {"passed": "green", "failed": "red", "skipped": "yellow"}


@commands.command(epilog="Example: companion sim --model ollama_chat/qwen3:8b --repeat 3 --html sims.html")
def sim(
    context: typer.Context,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Files, folders or packaged names. Default: all packaged.")
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="ID", help="A real model, or `default` for yours. Repeatable."),
    ] = None,
    repeat: Annotated[int, typer.Option(min=1, max=1000, help="Runs of each suite on each model.")] = 1,
    prompts: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Try these prompt files.")
    ] = None,
    html: Annotated[Path | None, typer.Option(dir_okay=False, help="Write a report here.")] = None,
    junit: Annotated[Path | None, typer.Option(dir_okay=False, help="Write JUnit XML here.")] = None,
) -> None:
    """Play YAML suites against the app, each in a throwaway home."""
    from companion.core.files import write_text
    from companion.sim import reports
    from companion.sim.models import SCRIPTED
    from companion.sim.playing import play
    from companion.sim.reading import SIMS, check_prompts, find_suites

    home = open_home(context)
    logging.getLogger("companion").setLevel(logging.ERROR)  # A suite's outages are not the user's.
    suites = find_suites(files or [SIMS])
    if prompts:
        check_prompts(prompts)
    specs = _specs(home, models) if models else [SCRIPTED]
    results: list[Result] = []

    async def play_all() -> None:
        for spec in specs:
            typer.secho("\n" * bool(results) + f"Model: {spec.model}", bold=True)
            for suite in (suite for suite in suites for _ in range(repeat)):
                results.append(await play(suite, spec, prompts))
                _print(results[-1], width=max(len(suite.name) for suite in suites))

    try:
        run(play_all())
    finally:  # An hour on a real model is worth a report, even if it is cut short.
        _compare(results)
        for file, report in ((html, reports.as_html), (junit, reports.as_junit)):
            if file:
                write_text(file, report(results))
                say(f"Wrote {file}")
    if failed := sum(result.outcome == "failed" for result in results):
        raise Problem(f"{failed} of {len(results)} runs failed.")


def _specs(home: "Home", names: Sequence[str]) -> list["ModelSpec"]:
    """One that the config names brings its address, key and options, but no fallback to hide a fault."""
    from companion.cli.models import banner, ready_embedded
    from companion.core.config import Config, Models, ModelSpec
    from companion.core.config_file import load_config

    if not all(map(str.strip, names)):
        raise Problem("--model needs a name, such as ollama_chat/qwen3:8b.")
    own = load_config(home).models
    known = {spec.model: spec for spec in (*own.in_use(), own.default)} | {"default": own.default}
    specs = [known.get(name) or ModelSpec(model=name) for name in dict.fromkeys(names)]
    for spec in specs:
        say(banner(config := Config(models=Models(default=spec))))
        ready_embedded(config)
    return [spec.model_copy(update={"fallback": None}) for spec in specs]


def _print(result: "Result", width: int) -> None:
    from companion.channels.screen import printable
    from companion.sim.reports import failures

    outcome = typer.style(f"{result.outcome:<7}", _COLOURS[result.outcome])
    about = printable(result.skipped or result.file.suite.about)
    typer.echo(f"{outcome}  {result.file.name:<{width}}  {about}")
    if told := failures(result):
        typer.echo(f"\n{indent(printable(told), '  ')}\n")


def _compare(results: Sequence["Result"]) -> None:
    from companion.sim.reports import COLUMNS, comparison

    rows = list(zip(COLUMNS, *comparison(results), strict=True))  # Models go across: their names are long.
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for row in rows if results else ():
        typer.echo("   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
