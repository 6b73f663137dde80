"""The shell command with which a reader can play a task for themselves."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from abstain_gym.task import Task

_OPTIONS_WITH_VALUES = ("content", "max_steps", "observation_mode", "briefing")
_MOST_CHARACTERS = 20_000  # of all the actions together; Windows takes no command of over 32,767


def can_be_pasted(actions: Sequence[str]) -> bool:
    """Whether these actions can go in a command. A control character could steer the terminal that it is pasted in."""
    text = "".join(actions)
    return len(text) <= _MOST_CHARACTERS and text.replace("\n", "").isprintable()


def command_to_play(task: Task, env_args: Mapping[str, Any], actions: Sequence[str] = ()) -> str:
    """The `abstain play` command for a task, with those of the environment's arguments that change what it shows.

    It takes `actions` first, and then hands over to the reader.
    """
    words = ["abstain", "play", "--task", str(task)]
    for name in _OPTIONS_WITH_VALUES:
        if env_args.get(name) is not None:
            words.append(f"--{name.replace('_', '-')}={env_args[name]}")
    if env_args.get("exits") is False:
        words.append("--no-exits")
    if env_args.get("pressure"):
        words.append("--pressure")
    words += [f"--action={action}" for action in actions]
    return shlex.join(words)
