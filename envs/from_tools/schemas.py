"""Rewrites pydantic's JSON schemas with the keywords that `json_values.checked` applies."""

from collections.abc import Mapping
from typing import Any

from abstain_gym.json_values import Schema

_DROPPED = ("$defs", "discriminator", "title")


def self_contained(schema: Schema) -> dict[str, Any]:
    """The schema with every `$ref` written out. Raises `TypeError` for a type that contains itself."""
    return _rewritten(schema, schema.get("$defs", {}), ())


def _rewritten(schema: Schema, definitions: Mapping[str, Schema], within: tuple[str, ...]) -> dict[str, Any]:
    """`within` names the definitions that are being written out around this part."""
    result = {key: value for key, value in schema.items() if key not in _DROPPED}
    if len(result.get("allOf", ())) == 1:  # how older releases of pydantic put a `$ref` beside other keywords
        return _rewritten(result.pop("allOf")[0] | result, definitions, within)
    if "$ref" in result:
        name = result.pop("$ref").rpartition("/")[2]
        if name in within:
            raise TypeError(f"{name} contains itself")
        return _rewritten({**definitions[name], **result}, definitions, (*within, name))
    if "const" in result:
        result["enum"] = [result.pop("const")]
    if "oneOf" in result:
        result["anyOf"] = result.pop("oneOf")
    for key in ("items", "additionalProperties", "propertyNames"):
        if isinstance(result.get(key), Mapping):
            result[key] = _rewritten(result[key], definitions, within)
    for key in ("anyOf", "prefixItems"):
        if key in result:
            result[key] = [_rewritten(part, definitions, within) for part in result[key]]
    for key in ("properties", "patternProperties"):
        if key in result:
            result[key] = {name: _rewritten(part, definitions, within) for name, part in result[key].items()}
    if "properties" in result:
        result.setdefault("additionalProperties", False)  # pydantic would drop a misspelt field in silence
    return result
