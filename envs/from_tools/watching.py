"""Notices code that reads the clock or draws from `random`. A replay misses today's date, and a rare failure."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_CLOCKS = frozenset({"date.today", "datetime.today", "datetime.now", "datetime.utcnow", "time", "time_ns"})
_SHARED_GENERATOR = getattr(random.random, "__self__", None)


@contextmanager
def watching(*, for_random: bool) -> Iterator[list[str]]:
    """Yields a list, to which each such call in the block adds a clause. A log's timestamps are let through."""
    found: list[str] = []

    def notice(frame: FrameType, event: str, called: Any) -> None:
        if event != "c_call" or frame.f_globals.get("__name__") == "logging":
            return
        name = getattr(called, "__qualname__", "")
        if name in _CLOCKS:
            found.append(f"{frame.f_code.co_name} reads the clock, with {name}()")
        elif for_random and getattr(called, "__self__", None) is _SHARED_GENERATOR:
            found.append("a tool draws from the module random, and not from a generator in the state")

    profiler = sys.getprofile()
    if profiler is not None and not callable(profiler):  # one written in C, which could not be put back
        yield found
        return
    sys.setprofile(notice)
    try:
        yield found
    finally:
        sys.setprofile(profiler)
