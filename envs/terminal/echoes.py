"""Tells what the services have said from their echoes of what the agent gave them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_WORD = re.compile(r"\w+", re.ASCII)
_LONG_WORD = 16  # a status line may cut a long word short, so its start is enough to know it by


class Dialogue(NamedTuple):
    """The text of one call to a service."""

    given: str
    """The arguments, and the files that the service read."""
    reply: str


def without_echoes(calls: Iterable[Dialogue]) -> Iterator[str]:
    """Each reply, less the words that the agent had given to a service by then.

    A word that a service said first is still in that earlier reply.
    """
    given: set[str] = set()
    for call in calls:
        given.update(word[:_LONG_WORD] for word in _WORD.findall(call.given))
        yield _WORD.sub(lambda word: "" if word[0][:_LONG_WORD] in given else word[0], call.reply)
