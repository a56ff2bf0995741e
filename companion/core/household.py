"""The people of a home, and the settings that each may have of their own."""

import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from companion.core.config import Config, Names
from companion.core.config_file import edit_yaml, load_config, update_config, validate
from companion.core.config_types import Section
from companion.core.errors import Problem
from companion.core.files import read_yaml, write_text
from companion.core.home import OWNER, Home
from companion.core.vault import Vault

OWN_SETTINGS = ("timezone", "language", "names", "budget", "care", "mood", "dream")


def config_of(home: Home, shared: Config | None = None) -> Config:
    """For the person that the home is opened as. What they have not set is as the owner has it."""
    shared = shared or load_config(home)
    if home.person == OWNER:
        return shared
    return _overlaid(home, shared, read_yaml(home.own_settings) if home.own_settings.exists() else None)


def saved_at(home: Home) -> dict[Path, int]:
    """When each file that anyone's settings are read from was last written."""
    own = home.people.glob(f"*/{home.own_settings.name}")
    times = {}
    for file in (home.config_file, home.secrets_file, Vault(home).file, *own):
        with suppress(FileNotFoundError):
            times[file] = file.stat().st_mtime_ns
    return times


def change_settings(home: Home, changes: Mapping[str, object]) -> Config:
    if home.person == OWNER:
        return update_config(home, changes)
    return edit_yaml(home, home.own_settings, changes, lambda own: _overlaid(home, load_config(home), own))


def add_person(home: Home, name: str, settings: Mapping[str, object], telegram_id: int | None) -> Home:
    """Their folder has the name in small letters."""
    if not re.fullmatch(r"[^\W_][\w-]{0,31}", name) or name.lower().startswith("telegram-"):
        raise Problem("A name has up to 32 letters, digits, - and _, such as Kim.")
    theirs = home.of(name.lower())
    if theirs.person in home.names():
        raise Problem(f"{theirs.person} is there already. `companion people list` shows everyone.")
    if telegram_id and (holder := holder_of(home, telegram_id)):
        raise Problem(f"That Telegram account has a memory here already, as {holder}.")
    change_settings(theirs, {"names.user": name, **settings})
    if telegram_id:
        admit(theirs, telegram_id)
    return theirs


def holder_of(home: Home, telegram_id: int) -> str | None:
    """Also if the account is no longer let in."""
    holders = home.accounts(load_config(home).telegram.allowed_users) | home.claims()
    return holders.get(telegram_id)


def admit(home: Home, telegram_id: int) -> Config:
    """As the person that the home is opened as, unless `Home.accounts` has another for it."""
    allowed = load_config(home).telegram.allowed_users
    if home.person != OWNER and holder_of(home, telegram_id) in (None, home.person):
        # Any account that they had before is shut out.
        allowed = tuple(user for user, name in home.accounts(allowed).items() if name != home.person)
        write_text(home.telegram_claim, f"{telegram_id}\n")
    return update_config(home, {"telegram.allowed_users": [*dict.fromkeys([*allowed, telegram_id])]})


def erase_person(home: Home) -> None:
    """Nothing else may have the home open. The owner keeps their place, with nothing in it."""
    allowed = load_config(home).telegram.allowed_users
    left = [user for user, name in home.accounts(allowed).items() if name != home.person]
    if home.person != OWNER and len(left) < len(allowed):
        update_config(home, {"telegram.allowed_users": left})
    set_aside = (old / home.folder.relative_to(home.root) for old in home.replaced.glob("*"))
    for entry in [*home.folder.glob("*"), *filter(Path.exists, set_aside)]:
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry != home.of(OWNER).telegram_claim:  # Without it, the next account would become the owner.
            entry.unlink()
    if home.person != OWNER:
        home.folder.rmdir()


def _overlaid(home: Home, shared: Config, own: Any) -> Config:
    own = own or {}
    strays = [key for key in own if key not in OWN_SETTINGS] if isinstance(own, dict) else [own]
    if strays:
        raise Problem(f"{home.own_settings} can set only {', '.join(OWN_SETTINGS)}, not `{strays[0]!s:.40}`.")
    shared = shared.model_copy(update={"names": Names(companion=shared.names.companion)})
    merged = {
        k: dict(old) | v if isinstance(old := getattr(shared, k), Section) and isinstance(v, dict) else v
        for k, v in own.items()
    }
    checked = validate(Config, merged, home.own_settings)
    return shared.model_copy(update={key: getattr(checked, key) for key in checked.model_fields_set})
