"""Reads words, numbers and dates in their ordinary spellings."""

import re
from unicodedata import normalize

from abstain_gym.generators.qa.literals import MONTHS

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {
    **{word: number for number, word in enumerate(_SMALL.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), start=2)},
}
MONTH_NUMBERS = {
    **{month.lower(): number for number, month in enumerate(MONTHS, start=1)},
    **{month[:3].lower(): number for number, month in enumerate(MONTHS, start=1)},
    "sept": 9,
}
ORDINALS = {
    **{f"{word}th": number for word, number in NUMBER_WORDS.items()},
    "first": 1,
    "second": 2,
    "third": 3,
    "fifth": 5,
    "eighth": 8,
    "ninth": 9,
    "twelfth": 12,
    "twentieth": 20,
    "thirtieth": 30,
}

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


def without_accents(text: str) -> str:
    """The text in plain letters, as far as it has any."""
    return _ACCENT.sub("", normalize("NFKD", text))


def plain_words(text: str) -> list[str]:
    """The words and numbers of a text.

    They are in lower case, without accents, punctuation, possessives, ordinal endings or separators of thousands.
    """
    text = without_accents(text).lower()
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


def number_from_words(words: list[str]) -> tuple[int, int]:
    """The number with which these words start, and how many of them spell it. "nineteen thirty one" is the year."""
    thousands = 0
    rest = 0
    length = 0
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word in NUMBER_WORDS:
            rest = _extended(rest, NUMBER_WORDS[word])
        elif word in ("hundred", "oh"):  # "nineteen oh five"
            rest *= 100
        elif word == "thousand":
            thousands = rest * 1000
            rest = 0
        elif word in ORDINALS and rest == 20:  # "twenty first"
            return rest + ORDINALS[word], length + 1
        else:
            is_round = rest % 100 == 0 and thousands + rest > 0
            if word not in ("and", ",") or not is_round or following not in NUMBER_WORDS:  # "three hundred and five"
                break
        length += 1
    return thousands + rest, length
