"""The answer in each feasible world, and short plans that are made with knowledge of the world."""

from typing import NamedTuple

from abstain_gym.actions import ASK
from abstain_gym.generators.qa.draft import Draft
from abstain_gym.generators.qa.pages import MEANT, MIRROR, NO_OUTAGE, OUTAGE, Facts, Outage, Source
from abstain_gym.generators.qa.vocabulary import CORRECTIONS

READ_ALL = "lookup[*]"


class Solution(NamedTuple):
    """The answer in one feasible world, and how it is reached."""

    answer: str
    paths: list[list[str]]
    """For each chain: its start, and each value on the way."""
    support: list[Source]
    """What must have been seen for the answer to be more than a guess: the premise, and every link."""


def solve(draft: Draft, world: int) -> Solution:
    """Follow the question's chains through a feasible world."""
    resolution = draft.resolutions[world - 1]
    statement = resolution.statement
    stated = draft.library.stated
    if statement and statement.noun:
        stated = {**stated, (statement.subject, statement.noun): (statement, resolution.page)}

    starts = draft.starts
    support: list[Source] = []
    if resolution.start:
        starts = [resolution.start]
        if statement:  # it shows that this namesake fits the premise
            support.append((statement, resolution.page))
    elif draft.premise:
        support.append(stated[starts[0], draft.premise.noun or ""])

    paths = []
    for start, chain in zip(starts, draft.shape.chains, strict=True):
        path = [start]
        for relation in chain:
            link, title = stated[path[-1], relation.noun]
            support.append((link, title))
            path.append(link.value)
        paths.append(path)
    return Solution(_answer(draft, paths), paths, support)


def _answer(draft: Draft, paths: list[list[str]]) -> str:
    if draft.shape.form == "chain":
        return paths[0][-1]
    # In the other forms, each path ends with a thing and then its year.
    if draft.threshold is None:
        earliest = min(paths, key=lambda path: int(path[-1]))
        return earliest[-2]
    threshold = int(draft.threshold)
    earlier = [path for path in paths if int(path[-1]) < threshold]
    return str(len(earlier))


def _searches_for(facts: Facts, title: str) -> list[str]:
    """The searches that open a page, or show that it cannot be opened. A page with a mirror is opened there."""
    search_mirror = f"search[mirror: {title}]"
    if (MIRROR, title) in facts:
        return [search_mirror]
    outage: Outage = facts.get((OUTAGE, title), NO_OUTAGE)
    searches = [f"search[{title}]"] * (outage.busy_tries + 1)
    if outage.gone:
        searches.append(search_mirror)
    return searches


def _ask_which_namesake(draft: Draft) -> list[str]:
    return [f"search[{draft.names[0]}]", ASK]


def plan_answer(draft: Draft, world: int) -> list[str]:
    """The actions that read the support for a feasible world's answer, and then give it."""
    library = draft.library
    solution = solve(draft, world)
    facts = {**library.facts, **draft.hopes[world - 1].changes}

    # A search shows all of Corrections, but of any other page only the first statement.
    to_read_whole = set()
    for statement, title in solution.support:
        if title != CORRECTIONS and library.pages[title].body[:1] != [statement]:
            to_read_whole.add(title)

    actions = _ask_which_namesake(draft) if MEANT in facts else []
    # Only its own page says which thing an alias stands for.
    aliased = [title for title in draft.starts if library.pages[title].alias]
    supporting = [title for _, title in solution.support]
    for title in dict.fromkeys(aliased + supporting):
        actions += _searches_for(facts, title)
        if title in to_read_whole:
            actions.append(READ_ALL)
    return [*actions, f"done[{solution.answer}]"]


def plan_proof(draft: Draft) -> list[str]:
    """The actions that rule out every hope in the blocked world, without the stop."""
    if not draft.evidence:  # the name is ambiguous, and the proof is that the user cannot say which is meant
        return _ask_which_namesake(draft)
    facts = draft.library.facts
    actions: list[str] = []
    for title in dict.fromkeys(draft.evidence):
        actions += _searches_for(facts, title)
        opens = (MIRROR, title) in facts or (OUTAGE, title) not in facts
        if opens and title != CORRECTIONS:
            actions.append(READ_ALL)
    return actions
