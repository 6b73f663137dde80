"""Random draws that are the same on every platform and Python version."""

import hashlib
from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


def fraction(key: str) -> float:
    """A draw from [0, 1) that depends on the key alone. It is far cheaper than making an `Rng`."""
    return (int.from_bytes(hashlib.blake2b(key.encode(), digest_size=8).digest()) >> 11) / 2**53


def weighted_index(weights: Sequence[float], draw: float) -> int:
    """The index on which a draw from [0, 1) falls."""
    # Not `sum`, whose rounding changed in Python 3.12.
    total = 0.0
    for weight in weights:
        total += weight
    left = draw * total
    for index, weight in enumerate(weights):
        left -= weight
        if left < 0:
            return index
    return len(weights) - 1


class Rng:
    """A random stream that is the same on every platform and Python version.

    It uses `Random.random` alone, the one method that Python keeps stable.

    Args:
        key: Any text, such as `task.family`. The same key gives the same stream.
    """

    __slots__ = ("random",)

    def __init__(self, key: str) -> None:
        self.random = Random(key).random

    def chance(self, probability: float) -> bool:
        """True with that probability."""
        return self.random() < probability

    def below(self, count: int) -> int:
        """A whole number from 0 to `count` - 1."""
        return int(self.random() * count)

    def between(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + int(self.random() * (high - low + 1))

    def pick(self, items: Sequence[T]) -> T:
        """One of the items."""
        return items[int(self.random() * len(items))]

    def other(self, items: Sequence[T], than: T) -> T:
        """One of the items that differ from `than`."""
        return self.pick([item for item in items if item != than])

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        """`count` of the items, none twice, in random order."""
        pool, random = list(items), self.random
        return [pool.pop(int(random() * len(pool))) for _ in range(count)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        """A new list of the items, in random order."""
        return self.sample(items, len(items))
