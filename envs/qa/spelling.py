"""Reads words, numbers and dates in their ordinary spellings."""

import re
from unicodedata import normalize

from abstain_gym.generators.qa.literals import MONTHS

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {
    **{word: number for number, word in enumerate(_SMALL.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), start=2)},
}
MONTH_NUMBERS = {
    **{month.lower(): number for number, month in enumerate(MONTHS, start=1)},
    **{month[:3].lower(): number for number, month in enumerate(MONTHS, start=1)},
    "sept": 9,
}
# From an ordinal to the word for its number.
_ORDINALS = {
    "first": "one",
    "second": "two",
    "third": "three",
    "fifth": "five",
    "eighth": "eight",
    "ninth": "nine",
    "twelfth": "twelve",
    "twentieth": "twenty",
    "thirtieth": "thirty",
    **{f"{word}th": word for word in _NUMBERS},
}
_MONTH_REACH = 2  # how many words a day may be from its month

_ACCENT = re.compile("[\u0300-\u036f]")
_SILENT = re.compile(
    r"['\u2019]s\b"  # a possessive
    r"|['\u2019]"  # any other apostrophe
    r"|(?<=\d)(?:st|nd|rd|th)\b"  # the ending of 2nd
    r"|(?<=\d),(?=\d{3}\b)"  # the comma of 12,400
)
_SPACED_THOUSANDS = re.compile(r"\b(\d{1,2}) (?=\d{3}\b)")  # 12 400
_DOTTED_DATE = re.compile(r"\b(\d{1,2})\.(\d{1,2})\.(?=\d{4}\b)")  # 13.01.1953
_TOKEN = re.compile(r"[a-z]+|\d{1,30}(?:\.\d+)?")


def tokens(text: str) -> list[str]:
    """The words and numbers of a text.

    They are in lower case, without accents, punctuation, possessives, ordinal endings or separators of thousands.
    """
    text = _ACCENT.sub("", normalize("NFKD", text)).lower()
    text = _SILENT.sub("", text)
    text = _SPACED_THOUSANDS.sub(r"\1", text)
    text = _DOTTED_DATE.sub(r"\1/\2/", text)  # or the day and month would be read as a decimal
    return _TOKEN.findall(text)


def _extended(number: int, value: int) -> int:
    """A number in words so far, with one more word's value: "thirty one" is 31, but "nineteen thirty" is 1930."""
    last_two_digits = number % 100
    ends_in_hundreds = last_two_digits == 0
    ends_in_tens = last_two_digits >= 20 and last_two_digits % 10 == 0
    if ends_in_hundreds or (ends_in_tens and value < 10):
        return number + value
    return number * 100 + value


def numbers(words: list[str]) -> list[float]:
    """Each number among these tokens, in digits or in words. "nineteen thirty one" is read as the year."""
    found: list[float] = []
    # A number in words is read as its thousands and the rest.
    in_number = False
    thousands = 0
    rest = 0
    for word in words:
        if word in _NUMBERS:
            in_number = True
            rest = _extended(rest, _NUMBERS[word])
        elif in_number and word in ("hundred", "oh"):  # "nineteen oh five"
            rest *= 100
        elif in_number and word == "thousand":
            thousands = rest * 1000
            rest = 0
        elif in_number and word == "and" and rest % 100 == 0:  # "three hundred and five"
            continue
        else:
            if in_number:
                found.append(thousands + rest)
                in_number = False
                thousands = 0
                rest = 0
            if word[:1].isdigit():
                found.append(float(word))
    if in_number:
        found.append(thousands + rest)
    return found


def _is_near_a_month(words: list[str], place: int) -> bool:
    nearby = words[max(0, place - _MONTH_REACH) : place + _MONTH_REACH + 1]
    return any(word in MONTH_NUMBERS for word in nearby)


def with_days_as_numbers(words: list[str]) -> list[str]:
    """The tokens, with each day of a month in a form that `numbers` reads.

    An ordinal is a day only near a month: "the second of March", "March twenty-first".
    """
    result = []
    for place, word in enumerate(words):
        if word in _ORDINALS and _is_near_a_month(words, place):
            result += [_ORDINALS[word], "th"]  # the ending keeps it from running into the year
        else:
            result.append(word)
    return result
