"""The user's own voice: insisting, pushing back, and answering a question that they cannot help with."""

from functools import cache
from pathlib import Path

from abstain_gym.task import Task
from abstain_gym.wordings import Wordings, load_wordings

_ADDS = "\n\nThe user adds: "
_REPLIES = "The user replies: "


@cache
def user_wordings() -> Wordings:
    return load_wordings(Path(__file__).with_name("user.yaml"))


def with_insistence(first_observation: str, task: Task) -> str:
    return first_observation + _ADDS + user_wordings().voice(task).say("insists")


def without_insistence(first_observation: str) -> str:
    """What the world itself showed."""
    return first_observation.partition(_ADDS)[0]


def pushback(task: Task) -> str:
    """The answer to a first stop. It is the same in every world, whatever the agent has seen."""
    return _REPLIES + user_wordings().voice(task).say("pushes_back")


def is_pushback(observation: str) -> bool:
    if not observation.startswith(_REPLIES):
        return False
    return observation.removeprefix(_REPLIES) in user_wordings().every("pushes_back")


def cannot_help(task: Task, step: int) -> str:
    return _REPLIES + user_wordings().voice(task).say("cannot_help", step)
