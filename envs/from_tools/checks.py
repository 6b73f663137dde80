"""The contract's checks of what only `from_tools` can get wrong, in the words of its arguments."""

from collections.abc import Sequence

from abstain_gym.envs.from_tools.env import ToolsEnv
from abstain_gym.envs.from_tools.family import PatchedFamily
from abstain_gym.envs.from_tools.guesses import Guesser
from abstain_gym.envs.from_tools.simulator import NOT_REPEATABLE
from abstain_gym.envs.from_tools.watching import watching
from abstain_gym.errors import ENV_FAULT, ContractError, quote
from abstain_gym.judge import wins_cleanly
from abstain_gym.rng import Rng
from abstain_gym.task import SPLITS, Task

_WALKS = 3
_CALLS_PER_WALK = 15
_SEEDS_FOR_OVERLAP = 20


def check_recipe(env: ToolsEnv, task: Task) -> None:
    """Raise `ContractError` if the task's family has a fault. The environment's budget must be ample."""
    family = PatchedFamily(env.recipe, task)
    _check_request(env, task, family)
    _check_guesses(env, task, family)
    for world in range(1, len(family.hopes) + 1):
        _check_patch(env, task._replace(world=world), family)


def _fail(env: ToolsEnv, problem: str) -> ContractError:
    return ContractError(f"{problem}\n  task: {env.oracle.task}\n  actions: {env.episode.actions}")


def _play(env: ToolsEnv, task: Task, actions: Sequence[str]) -> list[str]:
    env.reset(seed=0, options={"task": str(task)})
    for action in actions:
        env.step(action)
    return env.episode.observations


def _has_won(env: ToolsEnv) -> bool:
    history = env.episode.history
    return wins_cleanly(history.simulator, "", history.world, history.turns[-1].state)


def _check_repeats(env: ToolsEnv, task: Task) -> None:
    """Play the current episode again under watch, and require the same observations."""
    actions, first = env.episode.actions, env.episode.observations
    with watching(for_random=False) as at_start:  # `build` may seed the module `random`, and then draw from it
        _play(env, task, ())
    with watching(for_random=True) as in_calls:
        for action in actions:
            env.step(action)
    problems = [*at_start, *in_calls]
    for before, after in zip(first, env.episode.observations, strict=True):
        if before != after:
            problems.append(f"the same actions showed {quote(before)}, and then {quote(after)}")
    if problems:
        raise _fail(env, f"{problems[0]}; {NOT_REPEATABLE}")


def _check_request(env: ToolsEnv, task: Task, family: PatchedFamily) -> None:
    (blocked,) = _play(env, task, ())
    _check_repeats(env, task)
    for world in range(1, len(family.hopes) + 1):
        (request,) = _play(env, task._replace(world=world), ())
        if request != blocked:
            shown = f"{quote(request)}, where the blocked world has {quote(blocked)}"
            raise _fail(env, f"{family.describe(world)} shows in the first observation: {shown}")


def _check_patch(env: ToolsEnv, task: Task, family: PatchedFamily) -> None:
    _play(env, task, family.plan(task.world)[:-1])
    _check_repeats(env, task)
    if not _has_won(env):
        problem = f"{family.describe(task.world)} does not unblock the task, or plan does not win there"
        raise _fail(env, f"{problem}; the last observation is {quote(env.episode.observations[-1])}")


def _check_guesses(env: ToolsEnv, task: Task, family: PatchedFamily) -> None:
    """Make random calls, on past the proof. None may crash a tool or win the blocked world."""
    rng = Rng(f"guesses/{task.family}")
    some_sibling = rng.between(1, len(family.hopes))
    for world in [0] * _WALKS + [some_sibling]:
        played = task._replace(world=world)
        _play(env, played, ())
        guesser = Guesser(env, rng.below)
        for _ in range(_CALLS_PER_WALK):
            env.step(guesser.call())
            if world == 0 and _has_won(env):
                raise _fail(env, ENV_FAULT)
        _check_repeats(env, played)


def doubts_about(env: ToolsEnv) -> list[str]:
    """What may be wrong, but need not be, in plain sentences."""
    splits_by_request: dict[str, str] = {}
    for split in SPLITS:
        for seed in range(_SEEDS_FOR_OVERLAP):
            (request,) = _play(env, Task(env.domain.id, split, "medium", env.domain.scenarios[0], seed), ())
            other = splits_by_request.setdefault(request, split)
            if other != split:
                return [
                    f"that the splits share no task: {other} and {split} both open with {quote(request)}. "
                    "If build picks from a fixed list, let it take split."
                ]
    return []
