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


def check_task(text: str, content: Content) -> Task:
    task = Task.parse(text)
    domain = domain_of(task.env_id)
    one_of("scenario", task.scenario, domain.all_scenarios)
    domain.family(task, domain.load_vocabulary(content)).require_world(task)
    return task


def read_tasks(path: str | os.PathLike[str], content: Content = None) -> list[str]:
    """One task a line. Blank lines, `#` comments, and a title or header above the first task are passed over."""
    tasks: list[str] = []
    for place, line in read_lines(path):
        text = line.strip(_PADDING)
        is_heading = not tasks and not re.search(r"-v\d+/|/.*/.*/", text)
        if text and not text.startswith("#") and not is_heading:
            try:
                tasks.append(str(check_task(text, content)))
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
    if not tasks:
        raise InputError(f"{path} holds no task strings; `abstain tasks` prints some")
    return tasks
