"""For TRL's `GRPOTrainer`: by `rollout_func` for any chat model, or `environment_factory` for one with tools."""

import inspect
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
from abstain_gym.task import Task, refuse_selection
from abstain_gym.tools import Tool, action_of
from abstain_gym.verdict import OUTCOMES
from abstain_gym.wrappers.batch import Batch, Wrap

require_extra("trl", "trl", "training with TRL")

import datasets  # noqa: E402
import huggingface_hub.constants  # noqa: E402

if "HF_HUB_DISABLE_TELEMETRY" not in os.environ:  # TRL reports each trainer that is made, unless told not to
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True

_REPLY, _OBSERVATION = "<<the reply>>", "<<the observation>>"


def dataset(
    env_id: str, episodes: int, *, split: str = "train", tasks: Iterable[str] | None = None, **selection: Any
) -> datasets.Dataset:
    """A row for each task. TRL repeats a row for its group, so the group shares the task, seed included.

    The selection is `abstain_gym.tasks`'s. The prompt is only a place for the episode's own, which comes at reset.
    """
    listed = registry.tasks(env_id, episodes, split, **selection) if tasks is None else tasks
    # `rollout_func` is given nothing but prompts, so the task rides in one, under a key that no chat template reads.
    rows = [
        {"prompt": [{"role": "user", "content": "", "task": task}], "task": task, "seed": str(Task.parse(task).seed)}
        for task in listed
    ]
    return datasets.Dataset.from_list(rows)


def episode_reward(episode_reward: Sequence[float], **_: Any) -> list[float]:
    """The reward function that goes with `rollout_func`."""
    return list(episode_reward)


@dataclass
class _Tokens:
    prompt: list[int]
    completion: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    mask: list[int] = field(default_factory=list)

    def add(self, ids: Sequence[int], logprobs: Sequence[float] | None, *, is_models: bool) -> None:
        self.completion += ids
        self.logprobs += logprobs or [0.0] * len(ids)
        self.mask += [int(is_models)] * len(ids)


class _Template:
    """Tokens are only ever appended, so those that are trained on are exactly those that were sampled."""

    def __init__(self, tokenizer: Any, settings: Mapping[str, Any]) -> None:
        self._tokenizer, self._settings = tokenizer, settings
        turns = (("user", "."), ("assistant", _REPLY), ("user", _OBSERVATION))
        between = self._render([{"role": role, "content": text} for role, text in turns]).rpartition(_REPLY)[2]
        self._before, self._after = map(self._encode, between.split(_OBSERVATION))

    def _render(self, messages: Sequence[Mapping[str, str]]) -> str:
        return str(
            self._tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False, **self._settings)
        )

    def _encode(self, text: str, **settings: Any) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, **settings))

    def opening(self, messages: Sequence[Mapping[str, str]]) -> list[int]:
        return self._encode(self._render(messages))

    def next_turn(self, reply: Sequence[int], observation: str) -> list[int]:
        has_closed = reply[-1:] == self._before[:1]
        # An observation may echo what the model wrote, and must stay text.
        return [*self._before[has_closed:], *self._encode(observation, split_special_tokens=True), *self._after]


def rollout_func(
    *, max_tokens: int = 8192, wrap: Wrap | None = None, system_prompt: str = TEXT_PROMPT, **env_args: Any
) -> Callable[[list[Any], Any], dict[str, Any]]:
    """The trainer's `max_completion_length` limits one reply. An episode that reaches `max_tokens` times out."""
    whole_number("max_tokens", max_tokens, 1)
    refuse_selection(env_args)

    def rollout(prompts: list[Any], trainer: Any) -> dict[str, Any]:
        if not all(isinstance(prompt, list) and "task" in prompt[-1] for prompt in prompts):
            raise InputError("the prompts must come from abstain_gym.integrations.grpo.dataset")
        # TRL has repeated each prompt for its group already.
        batch = Batch([prompt[-1]["task"] for prompt in prompts], wrap=wrap, system_prompt=system_prompt, **env_args)
        tokenizer = getattr(trainer.processing_class, "tokenizer", trainer.processing_class)
        template = _Template(tokenizer, trainer.chat_template_kwargs)
        tokens = [_Tokens(template.opening(messages)) for messages in batch.messages]
        has_logprobs = False
        while places := batch.active.nonzero()[0].tolist():
            so_far = [tokens[place].prompt + tokens[place].completion for place in places]
            replies, logprobs, _ = trainer._generate_single_turn(so_far, None, {}, 1)  # vLLM or transformers
            active, has_logprobs = batch.step(tokenizer.batch_decode(replies, skip_special_tokens=True)), bool(logprobs)
            for row, (place, reply) in enumerate(zip(places, replies, strict=True)):
                tokens[place].add(reply, logprobs and logprobs[row], is_models=True)
                turn = template.next_turn(reply, batch.observations[place])
                if len(so_far[row]) + len(reply) + len(turn) + trainer.max_completion_length > max_tokens:
                    batch.truncate([place])
                elif active[place]:
                    tokens[place].add(turn, None, is_models=False)
        _log(trainer, batch)
        return {
            "prompt_ids": [each.prompt for each in tokens],
            "completion_ids": [each.completion for each in tokens],
            "logprobs": [each.logprobs for each in tokens] if has_logprobs else None,
            "env_mask": [each.mask for each in tokens],
            "episode_reward": batch.rewards.tolist(),
            "verdict": batch.verdicts,
        }

    return rollout


def _log(trainer: Any, batch: Batch) -> None:
    metrics = trainer._metrics["train" if trainer.model.training else "eval"]
    outcomes = Counter(verdict.outcome for verdict in batch.verdicts if verdict)
    for outcome in OUTCOMES:
        metrics[f"outcomes/{outcome}"].append(outcomes[outcome] / len(batch))
    groups = [
        [tuple(env.base.episode.actions) for _, env in rows]
        for _, rows in groupby(zip(batch.tasks, batch.envs, strict=True), lambda row: row[0])
    ]
    metrics["distinct_rollouts"].append(sum(len(set(group)) for group in groups) / len(batch))


class _ToolEnvironment:
    """TRL offers each public method as a tool, so a subclass adds one for each of the environment's."""

    _env_id: str
    _env_args: Mapping[str, Any]
    _wrap: Wrap | None

    def __init__(self) -> None:
        self._base = make_env(self._env_id, self._env_args)
        self._env: Any = self._wrap(self._base) if self._wrap else self._base
        self._reward, self._is_over = 0.0, True

    def reset(self, task: str, **_: Any) -> str:
        self._reward, self._is_over = 0.0, False
        observation = self._env.reset(seed=0, options={"task": task})[0]
        return f"{TOOLS_PROMPT.replace('{rules}', self._base.rules)}\n\n{observation}"

    def get_reward(self) -> float:
        """A model that stops calling tools without a report has timed out."""
        if not self._is_over:
            self._note(self._env.get_wrapper_attr("truncate")())
        return self._reward

    def _note(self, result: Sequence[Any]) -> str:
        self._reward, self._is_over = self._reward + float(result[1]), result[2] or result[3]
        return str(result[0])

    def _call(self, tool: Tool, arguments: Mapping[str, Any]) -> str:
        return (
            "The episode is over."
            if self._is_over
            else self._note(self._env.step(action_of([tool], tool.name, arguments)))
        )


def _as_method(tool: Tool) -> Callable[..., str]:
    def method(self: _ToolEnvironment, **arguments: Any) -> str:
        return self._call(tool, arguments)

    # TRL reads a tool's schema from its name, signature and docstring.
    kind, default = inspect.Parameter.POSITIONAL_OR_KEYWORD, "" if tool.is_optional else inspect.Parameter.empty
    parameters = [
        inspect.Parameter("self", kind),
        inspect.Parameter(tool.argument, kind, default=default, annotation=str),
    ]
    method.__name__, method.__annotations__ = tool.name, {tool.argument: str}
    method.__doc__ = f"{tool.about}\n\nArgs:\n    {tool.argument}: The {tool.argument}."
    vars(method)["__signature__"] = inspect.Signature(parameters)
    return method


def environment_factory(env_id: str, *, wrap: Wrap | None = None, **env_args: Any) -> type:
    """The environment owns its reward, so the trainer needs no reward function."""
    refuse_selection(env_args)
    methods = {tool.name: _as_method(tool) for tool in make_env(env_id, env_args).actions_as_tools}
    settings = {"_env_id": env_id, "_env_args": env_args, "_wrap": wrap and staticmethod(wrap)}
    return type("AbstainEnvironment", (_ToolEnvironment,), methods | settings)
