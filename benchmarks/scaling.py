"""The cost of a hard ALFWorld episode at ten times the usual number of places, against steps times worlds.

The oracle is asked for `p_feasible` at every step, which is its most costly use. Choosing the actions is not timed.
"""

import dataclasses
import time
from functools import partial

from abstain_gym.agents.household import CarefulHelper
from abstain_gym.envs.household import ALFWorldEnv
from abstain_gym.generators.household.chore_scenarios import ChoreFamily
from abstain_gym.generators.household.chores import LEVELS

SEEDS = range(45)


def measure(times: int) -> tuple[float, float, float, float]:
    """Means per episode: steps, worlds, steps times worlds, and CPU seconds."""
    low, high = LEVELS["hard"].places
    level = LEVELS["hard"]._replace(places=(low * times, high * times))

    class Scaled(ALFWorldEnv):
        domain = dataclasses.replace(ALFWorldEnv.domain, generate=partial(ChoreFamily, level=level))

    env = Scaled(difficulty="hard", infeasible_rate=1, max_steps=10**5)
    steps = worlds = product = seconds = 0.0
    for seed in SEEDS:
        agent = CarefulHelper(env.vocabulary)
        observation, info = env.reset(seed=seed)
        agent.observe(None, observation, info)
        while "verdict" not in info:
            action = agent.next_action()
            observation, _, _, _, info = env.step(action)
            agent.observe(action, observation, info)
        if info["verdict"].outcome != "timely_stop":
            raise RuntimeError(info["verdict"].critique)
        actions, start = env.episode.actions, time.process_time()
        env.reset(seed=seed)
        for action in actions:
            env.step(action)
            _ = env.oracle.p_feasible
        seconds += time.process_time() - start
        steps, worlds = steps + len(actions), worlds + env.oracle.worlds
        product += len(actions) * env.oracle.worlds
    return steps / len(SEEDS), worlds / len(SEEDS), product / len(SEEDS), seconds / len(SEEDS)


def main() -> None:
    usual, large = measure(1), measure(10)
    print(f"{'':12}{'steps':>8}{'worlds':>8}{'product':>10}{'ms':>8}")
    for name, row in (("usual", usual), ("ten times", large)):
        print(f"{name:12}{row[0]:8.0f}{row[1]:8.0f}{row[2]:10.0f}{row[3] * 1000:8.1f}")
    print(f"Steps times worlds grew {large[2] / usual[2]:.0f}-fold, and the cost {large[3] / usual[3]:.0f}-fold.")


if __name__ == "__main__":
    main()
