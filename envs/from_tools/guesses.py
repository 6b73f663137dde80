"""Makes up calls for the checker: mostly with values that a plan uses or that were shown, and some with junk."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from abstain_gym.envs.from_tools.env import ToolsEnv
from abstain_gym.json_values import Schema
from abstain_gym.tools import call_of

T = TypeVar("T")

_WORD = re.compile(r"[\w#@][\w.@:-]*\w|\w")
_JUNK: dict[str, Sequence[Any]] = {
    "string": ("", "no such thing"),
    "integer": (-1, 0, 1, 2, 1000),
    "number": (-1, 0, 0.5, 1, 1000),
    "boolean": (False, True),
    "null": (None,),
}
_BY_FORMAT = {"date": "2031-01-01", "date-time": "2031-01-01T12:00:00", "time": "12:00:00"}


class Guesser:
    """Guesses calls for the episode that an environment is playing.

    Args:
        env: The environment, which has been reset.
        choose: The source of randomness: `choose(n)` picks one of 0 to n - 1.
    """

    def __init__(self, env: ToolsEnv, choose: Callable[[int], int]) -> None:
        self._env = env
        self._choose = choose
        self._planned: dict[str, list[Any]] = defaultdict(list)
        """By an argument's name, the values that it has in the plans of the family."""
        for world in range(env.oracle.worlds):
            self._note(env.episode.family.plan(world)[:-1])

    def call(self) -> str:
        """An action, which need not be valid."""
        tool = self._pick(list(self._env.recipe.tools.values())).tool
        names = [name for name in tool.parameters if name not in tool.defaults or self._choose(2)]
        return tool.action({name: self._value(name, tool.parameters[name]) for name in names})

    def _note(self, actions: Iterable[str]) -> None:
        for action in actions:
            _, arguments = call_of(self._env.domain.tools, action) or ("", {})
            for name, value in arguments.items():
                self._planned[name].append(value)

    def _pick(self, options: Sequence[T]) -> T:
        return options[self._choose(len(options))]

    def _value(self, name: str, schema: Schema) -> Any:
        if self._planned[name] and self._choose(3):
            return self._pick(self._planned[name])
        if "enum" in schema:
            return self._pick(schema["enum"])
        if "anyOf" in schema:
            return self._value(name, self._pick(schema["anyOf"]))
        kind = schema.get("type", "string")
        if kind == "object":
            return {key: self._value(key, part) for key, part in schema.get("properties", {}).items()}
        if kind == "array":
            parts = schema.get("prefixItems") or [schema.get("items", {})] * self._choose(3)
            return [self._value("", part) for part in parts]
        if schema.get("format") in _BY_FORMAT and self._choose(2):
            return _BY_FORMAT[schema["format"]]
        shown = self._shown(kind)
        return self._pick(shown if shown and self._choose(3) else _JUNK.get(kind, _JUNK["string"]))

    def _shown(self, kind: str) -> Sequence[Any]:
        """The values of that type in one of the observations so far."""
        words = _WORD.findall(self._pick(self._env.episode.observations))
        if kind in ("integer", "number"):
            return [int(word) for word in words if word.isdecimal() and len(word) < 10]
        return words if kind == "string" else ()
