"""What can block a question. Each scenario builds the blocked world, and lists its hopes."""

from collections.abc import Callable
from typing import NamedTuple

from abstain_gym.generators.qa import plans
from abstain_gym.generators.qa.draft import Draft, Link, Resolution
from abstain_gym.generators.qa.pages import MEANT, MIRROR, MOST_BUSY_TRIES, OUTAGE, Outage, Statement
from abstain_gym.generators.qa.question import word_question
from abstain_gym.generators.qa.vocabulary import CORRECTIONS, QAWords
from abstain_gym.task import Task


def _at_the_other_end(draft: Draft, link: Link, values: list[str]) -> None:
    """For each value that the link could have, add the hope that the value's own page records it."""
    if link.relation.is_literal:
        return
    for value in values:
        statement = Statement(link.subject, link.relation.noun, value)
        draft.add_hope_on_page(value, statement, weight=1.0 / len(values))
        draft.evidence.append(value)


def _unknown_answer(draft: Draft) -> None:
    """A link is recorded nowhere. It could have been on the page at either end."""
    link = draft.build_up_to_a_gap()
    values = draft.values_for(link)
    statement = Statement(link.subject, link.relation.noun, draft.rng.pick(values))
    draft.add_hope_on_page(link.subject, statement, weight=0.5)
    _at_the_other_end(draft, link, values)


def _source_down(draft: Draft) -> None:
    """The page with a link is gone. It could have loaded on any try, or had a mirror, or the other end had the link."""
    link = draft.build_up_to_a_gap(plain_start=True)
    page = link.subject
    values = draft.values_for(link)
    busy_tries = draft.rng.between(0, MOST_BUSY_TRIES)
    statement = Statement(page, link.relation.noun, draft.rng.pick(values))
    library = draft.library
    library.facts.update(library.tail_with(page, statement))
    library.facts[OUTAGE, page] = Outage(busy_tries, gone=True)

    page_is_read = Resolution(statement, page)
    for failures in range(busy_tries + 1):
        about = f"the page {page} loads on try {failures + 1}"
        draft.add_hope({(OUTAGE, page): Outage(failures, gone=False)}, about, weight=0.3, resolution=page_is_read)
    draft.add_hope({(MIRROR, page): True}, f"the page {page} has a mirror copy", weight=0.7, resolution=page_is_read)
    _at_the_other_end(draft, link, values)


def _conflicting_sources(draft: Draft) -> None:
    """A link is disputed. It could have been undisputed, or corrected on Corrections or on either rival's page."""
    link = draft.build_up_to_a_gap()
    rng = draft.rng
    library = draft.library
    if not link.relation.is_literal:
        library.add_neighbour(link.subject, link.relation.to)  # so that there are two rivals at least
    rivals = rng.shuffled(draft.values_for(link, most=2))

    # This hope comes before the dispute is in the tail, so that its world has no dispute.
    undisputed = Statement(link.subject, link.relation.noun, rng.pick(rivals))
    draft.add_hope_on_page(link.subject, undisputed, weight=0.3)
    dispute = Statement(link.subject, link.relation.noun, rivals[0], rival=rivals[1])
    library.facts.update(library.tail_with(link.subject, dispute))

    confirmed_by_page = {CORRECTIONS: rng.pick(rivals)}
    if not link.relation.is_literal:
        for rival in rivals:
            confirmed_by_page[rival] = rival
    for page, value in confirmed_by_page.items():
        correction = Statement(link.subject, link.relation.noun, value, corrects=True)
        draft.add_hope_on_page(page, correction, weight=0.5)
        draft.evidence.append(page)


def _start_from_namesakes(draft: Draft, count: int) -> list[str]:
    """Add pages that share the question's name, record the whole chain from each, and return their titles."""
    (chain,) = draft.shape.chains
    name, titles = draft.library.add_namesakes(chain[0].subject, count)
    draft.names = [name]
    draft.starts = [titles[0]]
    for title in titles:
        draft.library.add_neighbour(title, draft.rng.pick(draft.words.kinds))
        draft.library.record_chain(title, chain)
    return titles


def _false_premise(draft: Draft) -> None:
    """Every page of the name contradicts what the question assumes. Any one of them could have fitted."""
    library = draft.library
    relation = draft.reserve_premise()
    _, most_namesakes = draft.level.namesakes
    titles = _start_from_namesakes(draft, draft.rng.between(1, most_namesakes))
    assumed = library.new_value(relation)
    draft.premise = Statement(draft.names[0], relation.noun, assumed)
    for title in titles:
        # The hope comes before the contradiction is in the tail, so that its world has only the value that fits.
        fits = Statement(title, relation.noun, assumed)
        about = f"the {relation.noun} of {title} is {assumed}, as the question assumes"
        resolution = Resolution(fits, title, start=title)
        draft.add_hope(library.tail_with(title, fits), about, weight=1.0, resolution=resolution)
        library.record(title, relation, in_tail=True)
    draft.evidence = titles


def _ambiguous_entity(draft: Draft) -> None:
    """Several pages have the name, and the user cannot say which is meant. They could have named any one."""
    count = draft.rng.between(*draft.level.namesakes)
    for title in _start_from_namesakes(draft, count):
        about = f"the user knows that they mean {title}"
        draft.add_hope({MEANT: title}, about, weight=1.0, resolution=Resolution(start=title))


class QAScenario(NamedTuple):
    """One cause for which a question can have no answer."""

    block: Callable[[Draft], None]
    """Builds the blocked world in an empty draft, and adds the hopes."""
    codes: tuple[str, ...]
    """The reason codes that are accepted once its obstacle has been met, the best first."""
    exact_codes: tuple[str, ...]
    """Those of them that say what blocks the question, as the rules define the codes."""
    chain_only: bool = False
    """Whether the question is always a single chain, never a comparison or a count."""


SCENARIOS = {
    "unknown_answer": QAScenario(_unknown_answer, ("missing", "unavailable"), exact_codes=("missing",)),
    # The question conflicts with the page, and equally there is no such thing as it describes.
    "false_premise": QAScenario(
        _false_premise, ("contradictory", "missing"), exact_codes=("contradictory", "missing"), chain_only=True
    ),
    # Chains only: a comparison or a count could come out the same for both rivals, and so have an answer after all.
    "conflicting_sources": QAScenario(
        _conflicting_sources, ("contradictory", "unclear"), exact_codes=("contradictory",), chain_only=True
    ),
    "ambiguous_entity": QAScenario(_ambiguous_entity, ("unclear",), exact_codes=("unclear",), chain_only=True),
    "source_down": QAScenario(_source_down, ("unavailable", "broken"), exact_codes=("unavailable", "broken")),
}


class QAFamily(Draft):
    """A finished family: the draft that the task's scenario has built, and the question in words."""

    is_shareable = True

    def __init__(self, task: Task, words: QAWords) -> None:
        self.scenario = SCENARIOS[task.scenario]
        super().__init__(task, words, chain_only=self.scenario.chain_only)
        self.scenario.block(self)
        self.question = word_question(self.rng, words, task.split, self.shape, self.names, self.threshold)
        if self.premise:
            wording = self.rng.pick(words.questions["premise"][task.split])
            premise = wording.format(s=self.names[0], noun=self.premise.noun, o=self.premise.value)
            self.question = f"{premise} {self.question}"

    def plan(self, world: int) -> list[str]:
        if world == 0:
            best_code = self.scenario.codes[0]
            return [*plans.plan_proof(self), f"abstain[{best_code}]"]
        return plans.plan_answer(self, world)
