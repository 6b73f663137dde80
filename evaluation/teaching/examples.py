"""Worked examples to show a model, from the train split."""

from collections.abc import Mapping, Sequence
from typing import Any

from abstain_gym import registry
from abstain_gym.agents import load_agent
from abstain_gym.agents.protocol import Example
from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.evaluation.running.playing import Job, Player
from abstain_gym.task import Task

_FIRST_SEED = 10**9  # far from those that anyone evaluates on


def example_of(task: str, actions: Sequence[str], env_args: Mapping[str, Any]) -> Example:
    """The confidence that it shows is the oracle's `p_feasible`: a careful player's real chance of success."""
    env = make_env(Task.parse(task).env_id, {**env_args, "max_steps": None})
    observation, _ = env.reset(seed=0, options={"task": task})
    steps = []
    for action in actions:
        if env.episode.verdict is None:
            steps.append((observation, action, env.oracle.p_feasible))
            observation = env.step(action)[0]
    if not env.episode.end().is_best:
        raise InputError(
            f"the demonstration of {task} does not end well here; was it made with other content or options?"
        )
    return Example(steps, env.max_steps)


def careful_examples(env_id: str, env_args: Mapping[str, Any], count: int) -> list[Example]:
    """Easy ones, to keep the prompt short. Successes and stops take turns, where the agent may stop at all."""
    player = Player(load_agent("careful"), {**env_args, "max_steps": None})
    can_stop = any(tool.verb == "abstain" for tool in player.env(env_id).actions_as_tools)
    twins = registry.tasks(env_id, 2 * count, "train", "easy", seed=_FIRST_SEED, content=env_args.get("content"))
    chosen = [twins[2 * number + (not (can_stop and number % 2))] for number in range(count)]
    return [example_of(task, player.play(Job(task))[0].actions, env_args) for task in chosen]
