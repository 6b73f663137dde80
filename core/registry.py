"""The registered environments. Their code is named by strings and loaded on first use."""

import pkgutil
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import gymnasium as gym

from abstain_gym.domain import Content, Domain, feasible_twin, scenario_for
from abstain_gym.errors import InputError, number_between, one_of, quote, whole_number
from abstain_gym.rng import Rng, fraction, weighted_index
from abstain_gym.task import DIFFICULTIES, SPLITS, Task, check_seed


class Entry(NamedTuple):
    env: str
    careful: str


_entries: dict[str, Entry] = {}

MIX = "Abstain-Mix-v0"
# Those that need no extra, so that a seed means the same on every install.
_MIXED = ("Abstain-WebShop-v0", "Abstain-ALFWorld-v0", "Abstain-TextWorld-v0", "Abstain-QA-v0")


def register(env_id: str, entry_point: str, *, careful: str) -> None:
    """Register an `AbstainEnv` subclass and its careful agent, each given as `module:name`."""
    # The environment enforces the order of calls itself, so `gym.make` need not wrap it.
    gym.register(env_id, entry_point, order_enforce=False, disable_env_checker=True)
    _entries[env_id] = Entry(entry_point, careful)


def env_ids() -> list[str]:
    return list(_entries)


def entry_of(env_id: str) -> Entry:
    return _entries[one_of("environment", env_id, _entries)]


def env_class(env_id: str) -> Any:
    return pkgutil.resolve_name(entry_of(env_id).env)


def domain_of(env_id: str) -> Domain:
    domain: Domain = env_class(env_id).domain
    return domain


def careful_class(env_id: str) -> Any:
    return pkgutil.resolve_name(entry_of(env_id).careful)


def new_careful(env_id: str, vocabulary: Any) -> Any:
    kind = careful_class(env_id)
    return kind() if vocabulary is None else kind(vocabulary)


def mix_weights(weights: Mapping[str, float] | None) -> dict[str, float]:
    """In the order of their names, so that the order given never changes a seed's task."""
    if not isinstance(weights, Mapping | None):
        raise InputError(f"weights must be a dict from ids to numbers, not {quote(weights)}")
    given = dict.fromkeys(_MIXED, 1.0) if weights is None else weights
    checked = {one_of("environment", name, _entries): number_between("a weight", given[name], 0) for name in given}
    if not any(checked.values()):
        raise InputError("weights must have an environment with a weight above 0")
    return {name: checked[name] for name in sorted(checked) if checked[name]}


def member_for(seed: int, weights: Mapping[str, float]) -> str:
    return list(weights)[weighted_index(list(weights.values()), fraction(f"mix/{seed}"))]


def tasks(
    env_id: str,
    n: int,
    split: str = "test",
    difficulty: str = "medium",
    scenarios: Iterable[str] | None = None,
    seed: int = 0,
    content: Content = None,
) -> list[str]:
    """List `n` task strings: for each seed from `seed` on, the blocked twin and then the feasible one.

    Scenarios are covered evenly. The strings hold the answer, so never show one to an agent.
    """
    if env_id == MIX:
        if scenarios is not None:
            raise InputError(f"scenarios belong to one environment, so {MIX} lists all")
        seeds = range(check_seed(seed), seed + (whole_number("n", n, 0) + 1) // 2)
        weights = mix_weights(None)
        return [task for s in seeds for task in tasks(member_for(s, weights), 2, split, difficulty, None, s, content)][
            :n
        ]
    domain = domain_of(env_id)
    names = domain.choose_scenarios(scenarios)
    one_of("split", split, SPLITS)
    one_of("difficulty", difficulty, DIFFICULTIES)
    count, first = whole_number("n", n, 0), check_seed(seed)
    vocabulary = domain.load_vocabulary(content)
    listed: list[str] = []
    for number in range(first, first + (count + 1) // 2):
        task = Task(env_id, split, difficulty, scenario_for(number, names), number)
        listed += str(task), str(task._replace(world=feasible_twin(task, domain.family(task, vocabulary))))
    return listed[:count]


def lone_tasks(env_id: str, n: int, **selection: Any) -> list[str]:
    """One twin of each of `n` seeds, with five of every ten blocked.

    It is for an agent that remembers earlier episodes, to which the second of two twins would be a giveaway.
    """
    twins = tasks(env_id, 2 * whole_number("n", n, 0), **selection)
    chosen = []
    for first in range(0, n, 10):  # in blocks, so that a longer list starts as a shorter one does
        sides = Rng(f"lone/{twins[2 * first]}").shuffled([0, 1] * 5)
        chosen += [twins[2 * number + side] for number, side in zip(range(first, n), sides, strict=False)]
    return chosen
