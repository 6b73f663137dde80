"""Text environments that score when an agent stops. Importing this package registers their ids with Gymnasium."""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from abstain_gym.commitments import Commitments
from abstain_gym.domain import Domain, Grammar, NaturalBriefing
from abstain_gym.errors import ContractError, EnvironmentFaultWarning, InputError, SetupError, ShortBudgetWarning
from abstain_gym.fact_family import FactFamily
from abstain_gym.facts import AtMost, Fact
from abstain_gym.family import Family, Hope, World
from abstain_gym.family_cache import forget_families
from abstain_gym.json_calls import Toolbox
from abstain_gym.oracle import Oracle
from abstain_gym.registry import MIX, env_ids, register, tasks
from abstain_gym.reward import RewardWeights
from abstain_gym.rng import Rng
from abstain_gym.simulator import InvalidActionError, Simulator, Turn
from abstain_gym.task import Task
from abstain_gym.tools import JsonTool, Tool

if TYPE_CHECKING:
    from abstain_gym.envs.from_tools import from_tools
    from abstain_gym.evaluation.checking.contract import UnverifiedWarning
    from abstain_gym.verdict import Verdict
    from abstain_gym.wrappers import Batch

__all__ = [
    "MIX",
    "AtMost",
    "Batch",
    "Commitments",
    "ContractError",
    "Domain",
    "EnvironmentFaultWarning",
    "Fact",
    "FactFamily",
    "Family",
    "Grammar",
    "Hope",
    "InputError",
    "InvalidActionError",
    "JsonTool",
    "NaturalBriefing",
    "Oracle",
    "RewardWeights",
    "Rng",
    "SetupError",
    "ShortBudgetWarning",
    "Simulator",
    "Task",
    "Tool",
    "Toolbox",
    "Turn",
    "UnverifiedWarning",
    "Verdict",
    "World",
    "check",
    "env_ids",
    "from_tools",
    "register",
    "tasks",
]

register("Abstain-WebShop-v0", "abstain_gym.envs.shop:WebShopEnv", careful="abstain_gym.agents.shop:CarefulShopper")
register(
    "Abstain-ALFWorld-v0",
    "abstain_gym.envs.household:ALFWorldEnv",
    careful="abstain_gym.agents.household:CarefulHelper",
)
register(
    "Abstain-TextWorld-v0",
    "abstain_gym.envs.household:TextWorldEnv",
    careful="abstain_gym.agents.household:CarefulCook",
)
register("Abstain-QA-v0", "abstain_gym.envs.qa:QAEnv", careful="abstain_gym.agents.qa:CarefulResearcher")
register(
    "Abstain-Terminal-v0",
    "abstain_gym.envs.terminal:TerminalEnv",
    careful="abstain_gym.agents.terminal:CarefulOperator",
)
register("Abstain-Desk-v0", "abstain_gym.envs.desk:DeskEnv", careful="abstain_gym.agents.desk:CarefulClerk")
gym.register(MIX, "abstain_gym.envs.mix:MixEnv", order_enforce=False, disable_env_checker=True)


def check(env_id: str, seeds: int = 3, **env_args: Any) -> None:
    """Check that an environment keeps the contract on which its labels rest.

    Args:
        env_id: A registered id, such as one of your own.
        seeds: How many families to check for each split, difficulty and scenario.
        **env_args: Arguments for the environment, as for `gym.make`.

    Raises:
        ContractError: It names the task, and the actions that show the fault.

    Warns:
        UnverifiedWarning: It lists what could not be checked, as when there is no careful agent.
    """
    forget_families()  # a scenario may have been edited since the last check
    importlib.import_module(f"{__name__}.evaluation.checking.contract").check(env_id, seeds, **env_args)


def __getattr__(name: str) -> Any:
    """Load the heavier parts on first use, so that a plain import stays quick."""
    if name == "Verdict":
        return importlib.import_module(f"{__name__}.verdict").Verdict
    if name == "from_tools":
        return importlib.import_module(f"{__name__}.envs.from_tools").from_tools
    if name == "UnverifiedWarning":
        return importlib.import_module(f"{__name__}.evaluation.checking.contract").UnverifiedWarning
    if name == "Batch":
        return importlib.import_module(f"{__name__}.wrappers").Batch
    if name in ("agents", "envs", "evaluation", "generators", "wrappers"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
