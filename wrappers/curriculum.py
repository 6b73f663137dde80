"""Execution first, then more blocked tasks and harder ones as the agent gets them right."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import gymnasium as gym

from abstain_gym.envs.env import AbstainEnv, Info, StepResult
from abstain_gym.envs.mix import MixEnv
from abstain_gym.errors import InputError, number_between, one_of, whole_number
from abstain_gym.task import DIFFICULTIES, Task
from abstain_gym.verdict import Verdict
from abstain_gym.wrappers.base import AbstainWrapper


class Stage(NamedTuple):
    difficulty: str
    infeasible_rate: float


STAGES = (Stage("easy", 0.0), Stage("easy", 0.25), Stage("easy", 0.5), Stage("medium", 0.5), Stage("hard", 0.5))


class Schedule:
    """Moves on once, of the last `window` episodes, the feasible and the blocked ones each reach `threshold`.

    A feasible one counts if it is a success, and a blocked one if it is a valid stop. Environments may share one.
    """

    def __init__(self, stages: Sequence[tuple[str, float]] = STAGES, window: int = 200, threshold: float = 0.7) -> None:
        if not all(isinstance(stage, tuple | list) and len(stage) == 2 for stage in stages):
            raise InputError("each stage is a pair of a difficulty and an infeasible_rate")
        self.stages = [
            Stage(one_of("difficulty", difficulty, DIFFICULTIES), number_between("infeasible_rate", rate, 0, 1))
            for difficulty, rate in stages
        ]
        if not self.stages:
            raise InputError("a schedule needs a stage")
        self.threshold = number_between("threshold", threshold, 0, 1)
        self.level = 0
        self._recent: deque[tuple[bool, bool]] = deque(maxlen=whole_number("window", window, 1))

    @property
    def stage(self) -> Stage:
        return self.stages[self.level]

    def observe(self, verdict: Verdict) -> None:
        difficulty, rate = self.stage
        # The rest of a batch that was drawn at an earlier stage says nothing of this one.
        if Task.parse(verdict.task).difficulty != difficulty:
            return
        self._recent.append((verdict.feasible, verdict.succeeded or verdict.valid_stop))
        may_move = len(self._recent) == self._recent.maxlen and self.level < len(self.stages) - 1
        if may_move and self._passes(True, 1 - rate) and self._passes(False, rate):
            self.level += 1
            self._recent.clear()

    def _passes(self, feasible: bool, share: float) -> bool:
        """It takes at least two thirds as many episodes of that kind as the stage should draw."""
        own = [good for kind, good in self._recent if kind == feasible]
        return not share or (len(own) >= share * len(self._recent) * 2 / 3 and sum(own) >= self.threshold * len(own))

    def tasks(self, env_id: str, seeds: Iterable[int], **env_args: Any) -> list[str]:
        """What those seeds play at this stage, for a `Batch`."""
        env: Any = gym.make(env_id, **(self.stage._asdict() | env_args)).unwrapped
        return [env.reset(seed=seed) and env.oracle.task for seed in seeds]

    def state_dict(self) -> dict[str, Any]:
        """Plain data, for JSON or a checkpoint."""
        settings = {"stages": list(map(list, self.stages)), "window": self._recent.maxlen, "threshold": self.threshold}
        return settings | {"level": self.level, "recent": list(map(list, self._recent))}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        try:
            loaded = Schedule(state["stages"], state["window"], state["threshold"])
            loaded._recent.extend((bool(feasible), bool(good)) for feasible, good in state["recent"])
            loaded.level = range(len(loaded.stages)).index(state["level"])
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"this is not a schedule's state: {type(error).__name__}: {error}") from None
        vars(self).update(vars(loaded))


class Curriculum(AbstainWrapper):
    """Sets the difficulty and `infeasible_rate` at each reset from its `schedule`, and tells that each verdict."""

    def __init__(self, env: gym.Env[str, str], schedule: Schedule | None = None) -> None:
        super().__init__(env, schedule=schedule)
        if not isinstance(schedule, Schedule | None):
            raise InputError("schedule must be a Schedule, such as Schedule(stages)")
        self.schedule = schedule or Schedule()

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        inner = self._innermost
        members: Iterable[AbstainEnv] = inner.members.values() if isinstance(inner, MixEnv) else [inner]
        for member in members:
            member.difficulty, member.infeasible_rate = self.schedule.stage
        return self.env.reset(seed=seed, options=dict(options or {}))

    def _adjust(self, result: StepResult) -> StepResult:
        if "verdict" in result[4]:
            self.schedule.observe(result[4]["verdict"])
        return result
