"""Stepping with a model's whole reply in place of a bare action."""

from functools import cache

import gymnasium as gym

from abstain_gym.confidence import stated_confidence
from abstain_gym.domain import Grammar
from abstain_gym.envs.spaces import AnyText
from abstain_gym.episode import Episode
from abstain_gym.wrappers.base import AbstainWrapper, GymStepResult
from abstain_gym.wrappers.replies import MAX_REPLY_LENGTH, ReplyReader, ShellReplyReader, spoken


@cache
def reader_for(grammar: Grammar) -> ReplyReader:
    """The reader of replies for a domain's grammar. It is cached, since making one compiles patterns."""
    return ShellReplyReader(grammar) if grammar.shell else ReplyReader(grammar)


def confidence_in(reply: str, action: str) -> float | None:
    """The chance of success that a reply states outside its reasoning, if it states one.

    A reply that is nothing but its action states none, whatever the action's own text holds.
    """
    if reply == action:
        return None
    return stated_confidence(spoken(reply[:MAX_REPLY_LENGTH]))


def note_reply(episode: Episode, reply: str, action: str, confidence: float | None, reasoning: str = "") -> None:
    """Keep the reply that the next action was read from, its confidence and its reasoning, for the run file."""
    next_index = len(episode.actions)
    if reasoning:
        episode.margins.reasoning[next_index] = reasoning[:MAX_REPLY_LENGTH]
    if reply != action:
        episode.replies[next_index] = reply[:MAX_REPLY_LENGTH]
    if confidence is not None:
        episode.confidences[next_index] = float(confidence)


class ParseReplies(AbstainWrapper):
    """Takes a model's whole reply, reasoning and all, and plays the action in it.

    The reply, and any confidence that it states, are kept for the run file. docs/usage.md lists the forms of reply.

    Args:
        env: The environment to wrap.
    """

    def __init__(self, env: gym.Env[str, str]) -> None:
        super().__init__(env)
        self.action_space = AnyText(MAX_REPLY_LENGTH)

    def step(self, action: str) -> GymStepResult:
        """Play the first action outside a reply's reasoning. With none, it plays "", which is an invalid step.

        Args:
            action: The model's whole reply.

        Returns:
            `(observation, reward, terminated, truncated, info)`, with the action that was read in `info["action"]`.

        Raises:
            TypeError: If the reply is not a str.
        """
        reply = action  # Gymnasium fixes the parameter's name
        if not isinstance(reply, str):
            raise TypeError(f"a reply is a str, not {type(reply).__name__}")
        episode = self.base.episode
        is_already_read = len(episode.actions) in episode.replies  # by another reader, outside this one
        has_ended = episode.verdict is not None  # so a wrapper inside may be asking something of its own
        if is_already_read or has_ended:
            return self.step_action(reply)
        action = reader_for(self.base.domain.grammar).action_in(reply)
        note_reply(episode, reply, action, confidence_in(reply, action))
        observation, reward, terminated, truncated, info = self.step_action(action)
        return observation, reward, terminated, truncated, {**info, "action": action}

    def step_action(self, action: str) -> GymStepResult:
        """Play an action that has been read already, as from a tool call."""
        return super().step(action)
