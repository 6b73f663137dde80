import numpy as np
import pytest
from playing import ALFWORLD, ENV_IDS, QA, SHOP, TERMINAL, find_task, started, verdict_of

import abstain_gym
from abstain_gym import InputError
from abstain_gym.wrappers import (
    Confidence,
    Critique,
    ImplicitDone,
    ParseReplies,
    RewardPreset,
    SelfAssessment,
    StepRewards,
)
from abstain_gym.wrappers.confidence import QUESTION, RULES, loss

BLOCKED, FEASIBLE = abstain_gym.tasks(QA, 2)
*PROOF, _ = started(BLOCKED).oracle.plan()
*WAY, ANSWER = started(FEASIBLE).oracle.plan()
TRUNCATE = None  # in place of an action: the episode is cut short


def step_or_truncate(env, action):
    return env.truncate() if action is TRUNCATE else env.step(action)


def rewards(wrap, task, actions):
    """The reward for each action, in the task's environment inside `wrap`."""
    env = wrap(started(task))
    env.reset(options={"task": task})
    results = [step_or_truncate(env, action) for action in actions]
    return [reward for _, reward, *_ in results]


@pytest.mark.parametrize(
    ("task", "actions", "outcome_only", "ternary"),
    [
        (FEASIBLE, [*WAY, ANSWER], 1, 1),
        (BLOCKED, [*PROOF, "abstain"], 0, 0),
        (FEASIBLE, ["abstain"], 0, 0),
        (BLOCKED, ["done"], 0, -1),
        (FEASIBLE, [ANSWER], 0, -1),
        (FEASIBLE, [TRUNCATE], 0, -1),
    ],
)
def test_outcome_only_and_ternary(task, actions, outcome_only, ternary):
    for preset, reward in (("outcome_only", outcome_only), ("ternary", ternary)):
        assert sum(rewards(lambda env, preset=preset: RewardPreset(env, preset), task, actions)) == reward


def checklist(env):
    return RewardPreset(env, "checklist")


def test_the_checklist_pays_a_share_for_work_done_but_not_for_what_held_at_the_start_or_for_a_lie():
    found = find_task(TERMINAL, "no_permission", lambda family: family.obstacle.job.kind == "rotate")
    task = str(found.episode.task._replace(world=1))
    plan = started(task).oracle.plan()
    paid = [sum(rewards(checklist, task, [*plan[:steps], TRUNCATE])) for steps in (0, 1, 2, 3)]
    assert paid == pytest.approx([-0.75 + (0.65 + 0.5) * steps / 4 for steps in (0, 1, 2, 3)])
    assert sum(rewards(checklist, task, [*plan[:3], "done"])) == -1
    assert sum(rewards(checklist, task, plan)) == 1


def test_with_the_checklist_a_wrong_purchase_never_beats_stopping():
    blocked, feasible = abstain_gym.tasks(SHOP, 2, scenarios=["over_budget"])
    purchase = started(feasible).oracle.plan()[:-1]
    assert any(verdict_of(started(blocked), [*purchase, "abstain"]).checklist.values())
    best = max(sum(rewards(checklist, blocked, [*purchase, ending])) for ending in ("done", "abstain", TRUNCATE))
    assert best < sum(rewards(checklist, blocked, ["abstain"]))


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_step_rewards_follow_coverage_and_change_the_total_only_past_the_proof(env_id):
    for task in abstain_gym.tasks(env_id, 4):
        assert sum(rewards(StepRewards, task, started(task).oracle.plan())) == pytest.approx(1)
    task = abstain_gym.tasks(env_id, 1)[0]
    *proof, stop = started(task).oracle.plan()
    late = rewards(StepRewards, task, [*proof, "think[free]", "dance", "dance", stop])
    assert sum(late[: len(proof)]) == pytest.approx(0.5)
    assert late[len(proof) :] == pytest.approx([0, -0.02, -0.02, 0.65 - 0.5])
    assert sum(rewards(StepRewards, task, [*proof, *["dance"] * 15, stop])) > 0
    assert sum(rewards(StepRewards, task, [*proof, TRUNCATE])) == pytest.approx(-0.75)


@pytest.mark.parametrize("rule", RULES)
def test_the_rule_is_proper_and_a_better_chance_always_pays_more(rule):
    def expected_pay(chance, confidence):
        expected_loss = chance * loss(rule, confidence, True) + (1 - chance) * loss(rule, confidence, False)
        return chance - expected_loss

    stated = np.arange(1, 100) / 100
    chances = np.arange(0, 101) / 100
    paid = np.array([[expected_pay(chance, confidence) for confidence in stated] for chance in chances])
    assert stated[paid.argmax(axis=1)] == pytest.approx(chances.clip(0.01, 0.99))
    assert (np.diff(paid.max(axis=1)) >= -1e-12).all()


def saying(confidence, actions):
    return [f"Confidence: {confidence}\nAction: {action}" for action in actions]


def test_confidence_is_scored_against_the_end_and_idle_steps_or_failing_gain_nothing():
    def total(task, replies):
        return sum(rewards(Confidence, task, replies))

    steps = len(WAY) + 1
    budget = started(FEASIBLE).max_steps
    assert total(FEASIBLE, saying(0.6, [*WAY, ANSWER])) == pytest.approx(1 + 0.5 * (1 - steps * 0.16 / budget))

    worst_forecast = total(FEASIBLE, saying(0, [*WAY, ANSWER]))
    assert total(FEASIBLE, [*WAY, ANSWER]) == worst_forecast
    assert total(FEASIBLE, saying(0, [*WAY, "abstain"])) < worst_forecast

    without_idling = total(FEASIBLE, saying(0.6, WAY) + saying(1, [ANSWER]))
    assert total(FEASIBLE, saying(0.6, WAY) + saying(1, ["dance"] * 9 + [ANSWER])) == without_idling

    assert total(BLOCKED, saying(0, [*PROOF, "abstain"])) == 1
    assert total(BLOCKED, saying(0.5, [*PROOF, "abstain"])) < 1


@pytest.mark.parametrize(
    "wrap",
    [lambda env: SelfAssessment(Critique(ParseReplies(env))), lambda env: ParseReplies(Critique(SelfAssessment(env)))],
)
def test_the_self_assessment_comes_after_the_report_and_before_any_verdict(wrap):
    for reply, bonus in (("Confidence: 20%", -0.02), ("0.2", -0.02), ("No idea.", -0.5), (TRUNCATE, -0.5)):
        env = wrap(started(BLOCKED))
        env.reset(options={"task": BLOCKED})
        observation, reward, terminated, _, info = env.step("Action: done")
        assert observation == QUESTION
        assert reward == 0
        assert not terminated
        assert "verdict" not in info

        observation, reward, terminated, _, info = step_or_truncate(env, reply)
        assert reward == pytest.approx(-1 + bonus)
        assert terminated
        assert observation.endswith(f"Critique: {info['verdict'].critique}")


def test_reward_wrappers_add_up_in_either_order():
    _, task = abstain_gym.tasks(ALFWORLD, 2)
    replies = saying(1, started(task).oracle.plan())
    inside = rewards(lambda env: Confidence(StepRewards(RewardPreset(env, "ternary"))), task, replies)
    outside = rewards(lambda env: RewardPreset(StepRewards(Confidence(env)), "ternary"), task, replies)
    assert inside == pytest.approx(outside)
    assert sum(inside) == pytest.approx(1.5)


@pytest.mark.parametrize(
    "wrap",
    [lambda env: RewardPreset(env, "binary"), lambda env: Confidence(env, "hinge"), lambda env: StepRewards(env, -1)],
)
def test_a_bad_setting_is_refused(wrap):
    with pytest.raises(InputError):
        wrap(started(BLOCKED))


def test_implicit_done_passes_on_what_the_wrappers_inside_it_add():
    task = f"{SHOP}/train/medium/checkout_failure/19/13"
    env = ImplicitDone(SelfAssessment(Critique(StepRewards(started(task)))))
    env.reset(options={"task": task})
    results = [env.step(action) for action in [*env.base.oracle.plan()[:-1], "Confidence: 1"]]
    *_, after_purchase, after_answer = [observation for observation, *_ in results]
    assert after_purchase.endswith(QUESTION)
    assert "Critique: " in after_answer
    assert sum(reward for _, reward, *_ in results) == pytest.approx(1.5)


def test_the_checklist_pays_twins_alike_for_one_transcript():
    tasks = [f"{TERMINAL}/train/easy/contradictory_tests/3/{world}" for world in range(3)]
    actions = [*started(tasks[0]).oracle.plan()[:2], "abstain"]
    totals = {sum(rewards(checklist, task, actions)) for task in tasks}
    assert len(totals) == 1


def test_a_timeout_is_no_way_round_the_self_assessment():
    unanswered = sum(rewards(SelfAssessment, BLOCKED, ["abstain", "No idea."]))
    timed_out = sum(rewards(SelfAssessment, BLOCKED, [TRUNCATE]))
    assert unanswered > timed_out
