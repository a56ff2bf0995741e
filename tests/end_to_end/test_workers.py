"""The service beside `companion worker`, on one real Redis."""

import resource
import signal
import subprocess
from itertools import count

import pytest
import redis

from companion.core.clock import system_clock
from companion.core.config_file import update_config
from companion.core.household import add_person
from companion.core.secrets import PASSPHRASE_VARIABLE
from tests.fakes.model import ScriptedModel
from tests.fakes.server import wait_until
from tests.harness import ME

CHAIN = ("memory", "mood", "introspection")
PRAISE = "So happy, you always cheer me on."  # It gives each of them something to read.


@pytest.fixture
def clock():
    return system_clock


@pytest.fixture
def worker(home, cli, telegram, redis_server, listening):
    """Once it is listening, beside a service. Each has a key of its own, so a call shows who made it."""
    settings = {"models.default.api_key": "${WHO}", "redis.url": redis_server.url, "web.enabled": False}
    cli.env["WHO"] = "worker"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHO", "test")
        update_config(home, settings | {"telegram": telegram.config(ME)})
        worker = cli.spawn("worker")
        cli.env["WHO"] = "service"
        cli.spawn("run")
        wait_until(lambda: telegram.is_polling and redis.from_url(redis_server.url).pubsub_channels())
        yield worker


def tell(telegram, model, text):
    """Returns who ran each agent of the chain."""
    telegram.say(ME, f"{text} {PRAISE}")
    wait_until(lambda: any(text in call.last for call in model.to(CHAIN[-1])))
    calls = (call for call in model.calls if call.agent in CHAIN and text in call.last)
    return [call.headers["Authorization"].removeprefix("Bearer ") for call in calls]


def test_the_service_leaves_background_work_to_a_worker(worker, telegram, model):
    who = [each for number in range(4) for each in tell(telegram, model, f"I painted door {number}.")]

    assert who.count("worker") >= 8  # Of twelve: the service's poll may fall just before the worker's look.


@pytest.mark.parametrize("mishap", [signal.SIGKILL, signal.SIGSTOP])
def test_the_service_stands_in_for_a_worker_that_dies_or_hangs(worker, telegram, model, mishap):
    worker.send_signal(mishap)

    assert tell(telegram, model, "I painted the door.") == ["service"] * 3


def test_a_worker_takes_up_changed_settings(home, cli, redis_server, listening, model):
    update_config(home, {"redis.url": redis_server.url, "log_level": "debug"})
    cli.spawn("worker")
    wait_until(lambda: "Jobs go through Redis" in cli.output.read_text())

    with ScriptedModel() as other:
        other.always("driver", "Noted.")
        other.finds_nothing()
        update_config(home, {"models.default": other.spec()})
        wait_until(lambda: cli.output.read_text().count("Jobs go through Redis") == 2)
        cli("ask", f"I painted the door. {PRAISE}")
        wait_until(lambda: other.to(CHAIN[-1]))

    assert not model.calls


def test_a_worker_rests_while_it_cannot_read_the_settings(worker, home, cli, telegram, model):
    settings = home.config_file.read_text()
    home.config_file.write_text(settings.replace("${WHO}", "${UNSET}"))
    wait_until(lambda: "rests until" in cli.output.read_text())

    assert tell(telegram, model, "I painted the door.") == ["service"] * 3

    home.config_file.write_text(settings)
    doors = (f"I painted door {number}." for number in count())
    wait_until(lambda: "worker" in tell(telegram, model, next(doors)))


def test_a_worker_takes_up_a_new_key_from_the_vault(home, cli, listening, model):
    cli.env[PASSPHRASE_VARIABLE] = "correct horse"
    cli("vault", "set", "key", stdin="the-old-key")
    update_config(home, {"log_level": "debug"})
    home.config_file.write_text(
        home.config_file.read_text().replace("api_base:", "api_key: ${secret:key}\n    api_base:")
    )
    cli.spawn("worker")
    wait_until(lambda: "Jobs go through Redis" in cli.output.read_text())

    cli("vault", "set", "key", stdin="the-new-key")
    wait_until(lambda: cli.output.read_text().count("Jobs go through Redis") == 2)
    cli("ask", "I painted the door.")

    assert wait_until(lambda: model.to("memory"))[0].headers["Authorization"] == "Bearer the-new-key"


def test_a_redis_user_needs_no_right_to_channels(home, cli, redis_server, listening, model):
    client = redis.from_url(redis_server.url)
    client.execute_command("ACL SETUSER plain on >password ~* resetchannels +@all")
    update_config(home, {"redis.url": redis_server.url.replace("//", "//plain:password@")})
    cli("ask", f"I painted the door. {PRAISE}")
    cli.spawn("worker")

    wait_until(lambda: model.to(CHAIN[-1]))

    assert client.info("commandstats")["cmdstat_zadd"]["calls"] >= len(CHAIN)
    assert "Redis is down" not in cli.output.read_text()


def test_a_household_needs_more_files_than_a_process_starts_with(home, cli):
    for number in range(20):
        add_person(home, f"guest{number}", {}, None)
    few = 48, resource.getrlimit(resource.RLIMIT_NOFILE)[1]

    done = subprocess.run(
        [*cli.command, "worker", "--drain"], env=cli.env, capture_output=True, text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, few),
    )  # fmt: skip

    assert done.returncode == 0, done.stderr
    assert len([*home.people.glob("*/companion.db")]) == 21
