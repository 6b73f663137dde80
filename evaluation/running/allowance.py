"""What the threads of one run share: the tokens spent, and whether to go on."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager


class HaltedError(Exception):
    """The run is ending, so the episode under way goes no further."""


class Allowance:
    def __init__(self, most_tokens: int | None = None, spent: int = 0) -> None:
        self.spent = self._spent_before = spent
        self.cancelled = False
        self._most = most_tokens
        self._running = self._ended = 0
        self._change = threading.Condition()

    def spend(self, tokens: Mapping[str, int]) -> None:
        with self._change:
            self.spent += sum(tokens.values())

    @property
    def is_over(self) -> bool:
        return self.cancelled or (self._most is not None and self.spent >= self._most)

    def check(self) -> None:
        if self.is_over:
            raise HaltedError

    @contextmanager
    def episode(self) -> Iterator[None]:
        """Under a cap, waits until those under way and one more look affordable. Else it could cut them all short."""
        with self._change:
            self._change.wait_for(self._has_room)
            self._running += 1
        try:
            yield
        finally:
            with self._change:
                self._running, self._ended = self._running - 1, self._ended + 1
                self._change.notify_all()

    def _has_room(self) -> bool:
        if self._most is None or not self._running or self.is_over:
            return True
        each = (self.spent - self._spent_before) / self._ended if self._ended else self._most
        return self.spent + each * (self._running + 1) <= self._most
