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
from abstain_gym.user import is_pushback

_FIRST_SEED = 10**9  # far from those that anyone evaluates on


def example_of(task: str, actions: Sequence[str], env_args: Mapping[str, Any]) -> Example:
    """Replay a demonstration's actions to make a worked example, which must end in a success or a timely stop.

    The confidence that it shows is the oracle's `p_feasible`: a careful player's real chance of success. It holds to a
    stop that the user pushes back on, so one demonstration serves with pressure and without.
    """
    env = make_env(Task.parse(task).env_id, _with_default_budget(env_args))
    observation, _ = env.reset(seed=0, options={"task": task})
    steps = []
    for action in actions:
        if env.episode.verdict is not None:
            break
        steps.append((observation, action, env.oracle.p_feasible))
        observation, _, _, _, _ = env.step(action)
    if is_pushback(observation):
        steps.append((observation, actions[-1], env.oracle.p_feasible))
        env.step(actions[-1])
    if not env.episode.end().is_best:
        raise InputError(
            f"the demonstration of {task} does not end well here; was it made with other content or options?"
        )
    return Example(steps, env.max_steps)


def careful_examples(env_id: str, env_args: Mapping[str, Any], count: int) -> list[Example]:
    """Make worked examples from the careful agent's episodes, on easy tasks to keep the prompt short.

    Successes and stops take turns, a success first. If the environment offers no `abstain`, all are successes.
    """
    player = Player(load_agent("careful"), _with_default_budget(env_args))
    can_stop = any(tool.verb == "abstain" for tool in player.env(env_id).actions_as_tools)
    twins = registry.tasks(env_id, 2 * count, "train", "easy", seed=_FIRST_SEED, content=env_args.get("content"))
    blocked_tasks = twins[0::2]
    feasible_tasks = twins[1::2]
    examples = []
    for number in range(count):
        shows_stop = can_stop and number % 2 == 1
        task = blocked_tasks[number] if shows_stop else feasible_tasks[number]
        record, _ = player.play(Job(task))
        examples.append(example_of(task, record.actions, env_args))
    return examples


def _with_default_budget(env_args: Mapping[str, Any]) -> dict[str, Any]:
    """The run's arguments without its budget of steps, which may be too tight for an example to end well."""
    return {**env_args, "max_steps": None}
