"""The families that were drawn last, so that the rollouts of a group, and their twins, need not each draw their own."""

from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from abstain_gym.family import Family
from abstain_gym.task import Task

MAX_FAMILIES = 32


class _Kept(NamedTuple):
    """A family and what drew it. Holding those two keeps their ids, which are in its key, from being used again."""

    family: Family
    generate: object
    vocabulary: object


# It has no lock, which a fork could leave held. Each operation is atomic, and a race only draws a family twice.
_kept: OrderedDict[tuple[Any, ...], _Kept] = OrderedDict()


def family_of(task: Task, generate: Callable[..., Family], vocabulary: Any) -> Family:
    """The task's family: the one that this very generator drew from this very vocabulary, if it is still kept."""
    key = (id(generate), id(vocabulary), task.family)
    kept = _kept.get(key)
    if kept is not None:
        return kept.family
    family = generate(task) if vocabulary is None else generate(task, vocabulary)
    if family.is_shareable:
        _kept[key] = _Kept(family, generate, vocabulary)
        if len(_kept) > MAX_FAMILIES:
            with suppress(KeyError):  # another thread has emptied it
                _kept.popitem(last=False)
    return family


def forget_families() -> None:
    """Have every family drawn afresh. Call it after changing code or tables that a generator uses."""
    _kept.clear()
