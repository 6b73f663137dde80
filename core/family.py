"""Families of sibling worlds. The simplest has one blocked world, and one feasible world for each hope."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

from abstain_gym.errors import InputError
from abstain_gym.task import Task

T = TypeVar("T")

_MOST_KEPT = 64  # results in one family, which may have any number of worlds


class Hope(NamedTuple):
    """One way in which the task could be possible after all: a feasible world, as its differences from world 0.

    Attributes:
        changes: The facts that differ, by the keys under which the simulator reads them with `World.get`.
        about: What comes true, as a clause for the critique: "the apple is in drawer 3".
        weight: How likely it is, relative to the family's other hopes. Positive.
    """

    changes: Mapping[Hashable, Any]
    about: str
    weight: float = 1.0


class Revealed(NamedTuple):
    """A key whose value an observation states outright, with that value and the one in world 0."""

    key: Hashable
    value: Any
    blocked: Any


class World:
    """One world of a family, as a simulator sees it: the facts on which siblings may differ.

    It notes which facts a step read, so that the oracle replays a sibling only at steps that could tell it apart.

    Args:
        changes: The facts in which this world differs from world 0.
    """

    __slots__ = ("changes", "reads", "revealed")

    def __init__(self, changes: Mapping[Hashable, Any]) -> None:
        self.changes = changes
        self.reads: list[Hashable] = []
        self.revealed: tuple[Revealed, ...] = ()

    def get(self, key: Hashable, blocked: T) -> T:
        """Read a fact.

        Args:
            key: Names the fact, as in `Hope.changes`.
            blocked: Its value in world 0.

        Returns:
            Its value in this world.
        """
        self.reads.append(key)
        value: T = self.changes.get(key, blocked)
        return value

    def reveal(self, key: Hashable, blocked: T) -> T:
        """Read a fact as `get` does, and promise that this step's observation would differ with any other value.

        Use it where one step shows many facts of a `FactFamily`, as a page of prices does. The oracle then drops
        every world with another value at once, and need not try each combination.
        """
        value = self.get(key, blocked)
        self.revealed += (Revealed(key, value, blocked),)
        return value

    def changes_any(self, keys: Sequence[Hashable]) -> bool:
        """Whether any of these facts differs from world 0. If not, text kept from world 0 can be used again."""
        self.reads += keys
        return not self.changes.keys().isdisjoint(keys)


class Family(ABC):
    """All the worlds of one seed: the blocked world 0, and a feasible sibling for each hope.

    A generator returns one, and it is never changed afterwards. A subclass sets `hopes` and defines `plan`. For
    several blocked worlds, subclass `FactFamily`.

    Attributes:
        hopes: One for each route that the rules leave open. World k is `hopes[k - 1]`.
        is_shareable: Whether episodes of one seed, in any thread, may use one object and its plans. Set it to spare a
            group of rollouts the drawing, if nothing in the family changes during play. The built-in ones set it.
    """

    hopes: Sequence[Hope]
    is_shareable: ClassVar[bool] = False

    def require_world(self, task: Task) -> None:
        """Raise `InputError` unless the family has the world that the task names."""
        if not 0 <= task.world <= len(self.hopes):
            raise InputError(f"{task.family} has no world {task.world}; valid values: 0 to {len(self.hopes)}")

    def world(self, index: int) -> World:
        """The world with that number. 0 is the blocked one."""
        return World(self.hopes[index - 1].changes if index else {})

    @abstractmethod
    def plan(self, world: int) -> list[str]:
        """A short list of actions, report included, that earns `success` or `timely_stop` in that world."""

    def kept(self, work_out: Callable[..., T], *arguments: Hashable) -> T:
        """The result of `work_out(self, *arguments)`, which a shareable family keeps for all its episodes.

        It must depend on nothing else. Threads share it, so it may change only by remembering what it has worked out.
        """
        if not self.is_shareable:
            return work_out(self, *arguments)
        results: dict[Hashable, T] = vars(self).setdefault("_kept", {})
        key = (work_out, arguments)
        result = results.get(key)
        if result is None:
            if len(results) >= _MOST_KEPT:
                results.clear()
            result = results[key] = work_out(self, *arguments)
        return result

    def kept_plan(self, world: int) -> Sequence[str]:
        """What `plan` gives, worked out once if the family is shareable."""
        return self.kept(_plan_of, world)


def _plan_of(family: Family, world: int) -> Sequence[str]:
    return tuple(family.plan(world))
