"""Families with many blocked worlds, given as hidden facts and a test of feasibility."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from abstain_gym.errors import InputError
from abstain_gym.facts import Condition, Fact
from abstain_gym.family import Family, World
from abstain_gym.search import SearchedWorlds
from abstain_gym.task import Task
from abstain_gym.worlds import ListedWorlds, Worlds


class FactFamily(Family):
    """A family in which one thing may go right and another wrong. It has a world for every combination of its facts.

    A subclass sets `hidden_facts`, and defines `conditions` and `plan`. World 0, in which no hope comes true, must be
    blocked. Any number of others may be too.

    Attributes:
        hidden_facts: Up to 200. The search is quickest when those that one condition reads are side by side.
    """

    hidden_facts: Sequence[Fact]

    @abstractmethod
    def conditions(self) -> Iterable[Condition]:
        """The test of feasibility: the task can be done in a world if all of these hold there.

        Each is a function of a `World`, or an `AtMost`. Give one for each thing that the task needs, since a function
        is run once for each combination of the facts that it reads.
        """

    @cached_property
    def worlds(self) -> SearchedWorlds:
        """Its worlds. Episodes share them, so combine sets only in a `copy` of them."""
        return SearchedWorlds(self.hidden_facts, self.conditions())

    def is_feasible(self, world: int) -> bool:
        """Whether the task can be done in the world with that number."""
        return self.worlds.contains(self.worlds.feasible, world)

    def require_world(self, task: Task) -> None:
        if not 0 <= task.world < self.worlds.total:
            raise InputError(f"{task.family} has no world {task.world}; valid values: 0 to {self.worlds.total - 1}")

    def world(self, index: int) -> World:
        return self.worlds.world(index)


def worlds_of(family: Family) -> Worlds[Any]:
    """The worlds of any family, whether it lists them or gives facts. They are the caller's own."""
    return family.worlds.copy() if isinstance(family, FactFamily) else ListedWorlds(family)


def draw_world(family: Family, key: str, *, feasible: bool) -> int:
    """A feasible world of any family or a blocked one, by weight. The same key gives the same world."""
    worlds = family.worlds if isinstance(family, FactFamily) else ListedWorlds(family)  # a draw makes no new set
    return worlds.draw(key, feasible=feasible)
