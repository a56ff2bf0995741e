"""A tool is a typed function: its name, description and schema come from the function itself."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, partial
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model

from companion.core.errors import Problem


class Effect(Enum):
    READ = auto()
    WRITE = auto()  # Commits together with its result, so a resumed turn does not repeat it.
    OUTSIDE = auto()


@dataclass(frozen=True)
class Tool:
    function: Callable[..., object]
    group: str | None  # A tool in a group costs no tokens until the group is loaded.
    effect: Effect
    bound: tuple[object, ...] = ()

    @property
    def name(self) -> str:
        return self.function.__name__

    def bind(self, *parts: object) -> "Tool":
        """Supply the leading parameters: the parts of the app that it uses. The model fills the rest."""
        return replace(self, bound=parts)

    @cached_property
    def spec(self) -> dict[str, Any]:
        schema = self._arguments.model_json_schema()
        for described in (schema, *schema["properties"].values()):
            described.pop("title", None)
            if described.get("default", ...) is None:  # Leaving it out says the same in fewer tokens.
                del described["default"]
                described.update(described.pop("anyOf")[0])
        return {"name": self.name, "description": inspect.getdoc(self.function), "parameters": schema}

    def call(self, arguments: str) -> Callable[[], object]:
        """Check the model's JSON, and return the call ready to make. Raises ValidationError."""
        return partial(self.function, *self.bound, **dict(self._arguments.model_validate_json(arguments)))

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        hints = get_type_hints(self.function, include_extras=True)
        parameters = list(inspect.signature(self.function).parameters.values())[len(self.bound) :]
        fields: dict[str, Any] = {
            p.name: (hints[p.name], ... if p.default is p.empty else p.default) for p in parameters
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)


def tool(
    *, group: str | None = None, effect: Effect = Effect.READ
) -> Callable[[Callable[..., object]], Tool]:
    return lambda function: Tool(function, group, effect)


@tool()
def load_tools(groups: dict[str, list[str]], group: str) -> str:
    """Load a group of further tools:"""
    if group not in groups:
        raise Problem(f"There is no such group. Choose from: {', '.join(groups)}.")
    return f"Loaded {', '.join(groups[group])}."


class Toolbox:
    def __init__(self, tools: Iterable[Tool] = ()) -> None:
        self._tools = {tool.name: tool for tool in tools}
        groups: dict[str, list[str]] = {}
        for member in self._tools.values():
            if member.group:
                groups.setdefault(member.group, []).append(member.name)
        if groups:
            loader = self._tools[load_tools.name] = load_tools.bind(groups)
            listing = "; ".join(f"{group} ({', '.join(names)})" for group, names in groups.items())
            loader.spec["description"] += f" {listing}."

    @property
    def names(self) -> list[str]:
        return list(self._tools)

    def find(self, name: str) -> Tool:
        if name not in self._tools:
            raise Problem(f"There is no tool {name}.")
        return self._tools[name]

    def specs(self, loaded: Iterable[str]) -> tuple[dict[str, Any], ...]:
        """The always-on tools, then each loaded group's."""
        groups = dict.fromkeys([None, *loaded])
        return tuple(tool.spec for group in groups for tool in self._tools.values() if tool.group == group)
