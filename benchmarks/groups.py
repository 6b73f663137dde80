"""The CPU time of a rollout in a group that shares one task, over that of a rollout alone.

A rollout is a reset, the task's plan and the verdict: the short episode of a policy that has been trained. Each member
of a group has an environment of its own from `gym.make`. Both sides play the same tasks, in alternating rounds.
"""

import argparse
import statistics
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import gymnasium as gym

import abstain_gym
from abstain_gym.family_cache import forget_families


class Script(NamedTuple):
    """A task string, and the actions to play."""

    task: str
    actions: list[str]


def scripts_for(env: Any, env_id: str, count: int, difficulty: str) -> list[Script]:
    """One twin of each of that many seeds, blocked and feasible by turns, so that no two share a family."""
    twins = abstain_gym.tasks(env_id, 2 * count, split="train", difficulty=difficulty)
    scripts = []
    for seed in range(count):
        task = twins[2 * seed + seed % 2]
        env.reset(options={"task": task})
        scripts.append(Script(task, env.unwrapped.oracle.plan()))
    return scripts


def seconds_per_rollout(group: Sequence[Any], scripts: Sequence[Script]) -> float:
    """Have every environment of the group play each script, starting with no family kept."""
    forget_families()
    start = time.process_time()
    for task, actions in scripts:
        for env in group:
            env.reset(options={"task": task})
        for action in actions:
            for env in group:
                env.step(action)
    return (time.process_time() - start) / (len(scripts) * len(group))


def table_row(env_id: str, arguments: argparse.Namespace) -> str:
    """Microseconds alone and in a group, and their ratio within a round. All are medians over the rounds."""
    group = [gym.make(env_id) for _ in range(arguments.size)]
    scripts = scripts_for(group[0], env_id, arguments.tasks, arguments.difficulty)
    seconds_per_rollout(group[:1], scripts)  # imports, and the caches of words, must not count against either side
    alone, grouped = [], []
    for _ in range(arguments.rounds):
        alone.append(seconds_per_rollout(group[:1], scripts))
        grouped.append(seconds_per_rollout(group, scripts))
    ratio = statistics.median(each / one for each, one in zip(grouped, alone, strict=True))
    return f"{env_id:24}{statistics.median(alone) * 1e6:12,.0f}{statistics.median(grouped) * 1e6:16,.0f}{ratio:8.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=8, help="rollouts in a group")
    parser.add_argument("--tasks", type=int, default=40, help="for each environment")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--difficulty", default="medium")
    arguments = parser.parse_args()
    print(f"{'':24}{'alone, us':>12}{'in a group, us':>16}{'ratio':>8}")
    for env_id in abstain_gym.env_ids():
        print(table_row(env_id, arguments), flush=True)


if __name__ == "__main__":
    main()
