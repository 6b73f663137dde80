"""All that a user gave to `from_tools`, once it has been checked."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from abstain_gym.envs.from_tools.functions import ToolFunction
from abstain_gym.json_calls import Toolbox

Patch = Callable[[Any], object]
"""Changes a state in place. What it returns is ignored."""
PlannedCall = tuple[str | Callable[..., Any], Mapping[str, Any]]
"""A tool or its name, and its arguments."""


class Scenario(NamedTuple):
    """One way to block the task: its patch, if it needs one, and the reason codes that fit it."""

    block: Patch | None
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Recipe:
    """The arguments of `from_tools`, which describes them, each in one form."""

    env_id: str
    rules: str
    build: Callable[..., Any]
    request: Callable[[Any], str]
    tools: Mapping[str, ToolFunction]
    goal: Callable[[Any], object]
    scenarios: Mapping[str, Scenario]
    unblock: Callable[[Any], Mapping[str, Patch]]
    plan: Callable[[Any], Iterable[PlannedCall]]
    refusals: tuple[type[Exception], ...]
    max_steps: Mapping[str, int]
    violations: Callable[[Any], Iterable[str]] | None
    ruined: Callable[[Any], bool] | None

    @cached_property
    def toolbox(self) -> Toolbox:
        return Toolbox(each.tool for each in self.tools.values())
