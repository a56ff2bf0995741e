"""The mood diary's commands."""

import typer

from companion.cli.process import AsJson, open_app, open_home, print_json, say

commands = typer.Typer()
mood = typer.Typer(help="The mood diary.", no_args_is_help=True, epilog="Example: companion mood list")
commands.add_typer(mood, name="mood")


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
