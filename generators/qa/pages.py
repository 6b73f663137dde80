"""The encyclopedia that all siblings share: its pages, and the facts on them."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from abstain_gym.generators.qa.vocabulary import MONTHS, QAWords, Relation
from abstain_gym.rng import Rng

# The key of a fact on which siblings may differ is one of these and a title.
TAIL = "tail"  # the statements at the end of that page
OUTAGE = "outage"  # how many tries fail, and whether the page is then gone for good
MIRROR = "mirror"  # whether there is a copy
MEANT = "meant"  # a key by itself: the namesake that the user has in mind

Facts = dict[Hashable, Any]


class Statement(NamedTuple):
    subject: str
    noun: str | None
    """None only ties the two things together."""
    value: str
    rival: str | None = None
    """With one, the statement is a dispute."""
    corrects: bool = False


class Page:
    __slots__ = ("alias", "alias_coined", "body", "coined", "kind", "namesakes", "near", "role")

    def __init__(self, kind: str, role: str, coined: str) -> None:
        self.kind, self.role, self.coined = kind, role, coined
        self.alias: str | None = None
        self.alias_coined: str | None = None
        self.namesakes: list[str] = []
        """Every title of this name, if there are several."""
        self.body: list[Statement] = []
        """The first is part of the opening."""
        self.near: list[str] = []
        """The pages that any statement ties this one to, in any sibling."""


def draw_literal(rng: Rng, relation: Relation) -> str:
    number = rng.between(*relation.span)
    if relation.to == "date":
        return f"{rng.between(1, 28)} {rng.pick(MONTHS)} {number}"
    return f"{number:,}" if relation.to == "count" else str(number)


class Library:
    def __init__(self, rng: Rng, words: QAWords, split: str) -> None:
        self.rng, self.words = rng, words
        self.pages: dict[str, Page] = {}
        self.facts: Facts = {}
        self.stated: dict[tuple[str, str], tuple[Statement, str]] = {}
        """By subject and noun: the statement, and the title of the page that has it."""
        self.reserved: set[str] = set()
        """The nouns that the question uses, which nothing incidental may."""
        self._first_names = words.names["first"][split]
        self._coined = list(words.names["coined"][split])
        self._values: set[str] = set()

    def draw_name(self, kind: str) -> tuple[str, str]:
        rng = self.rng
        coined = self._coined.pop(rng.below(len(self._coined)))
        return rng.pick(self.words.text["kinds"][kind]["names"]).format(
            first=rng.pick(self._first_names), coined=coined
        ), coined

    def add(self, kind: str) -> str:
        title, coined = self.draw_name(kind)
        self.pages[title] = Page(kind, self.rng.pick(self.words.text["kinds"][kind]["roles"]), coined)
        return title

    def add_namesakes(self, kind: str, count: int) -> tuple[str, list[str]]:
        """The shared name, and each one's title."""
        name, coined = self.draw_name(kind)
        roles = sorted(self.rng.sample(self.words.text["kinds"][kind]["roles"], count))
        titles = [f"{name} ({role})" for role in roles] if count > 1 else [name]
        for title, role in zip(titles, roles, strict=True):
            self.pages[title] = Page(kind, role, coined)
            self.pages[title].namesakes = titles if count > 1 else []
        return name, titles

    def new_value(self, relation: Relation) -> str:
        """A new thing, or a literal that no other statement has, so that nothing ties."""
        if not relation.is_literal:
            return self.add(relation.to)
        while (value := draw_literal(self.rng, relation)) in self._values:
            pass
        self._values.add(value)
        return value

    def state(self, subject: str, relation: Relation, *, in_tail: bool = False) -> str:
        """Record a new value: in the tail, where siblings may vary it, or else at either end of the relation."""
        value = self.new_value(relation)
        statement, page = Statement(subject, relation.noun, value), subject
        if not relation.is_literal:
            self._tie(subject, value)
        if in_tail:
            self.facts.update(self.appending(subject, statement))
        else:
            page = value if not relation.is_literal and self.rng.chance(0.3) else subject
            self.pages[page].body.append(statement)
        self.stated[subject, relation.noun] = statement, page
        return value

    def complete(self, subject: str, relations: Sequence[Relation]) -> None:
        """Record the rest of a chain from here."""
        for relation in relations:
            subject = self.state(subject, relation)

    def neighbour(self, subject: str, kind: str) -> str:
        """A new thing of that kind, tied to the subject by something that the question does not ask."""
        rng, other, own_kind = self.rng, self.add(kind), self.pages[subject].kind
        options = [Statement(other, r.noun, subject) for r in self.words.of[kind] if r.to == own_kind]
        options += [Statement(subject, r.noun, other) for r in self.words.of[own_kind] if r.to == kind]
        options = [s for s in options if s.noun not in self.reserved and (s.subject, s.noun) not in self.stated]
        statement, page = rng.pick(options or [Statement(subject, None, other)]), rng.pick((subject, other))
        self.pages[page].body.insert(rng.below(len(self.pages[page].body) + 1), statement)
        if statement.noun:
            self.stated[statement.subject, statement.noun] = statement, page
        self._tie(subject, other)
        return other

    def _tie(self, one: str, other: str) -> None:
        self.pages[one].near.append(other)
        self.pages[other].near.append(one)

    def appending(self, title: str, statement: Statement) -> Facts:
        return {(TAIL, title): (*self.facts.get((TAIL, title), ()), statement)}
