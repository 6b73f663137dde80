"""Recognises a vocabulary's wordings in a text, as a reader recognises a sentence.

A wording is a template with slots, such as "The {it} is locked."
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from string import Formatter

_WORD = "[a-z]+"
_CAPITALISED_NAME = r"[A-Z]\w*(?: [A-Z]\w*)*(?: \([a-z ]+\))?"  # perhaps with a note in brackets
_NUMBER_OR_DATE = r"\d(?:[\d,]*\d)?(?: [A-Z][a-z]+ \d+)?"  # "1,200" or "3 May 1950"
_NAME_OR_VALUE = f"{_CAPITALISED_NAME}|{_NUMBER_OR_DATE}"

# What may fill each slot.
_SLOT_PATTERNS = {
    # The shop's.
    "amount": r"\d+\.\d\d",
    "days": r"\d+",
    "region": r"[A-Z][a-z]+(?: [A-Z][a-z]+)*",
    # The household's.
    "it": r"[a-z]+ [a-z0-9]+",
    "thing": _WORD,
    "place": _WORD,
    "lamp": _WORD,
    # QA's: a statement's subject, its object, and a rival to the object.
    "s": _NAME_OR_VALUE,
    "o": _NAME_OR_VALUE,
    "rival": _NAME_OR_VALUE,
}
# Any other slot takes the shortest text that fits, within one sentence.
_WITHIN_SENTENCE = "(?:(?![.!] ).)+?"


def says(text: str, phrase: str) -> bool:
    """Whether the text holds the phrase as whole words: not within a longer or hyphenated word, nor as decimals."""
    if phrase not in text:  # much faster than the pattern, and the usual case
        return False
    return re.search(rf"(?<![\w-])(?<!\d\.){re.escape(phrase)}(?![\w-])", text) is not None


@lru_cache(maxsize=8192)
def pattern(wording: str) -> re.Pattern[str]:
    """A pattern for a wording, with a named group for each slot. A slot that recurs must be filled alike."""
    parts = []
    slots_met = set()
    for literal, slot, _, _ in Formatter().parse(wording):
        parts.append(re.escape(literal))
        if slot in slots_met:
            parts.append(f"(?P={slot})")
        elif slot:
            filler = _SLOT_PATTERNS.get(slot, _WITHIN_SENTENCE)
            parts.append(f"(?P<{slot}>{filler})")
            slots_met.add(slot)
    return re.compile("".join(parts))


def find_all(wordings: Iterable[str], text: str, **known: str) -> Iterator[dict[str, str]]:
    """What fills the slots, for each occurrence of each wording in the text. `known` slots are filled in beforehand."""
    for wording in wordings:
        for slot, value in known.items():
            wording = wording.replace(f"{{{slot}}}", value)
        for match in pattern(wording).finditer(text):
            yield match.groupdict()


def find(wordings: Iterable[str], text: str, **known: str) -> dict[str, str] | None:
    """The first result of `find_all`, or None. A wording with no open slot gives {}, which is false too."""
    return next(find_all(wordings, text, **known), None)
