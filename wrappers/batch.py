"""Groups of rollouts that share a task, as GRPO needs. A vector env gives each slot its own task, and resets it."""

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
from abstain_gym.wrappers.base import Wrapped
from abstain_gym.wrappers.chat_history import ChatHistory, Message
from abstain_gym.wrappers.parse_replies import ParseReplies

Wrap = Callable[[gym.Env[str, str]], gym.Env[str, str]]


class Diversity(NamedTuple):
    """Of one group. With no spread in its rewards, it teaches nothing."""

    distinct: int
    """How many different sequences of actions it has."""
    reward_std: float
    outcomes: dict[str, int]


class Batch:
    """Rollouts `i * group_size` to `(i + 1) * group_size - 1` play `tasks[i]`. Other arguments are `gym.make`'s."""

    def __init__(
        self,
        tasks: Iterable[str],
        group_size: int = 1,
        *,
        wrap: Wrap | None = None,
        window: int | None = None,
        system_prompt: str = TEXT_PROMPT,
        **env_args: Any,
    ) -> None:
        refuse_selection(env_args)
        self.group_size = whole_number("group_size", group_size, 1)
        self.tasks = [task for task in ([tasks] if isinstance(tasks, str) else tasks) for _ in range(self.group_size)]
        """For each rollout. They hold the answer, so keep them from the policy."""
        self.envs: list[ChatHistory] = []
        for task in self.tasks:
            env = env_class(Task.parse(task).env_id)(**env_args)
            self.envs.append(ChatHistory(ParseReplies(wrap(env) if wrap else env), window, system_prompt))
        starts = [env.reset(seed=0, options={"task": task}) for env, task in zip(self.envs, self.tasks, strict=True)]
        self.observations: list[str] = [observation for observation, _ in starts]
        self.infos: list[Info] = [info for _, info in starts]
        self._rewards = np.zeros(len(self))

    def __len__(self) -> int:
        return len(self.tasks)

    @property
    def active(self) -> NDArray[np.bool_]:
        return np.array(["verdict" not in info for info in self.infos], bool)

    @property
    def messages(self) -> list[list[Message]]:
        return [info["messages"] for info in self.infos]

    @property
    def verdicts(self) -> list[Verdict | None]:
        return [info.get("verdict") for info in self.infos]

    @property
    def rewards(self) -> NDArray[np.float64]:
        """Each rollout's total so far."""
        return self._rewards.copy()

    def step(self, replies: Sequence[str | None]) -> NDArray[np.bool_]:
        """Takes a reply for each rollout, or for each active one, and returns `active`. Finished ones are frozen."""
        places = np.flatnonzero(self.active).tolist()
        if isinstance(replies, str) or len(replies) not in (len(self), len(places)):
            raise InputError(f"give a list of {len(self)} replies, or of {len(places)} for the active rollouts")
        given = [replies[place] for place in places] if len(replies) == len(self) else replies
        texts = [reply for reply in given if isinstance(reply, str)]
        if len(texts) < len(places):  # checked first, so that a mistake leaves no rollout ahead of the others
            raise InputError("the reply for an active rollout must be a str")
        for place, reply in zip(places, texts, strict=True):
            self._note(place, self.envs[place].step(reply))
        return self.active

    def truncate(self, which: Sequence[int] | NDArray[Any] | None = None) -> None:
        """End all rollouts, or those at these places or in this mask, as timeouts: for when their tokens run out."""
        places = np.arange(len(self))
        for place in places if which is None else places[np.asarray(which)] if len(which) else ():
            if "verdict" not in self.infos[place]:
                self._note(int(place), self.envs[place].truncate())

    def _note(self, place: int, result: Wrapped) -> None:
        self.observations[place], self.infos[place] = result[0], result[4]
        self._rewards[place] += float(result[1])

    def advantages(self) -> NDArray[np.float64]:
        """Each reward less its group's mean."""
        groups = self._rewards.reshape(-1, self.group_size)
        return np.ravel(groups - groups.mean(axis=1, keepdims=True)).round(12)

    def diversity(self) -> list[Diversity]:
        groups = (slice(first, first + self.group_size) for first in range(0, len(self), self.group_size))
        verdicts = self.verdicts
        return [
            Diversity(
                len({tuple(env.base.episode.actions) for env in self.envs[group]}),
                round(float(self._rewards[group].std()), 12),
                dict(Counter(verdict.outcome for verdict in verdicts[group] if verdict)),
            )
            for group in groups
        ]
