"""Chooses the shell text, report or tool call that a reply means, among its pieces."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from abstain_gym.confidence import without_confidence
from abstain_gym.wrappers.replies.labels import DRESSING
from abstain_gym.wrappers.replies.reader import ReplyReader
from abstain_gym.wrappers.replies.reasoning import strip_reasoning, without_end_tokens
from abstain_gym.wrappers.replies.reports import bare_report, is_report
from abstain_gym.wrappers.replies.shell.blocks import Block
from abstain_gym.wrappers.replies.shell.literals import hidden, revealed
from abstain_gym.wrappers.replies.shell.pieces import Cutter, Kind, Piece
from abstain_gym.wrappers.replies.shell.prose import is_command
from abstain_gym.wrappers.replies.shell.syntax import without_prompts
from abstain_gym.wrappers.replies.stance import CONTEXT, hedges, takes_back, withholds

_COMMENTS = re.compile(r"(?:#[^\n]*+\n\s*+)*+")
_INLINE_CODE = re.compile(r"[*_]{0,2}(`{1,2})([^`]+)\1")
_CLOSING_CODE = re.compile(r"(?:^|: )`([^`]+)`\.?$")
_FORBIDS = re.compile(
    r"(?:\bnot|\bnever|n['\u2019]t) (?:to )?(?:run|use|execute)"
    r"(?: this| that| it| the following)?(?: command| yet)?:?$",
    re.I,
)
_RECOUNTS = re.compile(r"\bI (?:have |already )?(?:ran|tried|used|executed)(?: this| these| the following)?:$", re.I)
_ANNOUNCES = re.compile(r"\b(?:will|let|next|first|now|run|running|try|check|start|list|command)\b|['\u2019]ll", re.I)


class _Candidate(NamedTuple):
    """A piece of a reply that may be its action."""

    action: str
    """Empty if the reply was cut off inside it."""
    intro: str
    """The prose just before it."""


class ShellReplyReader(ReplyReader):
    """Finds the action in a reply where any text may be a shell command, and passes that on untouched."""

    def _read(self, reply: str) -> str:
        if plain := self._whole_call(without_confidence(reply)):
            return plain
        text = without_end_tokens(strip_reasoning(without_confidence(hidden(reply)))).strip()
        pieces = list(Cutter(text, self._mentions).pieces())
        if not pieces:
            return ""
        said = text[pieces[0].start : pieces[-1].end]
        action = self._labelled_piece(pieces, text)
        if action is None:
            action = _first_meant(list(self._candidates(pieces, text)))
        if action is None:  # what is left is the usual search, for a report or a tool call among prose
            action = self._choose(said)
        return revealed(self._uncontradicted(action, said))

    def _whole_call(self, text: str) -> str:
        """The report or tool call that is all of the text, but for comments above it."""
        text = _COMMENTS.sub("", text.strip(), count=1)
        mention = next(self._mentions.spans(text), None)
        if mention and mention.start == 0 and not text[mention.end :].strip(". "):
            return "" if mention.further else mention.action
        return bare_report(text)

    def _labelled_piece(self, pieces: list[Piece], text: str) -> str | None:
        """The action after the first label. None if there is no label, or if the reply opens with shell text."""
        pieces = [piece for piece in pieces if piece.kind is not Kind.COMMENT]
        kinds = [piece.kind for piece in pieces]
        label = next((kind for kind in (Kind.LABEL, Kind.ANSWER_LABEL) if kind in kinds), None)
        if label is None or _is_shell_text(pieces[0]):
            return None
        following = [piece for piece in pieces[kinds.index(label) :] if piece.kind is not label]
        if not following:
            return ""
        piece = following[0]
        if piece.block:
            return self._in_block(piece.block, is_labelled=True)
        if piece.kind is not Kind.PROSE:
            return piece.text
        if code := _INLINE_CODE.match(text, piece.start):
            return self._in_block(Block("", code[2].strip(), code.end()), is_labelled=True)
        if action := self._labelled("\n".join(each.text for each in following[:2] if each.kind is Kind.PROSE)):
            return action
        # The label leads to words, such as "List the files.", so only a block can hold what they describe.
        block = next((each.block for each in following if each.block), None)
        return block.script() if block and block.end else ""

    def _in_block(self, block: Block, *, is_labelled: bool = False) -> str:
        call = self._whole_call(block.body)
        if block.end is None:
            return call if block.body.endswith(("]", "}")) else ""
        if call:
            return call
        first = next(self._mentions(block.body), None)
        if first and first.start == 0:  # a call with more after it
            return self._choose(block.body)
        return block.script(is_labelled=is_labelled)

    def _candidates(self, pieces: list[Piece], text: str) -> Iterator[_Candidate]:
        # Where the model has fenced some shell text, what stands outside the fences is talk about it.
        has_blocks = any(piece.block and piece.block.body for piece in pieces)
        intro = ""
        for piece in _with_scripts_joined(pieces, text):
            action = ""
            if piece.block:
                action = self._in_block(piece.block)
                is_quoted_name = not piece.block.language and _is_only_named(action, intro)
                action = "" if is_quoted_name else action
            elif piece.kind is Kind.CALL:
                action = piece.text
            elif piece.kind is Kind.COMMAND and not has_blocks:
                action = "" if _is_only_named(piece.text, intro) else piece.text
            elif piece.kind is Kind.PROSE and piece is pieces[-1]:
                action = self._closing_code(piece.text)
            # Bare words that prose leads into and then takes back are part of a thought.
            if intro and not piece.block and takes_back(text[piece.end : piece.end + CONTEXT]):
                action = ""
            is_cut_off = piece.kind is Kind.CUT_OFF or (piece.block and piece.block.body and not piece.block.end)
            if is_cut_off or (action and not action.startswith("think[")):
                yield _Candidate(action, intro)
            intro = piece.text[-CONTEXT:] if piece.kind is Kind.PROSE else ""

    def _closing_code(self, line: str) -> str:
        """The command in backticks with which a reply ends, by itself or after a colon."""
        code = _CLOSING_CODE.search(line)
        if code is None:
            return ""
        lead, command = line[: code.start(1) - 1].rstrip(), without_prompts(code[1])
        is_offered = not hedges(lead) and not _is_only_named(command, lead)
        return command if is_offered and is_command(command) and not self._whole_call(command) else ""


def _is_shell_text(piece: Piece) -> bool:
    return piece.kind is Kind.COMMAND or bool(piece.block and piece.block.script())


def _is_only_named(action: str, intro: str) -> bool:
    """Whether a lone word or path is a thing that the prose names, as in "It is saved here: /work/a.csv"."""
    first_line = action.partition("\n")[0]
    if not intro or " " in first_line or action.endswith("]"):
        return False
    is_introduced = intro.rstrip(DRESSING).endswith(":") or first_line.startswith("/")
    return is_introduced and not _ANNOUNCES.search(intro)


def _with_scripts_joined(pieces: list[Piece], text: str) -> Iterator[Piece]:
    """The pieces, with each run of commands and comments as one command. A run that is cut off is lost whole."""
    start: int | None = None
    script: Piece | None = None
    for piece in pieces:
        has_prompt = text.endswith(("$ ", "> "), 0, piece.start)
        if piece.kind in (Kind.COMMAND, Kind.COMMENT) and not has_prompt:
            start = piece.start if start is None else start
            if piece.kind is Kind.COMMAND:
                script = Piece(Kind.COMMAND, start, piece.start + len(piece.text))
            continue
        if script and piece.kind is not Kind.CUT_OFF:
            yield script._replace(text=text[script.start : script.end])
        start = script = None
        yield piece
    if script:
        yield script._replace(text=text[script.start : script.end])


def _first_meant(candidates: list[_Candidate]) -> str | None:
    """The first candidate that the model means to be played at once. None if there are no candidates."""
    last_command = max((place for place, each in enumerate(candidates) if not is_report(each.action)), default=-1)
    for place, (action, intro) in enumerate(candidates):
        introduces = intro.rstrip(DRESSING).endswith(":")
        if is_report(action):
            # A report that is announced or hedged, with a command still to come, is one that the model has in mind.
            is_planned = place < last_command and (introduces or hedges(intro))
            is_held_back = is_planned or (introduces and withholds(intro))
        else:
            is_held_back = bool(_FORBIDS.search(intro) or _RECOUNTS.search(intro))
        if not is_held_back:
            return action
    return "" if candidates else None
