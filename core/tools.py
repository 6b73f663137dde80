"""An environment's actions as tools, for models that call functions."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple, Self

from abstain_gym.actions import SHARED_VERBS, parse_shared
from abstain_gym.commitments import split_still_booked
from abstain_gym.errors import InputError, one_of, quote
from abstain_gym.json_values import BadValueError, Checker, Schema
from abstain_gym.report_fields import FIELDS, Field

NOT_JSON = object()
"""Stands for a call's arguments where they could not be parsed."""

_SHARED_VERBS = ("ask", "done", "abstain")
_TOOL_NAME = re.compile(r"[A-Za-z_]\w{0,63}", re.ASCII)
_CALLED_NAME = re.compile(r"[\w.-]{1,64}", re.ASCII)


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
        InputError: If the name is no identifier or is that of a shared action, or if a schema has an unknown type.
    """

    parameters: Mapping[str, Schema]
    defaults: dict[str, Any]
    _as_object: dict[str, Any]
    _shortest: Checker
    _complete: Checker

    def __new__(cls, name: str, about: str, parameters: Mapping[str, Schema] | None = None) -> Self:
        if not _is_free_name(name):
            raise InputError(f"{quote(name)} cannot name a tool: use an identifier that no shared action has")
        tool = super().__new__(cls, name, "", about, name)
        tool.parameters = deepcopy(dict(parameters or {}))
        tool.defaults = {key: schema["default"] for key, schema in tool.parameters.items() if "default" in schema}
        required = [key for key in tool.parameters if key not in tool.defaults]
        tool._as_object = {
            "type": "object",
            "properties": tool.parameters,
            "required": required,
            "additionalProperties": False,
        }
        tool._shortest = Checker(tool._as_object)
        tool._complete = Checker(tool._as_object, fills_defaults=True)
        return tool

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.about, self.parameters)

    def __repr__(self) -> str:
        return f"JsonTool({self.name!r}, {self.about!r}, {self.parameters!r})"

    # The parameters are outside the tuple, and their order decides the canonical action.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, JsonTool) and repr(self) == repr(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = Tool.__hash__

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
        added = {key: schema for key, schema in more.items() if key not in self.parameters}
        parameters["properties"].update(added)
        parameters["required"] += added
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.about, "parameters": parameters},
        }

    def checked(self, arguments: object) -> dict[str, Any]:
        """The arguments in their canonical form. Raises `BadValueError` if they do not fit."""
        canonical: dict[str, Any] = self._shortest.check(arguments)
        return canonical

    def completed(self, arguments: object) -> dict[str, Any]:
        """As `checked`, but with a copy of each default, at any depth, for what was left out."""
        complete: dict[str, Any] = self._complete.check(arguments)
        return complete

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


def _type_in_words(schema: Schema | bool) -> str:
    if isinstance(schema, bool):
        return "any"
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


def json_tools_in(tools: Iterable[Tool]) -> tuple[JsonTool, ...]:
    """Those of the tools that are `JsonTool`s."""
    return tuple(tool for tool in tools if isinstance(tool, JsonTool))


def confidence_of(tools: Iterable[Tool], name: str, arguments: object) -> object:
    """The `confidence` that a harness asked for with a call, or None. A tool's own argument of that name is not it."""
    is_own = any(tool.name == name and "confidence" in tool.parameters for tool in json_tools_in(tools))
    return arguments.get("confidence") if isinstance(arguments, Mapping) and not is_own else None


def action_of(tools: Iterable[Tool], name: str, arguments: object) -> str:
    """The action that a call means, or "", which is invalid, if it fits no tool. An added `confidence` is left out.

    Among `JsonTool`s a bad call is passed on as an invalid action, so that the environment says what is wrong with it.
    """
    by_name = {tool.name: tool for tool in tools}
    tool = by_name.get(name)
    if tool is not None and not isinstance(tool, JsonTool) and (action := _text_action(tool, arguments)):
        return action
    json_tools = {each.name.lower(): each for each in json_tools_in(by_name.values())}
    if not json_tools or not isinstance(name, str) or not _CALLED_NAME.fullmatch(name):
        return ""
    json_tool = json_tools.get(name.lower())
    if isinstance(arguments, Mapping) and not (json_tool and "confidence" in json_tool.parameters):
        arguments = {key: value for key, value in arguments.items() if key != "confidence"}
    if json_tool:
        return json_tool.action(arguments)
    # In quotes it is no verb, so that a bad call to `done` is never a claim.
    is_verb = name.lower() in (*SHARED_VERBS, *(each.verb for each in by_name.values()))
    return _as_action(f'"{name}"' if is_verb else name, arguments)


def _text_action(tool: Tool, arguments: object) -> str:
    if not isinstance(arguments, Mapping):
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
        if FIELDS["still_booked"] in tool.fields and (split := split_still_booked(argument)):
            return tool.name, {tool.argument: split[0], "still_booked": split[1]}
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
