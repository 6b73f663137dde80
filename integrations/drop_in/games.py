"""What all the drop-ins share: episodes chosen by seed, played from bare actions, and paid for once."""

import itertools
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import gymnasium as gym
from gymnasium.error import ResetNeeded

from abstain_gym import registry
from abstain_gym.envs.env import AbstainEnv, Info
from abstain_gym.errors import InputError, ShortBudgetWarning, one_of, quote, whole_number
from abstain_gym.rng import fraction
from abstain_gym.task import SPLITS, check_seed
from abstain_gym.wrappers import TurnLimit, plain_info, truncate
from abstain_gym.wrappers.base import GymStepResult


class GameTurn(NamedTuple):
    """What a step returns in the old Gym interface, which these callers use."""

    observation: str
    reward: float
    done: bool
    info: Info


class Game:
    """One environment that plays episode after episode. A subclass names it, and adds its benchmark's `info`.

    Actions are played as they are. The callers have read them out of the replies already, and where verl-agent finds
    none it sends the reply's last 20 characters, which must not be guessed into a report or a purchase.

    Args:
        max_turns: The caller's cap on turns, which becomes the budget. With None, the usual budget.
        **env_args: Arguments of `gym.make`. `reward` is "training" by default. `briefing` is "natural", since the
            callers' prompts do not hold our full rules.
    """

    env_id: ClassVar[str]

    def __init__(self, max_turns: int | None, **env_args: Any) -> None:
        defaults: dict[str, Any] = {"reward": "training", "briefing": "natural"}
        if max_turns is not None:
            defaults["max_steps"] = whole_number("max_turns", max_turns, 1)
        self.env: AbstainEnv = registry.env_class(self.env_id)(**(defaults | env_args))
        self._max_turns = max_turns
        self._wrapped: gym.Env[str, str] = self.env if max_turns is None else TurnLimit(self.env, max_turns)
        self._last: GameTurn | None = None

    @property
    def last(self) -> GameTurn:
        """The latest turn, with an `info` of the caller's own to change."""
        if self._last is None:
            raise ResetNeeded("call reset() first")
        return self._last._replace(info=self._described(self._last.info))

    @property
    def is_under_way(self) -> bool:
        """Whether an episode has started and has yet to end."""
        return self._last is not None and not self._last.done

    def reset(self, seed: int, split: str | None = None) -> GameTurn:
        """Start the episode that a seed picks, in another split if one is given."""
        self.warn_if_unfinished()
        if split is not None:
            self.env.split = one_of("split", split, SPLITS)
        observation, info = self._wrapped.reset(seed=seed)
        self._last = GameTurn(observation, 0.0, False, info)
        if self._max_turns is not None and len(self.env.oracle.plan()) > self._max_turns:
            _warn(
                f"a cap of {self._max_turns} turns is too few for some tasks of {self.env_id}. They cannot end well "
                "however they are played, so raise the caller's cap and max_turns, or choose easier tasks."
            )
        return self.last

    def step(self, action: str) -> GameTurn:
        """Play an action. After the end it plays nothing and pays nothing, since batches step until all are done."""
        if not self.is_under_way:
            return self.last._replace(reward=0.0)
        return self._note(self._wrapped.step(action))

    def finish(self) -> GameTurn:
        """End a running episode as a timeout. One that has ended is not paid again."""
        if not self.is_under_way:
            return self.last._replace(reward=0.0)
        return self._note(truncate(self._wrapped))

    def warn_if_unfinished(self) -> None:
        """Warn if the caller is leaving an episode that it has played in, and that has not been paid for."""
        if self.is_under_way and self.env.episode.actions:
            _warn(
                f"an episode of {self.env_id} was left after {len(self.env.episode.actions)} turns, with no verdict. "
                "Its return of 0 pays for stalling, so set max_turns to the caller's own cap, or call finish()."
            )

    def _note(self, result: GymStepResult) -> GameTurn:
        observation, reward, terminated, truncated, info = result
        self._last = GameTurn(observation, float(reward), terminated or truncated, info)
        return self.last

    def _described(self, info: Info) -> Info:
        """A new `info` of plain JSON, which has the same keys on every turn."""
        verdict = info.get("verdict")
        return plain_info({**info, "verdict": verdict}) | {
            "admissible_commands": list(info["admissible_commands"]),
            "won": verdict is not None and verdict.succeeded,
            "is_best": verdict is not None and verdict.is_best,
        }


def _warn(message: str) -> None:
    warnings.warn(message, ShortBudgetWarning, stacklevel=1)  # from one place, so that each is shown once


def seed_named(name: str) -> int:
    """The seed that a name stands for."""
    return int(fraction(f"drop-in/{name}") * 2**53)


def seed_stream(seed: int) -> Iterator[int]:
    """Endless seeds of episodes. Workers are given neighbouring seeds, and their streams are unrelated."""
    seed = check_seed(seed)
    return (seed_named(f"{seed}/{number}") for number in itertools.count())


def step_all(games: Sequence[Game], actions: Sequence[str]) -> list[GameTurn]:
    """Play one action in each game. A bad batch is refused before any of it is played."""
    if isinstance(actions, str) or len(actions) != len(games):
        raise InputError(f"step takes a list with one action for each of {len(games)} games, not {quote(actions)}")
    for action in actions:
        if not isinstance(action, str):
            raise TypeError(f"an action is a str, not {type(action).__name__}")
    return [game.step(action) for game, action in zip(games, actions, strict=True)]
