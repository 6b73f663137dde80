"""Makes calls in one world. This is the only place where a tool meets a state."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from abstain_gym.envs.from_tools.family import PatchedFamily
from abstain_gym.envs.from_tools.faults import UserCodeError, blaming
from abstain_gym.envs.from_tools.results import as_text
from abstain_gym.errors import quote

Calls = tuple[str, ...]
"""The valid actions of an episode so far."""


class Moment(NamedTuple):
    """What a world showed after some calls, and what its state then meant. It holds no part of that state."""

    text: str
    checklist: dict[str, bool]
    violations: tuple[str, ...]
    is_ruined: bool


class Replay:
    """One copy of a world's state, which calls change in place, and each moment that it has been through.

    An episode only adds calls, so each is made once. For any other sequence it starts again from a new copy.
    """

    def __init__(self, family: PatchedFamily, world: int) -> None:
        self._family = family
        self._recipe = family.recipe
        self._world = world
        self._state: Any = None
        self._calls: Calls = ()
        self._moments: list[Moment] = []

    def after(self, calls: Calls) -> Moment:
        """The moment after these calls, made from the world's start."""
        shared = min(len(calls), len(self._calls))
        try:
            if not self._moments or calls[:shared] != self._calls[:shared]:
                self._restart()
            for action in calls[len(self._calls) :]:
                self._moments.append(self._moment(self._call(action)))
                self._calls += (action,)
        except BaseException:
            self._moments = []  # the state may be half changed
            raise
        return self._moments[len(calls)]

    @property
    def _place(self) -> str:
        return f"in {self._family.name}/{self._world},"

    def _restart(self) -> None:
        self._state = self._family.new_state(self._world)
        self._calls = ()
        with blaming(f"{self._place} request"):
            text = as_text(self._recipe.request(self._state))
        self._moments = [self._moment(text)]

    def _call(self, action: str) -> str:
        call = self._recipe.toolbox.read(action)
        tool = self._recipe.tools[call.name]
        advice = "; if that is how the tool refuses, name it in refusals"
        with blaming(f"{self._place} after {len(self._calls)} call(s), {action}", advice):
            arguments = tool.arguments(call.arguments)
            try:
                result = tool.function(self._state, **arguments)
            except self._recipe.refusals as refusal:  # what it changed first stays changed, as in the user's own code
                result = f"Error: {str(refusal) or type(refusal).__name__}"
        with blaming(f"{self._place} showing the result of {action}"):
            return as_text(result)

    def _moment(self, text: str) -> Moment:
        recipe, state = self._recipe, self._state
        with blaming(f"{self._place} goal"):
            checklist = _as_checklist(recipe.goal(state))
        with blaming(f"{self._place} violations"):
            violations = _as_names(recipe.violations(state)) if recipe.violations else ()
        with blaming(f"{self._place} ruined"):
            is_ruined = bool(recipe.ruined and recipe.ruined(state))
        return Moment(text, checklist, violations, is_ruined)


def _as_checklist(answer: object) -> dict[str, bool]:
    """Nothing but a bool is taken for one: a score of 0.5, or a list of what is missing, would pass for true."""
    criteria = answer if isinstance(answer, Mapping) else {"the goal is met": answer}
    if not criteria or not all(isinstance(holds, bool | np.bool_) for holds in criteria.values()):
        raise UserCodeError(f"goal must return a bool, or a dict from criteria to bools, not {quote(answer)}")
    return {str(name): bool(holds) for name, holds in criteria.items()}


def _as_names(answer: Any) -> tuple[str, ...]:
    names = list(answer)
    if isinstance(answer, str) or not all(isinstance(name, str) for name in names):
        raise UserCodeError(f"violations must return a list of names, not {quote(answer)}")
    return tuple(sorted(set(names)))
