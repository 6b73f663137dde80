"""The episode so far, as the messages that a chat model takes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import gymnasium as gym

from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.envs.env import Info, StepResult
from abstain_gym.errors import InputError, whole_number
from abstain_gym.wrappers.base import AbstainWrapper, GymStepResult

Message = dict[str, str]
"""A chat message, with the keys `role` and `content`."""


def check_system_prompt(prompt: str, *, is_natural: bool) -> None:
    """Refuse a prompt that leaves the rules out, unless the briefing is natural, so that the world states them."""
    if "{rules}" not in prompt and not is_natural:
        raise InputError(
            "system_prompt must hold {rules}, because what counts as a proof depends on them; "
            "only the natural briefing can do without"
        )


class _Exchange(NamedTuple):
    """One turn of the chat: what the agent sent, and what it was shown in answer."""

    reply: str
    observation: str


class ChatHistory(AbstainWrapper):
    """Keeps the episode as chat messages, in `messages` and in `info["messages"]`.

    Put it outside all other wrappers, so that it sees what the agent sent and what the agent is shown.

    Args:
        env: The environment to wrap.
        window: How many recent turns to keep beside the rules and the task. With None, all. The oracle still counts
            all that was shown, so a short window can hide a proof.
        system_prompt: The first message. `{rules}` in it is replaced by the environment's rules.

    Raises:
        InputError: If `system_prompt` lacks `{rules}` under the full briefing, or `window` is not a whole number, 1 or
            more.
    """

    def __init__(self, env: gym.Env[str, str], window: int | None = None, system_prompt: str = TEXT_PROMPT) -> None:
        super().__init__(env, window=window, system_prompt=system_prompt)
        check_system_prompt(system_prompt, is_natural=self._innermost.is_natural)
        self._window = None if window is None else whole_number("window", window, 1)
        self._system_prompt = system_prompt.replace("{rules}", self._innermost.rules)
        self._first_observation: str | None = None
        self._exchanges: list[_Exchange] = []

    @property
    def messages(self) -> list[Message]:
        """A new list of `{"role": ..., "content": ...}`: the system prompt, the task, and the turns in the window."""
        messages = []
        if self._first_observation is not None:
            messages.append({"role": "system", "content": self._system_prompt})
            messages.append({"role": "user", "content": self._first_observation})
        in_window = self._exchanges[-self._window :] if self._window else self._exchanges
        for reply, observation in in_window:
            messages.append({"role": "assistant", "content": reply})
            messages.append({"role": "user", "content": observation})
        return messages

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        """Start an episode, and a new chat with it.

        Args:
            seed: Passed to the wrapped environment.
            options: Passed to the wrapped environment.

        Returns:
            The first observation, and its `info` with `messages` added.
        """
        observation, info = self.env.reset(seed=seed, options=dict(options or {}))
        self._first_observation = observation
        self._exchanges = []
        return observation, {**info, "messages": self.messages}

    def step(self, action: str) -> GymStepResult:
        """Take one action, and add it and its observation to the chat.

        Args:
            action: What the agent sent. It becomes the assistant's message as it is.

        Returns:
            `(observation, reward, terminated, truncated, info)`, with `messages` added to `info`.
        """
        observation, reward, terminated, truncated, info = self.env.step(action)
        if not self.base.episode.is_cut_short:  # that is no turn
            self._exchanges.append(_Exchange(action, observation))
        return observation, reward, terminated, truncated, {**info, "messages": self.messages}

    def _adjust(self, result: StepResult) -> StepResult:
        """Only `truncate` comes here. It is no turn, so the messages stay as they were."""
        observation, reward, terminated, truncated, info = result
        return observation, reward, terminated, truncated, {**info, "messages": self.messages}
