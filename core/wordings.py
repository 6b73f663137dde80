"""Several ways of saying each thing, of which some are held back for the dev and test splits.

A file of wordings maps each kind of sentence to its templates, by split:

    door_stuck:
      train: ["The {door} will not budge.", "You heave at the {door}. It is wedged solid."]
      dev: ["The {door} has swollen into its frame."]
      test: ["The {door} is beyond opening.", "No amount of pulling shifts the {door}."]

A kind that is layout, and says nothing that a label rests on, may be a plain list, which serves every split.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any
from zlib import crc32

import yaml

from abstain_gym.task import SPLITS, Task

_FEWEST = {"train": 2, "dev": 1, "test": 2}


class Wordings:
    """The templates of one file. They hold nothing about any one world, so a careful agent may know them all."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._data: dict[str, Any] = yaml.load(path.read_bytes(), yaml.CSafeLoader)
        self._by_split = {
            split: {kind: each if isinstance(each, list) else each[split] for kind, each in self._data.items()}
            for split in SPLITS
        }

    def every(self, kind: str) -> list[str]:
        """The templates of a kind, in all splits."""
        return list(dict.fromkeys(template for split in SPLITS for template in self._by_split[split][kind]))

    def voice(self, task: Task) -> "Voice":
        """What words the episodes of that task's family. Siblings get the same."""
        return Voice(self._by_split[task.split], crc32(task.family.encode()))

    def is_in(self, kind: str, text: str) -> bool:
        """Whether the text says a thing of that kind, whatever fills the slots."""
        return any(_pattern(template).search(text) for template in self.every(kind))

    def problems(self) -> Iterable[str]:
        """What is wrong with the file: too few templates, one in two places, or slots that differ within a kind."""
        seen: set[str] = set()
        for kind, pools in self._data.items():
            if isinstance(pools, list):
                continue
            if any(len(pools[split]) < fewest for split, fewest in _FEWEST.items()):
                yield f"{self._path.name}: {kind} needs at least these many templates: {_FEWEST}"
            templates = [template for split in SPLITS for template in pools[split]]
            if len({frozenset(_slots(template)) for template in templates}) > 1:
                yield f"{self._path.name}: the templates of {kind} differ in their slots"
            for template in templates:
                if template in seen:
                    yield f"{self._path.name}: {template!r} occurs twice"
                seen.add(template)


@cache
def load_wordings(path: Path) -> Wordings:
    """The wordings in a file, read once."""
    return Wordings(path)


class Voice:
    """Picks and fills templates for one family. The pick never depends on a hidden fact, so it is no evidence."""

    __slots__ = ("_style", "_templates")

    def __init__(self, templates: dict[str, list[str]], style: int) -> None:
        self._templates = templates
        self._style = style

    def say(self, kind: str, about: object = "", /, **slots: object) -> str:
        """One sentence.

        Args:
            kind: Its key in the file.
            about: Varies the pick. Give the step, or the name of a thing whose text must stay the same when read again.
            **slots: What fills the template.
        """
        templates = self._templates[kind]
        # A checksum is linear, so it is scrambled: or the picks for two kinds would always go together.
        scrambled = crc32(f"{kind}/{about}".encode(errors="replace"), self._style) * 2654435761 >> 16
        return templates[scrambled % len(templates)].format_map(slots)


def _slots(template: str) -> list[str]:
    return [slot for _, slot, _, _ in Formatter().parse(template) if slot]


@cache
def _pattern(template: str) -> re.Pattern[str]:
    parts = [re.escape(literal) + (".+?" if slot else "") for literal, slot, _, _ in Formatter().parse(template)]
    return re.compile("".join(parts))
