"""The errors that are shown to people."""


class Problem(Exception):
    """Something a person can put right. The message is one line: the cause, then the fix."""
