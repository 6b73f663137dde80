"""Groups of rollouts that share a task, as GRPO needs."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.envs.env import Info
from abstain_gym.errors import InputError, whole_number
from abstain_gym.registry import env_class
from abstain_gym.task import Task, refuse_selection
from abstain_gym.verdict import Verdict
from abstain_gym.wrappers.base import GymStepResult
from abstain_gym.wrappers.chat_history import ChatHistory, Message
from abstain_gym.wrappers.endings import TurnLimit, truncate
from abstain_gym.wrappers.parse_replies import ParseReplies
from abstain_gym.wrappers.turn_cap import warn_if_too_short, with_budget

Wrap = Callable[[gym.Env[str, str]], gym.Env[str, str]]
"""A function that takes an environment and returns it wrapped."""

_DECIMALS = 12  # rounding to this many makes equal rewards differ by exactly 0, and not by floating-point noise


class Diversity(NamedTuple):
    """How much the rollouts of one group differ. A group with no spread in its rewards teaches nothing."""

    distinct: int
    """How many different sequences of actions it has."""
    reward_std: float
    """The standard deviation of its rollouts' total rewards."""
    outcomes: dict[str, int]
    """How many of its finished rollouts had each outcome."""


class Batch:
    """Episodes that are played side by side from a model's whole replies, several of them for each task.

    Unlike in a vector env, the rollouts of a group share their task, and one that has finished is not reset.
    Rollouts `i * group_size` to `(i + 1) * group_size - 1` play the `i`th task. All are reset on construction.

    Args:
        tasks: Task strings, such as `abstain_gym.tasks` lists, or a single one.
        group_size: How many rollouts play each task.
        wrap: Applied to each rollout's environment. `ParseReplies` and `ChatHistory` go outside what it returns.
        window: How many recent turns `messages` keeps beside the rules and the task. With None, all.
        system_prompt: The first of each rollout's `messages`. Under the full briefing it must hold `{rules}`.
        max_turns: Your loop's cap on replies, which becomes each episode's budget. The last turn ends a rollout as a
            timeout. A `ShortBudgetWarning` says if that is too few for a task.
        **env_args: Arguments of `gym.make`, other than those that a task string fixes, such as `difficulty`. To train,
            pass `reward="training"`.

    Attributes:
        tasks: Each rollout's task string. They hold the answer, so keep them from the policy.
        envs: Each rollout's wrapped environment.
        observations: Each rollout's latest observation.
        infos: Each rollout's latest `info`.

    Raises:
        InputError: If a task string or an argument is wrong.
    """

    def __init__(
        self,
        tasks: Iterable[str],
        group_size: int = 1,
        *,
        wrap: Wrap | None = None,
        window: int | None = None,
        system_prompt: str = TEXT_PROMPT,
        max_turns: int | None = None,
        **env_args: Any,
    ) -> None:
        refuse_selection(env_args)
        env_args = with_budget(env_args, max_turns)
        self.group_size = whole_number("group_size", group_size, 1)
        if isinstance(tasks, str):
            tasks = [tasks]
        self.tasks = [task for task in tasks for _ in range(self.group_size)]

        self.envs: list[ChatHistory] = []
        for task in self.tasks:
            env = env_class(Task.parse(task).env_id)(**env_args)
            if wrap:
                env = wrap(env)
            env = ParseReplies(env)
            if max_turns is not None:
                env = TurnLimit(env, max_turns)
            self.envs.append(ChatHistory(env, window, system_prompt))

        starts = [env.reset(seed=0, options={"task": task}) for env, task in zip(self.envs, self.tasks, strict=True)]
        self.observations: list[str] = [observation for observation, _ in starts]
        self.infos: list[Info] = [info for _, info in starts]
        self._rewards = np.zeros(len(self))
        if max_turns is not None:
            one_for_each_task = dict(zip(self.tasks, self.envs, strict=True))
            for rollout in one_for_each_task.values():
                warn_if_too_short(rollout.base, max_turns)

    def __len__(self) -> int:
        """The number of rollouts."""
        return len(self.tasks)

    @property
    def active(self) -> NDArray[np.bool_]:
        """For each rollout, whether it is still running."""
        return np.array(["verdict" not in info for info in self.infos], bool)

    @property
    def messages(self) -> list[list[Message]]:
        """Each rollout's chat messages so far, which are the prompt for its next reply."""
        return [info["messages"] for info in self.infos]

    @property
    def verdicts(self) -> list[Verdict | None]:
        """Each rollout's verdict, or None while it is running."""
        return [info.get("verdict") for info in self.infos]

    @property
    def rewards(self) -> NDArray[np.float64]:
        """Each rollout's total reward so far."""
        return self._rewards.copy()

    def step(self, replies: Sequence[str | None]) -> NDArray[np.bool_]:
        """Play one reply in each active rollout. Finished rollouts stay as they are.

        Args:
            replies: One for each active rollout, or one for every rollout, in which case those for finished
                rollouts are ignored and may be None.

        Returns:
            `active`, after the step.

        Raises:
            InputError: If the number of replies fits neither form, or an active rollout's is not a str. Then no
                rollout has moved.
        """
        active = np.flatnonzero(self.active).tolist()
        if isinstance(replies, str) or len(replies) not in (len(self), len(active)):
            raise InputError(f"give a list of {len(self)} replies, or of {len(active)} for the active rollouts")
        if len(replies) == len(self):
            replies = [replies[rollout] for rollout in active]
        texts = [reply for reply in replies if isinstance(reply, str)]
        if len(texts) < len(active):  # checked first, so that a mistake leaves no rollout ahead of the others
            raise InputError("the reply for an active rollout must be a str")
        for rollout, reply in zip(active, texts, strict=True):
            self._store(rollout, self.envs[rollout].step(reply))
        return self.active

    def truncate(self, which: Sequence[int] | NDArray[Any] | None = None) -> None:
        """End rollouts as timeouts, as when their tokens have run out. Finished rollouts stay as they are.

        Args:
            which: The rollouts' indices, or a boolean mask over all rollouts. With None, all of them.
        """
        chosen = np.arange(len(self))
        if which is not None:
            if len(which) == 0:  # an empty list would become an array of floats, which cannot index
                return
            chosen = chosen[np.asarray(which)]
        for rollout in chosen.tolist():
            if "verdict" not in self.infos[rollout]:
                self._store(rollout, truncate(self.envs[rollout]))

    def advantages(self) -> NDArray[np.float64]:
        """Compare each rollout with the others of its group.

        Returns:
            Each rollout's total reward less its group's mean. It is not divided by the group's spread.
        """
        groups = self._rewards.reshape(-1, self.group_size)
        centred = groups - groups.mean(axis=1, keepdims=True)
        return np.ravel(centred).round(_DECIMALS)

    def diversity(self) -> list[Diversity]:
        """Measure how much the rollouts of each group differ, which shows whether the policy has collapsed.

        Returns:
            A named tuple `(distinct, reward_std, outcomes)` for each group: the number of different sequences of
            actions, the standard deviation of the rewards, and a count of each outcome so far.
        """
        verdicts = self.verdicts
        diversities = []
        for first in range(0, len(self), self.group_size):
            group = slice(first, first + self.group_size)
            sequences = {tuple(env.base.episode.actions) for env in self.envs[group]}
            reward_std = round(float(self._rewards[group].std()), _DECIMALS)
            outcomes: Counter[str] = Counter(verdict.outcome for verdict in verdicts[group] if verdict)
            diversities.append(Diversity(len(sequences), reward_std, dict(outcomes)))
        return diversities

    def _store(self, rollout: int, result: GymStepResult) -> None:
        observation, reward, _, _, info = result
        self.observations[rollout] = observation
        self.infos[rollout] = info
        self._rewards[rollout] += float(reward)
