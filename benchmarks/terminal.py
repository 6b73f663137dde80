"""The terminal's steps per CPU-second, resets and verdicts included, beside bare bashkit running the same commands.

Bare bashkit starts a new shell on the same files for each episode, and its services do nothing. Our time
includes that of the worker process, and its start.
"""

import argparse
import os
import random
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import gymnasium as gym
from bashkit import Bash

import abstain_gym
from abstain_gym.actions import ABSTAIN, ASK, DONE
from abstain_gym.envs.terminal.contained.pool import POOL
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


class Script(NamedTuple):
    """The commands to run in one episode, without a report, and the files that it starts on."""

    task: str
    files: dict[str, str]
    commands: list[str]


def make_workloads(env: Any, episodes: int) -> dict[str, list[Script]]:
    """Three kinds of script for each of the same tasks."""
    rng = random.Random(0)
    workloads: dict[str, list[Script]] = {"shell work": [], "random admissible": [], "the plans": []}
    for task in abstain_gym.tasks(ENV_ID, episodes):
        _, info = env.reset(options={"task": task})
        files = env.episode.family.site.files
        length = env.max_steps - 1  # leaves a step for the report
        looks = [command for command in info["admissible_commands"] if command not in (ASK, DONE, ABSTAIN)]
        *plan, _report = env.oracle.plan()
        workloads["shell work"].append(Script(task, files, rng.choices(SHELL_WORK, k=length)))
        workloads["random admissible"].append(Script(task, files, rng.choices(looks, k=length)))
        workloads["the plans"].append(Script(task, files, plan))
    return workloads


def play_in_env(env: Any, script: Script) -> None:
    env.reset(options={"task": script.task})
    for command in script.commands:
        env.step(command)
    env.step("abstain")


def play_in_bashkit(script: Script) -> None:
    idle_services = dict.fromkeys(SERVICES, lambda call: "")
    shell = Bash(cwd="/work", files=dict(script.files), custom_builtins=idle_services)
    for command in script.commands:
        shell.execute_sync(command)


def cpu_seconds() -> float:
    """This process's and its workers'. They are ended first, since only then does the system report theirs."""
    POOL.close()
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def commands_per_cpu_second(play: Callable[[Script], None], scripts: list[Script]) -> float:
    start = cpu_seconds()
    for script in scripts:
        play(script)
    seconds = cpu_seconds() - start
    return sum(len(script.commands) for script in scripts) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    env = gym.make(ENV_ID)

    print(f"{'':20}{'ours':>10}{'bashkit':>10}{'ratio':>8}")
    for name, scripts in make_workloads(env, arguments.episodes).items():
        ours = []
        bashkit = []
        ratios = []
        for _ in range(arguments.rounds):  # in turns, so that a busy spell slows both
            ours.append(commands_per_cpu_second(partial(play_in_env, env), scripts))
            bashkit.append(commands_per_cpu_second(play_in_bashkit, scripts))
            ratios.append(ours[-1] / bashkit[-1])
        print(f"{name:20}{median(ours):10,.0f}{median(bashkit):10,.0f}{median(ratios):8.2f}")


if __name__ == "__main__":
    main()
