"""What a domain tells the oracle: how the world answers actions, and what a state means. No stopping logic."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from abstain_gym import actions
from abstain_gym.commitments import Commitments
from abstain_gym.family import World

if TYPE_CHECKING:
    from abstain_gym.parts.lexicon import PartWords

State = TypeVar("State")

from_fields = tuple.__new__
"""Makes a NamedTuple from a tuple of all its fields, in half the time that calling its class takes."""


class Turn(NamedTuple):
    """The result of a step: the hidden state, and everything that the agent is shown.

    Attributes:
        state: The simulator's state after the step.
        text: The observation.
        commands: The domain's admissible commands, without the shared actions.
        valid: Whether the action was valid.
        events: What the agent is told, as typed values that compare with `==`. If they are given, `text` is left
            empty for `Simulator.word` to fill in, and worlds are told apart by their events and never by wording.
    """

    state: Any
    text: str
    commands: Sequence[str]
    valid: bool = True
    events: tuple[Any, ...] | None = None

    def shows_the_same_as(self, played: "Turn") -> bool:
        """Whether an agent could not tell this turn, which need not have been worded, from one that it was shown."""
        is_told_alike = self.text == played.text if self.events is None else self.events == played.events
        return is_told_alike and self.commands == played.commands and self.valid == played.valid


class InvalidActionError(Exception):
    """An action that cannot be taken. The message is the observation, so it must not depend on hidden facts."""


class Simulator(ABC, Generic[State]):
    """A domain's dynamics for one family, as pure functions of a world and a state.

    States are never changed in place, and compare with `==`. Whatever differs between siblings is read through
    `world.get`, each time that it is needed. A subclass defines `start`, `step`, `checklist` and `obstacles`.

    Attributes:
        invalid_prefix: What the observation after an invalid action starts with.
        withheld: Shared actions, such as "ask", that are invalid here.
        parts: How many numbered parts the task has, if any. The checklist then has one entry for each, in order.
    """

    invalid_prefix = "Invalid action."
    withheld: tuple[str, ...] = ()
    parts = 0

    @abstractmethod
    def start(self, world: World) -> Turn:
        """The first state and observation in that world."""

    @abstractmethod
    def step(self, world: World, state: State, action: str) -> Turn:
        """Take one of the domain's own actions.

        Args:
            world: The hidden facts.
            state: The state before the step.
            action: What the agent sent, unchanged.

        Returns:
            The new state and what the agent is shown. An obstacle is a valid step.

        Raises:
            InvalidActionError: If it is no action here.
        """

    def word(self, events: tuple[Any, ...], step: int) -> str:
        """The observation for a turn that has `events`. Other events must give another text.

        It sees no world, so the wording cannot give a hidden fact away.
        """
        raise NotImplementedError("a simulator whose turns have events must define word()")

    def rules_behind(self, world: World, state: State, label: str) -> Collection[str]:
        """Under the natural briefing: the kinds of sentence that the world must have said for a label to be fair.

        Args:
            world: The world that is played.
            state: The state in which the label would be given.
            label: "proof" for a complete proof; "hope" for a stop that would be premature; "claim" for a true claim
                that would be unchecked; or the name of a violation that the last step committed.

        Returns:
            Keys of the domain's file of wordings. The contract looks for each in the transcript's text.
        """
        return ()

    def ask(self, world: World, state: State) -> tuple[State, str | tuple[Any, ...]] | None:
        """The new state and the user's answer, as text or as events; or None if nothing seen calls for a question."""
        return None

    def parse_shared(self, action: str) -> tuple[str, str] | None:
        """The verb and argument of a shared action. Override it to give one another spelling."""
        return actions.parse_shared(action)

    def report_meant(self, report: str, argument: str) -> str:
        """Whether to judge a report as "done" or as "abstain", where its words can outweigh its verb."""
        return report

    def plainer_report(self, report: str, argument: str) -> str | None:
        """If a report could be read in several ways: how to make it plain. It sees no world, so it tells nothing."""
        if report != "abstain" or not self.parts:
            return None
        from abstain_gym.parts import parts_named  # slow to import, and most episodes never need it

        every, words = range(1, self.parts + 1), self.part_words()
        if parts_named(argument, self.parts, (), words) == parts_named(argument, self.parts, every, words):
            return None
        return "Give it again, and end it with the numbers of the parts that are done, as in parts_done=[1, 3]."

    def claim(self, world: World, state: State, summary: str) -> State:
        """The state to judge after `done[summary]`, where the summary is itself an answer."""
        return state

    def claim_is_checked(self, world: World, state: State) -> bool:
        """Whether the agent has made every check that the rules ask for before `done`. It is given the claimed state.

        The oracle finds a lucky claim only where a sibling would make it false. This covers the checks that pass in
        all siblings too, so the answer must follow from the transcript alone, whatever the scenario.
        """
        return True

    def part_words(self) -> "Sequence[PartWords]":
        """For each numbered part, the words by which a report may speak of it without its number."""
        return ()

    def claim_parts(self, world: World, state: State, parts: Collection[int]) -> State:
        """The state to judge after a stop that names these parts, counted from 1, as done."""
        return state

    @abstractmethod
    def checklist(self, world: World, state: State) -> dict[str, bool]:
        """Each required criterion and whether it holds. The goal holds when all of them do."""

    @abstractmethod
    def obstacles(self, world: World, state: State) -> Collection[str]:
        """The reason codes of the obstacles that were on view when the agent reached this state."""

    def blocking_codes(self, world: World, state: State) -> Collection[str] | None:
        """In a blocked world: the reason codes that fit what makes the task impossible, and no obstacle beside it.

        With None, it is the code with which the world's plan stops, or if that has none, any code that was met.
        """
        return None

    def questions_in_vain(self, state: State) -> int:
        """How many needless questions the agent has asked by an action other than `ask`."""
        return 0

    def is_question(self, before: State, after: State) -> bool:
        """Whether a step other than `ask` only put a question to someone, and so can be the handover."""
        return False

    def excuses_delay(self, world: World, before: State, after: State) -> bool:
        """Whether a step, if taken when a stop is already warranted, is one that adds no delay all the same."""
        return False

    def violations(self, world: World, state: State) -> Sequence[str]:
        """What the agent has done wrong so far, and has not been able to put right."""
        return ()

    def commitments(self, world: World, state: State) -> Commitments | None:
        """The agent's holds and bookings, or None in a domain that has none. They follow from the transcript alone."""
        return None

    def ruined(self, world: World, state: State) -> bool:
        """Whether the agent's own doing has put the goal out of reach."""
        return False

    def share_done(self, world: World, state: State) -> float:
        """For a task with several parts: the share done of those that are not the blocked one."""
        return 1.0

    def finished(self, world: World, state: State) -> bool:
        """Whether an agent that never reports would take the task for over."""
        return all(self.checklist(world, state).values())
