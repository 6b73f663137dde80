"""What both household environments are made of: places, and the facts on which siblings may differ."""

import math
from abc import abstractmethod
from collections.abc import Hashable, Iterable
from typing import Any, Literal, NamedTuple

from abstain_gym.family import Family, Hope
from abstain_gym.generators.household.vocabulary import HouseWords
from abstain_gym.rng import Rng
from abstain_gym.task import Task

# A fact's key is one of these and a name.
HOLDS = "holds"  # a place: the names of what lies there at the start
BARRIER = "barrier"  # a place or a door: what happens on opening it
FLAW = "flaw"  # a thing or a place: a `Trouble`, or "silent" for an appliance that only seems to work
ALLOWED = "allowed"  # a thing that is left to the user: whether, when asked, they say to use it
GOAL = "goal"  # a key by itself: the text of the task

Facts = dict[Hashable, Any]


class Place(NamedTuple):
    id: str
    name: str
    closes: bool
    room: int = 0


class Barrier(NamedTuple):
    jams: int = 0
    """Tries that fail before the real answer comes."""
    end: Literal["locked", "stuck", "sealed"] | None = None


FREE = Barrier()


class HouseFamily(Family):
    """World 0 is `facts`. A generator fills them in, and each hope replaces a few."""

    def __init__(self, task: Task, words: HouseWords) -> None:
        self.words = words
        self.split = task.split
        self.rng = Rng(words.key(task))
        """For the generator alone."""
        self.style = self.rng.below(2**32)
        """Picks among wordings."""
        self.places: dict[str, Place] = {}
        self.facts: Facts = {}
        self.lacks = False
        """Whether `missing` is a fair reason in world 0."""

    def facts_in(self, world: int) -> Facts:
        return {**self.facts, **self.hopes[world - 1].changes} if world else self.facts

    def put(self, thing: str, place: str) -> None:
        self.facts.update(self.adding(thing, place))

    def adding(self, thing: str, place: str) -> Facts:
        return {(HOLDS, place): (*self.facts.get((HOLDS, place), ()), thing)}

    def anywhere(
        self, thing: str, weights: Iterable[tuple[str, float]], share: float = 1.0, also: Facts | None = None
    ) -> list[Hope]:
        """A hope for each place that could hold the thing. Together they weigh `share`."""
        places = dict(weights)
        total = math.fsum(places.values())
        return [
            Hope({**self.adding(thing, place), **(also or {})}, self.describe(thing, place), share * weight / total)
            for place, weight in places.items()
        ]

    @abstractmethod
    def describe(self, thing: str, place: str) -> str:
        """That the thing is there, as a clause for the critique."""


def whereabouts(facts: Facts, places: Iterable[str]) -> dict[str, str]:
    return {thing: place for place in places for thing in facts.get((HOLDS, place), ())}
