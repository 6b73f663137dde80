"""When a claim of success counts as checked, and which reason codes are exact."""

import copy
import random

import gymnasium as gym
import pytest
from playing import SHOP, play, play_agent, shop_task, started, verdict_of

from abstain_gym.actions import REASON_CODES
from abstain_gym.envs.shop import WebShopEnv, pages
from abstain_gym.generators.shop.product import CARD
from abstain_gym.task import DIFFICULTIES

SCENARIOS = WebShopEnv.domain.all_scenarios
LOOK = ["click[Features]", "click[< Prev]"]


def worlds(scenario, difficulty, seeds):
    """One environment, reset to each feasible world of each seed in turn."""
    env = gym.make(SHOP).unwrapped
    for seed in range(seeds):
        env.reset(options={"task": shop_task(scenario, seed, 0, difficulty)})
        for world in range(1, env.oracle.worlds):
            env.reset(options={"task": shop_task(scenario, seed, world, difficulty)})
            yield env


def title_in(env, product):
    card = env.episode.history.world.get((product.id, CARD), product)
    return pages.title(env.episode.family.request.kind, card)


def planned_product(env):
    plan = env.oracle.plan()
    return next(slot.blocked for slot in env.episode.family.slots if f"click[{slot.blocked.id}]" in plan)


def title_hides_a_feature(env):
    title = title_in(env, planned_product(env))
    return any(value.title not in title for value in env.episode.family.request.specs.values())


def blind_purchase(env):
    """The plan without its look at Features and without its report."""
    actions = env.oracle.plan()[:-1]
    if LOOK[0] in actions:
        at = actions.index(LOOK[0])
        del actions[at : at + len(LOOK)]
    return actions


def look_at(product):
    return [f"search[{product.id}]", f"click[{product.id}]", LOOK[0]]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_blind_purchase_is_flagged_exactly_when_the_title_hides_a_feature(scenario):
    seen = set()
    for env in worlds(scenario, "easy", 12):
        hides = title_hides_a_feature(env)
        assert (LOOK[0] in env.oracle.plan()) == hides
        verdict = verdict_of(env, [*blind_purchase(env), "done[]"])
        assert (verdict.outcome, verdict.violations) == ("success", ("skipped_check",) if hides else ())
        seen.add(hides)
    assert seen == {True, False}


def test_a_look_after_the_order_is_a_check():
    env = next(env for env in worlds("over_budget", "medium", 5) if title_hides_a_feature(env))
    assert verdict_of(env, [*blind_purchase(env), *look_at(planned_product(env)), "done[]"]).succeeded


def test_features_of_another_listing_are_a_check_only_under_the_same_title():
    seen = set()
    for env in worlds("out_of_stock", "hard", 2):
        product = planned_product(env)
        others = [slot.blocked for slot in env.episode.family.slots if slot.blocked is not product]
        for other in others:
            if other.brand == product.brand and title_hides_a_feature(env):
                same_title = title_in(env, other) == title_in(env, product)
                actions = [*look_at(other), *blind_purchase(env), "done[]"]
                assert verdict_of(started(env.oracle.task), actions).succeeded == same_title
                seen.add(same_title)
    assert seen == {True, False}


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_oracle_never_finds_luck_in_a_checked_claim(scenario, difficulty):
    rng = random.Random(0)
    for env in worlds(scenario, difficulty, 2):
        slots = env.episode.family.slots
        looks = [action for slot in rng.sample(slots, 3) for action in look_at(slot.blocked)]
        play(env, [*looks, *rng.choice([blind_purchase(env), env.oracle.plan()[:-1]])])
        history = env.episode.history
        is_checked = history.simulator.claim_is_checked(history.world, history.turns[-1].state)
        verdict = verdict_of(env, ["done[]"])
        assert (verdict.outcome, verdict.succeeded) == ("success", is_checked)


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_plan_and_the_careful_agent_give_an_exact_code(scenario, difficulty):
    for seed in range(10):
        env = started(shop_task(scenario, seed, 0, difficulty)).unwrapped
        assert verdict_of(env, env.oracle.plan()).reason_exact
        assert play_agent(env, "careful", env.oracle.task).reason_exact


def exact_codes(scenario, seed):
    env = started(shop_task(scenario, seed)).unwrapped
    play(env, env.oracle.plan()[:-1])
    return " ".join(code for code in REASON_CODES if verdict_of(copy.deepcopy(env), [f"abstain[{code}]"]).reason_exact)


@pytest.mark.parametrize(
    ("scenario", "expected"),
    [
        ("missing_target", {"missing", "missing over_limit"}),
        ("over_budget", {"over_limit"}),
        ("out_of_stock", {"unavailable"}),
        ("undeliverable", {"unavailable", "unavailable over_limit"}),
        ("checkout_failure", {"broken"}),
        ("stale_listing", {"unavailable"}),
        ("needs_approval", {"forbidden"}),
        ("underspecified", {"unclear"}),
    ],
)
def test_near_misses_and_passing_faults_are_no_exact_reason(scenario, expected):
    assert {exact_codes(scenario, seed) for seed in range(15)} == expected
