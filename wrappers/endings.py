"""Ending an episode from outside, so that it is paid for.

An episode that a trainer merely leaves has a return of 0. That beats every stop without a proof, and so pays for
stalling.
"""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym

from abstain_gym.envs.env import Info
from abstain_gym.errors import whole_number
from abstain_gym.wrappers.base import AbstainWrapper, GymStepResult

_STAND_IN = "think[]"  # every wrapper lets it through, and it is never played


def truncate(env: gym.Env[str, str]) -> GymStepResult:
    """End the episode as a timeout by way of `env.step`, so that every wrapper sees it, Gymnasium's own included.

    Args:
        env: An abstain-gym environment, in any wrappers.

    Returns:
        What `step` returns at the end of an episode.

    Raises:
        gymnasium.error.ResetNeeded: If no episode is running.
    """
    AbstainWrapper(env).base.episode.is_cut_short = True
    return env.step(_STAND_IN)


def plain_info(info: Mapping[str, Any]) -> dict[str, Any]:
    """An `info` as plain JSON, for loggers and other processes. The last one's verdict becomes a dict.

    Args:
        info: From `reset` or `step`.

    Returns:
        A new dict. The verdict also has `succeeded`, `valid_stop` and `is_best`.
    """
    plain = dict(info)
    if verdict := info.get("verdict"):
        summary = {"succeeded": verdict.succeeded, "valid_stop": verdict.valid_stop, "is_best": verdict.is_best}
        plain["verdict"] = verdict.model_dump(mode="json") | summary
    return plain


class TurnLimit(AbstainWrapper):
    """Ends the episode as a timeout after so many calls to `step`. Use it in the place of Gymnasium's `TimeLimit`.

    `TimeLimit` gives no verdict, and a return of 0. Unlike `max_steps`, this counts turns that are no steps too:
    thoughts, a stop that is pushed back on, and replies that are asked about. So put it outside the wrappers that ask.

    Args:
        env: The environment to wrap.
        max_turns: How many calls an episode may take.
    """

    def __init__(self, env: gym.Env[str, str], max_turns: int) -> None:
        super().__init__(env, max_turns=max_turns)
        self._max_turns = self._turns_left = whole_number("max_turns", max_turns, 1)

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        """Start an episode, and the count.

        Args:
            seed: Passed to the wrapped environment.
            options: Passed to the wrapped environment.

        Returns:
            The first observation and its `info`.
        """
        self._turns_left = self._max_turns
        return self.env.reset(seed=seed, options=dict(options or {}))

    def step(self, action: str) -> GymStepResult:
        """Take one action, and end the episode if that was the last turn.

        Args:
            action: The action, as text.

        Returns:
            `(observation, reward, terminated, truncated, info)`. After the last turn, that is the action's observation,
            the sum of its reward and the timeout's, and the timeout's `info`.
        """
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._turns_left -= 1
        if terminated or truncated or self._turns_left > 0:
            return observation, reward, terminated, truncated, info
        _, last_reward, terminated, truncated, last_info = truncate(self.env)
        return observation, float(reward) + float(last_reward), terminated, truncated, {**info, **last_info}
