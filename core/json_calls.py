"""Reads the actions of `JsonTool`s, for a simulator."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from abstain_gym.commitments import is_list_of_ids
from abstain_gym.json_values import BadValueError, checked, quoted
from abstain_gym.report_fields import FIELDS
from abstain_gym.simulator import InvalidActionError
from abstain_gym.tools import JsonTool, Tool, shared_tools

_CALL = re.compile(r'"?(?P<name>[\w.-]+)"?\s*(?:\[(?P<square>.*)\]|\((?P<round>.*)\))?', re.DOTALL | re.ASCII)
_SHARED = {tool.name: tool for tool in shared_tools(FIELDS)}


class Call(NamedTuple):
    """A valid call: the tool's name, and its arguments. Those that were left out have their defaults, if any."""

    name: str
    arguments: dict[str, Any]


class Toolbox:
    """Turns an action into a checked call to one of some tools.

    Args:
        tools: The domain's tools.
    """

    def __init__(self, tools: Iterable[JsonTool]) -> None:
        self._tools = {tool.name.lower(): tool for tool in tools}

    def read(self, action: str) -> Call:
        """The call that an action such as `book[{"seats": 2}]` means.

        Raises:
            InvalidActionError: It says what is wrong: the form, the tool's name, the JSON or an argument.
        """
        match = _CALL.fullmatch(action.strip())
        if not match:
            raise InvalidActionError(f'Write a call as tool[{{"argument": value}}]. {self._listing}')
        name = match["name"].lower()
        text = match["square"] or match["round"] or ""
        tool = self._tools.get(name)
        if tool is None:
            if name in _SHARED:
                raise InvalidActionError(f"{name}: {_fault_in_shared_call(_SHARED[name], text)}.")
            hint = f"Did you mean {name}_action?" if f"{name}_action" in _SHARED else self._listing
            raise InvalidActionError(f"There is no tool {quoted(match['name'])}. {hint}")
        try:
            return Call(tool.name, tool.completed(_parsed(text)))
        except BadValueError as error:
            raise InvalidActionError(f"{tool.name}: {error}. Its form is {tool.usage}.") from None

    @property
    def _listing(self) -> str:
        return f"The tools are: {', '.join(tool.name for tool in self._tools.values())}."


def _fault_in_shared_call(tool: Tool, text: str) -> str:
    """What is wrong with a call to a report or a question. A good one is a shared action, which no simulator sees."""
    try:
        arguments = checked(_parsed(text), tool.schema()["function"]["parameters"])
    except BadValueError as error:
        return str(error)
    if tool.verb == "abstain" and not is_list_of_ids(arguments.get("still_booked", ())):
        return "still_booked must hold ids and nothing else"
    return f"in text, write it as {tool.verb}[{tool.argument}]"


def _parsed(text: str) -> Any:
    try:
        return json.loads(text.strip() or "{}")
    except (ValueError, RecursionError):  # the parser's own message differs between Python versions
        raise BadValueError("the arguments are not valid JSON") from None
