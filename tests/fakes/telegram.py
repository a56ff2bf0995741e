"""A Bot API on loopback, as strict as the real one is documented to be. It takes a webhook without TLS."""

import asyncio
import itertools
import json
import math
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass

import aiohttp
from aiohttp import web

from tests.fakes.server import LoopbackServer
from tests.fakes.telegram_rules import MB, broken_rule, keys_of

TOKEN = "7000000001:AAE" + "x1Y2z3" * 5 + "Qq"
BOT = {"id": 7000000001, "is_bot": True, "first_name": "Bot", "username": "loopback_bot"}

OK = "ok"  # Among the failures: let this one through.
HANG = "hang"  # Never answer, and do nothing.
DROP = "drop"  # Do it, then drop the connection without answering.
CUT = "cut"  # Drop the connection, and do nothing.
BAD_GATEWAY = "bad gateway"  # A page of HTML, from the proxy in front of the API.

SENDS = ("sendMessage", "sendPhoto", "sendVoice")
EDITS = ("editMessageText", "editMessageReplyMarkup")
METHODS = {*SENDS, *EDITS, "sendMessageDraft", "sendChatAction", "answerCallbackQuery", "leaveChat"}
METHODS |= {"getMe", "getFile", "getUpdates", "setMyCommands", "setWebhook", "deleteWebhook"}
BURST = 40  # Messages to one chat, before its rate applies.
PRESS_SECONDS = 150


@dataclass
class Request:
    method: str
    data: dict
    at: float
    is_confirmed: bool = True


class BotApi(LoopbackServer):
    def __init__(self):
        self.requests = []  # Those that took effect.
        self.refused = []  # The descriptions of those that broke a rule.
        self.pending = []
        self.next_update_id = 1000
        self.webhook = None
        self.is_polling = False
        self.messages_a_second = 1
        self.mishap = lambda method: OK  # For when no failure is lined up.
        self._allowed = None
        self._files = {}
        self._shown = {}  # The bot's messages as they stand, by id.
        self._presses = {}  # When each was made.
        self._free_at = defaultdict(float)
        self._failures = defaultdict(deque)
        self._message_ids = itertools.count(1)
        self._polls = 0
        self._arrived = asyncio.Event()
        self._posting = None

    def __exit__(self, *error):
        if self._posting:
            self.loop.call_soon_threadsafe(self._posting.cancel)
        super().__exit__(*error)

    def routes(self):
        return [web.post("/bot{token}/{method}", self._handle), web.get("/file/bot{token}/{id}", self._file)]

    def config(self, *allowed):
        return {"token": TOKEN, "api_url": self.url, "allowed_users": list(allowed)}

    def say(self, user, text=None, *, date=None, chat=None, **extra):
        message = {
            "message_id": next(self._message_ids),
            "date": int(date.timestamp() if date else time.time()),
            "chat": chat or {"id": user, "type": "private"},
            "from": {"id": user, "is_bot": False, "first_name": "U"},
            **({"text": text} if text else {}),
            **extra,
        }
        return self.deliver({"message": message})

    def edit(self, update, **changes):
        return self.deliver({"edited_message": update["message"] | {"edit_date": int(time.time())} | changes})

    def upload(self, content, **details):
        key = f"file{len(self._files)}"
        self._files[key] = content
        return {"file_id": key, "file_unique_id": key, "file_size": len(content), **details}

    def send_file(self, user, name, content, mime_type=None, **extra):
        return self.say(user, document=self.upload(content, file_name=name, mime_type=mime_type), **extra)

    def send_voice(self, user, content, seconds=3, **extra):
        return self.say(user, voice=self.upload(content, duration=seconds), **extra)

    def send_photo(self, user, content, **extra):
        sizes = [self.upload(b"thumbnail", width=90, height=60), self.upload(content, width=1280, height=853)]
        return self.say(user, photo=sizes, **extra)

    def press(self, user, label):
        """A button under the last message that had any."""
        data = [request.data for request in self.requests if "reply_markup" in request.data][-1]
        [key] = [key for key in keys_of(data) if key["text"] == label]
        press = {
            "id": f"9{next(self._message_ids)}",
            "from": {"id": user, "is_bot": False, "first_name": "U"},
            "chat_instance": "1",
            "message": self.as_message(data),
            "data": key["callback_data"],
        }
        return self.deliver({"callback_query": press})

    def as_message(self, data):
        """One that the bot sent, as an update would hold it."""
        voice = {"voice": {"file_id": "v", "file_unique_id": "v", "duration": 1}} if "voice" in data else {}
        return {
            "message_id": int(data["message_id"]),
            "date": data.get("date", 1),
            "chat": {"id": int(data["chat_id"]), "type": "private"},
            "from": BOT,
            "text": data.get("text"),
            **voice,
        }

    def deliver(self, update):
        if "callback_query" in update:
            self._presses[update["callback_query"]["id"]] = time.monotonic()
        if self._allowed is None or update.keys() & self._allowed:
            self.next_update_id += 1
            self.pending.append(update | {"update_id": self.next_update_id})
            self.loop.call_soon_threadsafe(self._arrived.set)
        return update

    def fail(self, method, *failures):
        """Each is one of the constants or (status, description[, parameters]), for one request in turn."""
        self._failures[method].extend(failures)

    def made(self, method):
        return [request for request in self.requests if request.method == method]

    def texts(self, user, method="sendMessage"):
        return [request.data["text"] for request in self.made(method) if request.data["chat_id"] == str(user)]

    async def _handle(self, request):
        method, form = request.match_info["method"], await request.post()
        data = {key: value if isinstance(value, str) else value.file.read() for key, value in form.items()}
        if request.match_info["token"] != TOKEN:
            return _error(401, "Unauthorized")
        if method not in METHODS:
            return _error(404, "Not Found")
        failure = self._failures[method].popleft() if self._failures[method] else self.mishap(method)
        if failure == HANG:
            await asyncio.Future()
        if failure == CUT:
            request.transport.abort()
        if failure in (CUT, BAD_GATEWAY):
            return web.Response(status=502, text="<html>502 Bad Gateway</html>", content_type="text/html")
        if isinstance(failure, tuple):
            return _error(*failure)
        if rule := broken_rule(method, data) or self._broken_state(method, data):
            self.refused.append(rule)
            return _error(400, f"Bad Request: {rule}")
        if method in SENDS + EDITS and (wait := self._wait(data["chat_id"])):
            return _error(429, f"Too Many Requests: retry after {wait}", {"retry_after": wait})
        if method == "getUpdates" and self.webhook:
            return _error(409, "Conflict: can't use getUpdates method while webhook is active")
        if method in SENDS:
            data |= {"message_id": next(self._message_ids), "date": int(time.time())}
        self.requests.append(Request(method, data, time.perf_counter(), failure != DROP))
        if "allowed_updates" in data:
            self._allowed = set(json.loads(data["allowed_updates"]))
        result = await self._poll(data) if method == "getUpdates" else self._result(method, data)
        if result is None:
            return _error(409, "Conflict: terminated by other getUpdates request")
        if failure == DROP and request.transport:
            request.transport.abort()
        return web.json_response({"ok": True, "result": result})

    async def _file(self, request):
        if self._failures["download"]:
            return _error(*self._failures["download"].popleft())
        return web.Response(body=self._files[request.match_info["id"]])

    def _broken_state(self, method, data):
        if method == "getFile" and data["file_id"] not in self._files:
            return "invalid file_id"
        if method == "getFile" and len(self._files[data["file_id"]]) > 20 * MB:
            return "file is too big"
        if method == "answerCallbackQuery" and self._is_stale(data["callback_query_id"]):
            return "query is too old and response timeout expired or query ID is invalid"
        if method in EDITS:
            if not (old := self._shown.get(int(data["message_id"]))):
                return "message to edit not found"
            if (data.get("text", old.get("text")), keys_of(data)) == (old.get("text"), keys_of(old)):
                return "message is not modified"
        return None

    def _is_stale(self, press_id):
        return time.monotonic() - self._presses.get(press_id, -math.inf) > PRESS_SECONDS

    def _wait(self, chat):
        """Seconds until the chat takes another message."""
        now, each = time.monotonic(), 1 / self.messages_a_second
        free_at = max(self._free_at[chat], now - BURST * each) + each
        if free_at > now:
            return math.ceil(free_at - now)
        self._free_at[chat] = free_at
        return 0

    async def _poll(self, data):
        """None if a later poll has ended it."""
        self._polls += 1
        mine, offset = self._polls, int(data.get("offset", 0))
        while self.pending and (self.pending[0]["update_id"] < offset or self._has_lapsed(self.pending[0])):
            del self.pending[0]
        self._arrived.set()
        self._arrived.clear()
        self.is_polling = not self.pending
        with suppress(TimeoutError):
            await asyncio.wait_for(self._arrived.wait(), 0 if self.pending else float(data.get("timeout", 0)))
        if mine != self._polls:
            return None
        self.is_polling = False
        return self.pending[: min(100, int(data.get("limit", 100)))]

    def _has_lapsed(self, update):
        return "callback_query" in update and self._is_stale(update["callback_query"]["id"])

    def _result(self, method, data):
        if method == "getFile":
            return dict.fromkeys(("file_id", "file_unique_id", "file_path"), data["file_id"])
        if method == "getMe":
            return BOT
        if method in SENDS + EDITS:
            old = self._shown.get(int(data["message_id"]), {})
            self._shown[int(data["message_id"])] = {"text": old.get("text")} | data
            return self.as_message(data)
        if method in ("setWebhook", "deleteWebhook"):
            self.webhook = data if method == "setWebhook" else None
        if method == "setWebhook" and not self._posting:
            self._posting = asyncio.create_task(self._post_updates())
        return True

    async def _post_updates(self):
        """Until one gets a 2xx."""
        async with aiohttp.ClientSession() as session:
            while True:
                if self.webhook and self.pending:
                    secret = {"X-Telegram-Bot-Api-Secret-Token": self.webhook.get("secret_token", "")}
                    with suppress(aiohttp.ClientError):
                        async with session.post(
                            self.webhook["url"], json=self.pending[0], headers=secret
                        ) as answer:
                            if answer.ok:
                                del self.pending[0]
                                continue
                await asyncio.sleep(0.02)


def _error(status, description, parameters=None):
    body = {"ok": False, "error_code": status, "description": description}
    return web.json_response(body | ({"parameters": parameters} if parameters else {}), status=status)
