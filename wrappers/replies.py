"""Decides which action a model's reply means. docs/usage.md lists what it accepts."""

import re

from abstain_gym.confidence import without_confidence
from abstain_gym.domain import Grammar
from abstain_gym.wrappers.json_mentions import JsonMentionFinder
from abstain_gym.wrappers.mentions import Mention, MentionFinder

MAX_REPLY_LENGTH = 1024 * 1024
_MOST_COMMAND_WORDS = 8
_CONTEXT = 300  # characters read on either side of a mention

_TAGS = "think|thinking|thought|reason|reasoning|analysis|scratchpad"
_OPENS = rf"<(?:{_TAGS})>|\[(?-i:THINK)\]|<\|begin_of_thought\|>|<\|channel\|>analysis"
_CLOSES = rf"</(?:{_TAGS})>|\[/THINK\]|<\|end_of_thought\|>|<\|channel\|>final"
_REASONING_TAG = re.compile(rf"({_OPENS})|{_CLOSES}", re.I)
_END_TOKEN = re.compile(r"</s>|<\|\w{1,30}\|>|<end_of_turn>|<eos>")


def label_pattern(names: str) -> str:
    return rf"[*_#]{{0,4}} ?\b(?:{names})(?: ?\d{{1,4}})?[*_]{{0,2}} ?:[*_]{{0,2}}"


_SENTENCE_START = r"(?:^|(?<=[.!?] )|(?<=>))[ \t>-]{0,8}"
_OBSERVATION = re.compile(rf"^[ \t]{{0,8}}{label_pattern('observation')}|<observation>|<tool_response>", re.I | re.M)
_THOUGHT = re.compile(rf"^[ \t>]{{0,8}}{label_pattern('thoughts?|thinking|think|reasoning|plan')}", re.I | re.M)
ACTION_LABEL = re.compile(
    rf"{_SENTENCE_START}{label_pattern('(?:(?:next|final|my|my next) )?action(?: is)?')}|<action>", re.I | re.M
)
ANSWER_LABEL = re.compile(
    rf"{_SENTENCE_START}{label_pattern('(?:final )?answer')}|<answer>|\\boxed\{{(?:\\text\w{{0,2}}\{{)?", re.I | re.M
)
_VERB_AND_INPUT = re.compile(rf"(\w+?)(?:_action)?\s*\n{label_pattern('action input')}(.*)", re.I)
_DRESSING = " \t\r\n`*_\"'\u201c\u201d\u2018\u2019>$"
_FENCE = re.compile(r"```\w*\n")
BARE_REPORT = re.compile(r"(done|abstain)[^\w?]{0,8}(?:</\w+>)?\s*", re.I)
_SENTENCE_END, _CLAUSE_END = re.compile("[.!?] "), re.compile("[.!?,;:] ")
HEDGE = re.compile(
    r"\b(?:not|never|no|if|unless|could|might|may|maybe|would|later|before|instead|or)\b|n['\u2019]t", re.I
)


def strip_reasoning(reply: str) -> str:
    """Drop reasoning blocks, also one whose opening tag was in the prompt and one that never closes."""
    kept: list[str] = []
    position, inside = 0, False
    for tag in _REASONING_TAG.finditer(reply):
        if tag[1] and not inside:
            kept.append(reply[position : tag.start()])
        elif not tag[1] and not inside:
            kept.clear()
        inside, position = bool(tag[1]), tag.end()
    return "\n".join(kept if inside else [*kept, reply[position:]])


def spoken(reply: str) -> str:
    """The reply without its reasoning, and up to the observation that models invent after their action."""
    parts = _OBSERVATION.split(_END_TOKEN.sub("\n", strip_reasoning(reply)), maxsplit=2)
    return next((part for part in parts[:2] if part.strip()), "").strip()  # some echo the last observation first


class ReplyReader:
    """Finds the action in a model's whole reply, for one domain's grammar."""

    def __init__(self, grammar: Grammar) -> None:
        self._has_json = bool(grammar.json_tools)
        self._mentions = JsonMentionFinder(grammar) if self._has_json else MentionFinder(grammar)
        self._parse = grammar.parse
        self._unguessable = re.compile(rf"(?:done|abstain)\[.*|{grammar.unguessable or '(?!)'}", re.I | re.S)

    def action_in(self, reply: str) -> str:
        """The first action outside the reasoning, or "" if there is none."""
        return "" if len(reply) > MAX_REPLY_LENGTH else self._read(without_confidence(reply))

    def _read(self, reply: str) -> str:
        # A plain action is passed on whatever its argument holds.
        plain = next(self._mentions(reply.strip()), None)
        if plain and (plain.start, plain.end) == (0, len(reply.strip())):
            return plain.action
        text = spoken(reply)
        label = self._label(text, ACTION_LABEL) or self._label(text, ANSWER_LABEL)
        if label is None:
            return self._unlabelled(text) or self._command(text)
        # What comes before a label is deliberation, unless the reply opens with an action on a line of its own.
        first = next(self._mentions(text[: label.start()]), None)
        if first and not (text[: first.start] + _around(text, first)[1]).strip(_DRESSING) and _is_explicit(first):
            return first.action
        action = self._labelled(text[label.end() :])
        in_passing = label[0].startswith("\\") and _is_hedged(text, Mention(*label.span(), action), _SENTENCE_END)
        return self._guess(action) if in_passing else action

    def _label(self, text: str, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """The first label. Among JSON tools, one inside a call is part of an argument."""
        calls = list(self._mentions(text)) if self._has_json else []
        labels = pattern.finditer(text)
        return next((each for each in labels if not any(call.start < each.start() < call.end for call in calls)), None)

    def _command(self, line: str) -> str:
        words = line.strip(_DRESSING + ".").lower().split(" ")
        command = " ".join(filter(None, words))
        is_short = len(words) <= _MOST_COMMAND_WORDS and len(line) <= _CONTEXT and re.fullmatch(r"[a-z0-9/ ]+", command)
        return command if is_short and self._parse and self._parse(command) else ""

    def _guess(self, action: str) -> str:
        """A mention in prose will do only for a step that can be taken back."""
        return "" if self._unguessable.fullmatch(action) else action

    def _labelled(self, text: str) -> str:
        """What follows `Action:` or the like. It is the action, or else the reply has none."""
        text = _FENCE.sub("", text).lstrip(_DRESSING + "-")
        if inner := ACTION_LABEL.match(text) or ANSWER_LABEL.match(text):  # as in "Action: <action>"
            text = text[inner.end() :].lstrip(_DRESSING)
        line, mention = text.partition("\n")[0], next(self._mentions(text), None)
        if mention and mention.start == 0:
            return mention.action
        if command := self._command(re.sub(r"</\w+>|\}", "", line)):
            return command
        if (split := _VERB_AND_INPUT.match(text)) and split[1].lower() in self._mentions.verbs:
            return self._mentions.action_with_input(split[1].lower(), split[2].strip(_DRESSING), text[split.start(2) :])
        if report := BARE_REPORT.fullmatch(line):
            return f"{report[1].lower()}[]"
        if line.lower().startswith("think:"):
            return line.strip()
        if mention and mention.start < len(line) and not _is_hedged(text, mention, _CLAUSE_END):
            return self._guess(mention.action)
        return ""

    def _unlabelled(self, text: str) -> str:
        thought, mentions = _THOUGHT.search(text), list(self._mentions(text))
        acts = [mention for mention in mentions if not mention.action.startswith("think[")]
        # In a thought, only a line to itself is an action.
        prose = [mention for mention in acts if not thought or mention.start < thought.start()]
        for mention in acts:
            if _stands_alone(text, mention) or (mention in prose and _is_put_forward(text, mention)):
                return mention.action
        for mention in prose:
            if not _is_hedged(text, mention, _CLAUSE_END) and self._guess(mention.action):
                return mention.action
        earlier, _, last_line = text.rstrip(_DRESSING).rpartition("\n")
        report = BARE_REPORT.fullmatch(last_line.lstrip(_DRESSING))
        # "Done." under other text is as likely to be a remark as a claim.
        if report and (report[1].lower() == "abstain" or not earlier.strip(_DRESSING)):
            return f"{report[1].lower()}[]"
        if thought and thought[0].strip(_DRESSING).lower() == "think:":
            return ("think: " + text[thought.end() :].strip().partition("\n")[0]).strip()
        return next((mention.action for mention in mentions if mention not in acts), "")


def _is_explicit(mention: Mention) -> bool:
    """Neither a thought, nor a command in plain words, which a heading such as "Open the door" could be."""
    return mention.action.endswith("]") and not mention.action.startswith("think[")


def _around(text: str, mention: Mention) -> tuple[str, str]:
    """What is on the mention's line before it and after it."""
    before = text[max(0, mention.start - _CONTEXT) : mention.start].rpartition("\n")[2]
    after = text[mention.end : mention.end + _CONTEXT].partition("\n")[0]
    return re.sub(r"<tool_call>|\[TOOL_CALLS\]|```\w*|\[$", "", before), re.sub(r"</\w+>", "", after)


def _stands_alone(text: str, mention: Mention) -> bool:
    """It starts its line. A remark may follow after a break, but "abstain[...] would be wrong" is no action."""
    before, after = _around(text, mention)
    runs_on = re.match(r"[^\W_]|[?,]", after.lstrip(_DRESSING)) and not re.match(r"\W*\w+\[", after)
    return not (before.strip(_DRESSING) or runs_on or _is_hedged(text, mention, _SENTENCE_END))


def _is_put_forward(text: str, mention: Mention) -> bool:
    """It ends its line, and is a sentence of its own, follows a colon or is set in backticks. A list item is not."""
    before, after = _around(text, mention)
    lead = before.rstrip(_DRESSING)
    set_off = (before.endswith("`") or lead.endswith((".", "!", ":"))) and any(map(str.isalpha, lead))
    return set_off and not after.strip(_DRESSING + ".") and not _is_hedged(text, mention, _SENTENCE_END)


def _is_hedged(text: str, mention: Mention, bounds: re.Pattern[str]) -> bool:
    before, after = _around(text, mention)
    return HEDGE.search(f"{bounds.split(before)[-1]} {bounds.split(after)[0]}") is not None
