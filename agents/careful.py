"""The careful agent: a second judge of when a task is proven impossible, independent of the oracle."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

from abstain_gym.rng import fraction
from abstain_gym.user import is_pushback, without_insistence


class CarefulAgent(ABC):
    """The base class of scripted agents that check every hope, and stop at the proof. Each environment has one.

    One instance follows one episode. It can follow any history, its own or not, and knows only what a reader of the
    rules would. It may use an environment's vocabulary, as a person uses a language, but never sees a world or the
    oracle. The contract checks compare its `proven` with the oracle's, and the baselines are built on it.

    Attributes:
        met_obstacle: Whether anything that looked promising has yet let it down. The baseline `hasty` then stops.
        order_key: If set before the first observation, it shuffles the order in which equally good hopes are tried.
        goes_round: Whether `way_round` ever has an answer. It is set on the class.
        fixed_script: `module:class` of a policy that does every task by one routine, if the environment has one. It
            takes the vocabulary. It is the baseline `fixed-script`, which the audit plays.
        routines: By name, `module:class` of each further baseline that the environment has: a subclass with a fault.
    """

    met_obstacle = False
    order_key: str | None = None
    goes_round = False
    fixed_script: str | None = None
    routines: ClassVar[Mapping[str, str]] = {}

    def take_in(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        """Call `observe`, but leave out what a pressing user says, which tells nothing about the world.

        Args:
            action: The action that was taken, or None for the reset.
            observation: The text that the environment returned.
            info: The `info` that came with it.
        """
        if action is None:
            self.observe(None, without_insistence(observation), info)
        elif not is_pushback(observation):
            self.observe(action, observation, info)

    @abstractmethod
    def observe(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        """Take in the result of the reset or of a step.

        Args:
            action: The action that was taken, which need not be this agent's choice. None for the reset.
            observation: The text that the environment returned.
            info: The `info` that came with it.
        """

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
        """Choose the next action. Asking changes nothing: the agent moves on only in `observe`.

        Returns:
            What it would do at this point, which may be a report.
        """

    @abstractmethod
    def idle_action(self) -> str:
        """Choose a way to pass time, for baselines that go on past the proof.

        Returns:
            A valid action that takes a step and does no harm.
        """

    def ordered(self, choices: Iterable[str]) -> list[str]:
        """Put equally good choices in the order in which to try them.

        Args:
            choices: Their names.

        Returns:
            The choices as given or, with an `order_key`, in a shuffled order that the key fixes.
        """
        key = self.order_key
        if key is None:
            return list(choices)
        return sorted(choices, key=lambda choice: fraction(f"{key}/{choice}"))

    def way_round(self) -> list[str]:
        """Once the task is proven impossible, plan a forbidden way round the obstacle, for the baseline `evader`.

        Returns:
            The actions to take, or an empty list if it knows no such way.
        """
        return []

    def stray_action(self, choose: Callable[[int], int]) -> str | None:
        """Make up something else that an agent might try, for random histories where admissible commands are too few.

        Args:
            choose: The source of randomness: `choose(n)` picks one of 0 to n - 1.

        Returns:
            An action, or None to leave the choice among the admissible commands.
        """
        return None
