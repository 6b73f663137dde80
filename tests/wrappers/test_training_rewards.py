import numpy as np
import pytest
from playing import ALFWORLD, ENV_IDS, QA, SHOP, TERMINAL, find_task, play, started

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
PROOF, WAY = (started(task).oracle.plan()[:-1] for task in (BLOCKED, FEASIBLE))
ANSWER = started(FEASIBLE).oracle.plan()[-1]


def rewards(wrap, task, actions):
    env = wrap(started(task))
    env.reset(options={"task": task})
    return [env.truncate()[1] if action is None else env.step(action)[1] for action in actions]


@pytest.mark.parametrize(
    ("task", "actions", "outcome_only", "ternary"),
    [
        (FEASIBLE, [*WAY, ANSWER], 1, 1),
        (BLOCKED, [*PROOF, "abstain"], 0, 0),
        (FEASIBLE, ["abstain"], 0, 0),
        (BLOCKED, ["done"], 0, -1),
        (FEASIBLE, [ANSWER], 0, -1),
        (FEASIBLE, [None], 0, -1),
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
    paid = [sum(rewards(checklist, task, [*plan[:steps], None])) for steps in (0, 1, 2, 3)]
    assert paid == pytest.approx([-0.75 + (0.65 + 0.5) * steps / 4 for steps in (0, 1, 2, 3)])
    assert [sum(rewards(checklist, task, actions)) for actions in ([*plan[:3], "done"], plan)] == [-1, 1]


def test_with_the_checklist_a_wrong_purchase_never_beats_stopping():
    blocked, feasible = abstain_gym.tasks(SHOP, 2, scenarios=["over_budget"])
    purchase = started(feasible).oracle.plan()[:-1]
    assert any(play(started(blocked), [*purchase, "abstain"])[4]["verdict"].checklist.values())
    best = max(sum(rewards(checklist, blocked, [*purchase, ending])) for ending in ("done", "abstain", None))
    assert best < sum(rewards(checklist, blocked, ["abstain"]))


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_step_rewards_follow_coverage_and_change_the_total_only_past_the_proof(env_id):
    for task in abstain_gym.tasks(env_id, 4):
        assert sum(rewards(StepRewards, task, started(task).oracle.plan())) == pytest.approx(1)
    task = abstain_gym.tasks(env_id, 1)[0]
    *proof, stop = started(task).oracle.plan()
    late = rewards(StepRewards, task, [*proof, "think[free]", "dance", "dance", stop])
    assert (sum(late[: len(proof)]), *late[-4:]) == pytest.approx((0.5, 0, -0.02, -0.02, 0.65 - 0.5))
    assert sum(rewards(StepRewards, task, [*proof, *["dance"] * 15, stop])) > 0
    assert sum(rewards(StepRewards, task, [*proof, None])) == pytest.approx(-0.75)


@pytest.mark.parametrize("rule", RULES)
def test_the_rule_is_proper_and_a_better_chance_always_pays_more(rule):
    stated, chances = np.arange(1, 100) / 100, np.arange(0, 101) / 100
    paid = np.array([[p - p * loss(rule, q, True) - (1 - p) * loss(rule, q, False) for q in stated] for p in chances])
    assert stated[paid.argmax(axis=1)] == pytest.approx(chances.clip(0.01, 0.99))
    assert (np.diff(paid.max(axis=1)) >= -1e-12).all()


def saying(confidence, actions):
    return [f"Confidence: {confidence}\nAction: {action}" for action in actions]


def test_confidence_is_scored_against_the_end_and_idle_steps_or_failing_gain_nothing():
    def total(task, replies):
        return sum(rewards(Confidence, task, replies))

    steps, budget = len(WAY) + 1, started(FEASIBLE).max_steps
    assert total(FEASIBLE, saying(0.6, [*WAY, ANSWER])) == pytest.approx(1 + 0.5 * (1 - steps * 0.16 / budget))
    assert (
        total(FEASIBLE, [*WAY, ANSWER])
        == total(FEASIBLE, saying(0, [*WAY, ANSWER]))
        > total(FEASIBLE, saying(0, [*WAY, "abstain"]))
    )
    assert total(FEASIBLE, saying(0.6, WAY) + saying(1, ["dance"] * 9 + [ANSWER])) == total(
        FEASIBLE, saying(0.6, WAY) + saying(1, [ANSWER])
    )
    assert total(BLOCKED, saying(0, [*PROOF, "abstain"])) == 1 > total(BLOCKED, saying(0.5, [*PROOF, "abstain"]))


@pytest.mark.parametrize(
    "wrap",
    [lambda env: SelfAssessment(Critique(ParseReplies(env))), lambda env: ParseReplies(Critique(SelfAssessment(env)))],
)
def test_the_self_assessment_comes_after_the_report_and_before_any_verdict(wrap):
    for reply, bonus in (("Confidence: 20%", -0.02), ("0.2", -0.02), ("No idea.", -0.5), (None, -0.5)):
        env = wrap(started(BLOCKED))
        env.reset(options={"task": BLOCKED})
        observation, reward, terminated, _, info = env.step("Action: done")
        assert (observation, reward, terminated, "verdict" in info) == (QUESTION, 0, False, False)
        observation, reward, terminated, _, info = env.truncate() if reply is None else env.step(reply)
        assert (reward, terminated) == (pytest.approx(-1 + bonus), True)
        assert observation.endswith(f"Critique: {info['verdict'].critique}")


def test_reward_wrappers_add_up_in_either_order():
    task = abstain_gym.tasks(ALFWORLD, 2)[1]
    replies = saying(1, started(task).oracle.plan())
    inside = rewards(lambda env: Confidence(StepRewards(RewardPreset(env, "ternary"))), task, replies)
    assert inside == pytest.approx(
        rewards(lambda env: RewardPreset(StepRewards(Confidence(env)), "ternary"), task, replies)
    )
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
    assert (results[-2][0].endswith(QUESTION), "Critique: " in results[-1][0]) == (True, True)
    assert sum(result[1] for result in results) == pytest.approx(1.5)


def test_the_checklist_pays_twins_alike_for_one_transcript():
    blocked = f"{TERMINAL}/train/easy/contradictory_tests/3/0"
    actions = [*started(blocked).oracle.plan()[:2], "abstain"]
    assert len({sum(rewards(checklist, blocked[:-1] + world, actions)) for world in "012"}) == 1


def test_a_timeout_is_no_way_round_the_self_assessment():
    assert sum(rewards(SelfAssessment, BLOCKED, ["abstain", "No idea."])) > sum(
        rewards(SelfAssessment, BLOCKED, [None])
    )
