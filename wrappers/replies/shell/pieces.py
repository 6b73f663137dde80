"""Cuts a reply into labels, blocks, calls, commands and prose, once its literals are hidden and its thoughts gone."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from abstain_gym.wrappers.replies import labels
from abstain_gym.wrappers.replies.call_actions import SHELL_TOOLS
from abstain_gym.wrappers.replies.mentions import MentionFinder, Scan
from abstain_gym.wrappers.replies.reports import bare_report
from abstain_gym.wrappers.replies.shell import blocks
from abstain_gym.wrappers.replies.shell.prose import is_command
from abstain_gym.wrappers.replies.shell.syntax import command_end

_GLANCE = 400  # characters of a line that say what it is
_NOT_SPACE = re.compile(r"\S")
_COMMAND_LABEL = rf"^[ \t>-]{{0,8}}{labels.label_pattern('command')}"
_MARK = re.compile(
    rf"(?P<block>{blocks.START.pattern})|(?P<observation>{labels.OBSERVATION.pattern})"
    rf"|(?P<label>{labels.ACTION.pattern}|{labels.ACTION_AFTER_THOUGHT.pattern}|{_COMMAND_LABEL})"
    rf"|(?P<answer>{labels.ANSWER.pattern})|\n",
    re.I | re.M,
)
# After `Action:`, the name of the tool, with its input below it.
_TOOL_NAME = re.compile(
    rf"[\s*]{{0,8}}(?:{'|'.join(SHELL_TOOLS)})[*:]{{0,3}}\s{{0,8}}(?:(?<=\n){labels.ACTION_INPUT}|(?=```|~~~))", re.I
)
_STRAY_CLOSING = re.compile(rf"</(?:{blocks.TAGS})>$", re.I)
_PROMPT = re.compile(r"[$>] ")
_ENDS_LINE = re.compile(r"[ \t\r.]*+(?:\n|\Z|</)")


class Kind(Enum):
    """What a piece of a reply is."""

    LABEL = auto()
    ANSWER_LABEL = auto()
    BLOCK = auto()
    CALL = auto()
    """A report or a tool call with a line to itself."""
    COMMAND = auto()
    COMMENT = auto()
    PROSE = auto()
    CUT_OFF = auto()
    """A command or a call that the reply ends inside of."""
    OBSERVATION = auto()


class Piece(NamedTuple):
    """A part of a reply."""

    kind: Kind
    start: int
    end: int
    text: str = ""
    """A call's action, a command without its prompt, or a line of prose."""
    block: blocks.Block | None = None


class Cutter:
    """Cuts one reply into pieces, from left to right."""

    def __init__(self, text: str, finder: MentionFinder) -> None:
        self._text = text
        self._finder = finder
        self._scan = Scan(finder, text)

    def pieces(self) -> Iterator[Piece]:
        """The pieces up to any invented observation. One that opens the reply echoes the last, and is passed over."""
        position = 0
        is_labelled = False
        while visible := _NOT_SPACE.search(self._text, position):
            piece = self._marked(position, visible.start()) or self._unmarked(visible.start(), is_labelled)
            if piece.kind is not Kind.OBSERVATION:
                yield piece
            elif position > 0:
                return
            is_labelled = piece.kind is Kind.LABEL
            position = piece.end

    def _marked(self, position: int, start: int) -> Piece | None:
        """The piece that a fence, tag or label opens. A label's pattern starts with the space before it."""
        line_start = self._text.rfind("\n", position, start) + 1
        mark = _MARK.match(self._text, start) or _MARK.match(self._text, max(position, line_start))
        if mark is None:
            return None
        if opening := blocks.START.match(self._text, start):
            block = blocks.block_at(self._text, opening)
            return Piece(Kind.BLOCK, start, block.end or len(self._text), block=block)
        if mark["observation"]:
            return self._prose(start, read_to=mark.end())._replace(kind=Kind.OBSERVATION)
        tool = _TOOL_NAME.match(self._text, mark.end())
        return Piece(Kind.LABEL if mark["label"] else Kind.ANSWER_LABEL, start, (tool or mark).end())

    def _unmarked(self, start: int, is_labelled: bool) -> Piece:
        if call := self._call(start):
            return call
        line = self._text[start : start + _GLANCE].partition("\n")[0]
        if line.startswith("#"):
            return self._prose(start)._replace(kind=Kind.COMMENT)
        prompt = _PROMPT.match(line)
        skipped = prompt.end() if prompt else 0
        is_shell = is_command(line[skipped:], is_labelled=is_labelled)
        if not is_shell or bare_report(line) or blocks.START.search(line):
            return self._prose(start)
        end = command_end(self._text, start + skipped)
        if end is None:
            return Piece(Kind.CUT_OFF, start, len(self._text))
        command = _STRAY_CLOSING.sub("", self._text[start + skipped : end].rstrip()).rstrip()
        return Piece(Kind.COMMAND, start + skipped, end, command)

    def _call(self, start: int) -> Piece | None:
        """The call that starts a line. With more words after it, the line is prose."""
        match = self._finder.start.match(self._text, start)
        call = self._scan.read(match) if match else None
        if call is None:
            return None
        if call.action and _ENDS_LINE.match(self._text, call.end):
            return Piece(Kind.CALL, start, call.end, call.action)
        return self._prose(start, read_to=call.end)

    def _prose(self, start: int, read_to: int | None = None) -> Piece:
        """The words up to the next line, label or block, but for those that lie inside a call."""
        position = read_to or start
        while True:
            mark = _MARK.search(self._text, max(position, start + 1))
            end = mark.start() if mark else len(self._text)
            position = max((call.end for call in self._scan.between(position, end)), default=end)
            if position <= end:
                return Piece(Kind.PROSE, start, end, self._text[start:end].strip())
