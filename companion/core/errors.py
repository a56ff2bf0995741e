"""The errors that are shown to people."""


class Problem(Exception):
    """Something a person can put right. The message is one line: the cause, then the fix."""

    def __str__(self) -> str:
        """The message itself and no copy, since it may be a `Cause`."""
        return self.args[0] if self.args and isinstance(self.args[0], str) else super().__str__()
