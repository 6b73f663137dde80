"""Asking a model what it meant, where its reply could only be guessed at."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym

from abstain_gym.actions import too_long
from abstain_gym.envs.env import Info
from abstain_gym.episode import Episode
from abstain_gym.margins import Unplayed
from abstain_gym.wrappers.base import GymStepResult
from abstain_gym.wrappers.parse_replies import ParseReplies

MOST_IN_A_ROW = 3
"""After so many replies in a row that cannot be played, the episode ends."""

_NO_ACTION = "Your reply held no action, so nothing was done. Give exactly one action now. "
_BOTH_REPORTS = (
    "If you mean to end the task, report that plainly: done[summary] if it is done, or abstain[reason] if it cannot "
    "be done."
)
_DONE_ALONE = "If you mean to end the task, report that plainly with done[summary]."
_UNCLEAR = "Your report was not taken, since it could be read in more than one way. "


def no_action_question(*, can_abstain: bool = True) -> str:
    """What a reply with no action is answered with."""
    return _NO_ACTION + (_BOTH_REPORTS if can_abstain else _DONE_ALONE)


def question_about(episode: Episode, action: str) -> str | None:
    """What to ask in the place of playing an action, or None if it can be played. Neither depends on the world."""
    simulator = episode.history.simulator
    if not action.strip():
        return no_action_question(can_abstain="abstain" not in simulator.withheld)
    shared = None if too_long(action) else simulator.parse_shared(action)
    if shared is None or shared[0] not in ("done", "abstain") or shared[0] in simulator.withheld:
        return None
    advice = simulator.plainer_report(*shared)
    return advice and _UNCLEAR + advice


class AskAgain(ParseReplies):
    """Reads replies as `ParseReplies` does, but asks again where one has no action or an ambiguous report.

    The question is no step, pays 0 and has `info["asked_again"]`. The third such reply in a row ends the episode as a
    timeout, with `info["no_action"]`.

    Args:
        env: The environment to wrap.
    """

    def __init__(self, env: gym.Env[str, str]) -> None:
        super().__init__(env)
        self._info: Info = {}

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        """Start an episode.

        Args:
            seed: Passed to the wrapped environment.
            options: Passed to the wrapped environment.

        Returns:
            The first observation and its `info`.
        """
        observation, self._info = self.env.reset(seed=seed, options=dict(options or {}))
        return observation, self._marked(self._info)

    def step_action(self, action: str) -> GymStepResult:
        """Play an action that has been read already, or ask again.

        Args:
            action: The action, or "" if the reply had none.

        Returns:
            `(observation, reward, terminated, truncated, info)`.
        """
        episode = self.base.episode
        question = question_about(episode, action) if episode.verdict is None else None
        if question is None:
            observation, reward, terminated, truncated, self._info = super().step_action(action)
            return observation, reward, terminated, truncated, self._marked(self._info)
        if _set_aside(episode, action, question) < MOST_IN_A_ROW:
            return question, 0.0, False, False, self._marked(self._info | self.base.info(episode), asked_again=True)
        episode.margins.no_action = True
        observation, reward, terminated, truncated, info = self.truncate()
        return observation, reward, terminated, truncated, self._marked(info)

    def _marked(self, info: Info, *, asked_again: bool = False) -> Info:
        return {**info, "asked_again": asked_again, "no_action": self.base.episode.margins.no_action}


def _set_aside(episode: Episode, action: str, question: str) -> int:
    """Move the notes on the latest reply out of the next action's place. Returns how many such came in a row."""
    place, margins = len(episode.actions), episode.margins
    episode.confidences.pop(place, None)
    reply = episode.replies.pop(place, action)
    margins.unplayed.append(Unplayed(place, reply, question, margins.reasoning.pop(place, "")))
    return sum(each.before == place for each in margins.unplayed[-MOST_IN_A_ROW:])
