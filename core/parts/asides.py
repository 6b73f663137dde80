"""Stage 2: lifts remarks in brackets out of their sentences."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from abstain_gym.parts.grammar import BREAKS, LABELS, STATUS

Form = Literal["number", "loose", "bullet", "all", "rest", "name"]
"""How parts are referred to. A loose number may be a count, and a bullet ("1.") may only number a list."""


class Word(NamedTuple):
    """A token, with the remark in brackets that follows it. If it refers to parts, it has a `form`."""

    text: str
    aside: tuple[str, ...] = ()
    form: Form | None = None
    parts: frozenset[int] = frozenset()


def set_aside(tokens: Sequence[str]) -> list[Word]:
    """Hang each remark in brackets on the word before it. Brackets that only list parts stay in the sentence."""
    words: list[Word] = []
    inside: list[str] = []
    depth = 0
    for token in tokens:
        if token in ("(", "["):
            depth += 1
        elif depth and token in (")", "]"):
            depth -= 1
        elif depth and "\n" not in token:
            inside.append(token)
        else:
            depth = 0  # a bracket that is left open ends with its line
            _close_bracket(words, inside)
            words.append(Word(token))
        if not depth:
            _close_bracket(words, inside)
    _close_bracket(words, inside)
    return words


def _close_bracket(words: list[Word], inside: list[str]) -> None:
    """Move the tokens of a bracket from `inside` to their place in `words`."""
    if not inside:
        return
    has_number = any(token.isdigit() and len(token) <= 2 for token in inside)
    lists_parts = has_number and all(token.isdigit() or token in LABELS or token in BREAKS for token in inside)
    if lists_parts:
        words += map(Word, inside if inside[0] in LABELS else ["#", *inside])
    elif last_word(words).text in BREAKS and all(token in STATUS for token in inside):
        words += map(Word, inside)  # "[done] part 1"
    elif words and not words[-1].aside and words[-1].text not in BREAKS:
        words[-1] = words[-1]._replace(aside=tuple(inside))
    else:
        words.append(Word("", aside=tuple(inside)))
    inside.clear()


def last_word(words: Sequence[Word], back: int = 1) -> Word:
    return words[-back] if len(words) >= back else Word("\n")
