"""An environment for SkyRL-gym, and the rows that feed it."""

import copy
import threading
from collections.abc import Iterable, Mapping
from typing import Any

from abstain_gym.errors import InputError, require_extra
from abstain_gym.integrations.rollout import Rollout
from abstain_gym.task import Task
from abstain_gym.wrappers.chat_history import Message

require_extra("skyrl", "skyrl_gym", "training with SkyRL")

import skyrl_gym  # noqa: E402
from skyrl_gym.envs.base_text_env import BaseTextEnv  # noqa: E402

ENV_CLASS = "abstain_gym"

# SkyRL steps its environments in threads, and a copy must not read what another rollout is adding to a shared cache.
_ONE_AT_A_TIME = threading.Lock()


def register(env_class: str = ENV_CLASS, **settings: Any) -> None:
    """Register `SkyRLEnv` with these settings. Call it in the process that runs SkyRL's generator."""
    skyrl_gym.register(env_class, entry_point=f"{__name__}:SkyRLEnv", kwargs=settings)


def rows(tasks: Iterable[str], env_class: str = ENV_CLASS) -> list[dict[str, Any]]:
    """A dataset's row for each task. SkyRL repeats a row for its group. The episode's own prompt comes at `init`."""
    return [
        {
            "prompt": [{"role": "user", "content": ""}],
            "env_class": env_class,
            "data_source": Task.parse(task).env_id,
            "task": task,
        }
        for task in tasks
    ]


class SkyRLEnv(BaseTextEnv):  # type: ignore[misc]
    """One rollout of the task that a row names.

    When the tokens run out, SkyRL's generator leaves without telling the environment, and keeps the rewards so far.
    So a timeout is paid in advance: after every turn, the rewards add up to the return of an episode that ends there.

    Args:
        env_config: What SkyRL's config has under this environment's name. It is ignored.
        extras: The row's `task`, and the generator's `max_turns`, which becomes the budget.
        last_reward_only: Pay that whole return at every turn, for a trainer that reads only the last turn's reward.
        **settings: Arguments of `Rollout`: `wrap`, `system_prompt` and those of `gym.make`.
    """

    def __init__(
        self, env_config: Any = None, *, extras: Mapping[str, Any], last_reward_only: bool = False, **settings: Any
    ) -> None:
        super().__init__()
        if "task" not in extras:
            raise InputError("the row has no task; make the dataset with rows")
        self.max_turns = extras.get("max_turns")
        with _ONE_AT_A_TIME:
            self._rollout = Rollout(extras["task"], max_turns=self.max_turns, **settings)
        self._last_reward_only = last_reward_only
        self._paid = 0.0

    def init(self, prompt: list[Message]) -> tuple[list[Message], dict[str, Any]]:
        """The episode's first messages, in the place of the row's."""
        return self._rollout.prompt, {}

    def step(self, action: str) -> dict[str, Any]:
        """Play a whole reply. `metadata` is the `info`, and the last gives the answer away."""
        self.turns += 1
        with _ONE_AT_A_TIME:
            turn = self._rollout.step(action)
            total = self._ended().reward
        reward = total if self._last_reward_only else total - self._paid
        self._paid = total
        observations = [] if turn.done else [{"role": "user", "content": turn.observation}]
        return {"observations": observations, "reward": reward, "done": turn.done, "metadata": turn.info}

    def get_metrics(self) -> dict[str, float]:
        """The outcome, as numbers that SkyRL averages. An episode that is still running counts as a timeout."""
        with _ONE_AT_A_TIME:
            return self._ended().metrics

    def _ended(self) -> Rollout:
        """The rollout if it has ended, or else a copy that times out here."""
        if self._rollout.last.done:
            return self._rollout
        left = copy.deepcopy(self._rollout)
        left.finish()
        return left
