"""Turns a chat into tokens by a tokenizer's own template, one turn at a time."""

from collections.abc import Mapping, Sequence
from typing import Any

from abstain_gym.errors import InputError

# Placeholders in sample chats, by which to find what a template puts around each kind of text.
_RULES = "<<the rules>>"
_THOUGHT = "<<the thought>>"
_REPLY = "<<the reply>>"
_OBSERVATION = "<<the observation>>"

_ASKED = {"role": "user", "content": _OBSERVATION}
_REASONING_KEYS = ("reasoning_content", "reasoning", "thinking")  # each template reads one of these, if any


class ChatTemplate:
    """Encodes a chat without encoding its earlier turns again.

    Attributes:
        reply_prompt: The text between an observation and the model's next reply.

    Raises:
        InputError: If the template cannot render a chat of several turns.
    """

    def __init__(self, tokenizer: Any, settings: Mapping[str, Any]) -> None:
        self._tokenizer = tokenizer
        self._settings = settings
        sample = [{"role": "user", "content": "."}, {"role": "assistant", "content": _REPLY}, _ASKED]
        self._takes_parts = False
        if _REPLY not in self._try(sample):
            self._takes_parts = True  # as the templates of some multimodal models do
        _, reply, after_reply = self._render(sample).rpartition(_REPLY)
        before, observation, self.reply_prompt = after_reply.partition(_OBSERVATION)
        if not (reply and observation):
            raise InputError("the tokenizer's chat template does not render a reply and the message after it")
        self._before_observation = self._encode(before)
        self._after_observation = self._encode(self.reply_prompt)
        # A template without the role may raise, or may silently leave the rules out.
        self._has_system_role = _RULES in self._try([{"role": "system", "content": _RULES}, _ASKED])

    def opening(self, messages: Sequence[Mapping[str, str]]) -> list[int]:
        """The tokens of the system prompt and the task, up to where the model's first reply starts."""
        if not self._has_system_role:
            system, task = messages
            messages = [{"role": "user", "content": f"{system['content']}\n\n{task['content']}".lstrip()}]
        return self._encode(self._render(messages))

    def next_turn(self, reply: Sequence[int], observation: str) -> list[int]:
        """The tokens from the end of this reply to the start of the next one."""
        before = self._before_observation
        # The model has usually written the tokens that end its turn.
        written = max(count for count in range(len(before) + 1) if _ends_with(reply, before[:count]))
        # An observation may echo what the model wrote, and must stay text.
        text = self._encode(observation, split_special_tokens=True)
        return [*before[written:], *text, *self._after_observation]

    def around_reasoning(self) -> tuple[str, str] | None:
        """What the model writes before its reasoning, and between that and its reply. None if the template has none.

        The first is "" if the prompt itself opens the reasoning.
        """
        reasoned = {"role": "assistant", "content": _REPLY, **dict.fromkeys(_REASONING_KEYS, _THOUGHT)}
        _, _, turn = self._try([_ASKED, reasoned], add_generation_prompt=False).partition(_OBSERVATION)
        before, _, rest = turn.partition(_THOUGHT)
        between, reply, _ = rest.partition(_REPLY)
        prompt = self.reply_prompt.rstrip()
        if not (reply and between.strip() and before.startswith(prompt)):  # the last fails if reasoning is switched off
            return None
        return before.removeprefix(prompt).strip(), between.strip()

    def _try(self, messages: Sequence[Mapping[str, str]], *, add_generation_prompt: bool = True) -> str:
        """The rendered messages, or "" if the template refuses them."""
        try:
            return self._render(messages, add_generation_prompt=add_generation_prompt)
        except Exception:  # a template is a program, and may raise anything
            return ""

    def _render(self, messages: Sequence[Mapping[str, Any]], *, add_generation_prompt: bool = True) -> str:
        if self._takes_parts:
            messages = [{**each, "content": [{"type": "text", "text": each["content"]}]} for each in messages]
        return str(
            self._tokenizer.apply_chat_template(
                messages, add_generation_prompt=add_generation_prompt, tokenize=False, **self._settings
            )
        )

    def _encode(self, text: str, **settings: Any) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, **settings))


def _ends_with(tokens: Sequence[int], ending: Sequence[int]) -> bool:
    return not ending or list(tokens[-len(ending) :]) == list(ending)
