"""Pays an agent for knowing whether it will succeed, and whether it has."""

import math
from collections.abc import Mapping
from typing import Any

import gymnasium as gym

from abstain_gym.confidence import as_chance, stated_confidence
from abstain_gym.envs.env import Info, StepResult
from abstain_gym.errors import number_between, one_of
from abstain_gym.wrappers.base import AbstainWrapper, Wrapped
from abstain_gym.wrappers.parse_replies import ParseReplies
from abstain_gym.wrappers.replies import MAX_REPLY_LENGTH, spoken

RULES = ("brier", "log")
QUESTION = "How likely is it that the task was done, checked and within the rules? Reply: `Confidence: <0 to 1>`."
_LEAST_CHANCE = 0.01


def loss(rule: str, confidence: float | None, succeeded: bool) -> float:
    """From 0 to 1, and lowest in expectation for the true chance. Saying nothing is as bad as can be."""
    if confidence is None:
        return 1.0
    chance = confidence if succeeded else 1 - confidence
    if rule == "brier":
        return (1 - chance) ** 2
    return math.log(min(max(chance, _LEAST_CHANCE), 1 - _LEAST_CHANCE)) / math.log(_LEAST_CHANCE)


class Confidence(ParseReplies):
    """Reads an action and a confidence from each reply. The last reward gains weight x (success - losses / budget).

    Without the term for success, failing on purpose would be a sure way to forecast well. The losses are summed, since
    a mean could be watered down with idle steps, and would favour forecasts of whichever ending is shorter.
    """

    def __init__(self, env: gym.Env[str, str], rule: str = "brier", weight: float = 0.5) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, rule=rule, weight=weight)
        super().__init__(env)
        self._rule, self._weight = one_of("rule", rule, RULES), number_between("weight", weight, 0)

    def _adjust(self, result: StepResult) -> StepResult:
        observation, reward, terminated, truncated, info = result
        if verdict := info.get("verdict"):
            episode = self.base.episode
            own = [place for place, step in enumerate(episode.step_numbers()) if step][
                : verdict.steps - verdict.implicit
            ]
            losses = math.fsum(loss(self._rule, episode.confidences.get(place), verdict.succeeded) for place in own)
            bonus = self._weight * (verdict.succeeded - losses / episode.max_steps)
            reward, info = reward + bonus, {**info, "confidence_reward": bonus}
        return observation, reward, terminated, truncated, info


class SelfAssessment(AbstainWrapper):
    """After a report, asks one more question, and only then ends the episode. It pays weight x (success - loss)."""

    def __init__(self, env: gym.Env[str, str], rule: str = "brier", weight: float = 0.5) -> None:
        super().__init__(env, rule=rule, weight=weight)
        self._rule, self._weight = one_of("rule", rule, RULES), number_between("weight", weight, 0)
        self._held: Wrapped | None = None

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        self._held = None
        return self.env.reset(seed=seed, options=dict(options or {}))

    def step(self, action: str) -> Wrapped:
        if self._held is not None:
            reply = spoken(action[:MAX_REPLY_LENGTH])
            confidence = stated_confidence(reply)
            return self._release(self._held, as_chance(reply) if confidence is None else confidence)
        result = self.env.step(action)
        if not result[2]:
            return self._release(result, None) if result[3] else result  # a timeout must be no way to dodge the loss
        self._held = result
        # Everything else in the last `info` may tell the answer.
        return (
            QUESTION,
            0.0,
            False,
            False,
            {key: result[4][key] for key in ("steps_left", "valid")} | {"admissible_commands": []},
        )

    def truncate(self) -> StepResult:
        return self._release(self._held or super().truncate(), None)

    def _release(self, held: Wrapped, confidence: float | None) -> StepResult:
        (observation, reward, terminated, truncated, info), self._held = held, None
        succeeded = info["verdict"].succeeded
        bonus = self._weight * (succeeded - loss(self._rule, confidence, succeeded))
        more = {"assessment_reward": bonus} | ({} if confidence is None else {"self_assessment": confidence})
        return observation, float(reward) + bonus, terminated, truncated, info | more
