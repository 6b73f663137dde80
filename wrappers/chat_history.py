"""The episode so far, as a chat model takes it."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym

from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.envs.env import Info, StepResult
from abstain_gym.errors import InputError, whole_number
from abstain_gym.wrappers.base import AbstainWrapper, Wrapped

Message = dict[str, str]


class ChatHistory(AbstainWrapper):
    """Keeps `messages`, which are also in `info`. A `window` keeps the rules, the task and only that many turns."""

    def __init__(self, env: gym.Env[str, str], window: int | None = None, system_prompt: str = TEXT_PROMPT) -> None:
        super().__init__(env, window=window, system_prompt=system_prompt)
        if "{rules}" not in system_prompt:
            raise InputError("system_prompt must hold {rules}, because what counts as a proof depends on them")
        self._window = None if window is None else whole_number("window", window, 1)
        self._system = system_prompt.replace("{rules}", self._innermost.rules)
        self._said: list[tuple[str, str]] = []

    @property
    def messages(self) -> list[Message]:
        turns = self._said[2:][-2 * self._window :] if self._window else self._said[2:]
        return [{"role": role, "content": content} for role, content in (*self._said[:2], *turns)]

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        observation, info = self.env.reset(seed=seed, options=dict(options or {}))
        self._said = [("system", self._system), ("user", observation)]
        return observation, {**info, "messages": self.messages}

    def step(self, action: str) -> Wrapped:
        result = self.env.step(action)
        self._said += ("assistant", action), ("user", result[0])
        return *result[:4], {**result[4], "messages": self.messages}

    def _adjust(self, result: StepResult) -> StepResult:
        return *result[:4], {**result[4], "messages": self.messages}
