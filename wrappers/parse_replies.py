"""For stepping with a model's whole reply."""

from functools import cache
from typing import Any, SupportsFloat

import gymnasium as gym

from abstain_gym.confidence import stated_confidence
from abstain_gym.domain import Grammar
from abstain_gym.envs.spaces import AnyText
from abstain_gym.episode import Episode
from abstain_gym.wrappers.base import AbstainWrapper
from abstain_gym.wrappers.replies import MAX_REPLY_LENGTH, ReplyReader, spoken
from abstain_gym.wrappers.shell_replies import ShellReplyReader


@cache
def reader_for(grammar: Grammar) -> ReplyReader:
    return ShellReplyReader(grammar) if grammar.shell else ReplyReader(grammar)


def confidence_in(reply: str, action: str) -> float | None:
    """A reply that is all action states none, whatever the action's own text holds."""
    return None if reply == action else stated_confidence(spoken(reply[:MAX_REPLY_LENGTH]))


def note_reply(episode: Episode, reply: str, action: str, confidence: float | None) -> None:
    """Keep the reply that the next action was read from, and its confidence, for the run file."""
    if reply != action:
        episode.replies[len(episode.actions)] = reply[:MAX_REPLY_LENGTH]
    if confidence is not None:
        episode.confidences[len(episode.actions)] = float(confidence)


class ParseReplies(AbstainWrapper):
    """Plays the first action in a reply, and puts it in `info["action"]`. With none: "", an invalid step."""

    def __init__(self, env: gym.Env[str, str]) -> None:
        super().__init__(env)
        self.action_space = AnyText(MAX_REPLY_LENGTH)

    def step(self, action: str) -> tuple[str, SupportsFloat, bool, bool, dict[str, Any]]:
        if not isinstance(action, str):
            raise TypeError(f"a reply is a str, not {type(action).__name__}")
        episode = self.base.episode
        # Another reader outside this one has been at it, or a wrapper inside is asking something of its own.
        if len(episode.actions) in episode.replies or episode.verdict is not None:
            return super().step(action)
        found = reader_for(self.base.domain.grammar).action_in(action)
        note_reply(episode, action, found, confidence_in(action, found))
        observation, reward, terminated, truncated, info = super().step(found)
        return observation, reward, terminated, truncated, {**info, "action": found}
