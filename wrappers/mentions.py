"""Finds everything in a text that is shaped like an action, without judging whether it is meant as one."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from abstain_gym.actions import SHARED_VERBS
from abstain_gym.domain import Grammar
from abstain_gym.tools import COMMAND_TOOL, action_of, shared_tools

_MOST_MENTIONS = 100  # keeps a text that is all brackets from taking quadratic time
SHELL_TOOLS = ("bash", "shell", "sh", "terminal", "run", "execute", "execute_bash")
_REPORTS = {tool.verb: tool for tool in shared_tools(("parts_done", "answer"))}
NAME_KEYS = ("name", "tool", "action")
ARGUMENT_KEYS = ("arguments", "args", "parameters", "input", "action_input")
ASIDE_KEYS = ("thought", "thoughts", "reasoning", "id", "type")


class Mention(NamedTuple):
    """An action that a reply names, and where in the reply it does."""

    start: int
    end: int
    action: str


class MentionFinder:
    """Finds every action that a text names, whether or not the writer meant to take it."""

    def __init__(self, grammar: Grammar) -> None:
        self.verbs = (*grammar.verbs, *SHARED_VERBS)
        self._shell = grammar.shell
        call = rf"(?P<verb>{'|'.join(self.verbs)})(?: ?\[|_action\()"
        command = rf"(?P<command>{grammar.commands or '(?!)'})"
        self._start = re.compile(rf"(?<![a-z0-9])(?:{call}|{command})|\{{\s{{0,40}}\"", re.I | re.A)

    def __call__(self, text: str) -> Iterator[Mention]:
        """Each `verb[argument]`, command and tool call, but none that lies inside another."""
        position = 0
        for _ in range(_MOST_MENTIONS):
            match = self._start.search(text, position)
            if not match:
                return
            if match["command"]:
                found: Mention | None = Mention(*match.span(), " ".join(match["command"].lower().split()))
            else:
                found = self._call(text, match) if match["verb"] else self._tool_call(text, match.start())
            position = found.end if found else match.end()
            if found and found.action:
                yield found

    def action_with_input(self, verb: str, line: str, rest: str) -> str:
        """The action for a verb whose input is given apart: on this line, which starts the rest of the text."""
        return f"{verb}[{line}]"

    def _call(self, text: str, match: re.Match[str]) -> Mention | None:
        return _call(text, match)

    def _tool_call(self, text: str, start: int) -> Mention | None:
        with suppress(ValueError, RecursionError):
            call, end = json.JSONDecoder().raw_decode(text, start)
            return Mention(start, end, self._from_json(call))
        return None

    def _from_json(self, call: Any) -> str:
        if isinstance(call.get("tool_calls"), list) and call["tool_calls"]:
            call = call["tool_calls"][0]
        if isinstance(call, dict) and isinstance(call.get("function"), dict):
            call = call["function"]
        name = next((call[key] for key in NAME_KEYS if key in call), None) if isinstance(call, dict) else None
        if not isinstance(name, str):
            return ""
        return self._from_named(name, call)

    def _from_named(self, name: str, call: dict[str, Any]) -> str:
        verb = name.lower().removesuffix("_action")
        is_whole = verb == COMMAND_TOOL.name or (self._shell and verb.removesuffix("_command") in SHELL_TOOLS)
        if verb not in self.verbs and not is_whole:  # then the name may be the whole action
            whole = next(self(name.strip()), None)
            if whole and whole.start == 0:
                return whole.action
            return name if self._shell and call.get("action") == name else ""
        beside = {key: value for key, value in call.items() if key not in (*NAME_KEYS, *ASIDE_KEYS)}
        arguments = next((call[key] for key in ARGUMENT_KEYS if key in call), beside)
        if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
            arguments = json.loads(arguments)
        if is_whole:
            command = arguments.get("command", arguments.get("cmd")) if isinstance(arguments, dict) else arguments
            return command if isinstance(command, str) else ""
        report = _REPORTS.get(verb)
        has_fields = report and isinstance(arguments, dict) and any(each.name in arguments for each in report.fields)
        # A call that the tool would refuse is read below, as any other text is.
        if report and has_fields and (action := action_of([report], report.name, arguments)):
            return action
        values = arguments.values() if isinstance(arguments, dict) else [arguments]
        return f"{verb}[{': '.join(str(value) for value in values if value is not None).strip()}]"


def _call(text: str, match: re.Match[str]) -> Mention | None:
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
    return Mention(match.start(), end + 1, f"{match['verb'].lower()}[{argument}]")
