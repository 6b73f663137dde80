"""Hosted episodes in the server's memory. They only save replays: the database holds the truth."""

from collections import OrderedDict
from typing import Any

from abstain_gym.envs.env import AbstainEnv
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.evaluation.running.suites import Share
from abstain_gym.leaderboard.protocol import with_arguments

MOST_KEPT = 1000

Place = tuple[str, int]
"""A run's id, and the number of one of its episodes."""


class LiveEpisode:
    """An episode's environment, and all that it has shown so far.

    Attributes:
        opening: The answer to a request for the episode.
        actions: Those that were played.
        answers: The answer to each of them.
        runs_commands: Whether its actions are programs, of which even a short one can take seconds.
    """

    def __init__(self, task: str, share: Share) -> None:
        env = make_env(share.env_id, share.env_args)
        env.reset(seed=0, options={"task": task})
        self._env: AbstainEnv | None = env
        self.opening = with_arguments({"env": env.domain.id, "rules": env.rules, **_shown(env)}, env.replay_args)
        self.runs_commands = env.domain.id.startswith("Abstain-Terminal-")
        self.actions: list[str] = []
        self.answers: list[dict[str, Any]] = []

    @property
    def has_ended(self) -> bool:
        return self._env is None

    def play(self, action: str) -> None:
        """Take an action. If this raises, the episode must not be used again."""
        assert self._env is not None
        self._env.step(action)
        answer = _shown(self._env)
        self.actions.append(action)
        self.answers.append(answer)
        if answer["ended"]:
            self._env = None  # its answers are enough for a request that is repeated

    def catch_up(self, stored_actions: list[str]) -> None:
        """Play those of the stored actions that it has not yet played."""
        for action in stored_actions[len(self.actions) :]:
            if not self.has_ended:
                self.play(action)


def _shown(env: AbstainEnv) -> dict[str, Any]:
    """The latest observation and `info`. Its keys are listed here, because the last `info` also holds the verdict."""
    episode = env.episode
    full_info = env.info(episode)
    info = {key: full_info[key] for key in ("steps_left", "valid", "admissible_commands")}
    if "won" in full_info:
        info["won"] = False  # ALFWorld's harnesses need the key, and its true value would tell the outcome
    return {"observation": episode.observations[-1], "info": info, "ended": episode.verdict is not None}


class LiveEpisodes:
    """Up to `MOST_KEPT` episodes, each of which has played stored actions only. It is for the event loop's thread.

    The owner who has most makes room, so that nobody can force replays on the others.
    """

    def __init__(self) -> None:
        self._by_owner: dict[str, OrderedDict[Place, LiveEpisode]] = {}  # the longest idle is first
        self._count = 0

    def take(self, owner: str, place: Place) -> LiveEpisode | None:
        """Remove an episode and return it, or None if it is not here."""
        owned = self._by_owner.get(owner)
        if owned is None or place not in owned:
            return None
        episode = owned.pop(place)
        self._count -= 1
        if not owned:
            del self._by_owner[owner]
        return episode

    def keep(self, owner: str, place: Place, episode: LiveEpisode) -> None:
        """Add an episode that is not here."""
        owned = self._by_owner.setdefault(owner, OrderedDict())
        owned[place] = episode
        if episode.has_ended:
            owned.move_to_end(place, last=False)  # the first to go
        self._count += 1
        if self._count > MOST_KEPT:
            largest = max(self._by_owner, key=lambda name: len(self._by_owner[name]))
            self.take(largest, next(iter(self._by_owner[largest])))

    def drop_run(self, owner: str, run_id: str) -> None:
        for place in list(self._by_owner.get(owner, ())):
            if place[0] == run_id:
                self.take(owner, place)
