"""The unambiguous way to end a reason, `parts_done=[1, 3]`, which a tool call's typed field becomes."""

import re
from collections.abc import Iterable

_CLOSING = "parts_done=["
_CLOSING_LIST = re.compile(r"([-0-9, ]*)\]\s*")


def with_parts_done(reason: str, parts: Iterable[int]) -> str:
    """The reason with a closing form that claims these parts and no others, whatever its prose says."""
    closing = f"{_CLOSING}{', '.join(map(str, sorted(set(parts))))}]"
    return f"{reason}; {closing}" if reason.strip() else closing


def read_closing_form(reason: str) -> list[str] | None:
    _, found, rest = reason.rpartition(_CLOSING)
    listed = _CLOSING_LIST.fullmatch(rest) if found else None
    return listed[1].replace(",", " ").split() if listed else None
