"""Takes a sentence's own words apart again: those of the errand, and those of the repetition."""

import re
from collections.abc import Iterable

from companion.agenda.times.grammar.phrases import Phrase
from companion.agenda.times.notation import DAYPARTS
from companion.agenda.times.runs import BOUNDS, Run, bounded
from companion.agenda.times.tokens import Line

_OPENERS = {"to", "about", "that", "of", "comma", "dash", "stop", "please"}
_CLOSERS = {"comma", "dash", "stop", "please", "and"}
_PREPOSITIONS = BOUNDS | {"for", "by", "the"}
_HINTS = {"wake": "morning", "breakfast": "morning", "lunch": "midday", "dinner": "evening"} | {
    daypart: daypart for daypart in DAYPARTS
}


def errand(line: Line, runs: list[Run], *, has_lead: bool) -> str:
    """The text without these runs, the request and the small words that held them."""
    gone: set[int] = set()

    def strip(places: Iterable[int], glosses: Iterable[str]) -> None:
        for at in places:
            if at not in gone and line[at] not in glosses:
                return
            gone.add(at)

    for run in runs:
        gone.update(range(run[0].start, run[-1].end))
        strip(range(run[0].start - 1, -1, -1), _PREPOSITIONS)
    if has_lead and line.lead is not None and line[line.lead] == "lead":
        gone.add(line.lead)
        strip(range(line.lead, -1, -1), {"please"})
        strip(range(line.lead, len(line)), _OPENERS)
    if gone:
        strip(range(len(line)), _OPENERS if 0 in gone else {"please"})
        strip(reversed(range(len(line))), _CLOSERS)
    letters = list(line.text)
    for token in (line.tokens[at] for at in gone):
        letters[token.start : token.end] = " " * (token.end - token.start)
    return re.sub(r" (?=[,.!?،](?: |$))", "", " ".join("".join(letters).split()))


def repetition_in(line: Line, runs: list[Run]) -> str:
    """Without the time of day or the start."""
    said = []
    for bound, phrase in (pair for run in runs for pair in bounded(line, run)):
        parts = phrase.parts
        is_pattern = parts.topic in ("repeat", "limit") or parts.has_date or parts.weekdays or parts.window
        if bound == "until" or (is_pattern and not bound):
            is_joined = line[phrase.start - 1] in ("until", "to", "and")
            said.append(line.written(phrase.start - is_joined, phrase.end))
    return " ".join(said)


def hint_in(line: Line, taken: list[Phrase]) -> tuple[str, bool]:
    """The part of the day that the errand speaks of, and whether that settles an hour.

    "Dinner at 8" does. "At 8, book dinner" does not.
    """
    used = {at for phrase in taken for at in range(phrase.start, phrase.end)}
    places = [at for at in range(len(line)) if line[at] in _HINTS and at not in used]
    if not places:
        return "", False
    at = places[0]
    clock = next((phrase.start for phrase in taken if phrase.parts.hours), 0)
    is_its_time = at < clock and line[at - 1] not in ("for", "before") and "plan" not in line.glosses[:at]
    return _HINTS[line[at]], line[at] == "wake" or is_its_time
