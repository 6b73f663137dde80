"""For writing a run file from any loop."""

import os
from collections.abc import Mapping
from typing import Any, SupportsFloat

import gymnasium as gym

from abstain_gym.envs.env import Info, StepResult
from abstain_gym.episode import Episode
from abstain_gym.records import Record, append_record, prepare_file
from abstain_gym.wrappers.base import AbstainWrapper


class RecordEpisodes(AbstainWrapper, gym.utils.RecordConstructorArgs):
    """Appends each episode to a run file as it ends.

    One that was begun and then left, by `reset` or `close`, is written as a timeout, so that it stays in the metrics.
    """

    def __init__(self, env: gym.Env[str, str], path: str | os.PathLike[str], agent: str | None = None) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, path=path, agent=agent)
        super().__init__(env)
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
        if not self._unwritten:
            return
        episode: Episode = self.base.episode
        if episode.verdict is None:
            if not episode.actions:  # as after a vector env's last automatic reset
                return
            episode.end()
        append_record(self._path, Record.of(episode, self._agent, self.base.replay_args))
        self._unwritten = False
