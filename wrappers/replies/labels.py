"""The labels and markup with which a reply introduces its parts, such as `Thought:`, `Action:` and `<answer>`."""

import re

DRESSING = " \t\r\n`*_\"'\u201c\u201d\u2018\u2019>$"
"""The characters that may surround an action without being part of it."""


def label_pattern(names: str) -> str:
    """A pattern for one of the names as a label, with any number or Markdown: `Action 3:`, `**Action**:`."""
    return rf"[*_#]{{0,4}} ?\b(?:{names})(?: ?\d{{1,4}})?[*_]{{0,2}} ?[:\uff1a][*_]{{0,2}}"


# The first test is implied by the others. It spares trying them at every letter.
_SENTENCE_START = r"(?<![\w,])(?:^|(?<=[.!?] )|(?<=[.!?][\"')] )|(?<=[>\u3002])|(?<=[.!?])(?=(?-i:A)))[ \t>-]{0,8}"
_ACTION_NAMES = "(?:(?:next|final|my|my next) )?action(?: is)?|act"
_THOUGHT_NAMES = "thoughts?|thinking|think|reasoning|plan"

ACTION = re.compile(rf"{_SENTENCE_START}{label_pattern(_ACTION_NAMES)}|<act(?:ion)?>", re.I | re.M)
ANSWER = re.compile(
    rf"{_SENTENCE_START}{label_pattern('(?:final )?answer')}|<answer>|\\boxed\{{(?:\\text\w{{0,2}}\{{)?", re.I | re.M
)
ACTION_AFTER_THOUGHT = re.compile(
    rf"^[ \t>]{{0,8}}{label_pattern(_THOUGHT_NAMES)}[^\n]*?(?<!previous)(?<!last) (?-i:Act(?:ion)?|ACT(?:ION)?):",
    re.I | re.M,
)
"""A thought that runs into its action's label with no full stop between them."""
ACTION_INPUT = label_pattern("action input")
THOUGHT = re.compile(rf"^[ \t>]{{0,8}}{label_pattern(_THOUGHT_NAMES)}", re.I | re.M)
OBSERVATION = re.compile(
    rf"^[ \t]{{0,8}}(?:(?:human|user): )?{label_pattern('observation|obs')}"
    r"|<(?:observation|tool_response|information)>",
    re.I | re.M,
)

_MARKUP = re.compile(r"(?P<opens><(?:act|action|answer)>|\\boxed\{)|(?P<fence>`{3,})|</\w{1,20}>|\}", re.I)


def unclosed_markup(text: str) -> int | None:
    """Where an action's tag, box or code fence opens that the text ends inside of, if it does."""
    tag: int | None = None
    fence: int | None = None
    for mark in _MARKUP.finditer(text):
        if mark["fence"]:
            fence = mark.start() if fence is None else None
        else:
            tag = mark.start() if mark["opens"] else None
    if fence is not None and not text[fence:].strip(DRESSING):  # a last fence by itself closes one in the prompt
        fence = None
    return min((place for place in (tag, fence) if place is not None), default=None)
