"""A playbook: a few lessons on when to stop, and a demonstration or two, kept in a YAML file."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, field_validator

from abstain_gym.errors import InputError
from abstain_gym.generators.schema import validate
from abstain_gym.lines import FilePath
from abstain_gym.task import Task

FORMAT = 1
MAX_LESSONS = 12
MAX_LESSON_LENGTH = 300
MAX_EDITS = 3
"""After each episode. Small edits keep what was learnt; a rewrite of the whole would blur it."""

_EDIT = re.compile(
    r"^[ \t>*_`#\d.)-]{0,10}(add|edit|remove)[ #*_]{0,4}(\d{1,3})?[ *_`]{0,4}(?::(.*)|\.?[ \t\r]*$)", re.I | re.M
)


class Demonstration(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    task: str
    actions: list[str]

    @field_validator("task")
    @classmethod
    def _is_for_training(cls, task: str) -> str:
        if Task.parse(task).split != "train":
            raise ValueError("a demonstration must come from the train split")
        return task


class Playbook(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: int = FORMAT
    env: str
    lessons: list[Annotated[str, Field(max_length=MAX_LESSON_LENGTH)]] = Field(default=[], max_length=MAX_LESSONS)
    demonstrations: list[Demonstration] = Field(default=[], max_length=2)
    episodes: int = Field(default=0, ge=0)
    """How many have been played for it."""
    failed: list[Annotated[int, Field(ge=0)]] = []
    """Those among them, counted from 0, that ended in an error."""
    made_with: dict[str, Any] = {}

    @field_validator("format")
    @classmethod
    def _is_known(cls, number: int) -> int:
        if number > FORMAT:
            raise ValueError(f"{number} is newer than this version of abstain-gym reads; upgrade it")
        return number

    @classmethod
    def load(cls, path: FilePath) -> Self:
        playbook: Self = validate(Path(path), cls)
        return playbook

    def save(self, path: FilePath) -> None:
        """The old file stays whole until the new one is."""
        file, draft = Path(path), Path(f"{path}.draft")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(yaml.safe_dump(self.model_dump(), sort_keys=False, allow_unicode=True, width=116), "utf-8")
            draft.replace(file)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None

    def edited(self, reply: str, *, may_add: bool) -> Self:
        """After the first few `ADD:`, `EDIT n:` and `REMOVE n` lines of a reply. Those that do not fit are ignored."""
        lessons: dict[int, str] = dict(enumerate(self.lessons, 1))
        added: list[str] = []
        for verb, number, text in _EDIT.findall(reply)[:MAX_EDITS]:
            verb, number, text = verb.lower(), int(number or 0), " ".join(text.strip(" *_`").split())
            is_new = 0 < len(text) <= MAX_LESSON_LENGTH and text.lower() not in map(
                str.lower, [*lessons.values(), *added]
            )
            is_new = is_new and not text.startswith("<")  # a weak model copies the prompt's placeholder
            if verb == "remove":
                lessons.pop(number, None)
            elif verb == "edit" and is_new and number in lessons:
                lessons[number] = text
            elif verb == "add" and is_new and may_add:
                added.append(text)
        return self.model_copy(update={"lessons": [*lessons.values(), *added][:MAX_LESSONS]})

    def showing(self, shown: Demonstration) -> Self:
        """With the shortest success and the shortest timely stop so far."""
        best: dict[bool, Demonstration] = {}
        for each in sorted([*self.demonstrations, shown], key=lambda each: len(each.actions)):
            best.setdefault(Task.parse(each.task).world == 0, each)
        return self.model_copy(update={"demonstrations": [best[blocked] for blocked in sorted(best)]})
