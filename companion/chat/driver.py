"""The agent that answers."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace

import regex

from companion.agent.agent import Agent, Limits
from companion.agent.feature import Censor, Feature
from companion.agent.loop import Loop
from companion.agent.prompts import Prompts
from companion.agent.steps import Steps
from companion.agent.tool import Toolbox
from companion.chat.context import Assembly, Context
from companion.core.config import Config
from companion.core.errors import Problem
from companion.core.messages import Message
from companion.core.texts import paragraphs
from companion.llm.fit import estimate_tokens
from companion.llm.gateway import Model, Show
from companion.llm.streaming import before
from companion.memory.words import sentences

DRIVER = Agent("driver", "driver", str, background=False)
WRITER = Agent("reply", "reply", str, background=False, limits=Limits(rounds=0))


def history_budget(model: Model, config: Config) -> int:
    """A small window usually means a slow machine too, so it gets little history."""
    return min(config.chat.history_tokens, model.window("driver") // 5)


class Driver:
    def __init__(
        self,
        loop: Loop,
        model: Model,
        context: Context,
        prompts: Prompts,
        config: Config,
        features: Feature,
    ) -> None:
        self._loop = loop
        self._model = model
        self._context = context
        self._prompts = prompts
        self._config = config
        self._features = features
        self._any_mark = regex.compile("|".join(regex.escape(mark.token) for mark in features.marks) or "\0")
        self._delegates = config.models.reply is not None

    async def warm(self) -> None:
        start = (await asyncio.to_thread(self._assemble, ())).start
        await self._model.warm("driver", start)
        if self._delegates:
            await self._model.warm("reply", start)

    def shape(self, asked: Sequence[Message], toolbox: Toolbox) -> dict[str, int]:
        """The estimated tokens of each layer of the prompt that these messages would get."""
        tools = estimate_tokens(json.dumps(toolbox.specs(()))) if self._model.has_tools("driver") else 0
        return {"tools": tools} | self._assemble(asked).sizes()

    def _assemble(self, asked: Sequence[Message], aside: Sequence[Message] = ()) -> Assembly:
        return self._context.assemble(asked, history_budget(self._model, self._config), aside)

    async def answer(
        self, asked: Sequence[Message], steps: Steps, show: Show, aside: Sequence[Message] = ()
    ) -> str:
        def prepare() -> tuple[Assembly, list[Censor]]:
            assembly = self._assemble(asked, aside)
            return assembly, [censor for guard in self._features.guards if (censor := guard(assembly.moment))]

        await self._model.is_small("driver")  # Layers depend on it.
        assembly, censors = await asyncio.to_thread(prepare)
        shown = None if censors else lambda text: show(before(self._any_mark, text))
        written = await self._write(asked[0].id, assembly, steps, shown)
        kept = (s for s in sentences(self._any_mark.sub("", written)) if not any(cut(s) for cut in censors))
        added = [
            await asyncio.to_thread(mark.ending, assembly.moment, mark.token in written)
            for mark in self._features.marks
        ]
        if not (reply := paragraphs("".join(kept).strip(), *added)):
            raise Problem("the model's answer was not fit to send.")
        return reply

    async def _write(self, turn_id: int, assembly: Assembly, steps: Steps, show: Show | None) -> str:
        prompt, context = assembly.parts, {"asked": assembly.moment.text, "notes": assembly.found}
        if not self._delegates:
            return await self._loop.run(DRIVER, turn_id, prompt, steps, show, context)
        brief = await asyncio.to_thread(self._prompts.text, "delegate")
        await self._loop.run(
            DRIVER, turn_id, (replace(prompt[0], text=brief), *prompt[1:]), steps, context=context
        )
        return await self._loop.run(WRITER, turn_id, prompt, steps, show)
