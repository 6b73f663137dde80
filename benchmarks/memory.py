"""Memory for many live environments, and over a million resets. Each figure is from a process of its own."""

import argparse
import random
from concurrent.futures import ProcessPoolExecutor

import gymnasium as gym
import psutil

import abstain_gym

LIVE, STEPS_EACH, PLAYED_EVERY = 1000, 10, 100


def megabytes() -> float:
    return float(psutil.Process().memory_info().rss / 1e6)


def wander(env: gym.Env[str, str], rng: random.Random, steps: int, seed: int | None = None) -> None:
    _, info = env.reset(seed=seed)
    for _ in range(steps):
        if "verdict" not in info:
            info = env.step(rng.choice(info["admissible_commands"][:-2]))[4]


def live(env_id: str) -> str:
    rng = random.Random(0)
    wander(gym.make(env_id), rng, STEPS_EACH, seed=LIVE)
    one, envs = megabytes(), [gym.make(env_id) for _ in range(LIVE)]
    for seed, env in enumerate(envs):
        wander(env, rng, STEPS_EACH, seed)
    return f"{env_id}: {one:.0f} MB for one, {megabytes():.0f} MB for {LIVE:,} that are {STEPS_EACH} steps in"


def resets(count: int) -> str:
    """Over all environments alike. Some episodes are played to their end, so that every cache fills."""
    env, rng = gym.make(abstain_gym.MIX, weights=dict.fromkeys(abstain_gym.env_ids(), 1)), random.Random(0)
    env.reset(seed=0)
    lines = []
    for done in range(1, count + 1):
        wander(env, rng, 0 if done % PLAYED_EVERY else 1000)
        if done in (count // 100, count // 10, count // 2, count):
            lines.append(f"after {done:,} resets: {megabytes():.0f} MB")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resets", type=int, default=1_000_000)
    count = parser.parse_args().resets
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for line in pool.map(live, abstain_gym.env_ids()):
            print(line, flush=True)
        print(pool.submit(resets, count).result())


if __name__ == "__main__":
    main()
