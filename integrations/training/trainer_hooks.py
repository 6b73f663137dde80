"""Two things that `GRPOTrainer` has no hook for, added by wrapping two of its methods.

It throws away the sampling mask of a `rollout_func`, and it does not tell an environment where a turn ends.
Trainers that use neither of our adapters behave as they would without this module.
"""

from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any

# Places in the tuple that `GRPOTrainer._generate` returns.
_SAMPLING_MASK = 5
_EXTRA_FIELDS = 6


class TurnGuard:
    """Allows one tool call in each turn of a rollout, since the model wrote the others before it read any result.

    Attributes:
        refused: How many calls it has refused in the chat that it watches.
    """

    def __init__(self) -> None:
        self.watch(None)

    def watch(self, chat: Sequence[Any] | None) -> None:
        """Tell turns apart by this list of messages, which grows after each. With None, every call is a turn."""
        self._chat = chat
        self._length_at_last_call: int | None = None
        self.refused = 0

    def allows_call(self) -> bool:
        """Whether a call that is made now is the first of its turn."""
        if self._chat is None:
            return True
        if len(self._chat) == self._length_at_last_call:
            self.refused += 1
            return False
        self._length_at_last_call = len(self._chat)
        return True


def metrics_of(trainer: Any) -> Any:
    """The trainer's lists of values by name, whose means go into its next log entry."""
    return trainer._metrics["train" if trainer.model.training else "eval"]


@cache
def extend_trainer() -> None:
    """Wrap the two methods, once in a process."""
    try:
        from trl import GRPOTrainer
    except ImportError:  # then the caller drives the adapter from a loop of its own
        return
    GRPOTrainer._generate = _keeping_sampling_mask(GRPOTrainer._generate)
    GRPOTrainer._tool_call_loop = _marking_turns(GRPOTrainer._tool_call_loop)


class SamplingMask(list[list[list[int]]]):
    """For each token of each rollout, the ids that it was sampled from. The type tells ours from another's field."""


def _keeping_sampling_mask(generate: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(generate)
    def with_mask(trainer: Any, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        result = list(generate(trainer, *arguments, **keywords))
        extra_fields = result[_EXTRA_FIELDS]
        if isinstance(extra_fields.get("sampling_mask"), SamplingMask):
            result[_SAMPLING_MASK] = extra_fields.pop("sampling_mask")
        return tuple(result)

    return with_mask


def _marking_turns(loop: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(loop)
    def with_turns(
        trainer: Any, prompts: Any, prompt_ids: Any, completion_ids: Any, completions: Any, *more: Any, **keywords: Any
    ) -> Any:
        guards = []
        for environment, chat in zip(trainer.environments or (), completions, strict=False):
            guard = getattr(environment, "_turns", None)
            if isinstance(guard, TurnGuard):
                guard.watch(chat)
                guards.append(guard)
        try:
            return loop(trainer, prompts, prompt_ids, completion_ids, completions, *more, **keywords)
        finally:
            if guards:
                metrics_of(trainer)["extra_calls"].append(sum(guard.refused for guard in guards) / len(guards))
            for guard in guards:
                guard.watch(None)

    return with_turns
