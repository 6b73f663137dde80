"""Serves episodes to OpenEnv's clients. Needs the extra `openenv`."""

import random
import threading
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
from openenv.core.env_server.types import EnvironmentMetadata

from abstain_gym.errors import InputError, whole_number
from abstain_gym.integrations.rollout import Rollout, check_turn_cap
from abstain_gym.task import Task

# OpenEnv gives each session a thread, and episodes share caches that were not written for threads.
_PLAYING = threading.Lock()


class AbstainAction(Action):  # type: ignore[misc]
    """A whole reply. With `truncate`, the reply is not played and the episode ends as a timeout."""

    reply: str
    truncate: bool = False


class AbstainObservation(Observation):  # type: ignore[misc]
    """Some clients show all of this to the policy, so it never holds a verdict. Only the first has the prompt."""

    text: str
    system_prompt: str | None = None
    truncated: bool = False


class AbstainState(State):  # type: ignore[misc]
    """For the trainer. The episode's total reward, its metrics and its last `info` are None until the end."""

    episode_reward: float | None = None
    metrics: dict[str, float] | None = None
    info: dict[str, Any] | None = None


class AbstainEnvironment(Environment):  # type: ignore[misc]
    """One client's session, which plays one episode at a time. `create_app` explains the arguments."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, tasks: Sequence[str], *, deposit: bool = True, **rollout_args: Any) -> None:
        super().__init__()
        self._tasks = tasks
        self._takes_deposit = deposit
        self._new_rollout: Callable[[str], Rollout] = partial(Rollout, **rollout_args)
        self._rollout: Rollout | None = None
        self._deposit = 0.0
        self._episode_id: str | None = None
        self._turns = 0

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, task: str | None = None, **unknown: Any
    ) -> AbstainObservation:
        """Play the task at place `seed` in the server's list, or the task string `task`, or else one at random."""
        self._rollout = None  # so that a refused reset cannot be followed by steps of the episode before
        if unknown:
            raise InputError(f"reset takes seed, task and episode_id, not {', '.join(unknown)}")
        chosen = self._choose(seed, task)
        with _PLAYING:
            rollout = self._new_rollout(chosen)
            self._deposit = self._new_rollout(chosen).finish().reward if self._takes_deposit else 0.0
        self._rollout = rollout
        self._episode_id = episode_id or uuid.uuid4().hex
        self._turns = 0
        return AbstainObservation(
            text=rollout.first_observation, system_prompt=rollout.system_prompt, reward=self._deposit
        )

    def step(self, action: AbstainAction, timeout_s: float | None = None, **_: Any) -> AbstainObservation:
        """Play a reply. Truncating an episode that has ended pays nothing, so a client may always do it last."""
        rollout = self._rollout
        if rollout is None:
            raise InputError("reset first, in the same WebSocket session; OpenEnv's HTTP routes keep no episode")
        if rollout.last.done and action.truncate:
            last = rollout.last
            return AbstainObservation(text=last.observation, reward=0.0, done=True, truncated=last.truncated)
        with _PLAYING:
            turn = rollout.finish() if action.truncate else rollout.step(action.reply)
        if not action.truncate:
            self._turns += 1
        reward = turn.reward - self._deposit if turn.done else turn.reward
        return AbstainObservation(text=turn.observation, reward=reward, done=turn.done, truncated=turn.truncated)

    @property
    def state(self) -> AbstainState:
        rollout = self._rollout
        if rollout is None:
            return AbstainState()
        state = AbstainState(episode_id=self._episode_id, step_count=self._turns)
        if rollout.last.done:
            state.episode_reward = rollout.reward
            state.metrics = rollout.metrics
            state.info = rollout.last.info
        return state

    def get_metadata(self) -> Any:
        description = "Text tasks that may turn out impossible. The reward scores when the agent stops."
        return EnvironmentMetadata(name="abstain-gym", description=description, version=version("abstain-gym"))

    def _choose(self, seed: int | None, task: str | None) -> str:
        if task is not None and seed is not None:
            raise InputError("seed and task both choose the task; give one")
        if task is not None:
            return task
        if seed is None:
            return random.SystemRandom().choice(self._tasks)
        return self._tasks[whole_number("seed", seed, 0) % len(self._tasks)]


def create_app(
    tasks: Sequence[str],
    *,
    max_turns: int | None = None,
    max_sessions: int = 256,
    deposit: bool = True,
    **rollout_args: Any,
) -> Any:
    """Make the FastAPI app, for `uvicorn.run`. It has no web interface, and no authentication.

    Args:
        tasks: Task strings, as from `abstain_gym.tasks`. A client's seed is a place in this list, and wraps round.
        max_turns: The trainer's cap on replies, which becomes each episode's budget.
        max_sessions: How many clients may be connected at once.
        deposit: `reset` pays the reward of a timeout, and the last step takes it back. No server can pay a client
            that has gone, and this way one that just leaves has had the timeout's reward already.
        **rollout_args: `wrap`, `system_prompt` and arguments of `gym.make`, as for `Rollout`.
    """
    if isinstance(tasks, str) or not tasks:
        raise InputError("tasks must be a list of at least one task string")
    for task in tasks:
        Task.parse(task)
    Rollout(tasks[0], **rollout_args)  # refuses bad arguments here, and not in every client
    if max_turns is not None:
        check_turn_cap(tasks, whole_number("max_turns", max_turns, 1), **rollout_args)
    return create_fastapi_app(
        partial(AbstainEnvironment, tuple(tasks), deposit=deposit, max_turns=max_turns, **rollout_args),
        AbstainAction,
        AbstainObservation,
        max_concurrent_envs=whole_number("max_sessions", max_sessions, 1),
        env_name="abstain-gym",
        state_cls=AbstainState,
    )
