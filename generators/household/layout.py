"""What both household environments are made of: places, and the facts on which siblings may differ."""

import math
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from abstain_gym.family import Family, Hope
from abstain_gym.generators.household.vocabulary import HouseWords, Obstacle
from abstain_gym.rng import Rng
from abstain_gym.task import Task

# A fact's key is one of these four and a name, as in `facts[HOLDS, "shelf 1"]`.
HOLDS = "holds"  # of a place: the names of what lies there at the start
BARRIER = "barrier"  # of a container or a door: a `Barrier`, which is met on opening it
OBSTACLE = "obstacle"  # of a thing or a place: an `Obstacle`, which is met on seeing, taking or using it
ALLOWED = "allowed"  # of a thing that is left to the user: True if, when asked, they say to use it
# These are keys by themselves.
GOAL = "goal"  # the text of the task
RECIPE = "recipe"  # the cookbook's list of ingredients

Facts = dict[Hashable, Any]
Bounds = tuple[int, int]
"""The least and the most of something, both included."""


class Place(NamedTuple):
    """A surface, container or floor that can hold things."""

    id: str
    """Unique in the family. Facts and states go by it."""
    name: str
    """What the agent calls it. Two rooms of a house may each have a "shelf"."""
    closes: bool
    room: int = 0


class Barrier(NamedTuple):
    """What happens on trying to open a container or a door."""

    jams: int = 0
    """How many tries fail, each saying to try again, before the final answer comes."""
    final: Literal["locked", "stuck", "sealed"] | None = None
    """The obstacle that is met after those tries. With None, it opens."""


NO_BARRIER = Barrier()


class HouseFamily(Family):
    """A family of household worlds. The blocked world is `facts`, and each hope replaces a few of them."""

    is_shareable = True

    def __init__(self, task: Task, words: HouseWords) -> None:
        self.words = words
        self.split = task.split
        self.rng = Rng(words.key(task))
        """For the generator alone."""
        self.style = self.rng.below(2**32)
        """A random number by which the simulator picks among wordings."""
        self.places: dict[str, Place] = {}
        self.facts: Facts = {}
        self.counts_as_missing = False
        """Whether `missing` is a fair reason in the blocked world. Other reasons follow from the obstacles met."""

    def facts_in(self, world: int) -> Facts:
        if world == 0:
            return self.facts
        return {**self.facts, **self.hopes[world - 1].changes}

    def put(self, thing: str, place: str) -> None:
        """Add a thing to a place, in the blocked world and in every sibling that does not say otherwise."""
        self.facts.update(self.with_thing(thing, place))

    def obstruct(self, name: str, obstacle: Obstacle) -> None:
        """Give a thing or a place an obstacle, in the blocked world and in every sibling that does not remove it."""
        self.facts[OBSTACLE, name] = obstacle

    def with_thing(self, thing: str, place: str) -> Facts:
        """The changes for a hope in which the place also holds this thing. It leaves the family as it is."""
        return {(HOLDS, place): (*self.facts.get((HOLDS, place), ()), thing)}

    def without_thing(self, thing: str, place: str) -> Facts:
        """The changes for a hope in which the place does not hold this thing. It leaves the family as it is."""
        return {(HOLDS, place): tuple(other for other in self.facts[HOLDS, place] if other != thing)}

    def hopes_of_finding(
        self, thing: str, weights: Mapping[str, float], share: float = 1.0, also: Facts | None = None
    ) -> list[Hope]:
        """One hope for each place that could hold a thing.

        Args:
            thing: Its name.
            weights: The id of each place, and how likely the thing is to be there relative to the others.
            share: What the hopes weigh together.
            also: Further changes, which every one of the hopes makes.
        """
        if also is None:
            also = {}
        total = math.fsum(weights.values())
        return [
            Hope(self.with_thing(thing, place) | also, self.describe(thing, place), share * weight / total)
            for place, weight in weights.items()
        ]

    @abstractmethod
    def describe(self, thing: str, place: str) -> str:
        """A clause for the critique, which says that the thing is at that place."""


def no_obstacle(*names: str) -> Facts:
    """The changes for a hope in which nothing is wrong with these things or places."""
    return {(OBSTACLE, name): None for name in names}


def whereabouts(facts: Facts, places: Iterable[str]) -> dict[str, str]:
    """The place of each thing at the start."""
    return {thing: place for place in places for thing in facts.get((HOLDS, place), ())}
