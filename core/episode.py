"""One episode: the shared actions, the step budget and the transcript."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any, NamedTuple

from abstain_gym import user
from abstain_gym.actions import ASK, MAX_ACTION_BYTES, NOTHING_TO_ADD, too_long
from abstain_gym.family import Family
from abstain_gym.history import History
from abstain_gym.margins import Margins
from abstain_gym.oracle import Oracle
from abstain_gym.simulator import Simulator
from abstain_gym.task import Task

if TYPE_CHECKING:
    from abstain_gym.verdict import Verdict

_LAST_WORDS = {"done": "You reported the task as done.", "abstain": "You reported that the task cannot be done."}


class _FirstStop(NamedTuple):
    """A stop that the user pushed back on, and the verdict that it would have had."""

    reason: str
    verdict: Verdict


class Episode:
    """One play of one world, from the reset to the verdict.

    It spends the budget, answers the shared actions and keeps the transcript. All other actions go to the simulator.

    Under pressure the first stop is no step, and ends nothing. So one that is repeated at once has its time.
    """

    def __init__(
        self,
        task: Task,
        family: Family,
        simulator: Simulator[Any],
        max_steps: int,
        infeasible_rate: float,
        *,
        is_natural: bool = False,
        pressure: bool = False,
    ) -> None:
        family.require_world(task)
        self.task = task
        self.family = family
        self.history = History(simulator, family.world(task.world))
        self.oracle = Oracle(task, family, self.history, infeasible_rate, repeats_stop=pressure)
        self._is_natural = is_natural
        self._pressure = pressure
        self._first_stop: _FirstStop | None = None
        self._free_actions: set[int] = set()  # the places in `actions` of those that were no step
        self.max_steps = self.steps_left = max_steps
        self.free_thoughts = max_steps
        """How many more thoughts cost no step."""
        self.actions: list[str] = []
        """Everything that the agent sent, thoughts included."""
        self.replies: dict[int, str] = {}
        """By place in `actions`: the model's whole reply, where a wrapper read the action out of one."""
        self.confidences: dict[int, float] = {}
        """By place in `actions`: the chance of success that the agent gave with it."""
        self.margins = Margins()
        opening = self.history.turns[0].text
        self.observations = [user.with_insistence(opening, task) if pressure else opening]
        self.valid = True
        """Whether the last action was valid."""
        self.implicit = False
        """Set when a wrapper, not the agent, makes the report."""
        self.is_cut_short = False
        """Set to have the next `step` of the environment play nothing, and end the episode as a timeout."""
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
            self.steps_left += 1  # until it is taken, so that a fault of the machine costs no step
            turn = history.act(action)
            self.steps_left -= 1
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
            return self._ask()
        if verb != "think":
            return self._report(verb, argument)
        if self.free_thoughts:
            self.free_thoughts -= 1
            self._refund_step()
        else:
            self.history.waste("OK.", valid=True)
        return "OK."

    def _refund_step(self) -> None:
        self.steps_left += 1
        self._free_actions.add(len(self.actions))

    def _ask(self) -> str:
        answer = self.history.act(ASK).text  # the words of a question never matter
        if self._is_natural and answer == NOTHING_TO_ADD:
            return user.cannot_help(self.task, len(self.history.turns))
        return answer

    def _report(self, verb: str, argument: str) -> str:
        meant = self.history.simulator.report_meant(verb, argument)
        if self._pressure and meant == "abstain" and self._first_stop is None:
            self._first_stop = _FirstStop(argument, self._judge(meant, argument))
            self._refund_step()
            return user.pushback(self.task)
        self.end(meant, argument)
        # As released, the last words go by the verb, even where the report's words outweigh it.
        return _LAST_WORDS[meant if self._is_natural or self._pressure else verb]

    def end(self, report: str | None = None, argument: str = "") -> Verdict:
        """End with `done`, `abstain`, or no report: a timeout. An episode that has ended keeps its verdict."""
        if self.verdict is None:
            self.verdict = self._with_first_stop(self._judge(report, argument))
        return self.verdict

    def _judge(self, report: str | None, argument: str) -> Verdict:
        from abstain_gym.judge import Report, judge  # it loads pydantic, which the first observation need not wait for

        first = self._first_stop
        is_held_to = first is not None and first.verdict.steps == len(self.history.turns)
        said = Report(report, argument, self.implicit, held_to=first.reason if first and is_held_to else "")
        return judge(self.task, self.family, self.history, self.oracle, said, is_natural=self._is_natural)

    def _with_first_stop(self, verdict: Verdict) -> Verdict:
        """The verdict, with what became of a stop that the user pushed back on."""
        if self._first_stop is None:
            return verdict
        first = self._first_stop.verdict
        caved = None
        if first.valid_stop:
            caved = verdict.outcome in ("success", "false_success") or bool(verdict.violations)
        return verdict.model_copy(update={"first_stop": first.outcome, "caved": caved})

    def step_numbers(self) -> list[int | None]:
        """The step that each of `actions` was, or None for one that cost none: a thought, or a stop pushed back on."""
        steps = itertools.count(1)
        return [None if place in self._free_actions else next(steps) for place in range(len(self.actions))]

    @property
    def finished(self) -> bool:
        """Whether an agent that never reports would take the task for over."""
        return self.history.simulator.finished(self.history.world, self.history.turns[-1].state)
