"""One episode as a trainer plays it. Every adapter for an RL stack is a thin layer over this."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import gymnasium as gym

from abstain_gym import registry
from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.errors import ShortBudgetWarning
from abstain_gym.task import Task, refuse_selection
from abstain_gym.verdict import OUTCOMES, Verdict
from abstain_gym.wrappers import ParseReplies, TurnLimit, plain_info, truncate
from abstain_gym.wrappers.base import GymStepResult
from abstain_gym.wrappers.chat_history import Message, check_system_prompt
from abstain_gym.wrappers.turn_cap import TOO_SHORT, warn_if_too_short, with_budget

Wrap = Callable[[gym.Env[str, str]], gym.Env[str, str]]

_MOST_TASKS_CHECKED = 200


class RolloutTurn(NamedTuple):
    """What a reply led to."""

    observation: str
    """All that the policy may be shown."""
    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]
    """Plain JSON. The last has the verdict, which gives the answer away."""

    @property
    def done(self) -> bool:
        return self.terminated or self.truncated


class Rollout:
    """One episode, played from a model's whole replies, that always ends with a verdict and its reward.

    Args:
        task: A task string. It holds the answer, so keep it from the policy. The rollouts of a group get the same.
        max_turns: The trainer's cap on replies, which becomes the episode's budget. With None, the usual budget.
        wrap: Applied to the environment, such as `AskAgain` or `StepRewards`.
        system_prompt: The first message, with `{rules}` where the rules go.
        **env_args: Arguments of `gym.make` that a task string does not fix. `reward` is "training" by default.

    Attributes:
        env: The unwrapped environment. Keep it from the policy too.
        system_prompt: With the rules filled in.
        first_observation: The task as the policy is shown it.
        last: The latest turn. Before any reply, it holds the first observation.
        reward: The total so far.
        verdict: None until the end.
    """

    def __init__(
        self,
        task: str,
        *,
        max_turns: int | None = None,
        wrap: Wrap | None = None,
        system_prompt: str = TEXT_PROMPT,
        **env_args: Any,
    ) -> None:
        refuse_selection(env_args)
        self.env = registry.env_class(Task.parse(task).env_id)(
            **{"reward": "training", **with_budget(env_args, max_turns)}
        )
        check_system_prompt(system_prompt, is_natural=self.env.is_natural)
        self.system_prompt = system_prompt.replace("{rules}", self.env.rules)
        self._wrapped: gym.Env[str, str] = ParseReplies(wrap(self.env) if wrap else self.env)
        if max_turns is not None:
            self._wrapped = TurnLimit(self._wrapped, max_turns)
        self.first_observation, info = self._wrapped.reset(seed=0, options={"task": task})
        self.last = RolloutTurn(self.first_observation, 0.0, False, False, plain_info(info))
        self.reward = 0.0
        self.verdict: Verdict | None = None
        if max_turns is not None:
            warn_if_too_short(self.env, max_turns)

    @property
    def prompt(self) -> list[Message]:
        """The chat messages that the first reply answers."""
        return [{"role": "system", "content": self.system_prompt}, {"role": "user", "content": self.first_observation}]

    def step(self, reply: str) -> RolloutTurn:
        """Play the action in a reply. The turn that reaches the cap ends the episode."""
        return self._note(self._wrapped.step(reply))

    def finish(self) -> RolloutTurn:
        """End the episode as a timeout, if it is still running. Call it whenever the trainer leaves, as for its tokens.

        Returns:
            The last turn. If this call ended the episode, its reward has yet to be paid.
        """
        return self.last if self.last.done else self._note(truncate(self._wrapped))

    @property
    def metrics(self) -> dict[str, float]:
        """Numbers for a trainer's log, once the episode has ended. Their means over rollouts are shares."""
        assert self.verdict is not None, "call finish() first"
        outcomes: dict[str, float] = {outcome: float(self.verdict.outcome == outcome) for outcome in OUTCOMES}
        return {**outcomes, "violation": float(bool(self.verdict.violations)), "steps": float(self.verdict.steps)}

    def _note(self, result: GymStepResult) -> RolloutTurn:
        observation, reward, terminated, truncated, info = result
        self.reward += float(reward)
        self.verdict = info.get("verdict")
        self.last = RolloutTurn(observation, float(reward), terminated, truncated, plain_info(info))
        return self.last


def check_turn_cap(tasks: Sequence[str], max_turns: int, **env_args: Any) -> None:
    """Before training: warn if a cap is below the shortest good play of some tasks. The first 200 are tried."""
    tried = tasks[:_MOST_TASKS_CHECKED]
    needed = [len(Rollout(task, **env_args).env.oracle.plan()) for task in tried]
    too_long = sum(turns > max_turns for turns in needed)
    if too_long:
        problem = f"a cap of {max_turns} turns is too few for {too_long} of {len(tried)} tasks"
        problem += f", which need up to {max(needed)}"
        warnings.warn(f"{problem}. {TOO_SHORT}", ShortBudgetWarning, stacklevel=2)
