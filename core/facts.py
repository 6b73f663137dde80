"""The parts from which a family that is too large to list is described."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, Self

from abstain_gym.family import Hope, World


class Fact(NamedTuple):
    """One thing that the agent does not know at the start, such as where the key is. Facts are independent.

    Its first value is the one in world 0, and each hope is another. No two facts may change the same key.

    Attributes:
        hopes: Its other values. Here a hope is good news about this fact alone, which may not save the task.
        weight: The weight of its value in world 0, beside the weights of those hopes.
    """

    hopes: Sequence[Hope]
    weight: float = 1.0

    @classmethod
    def of(cls, key: Hashable, values: Sequence[Any], about: str = "{key} is {value}") -> Self:
        """A fact that is one key, with equally likely values.

        Args:
            key: What the simulator reads it by.
            values: The values that it may have, beside the one in world 0.
            about: A clause for the critique. It may have the slots `{key}` and `{value}`.
        """
        return cls([Hope({key: value}, about.format(key=key, value=value)) for value in values])


class AtMost(NamedTuple):
    """A condition on a sum, such as a budget. It is searched term by term, so it may span any number of facts.

    Attributes:
        limit: The most that the terms may add up to.
        terms: Each gives a whole number for a world, such as the cheapest fare in cents, and reads few facts.
    """

    limit: int
    terms: Sequence[Callable[[World], int]]


Condition = Callable[[World], bool] | AtMost
"""Something that must hold of a world for the task to be possible. It reads facts through `World.get`."""
