"""A trainer's cap on turns, as the budget of the episodes that it plays."""

import warnings
from collections.abc import Mapping
from typing import Any

from abstain_gym.envs.env import AbstainEnv
from abstain_gym.errors import ShortBudgetWarning, whole_number

TOO_SHORT = "They cannot end well however they are played, so raise the cap or choose easier tasks."


def with_budget(env_args: Mapping[str, Any], max_turns: int | None) -> dict[str, Any]:
    """An environment's arguments, with the cap as `max_steps` unless they set that themselves."""
    budget = {} if max_turns is None else {"max_steps": whole_number("max_turns", max_turns, 1)}
    return {**budget, **env_args}


def warn_if_too_short(env: AbstainEnv, max_turns: int) -> None:
    """Warn if the task that has just been reset cannot be played well within the cap."""
    if len(env.oracle.plan()) > max_turns:
        problem = f"a cap of {max_turns} turns is too few for some tasks of {env.domain.id}"
        warnings.warn(f"{problem}. {TOO_SHORT}", ShortBudgetWarning, stacklevel=1)  # from one place, so shown once
