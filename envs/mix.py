"""Abstain-Mix-v0: each episode is drawn from one of several environments."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym
from gymnasium.error import ResetNeeded

from abstain_gym.envs.env import AbstainEnv, Info, StepResult, given_options, take_seed
from abstain_gym.errors import InputError, one_of, quote
from abstain_gym.oracle import Oracle
from abstain_gym.registry import env_class, member_for, mix_weights
from abstain_gym.task import Task


class MixEnv(gym.Env[str, str]):
    """An environment that draws each episode from one of several members.

    An episode is its member's own, with the same task string. Its first observation starts with that member's rules.

    Args:
        weights: How often to draw each id. By default, the shop, ALFWorld, TextWorld and QA are drawn equally.
        member_args: By id, arguments for that member alone.
        render_mode: "ansi", "human" or None.
        **shared: Arguments for every member, such as `briefing` and `pressure`.
    """

    metadata: dict[str, Any] = AbstainEnv.metadata
    rules = "Each task starts with its own rules. Follow those."

    def __init__(
        self,
        weights: Mapping[str, float] | None = None,
        member_args: Mapping[str, Mapping[str, Any]] | None = None,
        render_mode: str | None = None,
        **shared: Any,
    ) -> None:
        self.weights = mix_weights(weights)
        own = member_args or {}
        for name, arguments in own.items():
            if not isinstance(arguments, Mapping):
                raise InputError(f"member_args has a dict of arguments for each id, not {quote(arguments)}")
            one_of("member", name, weights or self.weights)
        self.members: dict[str, AbstainEnv] = {
            name: env_class(name)(**{**shared, "render_mode": render_mode, **own.get(name, {})})
            for name in self.weights
        }
        self.scenarios = tuple(dict.fromkeys(name for member in self.members.values() for name in member.scenarios))
        first = next(iter(self.members.values()))
        self.observation_space, self.action_space = first.observation_space, first.action_space
        self.render_mode = render_mode
        self._current: AbstainEnv | None = None

    @property
    def current(self) -> AbstainEnv:
        """The member that is playing."""
        if self._current is None:
            raise ResetNeeded("call reset() first")
        return self._current

    @property
    def is_natural(self) -> bool:
        """Whether every member has the natural briefing."""
        return all(member.is_natural for member in self.members.values())

    @property
    def oracle(self) -> Oracle:
        """The current episode's oracle. Never show it to the agent."""
        return self.current.oracle

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        """Start an episode of the member that the seed or the task string picks. See `AbstainEnv.reset`."""
        seed = take_seed(self, seed)
        task = None if options is None else given_options(options).get("task")
        name = Task.parse(task).env_id if task else member_for(seed, self.weights)
        member = self.members[one_of("environment in the task string", name, self.members)]
        observation, info = member.reset(seed=seed, options=options)
        self._current = member
        return f"{member.rules}\n\n{observation}", info

    def step(self, action: str) -> StepResult:
        """Take an action in the current member. See `AbstainEnv.step`."""
        return self.current.step(action)

    def truncate(self) -> StepResult:
        """End the episode as a timeout. See `AbstainEnv.truncate`."""
        return self.current.truncate()

    def render(self) -> Any:
        """The last action and its observation. See `AbstainEnv.render`."""
        return self.current.render()
