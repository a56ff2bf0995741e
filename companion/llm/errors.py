"""The ways a model call fails."""

from companion.core.errors import Problem
from companion.core.texts import Cause
from companion.jobs.kind import NotNow


class ModelUnavailable(NotNow):
    """No model answered, or the day's budget is spent. The same request may work later."""


class ModelRefused(Problem):
    """The provider turned down this request, and would again."""


class PromptTooLong(ModelRefused):
    """The model's window is smaller than was assumed."""


class CannotSee(ModelRefused):
    def __init__(self, model: str) -> None:
        super().__init__(Cause("cannot_see", model=model))
