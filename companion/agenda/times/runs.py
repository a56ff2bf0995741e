"""Gathers neighbouring phrases into runs, each of which speaks of one time."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from companion.agenda.times.grammar.phrases import Phrase
from companion.agenda.times.notation import PLAIN
from companion.agenda.times.parts import Parts
from companion.agenda.times.tokens import Line

Run = list[Phrase]

GLUE = frozenset({"comma", "dash", "and", "on", "at", "the", "of", "for", "by", "please"})
BOUNDS = frozenset({"from", "until", "to"})


def sifted(line: Line, phrases: Iterable[Phrase]) -> tuple[list[Phrase], list[Phrase]]:
    """Those that surely give a time, and those that may describe a thing: the Friday meeting."""
    sure: list[Phrase] = []
    unsure: list[Phrase] = []
    for phrase in _without_titles(line, list(phrases)):
        before, is_followed = line[phrase.start - 1], line[phrase.end] in PLAIN
        is_introduced = before == "lead" or bool(sure and sure[-1].end == phrase.start)
        if line[phrase.start] == "on":
            before = ""
        if before in ("the", "my", "a") and phrase.is_doubtful:
            continue  # The sun cream.
        if phrase.parts.dayparts == ("dusk",) and before in PLAIN and line[phrase.end] == "at":
            continue  # العشا is dinner too.
        if (
            phrase.parts.zone
            and before in (*PLAIN, "my")
            and len(line.written(phrase.start, phrase.end)) == 2
        ):
            continue  # Call PT.
        if before == "my" or (before in ("the", "a") and is_followed):
            unsure.append(phrase)
        else:
            (unsure if phrase.is_doubtful and is_followed and not is_introduced else sure).append(phrase)
    return sure, unsure


def _without_titles(line: Line, phrases: list[Phrase]) -> list[Phrase]:
    """Leaves out the likes of Friday Night Lights."""
    titles = [
        range(first.start, second.end)
        for first, second in pairwise(phrases)
        if second.parts.dayparts and first.start > 0 and second.end == first.start + 2
        if line[second.end] == "name" and line[first.start - 1] in PLAIN
        if line.written(first.start, second.end).istitle()
    ]
    inside = {at for title in titles for at in title}
    return [phrase for phrase in phrases if phrase.start not in inside]


def runs_of(line: Line, phrases: Iterable[Phrase], *, repeats: bool) -> list[Run]:
    glue = GLUE | BOUNDS if repeats else GLUE
    runs: list[Run] = []
    for phrase in phrases:
        if runs and glue.issuperset(line.glosses[runs[-1][-1].end : phrase.start]):
            runs[-1].append(phrase)
        else:
            runs.append([phrase])
    return runs


def bounded(line: Line, run: Run) -> Iterator[tuple[str, Phrase]]:
    """Each phrase of a repetition, after the bound that it gives: "start", "until" or neither."""
    is_elapsed = any(phrase.parts.every and phrase.parts.every.seconds for phrase in run)
    bound = ""
    for phrase in run:
        before = line[phrase.start - 1 - (line[phrase.start - 1] == "the")]
        is_day = phrase.parts.topic in ("day", "delay")
        if before == "until" or (before in ("to", "for", "dash") and bound == "start" and is_day):
            bound = "until"
        elif before == "from" and is_day:
            bound = "start"
        elif not is_day and not (is_elapsed and bound == "until" and phrase.parts.topic == "clock"):
            bound = ""
        yield bound, phrase


def merged(line: Line, runs: list[Run], *, repeats: bool) -> Parts:
    said = {"": Parts(), "start": Parts(), "until": Parts()}
    for run in runs:
        for bound, phrase in bounded(line, run):
            said[bound if repeats else ""] += phrase.parts
    start, until = (said[bound] if said[bound] != Parts() else None for bound in ("start", "until"))
    return replace(said[""], start=start, until=until)
