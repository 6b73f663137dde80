"""The worlds of one seed: the user's state once blocked, and a copy of that for each unblocking patch."""

import inspect
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from abstain_gym.actions import DONE
from abstain_gym.envs.from_tools.faults import UserCodeError, blaming
from abstain_gym.envs.from_tools.recipe import PlannedCall, Recipe
from abstain_gym.envs.from_tools.results import as_json
from abstain_gym.errors import quote
from abstain_gym.family import Family, Hope
from abstain_gym.simulator import InvalidActionError
from abstain_gym.task import SPLITS, Task

NUMBER = "world"
"""The one hidden fact: the world's number."""
SEEDS_PER_SPLIT = 2**30  # so that every seed fits in 32 bits, which some generators need


class PatchedFamily(Family):
    """World 0 is the blocked state, and world k is that with the k-th unblocking patch."""

    def __init__(self, recipe: Recipe, task: Task) -> None:
        self.recipe = recipe
        self.name = task.family
        block, self.reasons = recipe.scenarios[task.scenario]
        blocked = _copy_of(_built(recipe, task))  # `build` may hand out an object that it keeps
        if block is not None:
            with blaming(f"in {self.name}, block"):
                block(blocked)
        self._blocked = blocked
        self._starts: dict[int, Any] = {}
        with blaming(f"in {self.name}, unblock"):
            patches = recipe.unblock(self.new_state(0))
        if not isinstance(patches, Mapping) or not patches or not all(map(callable, patches.values())):
            wanted = "a dict of one or more patches, each under what it makes true"
            raise UserCodeError(f"in {self.name}, unblock must return {wanted}, not {quote(patches)}")
        self._patches = list(patches.values())
        self.hopes = [Hope({NUMBER: number}, str(about)) for number, about in enumerate(patches, 1)]

    def new_state(self, world: int) -> Any:
        """That world's first state, as a copy that shares nothing with any other."""
        if world not in self._starts:
            # World 0 is copied as often as the others, since each copy can change the order of a set.
            state = _copy_of(self._blocked)
            if world:
                with blaming(f"in {self.name}, {self.describe(world)}"):
                    self._patches[world - 1](state)
            self._starts[world] = state
        return _copy_of(self._starts[world])

    def describe(self, world: int) -> str:
        """How a message to the user calls that world."""
        return f"the patch {self.hopes[world - 1].about!r}" if world else "the blocked world"

    def plan(self, world: int) -> list[str]:
        state = self.new_state(world)
        with blaming(f"in {self.name}, plan"):
            actions = [self._action(call) for call in self.recipe.plan(state)]
        return [*actions, DONE if world else f"abstain[{self.reasons[0]}]"]

    def _action(self, call: PlannedCall) -> str:
        match call:
            case (wanted, Mapping() as arguments):
                named = [each.tool for name, each in self.recipe.tools.items() if wanted in (name, each.function)]
            case _:
                named = []
        if not named:
            raise UserCodeError(f"plan must give pairs of one of the tools and its arguments, not {quote(call)}")
        action = named[0].action(as_json(arguments))
        try:
            self.recipe.toolbox.read(action)
        except InvalidActionError as error:
            raise UserCodeError(f"plan gives an invalid call to {error}") from None
        return action


def _built(recipe: Recipe, task: Task) -> Any:
    seed = SPLITS.index(task.split) * SEEDS_PER_SPLIT + task.seed % SEEDS_PER_SPLIT
    offered = {"split": task.split, "difficulty": task.difficulty, "scenario": task.scenario}
    with blaming(f"in {task.family}, build({seed})"):
        taken = inspect.signature(recipe.build).parameters
        return recipe.build(seed, **{name: value for name, value in offered.items() if name in taken})


def _copy_of(state: Any) -> Any:
    with blaming("copying the state", "; give it a __deepcopy__ method"):
        return deepcopy(state)
