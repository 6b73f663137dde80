"""verl-agent's two builders of vector environments.

Its own workers throw an environment's reward away, and pay 10 for a win. So these replace the workers too, and play
every game in the caller's process.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from abstain_gym.envs.env import Info
from abstain_gym.errors import InputError, whole_number
from abstain_gym.integrations.drop_in.alfworld import USUAL_CAP, RoomGame, split_named
from abstain_gym.integrations.drop_in.games import Game, GameTurn, seed_stream, step_all
from abstain_gym.integrations.drop_in.webshop import ShopGame

_USUAL_SHOP_CAP = 15


class _Groups:
    """`env_num` groups of `group_n` games in a row. At each reset, a group's games all start one new task."""

    def __init__(
        self, kind: type[Game], seed: int, env_num: int, group_n: int, is_train: bool, settings: Mapping[str, Any]
    ) -> None:
        self.env_num = whole_number("env_num", env_num, 1)
        self.group_n = whole_number("group_n", group_n, 1)
        self.num_processes = self.env_num * self.group_n
        env_args = dict(settings)
        if "split" in env_args:  # the same settings go to training and to validation
            raise InputError("is_train and eval_dataset choose the split")
        eval_split = split_named(env_args.pop("eval_dataset", "eval_in_distribution"))
        split = "train" if is_train else eval_split
        self.games = [kind(split=split, **env_args) for _ in range(self.num_processes)]
        """They hold the answers, so keep them from the policy."""
        self.rules = self.games[0].env.rules
        """The lines to add to the prompt."""
        self._seeds = seed_stream(seed)

    def close(self) -> None:
        """There is nothing to free, but an episode that was left unpaid is warned of."""
        for game in self.games:
            game.warn_if_unfinished()

    def _reset_all(self) -> list[GameTurn]:
        seeds = [next(self._seeds) for _ in range(self.env_num)]
        return [game.reset(seeds[place // self.group_n]) for place, game in enumerate(self.games)]


def _columns(turns: Sequence[GameTurn]) -> tuple[list[str], list[float], list[bool], list[Info]]:
    observations, rewards, dones, infos = zip(*turns, strict=True)
    return list(observations), list(rewards), list(dones), list(infos)


class RoomGroups(_Groups):
    """What `build_alfworld_envs` returns. The None in each result stands for the images."""

    def reset(self) -> tuple[list[str], None, list[Info]]:
        """Start a new task in each group."""
        observations, _, _, infos = _columns(self._reset_all())
        return observations, None, infos

    def step(self, actions: Sequence[str]) -> tuple[list[str], None, list[float], list[bool], list[Info]]:
        """Play one action in each game."""
        observations, rewards, dones, infos = _columns(step_all(self.games, actions))
        return observations, None, rewards, dones, infos

    @property
    def get_admissible_commands(self) -> list[list[str]]:
        """Each game's commands, the reports among them. Despite its name, verl-agent reads it as an attribute."""
        return [game.last.info["admissible_commands"] for game in self.games]


class ShopGroups(_Groups):
    """What `build_webshop_envs` returns."""

    def reset(self) -> tuple[list[str], list[Info]]:
        """Start a new task in each group."""
        observations, _, _, infos = _columns(self._reset_all())
        return observations, infos

    def step(self, actions: Sequence[str]) -> tuple[list[str], list[float], list[bool], list[Info]]:
        """Play one action in each game."""
        return _columns(step_all(self.games, actions))


def build_alfworld_envs(
    alf_config_path: object,
    seed: int,
    env_num: int,
    group_n: int,
    resources_per_worker: object = None,
    is_train: bool = True,
    env_kwargs: Mapping[str, Any] | None = None,
) -> RoomGroups:
    """Stands in for verl-agent's function of this name.

    Args:
        alf_config_path: Ignored.
        seed: Fixes the order of tasks.
        env_num: How many tasks are played at once.
        group_n: How many games play each.
        resources_per_worker: Ignored.
        is_train: Whether to play `train`.
        env_kwargs: `max_turns`, which must be the trainer's `env.max_steps` and is 50 by default; `eval_dataset`, for
            when `is_train` is false; and arguments of `gym.make`.
    """
    settings = {"max_turns": USUAL_CAP, **(env_kwargs or {})}
    return RoomGroups(RoomGame, seed, env_num, group_n, is_train, settings)


def build_webshop_envs(
    seed: int = 0,
    env_num: int = 1,
    group_n: int = 1,
    resources_per_worker: object = None,
    is_train: bool = True,
    env_kwargs: Mapping[str, Any] | None = None,
) -> ShopGroups:
    """Stands in for verl-agent's function of this name. The arguments are as for `build_alfworld_envs`.

    `max_turns` is 15 by default, and the `env_kwargs` that choose WebShop's data are ignored.
    """
    settings = {"max_turns": _USUAL_SHOP_CAP, **(env_kwargs or {})}
    return ShopGroups(ShopGame, seed, env_num, group_n, is_train, settings)
