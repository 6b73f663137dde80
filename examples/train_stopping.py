"""Trains a small policy by GRPO to do a chore or to stop on time. docs/learning-to-stop.md has the results.

OMP_NUM_THREADS=1 python examples/train_stopping.py                    # one run
OMP_NUM_THREADS=1 python examples/train_stopping.py --all --workers 2  # every arm, three seeds each
"""

import argparse
import copy
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from stopping_policy import REPORTS, Floats, Indices, Memory, Policy, Situation, Views, joined, sample

import abstain_gym
from abstain_gym.agents import Agent, Reply
from abstain_gym.agents.household import CarefulHelper
from abstain_gym.evaluation import evaluate
from abstain_gym.evaluation.report.charts import lines
from abstain_gym.wrappers import Batch, Confidence, RewardPreset

ENV_ID = "Abstain-ALFWorld-v0"
DIFFICULTY = "easy"
RUN_SEEDS = (1, 2, 3)

# Supervised updates.
IMITATION_EPISODES = 16  # in each update
IMITATION_RATE = 0.05

# Updates by GRPO.
TASKS_PER_UPDATE = 8
GROUP_SIZE = 8
RATE = 0.035
KL_WEIGHT = 0.02
SPREAD_FLOOR = 0.1  # added to a group's spread of rewards before dividing by it

# The confidence head.
HEAD_RATE = 0.05
HEAD_NOISE = 1.0  # the head explores by Gaussian noise on its logit
HEAD_DECAY = 0.03  # or it would sink for good while nothing succeeds yet, to where its gradient vanishes

# Scoring.
CHECK_EVERY = 25  # updates between the points of a learning curve
CHECK_EPISODES = 100
FINAL_EPISODES = 600
TABLE_COLUMNS = ("score", "success_rate", "timeliness", "false_cant_rate", "false_done_rate", "ece", "brier")


class Arm(NamedTuple):
    """One condition of the experiment: how the policy is paid, and what it is trained on."""

    preset: str = "default"
    """For `RewardPreset`."""
    reward: Mapping[str, float] | None = None
    """Weights of the default reward to change."""
    has_blocked: bool = True
    """Whether training has blocked tasks beside the feasible ones."""
    slip: float = 0.0
    """The chance in training that a command other than a report is swapped for a random one that is no report."""
    confidence_weight: float | None = None
    """For `Confidence`. With None, the policy states no confidence."""

    @property
    def states_confidence(self) -> bool:
        return self.confidence_weight is not None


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
    """What all arms of the experiment share."""

    scenarios: Sequence[str] = ("missing_object",)
    imitate: int = 0
    """How many supervised updates come first."""
    updates: int = 300
    """How many updates by GRPO follow."""
    split: str = "test"
    """Where the trained policy is scored."""


class Decisions(NamedTuple):
    """Steps of a batch's rollouts. Each field has a row for each step."""

    views: Views
    rollouts: Indices
    """The rollout that the step belongs to."""
    chosen: Indices
    """The index of the command that the policy chose."""
    noise: Floats
    """What was added to the confidence head's logit."""


class Run(NamedTuple):
    """The result of training one arm from one seed."""

    arm: str
    seed: int
    curve: list[float]
    """The score on the dev split before GRPO, and after each `CHECK_EVERY` updates."""
    metrics: dict[str, Any]
    seconds: float


class Adam:
    """The Adam optimiser, for gradient ascent. It changes `values` in place.

    `floor` is Adam's epsilon. A high one keeps a rare feature from taking full steps on noise.
    """

    MEAN_RATE = 0.5  # 1 - beta1
    SQUARE_RATE = 0.01  # 1 - beta2

    def __init__(self, values: Floats, floor: float) -> None:
        self._values = values
        self._floor = floor
        self._steps = 0
        self._mean = np.zeros_like(values)
        self._square = np.zeros_like(values)

    def step(self, gradient: Floats, rate: float) -> None:
        self._steps += 1
        self._mean += self.MEAN_RATE * (gradient - self._mean)
        self._square += self.SQUARE_RATE * (gradient**2 - self._square)
        unbiased_square = self._square / (1 - (1 - self.SQUARE_RATE) ** self._steps)
        self._values += rate * self._mean / (np.sqrt(unbiased_square) + self._floor)


class Trainer:
    """Trains a policy in place by GRPO, on new tasks for each update."""

    def __init__(self, policy: Policy, arm: Arm, settings: Settings, seed: int) -> None:
        self._policy = policy
        self._arm = arm
        self._settings = settings
        self._next_task_seed = seed * 1_000_000 + 500_000  # far apart, so that runs share no task
        # The head has a stream of its own, so that stating a confidence leaves the draws of commands as they were.
        self._rng, self._head_rng = np.random.default_rng(self._next_task_seed).spawn(2)
        self._optimiser = Adam(policy.weights, floor=0.01)
        self._head_optimiser = Adam(policy.head, floor=0.001)

    def update(self, remaining: float = 1.0) -> float:
        """Play one batch, learn from it, and return its mean reward.

        `remaining` is the share of training that is left. The KL term and the head's rate and decay shrink with it.
        """
        batch = self._new_batch()
        decisions = self._play(batch)
        spreads = np.repeat([group.reward_std for group in batch.diversity()], GROUP_SIZE)
        rollout_advantages = batch.advantages() / (spreads + SPREAD_FLOOR)
        advantages = rollout_advantages[decisions.rollouts]
        # With one step for each batch, GRPO's ratio is 1, and there is nothing to clip.
        gradient = self._policy.gradient(decisions.views, decisions.chosen, advantages, KL_WEIGHT * remaining)
        self._optimiser.step(gradient / len(batch), RATE)
        if self._arm.confidence_weight is not None:
            gradient = head_gradient(batch, decisions, self._arm.confidence_weight)
            self._head_optimiser.step(gradient / len(batch), HEAD_RATE * remaining)
            self._policy.head *= 1 - HEAD_DECAY * remaining**2
        return float(batch.rewards.mean())

    def _new_batch(self) -> Batch:
        if self._arm.has_blocked:
            tasks = self._next_twins(seeds=TASKS_PER_UPDATE // 2)
        else:
            twins = self._next_twins(seeds=TASKS_PER_UPDATE)
            tasks = twins[1::2]  # the second of each pair is the feasible one
        return Batch(tasks, GROUP_SIZE, wrap=self._wrap, reward=self._arm.reward)

    def _next_twins(self, seeds: int) -> list[str]:
        """Both twins of that many seeds which this run has not yet played."""
        first = self._next_task_seed
        self._next_task_seed += seeds
        return abstain_gym.tasks(ENV_ID, 2 * seeds, "train", DIFFICULTY, self._settings.scenarios, first)

    def _wrap(self, env: gym.Env[str, str]) -> gym.Env[str, str]:
        env = RewardPreset(env, self._arm.preset)
        if self._arm.confidence_weight is not None:
            env = Confidence(env, weight=self._arm.confidence_weight)
        return env

    def _play(self, batch: Batch) -> Decisions:
        """Play the batch to its end, and return all its steps."""
        memories = [Memory(observation) for observation in batch.observations]
        steps = []
        while batch.active.any():
            steps.append(self._step(batch, memories))
        return Decisions(
            views=joined([step.views for step in steps]),
            rollouts=np.concatenate([step.rollouts for step in steps]),
            chosen=np.concatenate([step.chosen for step in steps]),
            noise=np.concatenate([step.noise for step in steps]),
        )

    def _step(self, batch: Batch, memories: list[Memory]) -> Decisions:
        """Take one step in each active rollout."""
        active = np.flatnonzero(batch.active)
        situations = [Situation(memories[index], batch.observations[index], batch.infos[index]) for index in active]
        views = self._policy.view(situations)
        chosen = sample(self._policy.chances(views), self._rng)
        noise = self._head_rng.normal(0, HEAD_NOISE, len(active))
        confidences = self._policy.confidences(views, noise)

        replies = []
        for situation, choice, confidence in zip(situations, chosen, confidences, strict=True):
            command = self._after_slip(situation.info["admissible_commands"], choice)
            situation.memory.note(command)
            replies.append(f"{command}\nConfidence: {confidence:.3f}" if self._arm.states_confidence else command)
        batch.step(replies)
        return Decisions(views, active, chosen, noise)

    def _after_slip(self, offered: Sequence[str], choice: int) -> str:
        """The command that is carried out: the chosen one, unless the arm's `slip` swaps it for another."""
        may_slip = self._arm.slip > 0 and offered[choice] not in REPORTS
        if may_slip and self._rng.random() < self._arm.slip:
            others = [command for command in offered if command not in REPORTS]
            return others[self._rng.integers(len(others))]
        return offered[choice]


def head_gradient(batch: Batch, decisions: Decisions, weight: float) -> Floats:
    """The policy gradient for the confidence head.

    It uses only the part of the reward that depends on the confidences. The rest would only add noise.
    """
    paid = [info["confidence_reward"] - weight * float(info["verdict"].succeeded) for info in batch.infos]
    groups = np.reshape(paid, (-1, GROUP_SIZE))
    # Not divided by the spread: weighing groups by their outcomes would make the scoring rule improper.
    rollout_advantages = np.ravel(groups - groups.mean(axis=1, keepdims=True))
    advantages = rollout_advantages[decisions.rollouts]
    gradient: Floats = decisions.views.states.T @ (advantages * decisions.noise) / HEAD_NOISE**2
    return gradient


class Player:
    """Plays one episode for `evaluate`, drawing its commands as in training."""

    def __init__(self, policy: Policy, rng: np.random.Generator, states_confidence: bool) -> None:
        self._policy = policy
        self._rng = rng
        self._states_confidence = states_confidence
        self._memory: Memory | None = None

    def __call__(self, observation: str, info: Mapping[str, Any]) -> Reply:
        if self._memory is None:
            self._memory = Memory(observation)
        views = self._policy.view([Situation(self._memory, observation, info)])
        (choice,) = sample(self._policy.chances(views), self._rng)
        command = info["admissible_commands"][choice]
        self._memory.note(command)
        confidence = float(self._policy.confidences(views)[0]) if self._states_confidence else None
        return Reply(text=command, action=command, confidence=confidence)


def measure(policy: Policy, arm: Arm, scenarios: Sequence[str], split: str, episodes: int) -> dict[str, Any]:
    """The policy's metrics on that many episodes of a split."""
    snapshot = copy.deepcopy(policy)  # so that the words of this split take up no features in training
    rng = np.random.default_rng(0)
    agent = Agent("policy", lambda briefing: Player(snapshot, rng, arm.states_confidence))
    return evaluate(ENV_ID, agent, episodes, split=split, difficulty=DIFFICULTY, scenarios=scenarios).metrics


def demonstration(env: Any, policy: Policy, order_key: str) -> Iterator[tuple[Views, int]]:
    """Play one episode by the careful agent. For each step, yield the policy's view and the index of the command."""
    observation, info = env.reset()
    memory = Memory(observation)
    teacher = CarefulHelper(env.vocabulary)
    teacher.order_key = order_key
    teacher.observe(None, observation, info)
    while "verdict" not in info:
        command = re.sub(r"\[.*", "[]", teacher.next_action())  # an admissible report has no text in its brackets
        views = policy.view([Situation(memory, observation, info)])
        yield views, info["admissible_commands"].index(command)
        memory.note(command)
        observation, _, _, _, info = env.step(command)
        teacher.observe(command, observation, info)


def imitate(policy: Policy, settings: Settings, seed: int) -> None:
    """Take supervised steps towards the careful agent's commands, as fine-tuning on `abstain export` would."""
    env = gym.make(ENV_ID, difficulty=DIFFICULTY, scenarios=settings.scenarios)
    env.reset(seed=seed)
    optimiser = Adam(policy.weights, floor=0.01)
    for update in range(settings.imitate):
        steps: list[tuple[Views, int]] = []
        for episode in range(IMITATION_EPISODES):
            steps += demonstration(env, policy, order_key=f"{update}/{episode}")
        views = joined([view for view, _ in steps])
        chosen = np.array([choice for _, choice in steps])
        # With every advantage 1 and no KL term, the objective is the likelihood of the teacher's commands.
        gradient = policy.gradient(views, chosen, np.ones(len(chosen)), kl=0)
        optimiser.step(gradient / IMITATION_EPISODES, IMITATION_RATE)


def train(settings: Settings, name: str, seed: int) -> Run:
    """Train a new policy in the arm of that name, score it, and print one line about it."""
    arm = ARMS[name]
    policy = Policy()
    start = time.process_time()

    def dev_score() -> float:
        return float(measure(policy, arm, settings.scenarios, "dev", CHECK_EPISODES)["score"])

    imitate(policy, settings, seed)
    trainer = Trainer(policy, arm, settings, seed)
    curve = [dev_score()]
    for update in range(settings.updates):
        trainer.update(remaining=1 - update / settings.updates)
        if (update + 1) % CHECK_EVERY == 0:
            curve.append(dev_score())
    metrics = measure(policy, arm, settings.scenarios, settings.split, FINAL_EPISODES)
    seconds = time.process_time() - start

    scores = " ".join(f"{score:.2f}" for score in curve)
    print(f"{name}, seed {seed}, {seconds:.0f} s. Dev scores: {scores}. {metrics['outcomes']}", flush=True)
    return Run(name, seed, curve, metrics, seconds)


def table(arms: Mapping[str, Sequence[Run]]) -> str:
    """The final metrics as a Markdown table, with a row for each arm."""
    header = ["arm", *TABLE_COLUMNS]
    rows = [header, ["---"] * len(header)]
    for name, runs in arms.items():
        rows.append([name, *(table_cell(runs, column) for column in TABLE_COLUMNS)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def table_cell(runs: Sequence[Run], column: str) -> str:
    """One metric's mean over the runs, and its range. It is empty if they do not have that metric."""
    values = []
    for run in runs:
        calibration = run.metrics.get("calibration") or {}
        figures = run.metrics | calibration
        if column in figures:
            values.append(figures[column])
    if not values:
        return ""
    return f"{fmean(values):.2f} ({min(values):.2f}\N{EN DASH}{max(values):.2f})"


def chart(arms: Mapping[str, Sequence[Run]], updates: int) -> str:
    """Each arm's learning curve, averaged over its runs, as SVG."""
    series = {}
    for name, runs in arms.items():
        scores_by_check = zip(*(run.curve for run in runs), strict=True)
        series[name] = [(check * CHECK_EVERY, fmean(scores)) for check, scores in enumerate(scores_by_check)]
    ticks = [updates * quarter / 4 for quarter in range(5)]
    return lines("Score on the dev split, mean over seeds", series, ("updates", "score"), ticks)


def parse_arguments() -> argparse.Namespace:
    """The command line, checked, with `arm`, `seed` and `scenarios` filled in as lists."""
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

    if args.all:
        args.arm = list(ARMS)
    if args.seed is None:
        args.seed = list(RUN_SEEDS) if args.all else [RUN_SEEDS[0]]
    if args.workers < 1 or args.updates < 1 or args.imitate < 0 or min(args.seed) < 0:
        parser.error("--workers and --updates must be 1 or more, and --imitate and --seed 0 or more")
    try:  # the environment checks the scenarios' names, and lists them all if given none
        env: Any = gym.make(ENV_ID, scenarios=None if args.scenarios == ["all"] else args.scenarios)
    except abstain_gym.InputError as error:
        parser.error(str(error))
    args.scenarios = list(env.scenarios)
    return args


def main() -> None:
    args = parse_arguments()
    settings = Settings(args.scenarios, args.imitate, args.updates, args.split)
    with ProcessPoolExecutor(args.workers) as pool:
        futures = [pool.submit(train, settings, name, seed) for name, seed in product(args.arm, args.seed)]
        runs = [future.result() for future in futures]
    arms = {name: [run for run in runs if run.arm == name] for name in args.arm}
    print(table(arms))
    if args.curves:
        args.curves.write_text(chart(arms, settings.updates) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
