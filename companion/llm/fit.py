"""Makes a prompt fit a model: into its window, and into the roles that it accepts."""

import json
from collections.abc import Sequence
from dataclasses import replace

from companion.llm.prompt import Part, Request

CHARS_PER_TOKEN = 3  # For clipping a text to a budget.
IMAGE_TOKENS = 1000
_PART_OVERHEAD = 5
_OMITTED = "\n[…]\n"


def estimate_tokens(text: str) -> int:
    """Errs high, since no one tokenizer serves every model: digits and other scripts cost the most."""
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return int(len(text) / 3.6 + extra_bytes * 0.7 + sum(map(text.count, "0123456789")) * 0.7) + 1


def size(request: Request) -> int:
    tools = estimate_tokens(json.dumps(request.tools)) if request.tools else 0
    return tools + sum(map(_size, request.parts))


def fit(request: Request, tokens: int) -> Request:
    """Drop the oldest whole turns; if that is not enough, cut the middle out of the longest parts."""
    parts = list(request.parts)
    excess = size(request) - tokens
    while excess > 0 and len(turns := _turn_starts(parts)) > 1:
        excess -= sum(map(_size, parts[turns[0] : turns[1]]))
        del parts[turns[0] : turns[1]]
    while excess > 0:
        index = max(range(len(parts)), key=lambda i: len(parts[i].text))
        long = parts[index]
        if len(long.text) < 100:
            break
        keep = int(len(long.text) * min(0.9, max(0.5, 1 - excess / _size(long))) / 2) - len(_OMITTED)
        parts[index] = replace(long, text=long.text[:keep] + _OMITTED + long.text[-keep:])
        excess -= _size(long) - _size(parts[index])
    return replace(request, parts=tuple(parts))


def without_tools(parts: Sequence[Part]) -> tuple[Part, ...]:
    """Tool results become notes under the user's message, which any model can read."""
    plain: list[Part] = []
    for part in parts:
        if part.role == "tool":
            note = f"\n\n[{part.calls[0].name} {part.calls[0].arguments}]\n{part.text}"
            plain[-1] = replace(plain[-1], text=plain[-1].text + note)
        elif not part.calls:
            plain.append(part)
    return tuple(plain)


def without_late_system(parts: Sequence[Part]) -> tuple[Part, ...]:
    """Notes for one turn join its message. Moved to the top, as providers would, they break the cache."""
    return (
        parts[0],
        *(Part("user", f"[{part.text}]\n") if part.role == "system" else part for part in parts[1:]),
    )


def alternating(parts: Sequence[Part]) -> tuple[Part, ...]:
    """Many chat templates reject two messages in a row from one side."""
    merged = [parts[0]]
    for part in parts[1:]:
        if part.role == merged[-1].role and not part.calls:
            merged[-1] = replace(merged[-1], text=f"{merged[-1].text}\n{part.text}", images=part.images)
        else:
            merged.append(part)
    return tuple(merged)


def _turn_starts(parts: Sequence[Part]) -> list[int]:
    asks = (i for i, part in enumerate(parts) if part.role == "user")
    return [i - 1 if i > 1 and parts[i - 1].role == "system" else i for i in asks]


def _size(part: Part) -> int:
    text = part.text + "".join(call.arguments for call in part.calls)
    return _PART_OVERHEAD + estimate_tokens(text) + IMAGE_TOKENS * len(part.images)
