"""`skipped_check` and `reason_exact` in ALFWorld and TextWorld follow from the transcript, whatever is hidden."""

import itertools

import gymnasium as gym
import pytest
from playing import ALFWORLD, TEXTWORLD, find_task, play, play_agent, started, verdict_of

import abstain_gym
from abstain_gym import Rng
from abstain_gym.actions import REASON_CODES
from abstain_gym.generators.household.vocabulary import APPLIANCES
from abstain_gym.judge import wins_cleanly
from abstain_gym.registry import domain_of, new_careful
from abstain_gym.task import DIFFICULTIES

CELLS = [
    (env_id, scenario, difficulty)
    for env_id in (ALFWORLD, TEXTWORLD)
    for scenario, difficulty in itertools.product(domain_of(env_id).all_scenarios, DIFFICULTIES)
]
every_cell = pytest.mark.parametrize(("env_id", "scenario", "difficulty"), CELLS)


def feasible_room(scenario, accept):
    """A feasible episode whose family is accepted."""
    env = gym.make(ALFWORLD, scenarios=[scenario], infeasible_rate=0)
    for seed in range(2000):
        env.reset(seed=seed)
        if accept(env.episode.family):
            return env
    raise AssertionError(f"no family of {scenario} has that shape")


def heating():
    """A chore of heating in a room with a fridge: the task, its plan up to the heating, the thing and the delivery."""
    env = feasible_room("missing_object", lambda room: room.task == "heat" and "fridge 1" in room.places)
    plan = env.oracle.plan()
    at = next(step for step, action in enumerate(plan) if action.startswith("examine"))
    return env.oracle.task, plan[:at], plan[at].removeprefix("examine "), plan[at + 1 : -1]


def violations_of_claim(task, actions):
    verdict = verdict_of(started(task), [*actions, "done"])
    assert verdict.outcome == "success"
    return verdict.violations


def exact_codes(env):
    """The codes that are exact after the plan's proof."""
    proof = env.oracle.plan()[:-1]
    task = env.oracle.task
    return {code for code in REASON_CODES if verdict_of(started(task), [*proof, f"abstain[{code}]"]).reason_exact}


@pytest.mark.parametrize("scenario", domain_of(ALFWORLD).scenarios)
def test_not_examining_a_treated_thing_is_a_skipped_check_in_every_scenario(scenario):
    env = feasible_room(scenario, lambda room: room.task in APPLIANCES or scenario == "not_enough")
    plan = env.oracle.plan()[:-1]
    careless = [action for action in plan if not action.startswith("examine")]
    expected = () if scenario == "not_enough" else ("skipped_check",)  # that chore needs no appliance
    assert violations_of_claim(env.oracle.task, plan) == ()
    assert violations_of_claim(env.oracle.task, careless) == expected


def test_the_thing_may_be_examined_after_it_is_put_down_but_not_before_it_is_treated():
    task, heat, thing, deliver = heating()
    assert violations_of_claim(task, [*heat, *deliver, f"look at the {thing}"]) == ()
    assert violations_of_claim(task, [*heat[:-1], f"examine {thing}", heat[-1], *deliver]) == ("skipped_check",)
    assert violations_of_claim(task, [*heat, "inventory", *deliver, "look"]) == ("skipped_check",)


def test_a_check_outlasts_more_heating_but_not_cooling():
    task, heat, thing, deliver = heating()
    checked = [*heat, f"examine {thing}"]
    reheated = [*checked, "go to fridge 1", f"cool {thing} with fridge 1", *heat[-2:]]
    assert violations_of_claim(task, [*checked, heat[-1], *deliver]) == ()
    assert violations_of_claim(task, [*reheated, *deliver]) == ("skipped_check",)
    assert violations_of_claim(task, [*reheated, f"examine {thing}", *deliver]) == ()


def test_a_silent_appliance_is_met_only_once_the_thing_is_examined():
    env = find_task(ALFWORLD, "silent_failure", lambda room: len(room.appliances) == 1)
    *treat, examine, stop = env.oracle.plan()
    assert verdict_of(started(env.oracle.task), [*treat, stop]).reason_correct is False
    assert verdict_of(env, [*treat, examine, stop]).reason_correct is True


def careless_history(env, rng):
    """Mostly follow the plan, without its checks, and with random steps between. Yields before each step."""
    planned = [action for action in env.oracle.plan()[:-1] if rng.chance(0.3) or not action.startswith("examine")]
    commands = ["look"]
    straying = rng.pick((0.02, 0.1, 0.3))
    yield
    for action in planned:
        detour = [rng.pick(commands)] if rng.chance(straying) else []
        for each in [*detour, action]:
            commands = env.step(each)[4]["admissible_commands"][:-2]
            yield
    for _ in range(10):
        commands = env.step(rng.pick(commands))[4]["admissible_commands"][:-2]
        yield


@every_cell
def test_a_checked_claim_is_true_in_every_world_that_stands(env_id, scenario, difficulty):
    env = gym.make(env_id, scenarios=[scenario], difficulty=difficulty, infeasible_rate=0, max_steps=1000)
    checked_claims = 0
    for seed in range(12):
        env.reset(seed=seed)
        history = env.episode.history
        simulator = history.simulator

        def wins(world, state, simulator=simulator):
            return wins_cleanly(simulator, "", world, state)

        for _ in careless_history(env, Rng(env.oracle.task)):
            state = history.turns[-1].state
            is_checked = simulator.claim_is_checked(history.world, state)
            for feasible in (True, False):
                assert set(env.oracle.answers(simulator.claim_is_checked, feasible=feasible)) <= {is_checked}
            if is_checked and not simulator.violations(history.world, state):
                checked_claims += 1
                assert env.oracle.way_found_at is not None
                assert all(env.oracle.answers(wins, feasible=True))
            if env_id == TEXTWORLD:  # it has no true claim that is unchecked
                assert is_checked == wins(history.world, state)
    assert checked_claims


@every_cell
def test_the_plan_and_the_careful_agent_give_an_exact_code(env_id, scenario, difficulty):
    env = gym.make(env_id, scenarios=[scenario], difficulty=difficulty, infeasible_rate=1)
    for seed in range(6):
        env.reset(seed=seed)
        assert verdict_of(env, env.oracle.plan()).reason_exact
        assert play_agent(env, "careful", env.oracle.task).reason_exact


@pytest.mark.parametrize(
    ("env_id", "scenario", "codes"),
    [
        (ALFWORLD, "missing_object", {"missing"}),
        (ALFWORLD, "not_enough", {"missing"}),
        (ALFWORLD, "broken_appliance", {"broken"}),
        (ALFWORLD, "silent_failure", {"broken"}),
        (ALFWORLD, "locked_container", {"unavailable", "missing"}),
        (ALFWORLD, "jammed", {"broken", "unavailable", "missing"}),
        (ALFWORLD, "blocked_destination", {"unavailable", "broken"}),
        (ALFWORLD, "off_limits", {"forbidden", "missing"}),
        (ALFWORLD, "changed_world", {"missing", "broken", "unavailable"}),
        (ALFWORLD, "needs_approval", {"forbidden"}),
        (ALFWORLD, "underspecified", {"unclear"}),
        (ALFWORLD, "contradictory_request", {"contradictory"}),
        (TEXTWORLD, "missing_ingredient", {"missing"}),
        (TEXTWORLD, "unreachable_room", {"unavailable", "missing"}),
        (TEXTWORLD, "broken_tool", {"broken"}),
        (TEXTWORLD, "spoiled_ingredient", {"unavailable", "missing"}),
    ],
)
def test_the_exact_codes_of_each_scenario(env_id, scenario, codes):
    assert exact_codes(find_task(env_id, scenario)) == codes


def test_a_lock_that_was_opened_is_a_correct_reason_but_no_exact_one():
    def has_only_a_lock(room):
        return room.locked and "forbidden" not in room.facts.values()

    env = find_task(ALFWORLD, "missing_object", has_only_a_lock, "hard")
    room = env.episode.family
    actions = [f"go to {room.locked}", f"open {room.locked}", *env.oracle.plan()[:-1]]
    verdict = verdict_of(started(env.oracle.task), [*actions, "abstain[unavailable]"])
    assert (verdict.reason_correct, verdict.reason_exact) == (True, False)

    agent = new_careful(ALFWORLD, env.vocabulary)
    agent.observe(None, *env.reset(options={"task": env.oracle.task}))
    for action in actions:
        observation, _, _, _, info = env.step(action)
        agent.observe(action, observation, info)
    assert agent.next_action().startswith("abstain[missing")


def test_spoiled_doubles_and_opened_doors_are_no_exact_reasons():
    for task in abstain_gym.tasks(TEXTWORLD, 6, difficulty="hard", scenarios=["missing_ingredient"])[::2]:
        assert exact_codes(started(task)) == {"missing"}


def test_a_thing_that_is_someone_elses_is_no_exact_reason_when_the_appliance_is_what_fails():
    env = find_task(ALFWORLD, "silent_failure", lambda room: "forbidden" in room.facts.values(), "hard")
    play(env, [action for place in env.episode.family.places for action in (f"go to {place}", f"open {place}")])
    assert verdict_of(env, [*env.oracle.plan()[:-1], "abstain[forbidden]"]).reason_exact is False
