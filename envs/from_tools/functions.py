"""A plain Python function as a tool: its schema from its annotations, and its arguments from JSON."""

import inspect
import json
from collections.abc import Callable, Mapping
from copy import deepcopy
from types import SimpleNamespace
from typing import Any, get_type_hints

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from abstain_gym.envs.from_tools.docstrings import read_docstring
from abstain_gym.envs.from_tools.results import as_json
from abstain_gym.envs.from_tools.schemas import self_contained
from abstain_gym.errors import InputError
from abstain_gym.json_values import Schema
from abstain_gym.simulator import InvalidActionError
from abstain_gym.tools import JsonTool

_Parameter = inspect.Parameter


class ToolFunction:
    """A function that takes the state and then annotated arguments, with the `JsonTool` that describes it.

    Raises:
        InputError: If the function cannot be a tool. It says what to change.
    """

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.function = function
        self._adapters: dict[str, TypeAdapter[Any]] = {}
        self._defaults: dict[str, Any] = {}
        docstring = read_docstring(inspect.getdoc(function) or "")
        schemas = {}
        for parameter in _parameters_after_state(name, function):
            try:
                schema = schemas[parameter.name] = self._add(parameter)
            except (TypeError, NameError, PydanticUserError) as error:
                why = "its type has no JSON schema" if isinstance(error, PydanticUserError) else error
                raise InputError(f"the parameter {parameter.name} of the tool {name} is unsupported: {why}") from error
            if parameter.name in docstring.parameters:
                schema["description"] = docstring.parameters[parameter.name]
        self.tool = JsonTool(name, docstring.about, schemas)

    def __reduce__(self) -> tuple[Any, ...]:
        return ToolFunction, (self.tool.name, self.function)

    def _add(self, parameter: _Parameter) -> dict[str, Any]:
        """Take a parameter on, and return its schema."""
        if parameter.kind not in (_Parameter.POSITIONAL_OR_KEYWORD, _Parameter.KEYWORD_ONLY):
            raise TypeError("each argument must have a name by which it can be passed")
        if parameter.annotation is _Parameter.empty:
            raise TypeError("it has no annotation")
        if isinstance(parameter.default, FieldInfo):
            raise TypeError("write Annotated[TYPE, Field(...)], and not a Field as the default")
        adapter = self._adapters[parameter.name] = TypeAdapter(_resolved(parameter.annotation, self.function))
        schema = self_contained(adapter.json_schema())
        schema.pop("default", None)  # only the signature can make an argument optional
        if parameter.default is not _Parameter.empty:
            self._defaults[parameter.name] = parameter.default
            schema["default"] = as_json(parameter.default)
        return schema

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """New Python values for a call's JSON arguments. A tool may keep or change them, so no two worlds share any.

        Raises:
            InvalidActionError: If one fails a check that `Toolbox` does not make, such as being a date.
        """
        arguments = deepcopy(self._defaults)
        for name, value in given.items():
            if name in arguments and value == self.tool.defaults[name]:
                continue
            try:
                arguments[name] = self._adapters[name].validate_json(json.dumps(value), strict=True)
            except ValidationError:  # pydantic's own words change between releases, and an observation may not
                schema = _shape(self.tool.parameters[name])
                raise InvalidActionError(f"{self.tool.name}: {name} must fit {schema}.") from None
        return arguments

    @property
    def listing(self) -> str:
        """Its entry in the rules: its form and purpose, and a line for each argument of which there is more to say."""
        lines = [f"- {self.tool.usage}: {self.tool.about}".removesuffix(": ")]
        for name, schema in self.tool.parameters.items():
            notes = [schema["description"]] if "description" in schema else []
            if not schema.keys() <= {"type", "enum", "description"}:
                notes.append(_shape(schema))
            if notes:
                lines.append(f"  {name}: {' '.join(notes)}")
        return "\n".join(lines)


def _shape(schema: Schema) -> str:
    return json.dumps({key: value for key, value in schema.items() if key != "description"}, sort_keys=True)


def _parameters_after_state(name: str, function: Callable[..., Any]) -> list[_Parameter]:
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        raise InputError(f"the tool {name} is async; wrap it in a plain function")
    if inspect.ismethod(function) and not inspect.isclass(function.__self__):
        unbound = function.__qualname__
        raise InputError(f"the tool {name} is bound to one object, but each world has its own state; give {unbound}")
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters or parameters[0].kind not in (_Parameter.POSITIONAL_ONLY, _Parameter.POSITIONAL_OR_KEYWORD):
        raise InputError(f"the tool {name} must take the state as its first argument")
    return parameters[1:]


def _resolved(annotation: Any, function: Callable[..., Any]) -> Any:
    """One annotation with its strings evaluated. The others, such as the state's, may name what is never imported."""
    holder = SimpleNamespace(__annotations__={"it": annotation})
    names = getattr(inspect.unwrap(function), "__globals__", {})
    return get_type_hints(holder, names, include_extras=True)["it"]
