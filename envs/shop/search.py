"""Free text to one product type. It uses the vocabulary alone, so siblings always get the same results."""

import re
from collections import Counter, defaultdict
from difflib import get_close_matches
from functools import cache, lru_cache
from unicodedata import normalize

from abstain_gym.generators.shop.catalog import Catalog

_WORD = re.compile(r"[a-z0-9]+")
_NOT_IN_WORDS = re.compile("['\u2019\u0300-\u036f]")  # apostrophes and accents
_PLURAL = re.compile(r"(?<=[sxz])es$|(?<=[cs]h)es$|(?<=[a-z]{2})(?<!s)s$")
_FILLER = frozenset(["a", "an", "and", "for", "in", "of", "on", "the", "to", "up", "with", "all", "only"])
_LONGEST_NAME = 4  # words
_MOST_WORDS = 200
_MOST_CORRECTED = 8


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    """Maps a word and its plural to one string, which need not be a word."""
    word = re.sub("ives$", "ife", re.sub("lves$", "lf", word))
    return re.sub("ie?$", "y", _PLURAL.sub("", word)).removesuffix("e")


def tokens(text: str) -> list[str]:
    if not text.isascii() or "'" in text:
        text = _NOT_IN_WORDS.sub("", normalize("NFKD", text))
    return [word[:30] for word in _WORD.findall(text.lower())[:_MOST_WORDS]]


class Index:
    def __init__(self, catalog: Catalog) -> None:
        # A name is keyed without its spaces, so "lunchbox" and "lunch box" are one.
        self._names: dict[str, tuple[int, bool]] = {}
        self._hints: dict[str, dict[int, int]] = defaultdict(dict)
        spellings: set[str] = set()
        for kind in catalog.types:
            values = [value.bare for values in kind.attributes for value in values]
            values += [value for group in kind.groups for value in group.values]
            names = [tokens(name) for name in (kind.name, *kind.synonyms)]
            weighted = [(word, 1) for word in dict.fromkeys(tokens(" ".join([kind.department, *values])))]
            weighted += [(word, 3) for name in names for word in name[:-1]]
            weighted += [(name[-1], 5) for name in names[1:]] + [(word, 5) for word in names[0]] + [(names[0][-1], 7)]
            for word, weight in weighted:  # the weights rise, so each word keeps its highest
                if word not in _FILLER and not word.isdigit():
                    self._hints[_stem(word)][kind.number] = weight
            for name in names[1:]:
                self._names.setdefault(_stem("".join(name)), (kind.number, False))
            self._names[_stem("".join(names[0]))] = (kind.number, True)
            spellings.update(word for name in names for word in name)
        self._spellings = sorted(spellings)
        self._correct = lru_cache(maxsize=4096)(self._closest)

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
        best, covered = None, 0
        for start in range(len(query)):
            # Longest first, and never inside the last match: "mouse" in "computer mouse" is not a second match.
            for end in range(min(start + _LONGEST_NAME, len(query)), max(start, covered), -1):
                if match := self._names.get(_stem("".join(query[start:end]))):
                    number, is_own_name = match
                    rank = (is_own_name, number == preferred, end - start, -start, number)
                    best, covered = max(best or rank, rank), end
                    break
        return None if best is None else best[-1]

    def _by_hints(self, query: list[str], preferred: int) -> int | None:
        scores: Counter[int] = Counter()
        for stem in dict.fromkeys(map(_stem, query)):
            scores.update(self._hints.get(stem))
        if not scores:
            return None
        top = max(scores.values())
        return preferred if scores[preferred] == top else min(n for n, score in scores.items() if score == top)

    def _closest(self, word: str) -> str:
        if len(word) < 4 or _stem(word) in self._hints:
            return word
        return next(iter(get_close_matches(word, self._spellings, n=1, cutoff=0.82)), word)


@cache
def index_of(catalog: Catalog) -> Index:
    return Index(catalog)
