"""What a Telegram chat shows while a reply is being written. Any of it may be lost."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from telegram import Bot
from telegram.constants import ChatAction
from telegram.error import RetryAfter, TelegramError

from companion.channels.telegram.bot import retry_wait
from companion.channels.telegram.formatting import to_pieces
from companion.llm.gateway import Show
from companion.voice.speaker import Speaker

log = logging.getLogger(__name__)

DRAFT_SECONDS = 0.5  # Between drafts, after the first.
SCRIPT_SECONDS = 0.05  # Between looks for a finished sentence.
ACTION_AFTER_SECONDS = 0.6  # A reply that starts sooner needs no sign of life before it.
ACTION_SECONDS = 4.5
LAST_DRAFT_SECONDS = 2


class Draft:
    def __init__(self, bot: Bot, chat_id: int, turn_id: int, speaker: Speaker | None) -> None:
        """With a speaker, it shows no text, and has each sentence spoken as soon as it is finished."""
        self._bot = bot
        self._chat_id = chat_id
        self._turn_id = turn_id
        self._speaker = speaker
        self._latest = ""
        self._changed = asyncio.Event()
        self._sending = asyncio.Lock()

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Show]:
        following = self._keep_speaking(self._speaker) if self._speaker else self._keep_drafting()
        tasks = [asyncio.create_task(self._keep_acting()), asyncio.create_task(following)]
        try:
            yield self._show
            # A draft that arrived after the reply would linger below it.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._sending.acquire(), LAST_DRAFT_SECONDS)
        finally:
            for task in tasks:
                task.cancel()

    def _show(self, text: str) -> None:
        if text.strip() and text != self._latest:
            self._latest = text
            self._changed.set()

    async def _keep_acting(self) -> None:
        await asyncio.sleep(0 if self._speaker else ACTION_AFTER_SECONDS)
        while self._speaker or not self._latest:
            with suppress(TelegramError):
                action = ChatAction.RECORD_VOICE if self._speaker else ChatAction.TYPING
                await self._bot.send_chat_action(self._chat_id, action)
            await asyncio.sleep(ACTION_SECONDS)

    async def _keep_speaking(self, speaker: Speaker) -> None:
        speaker.warm()
        while await self._changed.wait():
            self._changed.clear()
            speaker.begin((await asyncio.to_thread(speaker.script, self._latest)).sentences[:-1])
            await asyncio.sleep(SCRIPT_SECONDS)

    async def _keep_drafting(self) -> None:
        while await self._changed.wait():
            self._changed.clear()
            piece, pause = to_pieces(self._latest)[-1], DRAFT_SECONDS
            try:
                async with self._sending:
                    await self._bot.send_message_draft(
                        self._chat_id, self._turn_id, piece.text, entities=piece.entities,
                        api_kwargs={"can_stop": True},
                    )  # fmt: skip
            except RetryAfter as error:
                pause = retry_wait(error).total_seconds()
            except TelegramError as error:
                log.debug("A draft was not shown: %s", error)
            await asyncio.sleep(pause)
