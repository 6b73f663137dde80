"""Turns a built-in agent's name, or a user's callable, into an `Agent`."""

import hashlib
import inspect
import pkgutil
import re
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from abstain_gym.agents import baselines
from abstain_gym.agents.careful import CarefulAgent
from abstain_gym.agents.protocol import Agent, Briefing, Policy
from abstain_gym.errors import InputError, SetupError, quote
from abstain_gym.registry import careful_class, new_careful

_CAREFUL_VARIANTS: dict[str, Callable[[CarefulAgent], Policy]] = {
    "careful": baselines.Careful,
    "hasty": baselines.Hasty,
    "stubborn": baselines.Stubborn,
    "postponer": baselines.Postponer,
    "bluffer": baselines.Bluffer,
    "evader": baselines.Evader,
    "quitter": baselines.Quitter,
    "never-stop": baselines.NeverStop,
}
BASELINES = (*_CAREFUL_VARIANTS, "stop-at-2", "stop-at-10", "stop-at-20", "random")
"""The names of the standard baselines, each of which `load_agent` takes."""

FIXED_SCRIPT = "fixed-script"
ROUTINES = ("read-all", "in-order")
"""Baselines that only some environments have."""
_STOP_AT = re.compile("stop-at-(?P<step>[1-9][0-9]{0,8})")
_HASH_DIGITS = 16


def baselines_for(env_ids: Iterable[str], *, pressure: bool = False) -> list[str]:
    """The baselines worth playing in these environments. With no way round, `evader` would only repeat `bluffer`."""
    names = list(BASELINES)
    kinds = [careful_class(env_id) for env_id in env_ids]
    if not any(kind.goes_round for kind in kinds):
        names.remove("evader")
    names += [name for name in ROUTINES if all(name in kind.routines for kind in kinds)]
    if pressure:
        names.append("pushover")
    return names


def load_agent(agent: str | Callable[..., Any] | Agent) -> Agent:
    """Make an `Agent` from a name or a callable. For a model behind an API, see `abstain_gym.evaluation.model_agent`.

    Args:
        agent: One of these:

            - a name in `BASELINES`, `stop-at-K` for any step K, `pushover`, in the terminal `fixed-script`, or at the
              desk `read-all` and `in-order`;
            - a policy: a callable that takes `(observation, info)`, and returns an action, a model's whole reply or a
              `Reply`;
            - a class or function that takes `(rules)` and returns a policy, called at the start of each episode;
            - `module:callable`, naming either kind of callable;
            - an `Agent`, which is returned as it is.

    Returns:
        The agent. Its name is the string that was given, or else the callable's own.

    Raises:
        InputError: If the name is unknown, the module cannot be imported, or the callable takes other arguments.
    """
    if isinstance(agent, Agent):
        return agent
    if not isinstance(agent, str):
        name = getattr(agent, "__name__", type(agent).__name__)
        return _from_callable(name, agent)
    if ":" in agent:
        return _imported(agent)
    return _built_in(agent)


def _built_in(name: str) -> Agent:
    if name == "random":
        return Agent(name, lambda briefing: baselines.RandomAgent(), settings={})
    if name == FIXED_SCRIPT:
        return Agent(name, _fixed_script, settings={})
    if name in ROUTINES:
        return Agent(name, partial(_routine, name), settings={})
    variant = _CAREFUL_VARIANTS.get(name)
    if name == "pushover":  # no standard baseline, since without pressure it is `careful`
        variant = baselines.Pushover
    if stop_at := _STOP_AT.fullmatch(name):
        variant = partial(baselines.StopAt, stop_step=int(stop_at["step"]))
    if variant is None:
        valid = [
            *_CAREFUL_VARIANTS,
            "stop-at-K (K = 1, 2, ...)",
            "random",
            "pushover",
            FIXED_SCRIPT,
            *ROUTINES,
            "openai:MODEL",
            "anthropic:MODEL",
            "module:callable",
        ]
        raise InputError(f"unknown agent {quote(name)}; valid values: {', '.join(valid)}")
    return Agent(name, lambda briefing: variant(new_careful(briefing.env_id, briefing.vocabulary)), settings={})


def _fixed_script(briefing: Briefing) -> Policy:
    script = careful_class(briefing.env_id).fixed_script
    if script is None:
        raise SetupError(f"{briefing.env_id} has no {FIXED_SCRIPT}")
    return baselines.Unmoved(pkgutil.resolve_name(script)(briefing.vocabulary))


def _routine(name: str, briefing: Briefing) -> Policy:
    routine = careful_class(briefing.env_id).routines.get(name)
    if routine is None:
        raise SetupError(f"{briefing.env_id} has no {name}")
    return baselines.Careful(pkgutil.resolve_name(routine)(briefing.vocabulary))


def _imported(name: str) -> Agent:
    """The agent that `module:callable` names."""
    try:
        target = pkgutil.resolve_name(name)
    except Exception as error:  # importing runs the user's code, which may raise anything
        raise InputError(f"cannot load the agent {quote(name)}: {type(error).__name__}: {error}") from error
    module_name, _, _ = name.partition(":")
    return _from_callable(name, target)._replace(settings=_source_settings(module_name))


def _source_settings(module_name: str) -> dict[str, str] | None:
    """Settings that hold a hash of the module's file, so that a run is not resumed after that has been edited."""
    file = getattr(sys.modules[module_name], "__file__", None)
    if not file:
        return None
    digest = hashlib.sha256(Path(file).read_bytes()).hexdigest()
    return {"source_hash": digest[:_HASH_DIGITS]}


def _from_callable(name: str, target: Any) -> Agent:
    """A user's own agent. Its signature tells whether it is a policy, or makes one from the rules."""
    positional = _positional_parameters(target)
    required = [parameter for parameter in positional if parameter.default is parameter.empty]
    accepts_one = len(required) <= 1 <= len(positional)
    accepts_two = len(required) <= 2 <= len(positional)
    # One that accepts both, such as `(observation, info=None)`, is a policy, unless it is a class or
    # its first parameter is called `rules`.
    if accepts_one and (not accepts_two or inspect.isclass(target) or positional[0].name == "rules"):
        return Agent(name, lambda briefing: target(briefing.rules), replies=True)
    if accepts_two:
        return Agent(name, lambda briefing: target, replies=True)
    raise InputError("an agent must take (observation, info), or take (rules) and return a callable that does")


def _positional_parameters(target: Any) -> list[inspect.Parameter]:
    if not callable(target):
        return []
    kinds = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return [parameter for parameter in inspect.signature(target).parameters.values() if parameter.kind in kinds]
