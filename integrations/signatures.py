"""A tool's schema as a method's name, signature and docstring, which is where transformers reads one from."""

import inspect
import json
import keyword
import operator
import re
from collections.abc import Callable, Iterator
from functools import reduce
from types import GenericAlias
from typing import Any, Literal, NamedTuple

from abstain_gym.errors import InputError, quote
from abstain_gym.json_values import Schema
from abstain_gym.tools import JsonTool, Tool

_REQUIRED = inspect.Parameter.empty
_HINTS = {"string": str, "integer": int, "number": float, "boolean": bool, "object": dict, "null": type(None)}
_SECTION = re.compile(r"(Args|Returns|Raises):")


class _Argument(NamedTuple):
    """One parameter of the method."""

    name: str
    hint: Any
    default: Any
    about: str


def describe_as(method: Callable[..., Any], tool: Tool) -> None:
    """Give a method the tool's name, signature and docstring.

    Raises:
        InputError: If the name of an argument cannot be that of a Python parameter.
    """
    is_json = isinstance(tool, JsonTool)
    arguments = list(_json_arguments(tool) if isinstance(tool, JsonTool) else _text_arguments(tool))
    # Only among keyword-only parameters may a required one follow one that has a default.
    kind = inspect.Parameter.KEYWORD_ONLY if is_json else inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
    parameters += [inspect.Parameter(each.name, kind, default=each.default, annotation=each.hint) for each in arguments]
    lines = [f"    {each.name}: {_in_one_line(each.about)}" for each in arguments]
    about = _in_one_line(tool.about) if is_json else tool.about
    method.__name__ = tool.name
    method.__annotations__ = {each.name: each.hint for each in arguments}
    method.__doc__ = "\n".join([about or tool.name, "", "Args:", *lines]) if lines else about or tool.name
    vars(method)["__signature__"] = inspect.Signature(parameters)


def _in_one_line(text: str) -> str:
    """The text with nothing in it that would start another entry or section of a docstring."""
    return _SECTION.sub(r"\1", " ".join(text.split()))


def _text_arguments(tool: Tool) -> Iterator[_Argument]:
    yield _Argument(tool.argument, str, "" if tool.is_optional else _REQUIRED, f"The {tool.argument}.")
    for typed in tool.fields:
        choices = f" (choices: {json.dumps(typed.json_type['enum'])})" if "enum" in typed.json_type else ""
        yield _Argument(typed.name, typed.annotation | None, None, typed.about + choices)


def _json_arguments(tool: JsonTool) -> Iterator[_Argument]:
    for name, schema in tool.parameters.items():
        if not name.isidentifier() or keyword.iskeyword(name) or name == "self":
            raise InputError(f"TRL cannot offer {tool.name}'s argument {quote(name)}; rename it, or use rollout_func")
        about = schema.get("description") or f"The {name}."
        # A type hint has no room for bounds, defaults or an object's keys, so the model reads those here.
        rest = {key: value for key, value in schema.items() if key != "description" and not _is_in_hint(key, value)}
        if rest:
            about += f" Schema: {json.dumps(rest)}"
        yield _Argument(name, _hint(schema), schema.get("default", _REQUIRED), about)


def _is_in_hint(key: str, value: Any) -> bool:
    """Whether `_hint` says all that this keyword of a schema does."""
    if key == "enum":
        return not any(isinstance(option, list | dict) for option in value)
    if key in ("items", "anyOf"):
        parts = value if key == "anyOf" else [value]
        return all(_is_in_hint(*entry) for part in parts if not isinstance(part, bool) for entry in part.items())
    return key == "type"


def _hint(schema: Schema | bool) -> Any:
    if isinstance(schema, bool):
        return Any
    if "enum" in schema and _is_in_hint("enum", schema["enum"]):
        return Literal[tuple(schema["enum"])]
    if "anyOf" in schema:
        return reduce(operator.or_, map(_hint, schema["anyOf"]))
    if "type" not in schema:
        return Any
    names = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
    array = GenericAlias(list, _hint(schema["items"])) if "items" in schema else list
    return reduce(operator.or_, [array if name == "array" else _HINTS[name] for name in names])
