"""The shell command with which a reader can play a task for themselves."""

import shlex
from collections.abc import Mapping
from typing import Any

from abstain_gym.task import Task

_OPTIONS_WITH_VALUES = ("content", "max_steps", "observation_mode", "briefing")


def command_to_play(task: Task, env_args: Mapping[str, Any]) -> str:
    """The `abstain play` command for a task, with those of the environment's arguments that change what it shows."""
    words = ["abstain", "play", "--task", str(task)]
    for name in _OPTIONS_WITH_VALUES:
        if env_args.get(name) is not None:
            words.append(f"--{name.replace('_', '-')}={env_args[name]}")
    if env_args.get("exits") is False:
        words.append("--no-exits")
    if env_args.get("pressure"):
        words.append("--pressure")
    return shlex.join(words)
