"""Reads each chat format as a stream of records, so that no export is ever whole in memory."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import IO, Any
from zoneinfo import ZoneInfo

from companion.archive.json_stream import JsonStream
from companion.archive.records import Record, Skipped, Unreadable, read_time
from companion.core.errors import Problem
from companion.memory.words import fold

MAX_LINE_BYTES = 2_000_000
CHATS_NAMED = 30

Read = Iterator[Record | Skipped]
Json = dict[str, Any]

_IS_HUMAN = {"human": True, "assistant": False}


def plain_lines(stream: IO[bytes], zone: ZoneInfo) -> Read:
    for number, line in enumerate(iter(partial(stream.readline, MAX_LINE_BYTES), b""), 1):
        if len(line) == MAX_LINE_BYTES:
            raise Problem(
                f"line {number} is over {MAX_LINE_BYTES // 10**6} MB. Put one message on each line."
            )
        if line.strip():
            yield from _guarded(f"line {number}", partial(_plain_line, line, zone))


def conversations(stream: IO[bytes], zone: ZoneInfo) -> Read:
    """An array: of ChatGPT's trees, of Claude's chats, or of plain messages."""
    for number in (source := JsonStream(stream)).items():
        item = source.value()
        keys = item.keys() if isinstance(item, dict) else ()
        if "chat_messages" in keys:
            yield from _guarded(f"conversation {number}", partial(_claude, item, zone))
        elif (
            "mapping" in keys
            or "current_node" in keys
            or ("title" in keys and "text" not in map(str.lower, keys))
        ):
            yield from _guarded(f"conversation {number}", partial(_chatgpt, item, zone))
        else:
            yield from _guarded(f"item {number}", partial(_plain, item, zone))


def telegram(stream: IO[bytes], zone: ZoneInfo, wanted: Collection[str]) -> Read:
    """Of a whole account, only the chosen chats: the rest holds other people's words, and login codes."""
    source, offered, missing = JsonStream(stream), [], {fold(name): name for name in wanted}
    top: Json = {}

    def read_chat(chat: Json) -> Read:
        """Of an account, or the file's only one. In both, a chat's name comes before its messages."""
        for key in source.keys():  # noqa: SIM118
            if key == "messages" and (chat is top or is_wanted(chat)):
                owner = (top.get("personal_information") or {}).get("user_id")
                for number in source.items():
                    yield from _guarded(
                        f"message {number}", partial(_telegram, source.value(), chat, owner, zone)
                    )
            elif key in ("name", "type", "id", "personal_information"):
                chat[key] = source.value()
            elif key == "chats" and chat is top:
                top["is_account"] = True
                yield from read_account()
            else:
                source.skip()

    def read_account() -> Read:
        for key in source.keys():  # noqa: SIM118
            if key != "list":
                source.skip()
                continue
            for _ in source.items():
                yield from read_chat({})

    def is_wanted(chat: Json) -> bool:
        is_own = chat.get("type") == "saved_messages"
        offered.append(str(chat.get("name") or ("Saved Messages" if is_own else chat.get("id"))))
        names = {fold(offered[-1]), str(chat.get("id"))} & set(map(fold, wanted))
        for name in names:
            missing.pop(name, None)
        return bool(names)

    yield from read_chat(top)
    if "is_account" in top and (missing or not wanted):
        cause = (
            f"it has no chat called {next(iter(missing.values()))}" if missing else "it holds a whole account"
        )
        raise Problem(f"{cause}. Choose chats with --chat NAME, from: {', '.join(offered[:CHATS_NAMED])}.")


def _guarded(place: str, read: Callable[[], Iterable[Record | Skipped]]) -> Read:
    """A bad record is skipped; a fault that casts doubt on the whole file stops the import."""
    try:
        yield from read()
    except Unreadable as reason:
        yield Skipped(str(reason), place)
    except Problem as problem:
        raise Problem(f"{place}: {problem}") from None
    except (TypeError, AttributeError, KeyError):
        yield Skipped("it does not have the shape of a message", place)


def _plain_line(line: bytes, zone: ZoneInfo) -> Read:
    try:
        item = json.loads(line.decode("utf-8-sig").strip().removesuffix(","))
    except UnicodeDecodeError:
        raise Problem("this is not UTF-8 text. Save the file again as UTF-8.") from None
    except (ValueError, RecursionError):
        raise Unreadable("it is not JSON") from None
    return _plain(item, zone)


def _plain(item: Json, zone: ZoneInfo) -> Read:
    fields = {key.strip().lower(): value for key, value in item.items()}
    said = {
        key: "" if fields.get(key) is None else str(fields[key]).strip()
        for key in ("id", "speaker", "conversation")
    }
    if not isinstance(text := fields.get("text"), str | int | float):
        raise Unreadable("it has no text")
    yield Record(
        said["conversation"],
        said["speaker"],
        str(text),
        read_time(fields.get("time"), zone),
        said["id"] or None,
    )


def _chatgpt(tree: Json, zone: ZoneInfo) -> Read:
    """Only the branch that was kept: an edited question leaves its first answer on another."""
    if not (nodes := tree.get("mapping")):
        raise Unreadable("it has no messages")
    branch: dict[str, Json] = {}
    key = tree.get("current_node") or next(reversed(nodes))
    while key in nodes and key not in branch:
        branch[key] = nodes[key].get("message") or {}
        key = nodes[key].get("parent")
    name = f"ChatGPT {tree.get('conversation_id') or tree.get('id') or tree.get('title')}"
    stamp = tree.get("create_time")
    for key, message in reversed(branch.items()):
        role, content = (message.get("author") or {}).get("role"), message.get("content") or {}
        stamp = message.get("create_time") or stamp
        is_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        if (
            role in ("user", "assistant")
            and content.get("content_type") in ("text", "multimodal_text")
            and not is_hidden
        ):
            parts = (
                part if isinstance(part, str) else _transcription(part) for part in content.get("parts") or ()
            )
            if text := "\n".join(filter(None, parts)):
                yield from _guarded(
                    f"message {key}",
                    partial(
                        _turn, name, "ChatGPT", role == "user", text, stamp, message.get("id") or key, zone
                    ),
                )


def _transcription(part: Json | None) -> str:
    return str(part.get("text") or "") if part and part.get("content_type") == "audio_transcription" else ""


def _claude(chat: Json, zone: ZoneInfo) -> Read:
    def read(message: Json) -> Read:
        blocks = [
            block.get("text") or "" for block in message.get("content") or () if block.get("type") == "text"
        ]
        if text := "\n".join(blocks) if blocks else message.get("text"):
            stamp = message.get("created_at") or chat.get("created_at")
            yield from _turn(
                name,
                "Claude",
                _IS_HUMAN[message["sender"].strip().lower()],
                text,
                stamp,
                message.get("uuid"),
                zone,
            )

    name = f"Claude {chat.get('uuid') or chat.get('name')}"
    for number, message in enumerate(chat["chat_messages"] or (), 1):
        yield from _guarded(f"{name}, message {number}", partial(read, message))


def _turn(
    name: str, assistant: str, is_user: bool, text: str, stamp: Any, key: str | None, zone: ZoneInfo
) -> Read:
    yield Record(name, "" if is_user else assistant, text.strip(), read_time(stamp, zone), key, is_user)


def _telegram(message: Json, chat: Json, owner: int | None, zone: ZoneInfo) -> Read:
    if message.get("type") != "message":
        raise Unreadable("it is a service message")
    text = message.get("text") or ""
    text = text if isinstance(text, str) else "".join(p if isinstance(p, str) else p["text"] for p in text)
    sender, is_user = str(message.get("from_id")), None
    if owner:
        is_user = sender.removeprefix("user") == str(owner)
    elif (
        chat.get("type") in ("personal_chat", "bot_chat", "saved_messages")
        and chat.get("id")
        and "from_id" in message
    ):
        is_user = chat["type"] == "saved_messages" or sender.removeprefix("user") != str(chat["id"])
    yield Record(
        f"Telegram {chat.get('id') or chat.get('name')}",
        str(message.get("forwarded_from") or message.get("from") or ""),
        text,
        read_time(message.get("date_unixtime") or message.get("date"), zone),
        str(message["id"]),
        is_user,
        is_forward="forwarded_from" in message,
    )
