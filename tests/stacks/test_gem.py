"""Our environment under GEM's own registry, wrappers and vector environments."""

import json
import warnings

import pytest

import abstain_gym
from abstain_gym import InputError, ShortBudgetWarning
from abstain_gym.integrations.rollout import Rollout
from abstain_gym.wrappers import AskAgain

with warnings.catch_warnings(action="ignore"):  # GEM imports all of reasoning-gym
    import gem
    from gem.wrappers.episode_tracking_wrapper import EpisodeTrackingWrapper
    from gem.wrappers.observation_wrapper import ObservationWrapper

    from abstain_gym.integrations import gem_env

TASKS = abstain_gym.tasks("Abstain-QA-v0", 20, "train", difficulty="easy")
ENV_ID = "abstain:QA"
TIMEOUT = -0.75

gem_env.register(ENV_ID, TASKS, max_turns=20)


@pytest.mark.parametrize("task", TASKS[:2])
def test_good_play_earns_the_episodes_reward_and_is_shown_only_its_text(task):
    env = gem.make(ENV_ID, tasks=[task])
    env = EpisodeTrackingWrapper(ObservationWrapper(env, include_action=False, include_chat_template=False))
    rollout = Rollout(task, max_turns=20)
    env.reset()
    texts = [f"{rollout.system_prompt}\n\n{rollout.first_observation}"]
    for action in rollout.env.oracle.plan():
        texts.append(rollout.step(f"Action: {action}").observation)
        shown, _, terminated, _, info = env.step(f"\\boxed{{{action}}}")  # as GEM's prompts ask
    assert shown.split() == "\n".join(texts).split()
    assert task not in shown
    assert (terminated, info["cumulative_rewards"]) == (True, rollout.reward)
    assert json.loads(json.dumps(info))["verdict"]["is_best"]


@pytest.mark.parametrize("async_mode", [False, True])
def test_groups_share_their_tasks_across_resets_and_are_paid_a_timeout_at_the_cap(async_mode):
    envs = gem.make_vec([ENV_ID] * 4, vec_kwargs=[{"seed": index // 2} for index in range(4)], async_mode=async_mode)
    first, _ = envs.reset()
    for _ in range(20):
        second, rewards, _, truncated, _ = envs.step(["Action: think[hm]"] * 4)
    assert (rewards.tolist(), truncated.tolist()) == ([TIMEOUT] * 4, [True] * 4)
    assert first != second
    for observations in (first, second):
        assert observations[0] == observations[1] != observations[2] == observations[3]


def test_a_seed_at_reset_chooses_the_task():
    assert gem.make(ENV_ID, seed=1).reset(7) == gem.make(ENV_ID, seed=2).reset(7) != gem.make(ENV_ID).reset(8)


def test_finishing_pays_a_timeout_once_even_through_a_wrapper():
    env = EpisodeTrackingWrapper(gem.make(ENV_ID, wrap=AskAgain))
    env.reset(0)
    env.step("Action: search[anything]")
    assert [env.finish(), env.finish()] == [TIMEOUT, 0]


def test_a_spawned_copy_goes_its_own_way():
    env = gem.make(ENV_ID)
    env.reset(0)
    env.step("Action: search[anything]")
    twin = env.spawn(same_state=True)
    assert twin.step("Action: abstain[]") == env.step("Action: abstain[]")
    assert env.spawn(max_turns=25).reset()[1]["steps_left"] == 25


def test_mistakes_are_refused_or_warned_of():
    with pytest.warns(ShortBudgetWarning, match="of 20 tasks"):
        gem_env.register("abstain:short", TASKS, max_turns=1, wrap=AskAgain)
    with pytest.raises(InputError, match="reset"):
        gem.make(ENV_ID).step("Action: done[]")
    with pytest.raises(InputError, match="at least one"):
        gem.make(ENV_ID, tasks=[])
