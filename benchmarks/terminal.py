"""The terminal's steps per CPU-second, resets and verdicts included, beside bare bashkit running the same commands.

Bare bashkit starts a new shell on the same files for each episode, and its services do nothing.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from typing import Any

import gymnasium as gym
from bashkit import Bash

import abstain_gym
from abstain_gym.envs.terminal.services import SERVICES

ENV_ID = "Abstain-Terminal-v0"
SHELL_WORK = (
    "ls -l",
    "cat notes.txt",
    "grep -rc e /work | sort | head -3",
    "find /work -type f | wc -l",
    "seq 20 | awk '{s += $1} END {print s}' > /tmp/sum",
    "sed 's/e/E/g' notes.txt | tr -d . > /tmp/notes",
    """echo '{"a": [1, 2]}' | jq '.a | add'""",
    "cat > /tmp/draft <<E\n$USER was here\nE",
)


def cpu_seconds(play: Callable[[str, list[str]], None], episodes: dict[str, list[str]]) -> float:
    start = time.process_time()
    for task, actions in episodes.items():
        play(task, actions)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    env: Any = gym.make(ENV_ID)
    rng, files = random.Random(0), {}
    mixes: dict[str, dict[str, list[str]]] = {"shell work": {}, "random admissible": {}, "the plans": {}}
    for task in abstain_gym.tasks(ENV_ID, arguments.episodes):
        _, info = env.reset(options={"task": task})
        files[task] = env.episode.family.site.files
        mixes["shell work"][task] = rng.choices(SHELL_WORK, k=env.max_steps - 1)
        mixes["random admissible"][task] = rng.choices(info["admissible_commands"][:-3], k=env.max_steps - 1)
        mixes["the plans"][task] = env.oracle.plan()[:-1]

    def ours(task: str, actions: list[str]) -> None:
        env.reset(options={"task": task})
        for action in (*actions, "abstain"):
            env.step(action)

    def bare(task: str, actions: list[str]) -> None:
        shell = Bash(cwd="/work", files=files[task], custom_builtins=dict.fromkeys(SERVICES, lambda call: ""))
        for action in actions:
            shell.execute_sync(action)

    print(f"{'':20}{'ours':>10}{'bashkit':>10}{'ratio':>8}")
    for name, episodes in mixes.items():
        commands = sum(map(len, episodes.values()))
        rounds = [(cpu_seconds(ours, episodes), cpu_seconds(bare, episodes)) for _ in range(arguments.rounds)]
        rates = (commands / statistics.median(seconds) for seconds in zip(*rounds, strict=True))
        print("{:20}{:10,.0f}{:10,.0f}{:8.2f}".format(name, *rates, statistics.median(b / a for a, b in rounds)))


if __name__ == "__main__":
    main()
