"""The Gymnasium class for a recipe."""

import pickle
from functools import cached_property, lru_cache, partial
from typing import Any, ClassVar

import cloudpickle

from abstain_gym.domain import Domain, Grammar
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.envs.from_tools.family import PatchedFamily
from abstain_gym.envs.from_tools.recipe import Recipe
from abstain_gym.envs.from_tools.simulator import ToolSimulator

_TOOLS_HEADING = "Tools. Give a call's arguments as JSON; one marked ? may be left out."


class ToolsEnv(AbstainEnv):
    """An environment that `from_tools` made. Each has a subclass, which takes the arguments of `AbstainEnv`."""

    recipe: ClassVar[Recipe]

    def simulator(self, family: PatchedFamily) -> ToolSimulator:
        return ToolSimulator(family)

    def __reduce__(self) -> tuple[Any, ...]:
        # The subclass has no name to import it by, and plain pickle would refuse the recipe's lambdas.
        return _blank_env, (cloudpickle.dumps(self.recipe),), self.__getstate__()


class ClassLoader:
    """Gives a recipe's subclass of `ToolsEnv` when called. Unlike that class, it can be sent to another process."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe

    def __call__(self) -> type[ToolsEnv]:
        return self._class

    def __reduce__(self) -> tuple[Any, ...]:
        return ClassLoader, (self._recipe,)

    @cached_property
    def _class(self) -> type[ToolsEnv]:
        return type(ToolsEnv.__name__, (ToolsEnv,), {"recipe": self._recipe, "domain": _domain_of(self._recipe)})


def _domain_of(recipe: Recipe) -> Domain:
    listing = "\n".join(each.listing for each in recipe.tools.values())
    return Domain(
        id=recipe.env_id,
        rules=f"{recipe.rules}\n\n{_TOOLS_HEADING}\n{listing}",
        scenarios=tuple(recipe.scenarios),
        generate=partial(PatchedFamily, recipe),
        max_steps=recipe.max_steps,
        grammar=Grammar(tuple(recipe.tools)),
        tools=tuple(each.tool for each in recipe.tools.values()),
    )


@lru_cache(maxsize=16)
def _unpacked_class(packed_recipe: bytes) -> type[ToolsEnv]:
    return ClassLoader(pickle.loads(packed_recipe))()


def _blank_env(packed_recipe: bytes) -> ToolsEnv:
    return object.__new__(_unpacked_class(packed_recipe))
