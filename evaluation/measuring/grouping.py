"""The ways in which `score` and `compare` can split episodes into groups."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from abstain_gym.task import DIFFICULTIES, Task

T = TypeVar("T")

GROUPINGS = ("env", "scenario", "difficulty")
ALL = "all"
"""Stands for the environment in the group of all an agent's episodes."""
FEW_SEEDS = 10
"""With fewer in an environment, a percentile bootstrap is clearly too narrow."""


def split(episodes: Iterable[T], by: str, task_of: Callable[[T], str]) -> dict[str, list[T]]:
    """Episodes by the name of their "scenario", in alphabetical order, or of their "difficulty", from easy to hard.

    Environments may share a scenario's name and nothing else, so the caller must keep them apart.
    """
    parts: dict[str, list[T]] = defaultdict(list)
    for episode in episodes:
        parts[getattr(Task.parse(task_of(episode)), by)].append(episode)
    names = sorted(parts, key=DIFFICULTIES.index) if by == "difficulty" else sorted(parts)
    return {name: parts[name] for name in names}


def fewest_seeds(tasks: Iterable[str]) -> int:
    """How many seeds these tasks have in the environment where they have fewest, or 0 with no task."""
    seeds: dict[str, set[int]] = defaultdict(set)
    for task in map(Task.parse, tasks):
        seeds[task.env_id].add(task.seed)
    return min(map(len, seeds.values()), default=0)


def note_on_small_groups(seeds_of_groups: Iterable[int]) -> list[str]:
    """A note if the intervals of some groups cannot be trusted, given how many seeds each has."""
    small = [seeds for seeds in seeds_of_groups if seeds < FEW_SEEDS]
    if not small:
        return []
    return [f"{len(small)} group(s) have under {FEW_SEEDS} seeds, so their intervals may be too narrow."]
