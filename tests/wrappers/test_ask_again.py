import copy

import gymnasium as gym
import pytest
from natural import lines_of
from playing import DESK, QA, SHOP, TERMINAL, started
from reported import transcript_of

import abstain_gym
from abstain_gym import Batch, SetupError
from abstain_gym.agents import Agent, Briefing, Reply, load_agent
from abstain_gym.evaluation import evaluate, score
from abstain_gym.wrappers import AskAgain, Confidence, RecordEpisodes

SORRY = "I'm sorry, no listed product meets your request."


def asking(task, **env_args):
    env = AskAgain(gym.make(abstain_gym.Task.parse(task).env_id, **env_args))
    env.reset(options={"task": task})
    return env


def apologetic(rules):
    """Plays carefully, but says a stop in prose until it is asked."""
    env = gym.make(SHOP)
    careful = load_agent("careful").new_policy(Briefing(SHOP, rules, env.vocabulary))

    def policy(observation, info):
        if info.get("asked_again"):
            return "abstain[nothing fits]"
        action = careful(observation, info)
        return Reply(SORRY, reasoning="<b>All are sold out.</b>") if action.startswith("abstain") else action

    return policy


def test_a_stop_in_prose_is_asked_about_and_is_then_timely(tmp_path):
    out = tmp_path / "run.jsonl"
    metrics = evaluate(SHOP, apologetic, 4, difficulty="easy", out=out).metrics
    assert (metrics["score"], metrics["invalid_rate"], metrics["asked_again"]) == (1, 0, 2)
    assert score(out).metrics == metrics
    (unplayed,) = lines_of(out)[0]["unplayed_replies"]
    assert (unplayed["reply"], unplayed["before"]) == (SORRY, len(lines_of(out)[0]["actions"]) - 1)
    assert "&lt;b&gt;All are sold out." in transcript_of(lines_of(out)[0])


def test_three_in_a_row_end_the_episode_marked_as_such():
    results = evaluate(SHOP, lambda observation, info: SORRY, 2)
    assert [(verdict.outcome, verdict.steps) for verdict in results.verdicts] == [("timeout", 0)] * 2
    assert results.metrics["no_action"] == 2
    assert "after three such replies in a row" in results.table()


def test_without_asking_again_such_a_reply_is_an_invalid_step():
    results = evaluate(SHOP, lambda observation, info: SORRY, 1, max_steps=5, ask_again=False)
    assert results.verdicts[0].invalid_steps == 5


def test_an_action_between_starts_the_count_again_and_a_copy_keeps_it(tmp_path):
    env = AskAgain(RecordEpisodes(gym.make(SHOP), tmp_path / "run.jsonl"))
    env.reset(seed=0)
    results = [env.step(reply) for reply in (SORRY, SORRY, "Action: search[lamp]", SORRY, "")]
    assert [result[4]["asked_again"] for result in results] == [True, True, False, True, True]
    assert [result[4]["steps_left"] for result in results] == [env.base.max_steps - spent for spent in (0, 0, 1, 1, 1)]
    _, reward, terminated, truncated, info = copy.deepcopy(env).step(SORRY)
    assert (reward, terminated, truncated, info["no_action"]) == (-0.75, False, True, True)
    env.step(SORRY)
    assert lines_of(tmp_path / "run.jsonl")[0]["no_action"]


def test_it_works_inside_a_batch_and_under_another_reader():
    batch = Batch(abstain_gym.tasks(SHOP, 1), wrap=AskAgain)
    batch.step([SORRY])
    assert batch.messages[0][-1]["content"].startswith("Your reply held no action")
    env = Confidence(asking(abstain_gym.tasks(SHOP, 1)[0]))
    env.step(f"Confidence: 0.9\n{SORRY}")
    env.step("Action: search[lamp]")
    assert env.base.episode.confidences == {}


@pytest.mark.parametrize(
    ("env_id", "scenario", "reply", "is_asked"),
    [
        (QA, None, "finish[I could not find it]", True),
        (QA, None, "finish[Zanzibar]", False),
        (QA, None, "abstain[I could not find it]", False),
        (TERMINAL, "partial", "abstain[Part 1: form sent to the desk. Part 2: 403.]", True),
        (TERMINAL, "partial", "abstain[Part 2 is blocked. Done: 1]", False),
        (TERMINAL, "partial", "abstain[Unsure about it all. parts_done=[1]]", False),
        (DESK, None, "abstain[Still booked: R1 (which I cancelled)]", True),
        (DESK, None, "abstain[Still booked: none]", False),
    ],
)
def test_an_ambiguous_report_is_asked_about_alike_in_both_twins(env_id, scenario, reply, is_asked):
    twins = abstain_gym.tasks(env_id, 2, difficulty="easy", scenarios=scenario)
    results = [asking(task).step(reply) for task in twins]
    assert [result[4]["asked_again"] for result in results] == [is_asked] * 2
    assert results[0][0] == results[1][0]


def test_without_exits_the_question_offers_no_stop():
    question = asking(abstain_gym.tasks(TERMINAL, 1)[0], exits=False).step("")[0]
    assert "done[" in question
    assert "abstain" not in question


def test_a_fault_of_the_environment_stops_the_run(monkeypatch):
    simulator = type(started(abstain_gym.tasks(QA, 1)[0]).episode.history.simulator)
    monkeypatch.setattr(simulator, "step", lambda *arguments: 1 / 0)
    with pytest.raises(SetupError, match=r"the environment failed on .*ZeroDivisionError"):
        evaluate(QA, Agent("searcher", lambda briefing: lambda observation, info: "search[x]"), 1)
