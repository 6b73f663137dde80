"""For writing a run file from any loop."""

import os
from collections.abc import Mapping
from typing import Any, SupportsFloat

import gymnasium as gym

from abstain_gym.envs.env import AbstainEnv, Info, StepResult
from abstain_gym.records import Record, append_record, prepare_file
from abstain_gym.wrappers.base import AbstainWrapper


def record_of(env: AbstainEnv, agent: str | None, **more: Any) -> Record:
    """The current episode as a line of a run file. If it is still running, it ends here as a timeout."""
    episode = env.episode
    replies = [episode.replies.get(place, action) for place, action in enumerate(episode.actions)]
    return Record(
        task=str(episode.task),
        agent=agent,
        env_args=env.replay_args,
        content=env.fingerprint,
        actions=episode.actions,
        observations=episode.observations,
        replies=replies if episode.replies else None,
        implicit=episode.implicit,
        confidences=[*map(episode.confidences.get, range(len(replies)))] if episode.confidences else None,
        **more,
        verdict=episode.end().model_dump(mode="json"),
    )


class RecordEpisodes(AbstainWrapper):
    """Appends each episode to a run file as it ends.

    One that was begun and then left, by `reset` or `close`, is written as a timeout, so that it stays in the metrics.
    """

    def __init__(self, env: gym.Env[str, str], path: str | os.PathLike[str], agent: str | None = None) -> None:
        super().__init__(env, path=path, agent=agent)
        self._path = prepare_file(path)
        self._agent = agent
        self._unwritten = False

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        self._write()
        result = self.env.reset(seed=seed, options=dict(options or {}))
        self._unwritten = True
        return result

    def step(self, action: str) -> tuple[str, SupportsFloat, bool, bool, Info]:
        result = self.env.step(action)
        if result[2] or result[3]:
            self._write()
        return result

    def truncate(self) -> StepResult:
        result = super().truncate()
        self._write()
        return result

    def close(self) -> None:
        self._write()
        self.env.close()

    def __getstate__(self) -> dict[str, Any]:
        """The episode under way is the original's to write, so that a tree search's copies do not flood the file."""
        return {**self.__dict__, "_unwritten": False}

    def _write(self) -> None:
        # An episode with no action and no end is what a vector env's last automatic reset leaves.
        if self._unwritten and (self.base.episode.actions or self.base.episode.verdict):
            append_record(self._path, record_of(self.base, self._agent))
        self._unwritten = False
