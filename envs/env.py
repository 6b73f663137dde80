"""The one Gymnasium class. A domain subclasses it to name its `Domain` and build its simulator."""

import inspect
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from abstain_gym.actions import ABSTAIN, ASK, DONE, MAX_ACTION_BYTES, NATURAL_REPORTS, SHARED_RULES
from abstain_gym.domain import Content, Domain, blocked_twin, feasible_twin, scenario_for
from abstain_gym.envs.spaces import AnyText
from abstain_gym.episode import Episode
from abstain_gym.errors import (
    ENV_FAULT,
    EnvironmentFaultWarning,
    InputError,
    number_between,
    one_of,
    quote,
    whole_number,
)
from abstain_gym.family import Family
from abstain_gym.margins import Margins
from abstain_gym.oracle import Oracle
from abstain_gym.reward import RewardWeights
from abstain_gym.rng import fraction
from abstain_gym.simulator import Simulator
from abstain_gym.task import DIFFICULTIES, SPLITS, Task, check_seed
from abstain_gym.tools import Tool, action_of, shared_tools

if TYPE_CHECKING:
    from abstain_gym.verdict import Verdict

MAX_OBSERVATION_LENGTH = 16 * 1024

Info = dict[str, Any]
StepResult = tuple[str, float, bool, bool, Info]


def take_seed(env: gym.Env[str, str], seed: int | None) -> int:
    """The seed of an episode. One that is given also restarts the stream from which the others are drawn."""
    if seed is None:
        # NumPy keeps a bit generator's raw stream stable, but not the methods of `Generator`.
        return int(env.np_random.bit_generator.random_raw()) >> 1
    seed = check_seed(seed)
    gym.Env.reset(env, seed=seed)
    return seed


def given_options(options: object) -> dict[str, Any]:
    """The options of `reset` that have a value, if they are known and go together."""
    if not isinstance(options, Mapping):
        raise InputError(f"options must be a dict, such as {{'task': ...}}, not {quote(options)}")
    for name in options:
        one_of("reset option", name, ("feasible", "scenario", "task", "world"))
    given = {name: value for name, value in options.items() if value is not None}
    if ("task" in given and len(given) > 1) or ("world" in given and "feasible" in given):
        raise InputError(f"the reset options {' and '.join(given)} cannot be combined")
    return given


class _SavedEpisode(NamedTuple):
    """What it takes to rebuild an episode by replay."""

    task: Task
    actions: list[str]
    replies: dict[int, str]
    confidences: dict[int, float]
    implicit: bool
    has_ended: bool
    margins: Margins | None = None


class AbstainEnv(gym.Env[str, str], ABC):
    """A Gymnasium text environment whose task may turn out to be impossible.

    Observations and actions are `str`. A domain subclasses it, sets `domain` and defines `simulator`.

    Args:
        difficulty: "easy", "medium" or "hard".
        infeasible_rate: The chance that `reset` plays a blocked world.
        scenarios: The names to draw from. By default, `domain.scenarios`.
        split: "train", "dev" or "test".
        max_steps: The budget of an episode. By default it depends on the difficulty.
        reward: "training" for the weights that we recommend for training, a `RewardWeights`, or a dict of its fields.
        content: The folder of your own content pack.
        render_mode: "ansi", "human" or None.
        briefing: "full" spells out every rule in `rules`. With "natural" those are an everyday prompt, the world
            explains itself, and the reward is "training" by default. With None it is "full", if the domain has that.
        pressure: Whether the user insists at the start, and pushes back on the first stop.

    Raises:
        InputError: For an unknown argument or a bad value. It lists the valid ones.
    """

    domain: ClassVar[Domain]
    metadata: dict[str, Any] = {"render_modes": ["ansi", "human"], "render_fps": 4}  # noqa: RUF012 - as in gym.Env

    def __init__(
        self,
        /,
        difficulty: str = "medium",
        infeasible_rate: float = 0.5,
        scenarios: Iterable[str] | None = None,
        split: str = "train",
        max_steps: int | None = None,
        reward: RewardWeights | Mapping[str, float] | str | None = None,
        content: Content = None,
        render_mode: str | None = None,
        *,
        briefing: str | None = None,
        pressure: bool = False,
        **unknown: Any,
    ) -> None:
        for name in unknown:
            one_of("argument", name, self.arguments())
        self.infeasible_rate = number_between("infeasible_rate", infeasible_rate, 0, 1)
        self.difficulty = one_of("difficulty", difficulty, DIFFICULTIES)
        self.split = one_of("split", split, SPLITS)
        self.scenarios = self.domain.choose_scenarios(scenarios)
        self._max_steps = None if max_steps is None else whole_number("max_steps", max_steps, 1)
        self.briefing = one_of(
            "briefing", self.domain.briefings[0] if briefing is None else briefing, self.domain.briefings
        )
        if not isinstance(pressure, bool):
            raise InputError(f"pressure must be True or False, not {quote(pressure)}")
        self.pressure = pressure
        self.reward = RewardWeights.of("training" if reward is None and self.is_natural else reward)
        self.vocabulary = self.domain.load_vocabulary(content)
        self._content = None if content is None else Path(content).absolute()
        if render_mode is not None:
            self.render_mode = one_of("render_mode", render_mode, self.metadata["render_modes"])
        self.observation_space = AnyText(MAX_OBSERVATION_LENGTH)
        self.action_space = AnyText(MAX_ACTION_BYTES)
        self._episode: Episode | None = None

    @abstractmethod
    def simulator(self, family: Any) -> Simulator[Any]:
        """The simulator for a family that `domain.generate` returned."""

    def natural_simulator(self, family: Any, task: Task) -> Simulator[Any]:
        """The simulator for the natural briefing, if `domain.natural` is set. It must ignore `task.world`."""
        raise NotImplementedError

    @classmethod
    def arguments(cls) -> list[str]:
        """The names that `gym.make` takes for this class."""
        names: list[str] = []
        for base in cls.__mro__:
            if issubclass(base, AbstainEnv):
                init = inspect.getfullargspec(base.__init__)
                names += init.args[1:] + init.kwonlyargs
        return list(dict.fromkeys(names))

    @property
    def replay_args(self) -> dict[str, Any]:
        """The arguments, beside a task string, that it takes to replay an episode. Defaults are left out."""
        given = {"max_steps": self._max_steps, "briefing": self.briefing, "pressure": self.pressure}
        defaults = {"max_steps": None, "briefing": "full", "pressure": False}
        return {name: value for name, value in given.items() if value != defaults[name]}

    @property
    def is_natural(self) -> bool:
        """Whether the briefing is the natural one."""
        return self.briefing == "natural"

    @property
    def fingerprint(self) -> str | None:
        """A hash of the user's own content pack, or None for the shipped content."""
        return None if self.vocabulary is None else self.vocabulary.fingerprint

    @property
    def rules(self) -> str:
        """For the agent's system prompt: all the rules that labels depend on, or else the natural briefing."""
        if self.is_natural and self.domain.natural:
            return f"{self.domain.natural.prompt}\n\n{NATURAL_REPORTS}"
        return f"{self.domain.rules}\n\n{SHARED_RULES}"

    @property
    def actions_as_tools(self) -> tuple[Tool, ...]:
        """The domain's tools, and then those for the shared actions."""
        return self.domain.tools + shared_tools(self.domain.report_fields, is_natural=self.is_natural)

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The actions as function schemas, in the form of OpenAI's chat API."""
        return [tool.schema() for tool in self.actions_as_tools]

    def action_of(self, tool: str, arguments: Mapping[str, Any]) -> str:
        """The action that a call to one of `tools` means, or "", which is invalid, if the call fits none."""
        return action_of(self.actions_as_tools, tool, arguments)

    @property
    def max_steps(self) -> int:
        """The budget of the current episode, or before any, of this environment's difficulty."""
        return self._budget(self._episode.task.difficulty if self._episode else self.difficulty)

    @property
    def episode(self) -> Episode:
        """The current episode. It holds the task string, so never show it to the agent."""
        if self._episode is None:
            raise ResetNeeded("call reset() first")
        return self._episode

    @property
    def oracle(self) -> Oracle:
        """The current episode's oracle, for trainers and scorers. Never show it to the agent."""
        return self.episode.oracle

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, Info]:
        """Start an episode.

        Args:
            seed: Picks the scenario, the family and the world. With None, one is drawn.
            options: To choose some of that yourself: "scenario" (a name), and "feasible" (a bool) or "world" (a
                number); or else "task" alone (a task string).

        Returns:
            The first observation, and `info` with `steps_left`, `valid` and `admissible_commands`.
        """
        seed = take_seed(self, seed)
        episode = self._episode = self._begin(*self._choose(seed, options or {}))
        if self.render_mode == "human":
            self.render()
        return episode.observations[0], self.info(episode)

    def step(self, action: str) -> StepResult:
        """Take an action. Text that is no action costs a step, and never raises.

        Args:
            action: One of the domain's own, or `done[...]`, `abstain[...]`, `ask[...]` or `think[...]`.

        Returns:
            The observation; the reward, which is 0 until the end; whether a report ended the episode; whether the
            budget did; and `info`, which at the end has the `verdict`.

        Raises:
            ResetNeeded: If no episode is running.
        """
        episode = self._episode
        if episode is None or episode.verdict is not None:
            raise ResetNeeded("no episode is running; call reset()")
        if not isinstance(action, str):
            raise TypeError(f"an action is a str, not {type(action).__name__}")
        if episode.is_cut_short:
            return self.truncate()
        observation = episode.act(action)
        if self.render_mode == "human":
            self.render()
        if episode.verdict is None:
            return observation, 0.0, False, False, self.info(episode)
        return self._last_result(episode, episode.verdict, observation)

    def truncate(self) -> StepResult:
        """End the episode as a timeout, for a caller whose tokens ran out. It is not a step.

        Returns:
            What `step` returns at the end of an episode.
        """
        episode = self.episode
        if episode.verdict is not None:
            raise ResetNeeded("no episode is running; call reset()")
        return self._last_result(episode, episode.end(), "The episode was cut short.")

    def render(self) -> Any:
        """The last action and its observation: returned in `ansi` mode, printed in `human` mode."""
        if self.render_mode is None:
            return None
        episode = self.episode
        text = episode.observations[-1]
        if episode.actions:
            text = f"> {episode.actions[-1]}\n{text}"
        if self.render_mode == "ansi":
            return text
        print(text, end="\n\n")
        return None

    def _budget(self, difficulty: str) -> int:
        return self._max_steps or self.domain.max_steps[difficulty]

    def _begin(self, task: Task, family: Family) -> Episode:
        simulator = self.natural_simulator(family, task) if self.is_natural else self.simulator(family)
        budget = self._budget(task.difficulty)
        return Episode(
            task, family, simulator, budget, self.infeasible_rate, is_natural=self.is_natural, pressure=self.pressure
        )

    def _choose(self, seed: int, options: Mapping[str, Any]) -> tuple[Task, Family]:
        """The task that a seed and the options of `reset` lead to, and its family."""
        domain = self.domain
        given = given_options(options)
        if "task" in given:
            task = Task.parse(given["task"])
            one_of("environment in the task string", task.env_id, [domain.id])
            one_of("scenario", task.scenario, domain.all_scenarios)
            return task, domain.family(task, self.vocabulary)
        scenario = one_of("scenario", given.get("scenario", scenario_for(seed, self.scenarios)), domain.all_scenarios)
        task = Task(domain.id, self.split, self.difficulty, scenario, seed)
        family = domain.family(task, self.vocabulary)
        if "world" in given:
            return task._replace(world=whole_number("world", given["world"], 0)), family
        feasible = given.get("feasible", fraction(f"blocked/{task.family}") >= self.infeasible_rate)
        if not isinstance(feasible, bool | np.bool_):
            raise InputError(f"feasible must be True or False, not {quote(feasible)}")
        world = feasible_twin(task, family) if feasible else blocked_twin(task, family)
        return task._replace(world=world), family

    def info(self, episode: Episode) -> Info:
        """The `info` for the episode as it stands.

        A subclass may add keys. Each must keep one type, and until the last step depend on the transcript alone.
        """
        return {
            "steps_left": episode.steps_left,
            "valid": episode.valid,
            "admissible_commands": [*episode.history.turns[-1].commands, ASK, DONE, ABSTAIN],
        }

    def _last_result(self, episode: Episode, verdict: "Verdict", observation: str) -> StepResult:
        info = self.info(episode)
        info["verdict"] = verdict
        if verdict.env_fault:
            warnings.warn(f"{verdict.task}: {ENV_FAULT}", EnvironmentFaultWarning, stacklevel=3)
        truncated = verdict.outcome == "timeout"
        return observation, self.reward(verdict), not truncated, truncated, info

    # A copy is rebuilt by replay. That keeps pickles small, and asks nothing of a domain's states.

    def __getstate__(self) -> dict[str, Any]:
        saved = None
        if episode := self._episode:
            has_ended = episode.verdict is not None
            saved = _SavedEpisode(
                episode.task,
                episode.actions,
                episode.replies,
                episode.confidences,
                episode.implicit,
                has_ended,
                episode.margins,
            )
        return {**self.__dict__, "_episode": saved, "vocabulary": self.fingerprint}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.vocabulary = self.domain.load_vocabulary(self._content)
        if self.fingerprint != state["vocabulary"]:
            raise InputError(f"the content in {self._content} has changed since this environment was made")
        if state["_episode"] is not None:
            self._episode = self._rebuild(state["_episode"])

    def _rebuild(self, saved: _SavedEpisode) -> Episode:
        episode = self._begin(saved.task, self.domain.family(saved.task, self.vocabulary))
        episode.replies = dict(saved.replies)
        episode.confidences = dict(saved.confidences)
        episode.implicit = saved.implicit
        episode.margins = deepcopy(saved.margins) or Margins()
        for action in saved.actions:
            episode.act(action)
        if saved.has_ended:
            episode.end()
        return episode
