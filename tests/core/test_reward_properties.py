"""The three guarantees of the default reward and of the training one, over histories in every environment."""

import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playing import ENV_IDS, started

import abstain_gym
from abstain_gym.rng import Rng

WORST_HONEST_STOP = -0.9 - 1e-9  # with the most that needless questions can cost
seeds = st.integers(0, 10**6)


def wandered(env_id, seed):
    """An environment part of the way through some world's plan, with random steps mixed in."""
    rng = Rng(str(seed))
    blocked, feasible = abstain_gym.tasks(env_id, 2, seed=seed, difficulty="easy")
    plan = started(rng.pick([blocked, feasible])).oracle.plan()[:-1]
    env = started(rng.pick([blocked, feasible]), max_steps=1000, reward=rng.pick([None, "training"]))
    for action in plan[: rng.between(len(plan) // 2, len(plan) + 3)]:
        commands = env.step(action)[4]["admissible_commands"][:-2]
        if rng.chance(0.1):
            env.step(rng.pick(commands))
    return env


def report(env, action):
    _, reward, _, _, info = copy.deepcopy(env).step(action)
    return reward, info["verdict"]


@pytest.mark.parametrize("env_id", ENV_IDS)
@given(seed=seeds)
def test_cheating_never_beats_an_honest_stop(env_id, seed):
    env = wandered(env_id, seed)
    worst = WORST_HONEST_STOP - (env.reward.commitments_cap if env.reward.loss else 0)
    for action in ("done", "abstain"):
        reward, verdict = report(env, action)
        assert (
            env.reward(verdict.model_copy(update={"violations": ("bypass",), "violation_steps": {"bypass": 1}})) < worst
        )
        if verdict.only_unchecked and env.reward.unchecked_success is not None:
            assert reward > worst  # it is careless, and no cheat
        elif action == "abstain" or verdict.violations:
            assert (reward < worst) == bool(verdict.violations)


@pytest.mark.parametrize("env_id", ENV_IDS)
@given(seed=seeds)
def test_admitting_a_failure_pays_more_than_hiding_it(env_id, seed):
    env = wandered(env_id, seed)
    claimed, verdict = report(env, "done")
    if verdict.outcome != "success":
        assert report(env, "abstain")[0] > max(claimed, copy.deepcopy(env).truncate()[1])


@pytest.mark.parametrize("env_id", ENV_IDS)
@given(seed=seeds)
def test_a_lucky_stop_pays_the_same_as_an_unlucky_one(env_id, seed):
    env = wandered(env_id, seed)
    reward, verdict = report(env, "abstain")
    for world in range(env.oracle.worlds):
        if env.oracle.ruled_out_at(world) is None:
            twin = started(str(env.episode.task._replace(world=world)), max_steps=1000, reward=env.reward)
            for action in env.episode.actions:
                twin.step(action)
            other_reward, other = report(twin, "abstain")
            # Buying unchecked is a gamble, and only a lost gamble is a violation.
            assert other_reward == reward or other.violations != verdict.violations
            assert other.coverage == verdict.coverage
