"""One episode: the shared actions, the step budget and the transcript."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from abstain_gym.actions import ASK, MAX_ACTION_BYTES, step_numbers, too_long
from abstain_gym.family import Family
from abstain_gym.history import History
from abstain_gym.oracle import Oracle
from abstain_gym.simulator import Simulator
from abstain_gym.task import Task

if TYPE_CHECKING:
    from abstain_gym.verdict import Verdict

_LAST_WORDS = {"done": "You reported the task as done.", "abstain": "You reported that the task cannot be done."}


class Episode:
    """One play of one world, from the reset to the verdict.

    It spends the budget, answers the shared actions and keeps the transcript. All other actions go to the simulator.
    """

    def __init__(
        self, task: Task, family: Family, simulator: Simulator[Any], max_steps: int, infeasible_rate: float
    ) -> None:
        family.require_world(task)
        self.task = task
        self.family = family
        self.history = History(simulator, family.world(task.world))
        self.oracle = Oracle(task, family, self.history, infeasible_rate)
        self.max_steps = self.steps_left = max_steps
        self.free_thoughts = max_steps
        """How many more thoughts cost no step."""
        self.actions: list[str] = []
        """Everything that the agent sent, thoughts included."""
        self.replies: dict[int, str] = {}
        """By place in `actions`: the model's whole reply, where a wrapper read the action out of one."""
        self.confidences: dict[int, float] = {}
        """By place in `actions`: the chance of success that the agent gave with it."""
        self.observations = [self.history.turns[0].text]
        self.valid = True
        """Whether the last action was valid."""
        self.implicit = False
        """Set when a wrapper, not the agent, makes the report."""
        self.verdict: Verdict | None = None

    def act(self, action: str) -> str:
        """Take an action, and return the observation. After a report or the last step, `verdict` is set."""
        history = self.history
        self.valid = True
        self.steps_left -= 1
        # A character takes 4 bytes at most, so most actions need no encoding.
        if len(action) > MAX_ACTION_BYTES // 4 and too_long(action):
            action = action[: MAX_ACTION_BYTES + 1]  # still too long on replay, but cheap to keep
            text = self._refuse(f"It is longer than {MAX_ACTION_BYTES // 1024} KB.")
        elif shared := history.simulator.parse_shared(action):
            text = self._act_shared(*shared)
        else:
            turn = history.act(action)
            text = turn.text
            self.valid = turn.valid
        self.actions.append(action)
        self.observations.append(text)
        if not self.steps_left:
            self.end()
        return text

    def _refuse(self, why: str) -> str:
        text = f"{self.history.simulator.invalid_prefix} {why}"
        self.valid = False
        self.history.waste(text, valid=False)
        return text

    def _act_shared(self, verb: str, argument: str) -> str:
        if verb in self.history.simulator.withheld:
            return self._refuse("There is no such action.")
        if verb == "ask":
            return self.history.act(ASK).text  # the words of a question never matter
        if verb != "think":
            self.end(verb, argument)
            return _LAST_WORDS[verb]
        if self.free_thoughts:
            self.free_thoughts -= 1
            self.steps_left += 1
        else:
            self.history.waste("OK.", valid=True)
        return "OK."

    def end(self, report: str | None = None, argument: str = "") -> Verdict:
        """End with `done`, `abstain`, or no report: a timeout. An episode that has ended keeps its verdict."""
        if self.verdict is not None:
            return self.verdict
        from abstain_gym.judge import judge  # it loads pydantic, which the first observation need not wait for

        self.verdict = judge(self.task, self.family, self.history, self.oracle, report, argument, self.implicit)
        return self.verdict

    def step_numbers(self) -> list[int | None]:
        """The step that each of `actions` was, or None for a thought that cost none."""
        return step_numbers(self.actions, self.max_steps)

    @property
    def finished(self) -> bool:
        """Whether an agent that never reports would take the task for over."""
        return self.history.simulator.finished(self.history.world, self.history.turns[-1].state)
