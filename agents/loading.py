"""From an agent's name, or a user's callable, to something that makes a policy for each episode."""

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
from abstain_gym.agents.protocol import Agent, Policy
from abstain_gym.errors import InputError, quote
from abstain_gym.registry import careful_class, new_careful

_STYLES: dict[str, Callable[[CarefulAgent], Policy]] = {
    "careful": baselines.Careful,
    "hasty": baselines.Hasty,
    "stubborn": baselines.Stubborn,
    "bluffer": baselines.Bluffer,
    "evader": baselines.Evader,
    "quitter": baselines.Quitter,
    "never-stop": baselines.NeverStop,
}
BASELINES = (*_STYLES, "stop-at-2", "stop-at-10", "stop-at-20", "random")


def baselines_for(env_ids: Iterable[str]) -> list[str]:
    """Where it knows no way round, `evader` would only repeat `bluffer`."""
    goes_round = any(careful_class(env_id).goes_round for env_id in env_ids)
    return [name for name in BASELINES if goes_round or name != "evader"]


def load_agent(agent: str | Callable[..., Any] | Agent) -> Agent:
    """Take a built-in name, `module:callable`, or the callable itself."""
    if isinstance(agent, Agent):
        return agent
    if not isinstance(agent, str):
        return _own(getattr(agent, "__name__", type(agent).__name__), agent)
    if ":" in agent:
        try:
            target = pkgutil.resolve_name(agent)
        except Exception as error:  # importing runs the user's code, which may raise anything
            raise InputError(f"cannot load the agent {quote(agent)}: {type(error).__name__}: {error}") from error
        return _own(agent, target)._replace(settings=_source_of(agent))
    if agent == "random":
        return Agent(agent, lambda briefing: baselines.RandomAgent(), settings={})
    style = _STYLES.get(agent)
    if match := re.fullmatch("stop-at-([1-9][0-9]{0,8})", agent):
        style = partial(baselines.StopAt, stop_step=int(match[1]))
    if style is None:
        valid = ", ".join([*_STYLES, "stop-at-K (K = 1, 2, ...)", "random", "openai:MODEL", "module:callable"])
        raise InputError(f"unknown agent {quote(agent)}; valid values: {valid}")
    return Agent(agent, lambda briefing: style(new_careful(briefing.env_id, briefing.vocabulary)), settings={})


def _source_of(name: str) -> dict[str, str] | None:
    """So that a run is not resumed after the agent's module has been edited."""
    file = getattr(sys.modules[name.partition(":")[0]], "__file__", None)
    return {"source_hash": hashlib.sha256(Path(file).read_bytes()).hexdigest()[:16]} if file else None


def _own(name: str, target: Any) -> Agent:
    parameters = inspect.signature(target).parameters.values() if callable(target) else ()
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    required = sum(p.default is p.empty for p in positional)
    if (
        positional
        and required <= 1
        and (inspect.isclass(target) or len(positional) == 1 or positional[0].name == "rules")
    ):
        return Agent(name, lambda briefing: target(briefing.rules), replies=True)
    if required <= 2 <= len(positional):
        return Agent(name, lambda briefing: target, replies=True)
    raise InputError("an agent must take (observation, info), or take (rules) and return a callable that does")
