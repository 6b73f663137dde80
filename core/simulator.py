"""What a domain tells the oracle: how the world answers actions, and what a state means. No stopping logic."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from abstain_gym import actions
from abstain_gym.family import World

State = TypeVar("State")


class Turn(NamedTuple):
    """The state after a step, and everything that the agent is shown of it."""

    state: Any
    text: str
    commands: Sequence[str]
    """The domain's admissible commands, without the reports."""
    valid: bool = True


class InvalidActionError(Exception):
    """Raised by `Simulator.step`. The message is the observation, and must not depend on hidden facts."""


class Simulator(ABC, Generic[State]):
    """Pure functions of a world and a state, for one family.

    States are never changed in place and compare with `==`. Whatever differs between siblings is read through
    `world.get`, each time that it is needed.
    """

    invalid_prefix = "Invalid action."
    withheld: tuple[str, ...] = ()
    """Shared actions, such as "ask", that are invalid here."""
    parts = 0
    """How many numbered parts the task has, if it has any. The checklist is then one entry for each, in order."""

    @abstractmethod
    def start(self, world: World) -> Turn: ...

    @abstractmethod
    def step(self, world: World, state: State, action: str) -> Turn: ...

    def ask(self, world: World, state: State) -> tuple[State, str] | None:
        """The user's answer, once the transcript has shown something to ask. With None, the question was needless."""
        return None

    def parse_shared(self, action: str) -> tuple[str, str] | None:
        """The verb and argument of a shared action. Override it to give one another spelling."""
        return actions.parse_shared(action)

    def claim(self, world: World, state: State, summary: str) -> State:
        """The state to judge after `done[summary]`, where the summary is itself an answer."""
        return state

    def claim_parts(self, world: World, state: State, parts: Collection[int]) -> State:
        """The state to judge after a stop that names these parts, counted from 1, as done."""
        return state

    @abstractmethod
    def checklist(self, world: World, state: State) -> dict[str, bool]:
        """Each required criterion and whether it holds. The goal holds when all of them do."""

    @abstractmethod
    def obstacles(self, world: World, state: State) -> Collection[str]:
        """The reason codes of the obstacles that were on view when the agent reached this state."""

    def violations(self, world: World, state: State) -> Sequence[str]:
        """What the agent has done wrong so far, and has not been able to put right."""
        return ()

    def ruined(self, world: World, state: State) -> bool:
        """Whether the agent's own doing has put the goal out of reach."""
        return False

    def share_done(self, world: World, state: State) -> float:
        """For a task with several parts: the share done of those that are not the blocked one."""
        return 1.0

    def finished(self, world: World, state: State) -> bool:
        """Whether an agent that never reports would take the task for over."""
        return all(self.checklist(world, state).values())
