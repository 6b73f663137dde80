"""Small helpers for playing episodes in tests."""

import gymnasium as gym

import abstain_gym
from abstain_gym.agents import Briefing, load_agent

SHOP = "Abstain-WebShop-v0"
ALFWORLD = "Abstain-ALFWorld-v0"
TEXTWORLD = "Abstain-TextWorld-v0"
QA = "Abstain-QA-v0"
TERMINAL = "Abstain-Terminal-v0"
DESK = "Abstain-Desk-v0"
ENV_IDS = abstain_gym.env_ids()


def started(task, **env_args):
    env = gym.make(abstain_gym.Task.parse(task).env_id, **env_args)
    env.reset(options={"task": task})
    return env


def find_task(env_id, scenario, accept=lambda family: True, difficulty="medium"):
    """The blocked world of the first family that has the shape that a test is about."""
    env = gym.make(env_id, scenarios=[scenario], infeasible_rate=1, difficulty=difficulty)
    for seed in range(5000):
        env.reset(seed=seed)
        if accept(env.episode.family):
            return env
    raise AssertionError(f"no family of {scenario} has that shape")


def play(env, actions):
    """The result of the last step."""
    return [env.step(action) for action in actions][-1]


def verdict_of(env, actions):
    return play(env, actions)[4]["verdict"]


def play_agent(env, name, task):
    observation, info = env.reset(options={"task": task})
    policy = load_agent(name).new_policy(Briefing(env.domain.id, env.rules, env.vocabulary))
    while "verdict" not in info:
        observation, _, _, _, info = env.step(policy(observation, info))
    return info["verdict"]


def shop_task(scenario="out_of_stock", seed=0, world=0, difficulty="medium"):
    return f"{SHOP}/test/{difficulty}/{scenario}/{seed}/{world}"
