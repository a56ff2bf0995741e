"""Builds the driver's prompt: what never changes first, what belongs to this moment last."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from zoneinfo import ZoneInfo

from companion.agent.feature import Layer, Moment
from companion.agent.prompts import Prompts
from companion.chat.turns import Turns
from companion.core.clock import Clock, spell_duration
from companion.core.messages import Message, Origin
from companion.llm.identifiers import clip
from companion.llm.prompt import Part

LATE = timedelta(minutes=2)
CHARS_PER_TOKEN = 3


class Context:
    def __init__(
        self, turns: Turns, prompts: Prompts, layers: Sequence[Layer], clock: Clock, zone: ZoneInfo
    ) -> None:
        self._turns = turns
        self._prompts = prompts
        self._layers = layers
        self._clock = clock
        self._zone = zone

    def start(self, history_tokens: int) -> tuple[Part, ...]:
        """The part of the next prompt that is known before its message."""
        return self._start(self._turns.history(), history_tokens)

    def prompt(self, asked: Sequence[Message], history_tokens: int) -> tuple[Part, ...]:
        history = self._turns.history()
        moment = Moment("\n".join(message.text for message in asked), {m.id for m in (*history, *asked)})
        now = self._clock()
        lines = [self._prompts.text("layers/time", now=f"{now.astimezone(self._zone):%A %d %B %Y, %H:%M}")]
        if history and (gap := now - max(message.time for message in history)) > LATE:
            lines.append(self._prompts.text("layers/elapsed", elapsed=spell_duration(gap)))
        notes = "\n".join([*lines, *self._filled(moment, steady=False)])
        newest = Part("user", "\n".join(map(self._new, asked)))
        return (*self._start(history, history_tokens), Part("system", notes), newest)

    def _start(self, history: Sequence[Message], tokens: int) -> tuple[Part, ...]:
        system = "\n\n".join([self._prompts.text("driver"), *self._filled(Moment("", ()), steady=True)])
        parts = (
            Part(
                "assistant" if m.origin == Origin.COMPANION else "user",
                self._text(m, tokens * CHARS_PER_TOKEN),
            )
            for m in history
        )
        return (Part("system", system), *parts)

    def _filled(self, moment: Moment, *, steady: bool) -> Iterable[str]:
        for layer in self._layers:
            if layer.steady == steady and (text := layer.text(moment)):
                yield self._prompts.text(f"layers/{layer.name}", text=text)

    def _new(self, message: Message) -> str:
        text = self._text(message, len(message.text))
        if self._clock() - message.time <= LATE:
            return text
        return self._prompts.text(
            "layers/late", sent=f"{message.time.astimezone(self._zone):%a %d %b, %H:%M}", text=text
        )

    def _text(self, message: Message, chars: int) -> str:
        text = clip(message.text, chars)
        return self._prompts.text("layers/outside", text=text) if message.origin == Origin.OUTSIDE else text
