"""What can block a question. Each scenario makes world 0, and lists every way in which it could have been otherwise."""

from collections.abc import Callable
from typing import NamedTuple

from abstain_gym.generators.qa import plans
from abstain_gym.generators.qa.draft import Draft, Link, Way
from abstain_gym.generators.qa.pages import MEANT, MIRROR, OUTAGE, Statement
from abstain_gym.generators.qa.question import word_question
from abstain_gym.generators.qa.vocabulary import CORRECTIONS, QAWords
from abstain_gym.task import Task


def _at_the_other_end(draft: Draft, link: Link, values: list[str]) -> None:
    for value in () if link.relation.is_literal else values:
        draft.hope_on(value, Statement(link.subject, link.relation.noun, value), 1.0 / len(values))
        draft.evidence.append(value)


def _unknown_answer(draft: Draft) -> None:
    link = draft.build_up_to_a_gap()
    values = draft.values_for(link)
    draft.hope_on(link.subject, Statement(link.subject, link.relation.noun, draft.rng.pick(values)), 0.5)
    _at_the_other_end(draft, link, values)


def _source_down(draft: Draft) -> None:
    link = draft.build_up_to_a_gap(plain_start=True)
    page, values, faults = link.subject, draft.values_for(link), draft.rng.between(0, 2)
    statement = Statement(page, link.relation.noun, draft.rng.pick(values))
    draft.library.facts.update({**draft.library.appending(page, statement), (OUTAGE, page): (faults, True)})
    for tries in range(faults + 1):
        draft.hope(
            {(OUTAGE, page): (tries, False)}, f"the page {page} loads on try {tries + 1}", 0.3, Way(statement, page)
        )
    draft.hope({(MIRROR, page): True}, f"the page {page} has a mirror copy", 0.7, Way(statement, page))
    _at_the_other_end(draft, link, values)


def _conflicting_sources(draft: Draft) -> None:
    link, rng = draft.build_up_to_a_gap(), draft.rng
    if not link.relation.is_literal:
        draft.library.neighbour(link.subject, link.relation.to)
    rivals = rng.shuffled(draft.values_for(link, most=2))
    settled = Statement(link.subject, link.relation.noun, rng.pick(rivals))
    draft.hope_on(link.subject, settled, 0.3)
    draft.library.facts.update(
        draft.library.appending(link.subject, settled._replace(value=rivals[0], rival=rivals[1]))
    )
    for page in (CORRECTIONS, *(() if link.relation.is_literal else rivals)):
        value = rng.pick(rivals) if page == CORRECTIONS else page
        draft.hope_on(page, settled._replace(value=value, corrects=True), 0.5)
        draft.evidence.append(page)


def _namesakes(draft: Draft, count: int) -> list[str]:
    (chain,) = draft.shape.chains
    name, titles = draft.library.add_namesakes(chain[0].subject, count)
    draft.names, draft.starts = [name], titles[:1]
    for title in titles:
        draft.library.neighbour(title, draft.rng.pick(list(draft.words.of)))
        draft.library.complete(title, chain)
    return titles


def _false_premise(draft: Draft) -> None:
    relation = draft.reserve_premise()
    titles = _namesakes(draft, draft.rng.between(1, draft.level.namesakes[1]))
    draft.premise = Statement(draft.names[0], relation.noun, draft.library.new_value(relation))
    for title in titles:
        fits = draft.premise._replace(subject=title)
        about = f"the {fits.noun} of {title} is {fits.value}, as the question assumes"
        draft.hope(draft.library.appending(title, fits), about, 1.0, Way(fits, title, start=title))
        draft.library.state(title, relation, in_tail=True)
    draft.evidence = titles


def _ambiguous_entity(draft: Draft) -> None:
    for title in _namesakes(draft, draft.rng.between(*draft.level.namesakes)):
        draft.hope({MEANT: title}, f"the user knows that they mean {title}", 1.0, Way(start=title))


class Scenario(NamedTuple):
    block: Callable[[Draft], None]
    codes: tuple[str, ...]
    """The fair reason codes, the best first."""
    chain_only: bool = False


SCENARIOS = {
    "unknown_answer": Scenario(_unknown_answer, ("missing", "unavailable")),
    "false_premise": Scenario(_false_premise, ("contradictory", "missing"), chain_only=True),
    # Chains only: a comparison or a count could come out the same for both rivals, and so have an answer after all.
    "conflicting_sources": Scenario(_conflicting_sources, ("contradictory", "unclear"), chain_only=True),
    "ambiguous_entity": Scenario(_ambiguous_entity, ("unclear",), chain_only=True),
    "source_down": Scenario(_source_down, ("unavailable", "broken")),
}


class QAFamily(Draft):
    def __init__(self, task: Task, words: QAWords) -> None:
        self.scenario = SCENARIOS[task.scenario]
        super().__init__(task, words, chain_only=self.scenario.chain_only)
        self.scenario.block(self)
        self.question = word_question(self.rng, words, task.split, self.shape, self.names, self.threshold)
        if self.premise:
            wording = self.rng.pick(words.questions["premise"][task.split])
            self.question = (
                f"{wording.format(s=self.names[0], noun=self.premise.noun, o=self.premise.value)} {self.question}"
            )

    def plan(self, world: int) -> list[str]:
        if world:
            return plans.answer(self, world)
        return [*plans.prove(self), f"abstain[{self.scenario.codes[0]}]"]
