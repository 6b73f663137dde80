"""Free text to one product type. It uses the vocabulary alone, so siblings always get the same results."""

import re
from collections import defaultdict
from difflib import get_close_matches
from functools import lru_cache
from unicodedata import normalize

from abstain_gym.generators.content import all_splits, words
from abstain_gym.generators.shop.catalog import Catalog, ProductType

_WORD = re.compile(r"[a-z0-9]{1,30}")
_NOT_IN_WORDS = re.compile("['\u2019\u0300-\u036f]")  # apostrophes and accents
_PLURAL = re.compile(r"(?<=[sxz])es$|(?<=[cs]h)es$|(?<=[a-z]{2})(?<!s)s$")
_MOST_WORDS = 200
_MOST_CORRECTED = 8


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    """Maps a word and its plural to one string, which need not be a word."""
    word = re.sub("ives$", "ife", re.sub("lves$", "lf", word))
    return re.sub("ie?$", "y", _PLURAL.sub("", word)).removesuffix("e")


def tokens(text: str) -> list[str]:
    if not text.isascii() or "'" in text:
        text = _NOT_IN_WORDS.sub("", normalize("NFKD", text))
    return _WORD.findall(text.lower())[:_MOST_WORDS]


def _hints(kind: ProductType, names: list[list[str]]) -> dict[str, int]:
    """How strongly each word points to this type. The last word of its name points most."""
    values = [value.bare for values in kind.attributes for value in values]
    values += [value for group in kind.groups for value in (group.name, *group.values)]
    hints = dict.fromkeys(tokens(" ".join([kind.department, kind.unit or "", *values])), 1)
    hints |= {word: 3 for name in names for word in name}
    return hints | {name[-1]: 5 for name in names} | dict.fromkeys(names[0], 5) | {names[0][-1]: 7}


class Index:
    def __init__(self, catalog: Catalog) -> None:
        everyday = [*catalog.phrasings, *catalog.requests["regions"], "an with all only"]
        self._everyday = frozenset(words(" ".join(everyday)))
        """Words that any request may have, which therefore point to no type and are no misspelling."""
        self.brands = frozenset(brand.lower() for brand in all_splits(catalog.names["brands"]))
        # A name is keyed without its spaces, so "lunchbox" and "lunch box" are one.
        self._names: dict[str, tuple[int, bool]] = {}
        self._beginnings: set[str] = set()
        self._hints: dict[str, dict[int, int]] = defaultdict(dict)
        self._spellings: dict[str, set[str]] = defaultdict(set)  # by first letter, which is seldom mistyped
        for kind in catalog.types:
            names = [tokens(name) for name in (kind.name, *kind.synonyms)]
            for word, weight in _hints(kind, names).items():
                if not word.isdigit():
                    self._hints[_stem(word)][kind.number] = weight
                if weight > 1:
                    self._spellings[word[0]].add(word)
            for name in names:
                joined = "".join(name)
                self._names.setdefault(_stem(joined), (kind.number, False))
                self._beginnings.update(joined[:end] for end in range(min(3, len(name[0])), len(joined)))
            self._names[_stem("".join(names[0]))] = (kind.number, True)
        self._correct = lru_cache(maxsize=8192)(self._closest)
        self._may_start_name = lru_cache(maxsize=8192)(lambda w: w in self._beginnings or _stem(w) in self._names)

    def find(self, query: list[str], preferred: int, *, by_name_only: bool = False) -> int | None:
        """The number of the type that fits best. Ties go to `preferred`, the type that the instruction names."""
        found = self._by_name(query, preferred)
        if found is not None or by_name_only:
            return found
        corrected = [*map(self._correct, query[:_MOST_CORRECTED]), *query[_MOST_CORRECTED:]]
        if corrected != query:
            found = self._by_name(corrected, preferred)
        return self._by_hints(corrected, preferred) if found is None else found

    def _by_name(self, query: list[str], preferred: int) -> int | None:
        if not any(map(self._may_start_name, query)):
            return None
        matches, covered = [], 0
        for start, joined in enumerate(query):
            end = start + 1
            match, match_end = self._names.get(_stem(joined)), end
            while end < len(query) and joined in self._beginnings:
                joined += query[end]
                end += 1
                # A name is at most a plural ending longer than one of its beginnings.
                if (len(joined) < 6 or joined[:-3] in self._beginnings) and (longer := self._names.get(_stem(joined))):
                    match, match_end = longer, end
            # Never inside the last match: "mouse" in "computer mouse" is not a second one.
            if match and match_end > covered:
                number, is_own_name = match
                matches.append((is_own_name, number == preferred, match_end - start, -start, number))
                covered = match_end
        return max(matches)[-1] if matches else None

    def _by_hints(self, query: list[str], preferred: int) -> int | None:
        stems = {_stem(word) for word in query if word not in self._everyday}
        found = [self._hints[stem] for stem in stems if stem in self._hints]
        if not found:
            return None
        if all(preferred in hint for hint in found):
            return preferred
        scores: dict[int, int] = defaultdict(int)
        for hint in found:
            for number, weight in hint.items():
                scores[number] += weight
        top = max(scores.values())
        return preferred if scores[preferred] == top else min([n for n, score in scores.items() if score == top])

    def _closest(self, word: str) -> str:
        if len(word) < 4 or word in self._everyday or _stem(word) in self._hints:
            return word
        return next(iter(get_close_matches(word, self._spellings.get(word[0], ()), n=1, cutoff=0.8)), word)


@lru_cache(maxsize=16)
def index_of(catalog: Catalog) -> Index:
    return Index(catalog)
