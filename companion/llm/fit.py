"""Makes a prompt fit a model: into its window, and without tools where it has none."""

import json
from collections.abc import Sequence
from dataclasses import replace

from companion.llm.prompt import Part, Request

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
    while excess > 0 and len(turns := [i for i, part in enumerate(parts) if part.role == "user"]) > 1:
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


def _size(part: Part) -> int:
    return _PART_OVERHEAD + estimate_tokens(part.text + "".join(call.arguments for call in part.calls))
