"""A model behind Anthropic's Messages API, through the official client, with prompt caching."""

import json
import re
import time
from collections.abc import Iterable, Sequence
from typing import Any

import anthropic

from abstain_gym.agents import api_faults as faults
from abstain_gym.agents.api_faults import RequestError
from abstain_gym.agents.api_model import (
    Access,
    Answer,
    ApiModel,
    Json,
    Received,
    no_answer,
    parse_json,
    received_from,
    token_count,
    tool_call,
    with_tokens,
)
from abstain_gym.agents.chat import NATIVE, Completion, Message, Schemas

DEFAULT_MAX_TOKENS = 16_384
"""The API requires a limit. Any budget for thinking is added to this one."""

_HIGHEST_LIMIT = re.compile(r"max_tokens: \d+ > (\d+)")
_GOOD_ENDS = ("end_turn", "tool_use", "stop_sequence")
_FAULT_BY_STOP_REASON = {
    "max_tokens": faults.CUT_OFF,
    "refusal": faults.FILTERED,
    "model_context_window_exceeded": faults.CONTEXT_FULL,
    "schema_enforcement_failed": faults.MALFORMED,
}
_FIELD_BY_DELTA = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


class AnthropicModel(ApiModel):
    """A model behind the Messages API. Its thinking goes back as it came, since the server checks the signatures."""

    _address_hint = "is --base-url that of a Messages API?"

    def __init__(self, access: Access) -> None:
        super().__init__(access)
        self._default_limit = DEFAULT_MAX_TOKENS + token_count(dict(access.extra_body), "thinking", "budget_tokens")

    def _new_client(self, **options: Any) -> anthropic.Anthropic:
        if options["base_url"]:
            options["base_url"] = options["base_url"].removesuffix("/v1")  # the client adds it
        return anthropic.Anthropic(open_telemetry=False, **options)

    def _request(self, messages: Sequence[Message], schemas: Schemas) -> Json:
        request: Json = {
            "model": self._access.model,
            "max_tokens": self._access.max_tokens or self._default_limit,
            "messages": _turns_of([message for message in messages if message["role"] != "system"]),
        }
        system = "\n\n".join(message["content"] for message in messages if message["role"] == "system")
        if system.strip():
            request["system"] = [_cached(_text_block(system))]  # the tools come before it, so they are cached too
        if schemas:
            request["tools"] = [_tool_of(schema["function"]) for schema in schemas]
        return request

    def _adapt(self, refusal: str) -> None:
        if highest := _HIGHEST_LIMIT.search(refusal):
            self._default_limit = min(self._default_limit, int(highest[1]))

    def _post(self, request: Json) -> Received:
        # Streamed, since an idle connection may be dropped during a long reply. The client refuses to risk that.
        endpoint = self._client.messages.with_streaming_response
        required = {"model": request["model"], "max_tokens": request["max_tokens"], "messages": []}
        deadline = time.monotonic() + self._access.timeout
        try:
            with endpoint.create(**required, stream=True, extra_body=request) as response:
                return Received(response.status_code, response.headers, _read_until(deadline, response.iter_bytes()))
        except anthropic.APIStatusError as error:
            return received_from(error.response)
        except anthropic.APIConnectionError as error:
            raise no_answer(error) from None

    def _body_of(self, received: Received) -> Json:
        if "event-stream" not in received.headers.get("content-type", ""):  # a proxy may answer in one piece
            return super()._body_of(received)
        lines = [line for line in received.content.splitlines() if line.startswith(b"data:")]
        return _message_of(parse_json(line.removeprefix(b"data:")) for line in lines)

    def _read(self, body: Json) -> Answer:
        blocks = body["content"]
        calls = [
            tool_call(block.get("id"), block["name"], block.get("partial_json") or block.get("input"))
            for block in blocks
            if block["type"] == "tool_use"
        ]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        thoughts = [block.get("thinking") for block in blocks if block["type"] == "thinking"]
        usage = body.get("usage")
        cached = token_count(usage, "cache_read_input_tokens")
        completion = with_tokens(
            Completion.of(text, calls, "\n".join(filter(None, thoughts)), native=blocks),
            prompt=token_count(usage, "input_tokens") + token_count(usage, "cache_creation_input_tokens") + cached,
            output=token_count(usage, "output_tokens"),
            cached=cached,
            reasoning=token_count(usage, "output_tokens_details", "thinking_tokens"),
        )
        reason = body.get("stop_reason")
        if reason in _GOOD_ENDS:
            return Answer(completion)
        fault = _FAULT_BY_STOP_REASON.get(str(reason), faults.ABORTED)
        return Answer(completion, RequestError(fault, f"stop_reason {reason}" if reason else "it has no stop_reason"))


def _read_until(deadline: float, chunks: Iterable[bytes]) -> bytes:
    """A whole stream. The client's timeout is for each chunk, so a server's pings would keep it off for ever."""
    content = bytearray()
    try:
        for chunk in chunks:
            content += chunk
            if time.monotonic() > deadline:
                raise TimeoutError("the reply was still coming")
    except Exception as error:  # the client passes on those of its HTTP library as they are
        raise no_answer(error) from None
    return bytes(content)


def _message_of(events: Iterable[Json]) -> Json:
    """The message that a stream's events build. If the stream broke off, it has no `stop_reason`."""
    blocks: dict[int, Json] = {}
    usage: Json = {}
    stop_reason = None
    for event in events:
        match event.get("type"):
            case "error":
                return event
            case "message_start":
                usage = event["message"].get("usage") or {}
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta" if field := _FIELD_BY_DELTA.get(event["delta"]["type"]):
                block = blocks[event["index"]]
                block[field] = (block.get(field) or "") + event["delta"][field]
            case "message_delta":
                stop_reason = event["delta"].get("stop_reason")
                usage |= {kind: count for kind, count in (event.get("usage") or {}).items() if count is not None}
    return {"content": list(blocks.values()), "stop_reason": stop_reason, "usage": usage}


def _tool_of(function: Json) -> Json:
    described: Json = {key: function[key] for key in ("name", "description") if key in function}
    return {**described, "input_schema": function["parameters"]}


def _turns_of(messages: Sequence[Message]) -> list[Json]:
    """Chat messages as this API's. All the results of one turn's calls must be in the one message after it."""
    breakpoints = _breakpoints(messages)
    turns: list[Json] = []
    for place, message in enumerate(messages):
        blocks = _blocks_of(message)
        if place in breakpoints:
            blocks[-1] = _cached(blocks[-1])
        role = "assistant" if message["role"] == "assistant" else "user"
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        else:
            turns.append({"role": role, "content": blocks})
    return turns


def _breakpoints(messages: Sequence[Message]) -> list[int]:
    """Where to cache: after the examples, which all episodes share, and at the end, for this episode's next request.

    With the system prompt's, these are three of the four that a request may have.
    """
    replies = [place for place, message in enumerate(messages) if message["role"] == "assistant"]
    if not replies:  # it may be a single question, and writing to the cache costs more than not using it
        return []
    examples = [place for place in replies if NATIVE not in messages[place]]
    return [*examples[-1:], len(messages) - 1]


def _blocks_of(message: Message) -> list[Json]:
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": message["content"]}]
    calls = [_tool_use_of(call) for call in message.get("tool_calls", ())]
    if NATIVE in message:
        checked_calls = iter(calls)
        blocks = [next(checked_calls) if block["type"] == "tool_use" else block for block in message[NATIVE]]
    else:
        blocks = [_text_block(message["content"]), *calls]
    # The server refuses a blank text, even one that it wrote.
    kept = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
    return kept or [_text_block("(nothing)")]


def _tool_use_of(call: Json) -> Json:
    function = call["function"]
    return {"type": "tool_use", "id": call["id"], "name": function["name"], "input": json.loads(function["arguments"])}


def _text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def _cached(block: Json) -> Json:
    return {**block, "cache_control": {"type": "ephemeral"}}
