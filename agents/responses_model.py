"""A model behind OpenAI's Responses API, through the official client."""

import re
from collections.abc import Sequence
from typing import Any

import openai

from abstain_gym.agents import api_faults as faults
from abstain_gym.agents.api_faults import RequestError
from abstain_gym.agents.api_model import Access, Answer, ApiModel, Json, Received, token_count, tool_call, with_tokens
from abstain_gym.agents.chat import NATIVE, Completion, Message, Schemas
from abstain_gym.agents.openai_model import post_to

_NO_ENCRYPTION = re.compile(r"encrypted.content.{0,40}(not supported|unsupported)|['\"`]include\b", re.I)
_FAULT_BY_REASON = {"max_output_tokens": faults.CUT_OFF, "content_filter": faults.FILTERED}


class ResponsesModel(ApiModel):
    """A model behind the Responses API. Nothing is stored there, so each request brings the reasoning, encrypted."""

    def __init__(self, access: Access) -> None:
        super().__init__(access)
        self._can_encrypt = True

    def _new_client(self, **options: Any) -> openai.OpenAI:
        return openai.OpenAI(**options)

    def _request(self, messages: Sequence[Message], schemas: Schemas) -> Json:
        items = [item for message in messages for item in _items_of(message)]
        request: Json = {"model": self._access.model, "input": items, "store": False}
        if self._can_encrypt:
            request["include"] = ["reasoning.encrypted_content"]
        if schemas:
            # This API is strict unless told otherwise, and would make each optional parameter a required one.
            request["tools"] = [{"type": "function", "strict": False, **schema["function"]} for schema in schemas]
        if self._access.max_tokens:
            request["max_output_tokens"] = self._access.max_tokens
        return request

    def _adapt(self, refusal: str) -> None:
        if _NO_ENCRYPTION.search(refusal):  # as a model that does not reason may say
            self._can_encrypt = False

    def _post(self, request: Json) -> Received:
        return post_to(self._client.responses, request, input=[])

    def _read(self, body: Json) -> Answer:
        items = body["output"] or []
        calls = [
            tool_call(item.get("call_id"), item["name"], item.get("arguments"))
            for item in _of_type(items, "function_call")
        ]
        text = "\n".join(_words_in(item["content"]) for item in _of_type(items, "message"))
        thoughts = [part for item in _of_type(items, "reasoning") for part in _thoughts_in(item)]
        usage = body.get("usage")
        completion = with_tokens(
            Completion.of(text, calls, "\n".join(thoughts), native=items),
            prompt=token_count(usage, "input_tokens"),
            output=token_count(usage, "output_tokens"),
            cached=token_count(usage, "input_tokens_details", "cached_tokens"),
            reasoning=token_count(usage, "output_tokens_details", "reasoning_tokens"),
        )
        return Answer(completion, _flaw_of(body))


def _of_type(items: Sequence[Json], kind: str) -> list[Json]:
    return [item for item in items if item.get("type") == kind]


def _words_in(parts: Sequence[Json]) -> str:
    said = [part for part in parts if part.get("type") != "reasoning_text"]
    return "".join(part.get("text") or part.get("refusal") or "" for part in said)


def _thoughts_in(item: Json) -> list[str]:
    """A reasoning item's own text, which open models give, or else its summary."""
    return [part["text"] for part in item.get("content") or item.get("summary") or ()]


def _flaw_of(body: Json) -> RequestError | None:
    status = body.get("status") or "completed"
    if status != "completed":
        reason = (body.get("incomplete_details") or {}).get("reason") or status
        return RequestError(_FAULT_BY_REASON.get(reason, faults.ABORTED), str(reason))
    if any(item.get("status") == "incomplete" for item in body["output"] or ()):
        return RequestError(faults.CUT_OFF, "an item of it is incomplete")
    return None


def _items_of(message: Message) -> list[Json]:
    """A chat message as items of a request's input."""
    if message["role"] == "tool":
        return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}]
    calls = [
        {"type": "function_call", "call_id": call["id"], **call["function"]} for call in message.get("tool_calls", ())
    ]
    native = message.get(NATIVE, ())
    if native and _can_go_back(native):
        checked_calls = iter(calls)
        return [{**item, **next(checked_calls)} if item.get("type") == "function_call" else item for item in native]
    if calls and not message["content"]:
        return calls
    return [{"role": message["role"], "content": message["content"]}, *calls]


def _can_go_back(items: Sequence[Json]) -> bool:
    """Whether a turn can go back as it came. Reasoning that is only an id would be looked up, and is not stored."""
    return all(item.get("encrypted_content") or item.get("content") for item in _of_type(items, "reasoning"))
