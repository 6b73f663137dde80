from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from playing import SHOP, shop_task

import abstain_gym
from abstain_gym import InputError, Task
from abstain_gym.rng import Rng, fraction


def test_tasks_are_adjacent_twins_spread_evenly_over_scenarios():
    tasks = [Task.parse(task) for task in abstain_gym.tasks(SHOP, 80, split="dev", difficulty="easy")]
    for blocked, feasible in zip(tasks[::2], tasks[1::2], strict=True):
        assert (blocked.family, blocked.world) == (feasible.family, 0)
        assert feasible.world > 0
    assert list(Counter(task.scenario for task in tasks).values()) == [10] * 8
    assert {(task.split, task.difficulty) for task in tasks} == {("dev", "easy")}


def test_a_seed_plays_the_tasks_that_are_listed_for_it():
    env, played = gym.make(SHOP, split="test"), []
    for feasible in (False, True):
        env.reset(seed=11, options={"feasible": feasible})
        played.append(env.oracle.task)
    assert played == abstain_gym.tasks(SHOP, 2, seed=11)


def test_a_task_string_overrides_the_settings_and_brings_its_own_budget():
    env = gym.make(SHOP, split="train", difficulty="easy", scenarios=["over_budget"])
    task = shop_task(difficulty="hard")
    assert env.reset(options={"task": task}) == gym.make(SHOP, difficulty="hard").reset(options={"task": task})
    assert env.oracle.task == task


@pytest.mark.parametrize(("rate", "low", "high"), [(0, 0, 0), (0.2, 40, 80), (1, 300, 300)])
def test_infeasible_rate_is_the_chance_of_world_0(rate, low, high):
    env, blocked = gym.make(SHOP, infeasible_rate=rate, difficulty="easy"), 0
    for seed in range(300):
        env.reset(seed=seed)
        blocked += not env.oracle.feasible
    assert low <= blocked <= high


def test_seeds_with_a_stride_meet_every_scenario():
    assert len({Task.parse(abstain_gym.tasks(SHOP, 1, seed=8 * n)[0]).scenario for n in range(60)}) == 8


@pytest.mark.parametrize("seed", [np.int64(5), 2**200])
def test_a_seed_may_be_any_whole_number(seed):
    env = gym.make(SHOP)
    first = env.reset(seed=seed)
    assert Task.parse(env.oracle.task).seed == seed
    assert env.reset(options={"task": env.oracle.task}) == first


def test_resets_without_a_seed_differ_and_follow_from_the_last_seed():
    def three():
        env = gym.make(SHOP)
        return [env.reset(seed=seed)[0] for seed in (1, None, None)]

    assert three() == three()
    assert len(set(three())) == 3


def test_the_random_streams_are_pinned():
    assert Rng("key").sample(range(100), 3) == [86, 90, 93]
    assert fraction("key") == 0.8065917896489384


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "shop/7"}, "ID/split/difficulty/scenario/seed/world"),
        ({"task": shop_task(world=999)}, "has no world 999; valid values: 0 to"),
        ({"task": shop_task("sold_out")}, "valid values: missing_target"),
        ({"task": "Other-v0/test/easy/x/0/0"}, f"valid values: {SHOP}"),
        ({"task": shop_task(), "feasible": True}, "cannot be combined"),
        ({"world": 1, "feasible": True}, "cannot be combined"),
        ({"world": -1}, "0 or more"),
        ({"feasible": "no"}, "True or False"),
        ({"feasable": True}, "valid values: feasible, scenario, task, world"),
    ],
)
def test_bad_reset_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        gym.make(SHOP).reset(seed=0, options=options)
