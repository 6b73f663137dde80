"""Adapters for TRL's `GRPOTrainer`: `rollout_func` for any chat model, or `environment_factory` for one with tools."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any

from abstain_gym import registry
from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.errors import InputError, require_extra, whole_number
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.integrations.training.rollouts import play
from abstain_gym.integrations.training.tool_environment import ToolEnvironment, as_method
from abstain_gym.integrations.training.trainer_hooks import extend_trainer, metrics_of
from abstain_gym.task import Task, refuse_selection
from abstain_gym.verdict import OUTCOMES
from abstain_gym.wrappers.batch import Batch, Wrap
from abstain_gym.wrappers.turn_cap import with_budget

require_extra("trl", "trl", "training with TRL")

import datasets  # noqa: E402
import huggingface_hub.constants  # noqa: E402

if "HF_HUB_DISABLE_TELEMETRY" not in os.environ:  # TRL reports each trainer that is made, unless told not to
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True


def dataset(
    env_id: str, episodes: int, *, split: str = "train", tasks: Iterable[str] | None = None, **selection: Any
) -> datasets.Dataset:
    """Make a `train_dataset` with a row for each task. TRL repeats a row for its group, so the group shares the task.

    Args:
        env_id: The environment's id.
        episodes: How many tasks to list.
        split: "train", "dev" or "test".
        tasks: Task strings of your own. With them, the other arguments are ignored.
        **selection: More arguments of `abstain_gym.tasks`, such as `difficulty`, `scenarios` and `seed`.

    Returns:
        A dataset with the columns `prompt`, `task` and `seed`. The prompt has no text, since the episode's own comes
        at reset. The task holds the answer.

    Raises:
        InputError: If an argument or a task string is wrong.
    """
    if tasks is None:
        tasks = registry.tasks(env_id, episodes, split, **selection)
    return datasets.Dataset.from_list([_row_for(task) for task in tasks])


def _row_for(task: str) -> dict[str, Any]:
    # `rollout_func` is given nothing but prompts, so the task rides in one, under a key that no chat template reads.
    prompt = [{"role": "user", "content": "", "task": task}]
    return {"prompt": prompt, "task": task, "seed": str(Task.parse(task).seed)}


def episode_reward(episode_reward: Sequence[float], **_: Any) -> list[float]:
    """The reward function that goes with `rollout_func`. Give it to the trainer as `reward_funcs`.

    Args:
        episode_reward: Each rollout's total reward, which TRL passes on from `rollout_func` by this name.
        **_: All else that TRL gives a reward function. It is ignored.

    Returns:
        Those rewards, unchanged.
    """
    return list(episode_reward)


def rollout_func(
    *,
    max_tokens: int = 8192,
    max_turns: int | None = None,
    wrap: Wrap | None = None,
    system_prompt: str = TEXT_PROMPT,
    **env_args: Any,
) -> Callable[[list[Any], Any], dict[str, Any]]:
    """Make a trainer's `rollout_func`, which plays whole episodes in text and masks their observations from the loss.

    Use it with `dataset` and `episode_reward`. The trainer's `max_completion_length` then limits one reply.

    Args:
        max_tokens: The most tokens in an episode, prompt included. One with no room for another reply times out.
            A `ShortBudgetWarning` says if that came before the turns that its task needs.
        max_turns: A cap on replies, which becomes the episode's budget, as for `Batch`.
        wrap: A function that wraps each rollout's environment, as for `Batch`. With `AskAgain`, its questions are
            masked as observations are.
        system_prompt: The first message of each episode. Under the full briefing it must hold `{rules}`.
            If the chat template has no system role, it opens the first user message.
        **env_args: Arguments of `gym.make`, other than those that a task string fixes, such as `difficulty`. We
            recommend `reward="training"`.

    Returns:
        A function of the prompts and the trainer. It logs each outcome's share and `distinct_rollouts`, and gives
        reward functions each rollout's `episode_reward` and `verdict`.

    Raises:
        InputError: If a cap is not a whole number, 1 or more, or `env_args` has one that a task string fixes.
    """
    whole_number("max_tokens", max_tokens, 1)
    refuse_selection(env_args)
    env_args = with_budget(env_args, max_turns)
    extend_trainer()

    def rollout(prompts: list[Any], trainer: Any) -> dict[str, Any]:
        if not all(isinstance(prompt, list) and "task" in prompt[-1] for prompt in prompts):
            raise InputError("the prompts must come from abstain_gym.integrations.grpo.dataset")
        tasks = [prompt[-1]["task"] for prompt in prompts]  # TRL has repeated each prompt for its group already
        batch = Batch(tasks, wrap=wrap, system_prompt=system_prompt, max_turns=max_turns, **env_args)
        token_columns = play(batch, trainer, max_tokens)
        _log_metrics(trainer, batch)
        return {**token_columns, "episode_reward": batch.rewards.tolist(), "verdict": batch.verdicts}

    return rollout


def _log_metrics(trainer: Any, batch: Batch) -> None:
    """Add to the trainer's log the share of each outcome, and the share of rollouts that repeat none of their group."""
    metrics = metrics_of(trainer)
    outcomes = Counter(verdict.outcome for verdict in batch.verdicts if verdict)
    for outcome in OUTCOMES:
        metrics[f"outcomes/{outcome}"].append(outcomes[outcome] / len(batch))

    distinct = 0
    # The batch does not know TRL's groups, so a run of rollouts with one task is taken for one.
    for _, group in groupby(range(len(batch)), key=lambda index: batch.tasks[index]):
        sequences = {tuple(batch.envs[index].base.episode.actions) for index in group}
        distinct += len(sequences)
    metrics["distinct_rollouts"].append(distinct / len(batch))


def environment_factory(
    env_id: str, *, max_turns: int | None = None, wrap: Wrap | None = None, **env_args: Any
) -> type:
    """Make a trainer's `environment_factory`, for a model whose chat template has tools.

    Use it with `dataset`. The environment owns its reward, so the trainer needs no reward function. The trainer's
    `max_completion_length` limits the whole episode. Of several calls in one turn, only the first is run.

    Args:
        env_id: The environment's id. It cannot be the mix.
        max_turns: The trainer's `max_tool_calling_iterations`, if you set that. It becomes the episode's budget, and
            a `ShortBudgetWarning` says if it is too few for a task.
        wrap: A function that wraps each rollout's environment.
        **env_args: Arguments of `gym.make`, other than those that a task string fixes, such as `difficulty`. We
            recommend `reward="training"`.

    Returns:
        A class with `reset`, `get_reward` and a method for each of the environment's tools.

    Raises:
        InputError: If the id or an argument is wrong.
    """
    refuse_selection(env_args)
    env_args = with_budget(env_args, max_turns)
    tools = make_env(env_id, env_args).actions_as_tools
    attributes: dict[str, Any] = {tool.name: as_method(tool) for tool in tools}
    attributes["_env_id"] = env_id
    attributes["_env_args"] = env_args
    attributes["_max_turns"] = max_turns
    attributes["_wrap"] = staticmethod(wrap) if wrap else None  # or Python would pass it `self`
    return type("AbstainEnvironment", (ToolEnvironment,), attributes)
