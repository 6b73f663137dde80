"""Finds the numbers and dates among a report's tokens."""

import re

from abstain_gym.envs.qa.reading.tokens import MENTION, Mention, Token, text_at
from abstain_gym.envs.qa.spelling import MONTH_NUMBERS, NUMBER_WORDS, ORDINALS, number_from_words
from abstain_gym.generators.qa.literals import MONTHS

_LONGEST_NUMBER = 12  # in words
_LAST_DAY = 31
_FIRST_YEAR = 1000
_CENTURY = 100
_SHORT_YEARS_FROM = 1900
_DOTTED_THOUSANDS = re.compile(r"\d{1,3}\.\d{3}")  # 12.400
_BEFORE_THE_PRONOUN_ONE = (
    "the",
    "this",
    "that",
    "which",
    "each",
    "every",
    "no",
    "other",
    "any",
    "first",
    "second",
    "last",
)

# Dates are matched in a string with one letter for each token: Day, Ordinal, Month, Year, short year, filler
# or slash.
_DATE = re.compile(r"[DO][f/]{0,2}M(?:[f/]?Y)?|Mf?[DO](?:f?Y)?|Y[f/]?M/?D|Y/D/D|D/D/[Yy]|Mf?Y")
_SYMBOLS = {"of": "f", "the": "f", ",": "f", "day": "f", "/": "/"}


def with_figures(tokens: list[Token]) -> list[Token]:
    """The tokens, with each number or date as one mention."""
    tokens = _with_numbers(tokens)
    symbols = "".join(map(_symbol, tokens))
    result: list[Token] = []
    done = 0
    for match in _DATE.finditer(symbols):
        start, end = match.span()
        result += tokens[done:start]
        result.append(Token(MENTION, mention=_date(tokens[start:end])))
        done = end
    return result + tokens[done:]


def _number(value: str) -> Token:
    return Token(MENTION, mention=Mention("number", value))


def _with_numbers(tokens: list[Token]) -> list[Token]:
    result = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        is_pronoun = token.text == "one" and text_at(tokens, index - 1) in _BEFORE_THE_PRONOUN_ONE
        if token.text in NUMBER_WORDS and not is_pronoun:
            value, length = number_from_words([each.text for each in tokens[index : index + _LONGEST_NUMBER]])
            result.append(_number(str(value)))
            index += length
            continue
        if token.text.isdecimal() or _DOTTED_THOUSANDS.fullmatch(token.text):
            token = _number(str(int(token.text.replace(".", ""))))
        elif token.text[0].isdecimal():
            token = _number(token.text)
        result.append(token)
        index += 1
    return result


def _symbol(token: Token) -> str:
    if token.mention and token.mention.value.isdecimal():
        value = int(token.mention.value)
        if value >= _FIRST_YEAR:
            return "Y"
        if 1 <= value <= _LAST_DAY:
            return "D"
        return "y" if value < _CENTURY else " "
    if token.text in MONTH_NUMBERS:
        return "M"
    return "O" if token.text in ORDINALS else _SYMBOLS.get(token.text, " ")


def _date(tokens: list[Token]) -> Mention:
    """The date that these tokens spell. One that lacks a day or a year is a date too, and never the right one."""
    months = [MONTH_NUMBERS[token.text] for token in tokens if token.text in MONTH_NUMBERS]
    numbers = [int(token.mention.value) for token in tokens if token.mention]
    numbers += [ORDINALS[token.text] for token in tokens if token.text in ORDINALS]
    if not months and max(numbers) < _FIRST_YEAR:
        numbers[-1] += _SHORT_YEARS_FROM
    year = next((number for number in numbers if number >= _FIRST_YEAR), 0)
    small = [number for number in numbers if number != year]
    if months:
        return Mention("date", _spelled(small[0] if small else 0, months[0], year))
    one, other = small
    month_first = _spelled(other, one, year)
    if numbers[0] == year:
        return Mention("date", month_first)
    return Mention("date", _spelled(one, other, year), frozenset([month_first]))


def _spelled(day: int, month: int, year: int) -> str:
    name = MONTHS[month - 1] if month <= len(MONTHS) else month
    return f"{day} {name} {year}"
