"""Finds the tool calls that a reply writes as JSON or XML, whatever the tools are."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

NAME_KEYS = ("name", "tool", "tool_name", "function_name", "action", "function")
ARGUMENT_KEYS = ("arguments", "args", "parameters", "params", "input", "tool_input", "action_input")
ASIDE_KEYS = ("thought", "thoughts", "reasoning", "id", "type")

# The words of a key, under which a nested call is one to make, or is one that the model only has in mind.
_CARRIES = frozenset(("action", "actions", "call", "calls", "command", "commands", "function", "tool", "tools"))
_SETS_ASIDE = re.compile(
    r"if|else|not|no|then|otherwise|later|future|last|past|prev(?:ious)?|history|fallback|backup|available"
    r"|(?:alternative|option|candidate|example|thought|plan|observation|schema)s?"
    r"|think(?:ing)?|reasoning|analysis|rejected|considered|avoid"
)
_KEY_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")

XML_CALL_START = r"""<(?:function=|(?:function|invoke) name=["'])(?P<tool>[\w.-]{1,64})["']?>"""
XML_CALL_END = re.compile(r"</(?:function|invoke)>")
_XML_PARAMETER = re.compile(r"""<parameter(?:=| name=["'])(\w{1,64})["']?>""")


class Call(NamedTuple):
    """A JSON object that may be a tool call."""

    name: str
    """Empty if it has none."""
    fields: dict[str, Any]
    is_announced: bool
    """Whether it is the outermost object, or stands under a key such as `tool_calls`."""

    @property
    def argument_key(self) -> str | None:
        """The key that holds its arguments. With none, they stand beside its name."""
        return next((key for key in ARGUMENT_KEYS if key in self.fields), None)


def calls_in(value: object) -> Iterator[Call]:
    """Each object in a JSON value, in the order written, but for a call's own arguments and what is set aside."""
    waiting = [(value, True)]
    while waiting:
        item, is_announced = waiting.pop()
        if isinstance(item, list):
            waiting.extend((each, is_announced) for each in reversed(item))
        elif isinstance(item, dict):
            call = Call(_name_of(item), item, is_announced)
            yield call
            if not (call.name and call.argument_key):
                waiting.extend(reversed(list(_nested(item))))


def xml_arguments(body: str) -> dict[str, str]:
    """The `<parameter>` elements of a call in XML."""
    _, *names_and_values = _XML_PARAMETER.split(body)
    names, values = names_and_values[::2], names_and_values[1::2]
    return {name: value.partition("</parameter>")[0].strip() for name, value in zip(names, values, strict=True)}


def _name_of(fields: dict[str, Any]) -> str:
    names = (fields[key] for key in NAME_KEYS if isinstance(fields.get(key), str))
    return str(next(names, "")).removeprefix("functions.")


def _nested(fields: dict[str, Any]) -> Iterator[tuple[object, bool]]:
    """The values that may hold a call, each with whether its key announces one."""
    for key, value in fields.items():
        if isinstance(value, dict | list):
            words = [word.lower() for word in _KEY_WORD.findall(key)]
            if not any(map(_SETS_ASIDE.fullmatch, words)):
                yield value, not _CARRIES.isdisjoint(words)
