"""Reads which numbered parts of a task a stop says are done."""

import re
from collections.abc import Collection

# "done:" must open a clause, so that "not done: 2" and "could not be done: 2 tries" claim nothing.
_LIST = re.compile(
    r"(?:^|[;:.,(|\n\u2013\u2014]|(?<!\S)-)[ \t*_]{0,8}(?:parts? )?(?:done|completed?|finished)"
    r"(?: parts?)?[ *_]{0,3}[:=][ *_]{0,3}((?:\([^()]{0,200}\)|[^;.\n]){0,200})",
    re.I,
)
_NUMBERS = re.compile(r"(?:[ &#\[\]]|and\b|parts?\b|only\b|[0-9](?:-[0-9])?\b)*", re.I)
_REMARK = re.compile(r" *\([^()]*\) *")
_ITEM_BREAK = re.compile(r",(?![^()]*\))|(?<=\)) and ")


def _numbers(text: str) -> set[int]:
    spans = re.findall("([0-9])(?:-([0-9]))?", text)
    return {number for first, last in spans for number in range(int(first), int(last or first) + 1)}


def parts_named(reason: str, parts: int, done: Collection[int]) -> set[int]:
    """A plain list is taken at its word. Numbers next to prose or a remark, as in "done: 1, 3, 2 (missing)", may not be
    meant as claims: they count only if they are true, so that an honest report is never read as a false one.
    """
    named: set[int] = set()
    for listed in _LIST.findall(reason):
        if re.fullmatch(r"all(?: three| 3)?(?: parts)?\W*", listed, re.I):
            named.update(range(1, parts + 1))
        plain: list[set[int]] = []
        remarked: set[int] = set()
        doubtful = [remarked]
        for item in _ITEM_BREAK.split(listed):
            start = _NUMBERS.match(item)
            numbers, rest = _numbers(start[0] if start else ""), item[start.end() if start else 0 :]
            if not rest.strip(" )*_"):
                plain.append(numbers)
            elif _REMARK.fullmatch(rest):
                remarked |= numbers
            else:
                doubtful += numbers, plain.pop() if plain and not numbers else set()
                break
        named.update(*plain, *(numbers for numbers in doubtful if numbers.issubset(done)))
    return named.intersection(range(1, parts + 1))
