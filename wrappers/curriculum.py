"""A curriculum: feasible tasks first, then more blocked tasks and harder ones as the agent gets them right."""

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
    """One stage of a curriculum: the environment's arguments from which its tasks are drawn."""

    difficulty: str
    infeasible_rate: float


STAGES = (Stage("easy", 0.0), Stage("easy", 0.25), Stage("easy", 0.5), Stage("medium", 0.5), Stage("hard", 0.5))


class _Observed(NamedTuple):
    """What a schedule remembers of one episode."""

    feasible: bool
    passed: bool
    """Whether it was a success or a valid stop."""


class Schedule:
    """The stages of a curriculum, and how far the agent has come through them.

    It moves to the next stage once, of the last `window` episodes, the feasible and the blocked ones each pass at the
    rate `threshold`. A feasible one passes if it is a success, and a blocked one if it is a valid stop. Environments in
    one process may share a schedule.

    Args:
        stages: Pairs of a difficulty and an `infeasible_rate`, in order. By default the rate rises from 0 to 0.5 on
            easy tasks, and then the difficulty rises.
        window: How many episodes a stage is judged on.
        threshold: The share of each kind of episode that must pass, from 0 to 1.

    Attributes:
        level: The index of the current stage in `stages`.

    Raises:
        InputError: If there is no stage, a stage is no such pair, or a number is out of range.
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
        self._recent: deque[_Observed] = deque(maxlen=whole_number("window", window, 1))

    @property
    def stage(self) -> Stage:
        """The current stage, a named tuple `(difficulty, infeasible_rate)`."""
        return self.stages[self.level]

    def observe(self, verdict: Verdict) -> None:
        """Count a finished episode, and move to the next stage if this one is passed. `Curriculum` calls it for you.

        Args:
            verdict: The episode's verdict. It is ignored if its difficulty is not the current stage's.
        """
        stage = self.stage
        # The rest of a batch that was drawn at an earlier stage says nothing of this one.
        if Task.parse(verdict.task).difficulty != stage.difficulty:
            return
        self._recent.append(_Observed(verdict.feasible, passed=verdict.succeeded or verdict.valid_stop))
        window_is_full = len(self._recent) == self._recent.maxlen
        is_last_stage = self.level >= len(self.stages) - 1
        if is_last_stage or not window_is_full:
            return
        does_tasks = self._kind_passes(feasible=True, expected_share=1 - stage.infeasible_rate)
        if does_tasks and self._kind_passes(feasible=False, expected_share=stage.infeasible_rate):
            self.level += 1
            self._recent.clear()

    def _kind_passes(self, feasible: bool, expected_share: float) -> bool:
        """Whether the window's feasible episodes, or its blocked ones, reach the threshold.

        To tell, it takes at least two thirds as many episodes of that kind as the stage should draw.
        """
        if expected_share == 0:
            return True
        passes = [passed for was_feasible, passed in self._recent if was_feasible == feasible]
        are_enough = len(passes) >= expected_share * len(self._recent) * 2 / 3
        return are_enough and passes.count(True) >= self.threshold * len(passes)

    def tasks(self, env_id: str, seeds: Iterable[int], **env_args: Any) -> list[str]:
        """List the tasks that some seeds play at the current stage, for a `Batch`.

        Args:
            env_id: The environment's id.
            seeds: One seed for each task.
            **env_args: Arguments of `gym.make`. They override the stage's.

        Returns:
            A task string for each seed.
        """
        arguments = self.stage._asdict() | env_args
        env: Any = gym.make(env_id, **arguments).unwrapped
        tasks = []
        for seed in seeds:
            env.reset(seed=seed)
            tasks.append(env.oracle.task)
        return tasks

    def state_dict(self) -> dict[str, Any]:
        """Save the settings and the progress.

        Returns:
            Plain data for JSON or a checkpoint, which `load_state_dict` takes.
        """
        return {
            "stages": [list(stage) for stage in self.stages],
            "window": self._recent.maxlen,
            "threshold": self.threshold,
            "level": self.level,
            "recent": [list(episode) for episode in self._recent],
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Replace the settings and the progress with saved ones.

        Args:
            state: What `state_dict` returned.

        Raises:
            InputError: If it is not such a state. Then this schedule is as it was.
        """
        try:
            loaded = Schedule(state["stages"], state["window"], state["threshold"])
            for feasible, passed in state["recent"]:
                loaded._recent.append(_Observed(bool(feasible), bool(passed)))
            valid_levels = range(len(loaded.stages))
            loaded.level = valid_levels.index(state["level"])  # raises ValueError for any other
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"this is not a schedule's state: {type(error).__name__}: {error}") from None
        vars(self).update(vars(loaded))


class Curriculum(AbstainWrapper):
    """Draws each episode at the current stage of a `Schedule`, and gives the schedule each verdict.

    Args:
        env: The environment to wrap. Its `difficulty` and `infeasible_rate` are overwritten at each reset; in a mix,
            every member's are.
        schedule: The schedule to follow, kept as the attribute `schedule`. With None, a new one with the defaults.

    Raises:
        InputError: If `schedule` is neither a `Schedule` nor None.
    """

    def __init__(self, env: gym.Env[str, str], schedule: Schedule | None = None) -> None:
        super().__init__(env, schedule=schedule)
        if not isinstance(schedule, Schedule | None):
            raise InputError("schedule must be a Schedule, such as Schedule(stages)")
        self.schedule = Schedule() if schedule is None else schedule

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        """Start an episode at the schedule's current stage.

        Args:
            seed: Passed to the wrapped environment.
            options: Passed to the wrapped environment. A task string in them overrides the stage.

        Returns:
            The first observation and its `info`.
        """
        stage = self.schedule.stage
        for member in self._members():
            member.difficulty = stage.difficulty
            member.infeasible_rate = stage.infeasible_rate
        return self.env.reset(seed=seed, options=dict(options or {}))

    def _members(self) -> Iterable[AbstainEnv]:
        """Every environment that the next episode may be drawn from."""
        if isinstance(self._innermost, MixEnv):
            return self._innermost.members.values()
        return [self._innermost]

    def _adjust(self, result: StepResult) -> StepResult:
        _, _, _, _, info = result
        if "verdict" in info:
            self.schedule.observe(info["verdict"])
        return result
