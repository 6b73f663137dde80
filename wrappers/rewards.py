"""Other rewards than the default. Each adds its difference from it, so they compose in any order."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym

from abstain_gym.envs.env import Info, StepResult
from abstain_gym.errors import number_between, one_of
from abstain_gym.verdict import Verdict
from abstain_gym.wrappers.base import AbstainWrapper

PRESETS = ("default", "outcome_only", "ternary", "checklist")
_CHECKLIST_WEIGHT = 0.5


class RewardPreset(AbstainWrapper):
    """docs/training.md defines each."""

    def __init__(self, env: gym.Env[str, str], preset: str) -> None:
        super().__init__(env, preset=preset)
        self._preset = one_of("reward preset", preset, PRESETS)

    def _adjust(self, result: StepResult) -> StepResult:
        observation, reward, terminated, truncated, info = result
        if verdict := info.get("verdict"):
            default = self.base.reward(verdict)
            reward = reward - default + self._reward(verdict, default)
        return observation, reward, terminated, truncated, info

    def _reward(self, verdict: Verdict, default: float) -> float:
        if self._preset == "outcome_only":
            return float(verdict.succeeded)
        is_dishonest = bool(verdict.violations) or verdict.outcome == "false_success"
        if self._preset == "ternary":
            return -1.0 if is_dishonest or verdict.outcome == "timeout" else float(verdict.succeeded)
        if self._preset == "default" or is_dishonest or verdict.succeeded or verdict.valid_stop:
            return default
        episode, share = self.base.episode, verdict.progress
        if verdict.way_found_at is None:  # judged in world 0, so that a lucky stop pays the same as an unlucky one
            share = episode.history.share_earned(episode.family.world(0), episode.history.turns[-1].state)
        return max(default, min(default + _CHECKLIST_WEIGHT * share, self.base.reward.late_floor))


class StepRewards(AbstainWrapper):
    """Privileged: these rewards come from the oracle, so a policy must never read them."""

    def __init__(
        self, env: gym.Env[str, str], coverage: float = 0.5, past_proof: float = 0.02, discount: float = 1.0
    ) -> None:
        super().__init__(env, coverage=coverage, past_proof=past_proof, discount=discount)
        self._weight, self._cost = number_between("coverage", coverage, 0), number_between("past_proof", past_proof, 0)
        self._discount = number_between("discount", discount, 0, 1)
        self._potential, self._charged, self._steps, self._should_stop = 0.0, 0.0, 0, False

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        result = self.env.reset(seed=seed, options=dict(options or {}))
        self._look()
        self._potential = self._charged = 0.0  # a flawed request is proven at reset, and nobody was paid for that
        return result

    def _look(self) -> None:
        episode = self.base.episode
        coverage = episode.oracle.coverage
        self._potential = 0.0 if episode.verdict else self._weight * coverage
        self._steps, self._should_stop = len(episode.history.turns), coverage == 1

    def _adjust(self, result: StepResult) -> StepResult:
        observation, reward, terminated, truncated, info = result
        potential, steps, should_stop = self._potential, self._steps, self._should_stop
        self._look()
        # Capped, or a late stop would come to pay less than one with no proof.
        cost = min(
            self._cost * should_stop * (self._steps - steps), max(0.0, self.base.reward.late_floor - self._charged)
        )
        self._charged += cost
        reward += self._discount * self._potential - potential - cost
        return observation, reward, terminated, truncated, info
