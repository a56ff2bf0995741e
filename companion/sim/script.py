"""The answers that a suite has written for the models, by the name of each agent's prompt file."""

import json
import re
from collections import deque
from collections.abc import Mapping
from typing import Any

from companion.llm.prompt import Answer, Request, ToolCall
from companion.mind.persona.traits import FIRST

# What a background agent answers if the suite does not say: that it found nothing.
NOTHING: dict[str, Any] = {
    "memory": {"facts": []},
    "classifier": "keep",
    "classifier_reflection": "keep",
    "classifier_persona": "keep",
    "reconcile": "unrelated",
    "filing": "notes",
    "mood": {"feeling": "none"},
    "introspection": {"reaction": "none"},
    "dream": {"summary": ""},
    "traits": dict.fromkeys(FIRST, "same"),
}


class Script:
    def __init__(self, standing: Mapping[str, Any]) -> None:
        self._standing = NOTHING | dict(standing)
        self._step: dict[str, deque[Any]] = {}
        self.unanswered: list[str] = []  # Agents that called in this step, and had no line.

    def begin(self, answers: Mapping[str, Any]) -> None:
        self._step = {task: deque(a if isinstance(a, list) else [a]) for task, a in answers.items()}
        self.unanswered = []

    def unused(self) -> list[str]:
        return [task for task, left in self._step.items() if left]

    def answer(self, request: Request) -> Answer | None:
        task = request.task
        if (line := self._step[task].popleft() if self._step.get(task) else self._standing.get(task)) is None:
            self.unanswered.append(task)
            return None
        if "answers" in (request.schema or {}).get("properties", ()):
            items = re.split(r"(?m)^\d+\. ", request.parts[-1].text)[1:]
            line = {"answers": [_verdict(task, line, item) for item in items]}
        elif task == "traits" and isinstance(line, dict):
            line = NOTHING[task] | line
        elif task == "dream" and isinstance(line, dict) and "summary" not in line:
            line = {"summary": _by_words(line, request.parts[-1].text.partition("\n")[0], "")}
        if isinstance(line, dict) and not request.schema:
            calls = (ToolCall(f"call{n}", name, json.dumps(a)) for n, (name, a) in enumerate(line.items()))
            return Answer(calls=tuple(calls))
        return Answer(line if isinstance(line, str) else json.dumps(line, ensure_ascii=False))


def _verdict(task: str, line: Any, item: str) -> Any:
    """One word for every item, or words of an item with the verdict on it."""
    word = _by_words(line, item, NOTHING.get(task)) if isinstance(line, dict) else line
    return {"new": word} if task == "reconcile" else word


def _by_words(answers: Mapping[str, Any], item: str, otherwise: Any) -> Any:
    return next((answer for words, answer in answers.items() if words.lower() in item.lower()), otherwise)
