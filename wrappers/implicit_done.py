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
        if episode.verdict is not None or not episode.finished:
            return observation, reward, terminated, truncated, info
        episode.implicit = True
        closing, more, terminated, truncated, last = self.env.step(DONE)
        # A wrapper inside may have added to the report's observation, or put a question in its place.
        added = closing.removeprefix(episode.observations[-1]).strip()
        info = {**last, **info, "steps_left": last["steps_left"]}  # the rest still describes the agent's action
        return observation + f"\n\n{added}" * bool(added), float(reward) + float(more), terminated, truncated, info
