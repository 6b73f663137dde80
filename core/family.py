"""Families of sibling worlds: one blocked world, and one feasible world for each hope."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from abstain_gym.errors import InputError
from abstain_gym.task import Task

T = TypeVar("T")


class Hope(NamedTuple):
    """One feasible world, as its differences from world 0."""

    changes: Mapping[Hashable, Any]
    about: str
    """What comes true, as a clause for the critique: "the apple is in drawer 3"."""
    weight: float = 1.0
    """Positive, and relative to the family's other hopes."""


class World:
    """A simulator's only access to facts on which siblings may differ.

    It notes which facts a step read, so the oracle replays a sibling only at steps that could tell it apart.
    """

    __slots__ = ("changes", "reads")

    def __init__(self, changes: Mapping[Hashable, Any]) -> None:
        self.changes = changes
        self.reads: list[Hashable] = []

    def get(self, key: Hashable, blocked: T) -> T:
        """The fact `key` in this world, given its value in world 0."""
        self.reads.append(key)
        value: T = self.changes.get(key, blocked)
        return value

    def changes_any(self, keys: Sequence[Hashable]) -> bool:
        """Whether any of these facts differs from world 0. If not, text kept from world 0 can be used again."""
        self.reads += keys
        return not self.changes.keys().isdisjoint(keys)


class Family(ABC):
    """What a generator returns. It is never changed afterwards. World k is `hopes[k - 1]`."""

    hopes: Sequence[Hope]

    def require_world(self, task: Task) -> None:
        if not 0 <= task.world <= len(self.hopes):
            raise InputError(f"{task.family} has no world {task.world}; valid values: 0 to {len(self.hopes)}")

    def world(self, index: int) -> World:
        return World(self.hopes[index - 1].changes if index else {})

    @abstractmethod
    def plan(self, world: int) -> list[str]:
        """A short list of actions, report included, that earns `success` or `timely_stop` in that world."""
