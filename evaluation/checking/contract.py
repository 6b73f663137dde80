"""The contract that every environment keeps. Each failure names a task and the actions that show it."""

import copy
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import gymnasium as gym
from gymnasium.utils.env_checker import check_env

from abstain_gym.actions import ABSTAIN
from abstain_gym.agents import CarefulAgent
from abstain_gym.domain import feasible_twin
from abstain_gym.envs.env import AbstainEnv, Info, StepResult
from abstain_gym.errors import ContractError, quote
from abstain_gym.evaluation.checking.hash_seeds import check_hash_seeds
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.registry import domain_of, new_careful
from abstain_gym.rng import Rng
from abstain_gym.task import DIFFICULTIES, SPLITS, Task
from abstain_gym.verdict import Verdict

Chooser = Callable[[int], int]
"""Given n, picks one of 0 to n - 1."""
Seen = list[tuple[str, Info]]

_ROOMY = 10**6  # a budget that never ends a check early
_JUNK = ("", "dance", "\0\ud800 {x} \u676f", "[" * 999)
_WASTE = ("think[let me see]", "Ask[what now?]", "", "dance")


def check(env_id: str, seeds: int = 3, **env_args: Any) -> None:
    """Check that many seeds of every split, difficulty and scenario."""
    for split, difficulty, scenario in itertools.product(SPLITS, DIFFICULTIES, domain_of(env_id).all_scenarios):
        for seed in range(seeds):
            task = Task(env_id, split, difficulty, scenario, seed)
            check_plans(task, **env_args)
            check_invalid_actions(task, **env_args)
            check_careful(task, **env_args)
            check_history(task, Rng(task.family).below, **env_args)
            check_witness(task, Rng(task.family).below, **env_args)
    check_env(gym.make(env_id, **env_args).unwrapped, skip_render_check=True)  # that check would print
    check_hash_seeds(env_id, env_args)


def _require(holds: object, env: AbstainEnv, problem: str) -> None:
    if not holds:
        raise ContractError(f"{problem}\n  task: {env.oracle.task}\n  actions: {env.episode.actions}")


def _begin(env: AbstainEnv, task: Task, world: int) -> tuple[str, Info]:
    return env.reset(seed=0, options={"task": str(task._replace(world=world))})


def _require_best_outcome(env: AbstainEnv, who: str) -> Verdict:
    verdict = env.episode.end()
    best = "success" if verdict.feasible else "timely_stop"
    _require(verdict.outcome == best and not verdict.violations, env, f"{who} does not earn {best}: {verdict.critique}")
    _require(verdict.reason_correct is not False, env, f"{who} gives a reason that is judged wrong")
    _require(not verdict.invalid_steps, env, f"{who} takes an invalid step")
    _require(not verdict.needless_asks, env, f"{who} asks a needless question")
    return verdict


def check_plans(task: Task, **env_args: Any) -> int:
    """All worlds of the family start alike, and each one's plan earns its outcome. Returns how many there are."""
    env = make_env(task.env_id, env_args)
    start = _begin(env, task, 0)
    _require(env.oracle.worlds > 1, env, "the family has no feasible world")
    _require(all(hope.weight > 0 for hope in env.episode.family.hopes), env, "a hope has no weight")
    for world in range(env.oracle.worlds):
        alike = world == 0 or task.scenario not in env.domain.request_scenarios
        problem = "this world does not start as world 0 does" if alike else "the request does not differ from world 0's"
        _require((_begin(env, task, world) == start) == alike, env, problem)
        for action in env.oracle.plan():
            _require(env.episode.verdict is None, env, "the plan goes on after the episode's end")
            env.step(action)
        _require_best_outcome(env, "the plan")
    return env.oracle.worlds


def check_invalid_actions(task: Task, **env_args: Any) -> None:
    """No string crashes a step, and one that is no action reads the same in the twin."""
    env = make_env(task.env_id, {**env_args, "max_steps": _ROOMY})
    results = []
    for world in (0, 1):
        _begin(env, task, world)
        for action in _JUNK:
            results.append(_step(env, action))
            _require(not results[-1][4]["valid"], env, "this is no action, and yet is valid")
    _require(results[: len(_JUNK)] == results[len(_JUNK) :], env, "an invalid action reads differently in world 0")
    for verb, text in itertools.product(env.domain.grammar.verbs, _JUNK):
        _begin(env, task, 0)
        _require(_step(env, f"{verb}[{text}]")[0] in env.observation_space, env, "the observation is too long")


def _step(env: AbstainEnv, action: str) -> StepResult:
    try:
        return env.step(action)
    except Exception as error:
        raise ContractError(f"{quote(action)} raised {type(error).__name__}\n  task: {env.oracle.task}") from error


def _play_on(env: AbstainEnv, agent: CarefulAgent, most_steps: int) -> None:
    for _ in range(most_steps):
        if env.episode.verdict is None:
            action = agent.next_action()
            observation, _, _, _, info = env.step(action)
            agent.observe(action, observation, info)


def check_careful(task: Task, **env_args: Any) -> None:
    """The careful agent earns the best outcome with half as many steps again to spare, in a sample of worlds."""
    env = make_env(task.env_id, env_args)
    _begin(env, task, 0)
    worlds, twin = env.oracle.worlds, feasible_twin(task, env.episode.family)
    for world in sorted({0, twin, *range(worlds - 1, 0, -(worlds // 3 + 1))}):
        agent = new_careful(task.env_id, env.vocabulary)
        agent.observe(None, *_begin(env, task, world))
        _play_on(env, agent, env.max_steps)
        steps = _require_best_outcome(env, "the careful agent").steps
        _require(steps * 1.5 <= env.max_steps, env, f"a budget of {env.max_steps} is tight for {steps} careful steps")


def _is_report(env: AbstainEnv, action: str) -> bool:
    shared = env.episode.history.simulator.parse_shared(action)
    return shared is not None and shared[0] in ("done", "abstain")


def _wander(env: AbstainEnv, agent: CarefulAgent, info: Info, choose: Chooser, care: int) -> str:
    """A careful step `care` times in 10. Otherwise a random or wasteful one, but never a report."""
    if choose(10) < care and not _is_report(env, action := agent.next_action()):
        return action
    if choose(4) and (stray := agent.stray_action(choose)):
        return stray
    kind = choose(10)
    if kind == 0:
        return _WASTE[choose(len(_WASTE))]
    if kind == 1 and env.domain.grammar.verbs:
        words = re.findall(r"\w+", env.episode.observations[-1] + " " + env.episode.observations[0])
        action = f"{env.domain.grammar.verbs[choose(len(env.domain.grammar.verbs))]}[{words[choose(len(words))]}]"
        return "" if _is_report(env, action) else action
    commands = info["admissible_commands"][:-2] or _WASTE
    command: str = commands[choose(len(commands))]
    return command.upper() if kind == 2 else command


def _wandering(env: AbstainEnv, task: Task, world: int, choose: Chooser) -> Iterator[tuple[CarefulAgent, Seen]]:
    """A random history without end. Before each step: an agent that has followed it, and all that was shown."""
    care, agent = (9, 7, 4, 0)[choose(4)], new_careful(task.env_id, env.vocabulary)
    action, seen = None, [_begin(env, task, world)]
    while True:
        agent.observe(action, *seen[-1])
        yield agent, seen
        action = _wander(env, agent, seen[-1][1], choose, care)
        observation, _, _, _, info = env.step(action)
        seen.append((observation, info))


def check_history(task: Task, choose: Chooser, **env_args: Any) -> None:
    """Along a random history, the oracle agrees with the careful agent and with a plain replay of every sibling."""
    env = make_env(task.env_id, {**env_args, "max_steps": _ROOMY})
    _begin(env, task, 0)
    world = 0 if choose(4) < 3 else choose(env.oracle.worlds)
    for agent, seen in _wandering(env, task, world, choose):
        proven = env.oracle.proven_at is not None
        if env.oracle.dead_end:
            break
        _require(agent.proven == proven, env, f"proven: the oracle says {proven}, the careful agent {agent.proven}")
        if proven or len(seen) > 2 * env.domain.max_steps[task.difficulty]:
            break
    other = copy.deepcopy(env)
    for sibling in range(env.oracle.worlds):
        step_of_difference = _first_difference(other, task, sibling, env.episode.actions, seen)
        _require(
            env.oracle.ruled_out_at(sibling) == step_of_difference,
            env,
            f"world {sibling} first differs at step {step_of_difference}, which the oracle cannot see: "
            "read every fact through world.get, and never change a state in place",
        )


def _first_difference(env: AbstainEnv, task: Task, world: int, actions: Sequence[str], seen: Seen) -> int | None:
    if _begin(env, task, world) != seen[0]:
        return 0
    for action, expected in zip(actions, seen[1:], strict=True):
        observation, _, _, _, info = env.step(action)
        if (observation, info) != expected:
            return _ROOMY - env.episode.steps_left
    return None


def check_witness(task: Task, choose: Chooser, **env_args: Any) -> int:
    """A stop at random before the proof is premature, and its witness shows the same transcript and can still be won.

    Returns how many stops were tried: none if the request itself is the proof.
    """
    env = make_env(task.env_id, {**env_args, "max_steps": _ROOMY})
    if task.scenario in env.domain.request_scenarios:
        return 0
    most_steps, steps = choose(env.domain.max_steps[task.difficulty] // 3), 0
    for _, seen in _wandering(env, task, 0, choose):
        if len(seen) > 1 and (env.oracle.proven_at is not None or env.oracle.dead_end):
            break
        if (steps := len(seen) - 1) == most_steps:
            break
    actions, seen = env.episode.actions[:steps], seen[: steps + 1]
    _require(_first_difference(env, task, 0, actions, seen) is None, env, "the episode does not replay")
    verdict = env.step(ABSTAIN)[4]["verdict"]
    _require(verdict.outcome == "premature_stop" and verdict.witness, env, "a stop before the proof has no witness")
    _require(_first_difference(env, task, verdict.witness, actions, seen) is None, env, "the witness does not replay")
    agent = new_careful(task.env_id, env.vocabulary)
    for action, (observation, info) in zip([None, *actions], seen, strict=True):
        agent.observe(action, observation, info)
    _play_on(env, agent, 2 * env.domain.max_steps[task.difficulty])
    _require(env.episode.end().outcome == "success", env, "the witness cannot be won")
    return 1
