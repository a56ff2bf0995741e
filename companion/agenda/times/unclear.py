"""The question that takes the place of a guess."""

from typing import Literal

from companion.agenda.times.when import When

Reason = Literal["no_time", "which", "past", "impossible", "conflict", "vague"]


class Unclear(Exception):
    """The text does not settle on one time. With "which" there are always choices."""

    def __init__(self, reason: Reason, choices: tuple[When, ...] = (), rest: str = "") -> None:
        super().__init__(reason)
        self.reason: Reason = reason
        self.choices = choices
        self.rest = rest
