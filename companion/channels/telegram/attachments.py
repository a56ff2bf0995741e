"""Documents sent in the chat. Fetching one is a job, so it is not lost with the process or the connection."""

import asyncio
from datetime import datetime
from functools import partial
from typing import Any

from telegram import Bot, Document, Message

from companion.app import App
from companion.archive.documents import text_of
from companion.archive.formats import HEAD_BYTES
from companion.channels.telegram.bot import explained
from companion.channels.telegram.chat import TelegramChat
from companion.chat.channel import Arrival
from companion.core.errors import Problem
from companion.core.messages import Origin
from companion.jobs.kind import Commit, Kind
from companion.jobs.ledger import Job
from companion.llm.identifiers import clip
from companion.mood import daylio
from companion.person import Person

KIND = "document/telegram"
MAX_BYTES = 20 * 2**20  # All that the Bot API lets a bot fetch.
OPENING_CHARS = 3000  # Shown to the model along with a caption.


def is_readable(document: Document | None) -> bool:
    return bool(document and not (document.mime_type or "").startswith(("image/", "audio/", "video/")))


def owe_fetching(person: Person, message: Message, source_id: str, origin: Origin) -> None:
    assert message.document
    details = {
        "file_id": message.document.file_id,
        "bytes": message.document.file_size or 0,
        "name": " ".join((message.document.file_name or "document").split())[:100],
        "caption": message.caption,
        "origin": origin,
        "time": message.date.isoformat(),
    }
    person.ledger.add(KIND, source_id, details)


def fetching(app: App, person: Person, bot: Bot) -> Kind:
    def tell(job: Job, key: str, **values: object) -> None:
        person.conversation.notify(TelegramChat.name, job.key, key, file=job.payload["name"], **values)
        pass_on(job)

    def pass_on(job: Job, *before: Arrival) -> None:
        """A caption is a message, whatever has become of its file."""
        if text := job.payload["caption"]:
            time, origin = datetime.fromisoformat(job.payload["time"]), Origin(job.payload["origin"])
            person.conversation.store(
                TelegramChat.name, [*before, Arrival(text, time, f"{job.key}/caption", origin)]
            )

    def keep(job: Job, text: str) -> None:
        details: dict[str, Any] = job.payload
        time = datetime.fromisoformat(details["time"])
        is_new = person.memory.documents.add(details["name"], text, time)
        person.memory.index_new()
        if not details["caption"]:
            return tell(job, "document_kept" if is_new else "document_known")
        opening = Arrival(f"{details['name']}\n{clip(text, OPENING_CHARS)}", time, job.key, Origin.OUTSIDE)
        return pass_on(job, opening)

    def keep_moods(content: bytes) -> dict[str, int]:
        wording = person.mood_reports.wording
        entries = daylio.read_daylio(content, wording.vocabulary, wording.zone, daylio.VALENCES.get)
        return daylio.store(person.db, person.diary, entries)

    async def fetch(job: Job) -> Commit:
        if job.payload["bytes"] > MAX_BYTES:
            return partial(tell, job, "document_refused", cause=app.texts("document_too_big"))
        with explained():
            content = await (await bot.get_file(job.payload["file_id"])).download_as_bytearray()
        try:
            if daylio.is_daylio(bytes(content[:HEAD_BYTES])):
                return partial(
                    tell, job, "moods_imported", **await asyncio.to_thread(keep_moods, bytes(content))
                )
            return partial(keep, job, await asyncio.to_thread(text_of, bytes(content)))
        except Problem as problem:
            return partial(tell, job, "document_refused", cause=problem)

    return Kind(KIND, fetch, on_failure=lambda job, cause: tell(job, "document_refused", cause=cause))
