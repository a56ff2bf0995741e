"""The agent that answers."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from companion.agent.agent import Agent, Limits
from companion.agent.loop import Loop
from companion.agent.prompts import Prompts
from companion.agent.steps import Steps
from companion.chat.context import Context
from companion.core.config import Config
from companion.core.messages import Message
from companion.llm.gateway import Model, Show

DRIVER = Agent("driver", "driver", str, background=False)
WRITER = Agent("reply", "reply", str, background=False, limits=Limits(rounds=0))


class Driver:
    def __init__(self, loop: Loop, model: Model, context: Context, prompts: Prompts, config: Config) -> None:
        self._loop = loop
        self._model = model
        self._context = context
        self._prompts = prompts
        self._history_tokens = config.chat.history_tokens
        self._delegates = config.models.reply is not None

    @property
    def history_tokens(self) -> int:
        """A small window usually means a slow machine too, so it gets little history."""
        return min(self._history_tokens, self._model.window("driver") // 5)

    async def warm(self) -> None:
        start = await asyncio.to_thread(self._context.start, self.history_tokens)
        await self._model.warm("driver", start)
        if self._delegates:
            await self._model.warm("reply", start)

    async def answer(self, asked: Sequence[Message], steps: Steps, show: Show) -> str:
        turn_id = asked[0].id
        prompt = await asyncio.to_thread(self._context.prompt, asked, self.history_tokens)
        if not self._delegates:
            return await self._loop.run(DRIVER, turn_id, prompt, steps, show)
        brief = await asyncio.to_thread(self._prompts.text, "delegate")
        await self._loop.run(DRIVER, turn_id, (replace(prompt[0], text=brief), *prompt[1:]), steps)
        return await self._loop.run(WRITER, turn_id, prompt, steps, show)
