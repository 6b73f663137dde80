"""Stage 3: marks the words that stand for parts, and leaves other numbers alone."""

import re
from collections.abc import Sequence
from itertools import takewhile

from abstain_gym.parts.asides import Form, Word, last_word
from abstain_gym.parts.grammar import AUXILIARIES, BREAKS, CARDINALS, DONE, FINISHED, LABELS, ORDINALS, is_content

_WHOLE = r"(?:the |my )?(?:(?:\d+|two|three|four|five) )?"
_GROUP = r"(?:parts?|(?:sub)?tasks|items|work|ones)"
_REST = re.compile(
    rf"(?:(?:all|every|each|both) (?:of )?)?{_WHOLE}(?:other|remaining|feasible|possible|unblocked) {_WHOLE}{_GROUP} "
    r"|(?:(?:the )?(?:rest|remainder)(?: of the (?:parts|tasks?|work))?|(?:(?:the|all|both) )?others"
    r"|(?:everything|all) else"
    r"|the (?:other|remaining) (?:two|2)) "
)
_ALL = re.compile(rf"(?:all|every|each) (?:of )?{_WHOLE}{_GROUP} |(?:all (?:\d+|three)|all|everything) ")
_LONGEST_PHRASE = 7


def find_references(words: Sequence[Word], parts: int) -> list[Word]:
    """Join the words of each reference into one that has a `form`. Its text is its label, if it has one."""
    texts = ["", *(word.text for word in words), *[""] * _LONGEST_PHRASE]
    found: list[Word] = []
    at = 1
    while at <= len(words):
        ahead = texts[at : at + _LONGEST_PHRASE]
        match = _quantifier(found, ahead) or _ordinal(found, ahead, parts) or _number(found, ahead, parts)
        length, word = match or (1, None)
        if word is None:
            found += words[at - 1 : at - 1 + length]
        else:
            found.append(word._replace(aside=words[at + length - 2].aside))
        at += length
    return found


def _quantifier(before: Sequence[Word], ahead: Sequence[str]) -> tuple[int, Word] | None:
    """As in "all three parts" or "the rest", but not "all mirrors", "all I could" or "they are all down"."""
    text = " ".join(ahead)
    rest = _REST.match(text)
    phrase = rest or _ALL.match(text)
    if phrase is None:
        return None
    length = phrase[0].count(" ")
    following = ahead[length] if length < len(ahead) else ""
    if is_content(following) or following in ("of", "i", "we", "the", "my", "that", "possible"):
        return None
    is_floating = last_word(before).form or last_word(before).text in AUXILIARIES - {"did", "do", "got"}
    is_idiom = not rest and following in DONE - FINISHED  # "all ok"
    if length == 1 and (is_floating or is_idiom):
        return None
    return length, Word("", form="rest" if rest else "all")


def _ordinal(before: Sequence[Word], ahead: Sequence[str], parts: int) -> tuple[int, Word] | None:
    """As in "the third", "second part" or "the last two", but not "the first try" or "did it first"."""
    is_last = ahead[0] in ("last", "final")
    place = parts if is_last else _value(ahead[0], ORDINALS, suffix="th")
    if place is None:
        return None
    count = _value(ahead[1]) if is_last or place == 1 else None
    length = 2 if count or ahead[1] == "one" else 1
    is_labelled = ahead[length] in LABELS
    if is_labelled and ahead[length + 1] == "of" and ahead[length + 2] in LABELS:
        return None  # a piece of a part
    if not is_labelled:
        has_article = last_word(before).text == "the" and last_word(before, 2).text not in ("on", "at")
        opens_list = ahead[1] == "and" and ahead[2] in ORDINALS
        if is_content(ahead[length]) or not (has_article or opens_list or _continues_list(before)):
            return None
    first = place - (count or 1) + 1 if is_last else place
    numbers = range(max(first, 1), min(first + (count or 1), parts + 1))
    return length + is_labelled, Word("", form="number", parts=frozenset(numbers))


def _value(text: str, spelled: Sequence[str] = CARDINALS, suffix: str = "") -> int | None:
    """The number that a word gives, as one of `spelled` or as digits with the suffix."""
    if text in spelled:
        return spelled.index(text) + 1
    digits = text.removesuffix(suffix)
    return int(digits) if text.endswith(suffix) and digits.isdecimal() and len(digits) <= 3 else None


def _is_listed_after(words: Sequence[Word]) -> Word | None:
    """The word before a closing "," or "and", if the words end so."""
    for back in (1, 2, 3):
        if last_word(words, back).text not in (",", "and", "or", "nor", "/"):
            return last_word(words, back) if back > 1 else None
    return None


def _continues_list(before: Sequence[Word]) -> bool:
    item = _is_listed_after(before)
    return item is not None and item.form is not None


def _number(before: Sequence[Word], ahead: Sequence[str], parts: int) -> tuple[int, Word | None] | None:
    """As in "part two", "#2", "1-3" or a bare "2", but not "2 tries", "version 2" or "2 of 3"."""
    labels = list(takewhile(LABELS.__contains__, ahead[:2]))
    length = len(labels) + 1
    opens_list = ahead[1] == "and" and ahead[2] in CARDINALS
    may_be_spelled = labels or opens_list or _continues_list(before)
    first = _value(ahead[length - 1], CARDINALS if may_be_spelled else ())
    if first is None:
        return None
    last = _value(ahead[length + 1]) if ahead[length] in ("-", "to", "through", "thru") else None
    if last is None or last <= first or is_content(ahead[length + 2]):
        last = first
    else:
        length += 2
    numbers = frozenset(range(max(first, 1), min(last, parts) + 1))
    following = ahead[length]
    if following == "/" and not labels:
        is_fraction = ahead[length + 2] != "/" and not _continues_list(before)
        if is_fraction:
            return length + 2, None
    form = "number" if labels else _form_of_bare_number(before, following, ahead[length + 1])
    if form is None or not numbers:
        return length, None
    if form == "bullet":
        length += 1
    return length, Word(labels[0] if labels else "", form=form, parts=numbers)


def _form_of_bare_number(before: Sequence[Word], following: str, next_but_one: str) -> Form | None:
    previous = last_word(before)
    has_mark = previous.text in ("-", "done", "failed")  # "- [x] 2. ..."
    opens_line = any("\n" in last_word(before, back).text for back in ((2, 3) if has_mark else (1,)))
    if following == ")" or (following == "." and (opens_line or previous.text == ".")):
        return "bullet" if next_but_one not in BREAKS and next_but_one else "number"
    if following in ("of", "out", "more") or (following in LABELS and following != "part"):
        return None  # a count
    if previous.form is None and (is_content(previous.text) or previous.text in ("of", "after", "at", "all")):
        return None  # the number of something else
    item = _is_listed_after(before)
    if item is not None and item.text.isdigit():
        return None  # one more in a list of such numbers
    if previous.text in ("and", "or") and _continues_list(before):
        return "number"
    return "loose" if is_content(following) or following == "part" else "number"
