"""Text environments that score when an agent stops. Importing this package registers their ids with Gymnasium."""

import importlib
from types import ModuleType

from abstain_gym.domain import Domain
from abstain_gym.errors import InputError
from abstain_gym.family import Family, Hope, World
from abstain_gym.oracle import Oracle
from abstain_gym.registry import env_ids, register, tasks
from abstain_gym.reward import RewardWeights
from abstain_gym.rng import Rng
from abstain_gym.simulator import InvalidActionError, Simulator, Turn
from abstain_gym.task import Task
from abstain_gym.verdict import Verdict

__all__ = [
    "Domain",
    "Family",
    "Hope",
    "InputError",
    "InvalidActionError",
    "Oracle",
    "RewardWeights",
    "Rng",
    "Simulator",
    "Task",
    "Turn",
    "Verdict",
    "World",
    "env_ids",
    "register",
    "tasks",
]

register("Abstain-WebShop-v0", "abstain_gym.envs.shop:WebShopEnv", careful="abstain_gym.agents.shop:CarefulShopper")


def __getattr__(name: str) -> ModuleType:
    """Load a subpackage on first use, so that `abstain_gym.wrappers` works and a plain import stays quick."""
    if name in ("agents", "envs", "evaluation", "generators", "wrappers"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
