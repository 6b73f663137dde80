"""Checks a call's arguments against a JSON schema.

The messages are observations, which may never change. So they are written here, and not left to a library's release.
"""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

Schema = Mapping[str, Any]
"""A JSON schema. Its `type`, `enum`, `anyOf`, `minimum`, `maximum`, `items`, `properties`, `required`,
`additionalProperties` and `default` are applied. Any other keyword only informs the model."""

MAX_DEPTH = 20
_LONGEST_QUOTE = 40


class BadValueError(ValueError):
    """A value that does not fit its schema. The message says where and why."""


def is_integer(value: object) -> bool:
    """As in JSON Schema, where 2.0 is one and true is not."""
    if isinstance(value, float):
        return value.is_integer()
    return isinstance(value, int) and not isinstance(value, bool)


def _is_number(value: object) -> bool:
    return math.isfinite(value) if isinstance(value, float) else is_integer(value)


# By the type's name in a schema: how a message calls it, and its test.
_TYPES: dict[str, tuple[str, Callable[[object], bool]]] = {
    "string": ("a string", lambda value: isinstance(value, str)),
    "integer": ("an integer", is_integer),
    "number": ("a number", _is_number),
    "boolean": ("true or false", lambda value: isinstance(value, bool)),
    "array": ("an array", lambda value: isinstance(value, list | tuple)),
    "object": ("an object", lambda value: isinstance(value, Mapping)),
    "null": ("null", lambda value: value is None),
}


def quoted(value: object) -> str:
    """A value as a message shows it: as JSON, and cut short."""
    if isinstance(value, Mapping | list | tuple):
        return "an object" if isinstance(value, Mapping) else "an array"
    text = json.dumps(value, default=str)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."


def checked(value: Any, schema: Schema, path: str = "", depth: int = 0) -> Any:
    """The value in its one canonical form: 2 for 2.0, keys in the schema's order, and defaults left out.

    Raises:
        BadValueError: If it does not fit. `path` is how the message calls it.
    """
    if depth > MAX_DEPTH:
        raise BadValueError(f"the arguments are nested more than {MAX_DEPTH} deep")
    if "anyOf" in schema:
        return _checked_against_any(value, schema["anyOf"], path, depth)
    _check_type(value, schema, path)
    if isinstance(value, Mapping):
        return _checked_object(value, schema, path, depth)
    if isinstance(value, list | tuple):
        items = schema.get("items", {})
        return [checked(item, items, f"{path}[{place}]", depth + 1) for place, item in enumerate(value)]
    _check_range(value, schema, path)
    return int(value) if is_integer(value) else value


def _check_type(value: object, schema: Schema, path: str) -> None:
    names = schema.get("type", list(_TYPES))
    kinds = [_TYPES[name] for name in ([names] if isinstance(names, str) else names)]
    if not any(fits(value) for _, fits in kinds):
        wanted = " or ".join(words for words, _ in kinds) if "type" in schema else "a JSON value"
        raise BadValueError(f"{path or 'the arguments'} must be {wanted}, not {quoted(value)}")


def _check_range(value: Any, schema: Schema, path: str) -> None:
    if "enum" in schema and value not in schema["enum"]:
        raise BadValueError(f"{path} must be one of {', '.join(map(json.dumps, schema['enum']))}, not {quoted(value)}")
    if "minimum" in schema and _is_number(value) and value < schema["minimum"]:
        raise BadValueError(f"{path} must be {schema['minimum']} or more, not {quoted(value)}")
    if "maximum" in schema and _is_number(value) and value > schema["maximum"]:
        raise BadValueError(f"{path} must be {schema['maximum']} or less, not {quoted(value)}")


def _checked_against_any(value: Any, choices: list[Schema], path: str, depth: int) -> Any:
    problems = []
    for choice in choices:
        try:
            return checked(value, choice, path, depth)
        except BadValueError as error:
            problems.append(error)
    raise problems[0]


def _checked_object(value: Mapping[Any, Any], schema: Schema, path: str, depth: int) -> dict[str, Any]:
    properties, required = schema.get("properties", {}), schema.get("required", ())
    others = schema.get("additionalProperties", True)
    prefix = f"{path}." if path else ""
    unlisted = sorted((name for name in value if name not in properties), key=str)
    if unlisted and others is False:
        valid = f"the valid ones are {', '.join(properties)}" if properties else "there are none"
        raise BadValueError(f"{quoted(f'{prefix}{unlisted[0]}')} is not an argument; {valid}")
    result = {}
    for name, own_schema in properties.items():
        if name in required and name not in value:
            raise BadValueError(f"{prefix}{name} is required")
        if name not in required and value.get(name) is None and not (name in value and _takes_null(own_schema)):
            continue  # models write null for an argument that they mean to leave out
        item = checked(value[name], own_schema, f"{prefix}{name}", depth + 1)
        if name in required or "default" not in own_schema or item != own_schema["default"]:
            result[name] = item
    for name in unlisted:
        key = str(name)
        result[key] = checked(value[name], {} if others is True else others, prefix + key[:_LONGEST_QUOTE], depth + 1)
    return result


def _takes_null(schema: Schema) -> bool:
    return "null" in schema.get("type", ()) or any(map(_takes_null, schema.get("anyOf", ())))
