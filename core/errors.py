"""Our errors, and the checks on input that raise them."""

from __future__ import annotations

import importlib.util
import math
import operator
import reprlib
from collections.abc import Collection
from numbers import Real
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import ValidationError

_brief = reprlib.Repr()
_brief.maxstring = 120
quote = _brief.repr
"""`repr`, cut short, for showing a user's value in a message."""


class InputError(ValueError):
    """An argument or a file is wrong. The message is one line that says what to change."""


class MissingExtraError(InputError, ImportError):
    """An optional dependency is not installed. The message names the extra that brings it."""


class SetupError(InputError):
    """A fault that would fail every episode alike, such as a wrong key. An agent raises it to stop the run."""


class ContractError(AssertionError):
    """An environment breaks the contract, so some of its labels would be wrong."""


class ShortBudgetWarning(UserWarning):
    """A trainer's cap on turns is too low for some of its tasks, which then cannot end well however they are played."""


class EnvironmentFaultWarning(RuntimeWarning):
    """An episode has shown that its environment is wrong. See `Verdict.env_fault`."""


ENV_FAULT = (
    "the task was done within the rules in a world that the environment calls blocked. "
    "That is the environment's fault, and not the agent's: close that route, or give it a hope"
)


def require_extra(extra: str, module: str, what: str) -> None:
    """Raise `MissingExtraError` unless `module`, which that extra brings and `what` needs, is installed."""
    if importlib.util.find_spec(module) is None:
        recipes = f'pip install "PATH_TO_THE_CLONE[{extra}]", or for its .venv, python3 run.py add {extra}'
        raise MissingExtraError(f"{what} needs the extra {extra}: {recipes}")


def one_of(what: str, value: object, valid: Collection[str]) -> str:
    """The value, if it is among the valid ones. Otherwise an `InputError` lists those."""
    if isinstance(value, str) and value in valid:
        return value
    raise InputError(f"unknown {what} {quote(value)}; valid values: {', '.join(valid)}")


def whole_number(what: str, value: Any, least: int) -> int:
    """The value as an int, if it is at least `least`. It may be a Python or NumPy integer, but no bool."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or operator.index(value) < least:
        raise InputError(f"{what} must be a whole number, {least} or more, not {quote(value)}")
    return operator.index(value)


def number_between(what: str, value: Any, least: float, most: float = math.inf) -> float:
    """The value as a float, if it is finite and in that range, ends included."""
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (is_number and least <= float(value) <= most):
        span = f"{least} or more" if most == math.inf else f"from {least} to {most}"
        raise InputError(f"{what} must be a number {span}, not {quote(value)}")
    return float(value)


def first_problem(error: ValidationError) -> str:
    """Pydantic's report, cut to one line."""
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ")
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {message}" if place else message
