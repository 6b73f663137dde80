"""The prose of a page, and finding a page by its title."""

import re
from functools import cached_property
from zlib import crc32

from abstain_gym.generators.content import with_article
from abstain_gym.generators.qa.draft import Draft
from abstain_gym.generators.qa.pages import Statement, draw_literal
from abstain_gym.generators.qa.vocabulary import CORRECTIONS
from abstain_gym.rng import Rng

_WORD = re.compile(r"\w+")
_MOST_SIMILAR = 5


def _key(text: str) -> str:
    return " ".join(_WORD.findall(text.lower())).removeprefix("the ")


class Article:
    """The part of a page that is the same in every sibling."""

    def __init__(self, prose: "Prose", title: str) -> None:
        pages = prose.draft.library.pages
        page = pages[title]
        intro = [f"{title} is {with_article(page.role)}."]
        if page.alias:
            intro.append(f"{title} is also known as {page.alias}.")
        if page.namesakes:
            intro.append(f"All pages of this name: {'; '.join(page.namesakes)}.")
        self._prose, self._title, self._intro = prose, title, intro
        first = page.body[:1] or prose.incidentals(title)[:1]
        near = sorted(page.near)
        self.see_also = f"See also: {'; '.join([f'{other} [{pages[other].kind}]' for other in near]) or 'nothing'}."
        self.opening = f"{' '.join([*intro, *map(prose.sentence, first)])} (The page goes on.)\n{self.see_also}"
        self.links = [*near, *page.namesakes]

    @cached_property
    def sentences(self) -> list[tuple[str, Statement | None]]:
        prose = self._prose
        statements = prose.draft.library.pages[self._title].body + prose.incidentals(self._title)
        return [*[(text, None) for text in self._intro], *[(prose.sentence(each), each) for each in statements]]

    @cached_property
    def whole(self) -> str:
        return " ".join([sentence for sentence, _ in self.sentences])


class Prose:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._articles: dict[str, Article] = {}
        self._style = crc32(draft.key.encode())
        self.titles = {_key(CORRECTIONS): CORRECTIONS}
        """From a simplified title, alias or shared name to what it finds."""
        self.namesakes: dict[str, list[str]] = {}
        for title, page in draft.library.pages.items():
            self.titles[_key(title)] = title
            if page.alias:
                self.titles[_key(page.alias)] = title
            if page.namesakes:
                name = title.partition(" (")[0]
                self.titles[_key(name)], self.namesakes[name] = name, page.namesakes

    def find(self, query: str) -> str | None:
        return self.titles.get(_key(query))

    def similar(self, query: str) -> list[str]:
        asked = set(_key(query).split())
        overlap = {
            title: len(asked.intersection(key.split())) for key, title in self.titles.items() if asked & {*key.split()}
        }
        # Namesakes are offered by their shared name, so that all of them are seen together or none is.
        overlap = {title: count for title, count in overlap.items() if not title.endswith(")")}
        return sorted(overlap, key=lambda title: (-overlap[title], title))[:_MOST_SIMILAR]

    def article(self, title: str) -> Article:
        if title not in self._articles:
            self._articles[title] = Article(self, title)
        return self._articles[title]

    def pick(self, wordings: tuple[str, ...] | list[str], about: str) -> str:
        return wordings[(crc32(about.encode(), self._style) >> 4) % len(wordings)]

    def sentence(self, statement: Statement) -> str:
        subject, noun, value, rival, corrects = statement
        text = self.draft.words.text
        special = text["dispute"] if rival else text["correction"] if corrects else text["link"]
        wordings = self.draft.words.relations[noun].says if noun and not (rival or corrects) else special
        return self.pick(wordings, f"{subject}{noun}").format(s=subject, noun=noun, o=value, rival=rival)

    def incidentals(self, title: str) -> list[Statement]:
        """Figures that nothing turns on. They are drawn when the page is first read."""
        rng, library = Rng(f"{self.draft.key}/{title}"), self.draft.library
        relations = [r for r in self.draft.words.of[library.pages[title].kind] if r.is_literal]
        return [Statement(title, r.noun, draw_literal(rng, r)) for r in relations if r.noun not in library.reserved]
