import asyncio
import shutil
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from companion.core.db import Database
from companion.core.household import add_person
from companion.core.snapshots import Snapshots
from companion.core.sqlite import opened
from tests.backups.damage import scribble_on
from tests.fakes.model import Pause
from tests.fakes.server import until

pytestmark = pytest.mark.usefixtures("quiet_nights")


def backups(user):
    return [snapshot.file for snapshot in Snapshots(user.person.db.file).all()]


def facts_in(file):
    with opened(file, "read a copy") as copy:
        return [text for (text,) in copy.execute("SELECT text FROM facts")]


async def test_the_last_nights_are_kept_and_idle_ones_add_nothing(start):
    user = start(backups__keep=2)
    for text in ("Keeps bees", "Rows on Sundays", "Plays the oboe"):
        user.memory.remember(text)
        await user.sleep()
    assert [len(facts_in(file)) for file in backups(user)] == [2, 3]

    await user.sleep()  # The last dream's work.
    settled = backups(user)
    for _ in range(4):
        await user.sleep()

    assert backups(user) == settled
    assert {file.stat().st_mode & 0o777 for file in settled} == {0o600}
    assert sorted((user.folder / "backups").iterdir()) == settled


async def test_a_households_are_made_one_after_another(start, home):
    add_person(home, "Kim", {}, None)
    app = start().app
    people = [app.person(name) for name in ("owner", "kim")]
    first, second = (Snapshots(person.db.file) for person in people)
    kinds = [kind for person in people for kind in person.background if kind.name == "backup"]

    with first.lock:  # As if it took long.
        night = asyncio.gather(*(kind.run(None) for kind in kinds))
        await asyncio.sleep(1)
        assert not second.all()
    await night

    assert [len(each.all()) for each in (first, second)] == [1, 1]


async def test_a_slow_model_does_not_hold_one_up(user, model):
    model.expect("memory", [slow := Pause(), '{"facts": []}'])
    await user.say("I keep bees")
    user.person.ledger.add("backup", "tonight")

    working = asyncio.create_task(user.wait())
    try:
        await until(lambda: slow.reached.is_set() and backups(user))
    finally:
        slow.released.set()
        await working


def test_one_persons_is_not_restored_in_the_name_of_another(cli, clock):
    for name in ("kim", "lee"):
        cli("people", "add", name)
        cli("remember", "Keeps bees", "--person", name)
        Snapshots(cli.home.of(name).folder / "companion.db").take(clock(), "nightly")

    [kims] = cli.json("restore", "--list", "--person", "kim")

    assert "kim's, not lee's" in cli("restore", kims["file"], "--person", "lee", "--yes", ok=False).stderr


async def test_they_can_be_switched_off(start):
    user = start(backups__enabled=False)

    await user.sleep()

    assert backups(user) == []


async def test_a_damaged_backup_does_not_stand_in_for_a_new_one(user):
    user.memory.remember("Keeps bees")
    for _ in range(2):
        await user.sleep()
    newest = backups(user)[-1]
    newest.write_bytes(newest.read_bytes()[:9000])

    await user.sleep()

    assert facts_in(backups(user)[-1]) == ["Keeps bees"]


async def test_damage_is_told_in_the_chat_and_rotates_nothing_away(start, clock):
    user = start(backups__keep=1)
    await user.tell("/mood 6 happy")
    await user.sleep()
    await user.listen()
    [good] = backups(user)
    content = good.read_bytes()
    user.memory.remember("Keeps bees")
    scribble_on(user, "imported")

    await user.sleep()

    [told] = [text for text in await user.listen() if "damaged" in text]
    assert "restore --list" in told
    assert backups(user) == [good]
    assert good.read_bytes() == content


@pytest.mark.parametrize("erasing", ["/forget zorblat", "/mood delete 1"])
async def test_an_erasure_reaches_them_and_leaves_a_fresh_one(user, erasing):
    user.memory.remember("Keeps bees")
    await user.tell("/mood 6 happy: met Zorblat")
    await user.sleep()
    user.memory.remember("Rows on Sundays")
    await user.sleep()
    await user.listen()
    assert {file.name for file in backups(user)} < set(user.files_with("zorblat"))
    shutil.copy(backups(user)[0], user.folder / "backups" / ".draft")  # As a killed process leaves it.

    await user.say(erasing)
    await user.press(next(iter(user.buttons)))
    await user.wait()

    assert user.files_with("zorblat") == []
    assert [facts_in(file) for file in backups(user)] == [["Keeps bees", "Rows on Sundays"]]


async def test_the_command_reaches_them_with_no_worker(cli, user):
    user.memory.remember("Has a cat called Zorblat")
    await user.sleep()

    cli("forget", "zorblat", "--yes")

    assert user.files_with("zorblat") == []
    assert len(backups(user)) == 1


async def test_an_erasure_in_a_damaged_database_keeps_the_good_backups_and_says_so(user):
    await user.tell("/mood 6 happy: met Zorblat")
    await user.sleep()
    good = backups(user)
    scribble_on(user, "imported")

    await user.say("/forget zorblat")
    await user.press("Erase")
    await user.wait()

    assert any("still in the automatic backups" in text for text in await user.listen())
    assert backups(user) == good
    assert [key[:4] for key in user.owed()] == ["wipe"]


async def test_what_is_off_the_record_is_in_none(user):
    await user.say("/offrecord I met Zorblat")

    await user.sleep()

    assert backups(user)
    assert user.files_with("zorblat") == []


def test_one_is_taken_before_a_migration_and_only_then(empty_home):
    shutil.unpack_archive(Path(__file__).parents[1] / "homes" / "0003.zip", empty_home.root)
    file = empty_home.people / "owner" / "companion.db"

    for each in (file, file, empty_home.people / "new" / "companion.db"):
        Database(each).close()

    [before] = empty_home.people.glob("*/backups/*")
    with opened(before, "read a copy") as copy:
        assert copy.execute("SELECT * FROM alembic_version").fetchall() == [("0003",)]
    assert "Keeps bees" in facts_in(before)


async def test_one_is_listed_and_restored_for_its_person_alone(cli, user, clock):
    clock.now -= timedelta(days=400)
    guest = user.app.person("telegram-7")
    user.memory.remember("Keeps bees")
    await user.sleep()
    user.memory.remember("Rows on Sundays")
    guest.memory.remember("Plays the oboe")
    await user.wait()
    user.app.close()
    user.person.db.file.write_bytes(b"ruined" * 999)

    [listed] = cli.json("restore", "--list")
    assert listed["file"] in cli("restore", "--list").stdout
    assert "--yes" in cli("restore", listed["file"], ok=False).stderr
    aside = Path(cli.json("restore", listed["file"], "--yes")["aside"])

    assert [fact["text"] for fact in cli.json("facts")] == ["Keeps bees"]
    assert "Rows" not in (user.folder / "cards" / "notes.md").read_text()
    assert "Rows" in (aside / "cards" / "notes.md").read_text()
    assert listed in cli.json("restore", "--list")
    with closing(Database(user.person.db.file)) as db:
        assert db.plain("PRAGMA journal_mode") == [("wal",)]
    assert guest.db.plain("SELECT text FROM facts") == [("Plays the oboe",)]
