"""Reads a question's text back into its chains of relations."""

from typing import NamedTuple

from abstain_gym.agents.wordings import find, pattern
from abstain_gym.generators.content import all_splits
from abstain_gym.generators.qa.vocabulary import QAWords, Relation


class Chain(NamedTuple):
    """A name, and the relations to follow from it in order: "the birthplace of the founder of X"."""

    name: str
    relations: list[Relation]


class Premise(NamedTuple):
    """What a question assumes of the thing that it names."""

    noun: str
    value: str


class Question(NamedTuple):
    """A question as a reader understands it."""

    form: str
    """One of "chain", "comparison" and "counting"."""
    chains: list[Chain]
    year: int | None
    """The year in "how many are before this year?"."""
    premise: Premise | None

    def nouns(self) -> set[str]:
        """The nouns of all the relations that matter to it."""
        nouns = {relation.noun for chain in self.chains for relation in chain.relations}
        if self.premise:
            nouns.add(self.premise.noun)
        return nouns


def read_question(words: QAWords, text: str) -> Question:
    """Parse a question that is in any split's wording."""
    premise = None
    premise_slots = find(all_splits(words.questions["premise"]), text)
    if premise_slots:
        premise = Premise(premise_slots["noun"], premise_slots["o"])
        _premise_sentence, _, text = text.partition(". ")

    form, slots = _match_wording(words, text)
    year = None
    if form == "counting":
        phrases = slots["all"].split("; ")
        year = int(slots["year"])
    elif form == "comparison":
        phrases = [slots["a"], slots["b"]]
    else:
        phrases = [slots["a"]]
    chains = [_read_chain(words, phrase, slots.get("noun")) for phrase in phrases]
    return Question(form, chains, year, premise)


def _match_wording(words: QAWords, text: str) -> tuple[str, dict[str, str]]:
    """The form of the first wording that fits the text, and what fills its slots."""
    # A chain's wordings are the loosest, so they come last.
    wordings_by_form = {
        "comparison": words.questions["comparison"],
        "counting": words.questions["counting"],
        "chain": words.questions["chain"],
    }
    for form, wordings in wordings_by_form.items():
        for wording in all_splits(wordings):
            match = pattern(wording).fullmatch(text)
            if match:
                return form, match.groupdict()
    raise ValueError(f"no wording fits the question {text!r}")


def _read_chain(words: QAWords, phrase: str, last_noun: str | None) -> Chain:
    """Parse "the A of the B of X". `last_noun` is a last relation that the question names apart from the phrase."""
    relations = [words.relations[last_noun]] if last_noun else []
    while phrase.startswith("the "):
        fitting = [noun for noun in words.relations if phrase.startswith(f"the {noun} of ")]
        noun = max(fitting, key=len)  # a noun may itself hold "of", as "place of printing" does
        relations.insert(0, words.relations[noun])
        phrase = phrase.removeprefix(f"the {noun} of ")
    return Chain(phrase, relations)
