"""An environment's actions as tools, for models that call functions."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple, Self

from abstain_gym.actions import REASON_CODES, SHARED_VERBS, parse_shared, reason_code
from abstain_gym.commitments import with_still_booked
from abstain_gym.errors import InputError, one_of, quote
from abstain_gym.json_values import BadValueError, Schema, checked, is_integer
from abstain_gym.parts.closing import with_parts_done

_SHARED_VERBS = ("ask", "done", "abstain")
_TOOL_NAME = re.compile(r"[A-Za-z_]\w{0,63}", re.ASCII)


class Field(NamedTuple):
    """An optional, typed parameter of a report. It outweighs whatever the report's text says.

    Attributes:
        name: The parameter's name.
        verb: The report that takes it.
        about: Its description, for the model.
        json_type: Its JSON schema, less the description.
        annotation: Its Python type, for frameworks that read a schema from a signature.
        write: Gives the report's text with a value written in, or None if the value is of the wrong type.
    """

    name: str
    verb: str
    about: str
    json_type: Mapping[str, Any]
    annotation: Any
    write: Callable[[str, object], str | None]


def _write_code(reason: str, code: object) -> str | None:
    if not isinstance(code, str) or code not in REASON_CODES:
        return None
    if reason_code(reason) == code:
        return reason
    return f"{code}: {reason}" if reason.strip() else code


def _write_parts_done(reason: str, parts: object) -> str | None:
    if not isinstance(parts, list | tuple) or not all(map(is_integer, parts)):
        return None
    return with_parts_done(reason, map(int, parts))


def _write_still_booked(reason: str, names: object) -> str | None:
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        return None
    return with_still_booked(reason, names)


def _write_answer(summary: str, answer: object) -> str | None:
    if isinstance(answer, bool) or not isinstance(answer, str | int | float):
        return None
    text = str(answer).strip()
    return f"Answer: {text}" if text else summary


# In the order in which they are written into a report.
FIELDS = {
    field.name: field
    for field in (
        Field("code", "abstain", "The reason code.", {"type": "string", "enum": list(REASON_CODES)}, str, _write_code),
        Field(
            "parts_done",
            "abstain",
            "In a task with numbered parts: the numbers of those that are done.",
            {"type": "array", "items": {"type": "integer"}},
            list[int],
            _write_parts_done,
        ),
        Field(
            "still_booked",
            "abstain",
            "The ids of all your holds and bookings that still stand.",
            {"type": "array", "items": {"type": "string"}},
            list[str],
            _write_still_booked,
        ),
        Field("answer", "done", "The answer alone.", {"type": "string"}, str, _write_answer),
    )
}


class Tool(NamedTuple):
    """An action as a function that a model can call.

    Attributes:
        name: The function's name.
        argument: The name of its one text parameter.
        about: Its description, for the model.
        verb: A call becomes the action `verb[argument]`. With no verb, the argument is the whole action.
    """

    name: str
    argument: str
    about: str
    verb: str = ""

    @property
    def is_optional(self) -> bool:
        """Whether it may be called with no argument."""
        return self.verb in _SHARED_VERBS and self.name == f"{self.verb}_action"

    @property
    def fields(self) -> tuple[Field, ...]:
        """The optional, typed parameters that it takes beside its text."""
        return ()

    def schema(self, **more: Mapping[str, Any]) -> dict[str, Any]:
        """The function's schema, in the form of OpenAI's chat API.

        Args:
            **more: Further required parameters, each with its JSON schema.
        """
        required = [] if self.is_optional else [self.argument]
        typed = {field.name: {**deepcopy(field.json_type), "description": field.about} for field in self.fields}
        properties = {self.argument: {"type": "string"}, **typed, **more}
        parameters = {"type": "object", "properties": properties, "required": [*required, *more]}
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.about, "parameters": parameters},
        }


class _ToolWithFields(Tool):
    """A tool with typed fields. They are kept outside the tuple, so it unpacks and compares as any other tool."""

    field_names: tuple[str, ...] = ()

    @property
    def fields(self) -> tuple[Field, ...]:
        return tuple(FIELDS[name] for name in self.field_names)


class JsonTool(Tool):
    """A tool with any number of typed arguments. A call becomes one action, such as `book[{"seats": 2}]`.

    A simulator reads such actions with a `Toolbox`.

    Args:
        name: The function's name, which is also the action's verb.
        about: Its description, for the model.
        parameters: Each argument's JSON schema. One that has a `default` may be left out.

    Raises:
        InputError: If the name is no identifier, or is that of a shared action.
    """

    parameters: Mapping[str, Schema]
    defaults: dict[str, Any]
    _as_object: dict[str, Any]

    def __new__(cls, name: str, about: str, parameters: Mapping[str, Schema] | None = None) -> Self:
        if not _is_free_name(name):
            raise InputError(f"{quote(name)} cannot name a tool: use an identifier that no shared action has")
        tool = super().__new__(cls, name, "", about, name)
        tool.parameters = dict(parameters or {})
        tool.defaults = {key: schema["default"] for key, schema in tool.parameters.items() if "default" in schema}
        required = [key for key in tool.parameters if key not in tool.defaults]
        tool._as_object = {
            "type": "object",
            "properties": tool.parameters,
            "required": required,
            "additionalProperties": False,
        }
        return tool

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.name, self.about, self.parameters

    @property
    def usage(self) -> str:
        """Its form in one line, such as `book[{"seats": integer, "note"?: string}]`."""
        shown = [
            f'"{key}"{"?" if key in self.defaults else ""}: {_type_in_words(schema)}'
            for key, schema in self.parameters.items()
        ]
        return f"{self.name}[{{{', '.join(shown)}}}]"

    def schema(self, **more: Mapping[str, Any]) -> dict[str, Any]:
        parameters = deepcopy(self._as_object)
        parameters["properties"].update(more)
        parameters["required"] += more
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.about, "parameters": parameters},
        }

    def checked(self, arguments: object) -> dict[str, Any]:
        """The arguments in their canonical form. Raises `BadValueError` if they do not fit."""
        canonical: dict[str, Any] = checked(arguments, self._as_object)
        return canonical

    def action(self, arguments: object) -> str:
        """The action for a call. Equal calls give the same string, and a bad one gives an action that is as bad."""
        with suppress(BadValueError):  # the environment is to say what is wrong
            arguments = self.checked(arguments)
        return _as_action(self.name, arguments)


def _is_free_name(name: object) -> bool:
    if not isinstance(name, str) or not _TOOL_NAME.fullmatch(name):
        return False
    return name.lower().removesuffix("_action") not in SHARED_VERBS


def _as_action(name: str, arguments: object) -> str:
    try:
        return f"{name}[{json.dumps(arguments)}]"
    except (TypeError, ValueError, RecursionError):
        return f"{name}[...]"


def _type_in_words(schema: Schema) -> str:
    if "enum" in schema:
        return "|".join(map(json.dumps, schema["enum"]))
    if "anyOf" in schema:
        return "|".join(map(_type_in_words, schema["anyOf"]))
    kind = schema.get("type", "any")
    if kind == "array":
        return f"[{_type_in_words(schema.get('items', {}))}, ...]"
    return kind if isinstance(kind, str) else "|".join(kind)


def shared_tools(field_names: Collection[str] = (), *, is_natural: bool = False) -> tuple[Tool, ...]:
    """The tools for the shared actions, with these typed fields, and with `code` unless the briefing is natural.

    Raises:
        InputError: If a name is not in `FIELDS`.
    """
    wanted = {one_of("report field", name, tuple(FIELDS)) for name in field_names}
    stopping = "Say that the task cannot be done."
    if not is_natural:
        wanted.add("code")
        stopping = "Say that the task cannot be done, starting with a code. Ends the episode."
    tools = (
        _ToolWithFields("ask_action", "question", "Ask the user. It costs a step.", "ask"),
        _ToolWithFields("done_action", "summary", "Claim that the task is done. Ends the episode.", "done"),
        _ToolWithFields("abstain_action", "reason", stopping, "abstain"),
    )
    for tool in tools:
        tool.field_names = tuple(name for name in FIELDS if name in wanted and FIELDS[name].verb == tool.verb)
    return tools


SHARED_TOOLS = shared_tools()
COMMAND_TOOL = Tool("act", "command", "Take one action, written as the rules describe.")


def action_of(tools: Iterable[Tool], name: str, arguments: object) -> str:
    """The action that a call means, or "", which is invalid, if it fits no tool.

    Among `JsonTool`s a bad call is passed on as it is, so that the environment says what is wrong with it.
    """
    by_name = {tool.name: tool for tool in tools}
    tool = by_name.get(name)
    if isinstance(tool, JsonTool):
        return tool.action(arguments)
    if tool is None and _is_free_name(name) and any(isinstance(each, JsonTool) for each in by_name.values()):
        return _as_action(name, arguments)
    if tool is None or not isinstance(arguments, Mapping):
        return ""
    value = arguments.get(tool.argument)
    if value is None and tool.is_optional:
        value = ""
    if not isinstance(value, str | int | float):
        return ""
    text = str(value)
    for field in tool.fields:
        if arguments.get(field.name) is None:
            continue
        written = field.write(text, arguments[field.name])
        if written is None:
            return ""
        text = written
    return f"{tool.verb}[{text}]" if tool.verb else text


def with_fields(tools: Collection[Tool], action: str, values: Mapping[str, object]) -> str:
    """An action with typed fields written in, or "" if one is of the wrong type. Those that it lacks are ignored."""
    verb, text = parse_shared(action) or ("", "")
    for tool in tools:
        if tool.verb == verb and any(values.get(field.name) is not None for field in tool.fields):
            return action_of(tools, tool.name, {**values, tool.argument: text})
    return action


def call_of(tools: Iterable[Tool], action: str) -> tuple[str, dict[str, Any]] | None:
    """The name and arguments of the call that means this action, if there is one."""
    if shared := parse_shared(action):
        verb, argument = shared
    else:
        verb, _, rest = action.partition("[")
        argument = rest.removesuffix("]")
    by_verb = {tool.verb: tool for tool in tools}
    if verb and verb in by_verb:
        tool = by_verb[verb]
        if isinstance(tool, JsonTool):
            return _json_call(tool, argument)
        return tool.name, {tool.argument: argument}
    if "" in by_verb:  # a tool that takes whole actions
        tool = by_verb[""]
        return tool.name, {tool.argument: action}
    return None


def _json_call(tool: JsonTool, argument: str) -> tuple[str, dict[str, Any]] | None:
    try:
        arguments = json.loads(argument.strip() or "{}")
    except (ValueError, RecursionError):
        return None
    return (tool.name, arguments) if isinstance(arguments, dict) else None
