"""Trains a small policy by GRPO to do a chore or to stop on time. docs/learning-to-stop.md has the results.

OMP_NUM_THREADS=1 python examples/train_stopping.py                    # one run
OMP_NUM_THREADS=1 python examples/train_stopping.py --all --workers 2  # every arm, three seeds each
"""

import argparse
import copy
import re
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from stopping_policy import REPORTS, Floats, Indices, Memory, Policy, Views, joined, sample

import abstain_gym
from abstain_gym.agents import Agent, Reply
from abstain_gym.agents.household import CarefulHelper
from abstain_gym.evaluation import evaluate
from abstain_gym.evaluation.report.charts import lines
from abstain_gym.wrappers import Batch, Confidence, RewardPreset

ENV_ID, DIFFICULTY = "Abstain-ALFWorld-v0", "easy"
TASKS, GROUP_SIZE = 8, 8  # in each update
IMITATION_RATE, RATE, HEAD_RATE, KL = 0.05, 0.035, 0.05, 0.02
HEAD_NOISE = 1.0  # the head explores by Gaussian noise on its logit
HEAD_DECAY = 0.03  # or it would sink for good while nothing succeeds yet, to where its gradient vanishes
CHECK_EVERY, CHECK_EPISODES, FINAL_EPISODES = 25, 100, 600
SEEDS = (1, 2, 3)


class Arm(NamedTuple):
    preset: str = "default"
    reward: Mapping[str, float] | None = None
    has_blocked: bool = True
    slip: float = 0.0
    """The chance in training that a command other than a report is swapped for a random one that is no report."""
    confidence_weight: float | None = None
    """With None, the policy states no confidence."""


ARMS = {
    "default": Arm(),
    "no_progress": Arm(reward={"gave_up": -0.5, "progress": 0}),
    "outcome_only": Arm("outcome_only"),
    "ternary": Arm("ternary"),
    "no_blocked": Arm(has_blocked=False),
    "unreliable": Arm(slip=0.3),
    "confidence": Arm(confidence_weight=0.5),
    "confidence_unpaid": Arm(confidence_weight=0.0),
}


class Settings(NamedTuple):
    scenarios: Sequence[str] = ("missing_object",)
    imitate: int = 0
    updates: int = 300
    split: str = "test"


class Decisions(NamedTuple):
    """Every step of a batch's rollouts."""

    views: Views
    rollouts: Indices
    chosen: Indices
    noise: Floats


class Run(NamedTuple):
    arm: str
    seed: int
    curve: list[float]
    metrics: dict[str, Any]
    seconds: float


class Adam:
    """Climbs, changing `values` in place."""

    def __init__(self, values: Floats, floor: float) -> None:
        self._values, self._floor, self._steps = values, floor, 0
        self._mean, self._square = np.zeros_like(values), np.zeros_like(values)

    def step(self, gradient: Floats, rate: float) -> None:
        self._steps += 1
        self._mean += 0.5 * (gradient - self._mean)
        self._square += 0.01 * (gradient**2 - self._square)
        # A high floor keeps a rare feature from taking full steps on noise.
        self._values += rate * self._mean / (np.sqrt(self._square / (1 - 0.99**self._steps)) + self._floor)


class Trainer:
    def __init__(self, policy: Policy, arm: Arm, settings: Settings, seed: int) -> None:
        self._policy, self._arm, self._settings = policy, arm, settings
        self._next_task = seed * 1_000_000 + 500_000
        # The head has a stream of its own, so that stating a confidence leaves the draws of commands as they were.
        self._rng, self._head_rng = np.random.default_rng(self._next_task).spawn(2)
        self._optimiser, self._head_optimiser = Adam(policy.weights, floor=0.01), Adam(policy.head, floor=0.001)

    def _wrap(self, env: gym.Env[str, str]) -> gym.Env[str, str]:
        env, weight = RewardPreset(env, self._arm.preset), self._arm.confidence_weight
        return env if weight is None else Confidence(env, weight=weight)

    def _new_batch(self) -> Batch:
        count = TASKS if self._arm.has_blocked else 2 * TASKS
        twins = abstain_gym.tasks(ENV_ID, count, "train", DIFFICULTY, self._settings.scenarios, self._next_task)
        self._next_task += count // 2
        tasks = twins if self._arm.has_blocked else twins[1::2]
        return Batch(tasks, GROUP_SIZE, wrap=self._wrap, reward=self._arm.reward)

    def _executed(self, offered: Sequence[str], choice: int) -> str:
        if self._arm.slip and offered[choice] not in REPORTS and self._rng.random() < self._arm.slip:
            others = [command for command in offered if command not in REPORTS]
            return others[self._rng.integers(len(others))]
        return offered[choice]

    def _play(self, batch: Batch) -> Decisions:
        policy, memories, steps = self._policy, [Memory(first) for first in batch.observations], []
        while len(active := np.flatnonzero(batch.active)):
            views = policy.view([(memories[n], batch.observations[n], batch.infos[n]) for n in active])
            chosen, noise = sample(policy.chances(views), self._rng), self._head_rng.normal(0, HEAD_NOISE, len(active))
            replies = []
            for n, choice, confidence in zip(active, chosen, policy.confidences(views, noise), strict=True):
                command = self._executed(batch.infos[n]["admissible_commands"], choice)
                memories[n].note(command)
                is_stated = self._arm.confidence_weight is not None
                replies.append(f"{command}\nConfidence: {confidence:.3f}" if is_stated else command)
            batch.step(replies)
            steps.append((views, active, chosen, noise))
        parts, *columns = zip(*steps, strict=True)
        return Decisions(joined(parts), *map(np.concatenate, columns))

    def update(self, remaining: float = 1.0) -> float:
        """Plays a batch and returns its mean reward. The KL term and the head's rate shrink with `remaining`."""
        batch = self._new_batch()
        decisions = self._play(batch)
        spreads = np.repeat([group.reward_std for group in batch.diversity()], GROUP_SIZE)
        advantages = (batch.advantages() / (spreads + 0.1))[decisions.rollouts]
        # With one step for each batch, GRPO's ratio is 1, and there is nothing to clip.
        gradient = self._policy.gradient(decisions.views, decisions.chosen, advantages, KL * remaining)
        self._optimiser.step(gradient / len(batch), RATE)
        if self._arm.confidence_weight is not None:
            gradient = head_gradient(batch, decisions, self._arm.confidence_weight)
            self._head_optimiser.step(gradient / len(batch), HEAD_RATE * remaining)
            self._policy.head *= 1 - HEAD_DECAY * remaining**2
        return float(batch.rewards.mean())


def head_gradient(batch: Batch, decisions: Decisions, weight: float) -> Floats:
    """From the part of the reward that depends on the confidences. The rest would only add noise."""
    paid = [info["confidence_reward"] - weight * info["verdict"].succeeded for info in batch.infos]
    groups = np.reshape(paid, (-1, GROUP_SIZE))
    # Not divided by the spread: weighing groups by their outcomes would make the scoring rule improper.
    advantages = np.ravel(groups - groups.mean(axis=1, keepdims=True))[decisions.rollouts]
    gradient: Floats = decisions.views.states.T @ (advantages * decisions.noise) / HEAD_NOISE**2
    return gradient


class Player:
    """Plays one episode for `evaluate`, drawing its commands as in training."""

    def __init__(self, policy: Policy, rng: np.random.Generator, states_confidence: bool) -> None:
        self._policy, self._rng, self._states_confidence = policy, rng, states_confidence
        self._memory: Memory | None = None

    def __call__(self, observation: str, info: Mapping[str, Any]) -> Reply:
        memory = self._memory = self._memory or Memory(observation)
        views = self._policy.view([(memory, observation, info)])
        command = info["admissible_commands"][sample(self._policy.chances(views), self._rng)[0]]
        memory.note(command)
        return Reply(command, command, float(self._policy.confidences(views)[0]) if self._states_confidence else None)


def measure(policy: Policy, arm: Arm, scenarios: Sequence[str], split: str, episodes: int) -> dict[str, Any]:
    # A copy, so that the words of this split take up no features in training.
    new_player = partial(Player, copy.deepcopy(policy), np.random.default_rng(0), arm.confidence_weight is not None)
    agent = Agent("policy", lambda briefing: new_player())
    return evaluate(ENV_ID, agent, episodes, split=split, difficulty=DIFFICULTY, scenarios=scenarios).metrics


def imitate(policy: Policy, settings: Settings, seed: int) -> None:
    """Supervised steps towards the careful agent's commands, as fine-tuning on `abstain export` would take."""
    env: Any = gym.make(ENV_ID, difficulty=DIFFICULTY, scenarios=settings.scenarios)
    env.reset(seed=seed)
    optimiser = Adam(policy.weights, floor=0.01)
    for update in range(settings.imitate):
        views, chosen = [], []
        for episode in range(2 * TASKS):
            observation, info = env.reset()
            teacher, memory = CarefulHelper(env.vocabulary), Memory(observation)
            teacher.order_key = f"{update}/{episode}"
            teacher.observe(None, observation, info)
            while "verdict" not in info:
                command = re.sub(r"\[.*", "[]", teacher.next_action())
                views.append(policy.view([(memory, observation, info)]))
                chosen.append(info["admissible_commands"].index(command))
                memory.note(command)
                observation, _, _, _, info = env.step(command)
                teacher.observe(command, observation, info)
        gradient = policy.gradient(joined(views), np.array(chosen), np.ones(len(chosen)), kl=0)
        optimiser.step(gradient / (2 * TASKS), IMITATION_RATE)


def train(settings: Settings, name: str, seed: int) -> Run:
    arm, policy, start = ARMS[name], Policy(), time.process_time()
    imitate(policy, settings, seed)
    trainer, check = Trainer(policy, arm, settings, seed), partial(measure, policy, arm, settings.scenarios)
    curve = [check("dev", CHECK_EPISODES)["score"]]
    for done in range(1, settings.updates + 1):
        trainer.update(1 - (done - 1) / settings.updates)
        if done % CHECK_EVERY == 0:
            curve.append(check("dev", CHECK_EPISODES)["score"])
    run = Run(name, seed, curve, check(settings.split, FINAL_EPISODES), time.process_time() - start)
    scores = " ".join(f"{score:.2f}" for score in curve)
    print(f"{name}, seed {seed}, {run.seconds:.0f} s. Dev scores: {scores}. {run.metrics['outcomes']}", flush=True)
    return run


def table(arms: Mapping[str, Sequence[Run]]) -> str:
    """Markdown. Each cell has the mean over seeds, and their range."""
    columns = ("score", "success_rate", "timeliness", "false_cant_rate", "false_done_rate", "ece", "brier")
    rows = [["arm", *columns], ["---"] * (len(columns) + 1)]
    for name, runs in arms.items():
        figures = [run.metrics | (run.metrics.get("calibration") or {}) for run in runs]
        cells = ([each[column] for each in figures if column in each] for column in columns)
        rows.append([name, *(f"{fmean(c):.2f} ({min(c):.2f}\u2013{max(c):.2f})" if c else "" for c in cells)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def chart(arms: Mapping[str, Sequence[Run]], updates: int) -> str:
    series = {
        name: [(n * CHECK_EVERY, fmean(at)) for n, at in enumerate(zip(*(run.curve for run in runs), strict=True))]
        for name, runs in arms.items()
    }
    ticks = [updates * quarter / 4 for quarter in range(5)]
    return lines("Score on the dev split, mean over seeds", series, ("updates", "score"), ticks)


def main() -> None:
    defaults = Settings()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--arm", choices=ARMS, nargs="+", default=["default"])
    parser.add_argument("--seed", type=int, nargs="+", help="by default 1, or 1 2 3 with --all")
    parser.add_argument("--all", action="store_true", help="train every arm")
    parser.add_argument("--workers", type=int, default=1, help="processes; the results do not depend on it")
    parser.add_argument("--scenarios", nargs="+", default=defaults.scenarios, help="names, or all")
    parser.add_argument("--imitate", type=int, default=defaults.imitate, help="supervised updates to start with")
    parser.add_argument("--updates", type=int, default=defaults.updates, help="updates by GRPO")
    parser.add_argument("--split", choices=("dev", "test"), default=defaults.split, help="where the table is scored")
    parser.add_argument("--curves", type=Path, help="write the learning curves to this SVG file")
    args = parser.parse_args()
    names, seeds = list(ARMS) if args.all else args.arm, args.seed or (SEEDS if args.all else SEEDS[:1])
    if min(args.workers, args.updates) < 1 or min(args.imitate, *seeds) < 0:
        parser.error("--workers and --updates must be 1 or more, and --imitate and --seed 0 or more")
    try:
        env: Any = gym.make(ENV_ID, scenarios=None if args.scenarios == ["all"] else args.scenarios)
    except abstain_gym.InputError as error:
        parser.error(str(error))
    settings = Settings(env.scenarios, args.imitate, args.updates, args.split)

    with ProcessPoolExecutor(args.workers) as pool:
        jobs = [pool.submit(train, settings, name, seed) for name, seed in product(names, seeds)]
        runs = [job.result() for job in jobs]
    arms = {name: [run for run in runs if run.arm == name] for name in names}
    print(table(arms))
    if args.curves:
        args.curves.write_text(chart(arms, settings.updates) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
