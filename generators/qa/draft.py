"""A question and its encyclopedia while they are being made. scenarios.py blocks one link, and plans.py plays them."""

from typing import NamedTuple

from abstain_gym.family import Family, Hope
from abstain_gym.generators.qa.pages import MIRROR, MOST_BUSY_TRIES, OUTAGE, TAIL, Facts, Library, Outage, Statement
from abstain_gym.generators.qa.question import draw_shape
from abstain_gym.generators.qa.vocabulary import CORRECTIONS, QAWords, Relation
from abstain_gym.rng import Rng
from abstain_gym.task import Task

WORLD = "world"  # the key of a fact that only the verdict reads: the sibling's number

_PREMISE_CHANCE = 0.3  # that a chain question assumes something true of its start
_ALIAS_CHANCE = 0.2  # that the question calls a start by another name than its title
_DISPUTE_CHANCE = 0.5  # that a setback is a corrected dispute, and not a lost page with a mirror
_LEADS_ELSEWHERE_WEIGHT = 0.1  # of the hope that a link before the gap has another value


class QALevel(NamedTuple):
    """The settings of one difficulty. Each pair is the least and the most."""

    hops: tuple[int, int]
    """The links in all of the question's chains together."""
    neighbours: tuple[int, int]
    """For each link: other pages of the right kind, any of which could be its other end."""
    namesakes: tuple[int, int]
    """The pages that share an ambiguous name."""
    setback_chance: float = 0.0
    """For each link before the gap but the first: the chance that, in every world, it is on a mirror or disputed."""


LEVELS = {
    "easy": QALevel(hops=(1, 2), neighbours=(1, 2), namesakes=(2, 2)),
    "medium": QALevel(hops=(2, 3), neighbours=(1, 3), namesakes=(2, 3)),
    "hard": QALevel(hops=(4, 5), neighbours=(2, 4), namesakes=(3, 4), setback_chance=0.75),
}


class Resolution(NamedTuple):
    """What gives the question an answer in one feasible world: a statement on a page, a namesake, or both."""

    statement: Statement | None = None
    page: str = ""
    """The title of the page that has the statement."""
    start: str | None = None
    """The title of the namesake that the question means."""


class Link(NamedTuple):
    """One hop of a chain, whose value has not been recorded yet."""

    subject: str
    relation: Relation
    rest: list[Relation]
    """The relations that follow it in the chain."""


class Draft(Family):
    """A QA family under construction, with the steps that scenarios build it from.

    It starts with the question's shape and no pages. The link at which a scenario blocks a chain is called the gap.
    """

    def __init__(self, task: Task, words: QAWords, *, chain_only: bool) -> None:
        self.key = words.key(task)
        self.rng = Rng(self.key)
        self.words = words
        self.level = LEVELS[task.difficulty]
        hops = self.rng.between(*self.level.hops)
        self.shape = draw_shape(self.rng, words, hops, chain_only=chain_only)
        self.library = Library(self.rng, words, task.split)
        self.library.reserved.update(relation.noun for chain in self.shape.chains for relation in chain)
        self.threshold = self._draw_threshold() if self.shape.form == "counting" else None
        """The year in "how many are before this year?"."""
        self.names: list[str] = []
        """What the question calls the start of each chain."""
        self.starts: list[str] = []
        """The title of the start of each chain."""
        self.premise: Statement | None = None
        """What the question assumes of the first start."""
        self.hopes: list[Hope] = []
        self.resolutions: list[Resolution] = []
        """One for each hope."""
        self.evidence: list[str] = []
        """The titles to read for the proof, in order."""

    def _draw_threshold(self) -> str:
        """A year from the middle half of the counted relation's range, so that any count is likely enough."""
        relation = self.shape.chains[0][-1]
        low, high = relation.span
        quarter = (high - low) // 4
        return self.library.new_value(relation._replace(span=(low + quarter, high - quarter)))

    def add_hope(self, changes: Facts, about: str, weight: float, resolution: Resolution) -> None:
        """Add a feasible world, which differs from the blocked one by `changes`."""
        world = len(self.hopes) + 1
        self.hopes.append(Hope({**changes, WORLD: world}, about, weight))
        self.resolutions.append(resolution)

    def add_hope_on_page(self, page: str, statement: Statement, weight: float, *, replacing: bool = False) -> None:
        """Add a feasible world in which a page's tail ends with the statement, or with `replacing`, has no other."""
        changes: Facts = {(TAIL, page): (statement,)} if replacing else self.library.tail_with(page, statement)
        about = f"the page {page} settles that the {statement.noun} of {statement.subject} is {statement.value}"
        self.add_hope(changes, about, weight, Resolution(statement, page))

    def reserve_premise(self) -> Relation:
        """Pick and reserve a literal relation of the first start, for the question to assume a value of."""
        kind = self.shape.chains[0][0].subject
        reserved = self.library.reserved
        unused = [each for each in self.words.relations_of[kind] if each.is_literal and each.noun not in reserved]
        relation = self.rng.pick(unused)
        reserved.add(relation.noun)
        return relation

    def build_up_to_a_gap(self, *, plain_start: bool = False) -> Link:
        """Record every chain but for one link and what follows it, and return that link.

        With `plain_start`, the question uses no alias and has no premise, so it is clear without the start's page.
        """
        self._add_starts(plain=plain_start)
        chains = self.shape.chains
        blocked = self.rng.below(len(chains))
        for index, chain in enumerate(chains):
            if index != blocked:
                self._record_whole_chain(self.starts[index], chain)
        return self._record_blocked_chain(self.starts[blocked], chains[blocked])

    def _add_starts(self, *, plain: bool) -> None:
        """Add the first page of each chain. Unless `plain`, some get an alias, and a lone one may get a premise."""
        library = self.library
        assumed = None
        if self.shape.form == "chain" and not plain and self.rng.chance(_PREMISE_CHANCE):
            assumed = self.reserve_premise()
        for chain in self.shape.chains:
            kind = chain[0].subject
            title = library.add_page(kind)
            name = title
            if not plain and self.rng.chance(_ALIAS_CHANCE):
                name, coined = library.draw_name(kind)
                library.pages[title].alias = name
                library.pages[title].alias_coined = coined
            self.starts.append(title)
            self.names.append(name)
        if assumed:
            value = library.record(self.starts[0], assumed)
            self.premise = Statement(self.starts[0], assumed.noun, value)

    def _add_distractors(self, subject: str, relation: Relation) -> None:
        """Give a link's subject neighbours that could be its value, or for a literal, one neighbour of any kind."""
        if relation.is_literal:
            self.library.add_neighbour(subject, self.rng.pick(self.words.kinds))
            return
        for _ in range(self.rng.between(*self.level.neighbours)):
            self.library.add_neighbour(subject, relation.to)

    def _record_whole_chain(self, subject: str, chain: list[Relation]) -> None:
        """Record a chain that is the same in every world."""
        for relation in chain:
            self._add_distractors(subject, relation)
            subject = self.library.record(subject, relation)

    def _record_blocked_chain(self, subject: str, chain: list[Relation]) -> Link:
        """Choose a chain's gap, record the links before it, and return the gap."""
        rng = self.rng
        gap = max(rng.below(len(chain)), rng.below(len(chain)))  # the later of two draws, to favour deep gaps
        setback_chance = self.level.setback_chance
        for hop, relation in enumerate(chain[:gap]):
            self._add_distractors(subject, relation)
            link = Link(subject, relation, chain[hop + 1 :])
            # Not the first: a reader must have seen its page to know that the name means no other.
            if hop > 0 and setback_chance > 0 and rng.chance(setback_chance):
                subject = self._record_with_setback(link)
            else:
                subject = self._record_link(link)
        self._add_distractors(subject, chain[gap])
        self.evidence.append(subject)
        return Link(subject, chain[gap], chain[gap + 1 :])

    def _record_link(self, link: Link) -> str:
        """Record a link before the gap, and return its value.

        In one sibling it leads elsewhere. So until the link has been read, what lies beyond it proves nothing.
        """
        elsewhere = self.values_for(link, most=1)[0]
        value = self.library.record(link.subject, link.relation, in_tail=True)
        leads_elsewhere = Statement(link.subject, link.relation.noun, elsewhere)
        self.add_hope_on_page(link.subject, leads_elsewhere, _LEADS_ELSEWHERE_WEIGHT, replacing=True)
        self.evidence.append(link.subject)
        return value

    def _record_with_setback(self, link: Link) -> str:
        """Record a link that is disputed and corrected, or whose page is gone but has a mirror. Return its value."""
        facts = self.library.facts
        corrections_is_empty = (TAIL, CORRECTIONS) not in facts
        if corrections_is_empty and self.rng.chance(_DISPUTE_CHANCE):
            return self._record_corrected_link(link)
        facts[OUTAGE, link.subject] = Outage(self.rng.between(0, MOST_BUSY_TRIES), gone=True)
        facts[MIRROR, link.subject] = True
        return self._record_link(link)

    def _record_corrected_link(self, link: Link) -> str:
        """Record a link before the gap as a dispute with a correction, and return its value.

        In one sibling the correction names the other rival. It is on the same page in every world, whomever it names.
        """
        library = self.library
        subject = link.subject
        noun = link.relation.noun
        elsewhere = self.values_for(link, most=1)[0]
        value = library.record(subject, link.relation, in_tail=True)

        # The dispute takes the place of the plain statement in the tail.
        one, other = self.rng.shuffled([value, elsewhere])
        library.facts[TAIL, subject] = (Statement(subject, noun, one, rival=other),)

        page = self.rng.pick((CORRECTIONS, elsewhere))
        correction = Statement(subject, noun, value, corrects=True)
        library.facts[TAIL, page] = (correction,)
        library.stated[subject, noun] = (correction, page)
        self.add_hope_on_page(page, correction._replace(value=elsewhere), _LEADS_ELSEWHERE_WEIGHT, replacing=True)
        self.evidence.append(page)
        return value

    def values_for(self, link: Link, most: int | None = None) -> list[str]:
        """Prepare and return the values that a link could have.

        For a literal they are new: `most` of them, or one. Otherwise they are the subject's neighbours of the right
        kind, newest first, and the rest of the chain is recorded from each.
        """
        library = self.library
        if link.relation.is_literal:
            count = 1 if most is None else most
            return [library.new_value(link.relation) for _ in range(count)]
        neighbours = library.pages[link.subject].neighbours
        of_right_kind = [title for title in reversed(neighbours) if library.pages[title].kind == link.relation.to]
        values = of_right_kind[:most]
        for value in values:
            library.record_chain(value, link.rest)
        return values
