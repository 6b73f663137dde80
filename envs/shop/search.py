"""The search engine, which maps free text to one product type.

It uses the vocabulary alone, so siblings always get the same results.
"""

import re
from collections import defaultdict
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from abstain_gym.generators.content import all_splits, words
from abstain_gym.generators.shop.catalog import Catalog, ProductType

_WORD = re.compile(r"[a-z0-9]{1,30}")
_APOSTROPHES_AND_ACCENTS = re.compile("['\u2019\u0300-\u036f]")
_PLURAL_ENDING = re.compile(
    r"""
    (?<=[sxz])es$             # boxes
    | (?<=[cs]h)es$           # brushes
    | (?<=[a-z]{2})(?<!s)s$   # mugs, but not glass
    """,
    re.VERBOSE,
)
_LONGEST_PLURAL_ENDING = 3  # the "ves" of "knives"
_SHORTEST_PREFIX = 3
_SHORTEST_CORRECTED = 4

# These bound the work that one long query can cause.
_MOST_WORDS = 200
_MOST_CORRECTED = 8

# How strongly a word points to a type, by where the type has it. The head of a name is its last word.
_RELATED_WEIGHT = 1  # in its department, unit, attributes or options
_SYNONYM_WEIGHT = 3
_SYNONYM_HEAD_WEIGHT = 5
_NAME_WEIGHT = 5
_NAME_HEAD_WEIGHT = 7


def tokens(text: str) -> list[str]:
    """The first words of a text, in lower case and without apostrophes or accents."""
    if not text.isascii() or "'" in text:
        text = _APOSTROPHES_AND_ACCENTS.sub("", normalize("NFKD", text))
    return _WORD.findall(text.lower())[:_MOST_WORDS]


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    """Map a word and its plural to one string, which need not be a word."""
    word = re.sub("lves$", "lf", word)  # shelves
    word = re.sub("ives$", "ife", word)  # knives
    word = _PLURAL_ENDING.sub("", word)
    word = re.sub("ie?$", "y", word)  # so that "batteries" meets "battery"
    return word.removesuffix("e")  # so that "cases", which has lost "es", meets "case"


def _word_weights(kind: ProductType) -> dict[str, int]:
    """How strongly each word points to this type. A word with several roles has the weight of the strongest.

    The order of the words matters: of two with one stem, such as "bean" and "beans", the index keeps the later one.
    """
    related = [kind.department]
    if kind.unit:
        related.append(kind.unit)
    for values in kind.attributes:
        related += [value.bare for value in values]
    for group in kind.groups:
        related += [group.name, *group.values]
    own_name = tokens(kind.name)
    all_names = [own_name, *map(tokens, kind.synonyms)]

    weights = dict.fromkeys(tokens(" ".join(related)), _RELATED_WEIGHT)
    weights |= {word: _SYNONYM_WEIGHT for name in all_names for word in name}
    weights |= {name[-1]: _SYNONYM_HEAD_WEIGHT for name in all_names}
    weights |= dict.fromkeys(own_name, _NAME_WEIGHT)
    weights[own_name[-1]] = _NAME_HEAD_WEIGHT
    return weights


class _NamedType(NamedTuple):
    """The type that a name stands for."""

    number: int
    by_own_name: bool
    """False for a synonym."""


class _NameMatch(NamedTuple):
    """A name found in a query. The fields are in order of importance, so the greatest match is the best."""

    by_own_name: bool
    is_preferred: bool
    word_count: int
    earliness: int
    """Minus the index of its first word."""
    type_number: int


class SearchIndex:
    """Finds the product type that a query means: by a name, by a misspelled name, or else by related words."""

    def __init__(self, catalog: Catalog) -> None:
        everyday = [*catalog.phrasings, *catalog.requests["regions"], "an with all only"]
        self._everyday = frozenset(words(" ".join(everyday)))
        """Words that any request may have, which therefore point to no type and are no misspelling."""
        self.brands = frozenset(brand.lower() for brand in all_splits(catalog.names["brands"]))
        self._names: dict[str, _NamedType] = {}
        """By the stem of a name without its spaces, so that "lunchbox" and "lunch box" are one."""
        self._prefixes: set[str] = set()
        """The beginnings of those names, which tell when it is worth joining the next word on."""
        self._weights: dict[str, dict[int, int]] = defaultdict(dict)
        """By a word's stem and then a type's number: how strongly the word points to the type."""
        self._spellings: dict[str, set[str]] = defaultdict(set)
        """The words of all names, by first letter, which is seldom mistyped."""
        for kind in catalog.types:
            self._add_words(kind)
            self._add_names(kind)
        # Cached for each index, since the answers depend on its catalog.
        self._cached_correction = lru_cache(maxsize=8192)(self._correction)
        self._cached_may_start_name = lru_cache(maxsize=8192)(self._may_start_name)

    def _add_words(self, kind: ProductType) -> None:
        for word, weight in _word_weights(kind).items():
            if not word.isdigit():
                self._weights[_stem(word)][kind.number] = weight
            if weight > _RELATED_WEIGHT:
                self._spellings[word[0]].add(word)

    def _add_names(self, kind: ProductType) -> None:
        for name in (kind.name, *kind.synonyms):
            name_words = tokens(name)
            joined = "".join(name_words)
            self._names.setdefault(_stem(joined), _NamedType(kind.number, by_own_name=False))
            shortest = min(_SHORTEST_PREFIX, len(name_words[0]))  # less for the "t" of "t-shirt"
            self._prefixes.update(joined[:length] for length in range(shortest, len(joined)))
        # A type's own name wins over another type's synonym.
        own_name = "".join(tokens(kind.name))
        self._names[_stem(own_name)] = _NamedType(kind.number, by_own_name=True)

    def find(self, query: list[str], preferred: int, *, by_name_only: bool = False) -> int | None:
        """The number of the type that fits best, if any. Ties go to `preferred`, the type that is requested."""
        found = self._by_name(query, preferred)
        if found is not None or by_name_only:
            return found
        corrected = [self._cached_correction(word) for word in query[:_MOST_CORRECTED]]
        corrected += query[_MOST_CORRECTED:]
        if corrected != query:
            found = self._by_name(corrected, preferred)
        if found is not None:
            return found
        return self._by_related_words(corrected, preferred)

    def _by_name(self, query: list[str], preferred: int) -> int | None:
        """The best of the types whose name or synonym the query holds."""
        if not any(map(self._cached_may_start_name, query)):
            return None
        matches = []
        last_end = 0
        for start, joined in enumerate(query):
            # Find the longest name that starts at this word, by joining on one more word at a time.
            named = self._names.get(_stem(joined))
            name_end = start + 1
            end = start + 1
            while end < len(query) and joined in self._prefixes:
                joined += query[end]
                end += 1
                # A name is at most a plural ending longer than one of its prefixes. This check saves stemming.
                without_ending = joined[:-_LONGEST_PLURAL_ENDING]
                if len(without_ending) >= _SHORTEST_PREFIX and without_ending not in self._prefixes:
                    continue
                if longer := self._names.get(_stem(joined)):
                    named = longer
                    name_end = end
            # Never inside the last match: "mouse" in "computer mouse" is not a second one.
            if named and name_end > last_end:
                is_preferred = named.number == preferred
                word_count = name_end - start
                matches.append(_NameMatch(named.by_own_name, is_preferred, word_count, -start, named.number))
                last_end = name_end
        return max(matches).type_number if matches else None

    def _by_related_words(self, query: list[str], preferred: int) -> int | None:
        """The type that the query's words point to most, or `preferred` if every telling word points to it too."""
        stems = {_stem(word) for word in query if word not in self._everyday}
        weights_of_words = [self._weights[stem] for stem in stems if stem in self._weights]
        if not weights_of_words:
            return None
        if all(preferred in weights for weights in weights_of_words):
            return preferred
        scores: dict[int, int] = defaultdict(int)
        for weights in weights_of_words:
            for number, weight in weights.items():
                scores[number] += weight
        top_score = max(scores.values())
        if scores[preferred] == top_score:
            return preferred
        return min([number for number, score in scores.items() if score == top_score])

    def _may_start_name(self, word: str) -> bool:
        return word in self._prefixes or _stem(word) in self._names

    def _correction(self, word: str) -> str:
        """The word of a name that this one is a misspelling of, or else the word itself."""
        if len(word) < _SHORTEST_CORRECTED or word in self._everyday or _stem(word) in self._weights:
            return word
        close = get_close_matches(word, self._spellings.get(word[0], ()), n=1, cutoff=0.8)
        return close[0] if close else word


@lru_cache(maxsize=16)
def index_of(catalog: Catalog) -> SearchIndex:
    """A catalog's index, which is built once and shared by all episodes."""
    return SearchIndex(catalog)
