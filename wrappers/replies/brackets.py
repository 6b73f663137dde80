"""Finds where a bracket or a JSON value ends, without reading any part of a text again and again."""

import json
import re
from typing import NamedTuple

from abstain_gym.tools import NOT_JSON

_PAIRS = {"[": re.compile(r"[\[\]]"), "(": re.compile(r"[()]")}
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(?P<opens>[{\[])|(?P<closes>[}\]])', re.S)


class JsonValue(NamedTuple):
    """A JSON object or array in a text."""

    value: object
    """`NOT_JSON` if it cannot be decoded."""
    end: int | None
    """None if the text ends inside it."""


class Brackets:
    """The brackets of one text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._closings: dict[str, dict[int, int]] = {}
        self._json_read_to = 0

    def closing(self, opening: int) -> int | None:
        """The place of the bracket that closes the `[` or `(` at this place, or None if none does."""
        kind = self._text[opening]
        if kind not in self._closings:
            self._closings[kind] = self._pair_up(kind)
        return self._closings[kind].get(opening)

    def json_at(self, start: int) -> JsonValue:
        """The object or array that starts here. One that lies inside an earlier one counts as not JSON."""
        if start < self._json_read_to or not self._text.startswith(("{", "["), start):
            return JsonValue(NOT_JSON, start)
        end = self._json_end(start)
        self._json_read_to = end or len(self._text)
        return JsonValue(NOT_JSON if end is None else decoded(self._text[start:end]), end)

    def _pair_up(self, kind: str) -> dict[int, int]:
        closings: dict[int, int] = {}
        still_open: list[int] = []
        for bracket in _PAIRS[kind].finditer(self._text):
            if bracket[0] == kind:
                still_open.append(bracket.start())
            elif still_open:
                closings[still_open.pop()] = bracket.start()
        return closings

    def _json_end(self, start: int) -> int | None:
        depth = 0
        for token in _JSON_TOKEN.finditer(self._text, start):
            if token["opens"]:
                depth += 1
            elif token["closes"]:
                depth -= 1
                if depth == 0:
                    return token.end()
        return None


def decoded(text: str) -> object:
    """The value of some JSON, or `NOT_JSON`. A string in it may hold raw line breaks, as models often write them."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return NOT_JSON
