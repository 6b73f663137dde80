"""Recognises a vocabulary's wordings in a text, as a reader recognises a sentence."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from string import Formatter

_SLOTS = {
    "amount": r"\d+\.\d\d",
    "days": r"\d+",
    "region": r"[A-Z][a-z]+(?: [A-Z][a-z]+)*",
    "it": r"[a-z]+ [a-z0-9]+",
    **dict.fromkeys(
        ("s", "o", "rival"), r"[A-Z]\w*(?: [A-Z]\w*)*(?: \([a-z ]+\))?|\d(?:[\d,]*\d)?(?: [A-Z][a-z]+ \d+)?"
    ),
    **dict.fromkeys(("thing", "place", "lamp"), "[a-z]+"),
}
_WITHIN_SENTENCE = "(?:(?![.!] ).)+?"


def says(text: str, phrase: str) -> bool:
    return phrase in text and re.search(rf"(?<![\w-])(?<!\d\.){re.escape(phrase)}(?![\w-])", text) is not None


@lru_cache(maxsize=8192)
def pattern(wording: str) -> re.Pattern[str]:
    parts, met = [], set()
    for literal, slot, _, _ in Formatter().parse(wording):
        parts.append(re.escape(literal))
        if slot:
            parts.append(f"(?P={slot})" if slot in met else f"(?P<{slot}>{_SLOTS.get(slot, _WITHIN_SENTENCE)})")
            met.add(slot)
    return re.compile("".join(parts))


def find_all(wordings: Iterable[str], text: str, **known: str) -> Iterator[dict[str, str]]:
    """The slots of each wording that the text holds, with the `known` slots filled in beforehand."""
    for wording in wordings:
        for slot, value in known.items():
            wording = wording.replace(f"{{{slot}}}", value)
        for match in pattern(wording).finditer(text):
            yield match.groupdict()


def find(wordings: Iterable[str], text: str, **known: str) -> dict[str, str] | None:
    return next(find_all(wordings, text, **known), None)
