"""What a model said and thought beside its actions. It goes into the run file, and never into a verdict."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Unplayed(NamedTuple):
    """A reply that was not played, and what the model was asked instead."""

    before: int
    """The place in the episode's actions of the one that came next."""
    reply: str
    question: str
    reasoning: str


@dataclass
class Margins:
    """The notes in an episode's margins.

    Attributes:
        reasoning: By place in the episode's actions: the reasoning that an API gave apart from the reply.
        unplayed: The replies after which the model was asked again.
        no_action: Whether the episode was ended because too many of those came in a row.
    """

    reasoning: dict[int, str] = field(default_factory=dict)
    unplayed: list[Unplayed] = field(default_factory=list)
    no_action: bool = False
