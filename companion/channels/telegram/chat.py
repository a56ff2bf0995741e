"""One private Telegram chat, as a channel."""

import asyncio
import logging
import math
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions
from telegram.error import BadRequest, InvalidToken, TelegramError

from companion.channels.telegram.bot import Line, Unconfirmed, source_id
from companion.channels.telegram.drafts import Draft
from companion.channels.telegram.formatting import Piece, to_pieces
from companion.core.errors import Problem
from companion.core.texts import Cause, Texts
from companion.jobs.kind import NotNow
from companion.jobs.outbox import Button, Said, Send
from companion.llm.gateway import Show
from companion.voice.audio import Note
from companion.voice.script import Script
from companion.voice.speaker import Speaker

log = logging.getLogger(__name__)

MAX_BUTTON_BYTES = 64
MANY_BUTTONS = 12  # More go three to a row.

# A preview would have Telegram fetch whatever address a model wrote.
_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)


class TelegramChat:
    name = "telegram"

    def __init__(self, bot: Bot, chat_id: int, speaker: Speaker, texts: Texts) -> None:
        self._bot = bot
        self._chat_id = chat_id
        self._speaker = speaker
        self._texts = texts
        self._has_explained = False
        self._line, self._file_line, self._post_line = Line(bot), Line(bot), Line(bot)

    def draft(self, turn_id: int, *, is_spoken: bool = False) -> AbstractAsyncContextManager[Show]:
        return Draft(self._bot, self._chat_id, turn_id, self._speaker if is_spoken else None).open()

    async def fetch(self, file_id: str) -> bytes:
        try:
            async with self._file_line.request():
                file = await self._bot.get_file(file_id)
                try:
                    return bytes(await file.download_as_bytearray())
                except InvalidToken:  # What the library makes of any 404.
                    raise Problem(Cause("telegram_file_gone")) from None
        except Unconfirmed as problem:  # Asking twice does no harm.
            raise (problem if self._file_line.is_hopeless else NotNow(str(problem))) from None

    def release(self, file_id: str) -> None:
        """Telegram keeps it."""

    def sends(self, said: Said) -> list[Send]:
        if any(len(button.command.encode()) > MAX_BUTTON_BYTES for button in said.buttons):
            said = replace(said, text=said.spelled_out(), is_notice=False, buttons=())
        pieces = to_pieces(said.text, markdown=not said.is_notice)
        if said.pressed and said.in_place and len(pieces) == 1:
            return [partial(self._replace, int(said.pressed), pieces[0], said.buttons)]
        texts: list[Send] = [partial(self._send, p, said.buttons if p is pieces[-1] else ()) for p in pieces]
        if said.is_spoken and (script := self._speaker.script(said.text)).sentences:
            if script.needs_text:
                return [*texts, partial(self._speak, script, instead=[])]
            return [partial(self._speak, script, instead=texts)]
        return [
            *([partial(self._remove_buttons, int(said.pressed))] if said.pressed else []),
            *([partial(self._send_picture, Path(said.picture))] if said.picture else []),
            *texts,
        ]

    async def post(self, markdown: str, post_id: str | None) -> str:
        piece = to_pieces(markdown)[0]
        async with self._post_line.request():
            if post_id and await self._edit(int(post_id), piece):
                return post_id
            sent = await self._bot.send_message(
                self._chat_id, piece.text, entities=piece.entities,
                link_preview_options=_NO_PREVIEW, disable_notification=True,
            )  # fmt: skip
            return str(sent.message_id)

    async def _speak(self, script: Script, instead: Sequence[Send]) -> str | None:
        try:
            note = await self._record(script)
            async with self._line.request():
                seconds = timedelta(seconds=math.ceil(note.seconds))
                return source_id(
                    await self._bot.send_voice(self._chat_id, note.ogg, seconds, filename="reply.ogg")
                )
        except NotNow:
            raise
        except Problem as problem:
            log.warning("A reply goes as text: %s", problem)
            for send in instead:
                await send()
            if not (self._has_explained or isinstance(problem, Unconfirmed)):
                self._has_explained = True
                with suppress(TelegramError):
                    await self._bot.send_message(self._chat_id, self._texts("voice_failed", cause=problem))
        return None

    async def _record(self, script: Script) -> Note:
        try:
            async with self.draft(0, is_spoken=True):
                return await self._speaker.speak_in_time(script)
        except NotNow as problem:  # The reply does not wait for a speech server.
            raise Problem(str(problem)) from None

    async def _remove_buttons(self, message_id: int) -> None:
        with suppress(TelegramError):
            await self._bot.edit_message_reply_markup(self._chat_id, message_id)

    async def _send_picture(self, file: Path) -> None:
        with suppress(FileNotFoundError):  # Forgetting deletes charts.
            picture = await asyncio.to_thread(file.read_bytes)
            async with self._line.request():
                await self._bot.send_photo(self._chat_id, picture)

    async def _replace(self, message_id: int, piece: Piece, buttons: Sequence[Button]) -> None:
        async with self._line.request():
            if not await self._edit(message_id, piece, buttons):
                await self._send(piece, buttons)

    async def _edit(self, message_id: int, piece: Piece, buttons: Sequence[Button] = ()) -> bool:
        """False if it cannot be done: the user may have deleted the message."""
        try:
            await self._bot.edit_message_text(
                piece.text, self._chat_id, message_id, entities=piece.entities,
                link_preview_options=_NO_PREVIEW, reply_markup=_keyboard(buttons),
            )  # fmt: skip
        except BadRequest as error:
            return "not modified" in error.message
        return True

    async def _send(self, piece: Piece, buttons: Sequence[Button]) -> None:
        send = partial(
            self._bot.send_message,
            self._chat_id,
            piece.text,
            link_preview_options=_NO_PREVIEW,
            reply_markup=_keyboard(buttons),
        )
        async with self._line.request():
            try:
                await send(entities=piece.entities)
            except BadRequest:
                if not piece.entities:
                    raise
                await send()


def _keyboard(buttons: Sequence[Button]) -> InlineKeyboardMarkup | None:
    rows: list[list[InlineKeyboardButton]] = []
    for button in buttons:
        if not rows or button.starts_row or len(rows[-1]) == (3 if len(buttons) > MANY_BUTTONS else 2):
            rows.append([])
        rows[-1].append(InlineKeyboardButton(button.label, callback_data=button.command))
    return InlineKeyboardMarkup(rows) if rows else None
