"""Five numbers from 0 to 1. The model names a direction for each; code takes the step."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Literal

from companion.agent.agent import Output
from companion.core.config_file import validate
from companion.core.config_types import Section
from companion.core.files import Resources, read_text, read_yaml

MAX_STEP = 0.1
START = 0.5
LOW, HIGH = 0.35, 0.65

Traits = Mapping[str, float]
Direction = Literal["less", "same", "more"]


class Directions(Output):
    warmth: Direction
    directness: Direction
    humour: Direction
    initiative: Direction
    depth: Direction


class _Manner(Section):
    low: str
    high: str


class _Manners(Section):
    warmth: _Manner
    directness: _Manner
    humour: _Manner
    initiative: _Manner
    depth: _Manner


FIRST: Traits = dict.fromkeys(Directions.model_fields, START)


def moved(traits: Traits, directions: Directions) -> dict[str, float]:
    """Steps shrink towards either end, so an extreme takes many rewrites to reach."""

    def step(value: float, direction: Direction) -> float:
        room = {"less": -value, "same": 0, "more": 1 - value}[direction]
        return round(value + max(-MAX_STEP, min(MAX_STEP, room * MAX_STEP / START)), 2)

    return {name: step(traits[name], direction) for name, direction in directions}


def manner(traits: Traits, resources: Resources) -> str:
    """In words, from `prompts/traits.yaml`: those that have left the middle."""
    if not (marked := {name: value for name, value in traits.items() if not LOW < value < HIGH}):
        return ""
    file = resources.find("prompts/traits.yaml")
    words = _manners(file, read_text(file))
    return " ".join(words[name]["high" if value > START else "low"] for name, value in marked.items())


@lru_cache(16)
def _manners(file: Path, _text: str) -> dict[str, dict[str, str]]:
    return validate(_Manners, read_yaml(file), file).model_dump()
