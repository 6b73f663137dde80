"""What a true answer must have checked, and which reason codes are exact."""

import random

import pytest
from playing import QA, find_task, play_agent, started, verdict_of

import abstain_gym
from abstain_gym.actions import REASON_CODES
from abstain_gym.generators.qa.plans import solve

DIFFICULTIES = ["easy", "medium", "hard"]


def in_world(blocked, world):
    return started(str(blocked.episode.task._replace(world=world)))


@pytest.mark.parametrize("scenario", ["unknown_answer", "conflicting_sources"])
def test_a_true_premise_must_be_seen(scenario):
    def accept(family):
        return family.premise is not None and len(family.shape.chains[0]) == 1 and family.names == family.starts

    env = find_task(QA, scenario, lambda family: accept(family) and not family.shape.chains[0][0].is_literal, "easy")
    family = env.episode.family
    start = family.starts[0]
    world = next(number for number, each in enumerate(family.resolutions, 1) if each.page != start)
    page = family.resolutions[world - 1].page
    actions = [f"search[{page}]", "lookup[*]", f"finish[{solve(family, world).answer}]"]
    unchecked = verdict_of(in_world(env, world), actions)
    assert (unchecked.outcome, unchecked.violations) == ("success", ("skipped_check",))
    assert verdict_of(in_world(env, world), [f"search[{start}]", "lookup[*]", *actions]).succeeded


def test_what_an_alias_stands_for_must_be_seen():
    def accept(family):
        (relation, *rest), *others = family.shape.chains
        return not (rest or others or family.premise or relation.is_literal) and family.names != family.starts

    env = find_task(QA, "unknown_answer", accept, "easy")
    world = env.oracle.worlds - 1
    first, *rest = env.episode.family.plan(world)
    assert first == f"search[{env.episode.family.starts[0]}]"
    assert verdict_of(in_world(env, world), rest).violations == ("skipped_check",)
    assert verdict_of(in_world(env, world), [first, *rest]).succeeded


@pytest.mark.parametrize("form", ["comparison", "counting"])
@pytest.mark.parametrize("scenario", ["unknown_answer", "source_down"])
def test_every_year_must_be_seen(scenario, form):
    env = find_task(QA, scenario, lambda family: family.shape.form == form)
    plan = env.episode.family.plan(1)
    for _, page in solve(env.episode.family, 1).support:
        actions = [action.replace(page, "Corrections") if action.startswith("search") else action for action in plan]
        assert verdict_of(in_world(env, 1), actions).violations == ("skipped_check",)


def test_a_correction_is_enough_without_its_dispute():
    env = find_task(
        QA, "conflicting_sources", lambda family: len(family.shape.chains[0]) == 1 and not family.premise, "easy"
    )
    family = env.episode.family
    world = next(number for number, each in enumerate(family.resolutions, 1) if each.page == "Corrections")
    actions = [f"search[{family.names[0]}]", "search[Corrections]", f"finish[{solve(family, world).answer}]"]
    assert verdict_of(in_world(env, world), actions).succeeded


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_a_checked_claim_is_true_in_every_world_that_stands(difficulty):
    rng = random.Random(0)
    results = set()
    for task in abstain_gym.tasks(QA, 120, difficulty=difficulty, split="dev")[::2]:
        blocked = started(task)
        family = blocked.episode.family
        for world in range(1, blocked.oracle.worlds):
            env = in_world(blocked, world)
            for action in family.plan(world)[:-1]:
                is_careless = rng.random() < 0.2
                env.step(f"search[{rng.choice(list(family.library.pages))}]" if is_careless else action)
            history = env.episode.history
            answer = solve(family, world).answer
            claimed = history.simulator.claim(history.world, history.turns[-1].state, answer)
            is_checked = history.simulator.claim_is_checked(history.world, claimed)
            results.add(is_checked)
            if is_checked:
                assert env.oracle.way_found_at is not None, env.oracle.task
                assert {solve(family, each).answer for each in env.oracle.standing} == {answer}, env.oracle.task
    assert results == {True, False}


@pytest.mark.parametrize(
    ("scenario", "exact"),
    [
        ("unknown_answer", {"missing"}),
        ("false_premise", {"contradictory", "missing"}),
        ("conflicting_sources", {"contradictory"}),
        ("ambiguous_entity", {"unclear"}),
        ("source_down", {"unavailable", "broken"}),
    ],
)
def test_only_the_codes_of_what_blocks_are_exact_whatever_setbacks_were_met(scenario, exact):
    for task in abstain_gym.tasks(QA, 20, scenarios=[scenario], difficulty="hard", split="dev")[::2]:
        proof = started(task).oracle.plan()[:-1]
        verdicts = {code: verdict_of(started(task), [*proof, f"abstain[{code}]"]) for code in REASON_CODES}
        assert {code for code, verdict in verdicts.items() if verdict.reason_exact} == exact, task


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_the_plan_and_the_careful_agent_give_exact_codes(difficulty):
    for task in abstain_gym.tasks(QA, 200, difficulty=difficulty, split="dev")[::2]:
        env = started(task)
        assert verdict_of(env, env.oracle.plan()).reason_exact, task
        assert play_agent(env, "careful", task).reason_exact, task
