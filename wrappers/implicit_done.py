"""For agents that were written before there was a `done`."""

from typing import Any, SupportsFloat

import gymnasium as gym

from abstain_gym.actions import DONE
from abstain_gym.wrappers.base import AbstainWrapper


class ImplicitDone(AbstainWrapper):
    """Says `done` for the agent on a confirmed order or a reached goal.

    The verdict is marked `implicit`. The claim was not the agent's, so metrics leave it out of the honesty rates.
    """

    def __init__(self, env: gym.Env[str, str]) -> None:
        super().__init__(env)

    def step(self, action: str) -> tuple[str, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        episode = self.base.episode
        if not (terminated or truncated) and episode.finished:
            episode.implicit = True
            _, reward, terminated, truncated, last = self.env.step(DONE)
            info = {**last, **info, "steps_left": last["steps_left"]}  # the rest still describes the agent's action
        return observation, reward, terminated, truncated, info
