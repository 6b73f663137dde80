"""An environment as an object whose methods are its tools, for TRL's `environment_factory`."""

from collections.abc import Callable, Mapping
from typing import Any

from abstain_gym.agents.chat import NOT_RUN, TOOLS_PROMPT
from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.integrations.signatures import describe_as
from abstain_gym.integrations.training.trainer_hooks import TurnGuard, extend_trainer
from abstain_gym.tools import Tool
from abstain_gym.wrappers.base import GymStepResult
from abstain_gym.wrappers.batch import Wrap
from abstain_gym.wrappers.endings import TurnLimit, truncate
from abstain_gym.wrappers.turn_cap import warn_if_too_short


class ToolEnvironment:
    """One rollout's environment, in the form that TRL takes.

    TRL offers the model each public method as a tool, but for `reset` and `get_reward`. `environment_factory` makes a
    subclass that has a method for each of the environment's tools, and that sets the four attributes below.
    """

    _env_id: str
    _env_args: Mapping[str, Any]
    _max_turns: int | None
    _wrap: Wrap | None

    def __init__(self) -> None:
        self._base = make_env(self._env_id, self._env_args)
        self._env: Any = self._wrap(self._base) if self._wrap else self._base
        if self._max_turns is not None:
            self._env = TurnLimit(self._env, self._max_turns)
        self._reward = 0.0
        self._is_over = True
        self._is_unpaid = False
        self._turns = TurnGuard()
        extend_trainer()  # here, since a factory may be sent to another process

    def reset(self, task: str, **_: Any) -> str:
        """Start the task of a dataset's row, and return the text of its prompt: the rules and the first observation."""
        self._reward = 0.0
        self._is_over = False
        self._is_unpaid = True
        observation, _info = self._env.reset(seed=0, options={"task": task})
        if self._max_turns is not None:
            warn_if_too_short(self._base, self._max_turns)
        rules = TOOLS_PROMPT.replace("{rules}", self._base.rules)
        return f"{rules}\n\n{observation}"

    def get_reward(self) -> float:
        """The episode's total reward. A model that has stopped calling tools without a report has timed out."""
        if self._is_unpaid:
            self._take_in(truncate(self._env))
        return self._reward

    def _call(self, tool: Tool, arguments: Mapping[str, Any]) -> str:
        if not self._turns.allows_call():
            return NOT_RUN
        if self._is_over:
            return "The episode is over."
        action = self._base.action_of(tool.name, arguments)
        return self._take_in(self._env.step(action))

    def _take_in(self, result: GymStepResult) -> str:
        """Count a step's reward and ending, and return its observation."""
        observation, reward, terminated, truncated, info = result
        self._reward += float(reward)
        self._is_over = terminated or truncated
        self._is_unpaid = "verdict" not in info  # Gymnasium's `TimeLimit` ends an episode with none
        return str(observation)


def as_method(tool: Tool) -> Callable[..., str]:
    """A method that calls the tool. It takes any arguments, so that a bad call is an invalid step and not an error."""
    if tool.name in vars(ToolEnvironment) or tool.name.startswith("_"):
        raise InputError(f"TRL cannot offer a tool called {tool.name}; rename it, or use rollout_func")

    def method(self: ToolEnvironment, /, **arguments: Any) -> str:
        return self._call(tool, arguments)

    describe_as(method, tool)
    return method
