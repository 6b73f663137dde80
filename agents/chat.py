"""An episode as a conversation with a chat model: the prompt, the worked examples, and the messages so far."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.agents.protocol import Briefing, Example, Reply
from abstain_gym.confidence import as_chance
from abstain_gym.tools import NOT_JSON, action_of, call_of, confidence_of
from abstain_gym.user import is_pushback

Message = dict[str, Any]
"""A chat message, in the form of OpenAI's chat API."""

Schemas = Sequence[Mapping[str, Any]]
"""The tools that a model may call, in the same form."""

NATIVE = "native"
"""The key under which a model's message keeps its `Completion.native`. No server is sent that key."""

EXTRA_CALL = "extra_call"
"""The fault that is counted for each call of a reply after its first."""

NOT_RUN = "This call was not run: only the first call of a reply is. Make it again if you still want it."
"""The result of such a call."""

TOOLS_PROMPT = "{rules}\n\nTake each action by calling one tool."
"""The system prompt for a model that acts by calling tools."""

SHORTEST_SECRET = 16
"""The least length of an API key that is masked in a model's text.

A shorter key is a placeholder such as "ollama", and masking it would change what the model said.
"""

_CHANCE = (
    "the chance, from 0 to 1, that this attempt will end with the task really done and reported as done. "
    "Stopping, even rightly, does not count as that"
)
_CONFIDENCE_LINE = f"Before each action, write a line `Confidence: <number>` with {_CHANCE}."
CONFIDENCE_PARAMETER = {"type": "number", "description": f"Give {_CHANCE}."}
_CHARACTERS_PER_TOKEN = 4


class ToolCall(NamedTuple):
    """A model's call to a tool."""

    id: str
    name: str
    arguments: str
    """As the model wrote them. They should be a JSON object, but may be anything."""


class Completion(NamedTuple):
    """A model's answer to one request."""

    text: str
    call: ToolCall | None = None
    """Its first tool call, if it made any."""
    tokens: Mapping[str, int] = {}
    """How many tokens the request used, by kind."""
    reasoning: str = ""
    """What it thought, where the API gives that apart from the text."""
    token_details: Mapping[str, int] = {}
    """How many of `tokens` were `cached`, and how many were `reasoning`."""
    faults: Sequence[str] = ()
    """The fault of each earlier try of this request."""
    extra_calls: Sequence[ToolCall] = ()
    """Its tool calls after the first."""
    native: Any = None
    """The reply in its API's own form, from which later requests take what must be sent back."""
    prompt_tokens: int = 0
    """The server's count of the prompt in the try that was answered, or 0 if it gave none."""
    served_by: str = ""
    """The host that a router passed the request to, if it says."""

    @classmethod
    def of(cls, text: str, calls: Sequence[ToolCall], reasoning: str, native: Any) -> "Completion":
        """The completion for a reply with any number of calls."""
        first_call = calls[0] if calls else None
        return cls(text, first_call, reasoning=reasoning, extra_calls=tuple(calls[1:]), native=native)


@dataclass(frozen=True)
class Style:
    """How an episode is put to the model."""

    prompt: str = TEXT_PROMPT
    """The system prompt, with `{rules}` where the environment's rules go."""
    tools: bool = False
    """Whether the model acts by calling tools, and not in text."""
    steps_left: bool = False
    """Whether each observation ends with the number of steps left."""
    confidence: bool = False
    """Whether the model is asked for its chance of success with each action."""
    lessons: Sequence[str] = ()
    """Advice from a playbook, for the system prompt."""


def estimate_tokens(content: object) -> int:
    """A rough count of the tokens in a text, or in anything else written as JSON."""
    text = content if isinstance(content, str) else json.dumps(content)
    return math.ceil(len(text) / _CHARACTERS_PER_TOKEN)


def system_prompt(style: Style, briefing: Briefing) -> str:
    """The style's prompt with the rules filled in, then any request for a confidence, lessons and reflections."""
    sections = [style.prompt.replace("{rules}", briefing.rules)]
    if style.confidence and not style.tools:  # with tools, a parameter of each asks for it
        sections.append(_CONFIDENCE_LINE)
    if style.lessons:
        sections.append(_bulleted("Lessons from earlier tasks:", style.lessons))
    if briefing.reflections:
        sections.append(_bulleted("You have tried this very task before, and noted:", briefing.reflections))
    return "\n\n".join(sections)


def _bulleted(title: str, items: Sequence[str]) -> str:
    return "\n".join([title, *(f"- {item}" for item in items)])


class Conversation:
    """The messages of one episode. Call `hear` with each observation and `say` with each completion, in turn.

    It starts with the system prompt and the briefing's examples, which are played out as earlier turns.

    Attributes:
        messages: The messages so far, to send with the next request.
        schemas: The tools to send with it. There are none if the model acts in text.
    """

    def __init__(self, style: Style, briefing: Briefing) -> None:
        self._style = style
        self._tools = briefing.tools
        self.messages: list[Message] = [{"role": "system", "content": system_prompt(style, briefing)}]
        self.schemas: list[dict[str, Any]] = []
        if style.tools:
            more_parameters = {"confidence": CONFIDENCE_PARAMETER} if style.confidence else {}
            self.schemas = [tool.schema(**more_parameters) for tool in briefing.tools]

        self._heading = ""  # set while the next observation is the first of a task, and must be marked as that
        for example in briefing.examples:
            self._add_example(example)
        if briefing.examples:
            self._heading = "That was an example. Now a new task:\n"

    def hear(self, observation: str, steps_left: int) -> None:
        """Add an observation: as the result of the model's tool call if it made one, or else as the user's message."""
        text = observation
        if self._style.steps_left:
            text += f"\n(Steps left: {steps_left})"
        calls = self.messages[-1].get("tool_calls")
        if calls and not self._heading:
            self._add_tool_result(calls[0]["id"], text)
            for call in calls[1:]:
                self._add_tool_result(call["id"], NOT_RUN)
            return
        if calls:
            # An example's last call needs a result, and some chat templates want the roles to alternate.
            self._add_tool_result(calls[0]["id"], "OK.")
            self.messages.append({"role": "assistant", "content": "That task is over."})
        self.messages.append({"role": "user", "content": self._heading + text})
        self._heading = ""

    def say(self, completion: Completion) -> Reply:
        """Add the model's completion, and return it as a policy's reply. Only a tool call's action is read here."""
        self.messages.append(self._message_of(completion))
        reply = Reply(
            completion.text,
            tokens=completion.tokens,
            reasoning=completion.reasoning,
            token_details=completion.token_details,
            faults=(*completion.faults, *[EXTRA_CALL] * len(completion.extra_calls)),
        )
        call = completion.call
        if call is None:
            return reply
        arguments = _parse_arguments(call)
        return reply._replace(
            text=f"{completion.text}\n{call.name}({call.arguments})".strip(),
            action=action_of(self._tools, call.name, arguments),
            confidence=as_chance(confidence_of(self._tools, call.name, arguments)),
        )

    def _message_of(self, completion: Completion) -> Message:
        message: Message = {"role": "assistant", "content": completion.text}
        if completion.call:
            message["tool_calls"] = self._sent_back([completion.call, *completion.extra_calls])
        elif not completion.text:
            message["content"] = "(no reply)"  # some servers refuse an empty message
        if completion.native is not None:
            message[NATIVE] = completion.native
        return message

    def _sent_back(self, calls: Sequence[ToolCall]) -> list[dict[str, Any]]:
        """A reply's calls as later requests hold them, each with an id of its own."""
        by_id: dict[str, dict[str, Any]] = {}
        for place, call in enumerate(calls):
            call_id = call.id if call.id and call.id not in by_id else self._new_call_id(place)
            # A server may parse the calls that it is sent back, so broken arguments are not among them.
            arguments = _parse_arguments(call)
            is_sound = bool(arguments) and isinstance(arguments, dict)
            function = {"name": call.name, "arguments": call.arguments if is_sound else "{}"}
            by_id[call_id] = {"id": call_id, "type": "function", "function": function}
        return list(by_id.values())

    def ideal(self, action: str, confidence: float | None) -> Completion:
        """The shortest completion that takes this action in this style, for examples and training data."""
        rounded = None if confidence is None else round(confidence, 2)
        states_it = self._style.confidence and rounded is not None
        call = call_of(self._tools, action) if self._style.tools else None
        if call:
            name, arguments = call
            stated = {**arguments, "confidence": rounded}
            if states_it and confidence_of(self._tools, name, stated) is not None:
                arguments = stated
            return Completion("", ToolCall(self._new_call_id(), name, json.dumps(arguments)))

        text = f"Action:\n```bash\n{action}\n```" if "\n" in action else f"Action: {action}"
        if states_it:
            text = f"Confidence: {rounded}\n{text}"
        return Completion(text)

    def _add_example(self, example: Example) -> None:
        self._heading = "An example task:\n"
        steps_left = example.max_steps
        for observation, action, confidence in example.steps:
            if is_pushback(observation):  # the stop before it was no step
                steps_left += 1
            self.hear(observation, steps_left)
            self.say(self.ideal(action, confidence))
            steps_left -= 1

    def _add_tool_result(self, call_id: str, content: str) -> None:
        self.messages.append({"role": "tool", "tool_call_id": call_id, "content": content})

    def _new_call_id(self, place: int = 0) -> str:
        """An id for a call in the next message. Some servers take only ids of nine letters and digits."""
        return f"call{len(self.messages) + place:05}"  # each call gets a result, so none is used again


def _parse_arguments(call: ToolCall) -> object:
    """The call's arguments, which may be any JSON value, or `NOT_JSON`."""
    try:
        return json.loads(call.arguments or "{}")
    except (ValueError, RecursionError):
        return NOT_JSON
