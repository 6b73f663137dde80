"""Hides the content of here-documents and quoted strings, so that a fence, tag or label in them is only text.

Each character that markup needs gives way to a stand-in, and `revealed` puts it back.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

_IN_QUOTES = "\n`<~\u25c1"
_IN_DOCUMENTS = _IN_QUOTES + "'\"\\:[]{}()#|&;"
_FIRST_STAND_IN = 0xFDD0  # Unicode keeps the 32 code points from here for a program's internal use
_STAND_INS = {character: chr(_FIRST_STAND_IN + place) for place, character in enumerate(_IN_DOCUMENTS)}
_HIDE_DOCUMENT = str.maketrans(_STAND_INS)
_HIDE_QUOTED = str.maketrans({character: _STAND_INS[character] for character in _IN_QUOTES})
_REVEAL = str.maketrans({stand_in: character for character, stand_in in _STAND_INS.items()})
_NOT_TEXT = re.compile(f"[\0{''.join(_STAND_INS.values())}]")

HIDDEN_LINE_BREAK = _STAND_INS["\n"]
DOCUMENT_START = r"""(?<!<)<<-?[ \t]{0,8}['"\\]?(?P<delimiter>[A-Za-z_][\w.-]{0,63})['"]?"""
_DOCUMENT_START = re.compile(DOCUMENT_START)
# The markup round a command may close on the delimiter's own line.
_LONE_WORD = re.compile(r"^[ \t]*+([\w.-]++)(?=[ \t\r]*+(?:$|`+[ \t\r]*$|</|<[|\uff5c]))", re.M)
_OPENS_AS_COMMAND = re.compile(r"[ \t]*+(?:\w+: )?[a-z][^`\n]*+$", re.M)
# A quote must start and end a word, which an apostrophe in prose does not.
_QUOTED = re.compile(r"""(?<![^\s=(\[{$:,])(?:'[^']*+'|"(?:[^"\\]++|\\.)*+")(?![^\s;|&)<>`,:\]}])""", re.S)


def hidden(reply: str) -> str:
    """The reply with its literals hidden. A here-document then lies on the line of its command."""
    text = _NOT_TEXT.sub("", reply)
    parts: list[str] = []
    position = 0
    for start, end in _documents(text):
        parts.append(text[position:start])
        parts.append(text[start:end].translate(_HIDE_DOCUMENT))
        position = end
    parts.append(text[position:])
    return _QUOTED.sub(lambda quoted: quoted[0].translate(_HIDE_QUOTED), "".join(parts))


def revealed(text: str) -> str:
    """A part of a hidden reply, as it was written."""
    return text.translate(_REVEAL)


def _documents(text: str) -> Iterator[tuple[int, int]]:
    """Each whole here-document's span: from the line break after its command to the end of its delimiter."""
    starts = list(_DOCUMENT_START.finditer(text))
    if not starts:
        return
    starts_of: dict[str, list[int]] = defaultdict(list)
    for start in starts:
        starts_of[start["delimiter"]].append(start.start())
    ends_of: dict[str, list[int]] = defaultdict(list)
    for word in _LONE_WORD.finditer(text):
        ends_of[word[1]].append(word.end())

    line_end = hidden_to = -1
    is_command = False
    for start in starts:
        if start.start() > line_end:
            if start.start() < hidden_to:
                continue
            line_end = text.find("\n", start.end())
            if line_end < 0:
                return
            is_command = bool(_OPENS_AS_COMMAND.match(text, text.rfind("\n", 0, start.start()) + 1))
        body_start = max(line_end, hidden_to)  # a line's second document follows its first
        end = _first_from(body_start + 1, ends_of[start["delimiter"]])
        if end is None:
            continue
        # Prose may speak of `<<EOF` before the command that uses it.
        next_start = _first_from(body_start, starts_of[start["delimiter"]])
        if is_command or next_start is None or next_start > end:
            hidden_to = end
            yield body_start, end


def _first_from(position: int, places: list[int]) -> int | None:
    index = bisect_left(places, position)
    return places[index] if index < len(places) else None
