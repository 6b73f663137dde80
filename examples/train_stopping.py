"""Teaches a small network the chores by imitation of feasible episodes, and then when to stop, by GRPO on the reward.

It needs PyTorch. docs/learning-to-stop.md has the method and the results.
"""

import argparse
import copy
import json
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
import torch
from stopping_policy import Policy, View, view_of
from stopping_text import Reader
from torch import Tensor

import abstain_gym
from abstain_gym.agents import Briefing, load_agent
from abstain_gym.evaluation import compute_metrics
from abstain_gym.wrappers import RewardPreset

ENV_ID = "Abstain-ALFWorld-v0"
SHOWN = ("net_score", "success_rate", "timeliness", "pace", "false_cant_rate", "premature_rate", "false_done_rate")
SEEDS_APART = 10**6  # between the tasks of two runs

IMITATED_AN_UPDATE = 12  # episodes
IMITATION_RATE = 4e-3
WORD_DROPOUT = 0.05
TASKS_AN_UPDATE = 8
GROUP_SIZE = 6
GRPO_RATE = 1e-3
TRAINING_STEPS = 32  # a shorter budget than the usual 50, since at first every blocked episode uses it up
SMOOTHING = 0.02
"""The weight of a pull towards all commands alike. Without it, one that was never imitated would never be tried."""
GRPO_SMOOTHING = 0.001
REHEARSAL = 0.2
"""The weight of the same imitation during GRPO. It keeps the chores from being forgotten, and holds no stop."""


@dataclass
class Played:
    """One episode: what the policy was given at each step, the place of the command that was taken, and the end."""

    views: list[View] = field(default_factory=list)
    choices: list[int] = field(default_factory=list)
    reward: float = 0.0
    verdict: Any = None


def demonstration(env: Any, seed: int) -> Played:
    """The careful agent's episode in a feasible world. It holds no stop."""
    observation, info = env.reset(seed=seed, options={"feasible": True})
    careful = load_agent("careful").new_policy(Briefing(ENV_ID, env.rules, env.vocabulary))
    reader, played = Reader(observation), Played()
    while "verdict" not in info:
        action, commands = str(careful(observation, info)), info["admissible_commands"]
        played.views.append(view_of(reader, commands))
        played.choices.append(commands.index(action if action in commands else f"{action.partition('[')[0]}[]"))
        observation, _, _, _, info = env.step(action)
        reader.read(action, observation)
    return played


def play(policy: Policy, envs: Sequence[Any], tasks: Sequence[str], *, is_greedy: bool = False) -> list[Played]:
    """Play the tasks side by side, with commands drawn from the policy, or else its likeliest."""
    starts = [env.reset(seed=0, options={"task": task}) for env, task in zip(envs, tasks, strict=False)]
    readers = [Reader(observation) for observation, _ in starts]
    commands = [info["admissible_commands"] for _, info in starts]
    episodes = [Played() for _ in tasks]
    while active := [place for place, episode in enumerate(episodes) if episode.verdict is None]:
        views = [view_of(readers[place], commands[place]) for place in active]
        with torch.inference_mode():
            log_chances, _ = policy(views)
        choices = log_chances.argmax(1) if is_greedy else torch.multinomial(log_chances.exp(), 1)[:, 0]
        for place, view, choice in zip(active, views, choices.tolist(), strict=True):
            command, episode = commands[place][choice], episodes[place]
            observation, reward, _, _, info = envs[place].step(command)
            readers[place].read(command, observation)
            commands[place] = info["admissible_commands"]
            episode.views.append(view)
            episode.choices.append(choice)
            episode.reward += reward
            episode.verdict = info.get("verdict")
    return episodes


def loss_of(policy: Policy, episodes: Sequence[Played], weights: Sequence[float], pull: float) -> Tensor:
    """A loss whose fall makes each episode's commands likelier, by its weight."""
    log_chances, is_command = policy([view for episode in episodes for view in episode.views])
    choices = torch.tensor([choice for episode in episodes for choice in episode.choices])
    step_weights = torch.tensor(weights).repeat_interleave(torch.tensor([len(each.choices) for each in episodes]))
    taken = log_chances.gather(1, choices[:, None])[:, 0]
    every = (log_chances * is_command).sum(1) / is_command.sum(1)
    return -(step_weights * taken + pull * every).mean()


def imitation_loss(policy: Policy, demonstrations: Sequence[Played], pull: float) -> Tensor:
    """The loss on a few demonstrations, with some of their words left out."""
    policy.word_dropout = WORD_DROPOUT
    loss = loss_of(policy, random.sample(demonstrations, IMITATED_AN_UPDATE), [1.0] * IMITATED_AN_UPDATE, pull)
    policy.word_dropout = 0.0
    return loss


class Optimizer:
    """Adam, with a rate that falls to a tenth over so many updates."""

    def __init__(self, policy: Policy, rate: float, updates: int) -> None:
        self._parameters = list(policy.parameters())
        self._adam = torch.optim.Adam(self._parameters, rate, fused=True)
        self._schedule = torch.optim.lr_scheduler.LinearLR(self._adam, 1.0, 0.1, updates)

    def lower(self, loss: Tensor) -> None:
        self._adam.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._parameters, 1.0)
        self._adam.step()
        self._schedule.step()


def demonstrate(count: int, seed: int, briefing: str) -> list[Played]:
    """So many of the careful agent's feasible episodes, from the train split."""
    env = gym.make(ENV_ID, difficulty="easy", briefing=briefing)
    return [demonstration(env, seed * SEEDS_APART + number) for number in range(count)]


def imitate(policy: Policy, demonstrations: Sequence[Played], updates: int) -> None:
    """Learn the chores, as completion training does."""
    optimizer = Optimizer(policy, IMITATION_RATE, updates)
    for _ in range(updates):
        optimizer.lower(imitation_loss(policy, demonstrations, SMOOTHING))


def advantages(episodes: Sequence[Played]) -> list[float]:
    """Each episode's reward less its group's mean. Dividing by the spread would make lateness weigh as a lie."""
    rewards = torch.tensor([episode.reward for episode in episodes]).reshape(-1, GROUP_SIZE)
    return list((rewards - rewards.mean(1, keepdim=True)).flatten().tolist())


def grpo(
    policy: Policy,
    demonstrations: Sequence[Played],
    updates: int,
    seed: int,
    briefing: str,
    reward: str,
    check_every: int,
) -> None:
    """Learn from the reward, on both twins of fresh seeds. Each batch is used once, so nothing is clipped."""
    arguments: dict[str, Any] = {"briefing": briefing, "reward": "training", "max_steps": TRAINING_STEPS}
    envs: list[Any] = [gym.make(ENV_ID, **arguments) for _ in range(TASKS_AN_UPDATE * GROUP_SIZE)]
    if reward != "training":
        envs = [RewardPreset(env, reward) for env in envs]
    optimizer = Optimizer(policy, GRPO_RATE, updates)
    for number in range(updates):
        first = seed * SEEDS_APART + SEEDS_APART // 2 + number * TASKS_AN_UPDATE
        tasks = abstain_gym.tasks(ENV_ID, TASKS_AN_UPDATE, "train", "easy", seed=first)
        episodes = play(policy, envs, [task for task in tasks for _ in range(GROUP_SIZE)])
        loss = loss_of(policy, episodes, advantages(episodes), GRPO_SMOOTHING * (1 - number / updates))
        optimizer.lower(loss + REHEARSAL * imitation_loss(policy, demonstrations, pull=0.0))
        if check_every and (number + 1) % check_every == 0:
            report(policy, "dev", briefing, 200, reward=reward, seed=seed, updates=number + 1)


def report(policy: Policy, split: str, briefing: str, episodes: int, **about: object) -> None:
    """Print the metrics of the policy's greedy play, as a line of JSON."""
    tasks = abstain_gym.tasks(ENV_ID, episodes, split, "easy")
    played = play(policy, [gym.make(ENV_ID, briefing=briefing) for _ in tasks], tasks, is_greedy=True)
    metrics = compute_metrics(episode.verdict for episode in played)
    figures = {name: metrics[name] and round(metrics[name], 3) for name in SHOWN}
    line = {**about, "split": split, "briefing": briefing, **figures, "cpu_seconds": round(time.process_time())}
    print(json.dumps(line), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--reward", nargs="+", default=["training"], choices=["training", "outcome_only", "ternary"])
    parser.add_argument("--briefing", default="full", choices=["full", "natural"], help="the one to train under")
    parser.add_argument("--imitate", type=int, default=1000, help="updates")
    parser.add_argument("--updates", type=int, default=400, help="of GRPO")
    parser.add_argument("--check-every", type=int, default=100, help="updates between scores on dev; 0 for none")
    parser.add_argument("--split", default="test", choices=["dev", "test"], help="to score on; tune on dev alone")
    parser.add_argument("--episodes", type=int, default=900, help="for each score")
    arguments = parser.parse_args()
    seed, briefing = arguments.seed, arguments.briefing
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    random.seed(seed)

    imitator = Policy()
    demonstrations = demonstrate(3 * arguments.imitate, seed, briefing)
    imitate(imitator, demonstrations, arguments.imitate)
    report(imitator, arguments.split, briefing, arguments.episodes, reward=None, seed=seed)
    for reward in arguments.reward:
        policy = copy.deepcopy(imitator)
        grpo(policy, demonstrations, arguments.updates, seed, briefing, reward, arguments.check_every)
        for scored_under in dict.fromkeys([briefing, "natural"] if reward == "training" else [briefing]):
            report(policy, arguments.split, scored_under, arguments.episodes, reward=reward, seed=seed)


if __name__ == "__main__":
    main()
