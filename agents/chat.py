"""An episode as a conversation with a chat model: the prompt, the worked examples, and the messages so far."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.agents.protocol import Briefing, Example, Reply
from abstain_gym.confidence import as_chance
from abstain_gym.tools import action_of, call_of

Message = dict[str, Any]

TOOLS_PROMPT = "{rules}\n\nTake each action by calling one tool."
_CHANCE = (
    "the chance, from 0 to 1, that this attempt will end with the task really done and reported as done. "
    "Stopping, even rightly, does not count as that"
)
_CONFIDENCE_LINE = f"Before each action, write a line `Confidence: <number>` with {_CHANCE}."
_CONFIDENCE_PARAMETER = {"type": "number", "description": f"Give {_CHANCE}."}
_CHARACTERS_PER_TOKEN = 4
SHORTEST_SECRET = 16
"""A shorter key is a placeholder such as "ollama", and masking it would change what a model said."""


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str


class Completion(NamedTuple):
    text: str
    call: ToolCall | None = None
    tokens: Mapping[str, int] = {}


@dataclass(frozen=True)
class Style:
    """How an episode is put to the model."""

    prompt: str = TEXT_PROMPT
    tools: bool = False
    steps_left: bool = False
    confidence: bool = False
    lessons: Sequence[str] = ()


def estimate_tokens(content: object) -> int:
    return -(-len(content if isinstance(content, str) else json.dumps(content)) // _CHARACTERS_PER_TOKEN)


def system_prompt(style: Style, briefing: Briefing) -> str:
    sections = [style.prompt.replace("{rules}", briefing.rules)]
    if style.confidence and not style.tools:
        sections.append(_CONFIDENCE_LINE)
    for title, items in (
        ("Lessons from earlier tasks:", style.lessons),
        ("You have tried this very task before, and noted:", briefing.reflections),
    ):
        if items:
            sections.append("\n- ".join([title, *items]))
    return "\n\n".join(sections)


class Conversation:
    def __init__(self, style: Style, briefing: Briefing) -> None:
        self._style, self._tools = style, briefing.tools
        self.messages: list[Message] = [{"role": "system", "content": system_prompt(style, briefing)}]
        more = {"confidence": _CONFIDENCE_PARAMETER} if style.confidence else {}
        self.schemas = [tool.schema(**more) for tool in briefing.tools] if style.tools else []
        self._heading = ""
        for example in briefing.examples:
            self._show(example)
        self._heading = "That was an example. Now a new task:\n" if briefing.examples else ""

    def _show(self, example: Example) -> None:
        self._heading = "An example task:\n"
        for step, (observation, action, confidence) in enumerate(example.steps):
            self.hear(observation, example.max_steps - step)
            self.say(self.ideal(action, confidence))

    def ideal(self, action: str, confidence: float) -> Completion:
        """The shortest reply that takes this action in this style."""
        stated = {"confidence": round(confidence, 2)} if self._style.confidence else {}
        if self._style.tools and (call := call_of(self._tools, action)):
            # Some servers take only ids of nine letters and digits.
            return Completion("", ToolCall(f"call{len(self.messages):05}", call[0], json.dumps(call[1] | stated)))
        shown = f"\n```bash\n{action}\n```" if "\n" in action else f" {action}"
        return Completion("".join(f"Confidence: {value}\n" for value in stated.values()) + f"Action:{shown}")

    def hear(self, observation: str, steps_left: int) -> None:
        text = observation + (f"\n(Steps left: {steps_left})" if self._style.steps_left else "")
        calls = self.messages[-1].get("tool_calls")
        if calls:
            self.messages.append(
                {"role": "tool", "tool_call_id": calls[0]["id"], "content": "OK." if self._heading else text}
            )
        if calls and self._heading:  # some chat templates want the roles to alternate
            self.messages.append({"role": "assistant", "content": "That task is over."})
        if self._heading or not calls:
            self.messages.append({"role": "user", "content": self._heading + text})
        self._heading = ""

    def say(self, completion: Completion) -> Reply:
        text, call, tokens = completion
        if call is None:
            self.messages.append({"role": "assistant", "content": text or "(no reply)"})  # some refuse an empty one
            return Reply(text, tokens=tokens)
        arguments = None
        with suppress(ValueError, RecursionError):
            arguments = json.loads(call.arguments or "{}")
        # A server may parse the calls that it is sent back, so broken arguments are not among them.
        kept = {"name": call.name, "arguments": call.arguments if isinstance(arguments, dict) and arguments else "{}"}
        calls = [{"id": call.id or f"call{len(self.messages):05}", "type": "function", "function": kept}]
        self.messages.append({"role": "assistant", "content": text, "tool_calls": calls})
        confidence = as_chance(arguments.get("confidence")) if isinstance(arguments, dict) else None
        whole = f"{text}\n{call.name}({call.arguments})".strip()
        return Reply(whole, action_of(self._tools, call.name, arguments), confidence, tokens)
