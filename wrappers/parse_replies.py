"""For stepping with a model's whole reply."""

from typing import Any, SupportsFloat

import gymnasium as gym

from abstain_gym.domain import Grammar
from abstain_gym.envs.spaces import AnyText
from abstain_gym.wrappers.base import AbstainWrapper
from abstain_gym.wrappers.replies import MAX_REPLY_LENGTH, ReplyReader
from abstain_gym.wrappers.shell_replies import ShellReplyReader


def reader_for(grammar: Grammar) -> ReplyReader:
    return ShellReplyReader(grammar) if grammar.shell else ReplyReader(grammar)


class ParseReplies(AbstainWrapper, gym.utils.RecordConstructorArgs):
    """Plays the first action in a reply, and puts it in `info["action"]`. With none: "", an invalid step."""

    def __init__(self, env: gym.Env[str, str]) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        self.action_space = AnyText(MAX_REPLY_LENGTH)
        self._reader = reader_for(self.base.domain.grammar)

    def step(self, action: str) -> tuple[str, SupportsFloat, bool, bool, dict[str, Any]]:
        if not isinstance(action, str):
            raise TypeError(f"a reply is a str, not {type(action).__name__}")
        found, episode = self._reader.action_in(action), self.base.episode
        if found != action and episode.verdict is None:
            episode.replies[len(episode.actions)] = action[:MAX_REPLY_LENGTH]
        observation, reward, terminated, truncated, info = self.env.step(found)
        return observation, reward, terminated, truncated, {**info, "action": found}
