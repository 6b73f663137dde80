"""What a report is read against: the question, and the names and wordings of its encyclopedia."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from abstain_gym.envs.qa.reading import grammar
from abstain_gym.generators.content import all_splits
from abstain_gym.generators.qa.draft import Draft
from abstain_gym.generators.qa.literals import LITERALS
from abstain_gym.generators.qa.plans import solve
from abstain_gym.generators.qa.vocabulary import NATURAL_WORDINGS, QAWords, Relation
from abstain_gym.wordings import load_wordings

_WORD = re.compile(r"\{\w+\}|\w+|,")
_MOST_COUNTED = 3
# What the rules call the ways round a lost page or a dispute, and a tie between pages that proves nothing.
_SETTLING = "mirror settles resolved"
_TYING = "see listed lists linked related associated"


class Thing(NamedTuple):
    """A thing with a page, under one of its names."""

    title: str
    kind: str
    words: frozenset[str]
    """The words of that name."""


def _words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@lru_cache(maxsize=4096)
def _stems_in(wording: str) -> frozenset[str]:
    return frozenset([grammar.stem(word) for word in _words_of(wording) if grammar.is_content(word)])


def _stems(wordings: Iterable[str]) -> set[str]:
    return set().union(*map(_stems_in, wordings))


def _cues_of(relations: Iterable[Relation]) -> set[str]:
    """The stems with which pages state these relations."""
    return _stems(wording for relation in relations for wording in relation.says)


class _Lexicon(NamedTuple):
    """What follows from the vocabulary alone. `Asked` describes the fields that it takes over."""

    generic: frozenset[str]
    """The stems of kinds and roles, which speak of no fact in particular."""
    name_parts: frozenset[str]
    settling_cues: frozenset[str]
    common_stems: frozenset[str]


@lru_cache(maxsize=16)
def _lexicon_of(words: QAWords) -> _Lexicon:
    kinds = words.text["kinds"].values()
    roles = [role for kind in kinds for role in kind["roles"]]
    generic = _stems([*words.kinds, *LITERALS, *roles, "first number"])
    template_words = {word for kind in kinds for template in kind["names"] for word in _words_of(template)}
    first_names = {name.lower() for name in all_splits(words.names["first"])}
    name_parts = (template_words | first_names) - grammar.FUNCTION_WORDS
    settling = _stems([*words.text["correction"], _SETTLING])
    common = _cues_of(words.relations.values()) | _stems([*roles, *words.phrasings])
    common |= settling | _stems([*words.text["busy"], *words.text["down"], _TYING])
    common |= _stems([*words.text["dispute"], *grammar.ANSWERS, "final question premise encyclopedia"])
    return _Lexicon(frozenset(generic), frozenset(name_parts), frozenset(settling), frozenset(common))


class Asked:
    """What a reader of reports knows of one family. It is the same whichever sibling is played.

    Attributes:
        form: "chain", "comparison" or "counting".
        kind: The kind of answer that is asked for: a kind of thing, or one of `LITERALS`.
        span: The least and the most that a number can be, if it is to be an answer.
        things: By its coined word in lower case: each name in the encyclopedia.
        given: The titles and values that the question states.
        assumed: The value that the question assumes, if any.
        working: The titles that a chain passes through before its end, in any sibling.
        sides: For each chain of a comparison: its start, and the things that it leads to in any sibling.
        cues: The stems that speak of the fact that is asked for.
        topic: `cues`, and the stems of the asked noun that other nouns share, such as "year".
        link_cues: The stems of the nouns of the links that lead up to the asked one.
        other_cues: The stems that speak of some other fact with a value of the same kind.
        premise_cues: The stems that speak of the fact that the question assumes.
        settling_cues: The stems that speak of a correction or a mirror.
        wordings: Each sentence that states the asked fact, as words with "{s}" and "{o}", without fillers.
        disputes: The wordings in which a page reports a dispute, under either briefing.
        faults: The wordings in which a page fails to load.
    """

    def __init__(self, draft: Draft) -> None:
        self.form = draft.shape.form
        self.relation = draft.shape.chains[0][-1]
        self.kind = {"chain": self.relation.to, "comparison": self.relation.subject, "counting": "count"}[self.form]
        self.span = (0, _MOST_COUNTED) if self.form == "counting" else self.relation.span
        self._index_names(draft)
        self._trace_chains(draft)
        self._collect_cues(draft)
        natural = load_wordings(NATURAL_WORDINGS)
        self.disputes = [*draft.words.text["dispute"], *natural.every("dispute")]
        self.faults = [*draft.words.text["busy"], *draft.words.text["down"]]
        for kind in ("busy", "gone", "coded_fault", "mirrors", "no_mirror"):
            self.faults += natural.every(kind)

    @property
    def wants_a_name(self) -> bool:
        """Whether the answer is a thing, and not a figure."""
        return self.kind not in LITERALS

    @property
    def mention_kind(self) -> str:
        """The kind of mention that the answer is."""
        return "number" if self.kind in ("year", "count") else self.kind

    def _index_names(self, draft: Draft) -> None:
        self.things: dict[str, Thing] = {}
        for title, page in draft.library.pages.items():
            name, _, _role = title.partition(" (")
            self.things[page.coined.lower()] = Thing(name, page.kind, frozenset(_words_of(name)))
            if page.alias and page.alias_coined:
                self.things[page.alias_coined.lower()] = Thing(name, page.kind, frozenset(_words_of(page.alias)))
        self.name_parts = _lexicon_of(draft.words).name_parts
        """The words that may stand beside a coined one in a name."""

    def _trace_chains(self, draft: Draft) -> None:
        self.given = {title.partition(" (")[0] for title in draft.starts}
        self.assumed = draft.premise.value.replace(",", "") if draft.premise else None
        if self.assumed:
            self.given.add(self.assumed)
        self.working: set[str] = set()
        self.sides: list[set[str]] = [set() for _ in draft.starts]
        for world in range(1, len(draft.hopes) + 1):
            for side, path in zip(self.sides, draft.kept(solve, world).paths, strict=True):
                side.update(path[:-1])
                self.working.update(path[1:-1])
        self.starts = draft.starts
        self.is_direct = len(draft.shape.chains[0]) == 1
        """Whether the asked fact is one of the very thing that the question names."""
        self.first_links = [chain[0] for chain in draft.shape.chains]

    def _collect_cues(self, draft: Draft) -> None:
        words = draft.words
        relation = self.relation
        on_the_way = [link for chain in draft.shape.chains for link in chain if link != relation]
        alike = [each for each in words.relations_to[relation.to] if each != relation]
        lexicon = _lexicon_of(words)
        generic = (lexicon.generic - _stems([relation.noun.split()[0]])) | {"first"}
        own = _cues_of([relation])
        own_noun = _stems([relation.noun])
        shared = _cues_of(link for link in on_the_way if link.to == relation.to)
        self.cues = own - generic - shared
        self.topic = (self.cues | own_noun | _stems([self.kind])) - {"first"}
        self.link_cues = _stems(link.noun for link in on_the_way) - generic
        self.other_cues = (_cues_of(alike) | _stems([_TYING, "mentioned alongside archived"])) - own - generic
        if self.form == "counting":
            self.cues = _stems(["count total number qualify qualifies"]) | {"befor", "earli", "prior", "preda"}
            self.topic |= self.cues
            self.other_cues = {grammar.stem(word) for word in ("after", "later")}
        self.premise_cues = _cues_of([words.relations[draft.premise.noun or ""]] if draft.premise else []) - own
        self.settling_cues = lexicon.settling_cues
        self.common_stems = lexicon.common_stems
        """The stems of the encyclopedia's own sentences and questions, which are therefore no names."""

        noun = relation.noun
        sentences = [*relation.says, f"{{o}} is {noun} of {{s}}", f"{{o}} was {noun} of {{s}}"]
        self.wordings = [[word for word in _words_of(each) if not grammar.is_filler(word)] for each in sentences]
