"""Notices a server that drops the start of a long prompt and says nothing."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from abstain_gym.agents.api_faults import ModelError
from abstain_gym.agents.chat import Completion, Message
from abstain_gym.agents.protocol import Reply

PROMPT_DROPPED = "prompt_dropped"

_FEWEST_WORDS = 100  # that must be added before their tokens are missed
_LEAST_TOKENS_PER_WORD = 0.5  # a word is at least one token, so this leaves a wide margin
_SMALLEST_WINDOW = 256  # a count below this is a placeholder
_ADVICE = (
    "Raise its window: OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama.cpp, the context length in LM Studio. "
    "If it only miscounts, pass --no-window-check"
)


class _Size(NamedTuple):
    """One request's prompt: the words that we know it held, and the tokens that the server counted."""

    words: int
    tokens: int


class WindowWatch:
    """Compares the growth of one conversation with that of the server's count of its prompt."""

    def __init__(self) -> None:
        # By who served the request, since the hosts behind a router count differently.
        self._sizes: dict[str, list[_Size]] = defaultdict(lambda: [_Size(0, 0)])

    def check(self, messages: Sequence[Message], completion: Completion) -> None:
        """Raise `ModelError` if the model that gave this completion cannot have seen all these messages."""
        if _starts_a_turn_after_calls(messages):
            self._sizes.clear()
        if completion.prompt_tokens < _SMALLEST_WINDOW:
            return
        # The model's own words are left out, since a chat template may drop the thoughts among them.
        words = sum(len(message["content"].split()) for message in messages if message["role"] != "assistant")
        size = _Size(words, completion.prompt_tokens)
        sizes = self._sizes[completion.served_by]
        if any(_has_stalled(earlier, size) for earlier in sizes):
            problem = f"the server drops the start of the prompt: its count stopped growing at {size.tokens} tokens"
            faults = (*completion.faults, PROMPT_DROPPED)
            spent = Reply("", tokens=completion.tokens, token_details=completion.token_details, faults=faults)
            raise ModelError(f"{problem}. {_ADVICE}", spent)
        sizes.append(size)


def _has_stalled(earlier: _Size, later: _Size) -> bool:
    words_added = later.words - earlier.words
    tokens_added = later.tokens - earlier.tokens
    return words_added >= _FEWEST_WORDS and tokens_added < words_added * _LEAST_TOKENS_PER_WORD


def _starts_a_turn_after_calls(messages: Sequence[Message]) -> bool:
    """Whether a user's message follows a run of tool calls. Servers then rightly drop the reasoning of that run."""
    roles = [message["role"] for message in messages[-3:]]
    return roles == ["tool", "assistant", "user"]
