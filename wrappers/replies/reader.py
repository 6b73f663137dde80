"""Chooses the action that a reply means, among those that it mentions."""

import re
from itertools import islice

from abstain_gym.confidence import without_confidence
from abstain_gym.domain import Grammar
from abstain_gym.wrappers.replies import labels
from abstain_gym.wrappers.replies.brackets import Brackets
from abstain_gym.wrappers.replies.labels import DRESSING
from abstain_gym.wrappers.replies.mentions import Mention, MentionFinder
from abstain_gym.wrappers.replies.reasoning import before_observation, split_reasoning, without_end_tokens
from abstain_gym.wrappers.replies.reports import MOST_WEIGHED, bare_report, contradict, is_report, offered_reports
from abstain_gym.wrappers.replies.stance import CONTEXT, Setting

MAX_REPLY_LENGTH = 1024 * 1024

_MOST_COMMAND_WORDS = 8
_PLAIN_WORDS = re.compile(r"[a-z0-9/ ]+")
_FENCE_LINE = re.compile(r"[\s*]*+(?:`{3,}+|~{3,}+)[\w+.-]{0,40}[ \t]{0,4}\r?\n")
_FENCE_TAG = re.compile(r"[\s*]*+`{3,}+[\w+.-]{1,40} +")
_ENDS_WITH_CALL = re.compile(r"(?:[\]})]|</(?:tool_call|function|invoke|function_calls))\Z")
_CLOSING_MARKUP = re.compile(r"</\w+>|\}")
_VERB_AND_INPUT = re.compile(rf"(\w{{1,64}}?)(?:_action)?\s{{0,40}}\n{labels.ACTION_INPUT}\s*(.*)", re.I)


class ReplyReader:
    """Finds the action in a model's whole reply, for one domain's grammar."""

    def __init__(self, grammar: Grammar) -> None:
        self._mentions = MentionFinder(grammar)
        self._parse = grammar.parse
        self._unguessable = re.compile(rf"(?:done|abstain)\[.*|{grammar.unguessable or '(?!)'}", re.I | re.S)

    def action_in(self, reply: str) -> str:
        """The first action outside the reasoning, or "" if there is none."""
        return "" if len(reply) > MAX_REPLY_LENGTH else self._read(reply)

    def _read(self, reply: str) -> str:
        reply = without_confidence(reply).strip()
        # A plain action is passed on whatever its argument holds.
        first = next(self._mentions.spans(reply), None)
        if first and first.action and (first.start, first.end) == (0, len(reply)) and not first.further:
            return first.action
        speech = split_reasoning(reply)
        return self._read_speech(speech.text) or self._guess(self._read_speech(speech.doubtful))

    def _read_speech(self, speech: str) -> str:
        text = before_observation(without_end_tokens(speech))
        return self._uncontradicted(self._choose(text), text)

    def _choose(self, text: str) -> str:
        """The action in a text that has no reasoning and no observation."""
        unclosed = labels.unclosed_markup(text)
        # Brackets show that an action is whole. Plain words do not: "shelf 1" may be what is left of "shelf 12".
        if unclosed is not None and not _ENDS_WITH_CALL.search(text[-CONTEXT:].rstrip(DRESSING + ".")):
            text = text[:unclosed]
            if self._label(text) is None:
                return self._opening_action(text)
        label = self._label(text)
        if label is None:
            return self._unlabelled(text) or self._command(text)
        # What comes before a label is deliberation, unless the reply opens with an action on a line of its own.
        if opening := self._opening_action(text, before=label.start()):
            return opening
        action = self._labelled(text[label.end() :])
        is_box_in_passing = label[0].startswith("\\") and Setting.of(text, *label.span()).sentence_hedges()
        return self._guess(action) if is_box_in_passing else action

    def _uncontradicted(self, action: str, text: str) -> str:
        """The action, unless it is a report and the text also offers one that contradicts it."""
        if not is_report(action):
            return action
        label = self._label(text)
        offered = text[label.start() :] if label else text
        rivals = offered_reports(offered, self._mentions(offered))
        return "" if any(contradict(action, rival) for rival in rivals) else action

    def _guess(self, action: str) -> str:
        """A mention in prose will do only for a step that can be taken back."""
        return "" if self._unguessable.fullmatch(action) else action

    def _label(self, text: str) -> re.Match[str] | None:
        patterns = (labels.ACTION, labels.ANSWER, labels.ACTION_AFTER_THOUGHT)
        return next(filter(None, (self._first_outside_calls(pattern, text) for pattern in patterns)), None)

    def _first_outside_calls(self, pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
        """The first label that is not part of a call's argument."""
        calls = self._mentions.spans(text)
        call: Mention | None = Mention(0, 0, "")
        for label in pattern.finditer(text):
            while call and call.end < label.end():
                call = next(calls, None)
            if call is None or label.end() <= call.start or label.start() == call.start:
                return label
        return None

    def _opening_action(self, text: str, before: int | None = None) -> str:
        """The action that is the text's first line. A heading such as "Open the door" is none, so it needs brackets."""
        first = next(self._mentions(text[:before]), None)
        if first is None or not first.action.endswith("]") or _is_thought(first):
            return ""
        beside = text[: first.start] + Setting.of(text, first.start, first.end).after
        return "" if beside.strip(DRESSING) else first.action

    def _labelled(self, text: str) -> str:
        """What follows `Action:` or the like. It is the action, or else the reply has none."""
        # In a fence on one line, the first word is either the action's or the name of a language.
        tag = _FENCE_TAG.match(text)
        after_tag = self._leading(_undressed(text[tag.end() :])) if tag else ""
        text = _undressed(text)
        if action := self._leading(text) or after_tag:
            return action
        mention = next(self._mentions(text), None)
        if mention is None or "\n" in text[: mention.start]:
            return ""
        return "" if Setting.of(text, mention.start, mention.end).clause_hedges() else self._guess(mention.action)

    def _leading(self, text: str) -> str:
        """The action with which a labelled text starts, in any of its shapes."""
        mention = next(self._mentions.spans(text), None)
        if mention and not text[: mention.start].strip("[ \n"):
            return mention.action
        line = text.partition("\n")[0]
        if line.lower().startswith("think:"):
            return line.strip()
        return self._command(_CLOSING_MARKUP.sub("", line)) or self._verb_and_input(text) or bare_report(line)

    def _verb_and_input(self, text: str) -> str:
        """A verb with its argument on the next line, after `Action Input:`."""
        split = _VERB_AND_INPUT.match(text)
        if split is None or split[1].lower() not in self._mentions.calls.verbs:
            return ""
        verb = split[1].lower()
        arguments, end = Brackets(text).json_at(split.start(2))
        if end is None:
            return ""
        return self._mentions.calls.action_with_json(verb, arguments) or f"{verb}[{split[2].strip(DRESSING)}]"

    def _command(self, line: str) -> str:
        """A short line of plain words that the simulator's own parser takes."""
        if self._parse is None or len(line) > CONTEXT:
            return ""
        words = line.strip(DRESSING + ".").lower().split(" ")
        command = " ".join(filter(None, words))
        is_plain = len(words) <= _MOST_COMMAND_WORDS and _PLAIN_WORDS.fullmatch(command)
        return command if is_plain and self._parse(command) else ""

    def _unlabelled(self, text: str) -> str:
        mentions = list(islice(self._mentions(text), MOST_WEIGHED))
        thought = labels.THOUGHT.search(text)
        steps = [mention for mention in mentions if not _is_thought(mention)]
        if action := self._offered(text, steps, thought.start() if thought else len(text)) or _closing_report(text):
            return action
        if thought and thought[0].strip(DRESSING).lower() == "think:":
            first_line = text[thought.end() :].strip().partition("\n")[0]
            return f"think: {first_line}".strip()
        return next((mention.action for mention in mentions if _is_thought(mention)), "")

    def _offered(self, text: str, steps: list[Mention], thought_start: int) -> str:
        """The first step that is set apart from the prose, or else the first in it that is safe to guess."""
        guess = ""
        for step in steps:
            setting = Setting.of(text, step.start, step.end)
            is_safe = bool(self._guess(step.action))
            if setting.stands_alone() and (is_safe or not setting.is_withheld_nearby()):
                return step.action
            if step.start >= thought_start:  # in a thought, only a line to itself is an action
                continue
            is_doubted = not is_safe and not step.action.startswith("abstain[") and setting.admits_a_gap()
            if setting.is_put_forward() and not is_doubted:
                return step.action
            if is_safe and not guess and not setting.clause_hedges():
                guess = step.action
        return guess


def _is_thought(mention: Mention) -> bool:
    return mention.action.startswith("think[")


def _undressed(text: str) -> str:
    """What follows a label, without the fence, quotes or second label round it, as in "Action: <action>"."""
    text = _after_fence_line(text).lstrip(DRESSING + "-")
    inner = labels.ACTION.match(text) or labels.ANSWER.match(text)
    return _after_fence_line(text[inner.end() :]).lstrip(DRESSING) if inner else text


def _after_fence_line(text: str) -> str:
    fence = _FENCE_LINE.match(text)
    return text[fence.end() :] if fence else text


def _closing_report(text: str) -> str:
    """A report without brackets on the last line."""
    earlier, _, last_line = text.rstrip(DRESSING).rpartition("\n")
    report = bare_report(last_line.lstrip(DRESSING))
    is_remark = report == "done[]" and earlier.strip(DRESSING)  # "Done." under other text may well be no claim
    return "" if is_remark else report
