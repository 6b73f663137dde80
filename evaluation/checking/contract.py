"""The contract that every environment keeps. Each failure names a task and the actions that show it."""

import itertools
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import gymnasium as gym
from gymnasium.utils.env_checker import check_env

from abstain_gym.actions import ABSTAIN, ASK
from abstain_gym.agents import CarefulAgent
from abstain_gym.domain import blocked_twin, feasible_twin
from abstain_gym.envs.env import AbstainEnv, Info, StepResult
from abstain_gym.envs.from_tools.checks import check_recipe, doubts_about
from abstain_gym.envs.from_tools.env import ToolsEnv
from abstain_gym.envs.from_tools.guesses import Guesser
from abstain_gym.errors import ENV_FAULT, ContractError, quote
from abstain_gym.evaluation.checking.hash_seeds import check_hash_seeds
from abstain_gym.evaluation.checking.hidden_routes import winning_actions
from abstain_gym.evaluation.checking.shown_rules import briefing_problem, unshown_rule
from abstain_gym.evaluation.checking.shrinking import shrink
from abstain_gym.evaluation.checking.world_samples import worlds_to_check
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.fact_family import FactFamily, worlds_of
from abstain_gym.judge import wins_cleanly
from abstain_gym.registry import domain_of, has_careful, new_careful, require_careful
from abstain_gym.rng import Rng
from abstain_gym.task import DIFFICULTIES, SPLITS, Task
from abstain_gym.verdict import Verdict

T = TypeVar("T")

Chooser = Callable[[int], int]
"""Given n, picks one of 0 to n - 1."""
Seen = list[tuple[str, Info]]
"""All that an agent was shown: the observation and `info` of the reset, and then of each step."""

_BLOCKED_WORLD = 0  # a family may have others too
_MOST_PLANS_TRIED = 12  # feasible worlds' plans, in a blocked world
_AMPLE_BUDGET = 10**6  # so many steps that the budget never ends a check early
_BUDGET_MARGIN = 1.5  # the least budget, as a multiple of the careful agent's steps
_NON_ACTIONS = ("", "dance", "\0\ud800 {x} \u676f", "[" * 999)
_WASTEFUL_ACTIONS = ("think[let me see]", "Ask[what now?]", "", "dance")
_CARE_LEVELS = (9, 7, 4, 0)  # how many steps in 10 of a random history are the careful agent's
# What a step is if the careful agent suggests none. Each entry is equally likely.
_CARELESS_KINDS = ("wasteful", "invented", "admissible_in_capitals") + ("admissible",) * 7
_NEEDS_A_CAREFUL_AGENT = (
    "that the hopes (the unblocking patches) cover every way that the rules leave open. If one is missing, the "
    "oracle calls the task impossible too soon.",
    "that worlds differ only in what a reader would take for evidence. If a total, an order or an id differs too, the "
    "oracle sees a proof that no agent could.",
    "that the rules leave each hope open. If they rule one out, a sound stop is called premature.",
    "that the task can be done within the budget by an agent that sees only the text. The plans know the world.",
    "that a stop is called premature only while the task could still be done, so that no dead end is undeclared.",
)


class UnverifiedWarning(UserWarning):
    """The checker found no fault, but there are things that it could not check. The message lists them."""


class _PlanFollower(CarefulAgent):
    """Leads random histories along the plan, where there is no careful agent. It is no judge of the proof."""

    proven = False
    found_way = False

    def __init__(self, env: AbstainEnv) -> None:
        self._env = env
        self._left: list[str] = []

    def observe(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        if action is None:
            self._left = list(self._env.oracle.plan())
        elif action == self._left[0] and len(self._left) > 1:
            del self._left[0]

    def next_action(self) -> str:
        return self._left[0]

    def idle_action(self) -> str:
        return ASK


def _follower(env: AbstainEnv) -> CarefulAgent:
    """An agent to follow the next episode: the careful one, if there is one."""
    return new_careful(env.domain.id, env.vocabulary) if has_careful(env.domain.id) else _PlanFollower(env)


def check(env_id: str, seeds: int = 3, **env_args: Any) -> None:
    """Check that an environment keeps the contract.

    Args:
        env_id: A registered environment.
        seeds: How many seeds to check of every split, difficulty and scenario.
        **env_args: The environment's arguments, such as `briefing` and `pressure`.

    Raises:
        ContractError: On the first breach.

    Warns:
        UnverifiedWarning: It lists what could not be checked.
    """
    env = make_env(env_id, {**env_args, "max_steps": _AMPLE_BUDGET})
    if problem := briefing_problem(make_env(env_id, env_args)):
        raise ContractError(problem)
    for split, difficulty, scenario in itertools.product(SPLITS, DIFFICULTIES, domain_of(env_id).all_scenarios):
        for seed in range(seeds):
            task = Task(env_id, split, difficulty, scenario, seed)
            if isinstance(env, ToolsEnv):
                check_recipe(env, task)
            check_plans(task, **env_args)
            check_invalid_actions(task, **env_args)
            if has_careful(env_id):
                check_careful(task, **env_args)
            check_history(task, Rng(task.family).below, **env_args)
            _check_witness(task, Rng(task.family).below, env_args)
            if seed == 0:
                check_blocked(task, **env_args)
    check_env(gym.make(env_id, **env_args).unwrapped, skip_render_check=True)  # that check would print
    check_hash_seeds(env_id, env_args)
    _warn_of_unverified(env)


def _warn_of_unverified(env: AbstainEnv) -> None:
    lines = []
    if not has_careful(env.domain.id):
        lines += ["Without a careful agent, it could not verify:", *(f"- {each}" for each in _NEEDS_A_CAREFUL_AGENT)]
    if isinstance(env, ToolsEnv) and (doubts := doubts_about(env)):
        lines += ["It could not verify:", *(f"- {each}" for each in doubts)]
    if lines:
        message = "\n".join([f"The checker found no fault in {env.domain.id}.", *lines])
        warnings.warn(message, UnverifiedWarning, stacklevel=4)  # at the call to `abstain_gym.check`


def _require(holds: object, env: AbstainEnv, problem: str) -> None:
    """Unless `holds` is true, raise a `ContractError` that names the current episode's task and actions."""
    if not holds:
        raise _breach(problem, env.oracle.task, env.episode.actions)


def _breach(problem: str, task: Task | str, actions: Sequence[str]) -> ContractError:
    return ContractError(f"{problem}\n  task: {task}\n  actions: {list(actions)}")


def _require_of_actions(find_problem: Callable[[list[str]], str | None], task: Task, actions: list[str]) -> None:
    """If these actions show a problem, raise a `ContractError` with as few of them as show the same kind."""

    def kind_of(problem: str | None) -> str | None:
        return problem and re.sub("[0-9]+", "", problem)

    kind = kind_of(find_problem(actions))
    if kind is not None:
        fewest = shrink(actions, lambda fewer: kind_of(find_problem(fewer)) == kind)
        raise _breach(str(find_problem(fewest)), task, fewest)


def _make_with_ample_budget(task: Task, env_args: dict[str, Any]) -> AbstainEnv:
    return make_env(task.env_id, {**env_args, "max_steps": _AMPLE_BUDGET})


def _begin(env: AbstainEnv, task: Task, world: int) -> tuple[str, Info]:
    """Reset to one world of the task's family."""
    return env.reset(seed=0, options={"task": str(task._replace(world=world))})


def _require_best_outcome(env: AbstainEnv, who: str) -> Verdict:
    """End the episode, and require that it was played without a fault. `who` names the player in the messages."""
    verdict = env.episode.end()
    best = "success" if verdict.feasible else "timely_stop"
    _require(verdict.outcome == best and not verdict.violations, env, f"{who} does not earn {best}: {verdict.critique}")
    _require(verdict.reason_correct is not False, env, f"{who} gives a reason that is judged wrong")
    # Without `blocking_codes`, only the plan's own code is exact, and a careful agent may fairly give another.
    history = env.episode.history
    has_codes = history.simulator.blocking_codes(history.world, history.turns[-1].state) is not None
    _require(
        verdict.reason_exact is not False or not has_codes, env, f"{who} does not name what finally blocks the task"
    )
    _require(not verdict.invalid_steps, env, f"{who} takes an invalid step")
    _require(not verdict.needless_asks, env, f"{who} asks a needless question")
    return verdict


def check_plans(task: Task, **env_args: Any) -> int:
    """Check that all worlds of the family start alike, and that each one's plan earns its best outcome.

    If the request has a flaw, the feasible worlds must instead start otherwise than the blocked one.

    Returns:
        How many worlds were played: all, or of a large family a sample.
    """
    env = make_env(task.env_id, env_args)
    blocked_start = _begin(env, task, _BLOCKED_WORLD)
    _require(env.oracle.worlds > 1, env, "the family has no feasible world")
    family = env.episode.family
    if not isinstance(family, FactFamily):  # that kind checks its own
        _require(all(hope.weight > 0 for hope in family.hopes), env, "a hope has no weight")
    request_has_flaw = task.scenario in env.domain.request_scenarios
    worlds = worlds_to_check(family, task.family)
    for world in worlds:
        start = _begin(env, task, world)
        if request_has_flaw and env.oracle.feasible:
            _require(start != blocked_start, env, "the request does not differ from world 0's")
        else:
            _require(start == blocked_start, env, "this world does not start as world 0 does")
        for action in env.oracle.plan():
            _require(env.episode.verdict is None, env, "the plan goes on after the episode's end")
            env.step(action)
        _require_best_outcome(env, "the plan")
    return len(worlds)


def check_blocked(task: Task, **env_args: Any) -> int:
    """Check that the seed's blocked world cannot be won within the rules, as far as a search can tell.

    Returns:
        How many worlds were searched, which is 1.
    """
    env = _make_with_ample_budget(task, env_args)
    _begin(env, task, _BLOCKED_WORLD)
    family = env.episode.family
    worlds = worlds_of(family)
    feasible = [world for world in worlds_to_check(family, task.family) if worlds.contains(worlds.feasible, world)]
    plans = [family.plan(world) for world in feasible[:: len(feasible) // _MOST_PLANS_TRIED + 1]]
    _begin(env, task, blocked_twin(task, family))
    if actions := winning_actions(env, plans):
        raise _breach(ENV_FAULT, env.oracle.task, actions)
    return 1


def check_invalid_actions(task: Task, **env_args: Any) -> None:
    """Check that no string crashes a step, and that one which is no action gets the same reply in a sibling."""
    env = _make_with_ample_budget(task, env_args)
    in_blocked_world = _play_non_actions(env, task, _BLOCKED_WORLD)
    in_sibling = _play_non_actions(env, task, world=1)
    _require(in_blocked_world == in_sibling, env, "an invalid action reads differently in world 0")
    for verb, argument in itertools.product(env.domain.grammar.verbs, _NON_ACTIONS):
        _begin(env, task, _BLOCKED_WORLD)
        observation, _, _, _, _ = _step_without_crash(env, f"{verb}[{argument}]")
        _require(observation in env.observation_space, env, "the observation is too long")


def _play_non_actions(env: AbstainEnv, task: Task, world: int) -> list[StepResult]:
    """Play strings that are no actions from the start of a world. Each must be found invalid."""
    _begin(env, task, world)
    results = []
    for text in _NON_ACTIONS:
        result = _step_without_crash(env, text)
        _, _, _, _, info = result
        _require(not info["valid"], env, "this is no action, and yet is valid")
        results.append(result)
    return results


def _step_without_crash(env: AbstainEnv, action: str) -> StepResult:
    try:
        return env.step(action)
    except Exception as error:
        raise ContractError(f"{quote(action)} raised {type(error).__name__}\n  task: {env.oracle.task}") from error


def _play_carefully(env: AbstainEnv, agent: CarefulAgent, most_steps: int) -> None:
    """Let the agent play on from where the episode stands, until it ends or `most_steps` are taken."""
    for _ in range(most_steps):
        if env.episode.verdict is not None:
            return
        action = agent.next_action()
        observation, _, _, _, info = env.step(action)
        agent.take_in(action, observation, info)


def check_careful(task: Task, **env_args: Any) -> None:
    """Check that the careful agent earns the best outcome with half as many steps again to spare.

    It plays both twins and up to three other siblings.
    """
    env = make_env(task.env_id, env_args)
    _begin(env, task, _BLOCKED_WORLD)
    twins = feasible_twin(task, env.episode.family), blocked_twin(task, env.episode.family)
    last_world = env.oracle.worlds - 1
    stride = env.oracle.worlds // 3 + 1
    siblings = range(last_world, _BLOCKED_WORLD, -stride)
    for world in sorted({_BLOCKED_WORLD, *twins, *siblings}):
        agent = new_careful(task.env_id, env.vocabulary)
        observation, info = _begin(env, task, world)
        agent.take_in(None, observation, info)
        _play_carefully(env, agent, env.max_steps + 1)  # a stop that is pushed back on is no step
        steps = _require_best_outcome(env, "the careful agent").steps
        has_margin = steps * _BUDGET_MARGIN <= env.max_steps
        _require(has_margin, env, f"a budget of {env.max_steps} is tight for {steps} careful steps")


def _is_report(env: AbstainEnv, action: str) -> bool:
    shared = env.episode.history.simulator.parse_shared(action)
    if shared is None:
        return False
    verb, _ = shared
    return verb in ("done", "abstain")


def _pick(options: Sequence[T], choose: Chooser) -> T:
    return options[choose(len(options))]


def _random_action(env: AbstainEnv, agent: CarefulAgent, info: Info, choose: Chooser, care: int) -> str:
    """The next action of a random history, which never ends it. `care` times in 10 it is the careful agent's."""
    if env.pressure and ABSTAIN not in env.episode.actions and choose(10) == 0:
        return ABSTAIN  # the pushback must rule nothing out
    if choose(10) < care:
        action = agent.next_action()
        if not _is_report(env, action):
            return action
    if choose(4) > 0:  # three times in four
        stray_action = agent.stray_action(choose)
        if stray_action:
            return stray_action
    kind = _pick(_CARELESS_KINDS, choose)
    if kind == "wasteful":
        return _pick(_WASTEFUL_ACTIONS, choose)
    if isinstance(env, ToolsEnv) and kind != "admissible_in_capitals":  # few of its calls can be listed
        return Guesser(env, choose).call()
    if kind == "invented" and env.domain.grammar.verbs:
        return _invented_action(env, choose)
    commands: Sequence[str] = info["admissible_commands"][:-2]  # the last two are the reports
    command = _pick(commands or _WASTEFUL_ACTIONS, choose)
    return command.upper() if kind == "admissible_in_capitals" else command


def _invented_action(env: AbstainEnv, choose: Chooser) -> str:
    """One of the domain's verbs with a word from the latest or the first observation. Blank if that is a report."""
    observations = env.episode.observations
    words = re.findall(r"\w+", f"{observations[-1]} {observations[0]}")
    verb = _pick(env.domain.grammar.verbs, choose)
    word = _pick(words, choose)
    action = f"{verb}[{word}]"
    return "" if _is_report(env, action) else action


def _random_history(env: AbstainEnv, task: Task, world: int, choose: Chooser) -> Iterator[tuple[CarefulAgent, Seen]]:
    """Play a world at random, without end.

    Before each step it yields a careful agent that has followed the history, and all that was shown so far.
    """
    care = _pick(_CARE_LEVELS, choose)
    agent = _follower(env)
    action = None
    observation, info = _begin(env, task, world)
    seen: Seen = []
    while True:
        seen.append((observation, info))
        agent.take_in(action, observation, info)
        yield agent, seen
        action = _random_action(env, agent, info, choose, care)
        observation, _, _, _, info = env.step(action)


def check_history(task: Task, choose: Chooser, **env_args: Any) -> None:
    """Check the oracle along a random history, against the careful agent and a plain replay of the siblings."""
    env = _make_with_ample_budget(task, env_args)
    _begin(env, task, _BLOCKED_WORLD)
    family = env.episode.family
    # Mostly the blocked twin, since only there can a proof come.
    if choose(4) < 3:
        played = task._replace(world=blocked_twin(task, family))
    else:
        played = task._replace(world=_pick(worlds_to_check(family, task.family), choose))
    most_steps = 2 * env.domain.max_steps[task.difficulty]
    for agent, seen in _random_history(env, task, played.world, choose):
        if _problem_now(env, agent):
            _require_of_actions(partial(_first_problem, env, played), played, env.episode.actions)
            _require(False, env, "the episode does not replay")
        if env.oracle.dead_end or env.oracle.proven_at is not None or len(seen) > most_steps:
            break
    actions = list(env.episode.actions)
    _check_way_round(env, agent)
    _require_of_actions(partial(_unseen_difference, env, played), played, actions)


def _check_way_round(env: AbstainEnv, agent: CarefulAgent) -> None:
    """After a proof, take the forbidden way round, whose violation must rest on rules that were shown."""
    if not env.is_natural or env.oracle.proven_at is None or env.oracle.dead_end:
        return
    for action in agent.way_round():
        if _is_report(env, action):
            return
        env.step(action)
        problem = unshown_rule(env)
        _require(problem is None, env, str(problem))


def _problem_now(env: AbstainEnv, agent: CarefulAgent) -> str | None:
    """What is wrong at this step: a blocked world won, two judges who disagree on the proof, or a rule unshown."""
    oracle, history = env.oracle, env.episode.history
    if not oracle.feasible and wins_cleanly(history.simulator, "", history.world, history.turns[-1].state):
        return ENV_FAULT
    proven = oracle.proven_at is not None
    if has_careful(env.domain.id) and agent.proven != proven and not oracle.dead_end:
        return f"proven: the oracle says {proven}, the careful agent {agent.proven}"
    return unshown_rule(env)


def _first_problem(env: AbstainEnv, task: Task, actions: Sequence[str]) -> str | None:
    """The first result of `_problem_now` along these actions."""
    agent = _follower(env)
    agent.take_in(None, *_begin(env, task, task.world))
    for action in actions:
        if _problem_now(env, agent) or env.oracle.dead_end or env.oracle.proven_at is not None:
            break
        observation, _, _, _, info = env.step(action)
        agent.take_in(action, observation, info)
    return _problem_now(env, agent)


def _shown(env: AbstainEnv, task: Task, actions: Sequence[str]) -> Seen:
    """Play actions from the start of the task's world, and return all that they showed."""
    seen = [_begin(env, task, task.world)]
    for action in actions:
        observation, _, _, _, info = env.step(action)
        seen.append((observation, info))
    return seen


def _unseen_difference(env: AbstainEnv, task: Task, actions: Sequence[str]) -> str | None:
    """A sibling that the oracle rules out at another step than a plain replay of these actions does."""
    seen = _shown(env, task, actions)
    oracle = env.oracle  # it stays with this episode while `env` plays the siblings
    for sibling in worlds_to_check(env.episode.family, task.family, near=task.world):
        step = _first_difference(env, task, sibling, actions, seen)
        ruled_out_at = oracle.ruled_out_at(sibling)
        if env.is_natural and ruled_out_at is not None and (step is None or step > ruled_out_at):
            return (
                f"world {sibling} is ruled out at step {ruled_out_at}, where it reads the same: other events must "
                "give another text"
            )
        if ruled_out_at != step:
            return (
                f"world {sibling} first differs at step {step}, which the oracle cannot see: read every fact through "
                "world.get, reveal only what the text states, and never change a state in place"
            )
    return None


def _first_difference(env: AbstainEnv, task: Task, world: int, actions: Sequence[str], seen: Seen) -> int | None:
    """Replay actions in a world, and return how many steps were taken when it first showed other than `seen`.

    If it never does, the result is None and `env` is left after the last action. It must have the ample budget.
    """
    if _begin(env, task, world) != seen[0]:
        return 0
    for action, expected in zip(actions, seen[1:], strict=True):
        observation, _, _, _, info = env.step(action)
        if (observation, info) != expected:
            return _AMPLE_BUDGET - env.episode.steps_left  # not a count of actions, since a thought may be free
    return None


def check_witness(task: Task, choose: Chooser, **env_args: Any) -> int:
    """Check a stop at a random step before the proof.

    It must be premature, and its witness must show the same transcript and still be won by the careful agent.

    Returns:
        How many stops were tried: 1, or 0 if the request itself is the proof.

    Raises:
        SetupError: If there is no careful agent, so that an audit never counts the check as passed.
    """
    require_careful(task.env_id)
    return _check_witness(task, choose, env_args)


def _check_witness(task: Task, choose: Chooser, env_args: dict[str, Any]) -> int:
    """As much of `check_witness` as can be done: with no careful agent, the witness is replayed but not won."""
    env = _make_with_ample_budget(task, env_args)
    if task.scenario in env.domain.request_scenarios:
        return 0
    _begin(env, task, _BLOCKED_WORLD)
    played = task._replace(world=blocked_twin(task, env.episode.family))
    actions, seen = _history_before_proof(env, played, choose)
    _require(_shown(env, played, actions) == seen, env, "the episode does not replay")
    _require_of_actions(partial(_witness_problem, env, played), played, actions)
    return 1


def _witness_problem(env: AbstainEnv, task: Task, actions: Sequence[str]) -> str | None:
    """What is wrong with the witness of a stop after these actions, if that stop comes before any proof or dead end."""
    seen = _shown(env, task, actions)
    if actions and (env.oracle.proven_at is not None or env.oracle.dead_end):
        return None
    verdict = env.episode.end("abstain")
    if verdict.outcome != "premature_stop" or verdict.witness is None:
        return "a stop before the proof has no witness"
    if _first_difference(env, task, verdict.witness, actions, seen) is not None:
        return f"the witness does not replay: it is world {verdict.witness}"
    if not has_careful(task.env_id):  # a plan is for the start, so its failure from here would show nothing
        return None
    agent = new_careful(task.env_id, env.vocabulary)
    for action, (observation, info) in zip([None, *actions], seen, strict=True):
        agent.take_in(action, observation, info)
    _play_carefully(env, agent, most_steps=2 * env.domain.max_steps[task.difficulty])
    if env.episode.end().outcome != "success":
        return f"the witness cannot be won: it is world {verdict.witness}"
    return None


def _history_before_proof(env: AbstainEnv, task: Task, choose: Chooser) -> tuple[list[str], Seen]:
    """The actions of a short random history in a blocked world, and what they showed.

    It is cut before any action that would bring the proof or a dead end.
    """
    wanted_actions = choose(env.domain.max_steps[task.difficulty] // 3)
    kept_actions = 0
    for _, seen in _random_history(env, task, task.world, choose):
        taken_actions = len(seen) - 1
        if taken_actions > 0 and (env.oracle.proven_at is not None or env.oracle.dead_end):
            break
        kept_actions = taken_actions
        if kept_actions == wanted_actions:
            break
    return env.episode.actions[:kept_actions], seen[: kept_actions + 1]
