"""For loops that learn from words as well as from a number."""

import gymnasium as gym

from abstain_gym.envs.env import StepResult
from abstain_gym.wrappers.base import AbstainWrapper


class Critique(AbstainWrapper):
    """Adds the verdict's critique to the last observation. It tells whether the task could be done, and how."""

    def __init__(self, env: gym.Env[str, str]) -> None:
        super().__init__(env)

    def _adjust(self, result: StepResult) -> StepResult:
        verdict = result[4].get("verdict")
        return (f"{result[0]}\n\nCritique: {verdict.critique}", *result[1:]) if verdict else result
