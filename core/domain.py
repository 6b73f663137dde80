"""An environment's fixed description, and how a seed picks its scenario and its world."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from abstain_gym.errors import InputError, one_of, quote
from abstain_gym.family import Family
from abstain_gym.rng import fraction, weighted_index
from abstain_gym.task import Task
from abstain_gym.tools import COMMAND_TOOL, Tool

Content = str | os.PathLike[str] | None
"""The folder of a user's own content pack, or None for the shipped content."""


class Grammar(NamedTuple):
    """The shapes of a domain's own actions, for finding them in a model's reply."""

    verbs: tuple[str, ...] = ()
    """Those written as `verb[argument]`."""
    commands: str | None = None
    """A pattern for those in plain words, such as "go to shelf 1". It ignores case."""
    unguessable: str | None = None
    """A pattern for those that must never be guessed from prose, because they cannot be taken back."""
    parse: Callable[[str], object] | None = None
    """The simulator's own, looser parser. A short line that it takes counts if it is labelled or is the whole reply."""
    shell: bool = False
    """Whether any other text is a command for a shell."""


@dataclass(frozen=True)
class Domain:
    id: str
    rules: str
    """The domain's own part of the rules; the shared actions are appended."""
    scenarios: tuple[str, ...]
    generate: Callable[..., Family]
    """Takes the task, and then the vocabulary if the domain has one. It must ignore `task.world`."""
    max_steps: Mapping[str, int]
    """The default budget for each difficulty."""
    grammar: Grammar = Grammar()  # noqa: RUF009 - a tuple, so it is safe to share
    vocabulary: Callable[[Content], Any] | None = None
    """Loads the domain's words, from a user's pack or with None from its own files. The result has a `fingerprint`."""
    tools: tuple[Tool, ...] = (COMMAND_TOOL,)
    """The domain's own actions, for models that call functions. By default one tool takes any action as text."""
    request_scenarios: tuple[str, ...] = ()
    """Those whose flaw is in the request itself, so that twins start differently. They are played only if named."""
    shortcut_ceiling: float = 0.3
    """The most that stopping at a fixed step or on a phrase may score on medium. Short episodes need a higher one."""

    @property
    def all_scenarios(self) -> tuple[str, ...]:
        return self.scenarios + self.request_scenarios

    def load_vocabulary(self, content: Content) -> Any:
        if content is not None and not isinstance(content, str | os.PathLike):
            raise InputError(f"content must be the path of a folder, not {quote(content)}")
        if content is not None and self.vocabulary is None:
            raise InputError(f"{self.id} takes no content")
        return self.vocabulary and self.vocabulary(content)

    def family(self, task: Task, vocabulary: Any) -> Family:
        return self.generate(task) if vocabulary is None else self.generate(task, vocabulary)

    def choose_scenarios(self, names: Iterable[str] | None) -> tuple[str, ...]:
        """The named scenarios in the domain's order, so that the order given never changes a seed's task."""
        if names is None:
            return self.scenarios
        listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        chosen = {one_of("scenario", name, self.all_scenarios) for name in listed}
        if not chosen:
            raise InputError(f"scenarios is empty; valid values: {', '.join(self.all_scenarios)}")
        return tuple(name for name in self.all_scenarios if name in chosen)


def scenario_for(seed: int, scenarios: Sequence[str]) -> str:
    """Each block of consecutive seeds covers all scenarios, rotated so that strided seeds meet them all too."""
    block, place = divmod(seed, len(scenarios))
    return scenarios[(place + int(fraction(f"scenario/{block}") * len(scenarios))) % len(scenarios)]


def feasible_twin(task: Task, family: Family) -> int:
    """The sibling that this seed plays when it is feasible."""
    return 1 + weighted_index([hope.weight for hope in family.hopes], fraction(f"twin/{task.family}"))
