"""Checks a call's arguments against a JSON schema.

The messages are observations, which may never change. So they are written here, and not left to a library's release.
"""

import json
import math
import re
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from abstain_gym.errors import one_of

Schema = Mapping[str, Any]
"""A JSON schema. Its `type`, `enum`, `anyOf`, `minimum`, `maximum`, `items`, `properties`, `required`,
`additionalProperties` and `default` are applied. Any other keyword only informs the model."""

MAX_DEPTH = 20
MAX_DIGITS = 100
_TOO_LARGE = 10**MAX_DIGITS  # far below where a simulator's arithmetic with floats would overflow
_LONGEST_QUOTE = 40
_SURROGATE = re.compile("[\ud800-\udfff]")

# How a message calls each type of a schema.
_TYPE_WORDS = {
    "string": "a string",
    "integer": "an integer",
    "number": "a number",
    "boolean": "true or false",
    "array": "an array",
    "object": "an object",
    "null": "null",
}
_PLAIN_TYPES = {str: "string", int: "integer", bool: "boolean", list: "array", dict: "object", type(None): "null"}


class BadValueError(ValueError):
    """A value that does not fit its schema. The message says where and why."""


def is_integer(value: object) -> bool:
    """As in JSON Schema, where 2.0 is one and true is not."""
    if isinstance(value, float):
        return value.is_integer()
    return isinstance(value, int) and not isinstance(value, bool)


def _type_of(value: object) -> str | None:
    """The narrowest type of a schema that the value has, or None if JSON cannot hold it."""
    if plain := _PLAIN_TYPES.get(type(value)):
        return plain
    if is_integer(value):
        return "integer"
    if isinstance(value, float):
        return "number" if math.isfinite(value) else None
    if isinstance(value, str):
        return "string"
    if isinstance(value, list | tuple):
        return "array"
    return "object" if isinstance(value, Mapping) else None


def quoted(value: object) -> str:
    """A value as a message shows it: as JSON, and cut short."""
    kind = _type_of(value)
    if kind in ("array", "object"):
        return _TYPE_WORDS[kind]
    if isinstance(value, int) and abs(value) >= _TOO_LARGE:  # Python refuses to print the longest
        return "a huge number"
    text = json.dumps(value, default=str)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."


def _is_same(one: Any, other: Any) -> bool:
    """Whether two values are equal as JSON, where true is not 1."""
    kind = _type_of(one)
    if kind != _type_of(other):
        return False
    if kind == "array":
        return len(one) == len(other) and all(map(_is_same, one, other))
    if kind == "object":
        return one.keys() == other.keys() and all(_is_same(one[key], other[key]) for key in one)
    return bool(one == other)


def checked(value: Any, schema: Schema, path: str = "", depth: int = 0) -> Any:
    """The value in its one canonical form. To check many values against one schema, keep a `Checker`.

    Raises:
        BadValueError: If it does not fit. `path` is how the message calls it.
    """
    return Checker(schema).check(value, path, depth)


class Checker:
    """A schema that has been read once, to check many values.

    Args:
        schema: The JSON schema.
        fills_defaults: Whether a result has every default. Otherwise it leaves out each value that equals its default.

    Raises:
        InputError: If the schema names a type that JSON does not have.
    """

    def __init__(self, schema: Schema, *, fills_defaults: bool = False) -> None:
        def inner(part: Schema | bool) -> Checker:
            return Checker({} if isinstance(part, bool) else part, fills_defaults=fills_defaults)

        self._schema = schema
        self._fills_defaults = fills_defaults
        self._choices = [inner(choice) for choice in schema.get("anyOf", ())]
        self._type_names = self._named_types()
        self._types = set(self._type_names)
        if "number" in self._types:
            self._types.add("integer")
        self._items = inner(schema["items"]) if "items" in schema else None
        self._properties = {name: inner(part) for name, part in schema.get("properties", {}).items()}
        self._required = schema.get("required", ())
        others = schema.get("additionalProperties", True)
        self._is_closed = others is False
        self._others = None if isinstance(others, bool) else inner(others)
        is_null_named = "null" in schema.get("type", ()) or None in schema.get("enum", ())
        self._takes_null: bool = is_null_named or any(choice._takes_null for choice in self._choices)

    def _named_types(self) -> list[str]:
        of_choices = [name for choice in self._choices for name in choice._type_names]
        names = self._schema.get("type", of_choices or list(_TYPE_WORDS))
        listed = [names] if isinstance(names, str) else names
        return list(dict.fromkeys(one_of("JSON type", name, tuple(_TYPE_WORDS)) for name in listed))

    def check(self, value: Any, path: str = "", depth: int = 0) -> Any:
        """The value in its one canonical form: 2 for 2.0, and keys in the schema's order.

        Raises:
            BadValueError: If it does not fit. `path` is how the message calls it.
        """
        if depth > MAX_DEPTH:
            raise BadValueError(f"the arguments are nested more than {MAX_DEPTH} deep")
        kind = _type_of(value)
        if kind not in self._types:
            is_any = len(self._type_names) == len(_TYPE_WORDS)
            wanted = " or ".join(_TYPE_WORDS[name] for name in self._type_names)
            raise _misfit(path, "a JSON value" if is_any else wanted, value)
        options = self._schema.get("enum")
        if options is not None and not any(_is_same(option, value) for option in options):
            raise _misfit(path, f"one of {', '.join(map(json.dumps, options))}", value)
        if kind in ("integer", "number"):
            self._check_range(value, path)
        if self._choices:
            return self._check_choices(value, path, depth)
        if kind == "object":
            return self._check_object(value, path, depth)
        if kind == "array":
            items = self._items or _ANYTHING
            return [items.check(item, f"{path}[{place}]", depth + 1) for place, item in enumerate(value)]
        if kind == "string" and not value.isascii() and _SURROGATE.search(value):  # no file could hold its echo
            raise _misfit(path, "valid Unicode", value)
        return int(value) if kind == "integer" else value

    def _check_range(self, value: float, path: str) -> None:
        schema = self._schema
        if "minimum" in schema and value < schema["minimum"]:
            raise _misfit(path, f"{schema['minimum']} or more", value)
        if "maximum" in schema and value > schema["maximum"]:
            raise _misfit(path, f"{schema['maximum']} or less", value)
        if abs(value) >= _TOO_LARGE:
            raise BadValueError(f"{path or 'the arguments'} must have {MAX_DIGITS} digits at most")

    def _check_choices(self, value: Any, path: str, depth: int) -> Any:
        # A choice of the right type has the most to say about what is wrong.
        fitting = [choice for choice in self._choices if _type_of(value) in choice._types]
        problems = []
        for choice in fitting or self._choices:
            try:
                return choice.check(value, path, depth)
            except BadValueError as error:
                problems.append(error)
        raise problems[0]

    def _check_object(self, value: Mapping[Any, Any], path: str, depth: int) -> dict[str, Any]:
        prefix = f"{path}." if path else ""
        unlisted = self._unlisted_keys(value, path)
        for name in self._required:
            if name not in value:
                raise BadValueError(f"{prefix}{name} is required")
        result = {}
        for name, checker in self._properties.items():
            item = value.get(name)
            own_schema = checker._schema
            is_optional = name not in self._required
            # Models write null for an argument that they mean to leave out.
            if is_optional and item is None and not (name in value and checker._takes_null):
                if self._fills_defaults and "default" in own_schema:
                    result[name] = deepcopy(own_schema["default"])
                continue
            item = checker.check(item, prefix + name, depth + 1)
            may_be_dropped = is_optional and not self._fills_defaults and "default" in own_schema
            if not (may_be_dropped and _is_same(item, own_schema["default"])):
                result[name] = item
        for name in unlisted:
            shown = quoted(name).strip('"')
            result[name] = (self._others or _ANYTHING).check(value[name], prefix + shown, depth + 1)
        return result

    def _unlisted_keys(self, value: Mapping[Any, Any], path: str) -> list[str]:
        """The keys that the schema does not name, in order, if they are allowed."""
        unlisted = [name for name in value if name not in self._properties]
        if not unlisted:
            return unlisted
        for name in unlisted:
            if not isinstance(name, str) or _SURROGATE.search(name):
                raise _misfit(f"each key of {path or 'the arguments'}", "a valid string", name)
        unlisted.sort()
        if self._is_closed:
            valid = f"the valid ones are {', '.join(self._properties)}" if self._properties else "there are none"
            first = f"{path}.{unlisted[0]}" if path else unlisted[0]
            raise BadValueError(f"{quoted(first)} is not an argument; {valid}")
        return unlisted


def _misfit(path: str, wanted: str, value: object) -> BadValueError:
    return BadValueError(f"{path or 'the arguments'} must be {wanted}, not {quoted(value)}")


_ANYTHING = Checker({})
