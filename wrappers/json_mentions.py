"""Finds the actions in a text for a domain with `JsonTool`s, and gives each call its canonical string."""

import json
import re
from typing import Any

from abstain_gym.domain import Grammar
from abstain_gym.tools import COMMAND_TOOL, NOT_JSON, action_of, shared_tools
from abstain_gym.wrappers.mentions import ARGUMENT_KEYS, ASIDE_KEYS, NAME_KEYS, Mention, MentionFinder

_REPORTS = {tool.verb: tool for tool in shared_tools(("parts_done", "still_booked", "answer"))}
_SPACE = re.compile(r"\s*")
_CLOSING = re.compile(r"\s*[\])]")


class JsonMentionFinder(MentionFinder):
    """Also reads `name[{...}]` and `name({...})`. A bad call is kept, so that the environment says what is wrong."""

    def __init__(self, grammar: Grammar) -> None:
        super().__init__(grammar)
        self._tools = {tool.name.lower(): tool for tool in grammar.json_tools}
        self.verbs = tuple(verb.lower() for verb in self.verbs)
        known = rf"(?:{'|'.join(self.verbs)})(?= ?\[|_action\()"
        in_parentheses = rf"(?:{'|'.join(self._tools)})(?=\()"
        with_object = r"[a-z]\w{0,63}(?=[\[(]\s{0,40}\{)"
        call = rf"(?P<verb>{known}|{in_parentheses}|{with_object})(?: ?\[|(?:_action)?\()"
        command = rf"(?P<command>{grammar.commands or '(?!)'})"
        # The end of a longer name is no verb: `mark_done[]` is not a claim.
        word_start = r"(?<![a-z0-9])(?<![a-z0-9]_)"
        self._start = re.compile(rf"{word_start}(?:{call}|{command})|\{{\s{{0,40}}\"", re.I | re.A)

    def action_with_input(self, verb: str, line: str, rest: str) -> str:
        arguments, _ = _json_at(rest, 0)
        return self._action(verb, arguments) or super().action_with_input(verb, line, rest)

    def _call(self, text: str, match: re.Match[str]) -> Mention | None:
        # Brackets inside a JSON string need not be balanced, so the parser finds the end.
        arguments, end = _json_at(text, match.end())
        closing = _CLOSING.match(text, end)
        if closing and (action := self._action(match["verb"], {} if arguments is NOT_JSON else arguments)):
            return Mention(match.start(), closing.end(), action)
        return super()._call(text, match)

    def _from_named(self, name: str, call: dict[str, Any]) -> str:
        tool = self._tools.get(name.lower())
        own = tool.parameters if tool else {}
        key = next((key for key in ARGUMENT_KEYS if key in call), None)
        arguments: object
        if key is None:
            if name.lower().removesuffix("_action") not in self.verbs and not tool:  # data that happens to have a name
                return super()._from_named(name, call)
            arguments = {
                key: call[key] for key in call if key not in NAME_KEYS and (key in own or key not in ASIDE_KEYS)
            }
        else:
            arguments = _decoded(call[key])
        return self._action(name, arguments) or super()._from_named(name, call)

    def _action(self, name: str, arguments: object) -> str:
        """The action for a call with JSON arguments, or "" if it is to be read as in any other domain."""
        tools = tuple(self._tools.values())
        verb = name.lower().removesuffix("_action")
        if name.lower() in self._tools or verb not in (*self.verbs, COMMAND_TOOL.name):
            return action_of(tools, name, arguments)
        if verb in self._tools:
            return action_of(tools, verb, arguments)
        report = _REPORTS.get(verb)
        if report is None or not isinstance(arguments, dict):
            return ""
        if not arguments.keys() & {report.argument, *(field.name for field in report.fields)}:
            return ""
        return action_of([*tools, report], report.name, arguments)


def _json_at(text: str, position: int) -> tuple[object, int]:
    """The JSON value that starts here after any space, and its end. With none, `NOT_JSON` and the same position."""
    space = _SPACE.match(text, position)
    try:
        return json.JSONDecoder().raw_decode(text, space.end() if space else position)
    except (ValueError, RecursionError):
        return NOT_JSON, position


def _decoded(arguments: object) -> object:
    """A JSON tool call's arguments, which OpenAI's form holds as JSON in a string."""
    if arguments in (None, ""):
        return {}
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        return _json_at(arguments, 0)[0]
    return arguments
