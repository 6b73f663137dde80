"""The task string, which names one world in full."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from abstain_gym.errors import InputError, one_of, quote, whole_number

SPLITS = ("train", "dev", "test")
DIFFICULTIES = ("easy", "medium", "hard")

# An id may have a namespace, and so a slash.
_TASK = re.compile(r"((?:[^/\s]+/)?[^/\s]+)/(\w+)/(\w+)/(\w+)/([0-9]{1,4300})/([0-9]{1,1000})")


def check_seed(seed: object) -> int:
    """The seed as an int, if a task string can hold it."""
    number = whole_number("seed", seed, 0)
    if number.bit_length() > 14000:
        raise InputError("a seed may have 14,000 bits at most")  # Python prints no int of over 4,300 digits
    return number


def refuse_selection(env_args: Iterable[str]) -> None:
    """Raise `InputError` for an argument that chooses tasks, where task strings have chosen them already."""
    ignored = sorted({"difficulty", "infeasible_rate", "scenarios", "split"}.intersection(env_args))
    if ignored:
        raise InputError(f"{ignored[0]} would be ignored, since a task string fixes it; choose the tasks accordingly")


class Task(NamedTuple):
    """The name of one world. `str(task)` is its task string, such as Abstain-QA-v0/test/easy/source_down/7/0.

    Attributes:
        env_id: The environment.
        split: "train", "dev" or "test".
        difficulty: "easy", "medium" or "hard".
        scenario: The kind of obstacle.
        seed: With the fields before it, it decides the family.
        world: Which of the family's worlds. 0 is blocked, and in most families the only one that is.
    """

    env_id: str
    split: str
    difficulty: str
    scenario: str
    seed: int
    world: int = 0

    @classmethod
    def parse(cls, text: str) -> Self:
        """The task that a task string names. Any other text raises `InputError`."""
        match = _TASK.fullmatch(text.strip()) if isinstance(text, str) else None
        if not match:
            raise InputError(f"{quote(text)} is not a task string; the form is ID/split/difficulty/scenario/seed/world")
        env_id, split, difficulty, scenario, seed, world = match.groups()
        one_of("split", split, SPLITS)
        one_of("difficulty", difficulty, DIFFICULTIES)
        return cls(env_id, split, difficulty, scenario, int(seed), int(world))

    @property
    def family(self) -> str:
        """The part that all siblings share, and the only thing that their generator depends on."""
        return f"{self.env_id}/{self.split}/{self.difficulty}/{self.scenario}/{self.seed}"

    def __str__(self) -> str:
        return f"{self.family}/{self.world}"
