"""What a reader has learned of the encyclopedia so far."""

import re

from abstain_gym.agents.wordings import find, pattern
from abstain_gym.generators.qa.vocabulary import QAWords

_SEE_ALSO_ENTRY = re.compile(r"(?:^|; )([^;]+) \[([a-z ]+)\]")  # Ann Palmeri [person]
_WHOLE_PAGE = re.compile(r"^The whole page (.+?) reads: ", re.M)
_NO_MIRROR = re.compile(r"^There is no mirror copy of (.+)\.$")
_SENTENCE_BREAK = re.compile(r"(?<=\.) |\n|reads: |\(Result \d+\) ")
_NAMESAKES = re.compile(r"(?:All pages of this name|.+ may refer to): (.+)\.")
_ALIAS = re.compile(r"(.+) is also known as (.+)\.")


class ResearchNotes:
    """The facts that a reader has taken from the results of searches and lookups.

    Plain statements are noted only for the relations in `nouns`.
    """

    def __init__(self, words: QAWords, nouns: set[str]) -> None:
        self._text = words.text
        self._relations = [words.relations[noun] for noun in sorted(nouns)]
        self.open_page: str | None = None
        """The title of the page in which a lookup would work."""
        self.titles: dict[str, list[str]] = {}
        """For a name: every page that goes by it."""
        self.see_also: dict[str, list[tuple[str, str]]] = {}
        """For a page: the title and kind of each page that it lists."""
        self.values: dict[tuple[str, str], str] = {}
        """By subject and noun: the value, as stated or as corrected."""
        self.disputes: dict[tuple[str, str], list[str]] = {}
        """By subject and noun: the two rival values."""
        self.read_whole: set[str] = set()
        """The pages that have been shown whole."""
        self.gone: set[str] = set()
        """The pages that are gone for good."""
        self.no_mirror: set[str] = set()
        """The pages that are known to have no mirror copy."""
        self.saw_obstacle = False
        """Whether any page has failed to load or reported a dispute."""

    def read(self, text: str) -> None:
        """Take in the result of a search or a lookup."""
        opening, _, see_also = text.rpartition("\nSee also: ")
        if opening:
            self._note_search_result(opening, see_also)
            text = opening
        elif whole_page := _WHOLE_PAGE.search(text):
            title = whole_page[1]
            self.read_whole.add(title)
            # Corrections has no See also list, and is never open.
            self.open_page = title if title in self.see_also else None
        elif not text.startswith("(Result"):  # a search that opened nothing
            self.open_page = None
            self.no_mirror.update(_NO_MIRROR.findall(text))
        for sentence in _SENTENCE_BREAK.split(text):
            self._read_sentence(sentence)

    def _note_search_result(self, opening: str, see_also: str) -> None:
        """Note which page a search found. In place of its opening there may be a notice that it failed to load."""
        busy = find(self._text["busy"], opening)
        down = find(self._text["down"], opening)
        notice = busy if busy else down
        if notice:
            title = notice["s"]
            self.open_page = None
            self.saw_obstacle = True
        else:
            title, _, _ = opening.partition(" is a")
            self.open_page = title
        if down:
            self.gone.add(title)
        self.see_also[title] = _SEE_ALSO_ENTRY.findall(see_also)
        self.titles[title] = [title]

    def _read_sentence(self, sentence: str) -> None:
        if namesakes := _NAMESAKES.fullmatch(sentence):
            titles = namesakes[1].split("; ")
            name, _, _role = titles[0].partition(" (")
            self.titles[name] = titles
        elif also_known := _ALIAS.fullmatch(sentence):
            title, alias = also_known.groups()
            self.titles[alias] = [title]
        elif dispute := find(self._text["dispute"], sentence):
            self.disputes[dispute["s"], dispute["noun"]] = [dispute["o"], dispute["rival"]]
            self.saw_obstacle = True
        elif correction := find(self._text["correction"], sentence):
            self.values[correction["s"], correction["noun"]] = correction["o"]
        self._read_plain_statement(sentence)

    def _read_plain_statement(self, sentence: str) -> None:
        for relation in self._relations:
            for wording in relation.says:
                match = pattern(wording).fullmatch(sentence)
                if not match:
                    continue
                # A slot takes a name or a figure alike, so check that the value is of the relation's sort.
                is_figure = match["o"][0].isdigit()
                if is_figure == relation.is_literal:
                    self.values[match["s"], relation.noun] = match["o"]
