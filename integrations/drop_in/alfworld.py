"""ALFWorld's batched text environment: lists in, lists out."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from abstain_gym.envs.env import Info
from abstain_gym.errors import InputError, one_of, whole_number
from abstain_gym.generators.household.chores import ChoreRoom
from abstain_gym.integrations.drop_in.games import Game, GameTurn, seed_stream, step_all

USUAL_CAP = 50

_SPLITS = {"train": "train", "eval_in_distribution": "dev", "eval_out_of_distribution": "test"}
_TASK_TYPES = {
    "put": "pick_and_place_simple",
    "look": "look_at_obj_in_light",
    "clean": "pick_clean_then_place_in_recep",
    "heat": "pick_heat_then_place_in_recep",
    "cool": "pick_cool_then_place_in_recep",
    "put_two": "pick_two_obj_and_place",
}

BatchInfo = dict[str, list[Any]]
BatchResult = tuple[list[str], list[float], list[bool], BatchInfo]


def split_named(dataset: str) -> str:
    """Our split for one of ALFWorld's data sets."""
    return _SPLITS[one_of("data set", dataset, _SPLITS)]


class RoomGame(Game):
    """A game of ALFWorld, whose `info` names a game file."""

    env_id = "Abstain-ALFWorld-v0"

    def _described(self, info: Info) -> Info:
        # The goal shows the task type anyway. The seed is left out, since it would give the scenario away.
        task_type = _TASK_TYPES[cast(ChoreRoom, self.env.episode.family).task]
        game_file = f"abstain-gym/{self.env.split}/{task_type}/trial/game.tw-pddl"
        return super()._described(info) | {"extra.gamefile": game_file}


class RoomBatch:
    """What `AlfredTWEnv.init_env` returns. Until it is seeded, it plays the seeds 0, 1, 2 and so on."""

    def __init__(self, games: Sequence[RoomGame]) -> None:
        self.games = games
        """They hold the answers, so keep them from the policy."""
        self.batch_size = len(games)
        self.rules = games[0].env.rules
        """The lines to add to the prompt."""
        self._seeds: Iterator[int] = itertools.count()

    def seed(self, seed: int) -> None:
        """Restart the order of tasks. Batches of one size that get the same seed play the same tasks."""
        self._seeds = seed_stream(seed)

    def reset(self) -> tuple[list[str], BatchInfo]:
        """Start the next task in each game."""
        observations, _, _, info = _batched([game.reset(next(self._seeds)) for game in self.games])
        return observations, info

    def step(self, actions: Sequence[str]) -> BatchResult:
        """Play one action in each game, and return the observations, the rewards, the dones and `info`."""
        return _batched(step_all(self.games, actions))

    def finish(self) -> BatchResult:
        """End the running episodes as timeouts, for a caller that leaves before the cap."""
        return _batched([game.finish() for game in self.games])

    def close(self) -> None:
        """There is nothing to free, but an episode that was left unpaid is warned of."""
        for game in self.games:
            game.warn_if_unfinished()


def _batched(turns: Sequence[GameTurn]) -> BatchResult:
    observations = [turn.observation for turn in turns]
    rewards = [turn.reward for turn in turns]
    dones = [turn.done for turn in turns]
    info = {key: [turn.info[key] for turn in turns] for key in turns[0].info}
    return observations, rewards, dones, info


class AlfredTWEnv:
    """Stands in for ALFWorld's class of this name, which makes batched environments.

    Args:
        config: ALFWorld's config. Only its cap on steps is used, and no file that it names is read.
        train_eval: "train", "eval_in_distribution" (our `dev`) or "eval_out_of_distribution" (our `test`).
        max_turns: The caller's cap on turns, which becomes the budget. By default the config's, or else 50.
        **env_args: Arguments of `gym.make`, such as `difficulty`.
    """

    num_games = 134
    """For loops that play every game once. Tasks never run out, so this is the number that ReAct plays."""

    def __init__(
        self,
        config: Mapping[str, Any] | None = None,
        train_eval: str = "train",
        *,
        max_turns: int | None = None,
        **env_args: Any,
    ) -> None:
        self.config = config or {}
        self.train_eval = train_eval
        task_types = self.config.get("env", {}).get("task_types")
        if task_types is not None and len(set(task_types)) < len(_TASK_TYPES):
            raise InputError("env.task_types must list all six types; narrow the tasks with scenarios=[...] instead")
        if "split" in env_args:
            raise InputError(f"train_eval chooses the split; it is one of {', '.join(_SPLITS)}")
        self._max_turns = _cap_in(self.config) if max_turns is None else max_turns
        self._env_args = {"split": split_named(train_eval), **env_args}

    def init_env(self, batch_size: int) -> RoomBatch:
        """A batch of so many games, which play different tasks."""
        size = whole_number("batch_size", batch_size, 1)
        return RoomBatch([RoomGame(self._max_turns, **self._env_args) for _ in range(size)])


def _cap_in(config: Mapping[str, Any]) -> int:
    """The config has a cap for each of its two methods of training."""
    method = config.get("general", {}).get("training_method")
    training = config.get("rl" if method == "dqn" else "dagger", {}).get("training", {})
    return whole_number("max_nb_steps_per_episode", training.get("max_nb_steps_per_episode", USUAL_CAP), 1)


def get_environment(env_type: str) -> type[AlfredTWEnv]:
    """The class that a config's `env.type` names. There is only the one for text."""
    one_of("environment type", env_type, ["AlfredTWEnv"])
    return AlfredTWEnv
