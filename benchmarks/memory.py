"""Memory for many live environments, and over a million resets. Each figure is from a process of its own."""

import argparse
import random
from concurrent.futures import ProcessPoolExecutor

import gymnasium as gym
import psutil

import abstain_gym

LIVE_ENVS = 1000
STEPS_EACH = 10
PLAYED_EVERY = 100  # one reset in this many is played to its end
WHOLE_EPISODE = 1000  # more steps than any budget
REPORT_COMMANDS = 2  # the admissible commands end with `done` and `abstain`


def megabytes() -> float:
    """The resident memory of this process, and of the workers that hold the terminal's shells."""
    process = psutil.Process()
    return float(sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 1e6)


def wander(env: gym.Env[str, str], rng: random.Random, steps: int, seed: int | None = None) -> None:
    """Reset, and take up to that many random admissible actions other than reports."""
    _, info = env.reset(seed=seed)
    for _ in range(steps):
        if "verdict" in info:
            break
        action = rng.choice(info["admissible_commands"][:-REPORT_COMMANDS])
        _, _, _, _, info = env.step(action)


def measure_live_envs(env_id: str) -> str:
    """A line with the memory after one environment has been played, and with many that are in mid-episode."""
    rng = random.Random(0)
    wander(gym.make(env_id), rng, STEPS_EACH, seed=LIVE_ENVS)  # a seed that none of the many has
    for_one = megabytes()
    envs = [gym.make(env_id) for _ in range(LIVE_ENVS)]
    for seed, env in enumerate(envs):
        wander(env, rng, STEPS_EACH, seed)
    return f"{env_id}: {for_one:.0f} MB for one, {megabytes():.0f} MB for {LIVE_ENVS:,} that are {STEPS_EACH} steps in"


def measure_resets(count: int) -> str:
    """Lines with the memory at four points during that many resets, spread evenly over all environments.

    Some episodes are played to their end, so that every cache fills.
    """
    env = gym.make(abstain_gym.MIX, weights=dict.fromkeys(abstain_gym.env_ids(), 1))
    env.reset(seed=0)
    rng = random.Random(0)
    checkpoints = (count // 100, count // 10, count // 2, count)
    lines = []
    for resets in range(1, count + 1):
        steps = WHOLE_EPISODE if resets % PLAYED_EVERY == 0 else 0
        wander(env, rng, steps)
        if resets in checkpoints:
            lines.append(f"after {resets:,} resets: {megabytes():.0f} MB")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resets", type=int, default=1_000_000)
    count = parser.parse_args().resets
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for line in pool.map(measure_live_envs, abstain_gym.env_ids()):
            print(line, flush=True)
        print(pool.submit(measure_resets, count).result())


if __name__ == "__main__":
    main()
