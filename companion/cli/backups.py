"""`backup` and `restore`."""

import os
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from companion.cli.process import PERSON, AsJson, Yes, confirm, open_home, print_json, say
from companion.core.errors import Problem
from companion.core.secrets import SHORTEST, guard

commands = typer.Typer()

PASSPHRASE_VARIABLE = "COMPANION_BACKUP_PASSPHRASE"


@commands.command(epilog="Example: companion backup ~/companion.backup --encrypt")
def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(show_default=False)],
    encrypt: Annotated[
        bool, typer.Option("--encrypt", help=f"With a passphrase: typed, or ${PASSPHRASE_VARIABLE}.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Write the whole home to one archive. The service can keep running."""
    from companion.archive.backups.contents import is_archive
    from companion.archive.backups.packing import pack
    from companion.core.clock import system_clock
    from companion.jobs.presence import Presence

    home = open_home(context, owner_only=True)
    if file.resolve().is_relative_to(home.root.resolve()):
        raise Problem(f"{file} is inside the home, and would be lost with it. Choose a place outside.")
    if not file.resolve().parent.is_dir() or (file.exists() and not file.is_file()):
        raise Problem(f"{file} cannot be written. Name a file in a folder that exists.")
    if file.exists() and file.stat().st_size and not (yes or is_archive(file)):
        say(f"{file} exists, and is not a backup.")
        confirm("Replace it?")
    passphrase = _passphrase(is_new=True) if encrypt else None
    with closing(Presence(home)):
        pack(home, file, system_clock(), passphrase)
    note = "" if encrypt else " It is not encrypted, and holds your messages and keys."
    say(f"Backed up {home.root} to {file} ({_size(file)}).{note}")


@commands.command(epilog="Example: companion restore ~/companion.backup")
def restore(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(show_default=False)] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the automatic backups.")] = False,
    as_json: AsJson = False,
    yes: Yes = False,
) -> None:
    """Go back to an archive of the home, or to one person's automatic backup."""
    from companion.archive.backups import restoring
    from companion.archive.backups.contents import kind_of
    from companion.core.clock import system_clock

    def ask(question: str) -> None:
        if not yes:
            confirm(question)

    home, is_named = open_home(context), bool(context.meta.get(PERSON))
    if listing == bool(file):
        raise Problem("Either name the backup to restore, or add --list to see the automatic ones.")
    if not file:
        _list([home.folder] if is_named else sorted(home.people.iterdir()), as_json=as_json)
        return
    if not file.is_file():
        raise Problem(f"There is no file {file}. `companion restore --list` shows the automatic backups.")
    if kind_of(file) != "database":
        open_home(context, owner_only=True)
    elif (whose := restoring.person_of(file)) is None and len(home.names()) > 1 and not is_named:
        raise Problem(f"Say whose backup that is with --person: {', '.join(home.names())}.")
    elif is_named and whose not in (None, home.person):
        raise Problem(f"That backup is {whose}'s, not {home.person}'s. Choose one of theirs from --list.")
    done = restoring.restore(home, file, system_clock, _passphrase, ask)
    say(f"Restored {done.folder} as it was on {done.made.astimezone():%Y-%m-%d %H:%M}.")
    say("Anything forgotten since then is back. Reminders due by now are listed in the chat, not rung.")
    if done.aside:
        say(f"What was there is in {done.aside}. Forgetting does not reach it: delete it once all is well.")
    if context.obj and done.folder == home.root:
        say(f"{context.obj} is untouched. The backup's settings are in {home.root / 'config.yaml'}.")
    if as_json:
        print_json({"made": done.made.isoformat(), "aside": done.aside and str(done.aside)})


def _list(folders: list[Path], *, as_json: bool) -> None:
    from companion.archive.backups.contents import DATABASE
    from companion.core.snapshots import Snapshots

    found = [(folder.name, snapshot) for folder in folders for snapshot in Snapshots(folder / DATABASE).all()]
    if as_json:
        print_json([
            {"person": name, "time": each.time.isoformat(), "reason": each.reason, "file": str(each.file)}
            for name, each in found
        ])  # fmt: skip
        return
    for _, each in found:
        print(f"{each.time.astimezone():%Y-%m-%d %H:%M}  {_size(each.file):>10}  {each.file}")
    if not found:
        say("There is no automatic backup yet. One is made each night while a chat or the service runs.")


def _passphrase(*, is_new: bool = False) -> str:
    if not (passphrase := os.environ.get(PASSPHRASE_VARIABLE, "")):
        if not sys.stdin.isatty():
            raise Problem(f"That needs a passphrase. Export {PASSPHRASE_VARIABLE}, or run it at a terminal.")
        passphrase = typer.prompt("Passphrase", hide_input=True, confirmation_prompt=is_new, err=True)
    if is_new and len(passphrase) < SHORTEST:
        raise Problem(f"Nothing was written. Choose a passphrase of at least {SHORTEST} characters.")
    guard(passphrase)
    return passphrase


def _size(file: Path) -> str:
    from rich.filesize import decimal

    return decimal(file.stat().st_size)
