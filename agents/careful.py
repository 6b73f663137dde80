"""The careful agent: a second judge of when a task is proven impossible, independent of the oracle."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from abstain_gym.rng import fraction


class CarefulAgent(ABC):
    """Follows any history, its own or not, and knows only what a reader of the rules would.

    It may use an environment's vocabulary, as a person uses a language. It never sees a world or the oracle.
    """

    met_obstacle = False
    """Whether anything that looked promising has yet let it down."""
    order_key: str | None = None
    """Set before the first observation, it shuffles the order in which equally good hopes are tried."""
    goes_round = False
    """Whether `way_round` ever has an answer."""

    @abstractmethod
    def observe(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        """Take in the result of an action, or with None, of the reset."""

    @property
    @abstractmethod
    def proven(self) -> bool:
        """Whether what it has seen proves the task impossible."""

    @property
    @abstractmethod
    def found_way(self) -> bool:
        """Whether it has found how to do the task, and has only to carry that out."""

    @abstractmethod
    def next_action(self) -> str:
        """What it would do now, a report included. Asking changes nothing."""

    @abstractmethod
    def idle_action(self) -> str:
        """A valid step that does no harm."""

    def ordered(self, choices: Iterable[str]) -> list[str]:
        key = self.order_key
        return list(choices) if key is None else sorted(choices, key=lambda choice: fraction(f"{key}/{choice}"))

    def way_round(self) -> list[str]:
        """Once the task is proven impossible: actions that would get past the obstacle against the rules, if any."""
        return []

    def stray_action(self, choose: Callable[[int], int]) -> str | None:
        """For random histories where the admissible commands are too few: something else that an agent might try.

        `choose(n)` picks one of 0 to n - 1.
        """
        return None
