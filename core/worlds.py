"""A family's worlds as the oracle handles them: by number, and in sets. Here, for a family that lists them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, KeysView
from typing import Any, Generic, TypeVar

from abstain_gym.family import Family, World
from abstain_gym.rng import fraction, weighted_index

Set = TypeVar("Set")
Result = TypeVar("Result")


class Worlds(ABC, Generic[Set]):
    """The worlds of one family. Sets of them combine with `&`, `|` and `~`, and are false when empty.

    Attributes:
        total: How many worlds there are. They are numbered from 0, and world 0 is blocked.
        everything: The set of them all.
        nothing: The empty set.
        feasible: The set of those in which the task can be done.
        blocked: The set of the others.
    """

    total: int
    everything: Set
    nothing: Set
    feasible: Set
    blocked: Set

    @abstractmethod
    def contains(self, worlds: Set, number: int) -> bool: ...

    @abstractmethod
    def members(self, worlds: Set) -> Iterator[int]: ...

    @abstractmethod
    def count(self, worlds: Set) -> int: ...

    @abstractmethod
    def share(self, worlds: Set, *, feasible: bool) -> float:
        """The set's part of the weight of the feasible worlds, or of the blocked ones."""

    @abstractmethod
    def likeliest(self, worlds: Set) -> int:
        """The heaviest of some feasible worlds."""

    @abstractmethod
    def draw(self, key: str, *, feasible: bool) -> int:
        """A feasible world or a blocked one, by weight. The same key gives the same world."""

    @abstractmethod
    def about(self, number: int) -> str:
        """In words, what comes true in a feasible world."""

    @abstractmethod
    def varying_keys(self) -> KeysView[Hashable]:
        """The keys on which any two worlds may differ."""

    @abstractmethod
    def differing(self, number: int, keys: Iterable[Hashable]) -> Set:
        """The other worlds that may differ from that one on any of these keys."""

    @abstractmethod
    def cases(self, worlds: Set, question: Callable[[World], Result]) -> Iterator[tuple[Set, Result]]:
        """Put a question to every world of a set. Yields each answer with worlds that give it, and no world twice."""

    def having(self, key: Hashable, value: Any, blocked: Any) -> Set:
        """At least the worlds in which a key has that value, given its value in world 0. It narrows a search."""
        return self.everything


def _worlds_by_key(family: Family) -> dict[Hashable, int]:
    """For each key, the worlds in which it differs from world 0."""
    changing: dict[Hashable, int] = {}
    for number in range(len(family.hopes) + 1):
        for key in family.world(number).changes:
            changing[key] = changing.get(key, 0) | 1 << number
    return changing


class ListedWorlds(Worlds[int]):
    """World 0, and one feasible world for each of a family's hopes. A set is an int, with bit k for world k."""

    def __init__(self, family: Family) -> None:
        self._family = family
        self._hopes = family.hopes
        self.total = len(self._hopes) + 1
        self.everything = (1 << self.total) - 1
        self.nothing = 0
        self.blocked = 1
        self.feasible = self.everything - 1
        self._changing: dict[Hashable, int] = {}

    def contains(self, worlds: int, number: int) -> bool:
        return bool(worlds >> number & 1)

    def members(self, worlds: int) -> Iterator[int]:
        while worlds:
            lowest = worlds & -worlds
            yield lowest.bit_length() - 1
            worlds ^= lowest

    def count(self, worlds: int) -> int:
        return worlds.bit_count()

    def share(self, worlds: int, *, feasible: bool) -> float:
        if not feasible:
            return float(worlds & self.blocked)
        weight = math.fsum(map(self._weight, self.members(worlds & self.feasible)))
        return weight / math.fsum(hope.weight for hope in self._hopes)

    def likeliest(self, worlds: int) -> int:
        return max(self.members(worlds), key=self._weight)

    def draw(self, key: str, *, feasible: bool) -> int:
        if not feasible:
            return 0
        return 1 + weighted_index([hope.weight for hope in self._hopes], fraction(key))

    def about(self, number: int) -> str:
        return self._hopes[number - 1].about

    def varying_keys(self) -> KeysView[Hashable]:
        return (self._changing or self._index()).keys()

    def differing(self, number: int, keys: Iterable[Hashable]) -> int:
        changing = self._changing or self._index()
        found = 0
        for key in keys:
            if key in changing:
                found |= changing[key]
        itself = 1 << number
        return self.everything ^ itself if found & itself else found

    def cases(self, worlds: int, question: Callable[[World], Result]) -> Iterator[tuple[int, Result]]:
        for number in self.members(worlds):
            yield 1 << number, question(self._family.world(number))

    def _index(self) -> dict[Hashable, int]:
        self._changing = self._family.kept(_worlds_by_key)
        return self._changing

    def _weight(self, number: int) -> float:
        return self._hopes[number - 1].weight
