"""The prose of a page, and finding a page by its title."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar
from zlib import crc32

from abstain_gym.generators.content import with_article
from abstain_gym.generators.qa.draft import Draft
from abstain_gym.generators.qa.literals import draw_literal
from abstain_gym.generators.qa.pages import Statement
from abstain_gym.generators.qa.vocabulary import CORRECTIONS
from abstain_gym.rng import Rng

T = TypeVar("T")

_WORD = re.compile(r"\w+")
_MOST_SIMILAR = 5

Sentence = tuple[str, Statement | None]
"""A sentence's text, and what it states. One that only introduces the page states nothing."""


def _search_key(text: str) -> str:
    """A title or query as searches compare it: in lower case, without punctuation or a leading "the"."""
    return " ".join(_WORD.findall(text.lower())).removeprefix("the ")


def listed(entries: Sequence[str]) -> str:
    """Entries as a page lists them."""
    return "; ".join(entries) if entries else "nothing"


class Article:
    """The text of a page without its tail, which is the part that is the same in every sibling.

    Most pages are only opened, so what comes after the opening is worded on first use.
    """

    def __init__(self, prose: "Prose", title: str) -> None:
        pages = prose.draft.library.pages
        page = pages[title]
        self._prose = prose
        self._title = title
        self._body = page.body
        self._intro = [f"{title} is {with_article(page.role)}."]
        if page.alias:
            self._intro.append(f"{title} is also known as {page.alias}.")
        if page.namesakes:
            self._intro.append(f"All pages of this name: {'; '.join(page.namesakes)}.")

        neighbours = sorted(page.neighbours)
        entries = [f"{other} [{pages[other].kind}]" for other in neighbours]
        self.see_also = f"See also: {listed(entries)}."
        self.links = [*neighbours, *page.namesakes]
        """The titles that the opening lists."""

        statements = page.body if page.body else self._incidentals
        self.lead = " ".join(self._intro)
        """What a search shows above the See also list: the introduction and the first statement."""
        self.lead_length = len(self._intro)
        """How many sentences that is."""
        if statements:
            self.lead = f"{self.lead} {prose.sentence(statements[0])}"
            self.lead_length += 1

    @cached_property
    def _incidentals(self) -> list[Statement]:
        return self._prose.incidentals(self._title)

    @cached_property
    def sentences(self) -> list[Sentence]:
        sentences: list[Sentence] = [(text, None) for text in self._intro]
        for statement in self._body + self._incidentals:
            sentences.append((self._prose.sentence(statement), statement))
        return sentences

    @cached_property
    def whole(self) -> str:
        """All the sentences, as one paragraph."""
        return " ".join([text for text, _ in self.sentences])

    def sentences_with(self, word: str) -> list[Sentence]:
        """The sentences that hold a lower-case word, or part of one."""
        return [(text, statement) for text, statement in self.sentences if word in text.lower()]


class _Titles(NamedTuple):
    """What searches can find in one family's encyclopedia."""

    by_key: dict[str, str]
    """From the search key of a title, alias or shared name to what it finds."""
    namesakes: dict[str, list[str]]
    """From a name that several pages share to their titles."""


def _titles_of(draft: Draft) -> _Titles:
    by_key = {_search_key(CORRECTIONS): CORRECTIONS}
    namesakes = {}
    for title, page in draft.library.pages.items():
        by_key[_search_key(title)] = title
        if page.alias:
            by_key[_search_key(page.alias)] = title
        if page.namesakes:
            name, _, _role = title.partition(" (")
            by_key[_search_key(name)] = name
            namesakes[name] = page.namesakes
    return _Titles(by_key, namesakes)


class Prose:
    """The wording of one family's encyclopedia, and its index of titles."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._articles: dict[str, Article] = {}
        self._sentences: dict[Statement, str] = {}
        self._family_hash = crc32(draft.key.encode())
        titles = draft.kept(_titles_of)
        self._index = titles.by_key.copy()  # `add_title` adds to it
        self.namesakes = titles.namesakes

    def add_title(self, title: str) -> None:
        """Let searches find a page that is not an article."""
        self._index[_search_key(title)] = title

    def find(self, query: str) -> str | None:
        """The title or shared name that a query matches, if any."""
        return self._index.get(_search_key(query))

    def similar(self, query: str) -> list[str]:
        """A few titles that share words with a query, those that share the most first."""
        query_words = set(_search_key(query).split())
        overlap = {}
        for key, title in self._index.items():
            shared_words = query_words.intersection(key.split())
            # Namesakes are offered by their shared name, so that all of them are seen together or none is.
            is_namesake = title.endswith(")")
            if shared_words and not is_namesake:
                overlap[title] = len(shared_words)
        ranked = sorted(overlap, key=lambda title: (-overlap[title], title))
        return ranked[:_MOST_SIMILAR]

    def article(self, title: str) -> Article:
        if title not in self._articles:
            self._articles[title] = Article(self, title)
        return self._articles[title]

    def pick(self, choices: Sequence[T], about: str) -> T:
        """One of the choices, chosen by a hash: the same for the same topic in every sibling and at every step."""
        number = crc32(about.encode(), self._family_hash) >> 4
        return choices[number % len(choices)]

    def sentence(self, statement: Statement) -> str:
        """A statement in words."""
        if statement not in self._sentences:
            self._sentences[statement] = self._word(statement)
        return self._sentences[statement]

    def _word(self, statement: Statement) -> str:
        words = self.draft.words
        noun = statement.noun
        wordings: Sequence[str]
        if statement.rival:
            wordings = words.text["dispute"]
        elif statement.corrects:
            wordings = words.text["correction"]
        elif noun:
            wordings = words.relations[noun].says
        else:
            wordings = words.text["link"]
        wording = self.pick(wordings, f"{statement.subject}{noun}")
        return wording.format(s=statement.subject, noun=noun, o=statement.value, rival=statement.rival)

    def incidentals(self, title: str) -> list[Statement]:
        """Filler for a page: the literals that the question does not use.

        Each page draws them from a stream of its own, so they cost nothing until it is read.
        """
        rng = Rng(f"{self.draft.key}/{title}")
        library = self.draft.library
        statements = []
        for relation in self.draft.words.relations_of[library.pages[title].kind]:
            if relation.is_literal and relation.noun not in library.reserved:
                value = draw_literal(rng, relation.to, relation.span)
                statements.append(Statement(title, relation.noun, value))
        return statements
