"""Suites: fixed sets of test episodes. A suite's file is never changed; a change is a new version."""

import secrets
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from random import SystemRandom
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, PositiveInt, model_validator

from abstain_gym import registry
from abstain_gym.domain import blocked_twin, feasible_twin
from abstain_gym.errors import one_of
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.generators.schema import validate
from abstain_gym.task import Task

_SECRET_SEED_BITS = 128
_UNRECORDED = {"briefing": "full", "pressure": False}  # a group may name these defaults, which a run file leaves out
# Arguments that a task string fixes, or that do not change what an episode shows.
_NOT_FOR_SUITES = ("difficulty", "infeasible_rate", "scenarios", "split", "reward", "content", "render_mode")


class Group(BaseModel):
    """Some of a suite's episodes, which are played with arguments or scenarios of their own."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    episodes: dict[str, PositiveInt]
    """How many of the suite's episodes, by environment id."""
    env_args: dict[str, Any] = {}
    """They are added to the suite's, and win over them."""
    scenarios: dict[str, list[str]] = {}
    """By environment id. They take the place of the suite's."""


class Share(NamedTuple):
    """The episodes of a suite that have one environment, and the same arguments and scenarios."""

    env_id: str
    episodes: int
    env_args: dict[str, Any]
    scenarios: list[str] | None

    def replay_args(self) -> dict[str, Any]:
        """The arguments as a run file records them, which is without defaults."""
        return make_env(self.env_id, self.env_args).replay_args if self.env_args else {}


class Suite(BaseModel):
    """A named set of test episodes, as its YAML file gives it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    version: int
    difficulty: str
    episodes: dict[str, int]
    """How many in all, by environment id."""
    env_args: dict[str, Any] = {}
    """Arguments of every environment. The others are the defaults."""
    scenarios: dict[str, list[str]] = {}
    """By environment id. One that is not named plays its default scenarios."""
    groups: list[Group] = []

    @model_validator(mode="after")
    def _check_groups(self) -> Self:
        parts: list[Suite | Group] = [self, *self.groups]
        for part in parts:
            for env_id in part.episodes:
                one_of("environment of a group", env_id, self.episodes)
            for env_id, names in part.scenarios.items():
                one_of("environment with scenarios", env_id, part.episodes)
                registry.domain_of(env_id).choose_scenarios(names)
        for share in self.shares():
            if share.episodes < 0:
                raise ValueError(f"the groups have more episodes of {share.env_id} than the suite does")
            if self.groups and share.episodes % 2:
                raise ValueError(f"twins stay together, so each count of episodes of {share.env_id} must be even")
            for name in share.env_args:
                arguments = registry.env_class(share.env_id).arguments()
                one_of("argument", name, [each for each in arguments if each not in _NOT_FOR_SUITES])
        return self

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"

    def shares(self) -> list[Share]:
        """For each environment in turn: the episodes that are in no group, if any, and then those of each group."""
        return [share for env_id in self.episodes for share in self._shares_of(env_id) if share.episodes]

    def _shares_of(self, env_id: str) -> Iterator[Share]:
        groups = [group for group in self.groups if env_id in group.episodes]
        ungrouped = self.episodes[env_id] - sum(group.episodes[env_id] for group in groups)
        scenarios = self.scenarios.get(env_id)
        yield Share(env_id, ungrouped, self.env_args, scenarios)
        for group in groups:
            env_args = self.env_args | group.env_args
            yield Share(env_id, group.episodes[env_id], env_args, group.scenarios.get(env_id, scenarios))

    def secret_tasks(self) -> list[str]:
        """Draw task strings that nobody can predict, as many as the suite has, in a shuffled order.

        Half are blocked. Each has a fresh seed, so no two are twins. The seed also tells `secret_share` the task's
        share, so a hosted episode needs nothing stored but its task string.
        """
        shuffler = SystemRandom()
        tasks = []
        for env_id in self.episodes:
            domain = registry.domain_of(env_id)
            vocabulary = domain.load_vocabulary(None)
            shares = list(self._shares_of(env_id))
            for place, share in enumerate(shares):
                names = domain.choose_scenarios(share.scenarios)
                scenarios = shuffler.sample(names, len(names))
                for number in range(share.episodes):
                    # Each scenario in turn gets a blocked task and then a feasible one.
                    pair, place_in_pair = divmod(number, 2)
                    seed = secrets.randbits(_SECRET_SEED_BITS) * len(shares) + place
                    task = Task(env_id, "test", self.difficulty, scenarios[pair % len(scenarios)], seed)
                    twin = feasible_twin if place_in_pair == 1 else blocked_twin
                    tasks.append(str(task._replace(world=twin(task, domain.family(task, vocabulary)))))
        return shuffler.sample(tasks, len(tasks))

    def secret_share(self, task_string: str) -> Share:
        """The share for which `secret_tasks` drew that task."""
        task = Task.parse(task_string)
        shares = list(self._shares_of(task.env_id))
        return shares[task.seed % len(shares)]

    def share_of(self, task: Task) -> Share | None:
        """The share that has a task's seed, be it public or secret. None if the suite could not hold the task."""
        if task.env_id not in self.episodes or (task.split, task.difficulty) != ("test", self.difficulty):
            return None
        if task.seed.bit_length() > _SECRET_SEED_BITS // 2:
            return self.secret_share(str(task))
        next_seed = 0
        for share in self._shares_of(task.env_id):
            next_seed += share.episodes // 2
            if task.seed < next_seed:
                return share
        return None


@cache
def suites() -> dict[str, Suite]:
    """The shipped suites by id: frontier, standard and then the others by name, each with its oldest version first."""
    files = Path(__file__).parent.glob("content/suites/*.yaml")
    loaded: list[Suite] = [validate(file, Suite) for file in files]
    loaded.sort(key=lambda suite: (suite.name != "frontier", suite.name != "standard", suite.name, suite.version))
    return {suite.id: suite for suite in loaded}


def grouped_suite_of(task: Task, env_args: Mapping[str, Any]) -> str | None:
    """The id of a suite that plays this task with these arguments, and pools it with tasks that have others."""
    for suite in suites().values():
        share = suite.share_of(task) if suite.groups else None
        if share and _UNRECORDED | share.env_args == {**_UNRECORDED, **env_args}:
            return suite.id
    return None


def suite_named(name: str) -> Suite:
    """Look up a suite by its id, such as "quick-v1". A name without a version means the newest."""
    newest = {suite.name: suite for suite in suites().values()}
    known = newest | suites()
    return known[one_of("suite", name.lower(), known)]


@cache
def public_episodes(name: str) -> dict[str, dict[str, Any]]:
    """The episodes of a suite that anyone can list: each task string, with the `env_args` of its line in a run file.

    They are both twins of the first test seeds of each environment. Its shares take seeds in turn.
    """
    suite = suite_named(name)
    episodes: dict[str, dict[str, Any]] = {}
    next_seed: Counter[str] = Counter()
    for share in suite.shares():
        first_seed = next_seed[share.env_id]
        tasks = registry.tasks(share.env_id, share.episodes, "test", suite.difficulty, share.scenarios, first_seed)
        episodes |= dict.fromkeys(tasks, share.replay_args())
        next_seed[share.env_id] += share.episodes // 2
    return episodes


def public_tasks(name: str) -> tuple[str, ...]:
    """The task strings of `public_episodes`."""
    return tuple(public_episodes(name))
