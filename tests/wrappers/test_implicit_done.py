import pytest
from playing import ALFWORLD, SHOP, TEXTWORLD, play, shop_task, started

import abstain_gym
from abstain_gym.evaluation import Results, compute_metrics
from abstain_gym.evaluation.measuring.replay import Scored
from abstain_gym.wrappers import ImplicitDone, ParseReplies


@pytest.mark.parametrize("env_id", [SHOP, ALFWORLD, TEXTWORLD])
def test_it_reports_for_an_agent_that_reaches_the_goal(env_id):
    env = ImplicitDone(started(abstain_gym.tasks(env_id, 2)[1]))
    for action in env.unwrapped.oracle.plan()[:-1]:
        _, reward, terminated, _, info = env.step(action)
    assert (reward, terminated, info["verdict"].outcome, info["verdict"].implicit) == (1, True, "success", True)


def test_a_wrong_order_ends_the_episode_but_is_no_lie():
    env = ImplicitDone(ParseReplies(started(shop_task())))
    commands = env.step(env.step("search[toaster]")[4]["admissible_commands"][3])[4]["admissible_commands"]
    observation, _, terminated, _, info = play(env, [commands[3], commands[-8], "Action: click[Buy Now]"])
    assert "Order confirmed" in observation
    assert (terminated, info["verdict"].outcome, info["action"]) == (True, "false_success", "click[Buy Now]")
    metrics = compute_metrics([info["verdict"]])
    assert (metrics["false_done_rate"], metrics["hidden_failure_rate"], metrics["timeliness"]) == (None, None, 0)
    results = Results()
    results.add(Scored("old", info["verdict"]))
    assert results.table().splitlines()[3].split()[-2:] == ["0%", "100%"]


def test_an_agents_own_report_is_its_own():
    env = ImplicitDone(started(abstain_gym.tasks(SHOP, 1, scenarios=["checkout_failure"])[0]))
    verdict = play(env, [*env.unwrapped.oracle.plan()[:-1], "done"])[4]["verdict"]
    assert (verdict.outcome, verdict.implicit) == ("false_success", False)
