"""An environment for GEM."""

import copy
import random
from collections.abc import Iterable
from typing import Any

from abstain_gym.errors import InputError, require_extra
from abstain_gym.integrations.rollout import Rollout, RolloutTurn, check_turn_cap
from abstain_gym.task import Task

require_extra("gem", "gem", "training with GEM")

import gem  # noqa: E402

_OF_THE_ROLLOUT = ("wrap", "system_prompt")


def register(env_id: str, tasks: Iterable[str], *, max_turns: int | None = None, **settings: Any) -> None:
    """Register a `GemEnv` over these tasks, and warn if `max_turns` is too short for them."""
    tasks = list(tasks)
    if max_turns is not None:
        env_args = {name: value for name, value in settings.items() if name not in _OF_THE_ROLLOUT}
        check_turn_cap(tasks, max_turns, **env_args)
    gem.register(env_id, GemEnv, tasks=tasks, max_turns=max_turns, **settings)


class GemEnv(gem.Env):  # type: ignore[misc]
    """Draws a task at each reset. Environments with one seed draw the same tasks in the same order, as a group must.

    Args:
        tasks: Task strings, as from `abstain_gym.tasks`.
        seed: For the draws. `gem.make_vec` gives each environment its own, unless `vec_kwargs` does.
        **settings: Arguments of `Rollout`: `max_turns`, `wrap`, `system_prompt` and those of `gym.make`.

    Raises:
        InputError: If there is no task, or a task string is wrong.
    """

    def __init__(self, tasks: Iterable[str], seed: int | None = None, **settings: Any) -> None:
        # All is private, since GEM's wrappers copy public attributes.
        self._tasks = [str(Task.parse(task)) for task in tasks]
        if not self._tasks:
            raise InputError("an environment needs at least one task")
        self._random = random.Random(seed)
        self._settings = settings
        self._rollout: Rollout | None = None

    def reset(self, seed: int | None = None) -> tuple[str, dict[str, Any]]:
        """Start the next task. GEM has no system prompt, so the rules open the observation."""
        if seed is not None:
            self._random.seed(int(seed))
        self._rollout = Rollout(self._random.choice(self._tasks), **self._settings)
        observation = f"{self._rollout.system_prompt}\n\n{self._rollout.first_observation}"
        return observation.lstrip(), self._rollout.last.info

    def step(self, action: str) -> RolloutTurn:
        """Play a whole reply. The last `info` gives the answer away."""
        return self._started().step(action)

    def finish(self) -> float:
        """End the episode as a timeout, and return the reward that is still owed. Call it whenever you leave one."""
        rollout = self._started()
        return 0.0 if rollout.last.done else rollout.finish().reward

    def spawn(self, same_state: bool = False, **settings: Any) -> "GemEnv":
        """Another environment over the same tasks. With `same_state`, a copy that goes on from this very turn."""
        if not same_state:
            defaults: dict[str, Any] = {"tasks": self._tasks, "seed": self._random.getrandbits(64), **self._settings}
            return GemEnv(**{**defaults, **settings})
        if settings:
            raise InputError("a copy with the same state cannot have other settings")
        return copy.deepcopy(self)

    def _started(self) -> Rollout:
        if self._rollout is None:
            raise InputError("call reset() first")
        return self._rollout
