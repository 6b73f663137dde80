"""Turns an episode's text into bags of words for `stopping_policy`. Nothing here knows of stopping, places or chores.

A name is a word and a number, such as "cabinet 2". In a text, each is replaced by whether the request has its word, so
that what is learnt carries over to things that training never showed. A command is then read together with all that
was ever said about the names in it.
"""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

BUCKETS = 2**14
"""Words and pairs of words are hashed into so many, so there is no vocabulary to keep."""

_NAME = re.compile(r"\b[a-z]+ \d+\b")
_WORD = re.compile(r"<\w+>|[a-z]+")
_REQUEST = "Your task is to:"
_MOST_COUNTED = 3

Bag = tuple[int, ...]


@lru_cache(maxsize=2**17)
def _bag(space: str, text: str) -> Bag:
    """The words of a text, and its pairs of neighbours. The same word has another number in another space."""
    words = _WORD.findall(text)
    grams = dict.fromkeys([*words, *map(" ".join, pairwise(words))])
    return tuple(crc32(f"{space}/{gram}".encode()) % BUCKETS for gram in grams)


class Reader:
    """Follows one episode.

    Args:
        opening: The first observation.
    """

    def __init__(self, opening: str) -> None:
        request = opening.rpartition(_REQUEST)[2].strip().partition("\n")[0].lower()
        self._asked = set(_WORD.findall(request))
        self._said: dict[str, list[str]] = defaultdict(list)
        """By name: each passage that had it, once, with the latest last."""
        self._name_bags: dict[tuple[str, int], Bag] = {}
        self._command_parts: dict[str, tuple[Bag, list[str]]] = {}
        self._times_done: Counter[str] = Counter()
        self._history: set[int] = set()
        self.request: Bag = tuple(sorted(number for word in self._asked for number in _bag("request", word)))
        self.situation: Bag = _bag("last", "<nothing>")
        """The kinds of command so far, and the last step."""

    def _masked(self, text: str, itself: str = "") -> str:
        def mask(name: re.Match[str]) -> str:
            if name[0] == itself:
                return "<it>"
            return "<asked>" if name[0].partition(" ")[0] in self._asked else "<other>"

        return _NAME.sub(mask, text)

    def read(self, command: str, observation: str) -> None:
        """Take in a step."""
        text = observation.lower()
        in_command = _NAME.findall(command)
        for name in in_command:
            self._note(name, f"{command} <then> {text}")
        mentions = list(_NAME.finditer(text))
        for mention, following in zip(mentions, [*mentions[1:], None], strict=True) if mentions else ():
            if mention[0] not in in_command:  # its own part of a list
                self._note(mention[0], f"{command} <then> {text[mention.start() : following and following.start()]}")
        kind = self._masked(command)
        self._times_done[kind] += 1
        self._history.update(_bag(f"done {min(self._times_done[kind], _MOST_COUNTED)}", kind))
        self.situation = (*sorted(self._history), *_bag("last", self._masked(f"{command} <then> {text}")))

    def _note(self, name: str, passage: str) -> None:
        masked, said = self._masked(passage, name), self._said[name]
        if masked in said:
            said.remove(masked)
        said.append(masked)
        self._name_bags.pop((name, 0), None)
        self._name_bags.pop((name, 1), None)

    def bag_of(self, command: str) -> Bag:
        """A command's own words, and what was said about each of its first two names."""
        if command not in self._command_parts:
            self._command_parts[command] = _bag("command", self._masked(command)), _NAME.findall(command)[:2]
        bag, names = self._command_parts[command]
        for slot, name in enumerate(names):
            if (name, slot) not in self._name_bags:
                self._name_bags[name, slot] = self._about(name, slot)
            bag += self._name_bags[name, slot]
        return bag

    def _about(self, name: str, slot: int) -> Bag:
        said = self._said[name]
        ever = {number for passage in said for number in _bag(f"ever {slot}", passage)}
        latest = _bag(f"latest {slot}", said[-1] if said else "<nothing>")
        return (*_bag(f"kind {slot}", name), *sorted(ever), *latest)
