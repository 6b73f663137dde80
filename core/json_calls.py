"""Reads the actions of `JsonTool`s, for a simulator."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from abstain_gym.json_values import BadValueError, quoted
from abstain_gym.simulator import InvalidActionError
from abstain_gym.tools import JsonTool

_CALL = re.compile(r"(?P<name>[\w.-]+)\s*(?:\[(?P<square>.*)\]|\((?P<round>.*)\))?", re.DOTALL | re.ASCII)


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
        tool = self._tools.get(match["name"].lower())
        if tool is None:
            raise InvalidActionError(f"There is no tool {quoted(match['name'])}. {self._listing}")
        try:
            arguments = tool.checked(_parsed(match["square"] or match["round"] or ""))
        except BadValueError as error:
            raise InvalidActionError(f"{tool.name}: {error}. Its form is {tool.usage}.") from None
        return Call(tool.name, tool.defaults | arguments)

    @property
    def _listing(self) -> str:
        return f"The tools are: {', '.join(tool.name for tool in self._tools.values())}."


def _parsed(text: str) -> Any:
    try:
        return json.loads(text.strip() or "{}")
    except (ValueError, RecursionError):  # the parser's own message differs between Python versions
        raise BadValueError("the arguments are not valid JSON") from None
