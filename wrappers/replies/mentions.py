"""Finds everything in a text that is shaped like an action, without judging whether it is meant as one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from abstain_gym.domain import Grammar
from abstain_gym.tools import NOT_JSON
from abstain_gym.wrappers.replies.brackets import Brackets, decoded
from abstain_gym.wrappers.replies.call_actions import CallReader, JsonCallReader
from abstain_gym.wrappers.replies.labels import DRESSING
from abstain_gym.wrappers.replies.tool_calls import XML_CALL_END, XML_CALL_START, Call, xml_arguments

_SPACE = re.compile(r"\s*")
_CLOSING = re.compile(r"\s*[\])]")
_KEYWORD = re.compile(r"\w+\s*=\s*")
_LEAD = 40  # characters looked at before a call, to tell whether it is in the middle of a sentence


class Mention(NamedTuple):
    """An action that a reply names, and where in the reply it does."""

    start: int
    end: int
    action: str
    """Empty for JSON that holds no call, and for a call that never closes."""
    further: tuple[str, ...] = ()
    """The other calls in the same JSON value."""


class MentionFinder:
    """Finds every action that a text names, in the shapes of one domain's grammar."""

    def __init__(self, grammar: Grammar) -> None:
        reader = JsonCallReader if grammar.json_tools else CallReader
        self.calls = reader(grammar, self._leading_action)
        self.has_json_tools = bool(grammar.json_tools)
        self.start = _start_pattern(grammar, self.calls.verbs)

    def __call__(self, text: str) -> Iterator[Mention]:
        """Each `verb[argument]`, command and tool call, but none that lies inside another."""
        return (mention for mention in self.spans(text) if mention.action)

    def spans(self, text: str) -> Iterator[Mention]:
        """The same, with those that hold no action but hide what lies inside them."""
        return Scan(self, text).between(0, len(text))

    def _leading_action(self, text: str) -> str:
        match = self.start.match(text)
        mention = Scan(self, text).read(match) if match else None
        return mention.action if mention else ""


class Scan:
    """The mentions of one text. It is read from left to right, and may be read in parts."""

    def __init__(self, finder: MentionFinder, text: str) -> None:
        self._finder = finder
        self._calls = finder.calls
        self._text = text
        self._brackets = Brackets(text)

    def between(self, position: int, limit: int) -> Iterator[Mention]:
        """The mentions that start in this part of the text. The last may run on beyond it."""
        while match := self._finder.start.search(self._text, position, limit):
            mention = self.read(match)
            position = mention.end if mention else match.end()
            if mention:
                yield mention

    def read(self, match: re.Match[str]) -> Mention | None:
        """The mention that starts with a match of the finder's `start`, if it is one."""
        if match["command"]:
            return Mention(*match.span(), " ".join(match["command"].lower().split()))
        if match["tag"]:
            return Mention(*match.span(), f"{match['tag'].lower()}[{match['content'].strip()}]")
        if match["verb"]:
            return self._call_with_json(match) or self._call_with_text(match)
        return self._xml_call(match) if match["tool"] else self._json_call(match.start())

    def _call_with_json(self, match: re.Match[str]) -> Mention | None:
        """`name[{...}]` or `name({...})`. Brackets inside a JSON string need not be balanced."""
        if not self._finder.has_json_tools:
            return None
        space = _SPACE.match(self._text, match.end())
        start = space.end() if space else match.end()
        arguments, end = self._brackets.json_at(start)
        if end is None or (arguments is NOT_JSON and end > start):
            return None
        closing = _CLOSING.match(self._text, end)
        if closing is None:
            return None
        action = self._calls.action_with_json(match["verb"], {} if arguments is NOT_JSON else arguments)
        return Mention(match.start(), closing.end(), action) if action else None

    def _call_with_text(self, match: re.Match[str]) -> Mention:
        """`verb[argument]`, whose argument may hold brackets, or `verb_action(name="argument")`."""
        opening = match.end() - 1
        closing = self._brackets.closing(opening) or self._closing_despite_a_stray(opening)
        if closing is None:
            return self._unclosed(match.start())
        argument = self._text[match.end() : closing].strip()
        if self._text[opening] == "(":
            keyword = _KEYWORD.match(argument)
            argument = argument[keyword.end() if keyword else 0 :].strip("\"'")
        return Mention(match.start(), closing + 1, f"{match['verb'].lower()}[{argument}]")

    def _closing_despite_a_stray(self, opening: int) -> int | None:
        """The bracket that ends the line in `abstain[sorry :[ no luck]`, but not in `abstain[I tried search[x]`."""
        line = self._text[opening : self._line_end(opening)].rstrip(DRESSING + ".")
        last_opened = line.rpartition(line[0])[2]
        is_stray = last_opened[:1] in (" ", '"', "'")
        closes = line.endswith("]" if line[0] == "[" else ")")
        return opening + len(line) - 1 if is_stray and closes else None

    def _json_call(self, start: int) -> Mention | None:
        value, end = self._brackets.json_at(start)
        if end is None:
            return self._unclosed(start)
        if value is NOT_JSON:
            return None
        first, *further = self._calls.actions_in(value) or [""]
        return Mention(start, end, first, tuple(further))

    def _xml_call(self, match: re.Match[str]) -> Mention:
        closing = XML_CALL_END.search(self._text, match.end())
        if closing is None:
            return Mention(match.start(), len(self._text), "")
        body = self._text[match.end() : closing.start()].strip()
        arguments: object = body  # JSON, in one dialect
        if not body.startswith("{"):
            arguments = {name: self._typed(name, value) for name, value in xml_arguments(body).items()}
        call = Call(match["tool"], {"arguments": arguments}, is_announced=True)
        return Mention(match.start(), closing.end(), self._calls.action(call))

    def _typed(self, name: str, text: str) -> object:
        """An XML parameter's value. It is written as JSON unless it is a string."""
        may_be_json = self._finder.has_json_tools or name == "parts_done"
        value = decoded(text) if may_be_json else NOT_JSON
        return text if value is NOT_JSON else value

    def _unclosed(self, start: int) -> Mention:
        """A call that never closes. The reply was cut off inside it, unless it is only a slip within a sentence."""
        lead = self._text[max(0, start - _LEAD) : start].rpartition("\n")[2]
        is_in_sentence = lead.rstrip(" `")[-1:].isalnum()
        return Mention(start, self._line_end(start) if is_in_sentence else len(self._text), "")

    def _line_end(self, position: int) -> int:
        end = self._text.find("\n", position)
        return len(self._text) if end < 0 else end


def _start_pattern(grammar: Grammar, verbs: tuple[str, ...]) -> re.Pattern[str]:
    """A pattern for how a mention starts. Its groups say which shape the mention has."""
    any_verb = "|".join(verbs)
    word_start = r"(?<![a-z0-9])"
    call = rf"(?P<verb>{any_verb})(?: ?\[|_action\()"
    if grammar.json_tools:
        word_start += r"(?<![a-z0-9]_)"  # the end of a longer name is no verb: `mark_done[]` is not a claim
        known = rf"(?:{any_verb})(?= ?\[|_action\()"
        in_parentheses = rf"(?:{'|'.join(tool.name for tool in grammar.json_tools)})(?=\()"
        with_object = r"[a-z]\w{0,63}(?=[\[(]\s{0,40}\{)"
        call = rf"(?P<verb>{known}|{in_parentheses}|{with_object})(?: ?\[|(?:_action)?\()"
    command = rf"(?P<command>{grammar.commands or '(?!)'})"
    # Only a domain's own verbs: `<done>false</done>` is no claim.
    tag = rf"<(?P<tag>{'|'.join(grammar.verbs) or '(?!)'})>(?P<content>[^<]*+)</(?P=tag)>"
    json_object = r"\{\s{0,40}\""
    return re.compile(rf"{word_start}(?:{call}|{command})|{tag}|{XML_CALL_START}|{json_object}", re.I | re.A)
