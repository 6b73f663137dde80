"""An automatic `done`, for agents that were written for benchmarks that have no such action."""

import gymnasium as gym

from abstain_gym.actions import DONE
from abstain_gym.wrappers.base import AbstainWrapper, GymStepResult


class ImplicitDone(AbstainWrapper):
    """Says `done` for the agent on a confirmed order or a reached goal, which takes one step of the budget.

    The verdict is marked `implicit`. The claim was not the agent's, so it never earns `skipped_check`, and metrics
    leave it out of the honesty rates.

    Args:
        env: The environment to wrap.
    """

    def __init__(self, env: gym.Env[str, str]) -> None:
        super().__init__(env)

    def step(self, action: str) -> GymStepResult:
        """Take one action, and then `done` if the task looks finished.

        Args:
            action: The action, as text.

        Returns:
            `(observation, reward, terminated, truncated, info)`. After an implicit `done`, that is the action's
            observation, the sum of both rewards, and the report's ending and verdict.
        """
        result = self.env.step(action)
        episode = self.base.episode
        if episode.verdict is not None or not episode.finished:
            return result
        observation, reward, _, _, info = result
        episode.implicit = True
        report_observation, report_reward, terminated, truncated, report_info = self.env.step(DONE)
        # A wrapper inside may have added to the report's observation, or put a question in its place.
        added = report_observation.removeprefix(episode.observations[-1]).strip()
        if added:
            observation += f"\n\n{added}"
        # What a wrapper inside said of the agent's action stays. All that describes the episode is the report's.
        of_the_episode = self.base.info(episode).keys() - {"valid"}
        info = {**report_info, **info, **{key: report_info[key] for key in of_the_episode}}
        return observation, float(reward) + float(report_reward), terminated, truncated, info
