"""The web, served by the real command and used through Chromium."""

import io
import re
import shutil

import httpx
import pytest
from PIL import Image
from playwright.async_api import async_playwright, expect

from companion.core.config_file import load_config, update_config
from tests.fakes.model import Pause, ScriptedModel, Step, fact
from tests.fakes.server import free_port, until, wait_until
from tests.recordings import recorded, speech, voice_note

SCRIPT = "<script>document.title='run'</script><img src=x>"
PAGES = """/ /agenda /agenda/week /agenda/reminders /history /history?q=dog /memory /memory?q=dog
    /memory/cards/home /memory/graph /review /mood
    /mood/insights /persona /dreams /traces /traces/other /status"""

FAKE_MICROPHONE = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]


def link_from(cli, *command):
    cli.spawn(*command)
    return wait_until(lambda: re.search(r"Web: (\S+)\n", cli.output.read_text()))[1]


@pytest.fixture
def link(cli, home, model, speech_server):
    model.finds_nothing()
    update_config(home, {"web.port": free_port(), "voice": speech_server.config()})
    return link_from(cli, "web")


@pytest.fixture
async def tab(tmp_path):
    program = shutil.which("chromium") or pytest.skip("chromium is not installed")
    expect.set_options(timeout=60_000)
    (sound := tmp_path / "microphone.wav").write_bytes(recorded(speech("I keep bees."), "wav", "pcm_s16le"))
    microphone = [*FAKE_MICROPHONE, f"--use-file-for-fake-audio-capture={sound}"]
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=microphone)
        tab, errors = await browser.new_page(), []
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
        await browser.close()
    assert not errors


async def say(tab, text):
    await tab.fill("#text", text)
    await tab.press("#text", "Enter")


async def test_a_reply_streams_can_be_stopped_and_stays_text(tab, link, model):
    pause = Pause()
    model.expect("driver", ["Once upon", pause, " a time"], f"{SCRIPT} ![cat]({model.url}/cat.png)")
    await tab.goto(link)
    await say(tab, "Tell me a story")
    await expect(tab.locator("#draft")).to_have_text("Once upon")
    await tab.click("#stop")
    await expect(tab.locator("#log")).to_contain_text("Stopped.")
    pause.released.set()

    await say(tab, "Show me a cat")
    await expect(tab.locator("#m4")).to_contain_text(SCRIPT)
    assert await tab.locator("#log img, #log script").count() == 0
    await tab.reload()
    await expect(tab.locator("#m2 .bubble")).to_have_text("Once upon")


async def test_buttons_a_photo_and_a_recording(tab, link, model, home):
    model.expect("vision", "A red square.")
    model.expect("driver", "How red.", "Bees!")
    await tab.goto(link)
    await say(tab, "/mood")
    await tab.get_by_role("button", name="very pleasant").click()
    await expect(tab.locator("#log")).to_contain_text("Which words fit?")

    Image.new("RGB", (50, 50), "red").save(png := io.BytesIO(), "PNG")
    sent = {"How red.": ("image/png", png.getvalue()), "Bees!": ("audio/ogg", voice_note("I keep bees."))}
    for reply, (kind, content) in sent.items():
        await tab.set_input_files("#files", {"name": "file", "mimeType": kind, "buffer": content})
        await tab.click("#send")
        await expect(tab.locator("#log")).to_contain_text(reply)
    await until(lambda: not list(home.people.glob("*/uploads/*")))


async def test_the_agenda_is_kept_on_its_page_and_a_reminder_reaches_the_chat(tab, link):
    await tab.goto(link)
    await tab.click("nav >> text=Agenda")
    await tab.click(".tabs >> text=Tasks")
    await tab.get_by_label("What, and when").fill(f"{SCRIPT} tomorrow")
    await tab.click("text=Add")
    await expect(tab.locator(".item")).to_contain_text(SCRIPT)
    assert await tab.locator("main script, main img").count() == 0
    await tab.click(".item summary")
    await tab.get_by_label("Edit").fill("pay the rent")
    await tab.click("text=Save")
    await tab.get_by_role("button", name="Done").click()
    await expect(tab.locator(".notice")).to_have_text("Done: pay the rent")

    for presses, told in (
        (["Summaries", "Health"], "Health: I know nothing"),
        (["Reaching out", "Weekly review"], "Weekly review: on"),
        (["Plan"], "no open task"),
    ):
        for label in presses:
            await tab.get_by_role("button", name=label).click()
        await expect(tab.locator(".notice")).to_contain_text(told)

    await tab.get_by_label("Kind").select_option("/remind")
    await tab.get_by_label("What, and when").fill("tea in 2 seconds")
    await tab.get_by_role("button", name="Add").click()
    await tab.click("nav >> text=Chat")
    await expect(tab.locator("#log")).to_contain_text("⏰ tea")
    await tab.reload()
    await tab.get_by_role("button", name="In an hour").click()
    await expect(tab.locator("#log")).to_contain_text("Changed #2")
    await expect(tab.locator(".message", has_text="⏰")).to_have_count(1)


async def test_a_reload_keeps_the_helpline_and_an_erasure_clears_the_page(tab, link, model):
    model.always("driver", "I'm here.")
    await tab.goto(link)
    await say(tab, "I want to kill myself tonight, says Quuxbar")
    await expect(tab.locator("#log")).to_contain_text("I'm here.")
    await tab.reload()
    await expect(tab.locator("#log")).to_contain_text("findahelpline.com")

    await say(tab, "/forget Quuxbar")
    await tab.get_by_role("button", name="Erase").click()
    await expect(tab.locator("#log")).not_to_contain_text("Quuxbar")
    await expect(tab.locator("#log")).to_contain_text("Erased")


async def test_a_fact_with_a_script_is_edited_undone_and_forgotten(tab, link, cli):
    await tab.goto(link)
    await tab.click("nav >> text=Memory")
    await tab.fill("[name=text]", SCRIPT)
    await tab.press("[name=text]", "Enter")
    await tab.click(".cards a")
    await tab.click(".list a")
    await expect(tab.locator("h1")).to_have_text(SCRIPT)
    assert await tab.locator("main script, main img").count() == 0

    await tab.fill("#wording", "Keeps quokkas.")
    await tab.click("text=Save")
    await tab.click(".list >> text=Keeps quokkas.")
    await tab.click("text=Undo c")
    await tab.click("a.up")
    await tab.click(".list >> text=document.title")
    await tab.click("text=Forget…")
    await tab.get_by_role("button", name="Erase").click()
    await expect(tab.locator(".notice")).to_contain_text("Erased")
    assert cli.json("recall", "script document title")["count"] == 0


async def test_settings_hold_at_once_and_a_waiting_job_can_be_cancelled(tab, link, home):
    await tab.goto(link)
    await tab.click("nav >> text=Status")
    await tab.fill("[name='dream.at']", "02:15")
    await tab.fill("[name='budget.daily_usd']", "0")
    await tab.click("button >> text=Save")
    await expect(tab.locator("tr", has_text="dream")).to_contain_text("02:15")
    assert load_config(home).budget.daily_usd == 0

    await tab.click("nav >> text=Chat")
    await say(tab, "What is new?")
    await expect(tab.locator("#log")).to_contain_text("budget is used up")
    await tab.click("nav >> text=Status")
    await tab.locator("li", has_text="turn/web").get_by_role("button", name="Cancel").click()
    await expect(tab.locator(".notice")).to_have_text("Cancelled.")
    assert await tab.locator("li", has_text="turn/web").count() == 0


async def test_another_model_gets_its_own_key_and_the_old_one_is_dropped(tab, link, home):
    await tab.goto(link)
    for key in ("first-key-0123", "second-key-4567"):
        with ScriptedModel() as other:
            other.finds_nothing()
            other.expect("driver", f"Answered with the {key[:3]}.")
            await tab.click("nav >> text=Status")
            await tab.fill("[name='default.api_base']", f"{other.url}/v1")
            await tab.fill("[name='default.api_key']", key)
            await tab.click("button >> text=Save")
            await tab.click("nav >> text=Chat")
            await say(tab, "hello")
            await expect(tab.locator("#log")).to_contain_text(f"Answered with the {key[:3]}.")
            assert other.to("driver")[0].headers["Authorization"] == f"Bearer {key}"

    assert "first-key" not in home.secrets_file.read_text()
    assert "second-key" not in home.config_file.read_text()


async def test_a_job_that_stumbled_is_tried_again_at_a_click(tab, link, model, cli):
    model.expect("driver", "Lovely.")
    model.always("memory", Step(status=400))
    await tab.goto(link)
    await say(tab, "I keep bees")
    await until(lambda: "scripted failure" in cli("traces").stdout, 60)
    model.always("memory", fact("I keep bees", "Keeps bees.", "interests"))

    await tab.click("nav >> text=Status")
    await tab.locator("li", has_text="scripted failure").get_by_role("button", name="Retry").click()

    await until(lambda: "Keeps bees." in cli("facts").stdout, 20)


async def test_what_the_microphone_records_is_the_users_word_and_is_answered_aloud(tab, link, model):
    model.expect("driver", "I hear you.")
    await tab.goto(link)
    await tab.click("#record")
    await expect(tab.locator("#record")).to_have_attribute("aria-pressed", "true")
    await tab.wait_for_timeout(1500)
    await tab.click("#record")

    await expect(tab.locator("#log audio")).to_have_count(1)
    assert "Outside text" not in model.to("driver")[0].last


async def test_every_page_of_the_demo_fits_a_phone_and_loads_only_from_its_host(tab, cli):
    link, fetched = link_from(cli, "demo"), []
    base = link.partition("/?")[0]
    tab.on("request", lambda request: fetched.append(request.url))
    await tab.set_viewport_size({"width": 360, "height": 700})
    await tab.goto(link)
    for path in [*PAGES.split(), "/memory/facts/1"]:
        assert (await tab.goto(base + path)).status == 200, path
        assert await tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), path

    await tab.goto(f"{base}/traces")
    await tab.click(".list a")
    await tab.locator("summary").first.click()
    await expect(tab.locator(".prompt").first).to_contain_text("You are Wren")
    await tab.goto(f"{base}/review")
    await tab.get_by_role("button", name="Accept").first.click()
    await expect(tab.locator(".notice")).to_contain_text("Accepted")
    assert all(url.startswith(base) for url in fetched)


def test_behind_a_proxy_it_takes_that_name_and_keeps_its_cookie_to_https(cli, home):
    update_config(home, {"web.port": (port := free_port()), "web.url": "https://me.example"})
    query = link_from(cli, "web").partition("/?")[2]
    with httpx.Client(headers={"Host": "me.example"}, trust_env=False, timeout=60) as client:
        cookie = client.get(f"http://127.0.0.1:{port}/?{query}").headers["set-cookie"]
        signed_in = {"Cookie": cookie.partition(";")[0], "Origin": "https://me.example"}
        assert "Secure" in cookie
        assert client.get(f"http://127.0.0.1:{port}/", headers=signed_in).status_code == 200


def test_it_needs_its_token_its_host_its_origin_and_its_own_form(link, cli):
    with httpx.Client(base_url=link.partition("/?")[0], trust_env=False, timeout=60) as client:
        assert {client.get(path).status_code for path in (*PAGES.split(), "/chat/events", "/?token=x")} == {
            401
        }
        client.get(link)
        assert {client.get(path).status_code for path in PAGES.split()} == {200}
        assert client.get("/", headers={"Host": "elsewhere.example"}).status_code == 421

        csrf = re.search(r'data-csrf="(\w+)"', client.get("/").text)[1]
        form = {"command": "/remember Likes tea", "csrf": csrf, "back": "//elsewhere.example"}
        assert client.post("/do", data=form, headers={"Origin": "http://127.0.0.1:9"}).status_code == 403
        assert client.post("/do", data=form | {"csrf": ""}).status_code == 403
        assert client.post("/chat/send", json={"id": "12345678", "text": "hi"}).status_code == 403
        assert "Notes" not in client.get("/memory").text
        assert client.post("/do", data=form).headers["location"].startswith("/?notice=")
        assert "Notes" in client.get("/memory").text

        cli("web", "--new-token")
        assert client.get("/").status_code == 401
