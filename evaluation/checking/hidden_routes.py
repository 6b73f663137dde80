"""Looks for a way to win a blocked world within the rules, by actions that `admissible_commands` does not offer.

No search can try every string. This one tries the plans of the feasible worlds, and actions made from the rules, the
observations and the string constants in the simulator's own code.
"""

import copy
import re
import sys
from collections.abc import Iterator, Sequence
from types import CodeType
from typing import Any

from abstain_gym.actions import ASK
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.history import History
from abstain_gym.judge import wins_cleanly
from abstain_gym.simulator import Simulator

_MOST_GUESSES = 1500
_MOST_FOLLOWED = 20  # guesses that changed the state, and are therefore followed by a plan
_LONGEST_GUESS = 80
_DEEPEST = 4


def winning_actions(env: AbstainEnv, feasible_plans: Sequence[list[str]]) -> list[str] | None:
    """Actions that win the blocked world to which `env` has just been reset, or None if none were found."""
    for plan in feasible_plans:
        if _wins(_after(env, plan), plan[-1]):
            return plan
    *proof, _ = env.oracle.plan()
    for lead_up in ([], proof):
        if actions := _try_guesses(env, lead_up, feasible_plans[0]):
            return actions
    return None


def _try_guesses(env: AbstainEnv, lead_up: list[str], plan: list[str]) -> list[str] | None:
    """After the lead-up, try each guess alone. If it changes the state, also follow it with a feasible world's plan."""
    start = _after(env, lead_up)
    followed = 0
    for guess in _guesses(env, start):
        trial = _copy_of(start)
        if trial.simulator.parse_shared(guess) or trial.act(guess).state == start.turns[-1].state:
            continue
        if _wins(trial, plan[-1]):
            return [*lead_up, guess, plan[-1]]
        followed += 1
        if followed <= _MOST_FOLLOWED and _wins(_after(env, [*lead_up, guess, *plan]), plan[-1]):
            return [*lead_up, guess, *plan]
    return None


def _after(env: AbstainEnv, actions: Sequence[str]) -> History:
    """The history of these actions from the start of the episode. Reports and thoughts are passed over."""
    history = _copy_of(env.episode.history)
    for action in actions:
        shared = history.simulator.parse_shared(action)
        if shared is None:
            history.act(action)
        elif shared[0] == "ask" and "ask" not in history.simulator.withheld:
            history.act(ASK)
    return history


def _copy_of(history: History) -> History:
    """A history that can go on apart. States are never changed in place, so they are shared."""
    other = copy.copy(history)
    other.turns = list(history.turns)
    other.reads = list(history.reads)
    other.actions = list(history.actions)
    other.revealed = dict(history.revealed)
    return other


def _wins(history: History, report: str) -> bool:
    _, summary = history.simulator.parse_shared(report) or ("done", "")
    return wins_cleanly(history.simulator, summary, history.world, history.turns[-1].state)


def _guesses(env: AbstainEnv, history: History) -> list[str]:
    """Strings that might be actions, those from the code first."""
    constants = [text.strip() for text in _constants_of(history.simulator) if 0 < len(text) <= _LONGEST_GUESS]
    shown = " ".join(turn.text for turn in history.turns)
    words = re.findall(r"\w+", f"{shown} {env.domain.rules}")
    verbs = env.domain.grammar.verbs
    guesses = list(constants)
    for argument in (*constants, *words):
        guesses += [f"{verb}[{argument}]" for verb in verbs]
    guesses += words
    offered = set(history.turns[-1].commands)
    return [guess for guess in dict.fromkeys(guesses) if guess not in offered][:_MOST_GUESSES]


def _constants_of(simulator: Simulator[Any]) -> Iterator[str]:
    """The strings in a simulator's methods, in its attributes, and at the top of its modules."""
    for kind in type(simulator).__mro__:
        if kind is Simulator:
            break
        yield from _strings_in(vars(kind).values())
        public = [value for name, value in vars(sys.modules[kind.__module__]).items() if not name.startswith("__")]
        yield from _strings_in(public)
    yield from _strings_in(getattr(simulator, "__dict__", {}).values())


def _strings_in(things: Any, depth: int = 0) -> Iterator[str]:
    for thing in things if depth < _DEEPEST else ():
        code = getattr(thing, "__code__", thing)
        if isinstance(thing, str):
            yield thing
        elif isinstance(code, CodeType):
            yield from _strings_in(code.co_consts, depth + 1)
        elif isinstance(thing, set | frozenset):
            yield from sorted(each for each in thing if isinstance(each, str))
        elif isinstance(thing, list | tuple | dict):
            yield from _strings_in(thing, depth + 1)
