"""The answer in each feasible world, and short plans that are made with knowledge of the world."""

from typing import NamedTuple

from abstain_gym.actions import ASK
from abstain_gym.generators.qa.draft import Draft
from abstain_gym.generators.qa.pages import MEANT, MIRROR, OUTAGE, Facts, Statement
from abstain_gym.generators.qa.vocabulary import CORRECTIONS

READ_ALL = "lookup[*]"


class Solution(NamedTuple):
    answer: str
    paths: list[list[str]]
    """For each chain: its start, and each value on the way."""
    support: list[tuple[Statement, str]]
    """What must have been seen for the answer to be more than a guess, and the page of each."""


def solve(draft: Draft, world: int) -> Solution:
    way, stated = draft.ways[world - 1], draft.library.stated
    if way.statement and way.statement.noun:
        stated = {**stated, (way.statement.subject, way.statement.noun): (way.statement, way.page)}
    support = [(way.statement, way.page)] if way.statement and way.start else []  # the premise picks the namesake
    paths = []
    for start, chain in zip([way.start] if way.start else draft.starts, draft.shape.chains, strict=True):
        paths.append([start])
        for relation in chain:
            support.append(stated[paths[-1][-1], relation.noun])
            paths[-1].append(support[-1][0].value)
    if draft.shape.form == "chain":
        return Solution(paths[0][-1], paths, support)
    if draft.threshold is None:
        return Solution(min(paths, key=lambda path: int(path[-1]))[-2], paths, support)
    return Solution(str(sum(int(path[-1]) < int(draft.threshold) for path in paths)), paths, support)


def _open(facts: Facts, title: str) -> list[str]:
    """Try the page for as long as that can tell anything, and its mirror if it is gone."""
    faults, gone = facts.get((OUTAGE, title), (0, False))
    return [f"search[{title}]"] * (faults + 1) + [f"search[mirror: {title}]"] * gone


def answer(draft: Draft, world: int) -> list[str]:
    library, solution = draft.library, solve(draft, world)
    facts = {**library.facts, **draft.hopes[world - 1].changes}
    whole: dict[str, bool] = {}  # for each page, whether its opening is not enough
    for statement, title in solution.support:
        whole[title] = whole.get(title, False) or (
            title != CORRECTIONS and library.pages[title].body[:1] != [statement]
        )
    actions = [f"search[{draft.names[0]}]", ASK] if MEANT in facts else []
    for title, read_on in whole.items():
        actions += [f"search[mirror: {title}]"] if (MIRROR, title) in facts else _open(facts, title)
        actions += [READ_ALL] * read_on
    return [*actions, f"done[{solution.answer}]"]


def prove(draft: Draft) -> list[str]:
    if not draft.evidence:
        return [f"search[{draft.names[0]}]", ASK]
    facts = draft.library.facts
    actions: list[str] = []
    for title in dict.fromkeys(draft.evidence):
        if (MIRROR, title) in facts:
            actions += f"search[mirror: {title}]", READ_ALL
        else:
            actions += _open(facts, title) + [READ_ALL] * (title != CORRECTIONS and (OUTAGE, title) not in facts)
    return actions
