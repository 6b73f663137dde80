"""Policies that can take up an episode midway, as when a hosted run is continued."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

from abstain_gym.agents.chat import Conversation
from abstain_gym.agents.protocol import Policy, Reply


@runtime_checkable
class Recalling(Protocol):
    """A policy that can be told of a step in place of choosing it."""

    def recall(self, observation: str, info: Mapping[str, Any], action: str, confidence: float | None) -> None:
        """Take in an observation and its `info`, as if this policy had answered with that action and confidence."""


class ChatPolicy:
    """A chat model's policy, which recalls a step by adding it to its conversation. That needs no request."""

    def __init__(self, policy: Policy, conversation: Conversation) -> None:
        self._policy = policy
        self._conversation = conversation

    def __call__(self, observation: str, info: Mapping[str, Any]) -> str | Reply:
        return self._policy(observation, info)

    def recall(self, observation: str, info: Mapping[str, Any], action: str, confidence: float | None) -> None:
        self._conversation.hear(observation, info["steps_left"])
        self._conversation.say(self._conversation.ideal(action, confidence))
