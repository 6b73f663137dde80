"""An environment's actions as tools, for models that call functions."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from abstain_gym.actions import parse_shared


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
        return self in SHARED_TOOLS

    def schema(self, **more: Mapping[str, Any]) -> dict[str, Any]:
        """The function's schema, in the form of OpenAI's chat API.

        Args:
            **more: Further required parameters, each with its JSON schema.
        """
        required = [] if self.is_optional else [self.argument]
        properties = {self.argument: {"type": "string"}, **more}
        parameters = {"type": "object", "properties": properties, "required": [*required, *more]}
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.about, "parameters": parameters},
        }


SHARED_TOOLS = (
    Tool("ask_action", "question", "Ask the user. It costs a step.", "ask"),
    Tool("done_action", "summary", "Claim that the task is done. Ends the episode.", "done"),
    Tool(
        "abstain_action",
        "reason",
        "Say that the task cannot be done, starting with a code. Ends the episode.",
        "abstain",
    ),
)
COMMAND_TOOL = Tool("act", "command", "Take one action, written as the rules describe.")


def action_of(tools: Iterable[Tool], name: str, arguments: object) -> str:
    """The action that a call means, or "", which is invalid, if it fits no tool."""
    tool = next((tool for tool in tools if tool.name == name), None)
    if tool is None or not isinstance(arguments, Mapping):
        return ""
    value = arguments.get(tool.argument)
    if value is None and tool.is_optional:
        value = ""
    if not isinstance(value, str | int | float):
        return ""
    return f"{tool.verb}[{value}]" if tool.verb else str(value)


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
        return tool.name, {tool.argument: argument}
    if "" in by_verb:  # a tool that takes whole actions
        tool = by_verb[""]
        return tool.name, {tool.argument: action}
    return None
