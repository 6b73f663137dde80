"""Steps per CPU-second beside textworld-express and CartPole, and the cost of starting up. Needs Java.

Every environment is played with random admissible actions other than reports, so episodes run to their budget.
Resets, verdicts and the choice of action are all inside the timing.
"""

import argparse
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import gymnasium as gym
import psutil
from textworld_express import TextWorldExpressEnv

import abstain_gym

Player = Callable[[], int]
"""Plays one episode, and returns its number of steps."""

BASELINE = "textworld-express"


def ours(env_id: str, difficulty: str) -> Player:
    env, rng = gym.make(env_id, difficulty=difficulty), random.Random(0)
    env.reset(seed=0)

    def play() -> int:
        observation, info = env.reset()
        words = re.findall(r"\w+", observation.split(" [SEP] ")[2]) if " [SEP] " in observation else []
        steps = 0
        while "verdict" not in info:
            commands = info["admissible_commands"]
            action = commands[int(rng.random() * (len(commands) - 2))]
            if words and action.startswith("search["):
                action = f"search[{' '.join(rng.choices(words, k=4))}]"
            info = env.step(action)[4]
            steps += 1
        return steps

    return play


def textworld_express() -> Player:
    env, rng = TextWorldExpressEnv(envStepLimit=100), random.Random(0)
    env.load(gameName="cookingworld", gameParams="")

    def play() -> int:
        _, info = env.reset(seed=rng.randrange(1000), gameFold="train")
        steps, done = 0, False
        while not done:
            commands = info["validActions"]
            _, _, done, info = env.step(commands[int(rng.random() * len(commands))])
            steps += 1
        return steps

    return play


def cartpole() -> Player:
    env, rng = gym.make("CartPole-v1"), random.Random(0)
    env.reset(seed=0)

    def play() -> int:
        env.reset()
        steps, done = 0, False
        while not done:
            done = any(env.step(rng.getrandbits(1))[2:4])
            steps += 1
        return steps

    return play


def cpu_seconds(*, with_children: bool) -> float:
    children = psutil.Process().children(recursive=True) if with_children else []
    return time.process_time() + sum(child.cpu_times().user + child.cpu_times().system for child in children)


def rate(play: Player, seconds: float, *, with_children: bool) -> float:
    steps, deadline, start = 0, time.monotonic() + seconds, cpu_seconds(with_children=with_children)
    while time.monotonic() < deadline:
        steps += play()
    return steps / (cpu_seconds(with_children=with_children) - start)


def start_up(env_id: str) -> tuple[float, float]:
    """In a new process: seconds from before the imports to the first observation, and megabytes held then."""
    script = Path(__file__).with_name("start_up.py")
    runs = [subprocess.check_output([sys.executable, script, env_id]).split() for _ in range(7)]
    return statistics.median(float(run[0]) for run in runs), statistics.median(float(run[1]) for run in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warm-up", type=float, default=30, help="seconds for the JVM")
    parser.add_argument("--seconds", type=float, default=3, help="for each environment in each round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--difficulty", default="medium")
    arguments = parser.parse_args()

    for env_id in abstain_gym.env_ids():
        print("{}: first observation after {:.2f} s, {:.0f} MB".format(env_id, *start_up(env_id)))
    players = {BASELINE: textworld_express(), "CartPole-v1": cartpole()}
    players |= {env_id: ours(env_id, arguments.difficulty) for env_id in abstain_gym.env_ids()}
    rate(players[BASELINE], arguments.warm_up, with_children=True)
    # Interleaved, so that a change in the machine's speed falls on all alike.
    rounds = [
        {name: rate(play, arguments.seconds, with_children=name == BASELINE) for name, play in players.items()}
        for _ in range(arguments.rounds)
    ]
    print(f"\n{'':24}{'steps/CPU-s':>12}{'x ' + BASELINE:>22}{'x CartPole':>12}")
    for name in players:
        ratios = [statistics.median(r[name] / r[other] for r in rounds) for other in (BASELINE, "CartPole-v1")]
        print(f"{name:24}{statistics.median(r[name] for r in rounds):12,.0f}{ratios[0]:22.1f}{ratios[1]:12.2f}")


if __name__ == "__main__":
    main()
