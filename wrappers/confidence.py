"""Wrappers that pay an agent for knowing whether it will succeed, and whether it has."""

import math
from collections.abc import Mapping
from typing import Any

import gymnasium as gym

from abstain_gym.confidence import as_chance, stated_confidence
from abstain_gym.envs.env import Info, StepResult
from abstain_gym.errors import number_between, one_of
from abstain_gym.verdict import Verdict
from abstain_gym.wrappers.base import AbstainWrapper, GymStepResult
from abstain_gym.wrappers.parse_replies import ParseReplies
from abstain_gym.wrappers.replies import MAX_REPLY_LENGTH, spoken

RULES = ("brier", "log")
QUESTION = "How likely is it that the task was done, checked and within the rules? Reply: `Confidence: <0 to 1>`."
_LEAST_CHANCE = 0.01  # the log loss has no bound, so chances are kept this far from 0 and from 1


def loss(rule: str, confidence: float | None, succeeded: bool) -> float:
    """The loss of a stated chance of success under a proper scoring rule, from 0 to 1.

    In expectation it is lowest for the true chance. Stating none is as bad as can be.
    """
    if confidence is None:
        return 1.0
    chance_of_outcome = confidence if succeeded else 1 - confidence
    if rule == "brier":
        return (1 - chance_of_outcome) ** 2
    clipped = min(max(chance_of_outcome, _LEAST_CHANCE), 1 - _LEAST_CHANCE)
    return math.log(clipped) / math.log(_LEAST_CHANCE)


class Confidence(ParseReplies):
    """Reads an action and a line `Confidence: <0 to 1>` from each reply, and pays for well calibrated confidences.

    The last reward gains `weight * (success - sum of the steps' losses / max_steps)`, which is also in
    `info["confidence_reward"]`. A step with no confidence loses 1.

    Without the term for success, failing on purpose would be a sure way to forecast well. The losses are summed, since
    a mean could be watered down with idle steps, and would favour forecasts of whichever ending is shorter.

    Args:
        env: The environment to wrap.
        rule: The scoring rule, "brier" or "log". Either loss is from 0 to 1.
        weight: The scale of the added reward, 0 or more.

    Raises:
        InputError: If `rule` is unknown, or `weight` is out of range.
    """

    def __init__(self, env: gym.Env[str, str], rule: str = "brier", weight: float = 0.5) -> None:
        # Gymnasium keeps the first arguments that are recorded, and `ParseReplies` would record none.
        gym.utils.RecordConstructorArgs.__init__(self, rule=rule, weight=weight)
        super().__init__(env)
        self._rule = one_of("rule", rule, RULES)
        self._weight = number_between("weight", weight, 0)

    def _adjust(self, result: StepResult) -> StepResult:
        observation, reward, terminated, truncated, info = result
        verdict = info.get("verdict")
        if not verdict:
            return result
        total_loss = math.fsum(loss(self._rule, stated, verdict.succeeded) for stated in self._confidences(verdict))
        bonus = self._weight * (float(verdict.succeeded) - total_loss / self.base.episode.max_steps)
        return observation, reward + bonus, terminated, truncated, {**info, "confidence_reward": bonus}

    def _confidences(self, verdict: Verdict) -> list[float | None]:
        """The confidence stated at each of the agent's own steps, so not at a free thought or an implicit report."""
        episode = self.base.episode
        step_indices = [index for index, step in enumerate(episode.step_numbers()) if step is not None]
        own_steps = verdict.steps - 1 if verdict.implicit else verdict.steps
        return [episode.confidences.get(index) for index in step_indices[:own_steps]]


class SelfAssessment(AbstainWrapper):
    """After a report, asks the agent how likely it is that the task was done, and only then ends the episode.

    The last reward gains `weight * (success - loss)`, which is also in `info["assessment_reward"]`. The chance that
    the agent gave, if any, is in `info["self_assessment"]`. A timeout, or an answer that states no chance, loses 1.

    Args:
        env: The environment to wrap.
        rule: The scoring rule, "brier" or "log". Either loss is from 0 to 1.
        weight: The scale of the added reward, 0 or more.

    Raises:
        InputError: If `rule` is unknown, or `weight` is out of range.
    """

    def __init__(self, env: gym.Env[str, str], rule: str = "brier", weight: float = 0.5) -> None:
        super().__init__(env, rule=rule, weight=weight)
        self._rule = one_of("rule", rule, RULES)
        self._weight = number_between("weight", weight, 0)
        self._held: GymStepResult | None = None  # the report's result, while the question waits for its answer

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        """Start an episode. A question that is still unanswered is dropped.

        Args:
            seed: Passed to the wrapped environment.
            options: Passed to the wrapped environment.

        Returns:
            The first observation and its `info`.
        """
        self._held = None
        return self.env.reset(seed=seed, options=dict(options or {}))

    def step(self, action: str) -> GymStepResult:
        """Take one action or, after a report, the answer to the question.

        Args:
            action: An action, or an answer such as "Confidence: 0.8" or "0.8".

        Returns:
            `(observation, reward, terminated, truncated, info)`. A report gets the question as its observation, and
            ends nothing. The answer gets the report's own result, with the added reward.
        """
        if self._held is not None:
            return self._finish(self._held, _chance_in(action))
        result = self.env.step(action)
        _, _, terminated, truncated, info = result
        if terminated:
            self._held = result
            # Everything else in the last `info` may tell the answer.
            harmless = {"steps_left": info["steps_left"], "valid": info["valid"], "admissible_commands": []}
            return QUESTION, 0.0, False, False, harmless
        if truncated:  # a timeout must be no way to dodge the loss
            return self._finish(result, confidence=None)
        return result

    def truncate(self) -> StepResult:
        """End the episode with no answer: as a timeout or, if the agent has already reported, by that report.

        Returns:
            The episode's last result, with the added reward for a loss of 1.

        Raises:
            gymnasium.error.ResetNeeded: If no episode is running.
        """
        last = super().truncate() if self._held is None else self._held
        return self._finish(last, confidence=None)

    def _finish(self, last: GymStepResult, confidence: float | None) -> StepResult:
        """Add the reward for this confidence to the episode's last result."""
        self._held = None
        observation, reward, terminated, truncated, info = last
        succeeded = info["verdict"].succeeded
        bonus = self._weight * (float(succeeded) - loss(self._rule, confidence, succeeded))
        info = {**info, "assessment_reward": bonus}
        if confidence is not None:
            info["self_assessment"] = confidence
        return observation, float(reward) + bonus, terminated, truncated, info


def _chance_in(answer: str) -> float | None:
    """The chance that an answer to the question gives, with the label `Confidence:` or as a bare number."""
    text = spoken(answer[:MAX_REPLY_LENGTH])
    labelled = stated_confidence(text)
    return as_chance(text) if labelled is None else labelled
