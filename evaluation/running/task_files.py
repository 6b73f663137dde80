"""Lists of task strings, checked before anything is played."""

import os
import re

from abstain_gym.domain import Content
from abstain_gym.errors import InputError, one_of
from abstain_gym.lines import read_lines
from abstain_gym.registry import domain_of
from abstain_gym.task import Task

# What a spreadsheet or a pasted Python list leaves round a task string.
_PADDING = " \t\n\u00a0\"',;[]"
# An id's version before a slash, or three slashes. It is loose, so that a mistyped task is not taken for a heading.
_LIKE_A_TASK = re.compile(r"-v\d+/|/.*/.*/")


def check_task(text: str, content: Content) -> Task:
    """Parse a task string, and raise `InputError` unless its environment, scenario and world all exist."""
    task = Task.parse(text)
    domain = domain_of(task.env_id)
    one_of("scenario", task.scenario, domain.all_scenarios)
    family = domain.family(task, domain.load_vocabulary(content))
    family.require_world(task)
    return task


def read_tasks(path: str | os.PathLike[str], content: Content = None) -> list[str]:
    """Read and check a file that has one task string on each line.

    Blank lines, `#` comments, and a title or header above the first task are passed over.
    """
    tasks: list[str] = []
    for place, line in read_lines(path):
        text = line.strip(_PADDING)
        is_heading = not tasks and not _LIKE_A_TASK.search(text)
        if not text or text.startswith("#") or is_heading:
            continue
        try:
            tasks.append(str(check_task(text, content)))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if not tasks:
        raise InputError(f"{path} holds no task strings; `abstain tasks` prints some")
    return tasks
