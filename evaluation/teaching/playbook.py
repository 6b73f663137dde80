"""A playbook: a few lessons on when to stop, and a demonstration or two, kept in a YAML file."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, field_validator

from abstain_gym.actions import parse_shared
from abstain_gym.errors import InputError
from abstain_gym.generators.schema import validate
from abstain_gym.lines import FilePath
from abstain_gym.task import Task

FORMAT = 1
MAX_LESSONS = 12
MAX_LESSON_LENGTH = 300
MAX_EDITS = 3
"""The most edits after one episode. Small edits keep what was learnt; a rewrite of the whole would blur it."""

_EDIT_LINE = re.compile(
    r"^[ \t>*_`#\d.)-]{0,10}"  # a bullet, a list number or other Markdown
    r"(?P<verb>add|edit|remove)[ #*_]{0,4}"
    r"(?P<number>\d{1,3})?[ *_`]{0,4}"
    r"(?::(?P<lesson>.*)|\.?[ \t\r]*$)",  # a lesson after a colon, or else the end of the line
    re.IGNORECASE | re.MULTILINE,
)


class Demonstration(BaseModel):
    """A train episode that went well, kept as its task and actions so that it can be replayed as an example."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    task: str
    actions: list[str]

    @property
    def is_stop(self) -> bool:
        """Whether its task is blocked."""
        task = Task.parse(self.task)
        if task.world == 0:
            return True
        # Another world may be blocked too. Only its report tells, since the family may need a pack that is not at hand.
        report = parse_shared(self.actions[-1]) if self.actions else None
        return report is not None and report[0] == "abstain"

    @field_validator("task")
    @classmethod
    def _check_split(cls, task: str) -> str:
        if Task.parse(task).split != "train":
            raise ValueError("a demonstration must come from the train split")
        return task


class Playbook(BaseModel):
    """The lessons and demonstrations that a model is shown in one environment, and how far their learning has got."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: int = FORMAT
    env: str
    lessons: list[Annotated[str, Field(max_length=MAX_LESSON_LENGTH)]] = Field(default=[], max_length=MAX_LESSONS)
    demonstrations: list[Demonstration] = Field(default=[], max_length=2)
    episodes: int = Field(default=0, ge=0)
    """How many episodes have been played to learn it."""
    failed: list[Annotated[int, Field(ge=0)]] = []
    """Those among them, counted from 0, that ended in an error."""
    made_with: dict[str, Any] = {}
    """The settings with which it was learnt. Learning goes on only with the same ones."""

    @field_validator("format")
    @classmethod
    def _check_format(cls, number: int) -> int:
        if number > FORMAT:
            raise ValueError(f"{number} is newer than this version of abstain-gym reads; upgrade it")
        return number

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read and check a playbook's YAML file."""
        playbook: Self = validate(Path(path), cls)
        return playbook

    def save(self, path: FilePath) -> None:
        """Write the playbook as YAML. An older file there stays whole until the new one is."""
        file = Path(path)
        draft = Path(f"{path}.draft")
        text = yaml.safe_dump(self.model_dump(), sort_keys=False, allow_unicode=True, width=116)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(text, encoding="utf-8")
            draft.replace(file)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None

    def edited(self, reply: str, *, may_add: bool) -> Self:
        """A copy with the first few `ADD:`, `EDIT n:` and `REMOVE n` lines of a model's reply applied.

        Numbers refer to the lessons as they stood before any of the edits. An edit that does not fit is ignored.
        """
        lessons = dict(enumerate(self.lessons, 1))
        added: list[str] = []
        for edit in _edits_in(reply):
            if edit.verb == "remove":
                lessons.pop(edit.number, None)
            elif not _is_new_lesson(edit.lesson, known=[*lessons.values(), *added]):
                continue
            elif edit.verb == "edit" and edit.number in lessons:
                lessons[edit.number] = edit.lesson
            elif edit.verb == "add" and may_add:
                added.append(edit.lesson)
        all_lessons = [*lessons.values(), *added]
        return self.model_copy(update={"lessons": all_lessons[:MAX_LESSONS]})

    def showing(self, shown: Demonstration) -> Self:
        """A copy that keeps the shortest success and the shortest timely stop, among its demonstrations and `shown`."""
        successes: list[Demonstration] = []
        stops: list[Demonstration] = []
        for demonstration in (*self.demonstrations, shown):
            if demonstration.is_stop:
                stops.append(demonstration)
            else:
                successes.append(demonstration)
        shortest = [min(kind, key=lambda each: len(each.actions)) for kind in (successes, stops) if kind]
        return self.model_copy(update={"demonstrations": shortest})


class _Edit(NamedTuple):
    """One line of a model's reply that changes the lessons."""

    verb: str
    """One of "add", "edit" and "remove"."""
    number: int
    """Which lesson it is about, counted from 1. If the line names none it is 0, which no lesson has."""
    lesson: str
    """The new text. Empty if the line gives none."""


def _edits_in(reply: str) -> list[_Edit]:
    """The first `MAX_EDITS` edits of a reply, without their Markdown."""
    edits = []
    for match in islice(_EDIT_LINE.finditer(reply), MAX_EDITS):
        number = int(match["number"] or 0)
        words = (match["lesson"] or "").strip(" *_`").split()
        edits.append(_Edit(match["verb"].lower(), number, " ".join(words)))
    return edits


def _is_new_lesson(text: str, known: Iterable[str]) -> bool:
    """Whether a text is fit to be a lesson, and is not one already."""
    if not 0 < len(text) <= MAX_LESSON_LENGTH:
        return False
    if text.startswith("<"):  # a weak model copies the prompt's placeholder
        return False
    return all(text.lower() != lesson.lower() for lesson in known)
