"""A Bot API on loopback, with the rules of the real one that matter here."""

import asyncio
import itertools
import json
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import web

from tests.fakes.server import LoopbackServer

TOKEN = "7000000001:AAE" + "x1Y2z3" * 5 + "Qq"

OK = "ok"  # Among the failures: let this one through.
HANG = "hang"  # Never answer, and do nothing.
DROP = "drop"  # Do it, then drop the connection without answering.


@dataclass
class Request:
    method: str
    data: dict
    at: float


class BotApi(LoopbackServer):
    def __init__(self):
        self.requests = []  # Those that took effect.
        self.pending = []
        self._files = {}
        self.next_update_id = 1000
        self.has_webhook = False
        self.is_polling = False
        self._failures = defaultdict(deque)
        self._message_ids = itertools.count(1)
        self._arrived = asyncio.Event()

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

    def send_file(self, user, name, content, **extra):
        key = f"file{len(self._files)}"
        self._files[key] = content
        document = {"file_id": key, "file_unique_id": key, "file_name": name, "file_size": len(content)}
        return self.say(user, document=document, **extra)

    def press(self, user, label):
        """A button under the last message that had any."""
        data = [request.data for request in self.requests if "reply_markup" in request.data][-1]
        [key] = [
            k
            for row in json.loads(data["reply_markup"])["inline_keyboard"]
            for k in row
            if k["text"] == label
        ]
        assert len(key["callback_data"].encode()) <= 64
        message = {
            "message_id": int(data["message_id"]),
            "date": 1,
            "chat": {"id": int(data["chat_id"]), "type": "private"},
        }
        sender = {"id": user, "is_bot": False, "first_name": "U"}
        press = {
            "id": f"9{next(self._message_ids)}",
            "from": sender,
            "chat_instance": "1",
            "message": message,
        }
        return self.deliver({"callback_query": press | {"data": key["callback_data"]}})

    def deliver(self, update):
        self.next_update_id += 1
        self.pending.append(update | {"update_id": self.next_update_id})
        self.loop.call_soon_threadsafe(self._arrived.set)
        return update

    def fail(self, method, *failures):
        """Each is OK, HANG, DROP or (status, description[, parameters]), for one request in turn."""
        self._failures[method].extend(failures)

    def made(self, method):
        return [request for request in self.requests if request.method == method]

    def texts(self, user, method="sendMessage"):
        return [request.data["text"] for request in self.made(method) if request.data["chat_id"] == str(user)]

    async def _handle(self, request):
        method, data = request.match_info["method"], dict(await request.post())
        if "photo" in data:
            data["photo"] = data["photo"].file.read()
        if request.match_info["token"] != TOKEN:
            return _error(401, "Unauthorized")
        failure = self._failures[method].popleft() if self._failures[method] else OK
        if failure == HANG:
            await asyncio.Future()
        if isinstance(failure, tuple):
            return _error(*failure)
        if fault := self._fault(method, data):
            return fault
        self.requests.append(Request(method, data, time.perf_counter()))
        result = await self._result(method, data)
        if failure == DROP:
            request.transport.abort()
        return web.json_response({"ok": True, "result": result})

    async def _file(self, request):
        return web.Response(body=self._files[request.match_info["id"]])

    def _fault(self, method, data):
        text = data.get("text", "")
        units = len(text.encode("utf-16-le")) // 2
        if method == "getUpdates" and self.has_webhook:
            return _error(409, "Conflict: can't use getUpdates method while webhook is active")
        if method == "sendMessage" and not text.strip():
            return _error(400, "Bad Request: message text is empty")
        if len(text) > 4096:
            return _error(400, "Bad Request: message is too long")
        if any(
            entity["offset"] + entity["length"] > units for entity in json.loads(data.get("entities", "[]"))
        ):
            return _error(400, "Bad Request: entity ends after the end of the text")
        if method == "sendMessageDraft" and not int(data["draft_id"]):
            return _error(400, "Bad Request: draft_id must be non-zero")
        return None

    async def _result(self, method, data):
        if method == "getUpdates":
            self.pending[:] = [
                update for update in self.pending if update["update_id"] >= int(data.get("offset", 0))
            ]
            self._arrived.clear()
            self.is_polling = not self.pending
            with suppress(TimeoutError):
                await asyncio.wait_for(
                    self._arrived.wait(), 0 if self.pending else float(data.get("timeout", 0))
                )
            self.is_polling = False
            return self.pending[:100]
        if method == "getFile":
            return {
                "file_id": data["file_id"],
                "file_unique_id": data["file_id"],
                "file_path": data["file_id"],
            }
        if method == "getMe":
            return {"id": 7000000001, "is_bot": True, "first_name": "Bot", "username": "loopback_bot"}
        if method in ("sendMessage", "sendPhoto", "editMessageText"):
            chat = {"id": int(data["chat_id"]), "type": "private"}
            number = int(data.setdefault("message_id", next(self._message_ids)))
            return {"message_id": number, "date": int(time.time()), "chat": chat, "text": data.get("text")}
        self.has_webhook &= method != "deleteWebhook"
        return True


def _error(status, description, parameters=None):
    body = {"ok": False, "error_code": status, "description": description}
    return web.json_response(body | ({"parameters": parameters} if parameters else {}), status=status)
