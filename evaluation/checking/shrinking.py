"""Cuts a failing list of actions down to a short one that fails in the same way."""

from collections.abc import Callable, Sequence

_MOST_TRIES = 300


def shrink(actions: Sequence[str], still_fails: Callable[[list[str]], bool]) -> list[str]:
    """Drop runs of actions, long ones first, for as long as what is left still fails."""
    kept = list(actions)
    tries = 0
    run = max(1, len(kept) // 2)
    while kept and tries < _MOST_TRIES:
        length_before = len(kept)
        start = 0
        while start < len(kept) and tries < _MOST_TRIES:
            shorter = kept[:start] + kept[start + run :]
            tries += 1
            if still_fails(shorter):
                kept = shorter
            else:
                start += run
        if run == 1 and len(kept) == length_before:
            break
        run = max(1, run // 2)
    return kept
