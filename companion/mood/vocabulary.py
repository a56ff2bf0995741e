"""The diary's two editable files: `mood/vocab.yaml` and `mood/task.yaml`."""

from collections.abc import Iterable
from datetime import time
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import Field, StringConstraints

from companion.core.config_file import validate
from companion.core.config_types import ClockTime, Section
from companion.core.files import Resources, read_text, read_yaml

NEUTRAL = 4

Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Words = Annotated[list[Word], Field(min_length=1)]


class Valence(Section):
    name: Word
    emoji: Word
    colour: str = Field(pattern=r"^#[0-9A-Fa-f]{6}$")


class Tiers(Section):
    unpleasant: Words
    neutral: Words
    pleasant: Words


class Vocabulary(Section):
    valences: list[Valence] = Field(min_length=7, max_length=7)
    labels: Tiers
    associations: Words

    @property
    def names(self) -> list[str]:
        return [valence.name for valence in self.valences]

    @property
    def all_labels(self) -> list[str]:
        return [*self.labels.unpleasant, *self.labels.neutral, *self.labels.pleasant]

    def valence(self, value: float) -> Valence:
        """The nearest. A tie goes away from neutral, whichever side it is on."""
        steps = int(abs(value - NEUTRAL) + 0.5)
        return self.valences[NEUTRAL - 1 + (steps if value > NEUTRAL else -steps)]

    def labels_for(self, valence: int) -> list[str]:
        if valence < NEUTRAL:
            return self.labels.unpleasant
        return self.labels.neutral if valence == NEUTRAL else [*self.labels.pleasant, *self.labels.neutral]


class Task(Section):
    enabled: bool = True
    at: ClockTime = time(21)


def load_vocabulary(resources: Resources) -> Vocabulary:
    file = resources.find("mood/vocab.yaml")
    return _parsed(file, read_text(file))


@lru_cache(16)
def _parsed(file: Path, _text: str) -> Vocabulary:
    """Every turn reads it, and parsing would take a third of the turn's own time."""
    return validate(Vocabulary, read_yaml(file), file)


def rollup_time(resources: Resources) -> time | None:
    file = resources.find("mood/task.yaml")
    task = validate(Task, read_yaml(file) or {}, file)
    return task.at if task.enabled else None


def spelled(given: Iterable[str], known: Iterable[str], *, keep_others: bool = False) -> list[str]:
    """Each word once, and as the vocabulary writes it."""
    spellings = {word.casefold(): word for word in known}
    typed = (" ".join(word.replace("_", " ").split()) for word in given)
    found = (spellings.get(word.casefold(), word if keep_others else "") for word in typed)
    return [word for word in dict.fromkeys(found) if word]
