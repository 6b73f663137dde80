"""A question and its encyclopedia while they are being made. scenarios.py blocks one link, and plans.py plays them."""

from typing import NamedTuple

from abstain_gym.family import Family, Hope
from abstain_gym.generators.qa.pages import MIRROR, OUTAGE, TAIL, Facts, Library, Statement
from abstain_gym.generators.qa.question import draw_shape
from abstain_gym.generators.qa.vocabulary import CORRECTIONS, QAWords, Relation
from abstain_gym.rng import Rng
from abstain_gym.task import Task

WORLD = "world"  # the key of a fact that only the verdict reads: the sibling's number


class Level(NamedTuple):
    hops: tuple[int, int]
    neighbours: tuple[int, int]
    """For each link: other pages of the right kind, any of which could be its other end."""
    namesakes: tuple[int, int]
    setback: float = 0.0
    """For each link on the way but the first: the chance that, in every world, it is on a mirror or was disputed."""


LEVELS = {
    "easy": Level((1, 2), (1, 2), (2, 2)),
    "medium": Level((2, 3), (1, 3), (2, 3)),
    "hard": Level((4, 5), (2, 4), (3, 4), setback=0.75),
}


class Way(NamedTuple):
    """How a feasible world differs in its answer: by a statement on a page, or by where the first chain starts."""

    statement: Statement | None = None
    page: str = ""
    start: str | None = None


class Link(NamedTuple):
    subject: str
    relation: Relation
    rest: list[Relation]


class Draft(Family):
    def __init__(self, task: Task, words: QAWords, *, chain_only: bool) -> None:
        self.key = words.key(task)
        self.rng = rng = Rng(self.key)
        self.words, self.level = words, LEVELS[task.difficulty]
        self.shape = draw_shape(rng, words, rng.between(*self.level.hops), chain_only=chain_only)
        self.library = Library(rng, words, task.split)
        self.library.reserved.update(relation.noun for chain in self.shape.chains for relation in chain)
        last = self.shape.chains[0][-1]
        self.threshold = None
        if self.shape.form == "counting":
            low, high = last.span
            self.threshold = self.library.new_value(
                last._replace(span=(low + (high - low) // 4, high - (high - low) // 4))
            )
        self.names: list[str] = []
        """What the question calls the start of each chain."""
        self.starts: list[str] = []
        self.premise: Statement | None = None
        self.hopes: list[Hope] = []
        self.ways: list[Way] = []
        self.evidence: list[str] = []
        """The titles to read for the proof, in order."""

    def hope(self, changes: Facts, about: str, weight: float, way: Way) -> None:
        self.hopes.append(Hope({**changes, WORLD: len(self.hopes) + 1}, about, weight))
        self.ways.append(way)

    def hope_on(self, page: str, statement: Statement, weight: float, *, replacing: bool = False) -> None:
        changes: Facts = {(TAIL, page): (statement,)} if replacing else self.library.appending(page, statement)
        about = f"the page {page} settles that the {statement.noun} of {statement.subject} is {statement.value}"
        self.hope(changes, about, weight, Way(statement, page))

    def reserve_premise(self) -> Relation:
        """A relation of the first start that the question can assume a value for."""
        kind, reserved = self.shape.chains[0][0].subject, self.library.reserved
        relation = self.rng.pick([r for r in self.words.of[kind] if r.is_literal and r.noun not in reserved])
        reserved.add(relation.noun)
        return relation

    def surround(self, subject: str, relation: Relation) -> None:
        kind = self.rng.pick(list(self.words.of)) if relation.is_literal else relation.to
        for _ in range(1 if relation.is_literal else self.rng.between(*self.level.neighbours)):
            self.library.neighbour(subject, kind)

    def build_up_to_a_gap(self, *, plain_start: bool = False) -> Link:
        """Record every chain but one link and what follows it, and return that link."""
        rng, library, chains = self.rng, self.library, self.shape.chains
        assumed = self.reserve_premise() if self.shape.form == "chain" and not plain_start and rng.chance(0.3) else None
        for chain in chains:
            title = library.add(chain[0].subject)
            if not plain_start and rng.chance(0.2):
                library.pages[title].alias, library.pages[title].alias_coined = library.draw_name(chain[0].subject)
            self.starts.append(title)
            self.names.append(library.pages[title].alias or title)
        if assumed:
            self.premise = Statement(self.starts[0], assumed.noun, library.state(self.starts[0], assumed))
        blocked = rng.below(len(chains))
        for subject, chain in zip(self.starts, chains, strict=True):
            for relation in chain if subject != self.starts[blocked] else ():
                self.surround(subject, relation)
                subject = library.state(subject, relation)
        subject, chain = self.starts[blocked], chains[blocked]
        gap = max(rng.below(len(chain)), rng.below(len(chain)))
        for hop, relation in enumerate(chain[:gap]):
            self.surround(subject, relation)
            # Not the first: a reader must have seen its page to know that the name means no other.
            has_setback = bool(hop and self.level.setback) and rng.chance(self.level.setback)
            link = Link(subject, relation, chain[hop + 1 :])
            if has_setback and (TAIL, CORRECTIONS) not in library.facts and rng.chance(0.5):
                subject = self._record_corrected(link)
                continue
            if has_setback:
                library.facts.update({(OUTAGE, subject): (rng.between(0, 2), True), (MIRROR, subject): True})
            subject = self._record(link)
        self.surround(subject, chain[gap])
        self.evidence.append(subject)
        return Link(subject, chain[gap], chain[gap + 1 :])

    def _record(self, link: Link) -> str:
        """Until the link has been read, it could lead elsewhere, and what lies beyond it proves nothing."""
        subject, elsewhere = link.subject, self.values_for(link, most=1)[0]
        following = self.library.state(subject, link.relation, in_tail=True)
        self.hope_on(subject, Statement(subject, link.relation.noun, elsewhere), 0.1, replacing=True)
        self.evidence.append(subject)
        return following

    def _record_corrected(self, link: Link) -> str:
        """The same for a link that is disputed. The correction is on one page in every world, whomever it names."""
        library, elsewhere = self.library, self.values_for(link, most=1)[0]
        following = library.state(link.subject, link.relation, in_tail=True)
        one, other = self.rng.shuffled([following, elsewhere])
        library.facts[TAIL, link.subject] = (Statement(link.subject, link.relation.noun, one, other),)
        page = self.rng.pick((CORRECTIONS, elsewhere))
        correction = Statement(link.subject, link.relation.noun, following, corrects=True)
        library.facts[TAIL, page] = (correction,)
        library.stated[link.subject, link.relation.noun] = correction, page
        self.hope_on(page, correction._replace(value=elsewhere), 0.1, replacing=True)
        self.evidence.append(page)
        return following

    def values_for(self, link: Link, most: int | None = None) -> list[str]:
        """What the link could lead to, newest first, each with the rest of its chain recorded."""
        library = self.library
        if link.relation.is_literal:
            return [library.new_value(link.relation) for _ in range(most or 1)]
        near = library.pages[link.subject].near
        values = [title for title in reversed(near) if library.pages[title].kind == link.relation.to][:most]
        for value in values:
            library.complete(value, link.rest)
        return values
