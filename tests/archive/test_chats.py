import io
import json
import zipfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion.archive.formats import read_chats
from companion.archive.importing import import_records
from companion.archive.records import read_time
from companion.core.errors import Problem

OSLO = ZoneInfo("Europe/Oslo")


def node(parent, role, parts, kind="text", time=1700000000.5):
    message = {
        "author": {"role": role},
        "create_time": time,
        "content": {"content_type": kind, "parts": parts},
    }
    return {"parent": parent, "message": message}


CHATGPT = [
    {
        "id": "c1",
        "current_node": "f",
        "mapping": {
            "root": {"parent": None, "message": None},
            "a": node("root", "system", ["Be helpful"]),
            "old": node("a", "user", ["A question that was edited"]),
            "b": node(
                "a", "user", [{"content_type": "image_asset_pointer"}, "My fern is dying"], "multimodal_text"
            ),
            "c": node("b", "assistant", ["Hmm"], "thoughts"),
            "d": node("c", "assistant", ["Water it less"], time=None),
            "f": node(
                "d", "user", [{"content_type": "audio_transcription", "text": "Will do"}], "multimodal_text"
            ),
        },
    },
    {"title": "Empty"},
]
CLAUDE = [
    {
        "uuid": "c2",
        "chat_messages": [
            {"uuid": "1", "sender": "human", "created_at": "2025-01-01T10:00:00Z", "text": "My fern is dying",
             "attachments": [{"extracted_content": "Not their words"}]},
            {"uuid": "2", "sender": "assistant", "created_at": "2025-01-01T10:00:05Z", "text": "flat",
             "content": [{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "Water it less"}]},
            {"uuid": "3", "sender": "human", "created_at": "2025-01-01T10:01:00Z", "text": "Will do",
             "content": []},
        ],
    }
]  # fmt: skip
TELEGRAM = {
    "name": "Kim",
    "type": "personal_chat",
    "id": 7,
    "messages": [
        {"id": 1, "type": "service", "date": "2020-01-01T10:00:00", "text": ""},
        {"id": 2, "type": "message", "date": "2020-01-01T11:00:00", "from": "Mira", "from_id": "user5",
         "text": ["My ", {"type": "bold", "text": "fern"}, " is dying"]},
        {"id": 3, "type": "message", "date": "2020-01-01T01:00:00", "date_unixtime": "1577873100",
         "from": None, "from_id": "user7", "text": "Water it less"},
        {"id": 4, "type": "unsupported"},
        {"id": 5, "type": "message", "date_unixtime": "1577873200", "from": "Mira", "from_id": "user5",
         "text": "Will do"},
    ],
}  # fmt: skip
CODES = {
    "name": "Telegram",
    "id": 777000,
    "messages": [TELEGRAM["messages"][4] | {"text": "Login code 12345"}],
}
ACCOUNT = {"about": "…", "personal_information": {"user_id": 5}, "chats": {"list": [CODES, TELEGRAM]}}
PLAIN = [
    {"id": "m3", "speaker": "Mira", "text": "Will do", "time": "2026-03-01T11:05:00"},
    {"id": "m2", "speaker": "Mira", "text": "My fern is dying", "time": "2026-03-01T11:00:00"},
    {"id": "m1", "speaker": "Kim", "text": "Water it less", "time": "2026-03-01T11:00:00"},
]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content))
    return buffer.getvalue()


@pytest.fixture
def bring(user):
    def bring(content, me=("mira",), chats=(), **options):
        stream = io.BytesIO(content if isinstance(content, bytes) else json.dumps(content, indent=1).encode())
        records = read_chats(stream, OSLO, chats)
        return import_records(user.person.db, user.person.search, records, me=me, **options)

    return bring


def stored(user):
    return [(message.origin, message.text) for message in user.person.messages.get(range(100))]


@pytest.mark.parametrize(
    ("content", "options", "skipped"),
    [
        (CHATGPT, {"me": ()}, 1),
        (
            zipped(
                {"user.json": {}, "x/conversations-000.json": CHATGPT[:1], "x/conversations-001.json": []}
            ),
            {},
            0,
        ),
        (CLAUDE, {"me": ()}, 0),
        (TELEGRAM, {"me": ()}, 2),
        (ACCOUNT, {"me": (), "chats": ["kim"]}, 2),
        (lines(PLAIN), {}, 0),
        (PLAIN, {}, 0),
        (
            b"\xef\xbb\xbfMy export\r\n\r\n"
            + lines(PLAIN).replace(b"\n", b"\r\n\r\n").replace(b'"text"', b'"Text"'),
            {},
            1,
        ),
        (lines([*PLAIN, {"text": "When?"}, {"time": "2026-01-01"}, [1]]) + b'{"text": "cut', {}, 4),
    ],
)
def test_every_format_gives_the_same_conversation_and_only_once(user, bring, content, options, skipped):
    assert bring(content, **options).skipped.total() == skipped
    assert bring(content, **options).added == 0

    assert stored(user) == [("user", "My fern is dying"), ("outside", "Water it less"), ("user", "Will do")]
    assert user.memory.recall("fern")[0].text == "My fern is dying"
    assert user.person.messages.latest(5) == []


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (ACCOUNT, {}, "--chat NAME, from: Telegram, Kim"),
        (ACCOUNT, {"chats": ["Kim", "Noor"]}, "no chat called Noor"),
        (json.dumps(CLAUDE * 2).encode()[:-40], {}, "cut short"),
        (zipped({"word/document.xml": ""}), {}, "no chat export"),
        (zipped({"conversations.json": CLAUDE})[:-30], {}, "ZIP cannot be read"),
        (lines([*PLAIN, PLAIN[0] | {"time": "03/04/2026 10:00"}]), {}, "line 4: .* day or the month first"),
        (lines(PLAIN).decode().encode("utf-16"), {}, "not UTF-8"),
        (b'[{"a":' + b"[" * 100_000, {}, "nested over 100"),
        (b"```json\n" + json.dumps(CLAUDE).encode(), {}, "Remove that line"),
    ],
    ids=range(9),
)
def test_a_file_that_is_refused_names_the_cause_and_adds_nothing(user, bring, content, options, cause):
    with pytest.raises(Problem, match=cause):
        bring(content, **options)
    assert stored(user) == []


def test_equal_ids_in_two_files_and_equal_messages_without_ids_are_all_kept(user, bring):
    bring(lines(PLAIN[:1]))
    bring(lines([PLAIN[0] | {"text": "Another file"}]))
    twice = lines([{"speaker": "Kim", "text": "ok", "time": "2026-03-02"}] * 2)

    assert [bring(twice).added, bring(twice).added] == [2, 0]
    assert len(stored(user)) == 4


def test_a_forward_is_not_the_users_own_and_me_can_be_named_later(user, bring):
    bring(TELEGRAM | {"messages": [TELEGRAM["messages"][4] | {"forwarded_from": "A shop"}]})
    bring(lines(PLAIN[:1]), me=())

    assert bring(lines(PLAIN[:1])).claimed == 1
    assert [origin for origin, _ in stored(user)] == ["outside", "user"]


def test_what_was_forgotten_stays_forgotten_when_the_file_comes_again(user, bring):
    bring(lines(PLAIN))
    user.person.control.erase(user.person.control.plan("fern"))

    assert bring(lines(PLAIN)).added == 0
    assert user.files_with("fern") == []


@given(
    st.datetimes(datetime(2002, 1, 1), datetime(2099, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.sampled_from(
        ["%Y-%m-%dT%H:%M:%SZ", "%Y/%m/%d %H:%M:%S +0000", "%d %b %Y %I:%M:%S %p UTC", "%s", "%s000"]
    ),
)
def test_a_time_is_read_in_any_usual_spelling(time, form):
    time = time.replace(microsecond=0)
    assert read_time(time.strftime(form.replace("%s", f"{time.timestamp():.0f}")), OSLO) == time


def test_a_wrong_me_is_taken_back_and_a_namesake_is_not_the_user(user, bring):
    bring(lines(PLAIN), me=["Kim"], is_me_certain=True)
    bring(lines(PLAIN), me=["Mira"], is_me_certain=True)
    bring(lines(PLAIN), me=["me"])
    bring(CLAUDE, me=["Claude"])

    assert [origin for origin, _ in stored(user)] == ["user", "outside", "user"] * 2


def test_a_title_half_an_emoji_and_another_speaker_lose_no_message(bring):
    said = {"speaker": "Kim", "text": "ok", "time": "2026-03-02"}

    assert bring([said | {"title": "Hi"}, said | {"text": "cut \ude00"}]).added == 2
    assert bring([said | {"speaker": "Noor"}]).added == 1


def test_a_damaged_zip_is_refused(bring):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", json.dumps(CLAUDE))
    content = buffer.getvalue()

    with pytest.raises(Problem, match="ZIP cannot be read"):
        bring(content[:48] + b"\xff" * 8 + content[56:])


def test_forgetting_an_imported_question_takes_the_assistants_answer(user, bring):
    bring(CLAUDE)

    user.person.control.erase(user.person.control.plan("fern"))

    assert stored(user) == [("user", "Will do")]
