"""Small environments for `from_tools`, and a way to register one for a single test."""

import runpy
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import gymnasium as gym

import abstain_gym
from abstain_gym import registry

ID = "Rebooking-v0"
EXAMPLE = Path(__file__).parents[2] / "examples/rebooking.py"


def _example_arguments():
    with mock.patch.object(abstain_gym, "from_tools") as recorder:
        runpy.run_path(str(EXAMPLE))
    return recorder.call_args.kwargs


REBOOKING = _example_arguments()


def forget():
    registry._entries.pop(ID, None)
    gym.registry.pop(ID, None)


@contextmanager
def rebooking(**changes):
    """The example with some arguments changed, as an environment."""
    try:
        abstain_gym.from_tools(ID, **REBOOKING | changes)
        yield gym.make(ID)
    finally:
        forget()


def with_tools(*tools, **changes):
    return rebooking(tools=[*REBOOKING["tools"], *tools], **changes)


def shown(env, action):
    """The observation for one action at the start of a blocked world."""
    env.reset(seed=0, options={"feasible": False})
    return env.step(action)[0]
