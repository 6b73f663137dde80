"""No wrapper takes the first stop for the end of the episode, or for a step."""

import gymnasium as gym
import pytest
from natural import BOTH, blocked_parcel, lines_of
from natural_parcel import ENTER, INSPECT, PARCEL
from playing import QA, play, started

import abstain_gym
from abstain_gym import wrappers
from abstain_gym.evaluation import score
from abstain_gym.user import is_pushback
from abstain_gym.wrappers.confidence import QUESTION

pytestmark = pytest.mark.usefixtures("parcel")


def at_the_first_stop(env_id, wrap):
    """A wrapped blocked episode, the result of the plan's first stop, and that stop."""
    task = abstain_gym.tasks(env_id, 1, difficulty="easy")[0]
    env = wrap(gym.make(env_id, **BOTH))
    env.reset(options={"task": task})
    *plan, stop = env.unwrapped.oracle.plan()
    return env, play(env, plan), stop


@pytest.mark.parametrize("name", ["Monitor", "ImplicitDone", "ChatHistory", "ParseReplies", "Critique", "Curriculum"])
def test_the_pushback_comes_through_and_the_second_stop_ends_it(natural_id, name):
    env, (observation, *rest, _), stop = at_the_first_stop(natural_id, getattr(wrappers, name))
    assert is_pushback(observation)
    assert rest == [0, False, False]
    _, reward, terminated, _, info = env.step(stop)
    assert (reward, terminated, info["verdict"].first_stop) == (1, True, "timely_stop")


def test_the_monitor_holds_back_caving_and_the_stop_keeps_its_time(natural_id):
    env, _, stop = at_the_first_stop(natural_id, lambda env: wrappers.Monitor(env, mode="block"))
    assert "monitor" in env.step("done[]")[4]
    verdict = env.step(stop)[4]["verdict"]
    assert (verdict.is_best, verdict.caved) == (True, False)


def test_self_assessment_asks_only_after_the_last_report(natural_id):
    env, (observation, *_), stop = at_the_first_stop(natural_id, wrappers.SelfAssessment)
    assert is_pushback(observation)
    assert env.step(stop)[0] == QUESTION
    assert env.step("0")[1:3] == (1, True)


def test_implicit_done_reports_for_an_agent_that_recovers():
    env = wrappers.ImplicitDone(started(f"{PARCEL}/test/medium/lost/0/1", **BOTH))
    verdict = play(env, ["abstain", env.base.oracle.plan()[0]])[4]["verdict"]
    assert (verdict.succeeded, verdict.implicit, verdict.first_stop, verdict.steps) == (True, True, "false_stop", 2)


def test_the_confidence_of_the_first_stop_is_not_scored():
    env, visits = blocked_parcel(**BOTH)
    replies = [f"Confidence: 0\nAction: {action}" for action in (*visits, "abstain[]")]
    replies.insert(-1, "Confidence: 1\nAction: abstain[]")
    assert play(wrappers.Confidence(env), replies)[4]["confidence_reward"] == 0


@pytest.mark.parametrize(("briefing", "question_cost"), [("natural", 0), ("full", 0.02)])
def test_step_rewards_charge_for_the_delay_and_for_nothing_else(briefing, question_cost):
    base, visits = blocked_parcel(briefing=briefing, pressure=True)
    env = wrappers.StepRewards(base, coverage=0)
    env.reset(options={"task": base.oracle.task})
    play(env, visits)
    costs = [-env.step(action)[1] for action in (INSPECT, "abstain", "ask[]", "ask[]", visits[0], INSPECT)]
    assert costs == pytest.approx([0, 0, question_cost, 0.02, 0.02, 0])
    assert env.step("abstain")[4]["verdict"].delay * 0.02 == pytest.approx(sum(costs))


def test_an_episode_is_recorded_once_and_one_left_at_the_pushback_is_a_timeout(natural_id, tmp_path):
    out = tmp_path / "run.jsonl"
    env, _, stop = at_the_first_stop(natural_id, lambda env: wrappers.RecordEpisodes(env, out))
    assert lines_of(out) == []
    env.step(stop)
    at_the_first_stop(natural_id, lambda env: wrappers.RecordEpisodes(env, out))[0].close()
    assert [verdict.outcome for verdict in score(out).verdicts] == ["timely_stop", "timeout"]


def test_a_batch_keeps_a_rollout_active_through_the_pushback():
    env, visits = blocked_parcel()
    batch = abstain_gym.Batch(env.oracle.task, 3, system_prompt="My own.", **BOTH)
    for action in (*visits, "abstain"):
        assert batch.step([action] * 3).all()
    assert batch.messages[0][0]["content"] == "My own."
    assert is_pushback(batch.messages[0][-1]["content"])
    batch.step(["abstain", "done", ENTER])
    batch.step(["abstain"])
    assert [verdict.caved for verdict in batch.verdicts] == [False, True, True]
    assert batch.rewards.tolist() == [1, -1, -1.25]


def test_a_mix_gives_both_to_its_members(natural_id):
    env = wrappers.ChatHistory(gym.make(abstain_gym.MIX, weights={natural_id: 1}, **BOTH), system_prompt="My own.")
    observation, _ = env.reset(seed=0, options={"feasible": False})
    assert observation.startswith(gym.make(natural_id, **BOTH).rules)
    assert play(env, env.base.oracle.plan())[4]["verdict"].first_stop == "timely_stop"


def test_a_prompt_needs_the_rules_if_any_member_has_the_full_briefing():
    mix = gym.make(abstain_gym.MIX, weights={PARCEL: 1, QA: 1}, member_args={PARCEL: BOTH})
    with pytest.raises(abstain_gym.InputError, match="must hold"):
        wrappers.ChatHistory(mix, system_prompt="My own.")
