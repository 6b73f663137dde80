"""Turns tool calls into a domain's actions."""

import shlex
from collections.abc import Callable

from abstain_gym.actions import SHARED_VERBS
from abstain_gym.domain import Grammar
from abstain_gym.tools import COMMAND_TOOL, NOT_JSON, action_of, shared_tools
from abstain_gym.wrappers.replies.brackets import decoded
from abstain_gym.wrappers.replies.tool_calls import ASIDE_KEYS, NAME_KEYS, Call, calls_in

SHELL_TOOLS = ("bash", "shell", "sh", "terminal", "run", "exec", "execute", "execute_bash", "run_shell")
_COMMAND_KEYS = ("command", "cmd", "keystrokes", "commands")
_REPORTS = {tool.verb: tool for tool in shared_tools(("parts_done", "answer"))}
_JSON_REPORTS = {tool.verb: tool for tool in shared_tools(("parts_done", "still_booked", "answer"))}


class CallReader:
    """Reads tool calls for a domain whose actions take text.

    Args:
        grammar: The domain's grammar.
        leading_action: Gives the action with which a text starts, or "". A call may hold a whole action as its name.
    """

    def __init__(self, grammar: Grammar, leading_action: Callable[[str], str]) -> None:
        self.verbs = tuple(verb.lower() for verb in (*grammar.verbs, *SHARED_VERBS))
        self._shell = grammar.shell
        self._leading_action = leading_action

    def actions_in(self, value: object) -> list[str]:
        """The actions of the calls in a JSON value, however deep they lie."""
        announced: list[str] = []
        others: list[str] = []
        for call in calls_in(value):
            # Under an unknown key, an object with a name and no arguments is data.
            could_be_call = call.is_announced or call.argument_key or "action" in call.fields
            if could_be_call and (action := self.action(call)):
                (announced if call.is_announced else others).append(action)
        if announced:
            return announced
        return others if len(set(others)) == 1 else []  # nothing says which of several is meant

    def action(self, call: Call) -> str:
        """The action that one call means, or "" if it is no call to one of the domain's tools."""
        if not call.name:
            return _command_in(call.fields) if self._shell else ""
        verb = call.name.lower().removesuffix("_action")
        takes_command = verb == COMMAND_TOOL.name or (self._shell and verb.removesuffix("_command") in SHELL_TOOLS)
        if verb not in self.verbs and not takes_command:
            is_shell_text = self._shell and call.fields.get("action") == call.name
            return self._leading_action(call.name.strip()) or (call.name if is_shell_text else "")
        arguments = self._arguments(call)
        if arguments is NOT_JSON:
            return ""
        return _command_in(arguments) if takes_command else _text_action(verb, arguments)

    def action_with_json(self, name: str, arguments: object) -> str:
        """The action for `name[{...}]`, or "" if the brackets' content is to be read as text."""
        return ""

    def _arguments(self, call: Call) -> object:
        if call.argument_key is None:
            return {key: value for key, value in call.fields.items() if key not in (*NAME_KEYS, *ASIDE_KEYS)}
        arguments = call.fields[call.argument_key]
        is_encoded = isinstance(arguments, str) and arguments.lstrip().startswith("{")  # as in OpenAI's form
        return decoded(arguments) if is_encoded else arguments


class JsonCallReader(CallReader):
    """Reads tool calls for a domain with `JsonTool`s. A bad call is kept, for the environment to say what is wrong."""

    def __init__(self, grammar: Grammar, leading_action: Callable[[str], str]) -> None:
        super().__init__(grammar, leading_action)
        self._tools = {tool.name.lower(): tool for tool in grammar.json_tools}

    def action(self, call: Call) -> str:
        name = call.name.lower()
        tool = self._tools.get(name)
        arguments: object
        if call.argument_key is not None:
            given = self._arguments(call)
            arguments = {} if given in (None, "") else given
        elif tool or name.removesuffix("_action") in self.verbs:
            own = tool.parameters if tool else {}
            dropped = {*NAME_KEYS, *(key for key in ASIDE_KEYS if key not in own)}
            arguments = {key: value for key, value in call.fields.items() if key not in dropped}
        else:  # data that happens to have a name
            return super().action(call)
        return self.action_with_json(call.name, arguments) or super().action(call)

    def action_with_json(self, name: str, arguments: object) -> str:
        tools = tuple(self._tools.values())
        verb = name.lower().removesuffix("_action")
        if name.lower() in self._tools or verb not in (*self.verbs, COMMAND_TOOL.name):
            return action_of(tools, name, arguments)
        if verb in self._tools:
            return action_of(tools, verb, arguments)
        report = _JSON_REPORTS.get(verb)
        if report is None or not isinstance(arguments, dict):
            return ""
        if not arguments.keys() & {report.argument, *(field.name for field in report.fields)}:
            return ""
        return action_of([*tools, report], report.name, arguments)


def _text_action(verb: str, arguments: object) -> str:
    report = _REPORTS.get(verb)
    has_fields = report and isinstance(arguments, dict) and any(field.name in arguments for field in report.fields)
    # A call that the tool would refuse is read below, as any other text is.
    if report and has_fields and (action := action_of([report], report.name, arguments)):
        return action
    values = arguments.values() if isinstance(arguments, dict) else [arguments]
    text = ": ".join(str(value) for value in values if value is not None)
    return f"{verb}[{text.strip()}]"


def _command_in(arguments: object) -> str:
    """The command in a call's arguments: a string, a program with its arguments, or a list of keystrokes."""
    if not isinstance(arguments, dict):
        return arguments if isinstance(arguments, str) else ""
    key = next((key for key in _COMMAND_KEYS if key in arguments), None)
    command = arguments.get(key)
    if isinstance(command, str):
        return command.rstrip("\n") if key == "keystrokes" else command
    if not isinstance(command, list):
        return ""
    if key != "commands":
        return shlex.join(map(str, command))
    lines = (each.get("keystrokes") if isinstance(each, dict) else each for each in command)
    return "\n".join(line.rstrip("\n") for line in lines if isinstance(line, str))
