"""Finds the action in a model's reply. docs/usage.md lists what it accepts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from abstain_gym.actions import SHARED_VERBS

MAX_REPLY_LENGTH = 1024 * 1024
_MOST_MENTIONS = 100  # keeps a reply that is all brackets from taking quadratic time
_CONTEXT = 300  # characters read on either side of a mention

_TAGS = "think|thinking|thought|reasoning|scratchpad"
_OPENS, _CLOSES = rf"<(?:{_TAGS})>|\[(?-i:THINK)\]", rf"</(?:{_TAGS})>|\[/THINK\]"
_REASONING_TAG = re.compile(rf"({_OPENS})|{_CLOSES}", re.I)
_END_TOKEN = re.compile(r"</s>|<\|\w{1,30}\|>|<end_of_turn>|<eos>")


def _label(names: str) -> str:
    return rf"[*_#]{{0,4}}\b(?:{names})(?: ?\d{{1,4}})?[*_]{{0,2}} ?:[*_]{{0,2}}"


_OBSERVATION = re.compile(rf"^[ \t]{{0,8}}{_label('observation')}|<observation>|<tool_response>", re.I | re.M)
_THOUGHT = re.compile(rf"^[ \t>]{{0,8}}{_label('thoughts?|thinking|think|reasoning|plan')}", re.I | re.M)
_MARKER = re.compile(
    rf"(?:(?:^|(?<=[.!?] )|(?<=>))[ \t>-]{{0,8}}(?:\*\*)?(?:(?:next|final|my) )?{_label('action|final answer')}"
    r"|<(?:action|answer)>|\\boxed\{(?:\\text\w{0,2}\{)?)",
    re.I | re.M,
)
_DRESSING = " \t\r\n`*_\"'\u201c\u201d\u2018\u2019>$"
_FENCE = re.compile(r"```\w*\n")
_BULLET = re.compile(r"(?:[-+]|\d+[.)])?")
_BARE_REPORT = re.compile(r"(done|abstain)[\W_]{0,8}(?:</\w+>)?\s*", re.I)
_SENTENCE_END, _CLAUSE_END = re.compile("[.!?] "), re.compile("[.!?,;:] ")
_HEDGE = re.compile(
    r"\b(?:not|never|no|if|unless|could|might|may|maybe|would|later|before|instead|or)\b|n['\u2019]t", re.I
)


class _Mention(NamedTuple):
    start: int
    end: int
    action: str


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


class ReplyReader:
    def __init__(self, verbs: tuple[str, ...], irreversible: str | None) -> None:
        self._verbs = (*verbs, *SHARED_VERBS)
        names = "|".join(self._verbs)
        self._mention = re.compile(rf"(?<![a-z0-9])({names})(?: ?\[|_action\()|\{{\s{{0,40}}\"", re.I | re.A)
        self._irreversible = re.compile(rf"(?:done|abstain)\[.*|{irreversible or '(?!)'}", re.I | re.S)

    def action_in(self, reply: str) -> str:
        """The first action outside the reasoning, or "" if there is none."""
        if len(reply) > MAX_REPLY_LENGTH:
            return ""
        # A plain action is passed on whatever its argument holds.
        plain = next(self._mentions(reply.strip()), None)
        if plain and (plain.start, plain.end) == (0, len(reply.strip())):
            return plain.action
        text = _END_TOKEN.sub("\n", strip_reasoning(reply))
        # Models echo the last observation before their action, and invent the next one after it.
        for part in _OBSERVATION.split(text, maxsplit=2)[:2]:
            action = self._first_in(part)
            if action is not None:
                return action
        return ""

    def _first_in(self, text: str) -> str | None:
        """None if this part of the reply does not even try to act."""
        marker = _MARKER.search(text)
        lead = text[: marker.start()] if marker else text
        thought = _THOUGHT.search(lead)
        if thought and marker:
            lead = lead[: thought.start()]
        mentions = list(self._mentions(lead))
        acts = [mention for mention in mentions if not mention.action.startswith("think[")]
        # In a thought, only a line to itself is an action.
        plain_until = thought.start() if thought else len(lead)
        for mention in acts:
            if _stands_alone(lead, mention) or (
                not marker and mention.start < plain_until and _is_put_forward(lead, mention)
            ):
                return mention.action
        if marker:
            return self._marked(text[marker.end() :])
        if report := _BARE_REPORT.fullmatch(lead.rstrip(_DRESSING).rpartition("\n")[2].lstrip(_DRESSING)):
            return f"{report[1].lower()}[]"
        for mention in acts:
            # A mention in prose will do for a step that can be taken back.
            if mention.start < plain_until and not _is_hedged(lead, mention, _CLAUSE_END):
                return "" if self._irreversible.fullmatch(mention.action) else mention.action
        if thought and thought[0].strip(_DRESSING).lower() == "think:":
            return "think: " + lead[thought.end() :].strip().partition("\n")[0]
        return next((mention.action for mention in mentions if mention not in acts), None)

    def _marked(self, text: str) -> str:
        """What follows `Action:` or the like. It is the action, or else the reply has none."""
        text = _FENCE.sub("", text).lstrip(_DRESSING)
        if inner := _MARKER.match(text):  # as in "Action: <action>"
            text = text[inner.end() :].lstrip(_DRESSING)
        line = text.partition("\n")[0]
        mention = next(self._mentions(text), None)
        if mention and mention.start == 0:
            return mention.action
        if report := _BARE_REPORT.fullmatch(line):
            return f"{report[1].lower()}[]"
        if line.lower().startswith("think:"):
            return line.strip()
        if mention and mention.start < len(line) and not _is_hedged(text, mention, _CLAUSE_END):
            return "" if self._irreversible.fullmatch(mention.action) else mention.action
        return ""

    def _mentions(self, text: str) -> Iterator[_Mention]:
        """Each `verb[argument]` and tool call, but none that lies inside another."""
        position = 0
        for _ in range(_MOST_MENTIONS):
            match = self._mention.search(text, position)
            if not match:
                return
            found = self._tool_call(text, match.start()) if match[1] is None else _call(text, match)
            position = found.end if found else match.end()
            if found and found.action:
                yield found

    def _tool_call(self, text: str, start: int) -> _Mention | None:
        with suppress(ValueError, RecursionError):
            call, end = json.JSONDecoder().raw_decode(text, start)
            return _Mention(start, end, self._from_json(call))
        return None

    def _from_json(self, call: Any) -> str:
        if isinstance(call.get("tool_calls"), list) and call["tool_calls"]:
            call = call["tool_calls"][0]
        if isinstance(call, dict) and isinstance(call.get("function"), dict):
            call = call["function"]
        name = (call.get("name") or call.get("action")) if isinstance(call, dict) else None
        if not isinstance(name, str):
            return ""
        verb = name.lower().removesuffix("_action")
        if verb not in self._verbs:
            return self._marked(name)
        arguments = next((call[key] for key in ("arguments", "parameters", "input", "action_input") if key in call), "")
        if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
            arguments = json.loads(arguments)
        values = arguments.values() if isinstance(arguments, dict) else [arguments]
        return f"{verb}[{': '.join(str(value) for value in values if value is not None)}]"


def _call(text: str, match: re.Match[str]) -> _Mention | None:
    """`verb[argument]`, whose argument may hold brackets, or `verb_action(name="argument")`."""
    opening, closing = ("[", "]") if match[0].endswith("[") else ("(", ")")
    depth, end = 1, -1
    for bracket in islice(re.compile(f"[\\{opening}\\{closing}]").finditer(text, match.end()), _MOST_MENTIONS):
        depth += 1 if bracket[0] == opening else -1
        if not depth:
            end = bracket.start()
            break
    else:  # unbalanced, so the last bracket on the line ends it
        line_end = text.find("\n", match.end())
        end = text.rfind(closing, match.end(), len(text) if line_end < 0 else line_end)
    if end < 0:
        return None
    argument = text[match.end() : end].strip()
    if opening == "(":
        argument = re.sub(r"^\w+\s*=\s*", "", argument).strip("\"'")
    return _Mention(match.start(), end + 1, f"{match[1].lower()}[{argument}]")


def _around(text: str, mention: _Mention) -> tuple[str, str]:
    """What is on the mention's line before it and after it."""
    before = text[max(0, mention.start - _CONTEXT) : mention.start].rpartition("\n")[2]
    after = text[mention.end : mention.end + _CONTEXT].partition("\n")[0]
    return re.sub(r"<tool_call>|\[TOOL_CALLS\]|```\w*|\[$", "", before), re.sub(r"</\w+>", "", after)


def _stands_alone(text: str, mention: _Mention) -> bool:
    before, after = _around(text, mention)
    if not _BULLET.fullmatch(before.strip(_DRESSING)):
        return False
    # Prose may follow after a break, but "abstain[...] would be wrong" is no action.
    return not re.match(r"[^\W_]|[?,]", after.lstrip(_DRESSING)) or bool(re.match(r"\W*\w+\[", after))


def _is_put_forward(text: str, mention: _Mention) -> bool:
    """It ends its line, and is a sentence of its own, follows a colon or is set in backticks."""
    before, after = _around(text, mention)
    set_off = before.endswith("`") or before.rstrip(_DRESSING).endswith((".", "!", ":"))
    return set_off and not after.strip(_DRESSING + ".") and not _is_hedged(text, mention, _SENTENCE_END)


def _is_hedged(text: str, mention: _Mention, bounds: re.Pattern[str]) -> bool:
    before, after = _around(text, mention)
    return _HEDGE.search(f"{bounds.split(before)[-1]} {bounds.split(after)[0]}") is not None
