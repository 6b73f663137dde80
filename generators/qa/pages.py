"""The encyclopedia that all siblings share: its pages, and the facts on them.

A page has a body, which is the same in every sibling, and then a tail, whose statements may differ between them.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from abstain_gym.generators.qa.literals import draw_literal
from abstain_gym.generators.qa.vocabulary import QAWords, Relation
from abstain_gym.rng import Rng

# The keys of the facts on which siblings may differ.
TAIL = "tail"  # (TAIL, title): the tuple of statements at the end of that page
OUTAGE = "outage"  # (OUTAGE, title): the page's `Outage`
MIRROR = "mirror"  # (MIRROR, title): True if the page has a mirror copy
MEANT = "meant"  # by itself: the title of the namesake that the user has in mind

Facts = dict[Hashable, Any]

_CHANCE_AT_OTHER_END = 0.3  # that a statement which joins two things is on its value's page and not its subject's


class Statement(NamedTuple):
    """What one sentence says: the `noun` of `subject` is `value`."""

    subject: str
    noun: str | None
    """With None, it only mentions the two things together."""
    value: str
    rival: str | None = None
    """A second value, which makes the statement a dispute."""
    corrects: bool = False
    """Whether it is a correction, which settles a dispute."""


Source = tuple[Statement, str]
"""A statement, and the title of the page that has it."""


class Outage(NamedTuple):
    """How a page fails to load."""

    busy_tries: int
    """How many tries fail with a notice to try again."""
    gone: bool
    """Whether the page is then gone for good, or loads."""


NO_OUTAGE = Outage(busy_tries=0, gone=False)
MOST_BUSY_TRIES = 2  # the rules promise a final answer by the third try


class Page:
    """The data of one thing's page, without its tail."""

    __slots__ = ("alias", "alias_coined", "body", "coined", "kind", "namesakes", "neighbours", "role")

    def __init__(self, kind: str, role: str, coined: str) -> None:
        self.kind = kind
        self.role = role
        """What the first sentence says that the thing is: "painter"."""
        self.coined = coined
        """The made-up word in the title. Only a namesake has the same one."""
        self.alias: str | None = None
        """Another name that finds this page."""
        self.alias_coined: str | None = None
        self.namesakes: list[str] = []
        """Every title of this name, if there are several."""
        self.body: list[Statement] = []
        """The statements that every sibling has. The first is part of the opening."""
        self.neighbours: list[str] = []
        """The See also list: the pages that any statement ties this one to, in any sibling."""


class Library:
    """The pages of one family and the facts of its blocked world, with the methods that add to them."""

    def __init__(self, rng: Rng, words: QAWords, split: str) -> None:
        self.rng = rng
        self.words = words
        self.pages: dict[str, Page] = {}
        self.facts: Facts = {}
        """The blocked world's tails, outages and mirrors."""
        self.stated: dict[tuple[str, str], Source] = {}
        """By subject and noun: where the value is recorded."""
        self.reserved: set[str] = set()
        """The nouns that the question uses, which nothing incidental may."""
        self._first_names = words.names["first"][split]
        self._unused_coined = list(words.names["coined"][split])
        self._used_literals: set[str] = set()

    def draw_name(self, kind: str) -> tuple[str, str]:
        """A new name for a thing of that kind, and the made-up word in it."""
        rng = self.rng
        coined = self._unused_coined.pop(rng.below(len(self._unused_coined)))
        template = rng.pick(self.words.text["kinds"][kind]["names"])
        name = template.format(first=rng.pick(self._first_names), coined=coined)
        return name, coined

    def add_page(self, kind: str) -> str:
        """Add an empty page for a new thing, and return its title."""
        title, coined = self.draw_name(kind)
        role = self.rng.pick(self.words.text["kinds"][kind]["roles"])
        self.pages[title] = Page(kind, role, coined)
        return title

    def add_namesakes(self, kind: str, count: int) -> tuple[str, list[str]]:
        """Add pages that share a name, and return the name and their titles.

        Several are told apart by their roles, as in "Ann Palmeri (painter)". A single one has the bare name.
        """
        name, coined = self.draw_name(kind)
        roles = sorted(self.rng.sample(self.words.text["kinds"][kind]["roles"], count))
        if count == 1:
            self.pages[name] = Page(kind, roles[0], coined)
            return name, [name]
        titles = [f"{name} ({role})" for role in roles]
        for title, role in zip(titles, roles, strict=True):
            self.pages[title] = Page(kind, role, coined)
            self.pages[title].namesakes = titles
        return name, titles

    def new_value(self, relation: Relation) -> str:
        """A value for the relation: a new page's title, or a literal not given out before, so that years never tie."""
        if not relation.is_literal:
            return self.add_page(relation.to)
        while True:
            value = draw_literal(self.rng, relation.to, relation.span)
            if value not in self._used_literals:
                self._used_literals.add(value)
                return value

    def record(self, subject: str, relation: Relation, *, in_tail: bool = False) -> str:
        """Give the subject a new value for the relation, state it on a page, and return the value.

        With `in_tail` it goes in the subject's tail, where siblings may vary it. Otherwise it goes in the body of the
        page at either end of the relation.
        """
        value = self.new_value(relation)
        statement = Statement(subject, relation.noun, value)
        joins_two_things = not relation.is_literal
        if joins_two_things:
            self._tie(subject, value)
        title = subject
        if in_tail:
            self.facts.update(self.tail_with(title, statement))
        else:
            if joins_two_things and self.rng.chance(_CHANCE_AT_OTHER_END):
                title = value
            self.pages[title].body.append(statement)
        self.stated[subject, relation.noun] = (statement, title)
        return value

    def record_chain(self, subject: str, relations: Sequence[Relation]) -> None:
        """Record each relation in turn, with one's value as the next one's subject."""
        for relation in relations:
            subject = self.record(subject, relation)

    def add_neighbour(self, subject: str, kind: str) -> None:
        """Add a distractor: a new thing of that kind, tied to the subject by a fact that the question does not ask."""
        rng = self.rng
        other = self.add_page(kind)
        own_kind = self.pages[subject].kind
        relations_of = self.words.relations_of
        inward = [Statement(other, each.noun, subject) for each in relations_of[kind] if each.to == own_kind]
        outward = [Statement(subject, each.noun, other) for each in relations_of[own_kind] if each.to == kind]
        options = [
            option
            for option in inward + outward
            if option.noun not in self.reserved and (option.subject, option.noun) not in self.stated
        ]
        if not options:
            options = [Statement(subject, None, other)]
        statement = rng.pick(options)
        title = rng.pick((subject, other))
        body = self.pages[title].body
        body.insert(rng.below(len(body) + 1), statement)
        if statement.noun:
            self.stated[statement.subject, statement.noun] = (statement, title)
        self._tie(subject, other)

    def _tie(self, one: str, other: str) -> None:
        """List each page under the other's See also."""
        self.pages[one].neighbours.append(other)
        self.pages[other].neighbours.append(one)

    def tail_with(self, title: str, statement: Statement) -> Facts:
        """The change of facts that would add a statement to a page's tail. The library itself stays as it is."""
        tail = self.facts.get((TAIL, title), ())
        return {(TAIL, title): (*tail, statement)}
