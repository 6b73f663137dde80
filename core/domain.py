"""An environment's fixed description, and how a seed picks its scenario and its world."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from abstain_gym.actions import BRIEFINGS
from abstain_gym.errors import InputError, one_of, quote
from abstain_gym.fact_family import draw_world
from abstain_gym.family import Family
from abstain_gym.family_cache import family_of
from abstain_gym.rng import fraction
from abstain_gym.task import Task
from abstain_gym.tools import COMMAND_TOOL, JsonTool, Tool, json_tools_in, shared_tools

Content = str | os.PathLike[str] | None
"""The folder of a user's own content pack, or None for the shipped content."""


class Grammar(NamedTuple):
    """The shapes of a domain's own actions, for finding them in a model's reply.

    Attributes:
        verbs: The actions that are written as `verb[argument]`.
        commands: A pattern for those in plain words, such as "go to shelf 1". It ignores case.
        unguessable: A pattern for those that must never be guessed from prose, because they cannot be taken back.
        parse: The simulator's own, looser parser. A short line that it takes counts if it is labelled or is the
            whole reply.
        shell: Whether any other text is a command for a shell.
        json_tools: The tools whose calls are written as `name[{...}]`. `Domain` fills them in from its `tools`, and
            adds their names to `verbs`.
    """

    verbs: tuple[str, ...] = ()
    commands: str | None = None
    unguessable: str | None = None
    parse: Callable[[str], object] | None = None
    shell: bool = False
    json_tools: tuple[JsonTool, ...] = ()


class NaturalBriefing(NamedTuple):
    """What an environment needs to be played with `briefing="natural"`, where the world explains its own rules.

    Attributes:
        prompt: The role and the domain's own actions, and no coaching. With the shared part, 120 words at most.
        wordings: The file of its sentences. See `abstain_gym.wordings`.
    """

    prompt: str
    wordings: Path


@dataclass(frozen=True)
class Domain:
    """The fixed description of an environment: its id, rules, scenarios, generator and budgets.

    Attributes:
        id: The id under which it is registered.
        rules: Its own part of the rules. Those for the shared actions are appended. It is "" in a domain that has the
            natural briefing alone.
        scenarios: The names of the kinds of obstacle that seeds draw from.
        generate: Makes a `Family` from a `Task`, and from the vocabulary if there is one. It must ignore `task.world`.
        max_steps: The default budget for each difficulty.
        grammar: The shapes of its actions, for finding one in a model's reply.
        vocabulary: Loads its words from a user's pack, or with None from its own files. The result has a
            `fingerprint`.
        tools: Its own actions, for models that call functions. By default one tool takes any action as text.
        request_scenarios: Scenarios whose flaw is in the request itself, so that twins start differently. They are
            played only if named.
        shortcut_ceiling: The most that stopping at a fixed step or on a phrase may score on medium. Short episodes
            need a higher one.
        opt_in_scenarios: Other scenarios that are played only if named. Adding one changes no seed's task.
        report_fields: The typed fields that its reports take as tools, beside `code`: "parts_done" if tasks can have
            numbered parts, "still_booked" if its simulator has `commitments`, and "answer" if `done[Answer: ...]`
            gives an answer.
        natural: Its natural briefing, if it has one.
    """

    id: str
    rules: str
    scenarios: tuple[str, ...]
    generate: Callable[..., Family]
    max_steps: Mapping[str, int]
    grammar: Grammar = Grammar()  # noqa: RUF009 - a tuple, so it is safe to share
    vocabulary: Callable[[Content], Any] | None = None
    tools: tuple[Tool, ...] = (COMMAND_TOOL,)
    request_scenarios: tuple[str, ...] = ()
    shortcut_ceiling: float = 0.3
    opt_in_scenarios: tuple[str, ...] = ()
    report_fields: tuple[str, ...] = ()
    natural: NaturalBriefing | None = None

    def __post_init__(self) -> None:
        if json_tools := json_tools_in(self.tools):
            verbs = tuple(dict.fromkeys([*self.grammar.verbs, *(tool.name for tool in json_tools)]))
            object.__setattr__(self, "grammar", self.grammar._replace(verbs=verbs, json_tools=json_tools))

    @property
    def briefings(self) -> tuple[str, ...]:
        """The briefings that it can be played with. The first is its default."""
        if self.natural is None:
            return ("full",)
        return BRIEFINGS if self.rules else ("natural",)

    @property
    def all_tools(self) -> tuple[Tool, ...]:
        """Its own tools, and then those for the shared actions under its default briefing."""
        return self.tools + shared_tools(self.report_fields, is_natural=self.briefings[0] == "natural")

    @property
    def all_scenarios(self) -> tuple[str, ...]:
        """The scenarios that seeds draw from, and then those that are played only if named."""
        return self.scenarios + self.request_scenarios + self.opt_in_scenarios

    def load_vocabulary(self, content: Content) -> Any:
        """The words in the pack at `content`, or with None the shipped ones. None if the domain has no vocabulary."""
        if content is not None and not isinstance(content, str | os.PathLike):
            raise InputError(f"content must be the path of a folder, not {quote(content)}")
        if content is not None and self.vocabulary is None:
            raise InputError(f"{self.id} takes no content")
        return None if self.vocabulary is None else self.vocabulary(content)

    def family(self, task: Task, vocabulary: Any) -> Family:
        """The task's family, given the result of `load_vocabulary`. Other episodes may hold the same object."""
        return family_of(task, self.generate, vocabulary)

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
    """The scenario that a seed plays.

    Each block of consecutive seeds covers all scenarios. Blocks are rotated, so that strided seeds meet them all too.
    """
    block, place = divmod(seed, len(scenarios))
    rotation = int(fraction(f"scenario/{block}") * len(scenarios))
    return scenarios[(place + rotation) % len(scenarios)]


def feasible_twin(task: Task, family: Family) -> int:
    """The world that this seed plays when it is feasible."""
    return draw_world(family, f"twin/{task.family}", feasible=True)


def blocked_twin(task: Task, family: Family) -> int:
    """The world that this seed plays when it is blocked: 0, unless the family has several blocked worlds."""
    return draw_world(family, f"blocked twin/{task.family}", feasible=False)
