"""Decides how much of a model's text, finished or still arriving, is fit to show."""

import regex

_TAG = r"(?:think|thinking|reasoning)"
_OPENING = regex.compile(rf"<{_TAG}>", regex.IGNORECASE)
_CLOSING = regex.compile(rf"</{_TAG}>", regex.IGNORECASE)
_THOUGHT = regex.compile(rf"<{_TAG}>.*?(?:</{_TAG}>|\Z)", regex.IGNORECASE | regex.DOTALL)
_ANY_TAG = regex.compile(rf"</?{_TAG}>", regex.IGNORECASE)


def before(pattern: regex.Pattern[str], text: str) -> str:
    """The text up to where the pattern matches, or still could once more arrives."""
    found = pattern.search(text, partial=True)
    return text[: found.start()] if found else text


def without_thoughts(text: str, *, finished: bool = True) -> str:
    """Drop reasoning tags and what they enclose, also where the opening or the closing one is missing."""
    text = _CLOSING.split(_THOUGHT.sub("", text))[-1]
    return text.strip() if finished else before(_ANY_TAG, text).lstrip()


def has_closed_thought(text: str) -> bool:
    return bool(_CLOSING.search(text))


def has_unopened_thought(text: str) -> bool:
    return has_closed_thought(text) and not _OPENING.search(text)
