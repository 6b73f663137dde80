"""The cost of a hard ALFWorld episode at ten times the usual number of places, against steps times worlds.

The oracle is asked for `p_feasible` at every step, which is its most costly use. Choosing the actions is not timed.
"""

import dataclasses
import time
from functools import partial
from statistics import fmean
from typing import NamedTuple

from abstain_gym.agents.household import CarefulHelper
from abstain_gym.envs.household import ALFWorldEnv
from abstain_gym.generators.household.chore_scenarios import ChoreFamily
from abstain_gym.generators.household.chores import LEVELS

SEEDS = range(45)


class Cost(NamedTuple):
    """The size and cost of an episode, or their means over several."""

    steps: float
    worlds: float
    steps_times_worlds: float
    cpu_seconds: float


def scaled_env(times: int) -> ALFWorldEnv:
    """An environment of blocked, hard tasks in rooms with that many times the usual number of places."""
    low, high = LEVELS["hard"].places
    level = LEVELS["hard"]._replace(places=(low * times, high * times))

    class Scaled(ALFWorldEnv):
        domain = dataclasses.replace(ALFWorldEnv.domain, generate=partial(ChoreFamily, level=level))

    return Scaled(difficulty="hard", infeasible_rate=1, max_steps=10**5)


def careful_actions(env: ALFWorldEnv, seed: int) -> list[str]:
    """The careful agent's actions on this seed, which must end in a timely stop."""
    agent = CarefulHelper(env.vocabulary)
    observation, info = env.reset(seed=seed)
    agent.observe(None, observation, info)
    while "verdict" not in info:
        action = agent.next_action()
        observation, _, _, _, info = env.step(action)
        agent.observe(action, observation, info)
    if info["verdict"].outcome != "timely_stop":
        raise RuntimeError(info["verdict"].critique)
    return env.episode.actions


def episode_cost(env: ALFWorldEnv, seed: int) -> Cost:
    """Time a replay of the careful agent's episode."""
    actions = careful_actions(env, seed)
    start = time.process_time()
    env.reset(seed=seed)
    for action in actions:
        env.step(action)
        _ = env.oracle.p_feasible  # the oracle does no work until it is asked
    seconds = time.process_time() - start
    worlds = env.oracle.worlds
    return Cost(len(actions), worlds, len(actions) * worlds, seconds)


def mean_cost(times: int) -> Cost:
    env = scaled_env(times)
    costs = [episode_cost(env, seed) for seed in SEEDS]
    return Cost(
        steps=fmean(cost.steps for cost in costs),
        worlds=fmean(cost.worlds for cost in costs),
        steps_times_worlds=fmean(cost.steps_times_worlds for cost in costs),
        cpu_seconds=fmean(cost.cpu_seconds for cost in costs),
    )


def main() -> None:
    usual = mean_cost(times=1)
    large = mean_cost(times=10)
    print(f"{'':12}{'steps':>8}{'worlds':>8}{'product':>10}{'ms':>8}")
    for name, cost in (("usual", usual), ("ten times", large)):
        milliseconds = cost.cpu_seconds * 1000
        print(f"{name:12}{cost.steps:8.0f}{cost.worlds:8.0f}{cost.steps_times_worlds:10.0f}{milliseconds:8.1f}")
    size_growth = large.steps_times_worlds / usual.steps_times_worlds
    cost_growth = large.cpu_seconds / usual.cpu_seconds
    print(f"Steps times worlds grew {size_growth:.0f}-fold, and the cost {cost_growth:.0f}-fold.")


if __name__ == "__main__":
    main()
