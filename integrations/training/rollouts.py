"""Plays a batch with a trainer's model, and keeps each rollout's tokens for the loss."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from abstain_gym.errors import ShortBudgetWarning
from abstain_gym.integrations.training.chat_template import ChatTemplate
from abstain_gym.integrations.training.decoding import ReplyDecoder
from abstain_gym.integrations.training.trainer_hooks import SamplingMask
from abstain_gym.wrappers.batch import Batch


@dataclass
class _RolloutTokens:
    """One rollout as token ids. They are only ever appended, so those trained on are exactly those sampled."""

    prompt: list[int]
    completion: list[int] = field(default_factory=list)
    """All that follows the prompt: replies and observations, in turn."""
    logprobs: list[float] = field(default_factory=list)
    mask: list[int] = field(default_factory=list)
    """For each token of the completion, 1 if the model sampled it, and 0 if not."""
    candidates: list[list[int]] = field(default_factory=list)
    """For each token of the completion, those that top-k, top-p or a grammar left to sample from, if vLLM says."""

    def __len__(self) -> int:
        return len(self.prompt) + len(self.completion)

    def add_reply(self, ids: Sequence[int], logprobs: Sequence[float], candidates: Sequence[list[int]]) -> None:
        self.completion += ids
        self.logprobs += logprobs
        self.mask += [1] * len(ids)
        self.candidates += candidates

    def add_observation(self, ids: Sequence[int]) -> None:
        self.completion += ids
        self.logprobs += [0.0] * len(ids)
        self.mask += [0] * len(ids)
        self.candidates += [[token] for token in ids]  # its own only candidate, so that its log-probability is finite


def play(batch: Batch, trainer: Any, max_tokens: int) -> dict[str, Any]:
    """Play a batch to its end with the trainer's model, and return its tokens under the names that TRL expects."""
    # A multimodal model has a processor, which holds the tokenizer.
    tokenizer = getattr(trainer.processing_class, "tokenizer", trainer.processing_class)
    template = ChatTemplate(tokenizer, trainer.chat_template_kwargs)
    decode = ReplyDecoder(tokenizer, template, getattr(trainer, "eos_token_ids", ()))
    rollouts = [_RolloutTokens(template.opening(messages)) for messages in batch.messages]
    one_for_each_task = dict(zip(batch.tasks, batch.envs, strict=True))
    turns_needed = {task: len(env.base.oracle.plan()) for task, env in one_for_each_task.items()}
    turns = 0
    logprobs = candidates = None  # vLLM gives them, and transformers does not
    while batch.active.any():
        playing = [index for index, is_active in enumerate(batch.active) if is_active]
        contexts = [rollouts[index].prompt + rollouts[index].completion for index in playing]
        replies, logprobs, candidates = trainer._generate_single_turn(contexts, None, {}, 1)
        still_active = batch.step([decode(reply) for reply in replies])
        turns += 1

        for row, (index, reply) in enumerate(zip(playing, replies, strict=True)):
            tokens = rollouts[index]
            tokens.add_reply(reply, logprobs[row] if logprobs else (), candidates[row] if candidates else ())
            if not still_active[index]:
                continue
            turn = template.next_turn(reply, batch.observations[index])
            if len(tokens) + len(turn) + trainer.max_completion_length <= max_tokens:
                tokens.add_observation(turn)
                continue
            batch.truncate([index])
            if turns < turns_needed[batch.tasks[index]]:
                _warn_of_few_tokens(max_tokens)
    columns: dict[str, Any] = {
        "prompt_ids": [tokens.prompt for tokens in rollouts],
        "completion_ids": [tokens.completion for tokens in rollouts],
        "logprobs": [tokens.logprobs for tokens in rollouts] if logprobs else None,
        "env_mask": [tokens.mask for tokens in rollouts],
    }
    if candidates:
        columns["sampling_mask"] = SamplingMask(tokens.candidates for tokens in rollouts)
    return columns


def _warn_of_few_tokens(max_tokens: int) -> None:
    problem = f"a cap of {max_tokens} tokens ended some episodes after fewer turns than their tasks need"
    advice = "Raise max_tokens, lower max_completion_length or choose easier tasks."
    warnings.warn(f"{problem}. {advice}", ShortBudgetWarning, stacklevel=1)  # from one place, so it is shown once
