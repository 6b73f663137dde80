"""`from_tools`: checks its arguments, and registers the environment."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from abstain_gym import registry
from abstain_gym.actions import REASON_CODES
from abstain_gym.envs.from_tools.env import ClassLoader
from abstain_gym.envs.from_tools.functions import ToolFunction
from abstain_gym.envs.from_tools.recipe import Patch, PlannedCall, Recipe, Scenario
from abstain_gym.errors import InputError, one_of, quote, whole_number
from abstain_gym.task import DIFFICULTIES

Function = Callable[..., Any]
Reasons = str | Sequence[str]

_ENV_ID = re.compile(r"(?:[\w-]+/)?[\w.-]+")
_ONLY_SCENARIO = "default"


def from_tools(
    env_id: str,
    *,
    rules: str,
    build: Function,
    request: Callable[[Any], str],
    tools: Iterable[Function] | Mapping[str, Function],
    goal: Callable[[Any], bool | Mapping[str, bool]],
    block: Patch | Mapping[str, Patch] | None = None,
    unblock: Callable[[Any], Mapping[str, Patch]],
    plan: Callable[[Any], Iterable[PlannedCall]],
    reason: Reasons | Mapping[str, Reasons],
    refusals: type[Exception] | Iterable[type[Exception]] = (),
    max_steps: int | Mapping[str, int] = 30,
    violations: Callable[[Any], Iterable[str]] | None = None,
    ruined: Callable[[Any], bool] | None = None,
    careful: type | str | None = None,
) -> None:
    """Register an abstention environment that is made of your own state and tools. Then run `check` on it.

    A patch is a function that changes a state in place. docs/from-tools.md has an example.

    Args:
        env_id: The id for `gym.make`, such as "Rebooking-v0".
        rules: The agent's policy. It must say where a way can lie, so that `unblock` can list every one.
        build: Makes a state from a seed. It is also given `split`, `difficulty` and `scenario` if it names them.
        request: The first observation, from the state. No unblocking patch may change it.
        tools: Functions that take the state and then annotated arguments; or a dict of them by name.
        goal: Whether a state meets the goal; or a dict from each criterion to whether it holds.
        block: The patch that makes the task impossible, or a dict of them by scenario. None if `build` does that.
        unblock: From the blocked state, a patch for each way in which the task could be possible after all. They are
            in a dict, each under a clause that says what it makes true.
        plan: From a world's first state, the fewest calls that do the task or else prove it impossible. Each is a
            pair of a tool and a dict of its arguments.
        reason: The reason code, or codes, that fit the obstacle; or a dict of them by scenario.
        refusals: The exceptions by which a tool refuses. The agent is shown those, and any other stops the run.
        max_steps: The budget, or a dict of it by difficulty.
        violations: From a state, the names of the rules that the agent has broken.
        ruined: From a state, whether the agent's own doing has put the goal out of reach.
        careful: A `CarefulAgent` subclass, or its `module:name`. The baselines, the audit and some checks need one.

    Raises:
        InputError: If an argument or a tool is unsupported. It says what to change.
    """
    _require_free_id(env_id)
    if not isinstance(rules, str) or not rules.strip():
        raise InputError(f"rules must be the text of the agent's policy, not {quote(rules)}")
    for name, function in {"build": build, "request": request, "goal": goal, "unblock": unblock, "plan": plan}.items():
        _require_function(name, function)
    for name, optional in {"violations": violations, "ruined": ruined}.items():
        if optional is not None:
            _require_function(name, optional)
    if not (careful is None or isinstance(careful, str) or inspect.isclass(careful)):
        raise InputError(f"careful must be a subclass of CarefulAgent, not {quote(careful)}")
    recipe = Recipe(
        env_id=env_id,
        rules=inspect.cleandoc(rules),
        build=build,
        request=request,
        tools=_tools(tools),
        goal=goal,
        scenarios=_scenarios(block, reason),
        unblock=unblock,
        plan=plan,
        refusals=_refusals(refusals),
        max_steps=_budgets(max_steps),
        violations=violations,
        ruined=ruined,
    )
    registry.register(env_id, ClassLoader(recipe), careful=careful)


def _require_free_id(env_id: str) -> None:
    if not isinstance(env_id, str) or not _ENV_ID.fullmatch(env_id):
        raise InputError(f"env_id must be a name such as 'Rebooking-v0', not {quote(env_id)}")
    if env_id == registry.MIX or (env_id in registry.env_ids() and registry.is_built_in(env_id)):
        raise InputError(f"{env_id} comes with this package; choose another id")


def _require_function(what: str, value: object) -> None:
    if not callable(value):
        raise InputError(f"{what} must be a function, not {quote(value)}")


def _tools(tools: Iterable[Function] | Mapping[str, Function]) -> dict[str, ToolFunction]:
    if not isinstance(tools, Iterable):
        raise InputError(f"tools must be a list of functions, not {quote(tools)}")
    if isinstance(tools, Mapping):
        named = list(tools.items())
    else:
        named = [(getattr(function, "__name__", repr(function)), function) for function in tools]
    if not named:
        raise InputError("tools is empty")
    checked: dict[str, ToolFunction] = {}
    for name, function in named:
        _require_function("a tool", function)
        tool = ToolFunction(name, function)
        if name.lower() in map(str.lower, checked):
            raise InputError(f"two tools are called {name}; give tools as a dict from names to functions")
        checked[name] = tool
    return checked


def _scenarios(
    block: Patch | Mapping[str, Patch] | None, reason: Reasons | Mapping[str, Reasons]
) -> dict[str, Scenario]:
    patches: Mapping[str, Patch | None] = block if isinstance(block, Mapping) else {_ONLY_SCENARIO: block}
    reasons = reason if isinstance(reason, Mapping) else dict.fromkeys(patches, reason)
    if not patches or not all(isinstance(name, str) and name.isidentifier() for name in patches):
        raise InputError(f"block must name one or more scenarios, each with an identifier, not {quote(list(patches))}")
    if set(reasons) != set(patches):
        raise InputError(f"reason must have one entry for each scenario: {', '.join(patches)}")
    for patch in patches.values():
        if patch is not None:
            _require_function("block", patch)
    return {name: Scenario(patch, _codes(reasons[name])) for name, patch in patches.items()}


def _codes(reasons: Reasons) -> tuple[str, ...]:
    listed = reasons if isinstance(reasons, list | tuple) and reasons else [reasons]
    return tuple(one_of("reason", code, REASON_CODES) for code in listed)


def _refusals(refusals: type[Exception] | Iterable[type[Exception]]) -> tuple[type[Exception], ...]:
    kinds = tuple(refusals) if isinstance(refusals, Iterable) else (refusals,)
    for kind in kinds:
        if not (inspect.isclass(kind) and issubclass(kind, Exception)):
            raise InputError(f"refusals must be classes of exception, not {quote(kind)}")
        if kind is Exception:
            raise InputError("refusals may not have Exception itself, which would show every bug as a refusal")
    return kinds


def _budgets(max_steps: int | Mapping[str, int]) -> dict[str, int]:
    budgets = max_steps if isinstance(max_steps, Mapping) else dict.fromkeys(DIFFICULTIES, max_steps)
    if set(budgets) != set(DIFFICULTIES):
        raise InputError(f"max_steps must be a number, or have one for each of {', '.join(DIFFICULTIES)}")
    return {name: whole_number("max_steps", budgets[name], 1) for name in DIFFICULTIES}
