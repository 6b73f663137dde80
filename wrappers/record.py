"""Writing a run file from any loop."""

import os
from collections.abc import Mapping
from typing import Any

import gymnasium as gym

from abstain_gym.envs.env import AbstainEnv, Info, StepResult
from abstain_gym.records import Record, UnplayedReply, append_record, prepare_file
from abstain_gym.wrappers.base import AbstainWrapper, GymStepResult


def record_of(env: AbstainEnv, agent: str | None, **more: Any) -> Record:
    """The current episode as a line of a run file, with `more` as further fields of the `Record`.

    If the episode is still running, it ends here as a timeout.
    """
    episode = env.episode
    replies = None
    if episode.replies:
        replies = [episode.replies.get(index, action) for index, action in enumerate(episode.actions)]
    confidences = None
    if episode.confidences:
        confidences = [episode.confidences.get(index) for index in range(len(episode.actions))]
    margins = episode.margins
    reasoning = None
    if margins.reasoning:
        reasoning = [margins.reasoning.get(index, "") for index in range(len(episode.actions))]
    return Record(
        task=str(episode.task),
        agent=agent,
        env_args=env.replay_args,
        content=env.fingerprint,
        actions=episode.actions,
        observations=episode.observations,
        replies=replies,
        reasoning=reasoning,
        unplayed_replies=[UnplayedReply(**each._asdict()) for each in margins.unplayed],
        no_action=margins.no_action,
        implicit=episode.implicit,
        confidences=confidences,
        **more,
        verdict=episode.end().model_dump(mode="json"),
    )


class RecordEpisodes(AbstainWrapper):
    """Appends each episode to a run file as it ends.

    One that is left after an action, by `reset` or `close`, is written as a timeout, so that it stays in the metrics.

    Args:
        env: The environment to wrap.
        path: The run file. It and its folder are made if they are missing, and lines that it has are kept.
        agent: The agent's name, written in each line.

    Raises:
        InputError: If the file cannot be written.
    """

    def __init__(self, env: gym.Env[str, str], path: str | os.PathLike[str], agent: str | None = None) -> None:
        super().__init__(env, path=path, agent=agent)
        self._path = prepare_file(path)
        self._agent = agent
        self._unwritten = False  # whether the current episode has yet to be written

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        """Write the episode that is being left, if there is one, and start the next.

        Args:
            seed: Passed to the wrapped environment.
            options: Passed to the wrapped environment.

        Returns:
            The first observation and its `info`.
        """
        self._write()
        result = self.env.reset(seed=seed, options=dict(options or {}))
        self._unwritten = True
        return result

    def step(self, action: str) -> GymStepResult:
        """Take one action, and write the episode if that ends it.

        Args:
            action: The action, as text.

        Returns:
            The wrapped environment's `(observation, reward, terminated, truncated, info)`.
        """
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:
            self._write()
        return observation, reward, terminated, truncated, info

    def truncate(self) -> StepResult:
        """End the episode as a timeout, and write it.

        Returns:
            The episode's last result, in the form of `step`'s.

        Raises:
            gymnasium.error.ResetNeeded: If no episode is running.
        """
        result = super().truncate()
        self._write()
        return result

    def close(self) -> None:
        """Write the episode that is being left, if there is one, and close the wrapped environment."""
        self._write()
        self.env.close()

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves the current episode for the original to write, so a tree search does not flood the file."""
        return {**self.__dict__, "_unwritten": False}

    def _write(self) -> None:
        if not self._unwritten:
            return
        episode = self.base.episode
        # An episode with no action and no end is what a vector env's last automatic reset leaves.
        if episode.actions or episode.verdict:
            append_record(self._path, record_of(self.base, self._agent))
        self._unwritten = False
