"""The tool calls of a run and their results, kept so that a run can resume without repeating them."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from companion.agent.agent import Limits
from companion.agent.answers import describe, json_objects
from companion.agent.tool import Effect, Toolbox, load_tools
from companion.core.db import Database
from companion.core.errors import Problem
from companion.jobs.outbox import Said
from companion.llm.identifiers import clip
from companion.llm.prompt import Part, ToolCall

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
    """A call is kept only with its result, so no crash or cut can leave one without the other."""

    round: int
    call: ToolCall
    result: str = ""
    reasoning: dict[str, Any] = field(default_factory=dict)
    is_receipt: bool = False  # The tool returned a `Said`, which the user has been sent.


@dataclass
class Steps:
    toolbox: Toolbox = field(default_factory=Toolbox)
    taken: list[Step] = field(default_factory=list)
    save: Callable[[list[Step]], None] = lambda _: None
    tell: Callable[[Said], object] = lambda _: None  # Runs in the transaction of the tool that wrote it.
    cued: Sequence[str] = ()  # The groups that are loaded from the start.
    may_write: bool = True

    @property
    def has_receipt(self) -> bool:
        return any(step.is_receipt for step in self.taken)

    @property
    def rounds(self) -> int:
        return self.taken[-1].round + 1 if self.taken else 0

    def offered(self) -> tuple[dict[str, Any], ...]:
        loads = (step.call.arguments for step in self.taken if step.call.name == load_tools.name)
        loaded = (str(found.get("group")) for text in loads for found in json_objects(text))
        return self.toolbox.specs([*self.cued, *loaded])

    def parts(self) -> Iterator[Part]:
        for _, grouped in groupby(self.taken, key=lambda step: step.round):
            steps = list(grouped)
            yield Part("assistant", "", tuple(step.call for step in steps), steps[0].reasoning)
            yield from (Part("tool", step.result, (step.call,)) for step in steps)

    async def take(self, db: Database, wanted: Sequence[Step], limits: Limits) -> None:
        """Make one round of calls, side by side."""

        def keep(step: Step, result: object) -> None:
            # Providers reject a history that holds broken JSON, even their own.
            call = step.call if _is_object(step.call.arguments) else replace(step.call, arguments="{}")
            said = result if isinstance(result, Said) else None
            text = f"The user has been shown: {said.text}" if said else str(result)
            done = replace(step, call=call, result=clip(text, limits.result_chars), is_receipt=bool(said))
            with db.write():
                if said:
                    self.tell(said)
                self.save([*self.taken, done])
                self.taken.append(done)

        def write(step: Step, call: Callable[[], object]) -> None:
            with db.write():
                same = (
                    s
                    for s in self.taken
                    if (s.call.name, s.call.arguments) == (step.call.name, step.call.arguments)
                )
                earlier = next(same, None)
                keep(step, earlier.result if earlier else call())

        async def make(step: Step) -> None:
            result: list[object] = []
            with _reported(step.call.name, result.append):
                tool = self.toolbox.find(step.call.name)
                call = tool.call(step.call.arguments)
                if tool.effect is Effect.WRITE:
                    if not self.may_write:
                        raise Problem(
                            "Outside text is in view, and the user has not asked for this in words."
                        )
                    return await asyncio.to_thread(write, step, call)
                async with asyncio.timeout(limits.tool_seconds):
                    value = await asyncio.to_thread(call)
                    result.append(await value if inspect.isawaitable(value) else value)
            return await asyncio.to_thread(keep, step, result[0])

        await asyncio.gather(*map(make, wanted))


def _is_object(text: str) -> bool:
    try:
        return isinstance(from_json(text), dict)
    except ValueError:
        return False


@contextmanager
def _reported(name: str, report: Callable[[str], None]) -> Iterator[None]:
    """A tool's failure goes back to the model, which can try again or say so."""
    try:
        yield
    except ValidationError as error:
        report(f"Error: wrong arguments: {describe(error)}.")
    except TimeoutError:
        report("Error: the tool took too long.")
    except Problem as problem:
        report(f"Error: {problem}")
    except Exception:
        log.exception("The tool %s failed", name)
        report("Error: the tool failed.")
