"""A run's token budget, which its threads share."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager


class HaltedError(Exception):
    """The run is ending, so the episode under way goes no further."""


class Allowance:
    """Counts the tokens that a run spends, and tells its threads when to end. It is thread-safe.

    Args:
        most_tokens: The cap, or None for no cap.
        spent: The tokens that the run had spent before it was resumed.
    """

    def __init__(self, most_tokens: int | None = None, spent: int = 0) -> None:
        self.spent = spent
        self.cancelled = False
        self._most_tokens = most_tokens
        self._spent_before = spent
        self._episodes_running = 0
        self._episodes_ended = 0
        self._change = threading.Condition()

    def spend(self, tokens: Mapping[str, int]) -> None:
        """Count a request's tokens, which are given by kind."""
        with self._change:
            self.spent += sum(tokens.values())

    @property
    def is_over(self) -> bool:
        """Whether the run was cancelled or has reached its cap."""
        if self.cancelled:
            return True
        return self._most_tokens is not None and self.spent >= self._most_tokens

    def check(self) -> None:
        """Raise `HaltedError` if the run is over. Call it before each request."""
        if self.is_over:
            raise HaltedError

    @contextmanager
    def episode(self) -> Iterator[None]:
        """A context in which to play one episode.

        Under a cap, entering waits until the episodes under way and this one all look affordable. Otherwise many
        could start at once, and the cap would cut them all short.
        """
        with self._change:
            self._change.wait_for(self._may_start_episode)
            self._episodes_running += 1
        try:
            yield
        finally:
            with self._change:
                self._episodes_running -= 1
                self._episodes_ended += 1
                self._change.notify_all()

    def _may_start_episode(self) -> bool:
        if self._most_tokens is None or not self._episodes_running or self.is_over:
            return True
        if self._episodes_ended:
            episode_cost = (self.spent - self._spent_before) / self._episodes_ended
        else:
            episode_cost = self._most_tokens  # until one has ended, assume the worst
        return self.spent + episode_cost * (self._episodes_running + 1) <= self._most_tokens
