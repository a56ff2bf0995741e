"""One private Telegram chat, as a channel."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions
from telegram.constants import ChatAction
from telegram.error import BadRequest, RetryAfter, TelegramError

from companion.channels.telegram.bot import explained, retry_wait
from companion.channels.telegram.formatting import Piece, to_pieces
from companion.jobs.outbox import Button, Said, Send
from companion.llm.gateway import Show

log = logging.getLogger(__name__)

DRAFT_SECONDS = 0.5  # Between drafts, after the first.
TYPING_AFTER_SECONDS = 0.6  # A reply that starts sooner needs no sign of life before it.
TYPING_SECONDS = 4.5
LAST_DRAFT_SECONDS = 2
MANY_BUTTONS = 12  # More go three to a row.

# A preview would have Telegram fetch whatever address a model wrote.
_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)


class TelegramChat:
    name = "telegram"

    def __init__(self, bot: Bot, chat_id: int) -> None:
        self._bot = bot
        self._chat_id = chat_id

    @asynccontextmanager
    async def draft(self, turn_id: int) -> AsyncIterator[Show]:
        latest, changed, sending = "", asyncio.Event(), asyncio.Lock()

        def show(text: str) -> None:
            nonlocal latest
            if text.strip() and text != latest:
                latest = text
                changed.set()

        async def keep_typing() -> None:
            await asyncio.sleep(TYPING_AFTER_SECONDS)
            while not latest:
                with suppress(TelegramError):
                    await self._bot.send_chat_action(self._chat_id, ChatAction.TYPING)
                await asyncio.sleep(TYPING_SECONDS)

        async def keep_drafting() -> None:
            while await changed.wait():
                changed.clear()
                async with sending:
                    pause = await self._send_draft(turn_id, to_pieces(latest)[-1])
                await asyncio.sleep(pause)

        tasks = [asyncio.create_task(keep_typing()), asyncio.create_task(keep_drafting())]
        try:
            yield show
            # A draft that arrived after the reply would linger below it.
            with suppress(TimeoutError):
                await asyncio.wait_for(sending.acquire(), LAST_DRAFT_SECONDS)
        finally:
            for task in tasks:
                task.cancel()

    def sends(self, said: Said) -> list[Send]:
        pieces = to_pieces(said.text, markdown=not said.is_notice)
        if said.pressed and said.in_place and len(pieces) == 1:
            return [partial(self._replace, int(said.pressed), pieces[0], said.buttons)]
        return [
            *([partial(self._remove_buttons, int(said.pressed))] if said.pressed else []),
            *([partial(self._send_picture, Path(said.picture))] if said.picture else []),
            *(partial(self._send, piece, said.buttons if piece is pieces[-1] else ()) for piece in pieces),
        ]

    async def _remove_buttons(self, message_id: int) -> None:
        with suppress(TelegramError):
            await self._bot.edit_message_reply_markup(self._chat_id, message_id)

    async def _send_picture(self, file: Path) -> None:
        with suppress(FileNotFoundError), explained():  # Forgetting deletes charts.
            await self._bot.send_photo(self._chat_id, await asyncio.to_thread(file.read_bytes))

    async def _replace(self, message_id: int, piece: Piece, buttons: Sequence[Button]) -> None:
        with explained():
            try:
                await self._bot.edit_message_text(
                    piece.text, self._chat_id, message_id, entities=piece.entities,
                    link_preview_options=_NO_PREVIEW, reply_markup=_keyboard(buttons),
                )  # fmt: skip
            except BadRequest as error:
                if "not modified" not in error.message:  # The user may have deleted it.
                    await self._send(piece, buttons)

    async def _send_draft(self, turn_id: int, piece: Piece) -> float:
        """Returns how long to wait before the next."""
        try:
            await self._bot.send_message_draft(self._chat_id, turn_id, piece.text, entities=piece.entities)
        except RetryAfter as error:
            return retry_wait(error).total_seconds()
        except TelegramError as error:
            log.debug("A draft was not shown: %s", error)
        return DRAFT_SECONDS

    async def _send(self, piece: Piece, buttons: Sequence[Button]) -> None:
        send = partial(
            self._bot.send_message,
            self._chat_id,
            piece.text,
            link_preview_options=_NO_PREVIEW,
            reply_markup=_keyboard(buttons),
        )
        with explained():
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
