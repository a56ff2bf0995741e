"""Several people in one home."""

import asyncio
from datetime import UTC, datetime
from types import SimpleNamespace

import httpx
import pytest

from companion.channels.running import serve
from companion.channels.telegram.pairing import Pairing
from companion.channels.web.entrance import links, open_entrance, renew_token
from companion.core.config_file import update_config
from companion.core.errors import Problem
from companion.core.household import add_person, config_of
from tests.backups.damage import scribble_on
from tests.fakes.model import Pause
from tests.fakes.server import until
from tests.harness import ME, replies

KIM = 43


def test_each_has_their_own_memory_and_settings_and_can_be_erased(cli):
    update_config(cli.home, {"timezone": "Europe/Oslo", "names.user": "Mira", "budget.background_share": 0.5})
    cli(
        "people",
        "add",
        "Kim",
        "--timezone",
        "Asia/Dubai",
        "--language",
        "ar",
        "--budget",
        "0.5",
        "--telegram",
        "43",
    )
    cli("remember", "I keep a zorblax", "--person", "Kim")
    cli("--person", "kim", "remind", "tea tomorrow at 5pm")

    assert cli.json("people", "list") == [
        {"name": "kim", "timezone": "Asia/Dubai", "language": "ar", "daily_usd": 0.5, "telegram": 43},
        {"name": "owner", "timezone": "Europe/Oslo", "language": "en", "daily_usd": 2.0, "telegram": None},
    ]
    theirs = config_of(cli.home.of("kim"))
    assert (theirs.names.user, theirs.budget.background_share) == ("Kim", 0.5)
    assert cli.json("reminders", "--person=kim")[0]["due"].endswith("17:00:00+04:00")
    assert cli.json("recall", "zorblax")["count"] == 0
    assert "Choose from: kim, owner" in cli("recall", "x", "--person", "../kim", ok=False).stderr
    assert "--yes" in cli("people", "remove", "kim", ok=False).stderr

    cli("backup", archive := str(cli.output))
    cli("restore", archive, "--yes")
    cli("erase", "kim", "--yes")

    assert [person["name"] for person in cli.json("people", "list")] == ["owner"]
    assert "43" not in cli.home.config_file.read_text()
    assert not [
        file for file in cli.home.root.rglob("*") if file.is_file() and b"zorblax" in file.read_bytes()
    ]


def test_nobody_is_erased_under_a_running_process_or_without_being_named(cli, user):
    user.person.commands.run("remember", "I keep a zorblax")

    assert "Say whom" in cli("erase", "--yes", ok=False).stderr
    assert "is running" in cli("erase", "owner", "--yes", ok=False).stderr
    assert user.known("zorblax")


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("../x", {}, "A name has"),
        ("Owner", {}, "there already"),
        ("Kim", {"timezone": "Mars"}, "unknown time zone"),
    ],
)
def test_a_bad_person_is_not_added(home, name, settings, cause):
    with pytest.raises(Problem, match=cause):
        add_person(home, name, settings, None)
    assert home.names() == ["owner"]


def test_a_guest_who_comes_first_on_telegram_is_not_the_owner(home):
    add_person(home, "Kim", {}, KIM)

    assert home.accounts([KIM, ME, 44]) == {KIM: "kim", ME: "owner", 44: "telegram-44"}


async def test_people_join_a_running_service_and_wait_for_nobody(running, telegram, model, home, clock):
    model.expect("driver", [slow := Pause(), "At last."], "At once.")
    async with running(ME):
        telegram.say(ME, "Think hard")
        await until(slow.reached.is_set)
        add_person(home, "Kim", {}, KIM)
        telegram.say(KIM, "Quick one")
        await until(lambda: "At once." in telegram.texts(KIM))
        telegram.say(44, Pairing(add_person(home, "Noor", {"language": "ar"}, None), clock).issue())

        [welcome] = await replies(telegram, 1, 44)

        assert "At last." not in telegram.texts(ME)
        slow.released.set()
        await until(lambda: "At last." in telegram.texts(ME))
    assert not welcome.isascii()
    assert home.names() == ["kim", "noor", "owner"]
    assert "Think hard" not in model.to("driver")[1].text


async def test_a_slip_in_a_guests_settings_leaves_only_them_out_until_it_is_mended(
    running, start, telegram, home, clock, caplog
):
    kim = add_person(home, "Kim", {}, KIM)
    start().app.person("kim").commands.run("remind", "tea in 5 minutes")
    clock.advance(minutes=6)
    kim.own_settings.write_text("langauge: ar\n")
    async with running(ME, KIM):
        telegram.say(KIM, "/task water the fern")
        telegram.say(ME, "/tasks")

        assert "No tasks" in (await replies(telegram, 1, ME))[0]
        assert "could not store" in (await replies(telegram, 1, KIM))[0]
        kim.own_settings.write_text("language: en\n")
        await until(lambda: "tea" in telegram.texts(KIM)[-1])
    assert caplog.text.count("kim is left out") == 1


@pytest.mark.parametrize("table", ["sqlite_autoindex_alembic_version_1", "jobs", "messages"])
async def test_a_guests_damaged_database_holds_up_nobody_else(running, start, telegram, home, table):
    add_person(home, "Kim", {}, KIM)
    scribble_on(SimpleNamespace(person=start().app.person("kim")), table)
    async with running(ME, KIM):
        telegram.say(KIM, "I keep bees")
        [apology] = await replies(telegram, 1, KIM)
        await until(lambda: not telegram.pending)
        telegram.say(ME, "/tasks")

        assert "No tasks" in (await replies(telegram, 1, ME))[0]
    assert "could not store" in apology


async def test_a_guests_slip_hides_nobodys_change_of_zone(start, home):
    amy, kim = (add_person(home, name, {}, None) for name in ("Amy", "Kim"))
    app = start().app
    app.person(amy.person), app.person(kim.person)

    amy.own_settings.write_text("langauge: ar\n")
    assert not app.config_after_a_move()
    kim.own_settings.write_text("timezone: Asia/Dubai\n")
    assert app.config_after_a_move()


async def test_a_guests_change_of_zone_is_theirs_alone(start, home):
    add_person(home, "Kim", {}, None)
    app = start().app
    app.person("kim").commands.run("remind", "tea tomorrow at 5pm")

    app.person("kim").commands.run("timezone", "Asia/Dubai")
    app.reopen(app.config_after_a_move())

    [tea] = app.person("kim").agenda.commands.desk.items.open("reminder")
    assert (tea.due, app.config.timezone.key) == (datetime(2027, 3, 3, 13, tzinfo=UTC), "Europe/Oslo")


async def test_each_signs_in_to_their_own_pages(start, home):
    kim, user = add_person(home, "Kím", {"language": "ar"}, None), start()
    user.person.commands.run("task", "the owner's secret")
    user.app.person(kim.person).commands.run("task", "water the fern")
    with open_entrance(home, 0) as entrance:
        service = asyncio.create_task(serve(user.app, telegram=False, web=entrance, warm=False))
        try:
            async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{entrance.number}") as browser:
                await browser.get(links(kim, user.app.config.web)[0])
                page = (await browser.get("/agenda/tasks")).text

                assert ("water the fern" in page, 'dir="rtl"' in page, "secret" in page) == (
                    True,
                    True,
                    False,
                )
                assert "api_key" not in (await browser.get("/status")).text
                assert (await browser.post("/status/settings")).status_code == 404
                [(name, cookie)] = browser.cookies.items()
                for forged in (cookie.partition(".")[2], f"owner.{cookie.partition('.')[2]}"):
                    assert (await browser.get("/", headers={"Cookie": f"{name}={forged}"})).status_code == 401
                renew_token(kim)
                assert (await browser.get("/")).status_code == 401
        finally:
            service.cancel()
            await asyncio.wait([service])


async def test_an_account_that_is_replaced_is_shut_out_and_a_code_is_one_persons(
    running, telegram, home, clock
):
    kim = add_person(home, "Kim", {}, KIM)
    code = Pairing(kim, clock).issue()
    Pairing(add_person(home, "Lee", {}, None), clock).issue()
    async with running(ME, KIM) as user:
        telegram.say(44, code)
        await replies(telegram, 1, 44)
        telegram.say(KIM, "/task intrude")
        telegram.say(44, "/tasks")

        assert "No tasks" in (await replies(telegram, 2, 44))[-1]
        assert user.app.config_of("kim").names.user == "Kim"
    update_config(home, {"telegram.allowed_users": [ME]})
    with pytest.raises(Problem, match="as kim"):
        add_person(home, "Max", {}, 44)


def test_the_owners_settings_are_not_changed_in_a_guests_name(cli):
    add_person(cli.home, "Kim", {}, None)

    assert "owner alone" in cli("setup", "--person", "kim", ok=False).stderr
    assert "nobody called" in cli("remember", "tea", "--person", "", ok=False).stderr
