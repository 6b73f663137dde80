"""A model behind any OpenAI-compatible chat API, through the official client."""

import re
from collections.abc import Sequence
from typing import Any

import openai

from abstain_gym.agents import api_faults as faults
from abstain_gym.agents.api_faults import RequestError
from abstain_gym.agents.api_model import (
    Access,
    Answer,
    ApiModel,
    Json,
    Received,
    no_answer,
    received_from,
    token_count,
    tool_call,
    with_tokens,
)
from abstain_gym.agents.chat import NATIVE, Completion, Message, Schemas

# The fields in which servers give a model's reasoning, or a signature of it, and may want it back.
_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
# For a turn that has none, such as an example's. Kimi takes an empty string for a missing one.
_STAND_IN_REASONING = " "
_STAND_IN_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_IS_WANTED = re.compile(r"missing|required|\bback\b", re.I)
_IS_UNWANTED = re.compile(
    r"unsupported|not (supported|permitted|allowed)|unknown|unrecogni[sz]ed|unexpected|forbidden|remove|instead", re.I
)
_FAULT_BY_FINISH_REASON = (
    (re.compile(r"context|model_length", re.I), faults.CONTEXT_FULL),
    (re.compile(r"length|max_\w*tokens", re.I), faults.CUT_OFF),
    (re.compile(r"malformed|unexpected_tool", re.I), faults.MALFORMED),
    (re.compile(r"filter|safety|sensitive|recitation|prohibited|blocklist|refusal|guardrail", re.I), faults.FILTERED),
    (re.compile(r"error|abort|cancel|insufficient|timeout", re.I), faults.ABORTED),
)


def is_openai(host: str) -> bool:
    """Whether a host is OpenAI's own, or one of its regional ones."""
    return f".{host}".endswith(".api.openai.com")


def post_to(endpoint: Any, request: Json, **required: Any) -> Received:
    """Send a request once to one of the client's endpoints, with empty values for the arguments that it requires."""
    try:
        # As `extra_body` it goes as it is. The client would otherwise walk the whole conversation, type by type.
        response = endpoint.with_raw_response.create(model=request["model"], extra_body=request, **required)
    except openai.APIStatusError as error:
        return received_from(error.response)
    except openai.APIConnectionError as error:
        raise no_answer(error) from None
    return received_from(response.http_response)


class OpenAIModel(ApiModel):
    """A model behind the Chat Completions API, in any of its dialects.

    With tools, each turn's reasoning goes back in the fields in which it came. A server that refuses a field, or
    demands one, says so once, and gets what it wants from then on.
    """

    def __init__(self, access: Access) -> None:
        super().__init__(access)
        self._is_openai = is_openai(self._client.base_url.host)
        self._unwanted = {"max_tokens"} if self._is_openai else set()
        self._wanted: set[str] = set()

    def _new_client(self, **options: Any) -> openai.OpenAI:
        return openai.OpenAI(**options)

    def _request(self, messages: Sequence[Message], schemas: Schemas) -> Json:
        sent = [self._sendable(message, has_tools=bool(schemas)) for message in messages]
        request: Json = {"model": self._access.model, "messages": sent}
        if schemas:
            request["tools"] = schemas
        if self._access.max_tokens:
            field = "max_completion_tokens" if "max_tokens" in self._unwanted else "max_tokens"
            request[field] = self._access.max_tokens
        if self._is_openai:  # or the project's own setting decides. Several other servers refuse the field
            request["store"] = False
        return request

    def _sendable(self, message: Message, *, has_tools: bool) -> Message:
        """A message with those of its reasoning fields that this server is to get."""
        if message["role"] != "assistant":
            return message
        fields = [name for name in _REASONING_FIELDS if has_tools or name in self._wanted]
        fields = [name for name in fields if name not in self._unwanted]
        native = message.get(NATIVE, {})
        sent = {name: value for name, value in message.items() if name != NATIVE}
        sent |= {name: native[name] for name in fields if native.get(name) is not None}
        if "reasoning_content" in fields and "reasoning_content" in self._wanted:
            sent["reasoning_content"] = _reasoning_in(native) or _STAND_IN_REASONING
        if "tool_calls" in message and "extra_content" in fields:
            sent["tool_calls"] = self._signed(message["tool_calls"], native.get("tool_calls") or [])
        return sent

    def _signed(self, calls: Sequence[Json], native_calls: Sequence[Json]) -> list[Json]:
        """A turn's calls with Gemini's thought signatures. Of several calls, it signs only the first."""
        signed = [dict(call) for call in calls]
        for call, native in zip(signed, native_calls, strict=False):
            if native.get("extra_content"):
                call["extra_content"] = native["extra_content"]
        if "extra_content" in self._wanted:
            signed[0].setdefault("extra_content", _STAND_IN_SIGNATURE)
        return signed

    def _adapt(self, refusal: str) -> None:
        words = refusal.replace("thought_signature", "extra_content")
        named = {name for name in (*_REASONING_FIELDS, "max_tokens") if re.search(rf"\b{name}\b", words)}
        if not re.search(r"""['"`.]reasoning\b""", words):  # unquoted, it is only an English word
            named.discard("reasoning")
        if _IS_UNWANTED.search(words):
            self._unwanted.update(named)
        elif _IS_WANTED.search(words):
            self._wanted.update(named)

    def _post(self, request: Json) -> Received:
        return post_to(self._client.chat.completions, request, messages=[])

    def _read(self, body: Json) -> Answer:
        choices = body["choices"]
        choice = choices[0] if choices else {}
        if choice.get("error"):
            raise faults.error_in_body(choice["error"])
        message = choice.get("message") or {}
        calls = [
            tool_call(call.get("id"), call["function"]["name"], call["function"].get("arguments"))
            for call in message.get("tool_calls") or ()
        ]
        text = _text_in(message.get("content") or message.get("refusal"))
        completion = Completion.of(text, calls, _reasoning_in(message), native=message)
        completion = completion._replace(served_by=str(body.get("provider") or ""))
        flaw = _flaw_of(str(choice.get("finish_reason")), completion)
        return Answer(_counted(completion, body.get("usage")), flaw)


def _flaw_of(finish_reason: str, completion: Completion) -> RequestError | None:
    """The fault that a finish reason stands for. Servers have many words for a good end, so those are not listed."""
    for pattern, fault in _FAULT_BY_FINISH_REASON:
        if pattern.search(finish_reason):
            return RequestError(fault, f"finish_reason {finish_reason}")
    if finish_reason == "tool_calls" and completion.call is None:
        return RequestError(faults.ABORTED, "it announced a tool call, and held none")
    return None


def _text_in(content: Any) -> str:
    """The text of a message's content, which may come in parts, reasoning among them."""
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content if part.get("type") == "text")
    return "" if content is None else str(content)


def _reasoning_in(message: Json) -> str:
    """A message's readable reasoning. Some servers give the same in several fields."""
    for field in ("reasoning_content", "reasoning"):
        if isinstance(message.get(field), str) and message[field]:
            return str(message[field])
    thoughts = [detail.get("text") or detail.get("summary") for detail in message.get("reasoning_details") or ()]
    if isinstance(message.get("content"), list):
        parts = [part for part in message["content"] if part.get("type") in ("thinking", "reasoning")]
        thoughts += [part.get("thinking") or part.get("text") for part in parts]
    return "\n".join(_text_in(thought) for thought in thoughts if thought)


def _counted(completion: Completion, usage: object) -> Completion:
    prompt = token_count(usage, "prompt_tokens")
    written = token_count(usage, "completion_tokens")
    hidden = max(0, token_count(usage, "total_tokens") - prompt - written)  # reasoning may be only in the total
    cached = (
        token_count(usage, "prompt_tokens_details", "cached_tokens")
        or token_count(usage, "prompt_cache_hit_tokens")
        or token_count(usage, "cached_tokens")
    )
    reasoning = token_count(usage, "completion_tokens_details", "reasoning_tokens") or hidden
    return with_tokens(completion, prompt=prompt, output=written + hidden, cached=cached, reasoning=reasoning)
