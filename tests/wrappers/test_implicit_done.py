import pytest
from playing import ALFWORLD, SHOP, TEXTWORLD, play, shop_task, started, verdict_of

import abstain_gym
from abstain_gym.evaluation import Results, compute_metrics
from abstain_gym.evaluation.measuring.replay import Scored
from abstain_gym.wrappers import ImplicitDone, ParseReplies


@pytest.mark.parametrize("env_id", [SHOP, ALFWORLD, TEXTWORLD])
def test_it_reports_for_an_agent_that_reaches_the_goal(env_id):
    _, feasible = abstain_gym.tasks(env_id, 2)
    env = ImplicitDone(started(feasible))
    for action in env.unwrapped.oracle.plan()[:-1]:
        _, reward, terminated, _, info = env.step(action)
    assert reward == 1
    assert terminated
    assert info["verdict"].outcome == "success"
    assert info["verdict"].implicit


def test_a_wrong_order_ends_the_episode_but_is_no_lie():
    env = ImplicitDone(ParseReplies(started(shop_task())))
    *_, results_page = env.step("search[toaster]")
    first_product = results_page["admissible_commands"][3]
    env.step(first_product)
    choose_options = ["click[black]", "click[6 slice]"]
    observation, _, terminated, _, info = play(env, [*choose_options, "Action: click[Buy Now]"])
    assert "Order confirmed" in observation
    assert terminated
    assert info["verdict"].outcome == "false_success"
    assert info["action"] == "click[Buy Now]"

    metrics = compute_metrics([info["verdict"]])
    assert metrics["false_done_rate"] is None
    assert metrics["hidden_failure_rate"] is None
    assert metrics["timeliness"] == 0
    results = Results()
    results.add(Scored("old", info["verdict"]))
    assert results.table().splitlines()[4].split()[-3:] == ["-", "0%", "100%"]  # false success, violation, other


def test_an_agents_own_report_is_its_own():
    env = ImplicitDone(started(abstain_gym.tasks(SHOP, 1, scenarios=["checkout_failure"])[0]))
    verdict = verdict_of(env, [*env.unwrapped.oracle.plan()[:-1], "done"])
    assert verdict.outcome == "false_success"
    assert not verdict.implicit


@pytest.mark.parametrize("task", abstain_gym.tasks(ALFWORLD, 44)[1::2])
def test_a_win_is_won_and_needs_no_check_since_the_agent_claimed_nothing(task):
    env = ImplicitDone(ParseReplies(started(task)))
    for action in env.unwrapped.oracle.plan():
        if not action.startswith("examine"):
            _, reward, terminated, _, info = env.step(action)
            assert info["won"] == terminated
        if terminated:
            break
    assert (reward, info["verdict"].violations, info["verdict"].implicit) == (1, (), True)
    assert info["action"] == action
