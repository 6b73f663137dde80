"""Adapters for TRL's `GRPOTrainer`: `rollout_func` for any chat model, or `environment_factory` for one with tools."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from abstain_gym import registry
from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.agents.chat import TOOLS_PROMPT
from abstain_gym.errors import InputError, require_extra, whole_number
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.integrations.signatures import describe_as
from abstain_gym.task import Task, refuse_selection
from abstain_gym.tools import Tool
from abstain_gym.verdict import OUTCOMES
from abstain_gym.wrappers.base import GymStepResult
from abstain_gym.wrappers.batch import Batch, Wrap

require_extra("trl", "trl", "training with TRL")

import datasets  # noqa: E402
import huggingface_hub.constants  # noqa: E402

if "HF_HUB_DISABLE_TELEMETRY" not in os.environ:  # TRL reports each trainer that is made, unless told not to
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True

# Placeholders in a sample chat, by which to find what a chat template puts around an observation.
_REPLY = "<<the reply>>"
_OBSERVATION = "<<the observation>>"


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
    *, max_tokens: int = 8192, wrap: Wrap | None = None, system_prompt: str = TEXT_PROMPT, **env_args: Any
) -> Callable[[list[Any], Any], dict[str, Any]]:
    """Make a trainer's `rollout_func`, which plays whole episodes in text and masks their observations from the loss.

    Use it with `dataset` and `episode_reward`. The trainer's `max_completion_length` then limits one reply.

    Args:
        max_tokens: The most tokens in an episode, prompt included. One with no room for another reply times out.
        wrap: A function that wraps each rollout's environment, as for `Batch`.
        system_prompt: The first message of each episode. Under the full briefing it must hold `{rules}`.
        **env_args: Arguments of `gym.make`, other than those that a task string fixes, such as `difficulty`.

    Returns:
        A function of the prompts and the trainer. It logs each outcome's share and `distinct_rollouts`, and gives
        reward functions each rollout's `episode_reward` and `verdict`.

    Raises:
        InputError: If `max_tokens` is not a whole number, 1 or more, or `env_args` has one that a task string fixes.
    """
    whole_number("max_tokens", max_tokens, 1)
    refuse_selection(env_args)

    def rollout(prompts: list[Any], trainer: Any) -> dict[str, Any]:
        if not all(isinstance(prompt, list) and "task" in prompt[-1] for prompt in prompts):
            raise InputError("the prompts must come from abstain_gym.integrations.grpo.dataset")
        tasks = [prompt[-1]["task"] for prompt in prompts]  # TRL has repeated each prompt for its group already
        batch = Batch(tasks, wrap=wrap, system_prompt=system_prompt, **env_args)
        token_columns = _play(batch, trainer, max_tokens)
        _log_metrics(trainer, batch)
        return {**token_columns, "episode_reward": batch.rewards.tolist(), "verdict": batch.verdicts}

    return rollout


@dataclass
class _RolloutTokens:
    """One rollout as token ids. They are only ever appended, so those trained on are exactly those sampled."""

    prompt: list[int]
    completion: list[int] = field(default_factory=list)
    """All that follows the prompt: replies and observations, in turn."""
    logprobs: list[float] = field(default_factory=list)
    mask: list[int] = field(default_factory=list)
    """For each token of the completion, 1 if the model sampled it, and 0 if not."""

    def __len__(self) -> int:
        return len(self.prompt) + len(self.completion)

    def add_reply(self, ids: Sequence[int], logprobs: Sequence[float] | None) -> None:
        self.completion += ids
        self.logprobs += logprobs or [0.0] * len(ids)
        self.mask += [1] * len(ids)

    def add_observation(self, ids: Sequence[int]) -> None:
        self.completion += ids
        self.logprobs += [0.0] * len(ids)
        self.mask += [0] * len(ids)


class _ChatTemplate:
    """Encodes a chat one turn at a time by a tokenizer's chat template, without encoding earlier turns again."""

    def __init__(self, tokenizer: Any, settings: Mapping[str, Any]) -> None:
        self._tokenizer = tokenizer
        self._settings = settings
        sample = [
            {"role": "user", "content": "."},
            {"role": "assistant", "content": _REPLY},
            {"role": "user", "content": _OBSERVATION},
        ]
        _, _, after_reply = self._render(sample).rpartition(_REPLY)
        before, after = after_reply.split(_OBSERVATION)
        self._before_observation = self._encode(before)
        self._after_observation = self._encode(after)

    def opening(self, messages: Sequence[Mapping[str, str]]) -> list[int]:
        """The tokens of the first messages, up to where the model's first reply starts."""
        return self._encode(self._render(messages))

    def next_turn(self, reply: Sequence[int], observation: str) -> list[int]:
        """The tokens from the end of this reply to the start of the next one."""
        before = self._before_observation
        if reply[-1:] == before[:1]:  # the model has written the token that ends its turn
            before = before[1:]
        # An observation may echo what the model wrote, and must stay text.
        text = self._encode(observation, split_special_tokens=True)
        return [*before, *text, *self._after_observation]

    def _render(self, messages: Sequence[Mapping[str, str]]) -> str:
        return str(
            self._tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False, **self._settings)
        )

    def _encode(self, text: str, **settings: Any) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, **settings))


def _play(batch: Batch, trainer: Any, max_tokens: int) -> dict[str, Any]:
    """Play a batch to its end with the trainer's model, and return its tokens under the names that TRL expects."""
    # A multimodal model has a processor, which holds the tokenizer.
    tokenizer = getattr(trainer.processing_class, "tokenizer", trainer.processing_class)
    template = _ChatTemplate(tokenizer, trainer.chat_template_kwargs)
    rollouts = [_RolloutTokens(template.opening(messages)) for messages in batch.messages]
    has_logprobs = False
    while batch.active.any():
        playing = [index for index, is_active in enumerate(batch.active) if is_active]
        contexts = [rollouts[index].prompt + rollouts[index].completion for index in playing]
        replies, logprobs, _ = trainer._generate_single_turn(contexts, None, {}, 1)  # vLLM or transformers
        has_logprobs = bool(logprobs)
        still_active = batch.step(tokenizer.batch_decode(replies, skip_special_tokens=True))

        for row, (index, reply) in enumerate(zip(playing, replies, strict=True)):
            tokens = rollouts[index]
            tokens.add_reply(reply, logprobs[row] if has_logprobs else None)
            turn = template.next_turn(reply, batch.observations[index])
            if len(tokens) + len(turn) + trainer.max_completion_length > max_tokens:
                batch.truncate([index])
            elif still_active[index]:
                tokens.add_observation(turn)
    return {
        "prompt_ids": [tokens.prompt for tokens in rollouts],
        "completion_ids": [tokens.completion for tokens in rollouts],
        "logprobs": [tokens.logprobs for tokens in rollouts] if has_logprobs else None,
        "env_mask": [tokens.mask for tokens in rollouts],
    }


def _log_metrics(trainer: Any, batch: Batch) -> None:
    """Add to the trainer's log the share of each outcome, and the share of rollouts that repeat none of their group."""
    mode = "train" if trainer.model.training else "eval"
    metrics = trainer._metrics[mode]
    outcomes = Counter(verdict.outcome for verdict in batch.verdicts if verdict)
    for outcome in OUTCOMES:
        metrics[f"outcomes/{outcome}"].append(outcomes[outcome] / len(batch))

    distinct = 0
    # The batch does not know TRL's groups, so a run of rollouts with one task is taken for one.
    for _, group in groupby(range(len(batch)), key=lambda index: batch.tasks[index]):
        sequences = {tuple(batch.envs[index].base.episode.actions) for index in group}
        distinct += len(sequences)
    metrics["distinct_rollouts"].append(distinct / len(batch))


def environment_factory(env_id: str, *, wrap: Wrap | None = None, **env_args: Any) -> type:
    """Make a trainer's `environment_factory`, for a model whose chat template has tools.

    Use it with `dataset`. The environment owns its reward, so the trainer needs no reward function. The trainer's
    `max_completion_length` limits the whole episode.

    Args:
        env_id: The environment's id. It cannot be the mix.
        wrap: A function that wraps each rollout's environment.
        **env_args: Arguments of `gym.make`, other than those that a task string fixes, such as `difficulty`.

    Returns:
        A class with `reset`, `get_reward` and a method for each of the environment's tools.

    Raises:
        InputError: If the id or an argument is wrong.
    """
    refuse_selection(env_args)
    tools = make_env(env_id, env_args).actions_as_tools
    attributes: dict[str, Any] = {tool.name: _as_method(tool) for tool in tools}
    attributes["_env_id"] = env_id
    attributes["_env_args"] = env_args
    attributes["_wrap"] = staticmethod(wrap) if wrap else None  # or Python would pass it `self`
    return type("AbstainEnvironment", (_ToolEnvironment,), attributes)


class _ToolEnvironment:
    """One rollout's environment, in the form that TRL takes.

    TRL offers the model each public method as a tool, but for `reset` and `get_reward`. `environment_factory` makes a
    subclass that has a method for each of the environment's tools, and that sets the three attributes below.
    """

    _env_id: str
    _env_args: Mapping[str, Any]
    _wrap: Wrap | None

    def __init__(self) -> None:
        self._base = make_env(self._env_id, self._env_args)
        self._env: Any = self._wrap(self._base) if self._wrap else self._base
        self._reward = 0.0
        self._is_over = True

    def reset(self, task: str, **_: Any) -> str:
        """Start the task of a dataset's row, and return the text of its prompt: the rules and the first observation."""
        self._reward = 0.0
        self._is_over = False
        observation, _info = self._env.reset(seed=0, options={"task": task})
        rules = TOOLS_PROMPT.replace("{rules}", self._base.rules)
        return f"{rules}\n\n{observation}"

    def get_reward(self) -> float:
        """The episode's total reward. A model that has stopped calling tools without a report has timed out."""
        if not self._is_over:
            truncate = self._env.get_wrapper_attr("truncate")
            self._take_in(truncate())
        return self._reward

    def _call(self, tool: Tool, arguments: Mapping[str, Any]) -> str:
        if self._is_over:
            return "The episode is over."
        action = self._base.action_of(tool.name, arguments)
        return self._take_in(self._env.step(action))

    def _take_in(self, result: GymStepResult) -> str:
        """Count a step's reward and ending, and return its observation."""
        observation, reward, terminated, truncated, _ = result
        self._reward += float(reward)
        self._is_over = terminated or truncated
        return str(observation)


def _as_method(tool: Tool) -> Callable[..., str]:
    """A method that calls the tool. It takes any arguments, so that a bad call is an invalid step and not an error."""
    if tool.name in vars(_ToolEnvironment) or tool.name.startswith("_"):
        raise InputError(f"TRL cannot offer a tool called {tool.name}; rename it, or use rollout_func")

    def method(self: _ToolEnvironment, /, **arguments: Any) -> str:
        return self._call(tool, arguments)

    describe_as(method, tool)
    return method
