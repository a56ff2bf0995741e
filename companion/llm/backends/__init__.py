"""The engines behind the gateway. Each takes text that is already scrubbed and fitted."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from companion.core.config import ModelSpec
from companion.llm.prompt import Answer, Request, Usage

Progress = Callable[[], None]  # Call it on each sign of life: it shows the text and renews the deadline.


class Backend(ABC):
    def __init__(self, spec: ModelSpec, *, window: int, patience: float) -> None:
        self.spec = spec
        self.window = spec.context or window
        self.patience = spec.timeout or patience  # Seconds of silence before the call is given up.
        self.has_tools = spec.tools
        self.is_small = bool(spec.small)  # It is asked for less, and code checks more of its work.
        self.has_vision = spec.engine != "embedded" and spec.vision is not False
        self.takes_late_system = False
        # Some chat templates open `<think>` themselves, so the reasoning arrives with no warning.
        # Once a model has done that, its text is held back until the closing tag.
        self.thinks_unannounced = False

    @property
    def answer_tokens(self) -> int:
        return min(self.window // 4, 4096)

    @abstractmethod
    async def prepare(self) -> None:
        """Import, load or connect. Quick after the first time."""

    @abstractmethod
    async def generate(self, request: Request, answer: Answer, progress: Progress) -> None:
        """Stream into `answer`. Raises one of the errors of `companion.llm.errors`."""

    async def warm(self, request: Request) -> None:  # noqa: B027
        """Read a prompt's start ahead of time, where that is free."""

    def cost(self, usage: Usage) -> float | None:
        return 0.0
