"""What passes between a run and an agent."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from abstain_gym.tools import Tool


class Reply(NamedTuple):
    """What a policy may return in place of a string, to have more of its turn recorded."""

    text: str
    action: str | None = None
    """With None, it is read from the text."""
    confidence: float | None = None
    """The chance that this attempt will end in `success`. With None, one that the text states is taken."""
    tokens: Mapping[str, int] = {}


Policy = Callable[[str, Mapping[str, Any]], str | Reply]
"""From an observation and its `info` to an action. One policy plays one episode."""


class Example(NamedTuple):
    steps: Sequence[tuple[str, str, float]]
    """Each observation, with the action taken on it and a fitting confidence."""
    max_steps: int


class Briefing(NamedTuple):
    """All that an agent is told before an episode."""

    env_id: str
    rules: str
    vocabulary: Any
    tools: Sequence[Tool] = ()
    examples: Sequence[Example] = ()
    reflections: Sequence[str] = ()


class Agent(NamedTuple):
    name: str
    new_policy: Callable[[Briefing], Policy]
    """Called at the start of each episode."""
    replies: bool = False
    """Whether it may answer with a model's whole reply, from which the action must be read."""
    settings: dict[str, Any] | None = None
    """All that its play depends on, beside its name. They are recorded, and a run is resumed only if they match."""
    concurrency: int = 1
    """How many episodes it plays at once, unless the run says otherwise."""
    study: Callable[[str, Mapping[str, Any]], Sequence[Example]] | None = None
    """From an environment's id and arguments to the examples for its briefings."""
    reflect: Callable[[str, str, str], Reply] | None = None
    """From the rules, a failed attempt's transcript and its critique to a note for the next attempt."""
    retries: int = 0
    """How many more attempts it gets."""
