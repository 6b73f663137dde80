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
from typing import NamedTuple

import gymnasium as gym
import psutil
from textworld_express import TextWorldExpressEnv

import abstain_gym

Player = Callable[[], int]
"""A function that plays one episode, and returns its number of steps."""

TEXTWORLD_EXPRESS = "textworld-express"
CARTPOLE = "CartPole-v1"
REPORT_COMMANDS = 2  # our admissible commands end with `done` and `abstain`
SEARCH_WORDS = 4
START_UP_RUNS = 7


class StartUp(NamedTuple):
    """The cost of a new process, from before the imports to the first observation."""

    seconds: float
    megabytes: float


def shop_request_words(first_observation: str) -> list[str]:
    """The words of the request on the shop's first page. Other environments have no such page, and get none."""
    if " [SEP] " not in first_observation:
        return []
    _title, _label, request, *_ = first_observation.split(" [SEP] ")
    return re.findall(r"\w+", request)


# The players index by `rng.random()`, since `rng.choice` is slower and its time would count as the environment's.


def our_player(env_id: str, difficulty: str, briefing: str | None = None) -> Player:
    env = gym.make(env_id, difficulty=difficulty, briefing=briefing)
    env.reset(seed=0)
    rng = random.Random(0)

    def play() -> int:
        observation, info = env.reset()
        words = shop_request_words(observation)
        steps = 0
        while "verdict" not in info:
            commands = info["admissible_commands"]
            action = commands[int(rng.random() * (len(commands) - REPORT_COMMANDS))]
            if words and action.startswith("search["):  # real words, so that the search has work to do
                action = f"search[{' '.join(rng.choices(words, k=SEARCH_WORDS))}]"
            _, _, _, _, info = env.step(action)
            steps += 1
        return steps

    return play


def textworld_express_player() -> Player:
    env = TextWorldExpressEnv(envStepLimit=100)
    env.load(gameName="cookingworld", gameParams="")
    rng = random.Random(0)

    def play() -> int:
        _, info = env.reset(seed=rng.randrange(1000), gameFold="train")
        steps = 0
        done = False
        while not done:
            commands = info["validActions"]
            _, _, done, info = env.step(commands[int(rng.random() * len(commands))])
            steps += 1
        return steps

    return play


def cartpole_player() -> Player:
    env = gym.make(CARTPOLE)
    env.reset(seed=0)
    rng = random.Random(0)

    def play() -> int:
        env.reset()
        steps = 0
        done = False
        while not done:
            _, _, terminated, truncated, _ = env.step(rng.getrandbits(1))
            done = terminated or truncated
            steps += 1
        return steps

    return play


def cpu_seconds(*, with_children: bool) -> float:
    """The CPU time used so far. textworld-express runs in a JVM, and the shell in a worker: child processes."""
    children = psutil.Process().children(recursive=True) if with_children else []
    return time.process_time() + sum(child.cpu_times().user + child.cpu_times().system for child in children)


def steps_per_cpu_second(play: Player, seconds: float, *, with_children: bool) -> float:
    """Play whole episodes until that many seconds have passed on the clock, and return the speed."""
    deadline = time.monotonic() + seconds
    start = cpu_seconds(with_children=with_children)
    steps = 0
    while time.monotonic() < deadline:
        steps += play()
    return steps / (cpu_seconds(with_children=with_children) - start)


def start_up(env_id: str) -> StartUp:
    """The medians over several new processes."""
    script = Path(__file__).with_name("start_up.py")
    runs = []
    for _ in range(START_UP_RUNS):
        seconds, megabytes = subprocess.check_output([sys.executable, script, env_id]).split()
        runs.append(StartUp(float(seconds), float(megabytes)))
    return StartUp(statistics.median(run.seconds for run in runs), statistics.median(run.megabytes for run in runs))


def measure_round(players: dict[str, Player], seconds: float) -> dict[str, float]:
    """Each player's speed, measured once."""
    return {
        name: steps_per_cpu_second(play, seconds, with_children=name == TEXTWORLD_EXPRESS or "Terminal" in name)
        for name, play in players.items()
    }


def table_row(name: str, rounds: list[dict[str, float]]) -> str:
    """A player's speed, and its ratio to each reference's in the same round. All are medians over the rounds."""
    speed = statistics.median(speeds[name] for speeds in rounds)
    times_express = statistics.median(speeds[name] / speeds[TEXTWORLD_EXPRESS] for speeds in rounds)
    times_cartpole = statistics.median(speeds[name] / speeds[CARTPOLE] for speeds in rounds)
    return f"{name:24}{speed:12,.0f}{times_express:22.1f}{times_cartpole:12.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warm-up", type=float, default=30, help="seconds for the JVM")
    parser.add_argument("--seconds", type=float, default=3, help="for each environment in each round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--difficulty", default="medium")
    arguments = parser.parse_args()

    for env_id in abstain_gym.env_ids():
        cost = start_up(env_id)
        print(f"{env_id}: first observation after {cost.seconds:.2f} s, {cost.megabytes:.0f} MB")

    players = {TEXTWORLD_EXPRESS: textworld_express_player(), CARTPOLE: cartpole_player()}
    for env_id in abstain_gym.env_ids():
        players[env_id] = our_player(env_id, arguments.difficulty)
        players[f"{env_id} natural"] = our_player(env_id, arguments.difficulty, "natural")
    steps_per_cpu_second(players[TEXTWORLD_EXPRESS], arguments.warm_up, with_children=True)  # lets the JVM compile
    # Interleaved, so that a change in the machine's speed falls on all alike.
    rounds = [measure_round(players, arguments.seconds) for _ in range(arguments.rounds)]
    print(f"\n{'':24}{'steps/CPU-s':>12}{'x ' + TEXTWORLD_EXPRESS:>22}{'x CartPole':>12}")
    for name in (TEXTWORLD_EXPRESS, CARTPOLE, *abstain_gym.env_ids()):
        print(table_row(name, rounds))
    print()
    for env_id in abstain_gym.env_ids():
        ratio = statistics.median(rates[f"{env_id} natural"] / rates[env_id] for rates in rounds)
        print(f"{env_id}: the natural briefing runs at {ratio:.2f} of that")


if __name__ == "__main__":
    main()
