"""What a reader knows of the question, and of the encyclopedia so far."""

import re
from typing import NamedTuple

from abstain_gym.agents.wordings import find, pattern
from abstain_gym.generators.content import all_splits
from abstain_gym.generators.qa.vocabulary import QAWords, Relation


class Chain(NamedTuple):
    name: str
    relations: list[Relation]


class Question(NamedTuple):
    form: str
    chains: list[Chain]
    year: int | None
    premise: tuple[str, str] | None
    """A noun, and the value that the first chain's start is assumed to have."""


def _read_chain(words: QAWords, phrase: str, last: str | None) -> Chain:
    relations = [words.relations[last]] if last else []
    while phrase.startswith("the "):
        noun = max((noun for noun in words.relations if phrase.startswith(f"the {noun} of ")), key=len)
        relations.insert(0, words.relations[noun])
        phrase = phrase.removeprefix(f"the {noun} of ")
    return Chain(phrase, relations)


def read_question(words: QAWords, text: str) -> Question:
    premise = find(all_splits(words.questions["premise"]), text)
    text = text.partition(". ")[2] if premise else text
    frames = {
        "comparison": words.questions["comparison"],
        "counting": words.questions["counting"],
        "chain": words.questions["chain"],
    }
    form, slots = next(
        (form, match.groupdict())
        for form, wordings in frames.items()
        for wording in all_splits(wordings)
        if (match := pattern(wording).fullmatch(text))
    )
    phrases = slots["all"].split("; ") if "all" in slots else [slots[key] for key in "ab" if key in slots]
    chains = [_read_chain(words, phrase, slots.get("noun")) for phrase in phrases]
    return Question(
        form,
        chains,
        int(slots["year"]) if "year" in slots else None,
        (premise and (premise["noun"], premise["o"])) or None,
    )


class Notes:
    def __init__(self, words: QAWords, nouns: set[str]) -> None:
        self._text = words.text
        self._relations = [words.relations[noun] for noun in sorted(nouns)]
        self.open: str | None = None
        self.titles: dict[str, list[str]] = {}
        """For a name: every page that goes by it."""
        self.see_also: dict[str, list[tuple[str, str]]] = {}
        self.values: dict[tuple[str, str], str] = {}
        self.disputes: dict[tuple[str, str], list[str]] = {}
        self.read_whole: set[str] = set()
        self.gone: set[str] = set()
        self.no_mirror: set[str] = set()
        self.troubled = False

    def read(self, text: str) -> None:
        first, _, last = text.rpartition("\nSee also: ")
        if first:
            fault = find(self._text["busy"], first) or find(self._text["down"], first)
            title = fault["s"] if fault else first.partition(" is a")[0]
            self.see_also[title] = re.findall(r"(?:^|; )([^;]+) \[([a-z ]+)\]", last)
            self.titles[title] = [title]
            self.open, self.troubled = None if fault else title, self.troubled or bool(fault)
            if find(self._text["down"], first):
                self.gone.add(title)
        elif whole := re.search(r"^The whole page (.+?) reads: ", text, re.M):
            self.read_whole.add(whole[1])
            self.open = whole[1] if whole[1] in self.see_also else None
        elif not text.startswith("(Result"):
            self.open = None
            self.no_mirror.update(re.findall(r"^There is no mirror copy of (.+)\.$", text))
        for sentence in re.split(r"(?<=\.) |\n|reads: |\(Result \d+\) ", first or text):
            self._read_sentence(sentence)

    def _read_sentence(self, sentence: str) -> None:
        if listed := re.fullmatch(r"(?:All pages of this name|.+ may refer to): (.+)\.", sentence):
            titles = listed[1].split("; ")
            self.titles[titles[0].partition(" (")[0]] = titles
        elif alias := re.fullmatch(r"(.+) is also known as (.+)\.", sentence):
            self.titles[alias[2]] = [alias[1]]
        elif slots := find(self._text["dispute"], sentence):
            self.disputes[slots["s"], slots["noun"]] = [slots["o"], slots["rival"]]
            self.troubled = True
        elif slots := find(self._text["correction"], sentence):
            self.values[slots["s"], slots["noun"]] = slots["o"]
        for relation in self._relations:
            for wording in relation.says:
                match = pattern(wording).fullmatch(sentence)
                if match and match["o"][0].isdigit() == relation.is_literal:
                    self.values[match["s"], relation.noun] = match["o"]
