"""Tells the phrases that give a sentence's time from those that belong to its errand."""

from dataclasses import replace
from typing import Literal

from companion.agenda.times.doubts import has_loose_ends
from companion.agenda.times.errand import errand, hint_in, repetition_in
from companion.agenda.times.grammar import FORMS
from companion.agenda.times.grammar.phrases import Phrase, phrases_in
from companion.agenda.times.notation import PLAIN
from companion.agenda.times.parts import Parts
from companion.agenda.times.runs import BOUNDS, Run, bounded, merged, runs_of, sifted
from companion.agenda.times.tokens import Line
from companion.agenda.times.unclear import Unclear

Purpose = Literal["time", "move", "day"]

_OF_THE_ERRAND = BOUNDS | {"for", "by", "about", "of"}  # A cake for Friday.
_MOST_BORROWED = 3  # A question has no room for more.
_OF_AN_EVENT = {"about", "that", "subject"}  # About the dentist at 4pm.


class Sentence:
    def __init__(self, text: str, purpose: Purpose) -> None:
        self.line, self._purpose = Line(text), purpose
        forms = [form for form in FORMS if purpose == "move" or not form.is_for_moving]
        phrases = phrases_in(self.line.glosses, forms)
        if self.line.language == "ar":  # The day always comes first.
            phrases = (phrase._replace(parts=replace(phrase.parts, may_swap=False)) for phrase in phrases)
        sure, self._unsure = sifted(self.line, phrases)
        self._repetitions = [phrase.parts for phrase in sure if phrase.parts.repeats]
        self._sure = [phrase for phrase in sure if self._is_wanted(phrase.parts)]
        self._runs = runs_of(self.line, self._sure, repeats=bool(self._repetitions))
        self._attached = self._attached_run()
        self._is_settled = bool(self._attached and self._merged([self._attached]).is_exact)
        self._chosen: list[Run] = []
        self._borrowed: list[Parts] = []  # What the errand's own time might add.
        self._is_torn = False
        self._choose()

    @property
    def rest(self) -> str:
        return errand(self.line, self._chosen, has_lead=self._purpose != "day")

    @property
    def repeats(self) -> str:
        return repetition_in(self.line, self._chosen) if self._repetitions else ""

    def readings(self) -> list[Parts]:
        """Empty if no time is given. There are several if the words could be meant in several ways."""
        parts = self._merged(self._chosen)
        taken = [phrase for run in self._chosen for phrase in run]
        if has_loose_ends(self.line, parts, self._sure, taken, days_only=self._purpose == "day"):
            raise Unclear("vague")
        if not taken:
            return []
        if any(self._would_matter(phrase, parts) for phrase in self._unsure):
            raise Unclear("vague")
        if self._is_torn:
            raise Unclear("conflict")
        readings = [parts, *(parts + borrowed for borrowed in self._borrowed[:_MOST_BORROWED])]
        hint, is_decisive = hint_in(self.line, taken)
        hinted = [replace(reading, hint=hint) for reading in readings]
        return hinted if is_decisive or not hint else hinted + readings

    def _is_wanted(self, parts: Parts) -> bool:
        if parts.topic != "limit":
            return self._purpose != "day" or parts.topic not in ("clock", "zone")
        if parts.lasting and parts.lasting.seconds:  # Every day for 30 minutes is how long the walk takes.
            return any(other.every and other.every.seconds for other in self._repetitions)
        return bool(self._repetitions)

    def _attached_run(self) -> Run | None:
        """The one next to "remind me", or else the one that opens the sentence."""
        lead = -1 if self.line.lead is None else self.line.lead
        fillers = {"for", "comma", "please", "from", "by"}
        after = (
            run for run in self._runs if run[0].start > lead and self._only(fillers, lead + 1, run[0].start)
        )
        before = (run for run in self._runs if run[-1].end <= lead and self._only(fillers, run[-1].end, lead))
        return next(after, None) or next(before, None)

    def _only(self, glosses: set[str], start: int, end: int) -> bool:
        return glosses.issuperset(self.line.glosses[start:end])

    def _choose(self) -> None:
        """Takes the attached run, and then whichever others add to it."""
        mine = Parts()
        for run in sorted(self._runs, key=lambda run: (run is not self._attached, self._is_errands(run))):
            theirs = self._merged([run])
            if not self._chosen or self._completes(mine, theirs, run):
                self._chosen.append(run)
                mine += theirs
            elif theirs.repeats or theirs.zone or any(phrase.parts.topic == "limit" for phrase in run):
                self._is_torn = True
            else:
                self._leave(mine, theirs, run)
        self._chosen.sort()

    def _completes(self, mine: Parts, theirs: Parts, run: Run) -> bool:
        if mine.repeats and self.line[run[0].start - 1] in ("from", "until"):
            return True
        if self._is_errands(run) and not (theirs.repeats or run[0].parts.topic == "limit"):
            return False
        return not _overlap(mine, theirs) and (theirs.repeats or not self._is_events(run))

    def _leave(self, mine: Parts, theirs: Parts, run: Run) -> None:
        """Leaves a run to the errand, noting what it could have changed."""
        is_errands = self._is_errands(run)
        if not self._attached and not is_errands and _overlap(mine, theirs):
            self._is_torn = True
        elif theirs.period and (mine.weekdays or mine.days) and not is_errands:
            self._is_torn = True  # On Friday, call her next week.
        elif (is_errands and self._attached) or (mine.delay and mine.delay.seconds):
            return
        elif not (mine.has_day or mine.repeats) and theirs.has_day:
            self._borrowed.append(replace(theirs, hours=(), dayparts=()))
        elif not (mine.is_exact or mine.dayparts or theirs.has_day):
            self._borrowed.append(theirs)

    def _is_errands(self, run: Run) -> bool:
        return run is not self._attached and self.line[run[0].start - 1] in _OF_THE_ERRAND

    def _is_events(self, run: Run) -> bool:
        """Whether it is told apart from the request: before "remind me", or after "about"."""
        if not self._attached:
            return False
        if run[0].start < self._attached[0].start:
            return not set(PLAIN).isdisjoint(self.line.glosses[: self._attached[0].start])
        return not _OF_AN_EVENT.isdisjoint(self.line.glosses[self._attached[-1].end : run[0].start])

    def _would_matter(self, phrase: Phrase, parts: Parts) -> bool:
        """Whether the time would be another, if this were a time after all."""
        match phrase.parts.topic:
            case "clock":
                return self._purpose != "day" and not (parts.is_exact or parts.dayparts)
            case "repeat":
                return not parts.repeats
        is_apart = self.line[phrase.start - 1] in ("my", "the", "a") or bool(phrase.parts.delay)
        return not (parts.has_day or parts.repeats or (is_apart and self._is_settled))

    def _merged(self, runs: list[Run]) -> Parts:
        parts = merged(self.line, runs, repeats=bool(self._repetitions))
        is_bound = any(bound for run in runs for bound, _ in bounded(self.line, run))
        if is_bound and not self._repetitions and self._purpose == "time":
            parts += Parts(trouble="vague")  # "Until Friday", of something that happens once.
        return parts


def _overlap(mine: Parts, theirs: Parts) -> bool:
    """Whether both give the same thing, so that they cannot be halves of one time."""
    both = mine, theirs
    return (
        all(parts.has_day for parts in both)
        or all(parts.hours or parts.window for parts in both)
        or all(parts.dayparts for parts in both)
        or all(parts.repeats for parts in both)
        or any(parts.delay and parts.delay.seconds for parts in both)
    )
