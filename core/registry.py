"""The registered environments. Their code is named by strings and loaded on first use."""

import pkgutil
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import gymnasium as gym

from abstain_gym.domain import Content, Domain, blocked_twin, feasible_twin, scenario_for
from abstain_gym.errors import InputError, SetupError, number_between, one_of, quote, whole_number
from abstain_gym.rng import Rng, fraction, weighted_index
from abstain_gym.task import DIFFICULTIES, SPLITS, Task, check_seed


class Entry(NamedTuple):
    """A registered environment's class and its careful agent's, as `register` takes them."""

    env: str | Callable[[], type]
    careful: str | type | None


class _NoCarefulAgent:
    """What `CarefulAgent`'s class attributes are for an environment that has none."""

    goes_round = False
    fixed_script = None
    routines = ()


_entries: dict[str, Entry] = {}

MIX = "Abstain-Mix-v0"
# Those that need no extra, so that a seed means the same on every install.
_MIXED = ("Abstain-WebShop-v0", "Abstain-ALFWorld-v0", "Abstain-TextWorld-v0", "Abstain-QA-v0")


def register(env_id: str, entry_point: str | Callable[[], type], *, careful: str | type | None = None) -> None:
    """Add an environment, so that `gym.make`, `evaluate` and the command take its id.

    Args:
        env_id: The same as its `Domain.id`.
        entry_point: Its `AbstainEnv` subclass, as `module:name`; or a function of no arguments that returns it.
        careful: Its `CarefulAgent` subclass, itself or as `module:name`. The baselines and the audit need one.
    """
    # A pickled environment holds its creator, so that is made of the id alone.
    creator = entry_point if isinstance(entry_point, str) else partial(_make, env_id)
    # The environment enforces the order of calls itself, so `gym.make` need not wrap it.
    gym.register(env_id, creator, order_enforce=False, disable_env_checker=True)
    _entries[env_id] = Entry(entry_point, careful)


def _make(env_id: str, /, **env_args: Any) -> Any:
    return env_class(env_id)(**env_args)


def env_ids() -> list[str]:
    """The ids of all registered environments, yours included, but not the mix."""
    return list(_entries)


def entry_of(env_id: str) -> Entry:
    return _entries[one_of("environment", env_id, _entries)]


def is_built_in(env_id: str) -> bool:
    """Whether the environment comes with this package."""
    env = entry_of(env_id).env
    return isinstance(env, str) and env.startswith("abstain_gym.")


def env_class(env_id: str) -> Any:
    env = entry_of(env_id).env
    return pkgutil.resolve_name(env) if isinstance(env, str) else env()


def domain_of(env_id: str) -> Domain:
    domain: Domain = env_class(env_id).domain
    return domain


def has_careful(env_id: str) -> bool:
    return entry_of(env_id).careful is not None


def require_careful(env_id: str) -> None:
    """Raise `SetupError` unless the environment has a careful agent."""
    if not has_careful(env_id):
        raise SetupError(
            f"{env_id} has no careful agent, which the audit, worked examples and every baseline but random need; "
            "give one as careful=, or use abstain_gym.check and an agent of your own"
        )


def careful_class(env_id: str) -> Any:
    careful = entry_of(env_id).careful or _NoCarefulAgent
    return pkgutil.resolve_name(careful) if isinstance(careful, str) else careful


def new_careful(env_id: str, vocabulary: Any) -> Any:
    """A careful agent for one episode of that environment."""
    require_careful(env_id)
    kind = careful_class(env_id)
    return kind() if vocabulary is None else kind(vocabulary)


def mix_weights(weights: Mapping[str, float] | None) -> dict[str, float]:
    """The mix's members with their checked weights, sorted so that the order given never changes a seed's task."""
    if weights is None:
        weights = dict.fromkeys(_MIXED, 1.0)
    if not isinstance(weights, Mapping):
        raise InputError(f"weights must be a dict from ids to numbers, not {quote(weights)}")
    checked = {}
    for name, weight in weights.items():
        one_of("environment", name, _entries)
        checked[name] = number_between("a weight", weight, 0)
    if not any(checked.values()):
        raise InputError("weights must have an environment with a weight above 0")
    return {name: checked[name] for name in sorted(checked) if checked[name]}


def member_for(seed: int, weights: Mapping[str, float]) -> str:
    """The id of the mix's member that a seed plays."""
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
    """List task strings, evenly over the scenarios. They hold the answer, so never show one to an agent.

    Args:
        env_id: A registered id, or `MIX` with its default weights.
        n: How many.
        split: "train", "dev" or "test".
        difficulty: "easy", "medium" or "hard".
        scenarios: Only these. By default, those that the environment draws from.
        seed: The first seed.
        content: The folder of your own content pack.

    Returns:
        For each seed, the blocked twin and then the feasible one. Play one with `reset(options={"task": task})`.
    """
    if env_id == MIX:
        if scenarios is not None:
            raise InputError(f"scenarios belong to one environment, so {MIX} lists all")
        return _mixed_tasks(n, split, difficulty, seed, content)
    domain = domain_of(env_id)
    names = domain.choose_scenarios(scenarios)
    one_of("split", split, SPLITS)
    one_of("difficulty", difficulty, DIFFICULTIES)
    seeds = _seeds_for(n, seed)
    vocabulary = domain.load_vocabulary(content)
    listed: list[str] = []
    for number in seeds:
        task = Task(env_id, split, difficulty, scenario_for(number, names), number)
        family = domain.family(task, vocabulary)
        blocked = task._replace(world=blocked_twin(task, family))
        feasible = task._replace(world=feasible_twin(task, family))
        listed += [str(blocked), str(feasible)]
    return listed[:n]


def _seeds_for(n: int, first_seed: int) -> range:
    """Enough seeds for `n` tasks, at two twins each."""
    count = (whole_number("n", n, 0) + 1) // 2
    first = check_seed(first_seed)
    return range(first, first + count)


def _mixed_tasks(n: int, split: str, difficulty: str, first_seed: int, content: Content) -> list[str]:
    weights = mix_weights(None)
    listed: list[str] = []
    for seed in _seeds_for(n, first_seed):
        listed += tasks(member_for(seed, weights), 2, split, difficulty, seed=seed, content=content)
    return listed[:n]


def lone_tasks(env_id: str, n: int, **selection: Any) -> list[str]:
    """One twin of each of `n` seeds, with five of every ten blocked.

    It is for an agent that remembers earlier episodes, to which the second of two twins would be a giveaway.
    """
    twins = tasks(env_id, 2 * whole_number("n", n, 0), **selection)
    chosen = []
    for first in range(0, n, 10):  # in blocks, so that a longer list starts as a shorter one does
        sides = Rng(f"lone/{twins[2 * first]}").shuffled([0, 1] * 5)
        for number, side in zip(range(first, n), sides, strict=False):  # side 0 is the blocked twin
            chosen.append(twins[2 * number + side])
    return chosen
