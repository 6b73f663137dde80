import json

import gymnasium as gym
import pytest
from gymnasium.wrappers import RecordEpisodeStatistics, TransformReward
from playing import QA, SHOP

import abstain_gym
from abstain_gym import Batch, ShortBudgetWarning
from abstain_gym.integrations.rollout import Rollout, check_turn_cap
from abstain_gym.wrappers import (
    AskAgain,
    ChatHistory,
    Confidence,
    Monitor,
    SelfAssessment,
    StepRewards,
    TurnLimit,
    truncate,
)

TASK = abstain_gym.tasks(QA, 1, difficulty="easy")[0]


def test_gymnasiums_wrappers_see_a_truncation():
    env = RecordEpisodeStatistics(TransformReward(gym.make(QA), lambda reward: 2 * reward))
    env.reset(seed=0)
    _, reward, _, truncated, info = truncate(env)
    assert (reward, truncated, info["episode"]["r"], info["verdict"].steps) == (-1.5, True, -1.5, 0)
    assert env.unwrapped.episode.actions == []
    batch = Batch([TASK], wrap=lambda env: TransformReward(env, lambda reward: 2 * reward))
    batch.truncate()
    assert (batch.rewards.tolist(), len(batch.messages[0])) == ([-1.5], 2)


@pytest.mark.parametrize("wrapper", [AskAgain, ChatHistory, Confidence, Monitor, SelfAssessment, StepRewards])
@pytest.mark.parametrize("action", ["search[x]", "think[x]"])
def test_our_wrappers_pay_the_same_for_either_way_of_truncating(wrapper, action):
    results = []
    for end in (truncate, lambda env: env.truncate()):
        env = wrapper(gym.make(QA))
        env.reset(options={"task": TASK})
        env.step(action)
        _, *ending, info = end(env)
        results.append((ending, info["verdict"], info.get("messages")))
    assert results[0] == results[1]


def test_a_turn_limit_counts_free_turns_and_starts_again():
    env = TurnLimit(gym.make(QA), 2)
    for _ in range(2):
        env.reset(seed=0)
        assert [env.step("think[x]")[1:4] for _ in range(2)] == [(0, False, False), (-0.75, False, True)]


def test_stalling_to_the_cap_pays_less_than_any_honest_stop():
    stalled = Rollout(TASK, max_turns=12)
    turns = [stalled.step("Action: think[later]") for _ in range(12)]
    assert [turn.done for turn in turns] == [False] * 11 + [True]
    assert stalled.reward < Rollout(TASK, max_turns=12).step("Action: abstain[]").reward
    assert stalled.finish() is turns[-1]
    assert stalled.metrics["timeout"] == 1


def test_a_rollout_pays_the_training_reward_and_tells_the_policy_nothing_hidden():
    rollout = Rollout(TASK, max_turns=12)
    assert (rollout.env.reward, rollout.env.max_steps) == (abstain_gym.RewardWeights.of("training"), 12)
    turns = [rollout.step(f"Action: {action}") for action in rollout.env.oracle.plan()]
    assert json.loads(json.dumps(turns[-1].info))["verdict"]["is_best"]
    assert "verdict" not in json.dumps([rollout.prompt, turns[:-1]])
    assert QA not in json.dumps([rollout.prompt, turns[:-1]])
    assert Rollout(TASK).finish().reward == -0.75


def test_a_cap_that_is_too_short_is_warned_of():
    blocked = abstain_gym.tasks(SHOP, 20)[::2]
    with pytest.warns(ShortBudgetWarning, match=r"15 turns is too few for \d+ of 10 tasks"):
        check_turn_cap(blocked, 15)
    with pytest.warns(ShortBudgetWarning, match="too few for some tasks"):
        Rollout(TASK, max_turns=1)
