"""Drops what a model did not say to the environment: its reasoning, end tokens and invented observations."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from abstain_gym.wrappers.replies import labels

# A family of models may add a prefix or a suffix of its own, as in `<seed:think>` or `<think_fast>`.
_NAME = (
    r"(?:[a-z]{1,20}[:_-]){0,2}(?:think|(?:ant)?thinking|thoughts?|reasoning|reflect(?:ion)?|monologue|scratch_?pad)"
    r"(?:[_-][a-z0-9]{1,40}){0,4}|reason|rationale|analysis|plan|planning|cot"
)
_ATTRIBUTES = r"""(?: [\w-]{1,20}=(?:"[^"<>\n]{0,80}"|'[^'<>\n]{0,80}'|\w{1,20})){0,4}"""
_NAMED_TAGS = (
    rf"[<\u25c1][|\uff5c]?/?(?:{_NAME}){_ATTRIBUTES} ?[|\uff5c]?[>\u25b7]"
    r"|(?-i:\[/?(?:THINK|THINKING|THOUGHT|REASONING)\])"
)
_BEGINS_OR_ENDS = re.compile(r"(?:(?:begin|start)|(?P<ends>end))_(?:of_)?")
# Marks whose opening and closing forms share no name.
_OTHER_OPENINGS = r"<\|channel\|?>(?:analysis|thought)|<\|inner_prefix\|>|<unused94>|\AHere are my reasoning steps:"
_OTHER_CLOSINGS = (
    r"<\|channel\|>(?:final|commentary)|<channel\|>|<\|inner_suffix\|>|<unused95>|<\|content\|>"
    r"|\[BEGIN FINAL RESPONSE\]|assistantfinal"
)
_FIRST_CHARACTER = r"(?=[<\u25c1\[aH])"  # spares trying every mark at every place
_TAG = re.compile(
    rf"{_FIRST_CHARACTER}(?:(?P<named>{_NAMED_TAGS})|(?P<opening>{_OTHER_OPENINGS})|{_OTHER_CLOSINGS})", re.I
)
_FENCED = re.compile(r"^```(?:think(?:ing)?|thoughts?|reasoning)[ \r]*+\n.*?(?:^```[ \r]*+$|\Z)", re.I | re.M | re.S)
_TAG_NAME = re.compile(r"[\w:-]+")
_END_TOKEN = re.compile(
    r"</s>|<[|\uff5c][\w\u2581]{1,30}[|\uff5c]>|<end_of_turn>|<turn\|>|<eos>|\[END FINAL RESPONSE\]"
)


class _Tag(NamedTuple):
    """A mark that opens or closes reasoning. The two marks of a pair have the same name."""

    start: int
    end: int
    name: str
    closes: bool


class Speech(NamedTuple):
    """What is left of a reply without its reasoning."""

    text: str
    doubtful: str
    """What stood between a block's closing tag and a repeat of that tag. It may be speech or more reasoning."""


def split_reasoning(reply: str) -> Speech:
    """Drop reasoning blocks, also one whose opening tag was in the prompt and one that never closes."""
    reply = _FENCED.sub("", reply)
    tags = list(_tags(reply))
    last_closing = {tag.name: tag.start for tag in tags if tag.closes}
    remaining = iter(tags)
    kept: list[str] = []
    closed: set[str] = set()
    doubtful = ""
    position = 0
    for tag in remaining:
        kept.append(reply[position : tag.start])
        if tag.closes:
            # A closing tag with no opening one: all before it was reasoning, unless it only repeats an earlier one.
            before = "\n".join(kept)
            if before.strip():
                doubtful = before if tag.name in closed else ""
            kept.clear()
            closing: _Tag | None = tag
        else:
            closing = _closing_tag(tag, remaining, has_its_own=last_closing.get(tag.name, -1) > tag.start)
        if closing is None:
            return Speech("\n".join(kept), doubtful)
        closed.add(closing.name)
        position = closing.end
    text = "\n".join([*kept, reply[position:]])
    if doubtful and not without_end_tokens(text).strip():
        return Speech(doubtful, "")
    return Speech(text, doubtful)


def strip_reasoning(reply: str) -> str:
    """The reply without its reasoning."""
    return split_reasoning(reply).text


def without_end_tokens(text: str) -> str:
    """The text with a line break in the place of each special token, such as `</s>`."""
    return _END_TOKEN.sub("\n", text)


def before_observation(text: str) -> str:
    """The text up to the observation that models invent after their action."""
    parts = labels.OBSERVATION.split(text, maxsplit=2)
    return next((part for part in parts[:2] if part.strip()), "").strip()  # some echo the last observation first


def spoken(reply: str) -> str:
    """The reply without its reasoning and end tokens, and up to any invented observation."""
    return before_observation(without_end_tokens(strip_reasoning(reply)))


def _tags(reply: str) -> Iterator[_Tag]:
    for match in _TAG.finditer(reply):
        start, end = match.span()
        if reply[start - 1 : start] == reply[end : end + 1] == "`" and not reply.startswith("``", end):
            continue  # the tag is being talked about
        if not match["named"]:
            yield _Tag(start, end, "", closes=not match["opening"])
            continue
        name = _TAG_NAME.findall(match[0].lower())[0]
        if edge := _BEGINS_OR_ENDS.match(name):
            yield _Tag(start, end, name[edge.end() :], closes=bool(edge["ends"]))
        else:
            yield _Tag(start, end, name, closes="/" in match[0][:3])


def _closing_tag(opening: _Tag, later: Iterator[_Tag], *, has_its_own: bool) -> _Tag | None:
    """Use up the tags to the end of a block. One that lacks its own closing tag may end with another's."""
    nested: set[str] = set()
    for tag in later:
        if not tag.closes:
            nested.add(tag.name)
        elif tag.name == opening.name or not (has_its_own or tag.name in nested):
            return tag
    return None
