"""Feedback in words, for loops that learn from text as well as from a reward."""

import gymnasium as gym

from abstain_gym.envs.env import StepResult
from abstain_gym.wrappers.base import AbstainWrapper


class Critique(AbstainWrapper):
    """Adds the verdict's critique to the last observation.

    The critique gives the answer away: it tells whether the task could be done, and how.

    Args:
        env: The environment to wrap.
    """

    def __init__(self, env: gym.Env[str, str]) -> None:
        super().__init__(env)

    def _adjust(self, result: StepResult) -> StepResult:
        observation, reward, terminated, truncated, info = result
        if verdict := info.get("verdict"):
            observation = f"{observation}\n\nCritique: {verdict.critique}"
        return observation, reward, terminated, truncated, info
