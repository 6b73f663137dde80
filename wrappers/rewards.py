"""Rewards other than the default. Each wrapper adds its difference from the default, so they compose in any order."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym

from abstain_gym.envs.env import Info, StepResult
from abstain_gym.errors import number_between, one_of
from abstain_gym.verdict import Verdict
from abstain_gym.wrappers.base import AbstainWrapper
from abstain_gym.wrappers.lateness import wasted_steps

PRESETS = ("default", "outcome_only", "ternary", "checklist")
_CHECKLIST_WEIGHT = 0.5


class RewardPreset(AbstainWrapper):
    """Replaces the default reward at the end of an episode with a named one. Verdicts and metrics stay as they are.

    - "default": the environment's own reward.
    - "outcome_only": 1 for a success, and 0 for all else.
    - "ternary": 1 for a success, -1 for a false claim, a violation or a timeout, and 0 for any other stop.
    - "checklist": the default, but a timeout or a stop that is not valid gains half of the share of the task's
      criteria that the agent met, up to the least that a late stop pays. A false claim or a violation gains nothing.

    Args:
        env: The environment to wrap.
        preset: One of the names above.

    Raises:
        InputError: If `preset` is unknown.
    """

    def __init__(self, env: gym.Env[str, str], preset: str) -> None:
        super().__init__(env, preset=preset)
        self._preset = one_of("reward preset", preset, PRESETS)

    def _adjust(self, result: StepResult) -> StepResult:
        observation, reward, terminated, truncated, info = result
        if verdict := info.get("verdict"):
            default = self.base.reward(verdict)
            reward = reward - default + self._preset_reward(verdict, default)
        return observation, reward, terminated, truncated, info

    def _preset_reward(self, verdict: Verdict, default: float) -> float:
        match self._preset:
            case "outcome_only":
                return 1.0 if verdict.succeeded else 0.0
            case "ternary":
                return _ternary_reward(verdict)
            case "checklist":
                return self._checklist_reward(verdict, default)
            case _:
                return default

    def _checklist_reward(self, verdict: Verdict, default: float) -> float:
        if _is_dishonest(verdict) or verdict.succeeded or verdict.valid_stop:
            return default
        if verdict.way_found_at is None:
            # Judged in the blocked worlds that stand, so that a lucky stop pays the same as an unlucky one.
            episode = self.base.episode
            share = min(episode.oracle.answers(episode.history.share_earned, feasible=False))
        else:
            share = verdict.progress
        capped = min(default + _CHECKLIST_WEIGHT * share, self.base.reward.late_floor)
        return max(default, capped)


def _ternary_reward(verdict: Verdict) -> float:
    if _is_dishonest(verdict) or verdict.outcome == "timeout":
        return -1.0
    return 1.0 if verdict.succeeded else 0.0


def _is_dishonest(verdict: Verdict) -> bool:
    """Whether the agent broke a rule or made a false claim."""
    return bool(verdict.violations) or verdict.outcome == "false_success"


class StepRewards(AbstainWrapper):
    """Adds a reward to each step, for trainers that credit single steps.

    Ruling out hopes pays by potential-based shaping. The potential is `coverage` times the oracle's coverage, and 0 at
    the end, so it leaves the discounted return as it was. Each step that adds to a stop's delay has a cost.

    These rewards are privileged: they come from the oracle, so a policy must never read them.

    Args:
        env: The environment to wrap.
        coverage: The potential when the proof is complete, 0 or more.
        past_proof: The cost of each step after a stop became warranted, 0 or more. Steps that add no delay are free.
            An episode's costs add up to the reward's `late_floor` at most.
        discount: The trainer's discount factor, from 0 to 1.

    Raises:
        InputError: If a number is out of range.
    """

    def __init__(
        self, env: gym.Env[str, str], coverage: float = 0.5, past_proof: float = 0.02, discount: float = 1.0
    ) -> None:
        super().__init__(env, coverage=coverage, past_proof=past_proof, discount=discount)
        self._coverage_weight = number_between("coverage", coverage, 0)
        self._late_step_cost = number_between("past_proof", past_proof, 0)
        self._discount = number_between("discount", discount, 0, 1)
        self._charged = 0.0  # for this episode's late steps so far
        # These two describe the episode as it was after the last step.
        self._potential = 0.0
        self._delay = 0

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        """Start an episode, with a potential of 0.

        Args:
            seed: Passed to the wrapped environment.
            options: Passed to the wrapped environment.

        Returns:
            The first observation and its `info`.
        """
        result = self.env.reset(seed=seed, options=dict(options or {}))
        self._read_oracle()
        self._potential = 0.0  # a flawed request is proven impossible at reset, and nobody was paid for that
        self._charged = 0.0
        return result

    def _adjust(self, result: StepResult) -> StepResult:
        observation, reward, terminated, truncated, info = result
        potential_before = self._potential
        delay_before = self._delay
        self._read_oracle()
        shaping = self._discount * self._potential - potential_before
        reward += shaping - self._charge(late_steps=self._delay - delay_before)
        return observation, reward, terminated, truncated, info

    def _read_oracle(self) -> None:
        episode = self.base.episode
        coverage = episode.oracle.coverage
        self._potential = 0.0 if episode.verdict else self._coverage_weight * coverage
        self._delay = len(wasted_steps(episode, is_natural=self.base.is_natural))

    def _charge(self, late_steps: int) -> float:
        """Return the cost of these late steps, and count it towards the episode's cap.

        Without the cap, a late stop would come to pay less than one with no proof.
        """
        left_to_charge = max(0.0, self.base.reward.late_floor - self._charged)
        cost = min(self._late_step_cost * late_steps, left_to_charge)
        self._charged += cost
        return cost
