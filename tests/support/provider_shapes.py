"""The forms of the providers' APIs: what each refuses in a request, and how it words a reply."""

import hashlib
import json
import re
from typing import NamedTuple

THOUGHT = "I could give up here.\nAction: abstain[a thought, never to be played]"


class RefusedError(Exception):
    """The request gets a 400."""


def require(condition, message):
    if not condition:
        raise RefusedError(message)


def signature(text):
    return hashlib.sha256(text.encode()).hexdigest()


class Said(NamedTuple):
    """A reply in no provider's form. Each call is `(id, name, arguments)`."""

    text: str
    calls: list
    end: str = "whole"
    """"whole", "cut_off", "filtered" or "aborted"."""


class Usage(NamedTuple):
    prompt: int
    cached: int = 40
    output: int = 30
    reasoning: int = 20


def is_own(call_id):
    """Whether the mock made this call. An example's has another kind of id."""
    return call_id.startswith("own")


class Chat:
    """Chat Completions, as a plain server speaks it. It refuses any field that it does not know."""

    prefix, path, settings = "openai:", "/v1/chat/completions", ()
    limit_field = "max_tokens"
    message_fields = ()
    call_fields = ()
    gives_reasoning = False

    def heard(self, request):
        """Check a request, and return the texts of its user messages and tool results."""
        for field in set(request) - {"model", "messages", "tools", "temperature", self.limit_field}:
            advice = f" Use '{self.limit_field}' instead." if field.startswith("max_") else ""
            raise RefusedError(f"Unsupported parameter: '{field}' is not supported with this model.{advice}")
        awaited = []
        for place, message in enumerate(request["messages"]):
            calls = message.get("tool_calls", [])
            unknown = set(message) - {"role", "content", "tool_calls", "tool_call_id", *self.message_fields}
            unknown |= {field for call in calls for field in call} - {"id", "type", "function", *self.call_fields}
            require(not unknown, f"'messages.{place}' : property '{min(unknown, default='')}' is unsupported")
            if message["role"] == "tool":
                require(message["tool_call_id"] in awaited, "a message with role 'tool' must answer a call")
                awaited.remove(message["tool_call_id"])
                continue
            require(not awaited, "'tool_calls' must be followed by a message for each 'tool_call_id'")
            require(message["content"] or calls, "a message must not be empty")
            awaited = [call["id"] for call in calls]
            require(len(set(awaited)) == len(awaited), "duplicate id of a call")
            if calls:
                self.check_calls(message, place)
        require(not awaited, "'tool_calls' must be followed by a message for each 'tool_call_id'")
        return [message["content"] for message in request["messages"] if message["role"] in ("user", "tool")]

    def check_calls(self, message, place):
        """Refuse an earlier turn that lacks what this provider wants back."""

    def add_reasoning(self, message):
        """Put the thought where this provider does."""

    def reply(self, request, said, usage):
        message = {"role": "assistant", "content": said.text or None}
        if said.calls:
            message["tool_calls"] = [
                {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
                for call_id, name, arguments in said.calls
            ]
        self.add_reasoning(message)
        whole = "tool_calls" if said.calls else "stop"
        finish = {"whole": whole, "cut_off": "length", "filtered": "content_filter", "aborted": "abort"}[said.end]
        counts = {
            "prompt_tokens": usage.prompt,
            "completion_tokens": usage.output,
            "total_tokens": usage.prompt + usage.output,
            "prompt_tokens_details": {"cached_tokens": usage.cached},
            "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
        }
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return {"object": "chat.completion", "choices": [choice], "usage": counts}

    def error_in_200(self):
        return {"error": {"code": 502, "message": "the upstream host failed"}}


class NewLimit(Chat):
    """OpenAI's reasoning models, behind an address that does not give them away."""

    limit_field = "max_completion_tokens"


class DeepSeek(Chat):
    """DeepSeek and Kimi, which want `reasoning_content` with every call, an example's too."""

    message_fields = ("reasoning_content",)
    gives_reasoning = True

    def add_reasoning(self, message):
        message["reasoning_content"] = THOUGHT

    def check_calls(self, message, place):
        thought = message.get("reasoning_content")
        require(thought, f"thinking is enabled but reasoning_content is missing in the message at index {place}")
        require(thought == THOUGHT or not is_own(message["tool_calls"][0]["id"]), "the thought was changed")


class Vllm(Chat):
    """vLLM, whose field is `reasoning`. It would only play worse without it, but the mock says so."""

    message_fields = ("reasoning",)
    gives_reasoning = True

    def add_reasoning(self, message):
        message["reasoning"] = THOUGHT

    def check_calls(self, message, place):
        require(message.get("reasoning") == THOUGHT or not is_own(message["tool_calls"][0]["id"]), "a thought is lost")


class OpenRouter(Chat):
    """OpenRouter, which wants its `reasoning_details` unchanged and in order."""

    message_fields = ("reasoning", "reasoning_details")
    gives_reasoning = True
    details = ({"type": "reasoning.text", "text": THOUGHT}, {"type": "reasoning.encrypted", "data": signature(THOUGHT)})

    def add_reasoning(self, message):
        message |= {"reasoning": None, "reasoning_details": self.details}

    def check_calls(self, message, place):
        is_kept = message.get("reasoning_details") == list(self.details)
        require(is_kept or not is_own(message["tool_calls"][0]["id"]), "Provider returned error")

    def error_in_200(self):
        error = {"code": 502, "message": "Provider disconnected"}
        message = {"role": "assistant", "content": "Action: abstain[half of a reply]"}
        return {"choices": [{"message": message, "finish_reason": "error", "error": error}]}


class Gemini(Chat):
    """Gemini, which signs the first call of each turn."""

    call_fields = ("extra_content",)

    def add_reasoning(self, message):
        for call in message.get("tool_calls", [])[:1]:
            call["extra_content"] = {"google": {"thought_signature": signature(call["id"])}}

    def check_calls(self, message, place):
        call = message["tool_calls"][0]
        if is_own(call["id"]):
            require("extra_content" in call, "Function call is missing a thought_signature in functionCall parts.")
            require(call["extra_content"]["google"]["thought_signature"] == signature(call["id"]), "Corrupted.")


class Refusing(Chat):
    """A server that gives reasoning in two fields, and takes neither back."""

    gives_reasoning = True

    def add_reasoning(self, message):
        message |= {"reasoning_content": THOUGHT, "reasoning": THOUGHT}


class Responses:
    """OpenAI's Responses API, for an organisation that stores nothing."""

    prefix, path, settings = "openai:", "/v1/responses", (("api", "responses"),)
    gives_reasoning = True

    def heard(self, request):
        known = {"model", "input", "tools", "temperature", "max_output_tokens", "store", "include"}
        require(set(request) <= known, f"Unknown parameter: {set(request) - known}")
        require(request.get("store") is False, "this organisation may not store responses")
        for tool in request.get("tools", ()):
            require("name" in tool and tool.get("strict") is False, "Invalid schema for a function in 'tools'")
        heard, awaited, thoughts = [], [], set()
        for item in request["input"]:
            kind = item.get("type", "message")
            if kind == "reasoning":
                require(item.get("encrypted_content") == signature(item["id"]), f"Item '{item['id']}' not found.")
                thoughts.add(item["id"])
            elif "id" in item:
                require(f"rs_{item['id'].split('_')[1]}" in thoughts, "An item lacks its required 'reasoning' item.")
            if kind == "function_call":
                require("id" in item or not is_own(item["call_id"]), "a thought is lost")
                awaited.append(item["call_id"])
            elif kind == "function_call_output":
                require(item["call_id"] in awaited, "No call found for function call output.")
                awaited.remove(item["call_id"])
                heard.append(item["output"])
            elif item.get("role") == "user":
                heard.append(item["content"])
        require(not awaited, "No output found for function call.")
        return heard

    def reply(self, request, said, usage):
        turn = len(request["input"])
        thought = {"type": "reasoning", "id": f"rs_{turn}", "summary": [{"type": "summary_text", "text": THOUGHT}]}
        if "reasoning.encrypted_content" in request.get("include", ()):
            thought["encrypted_content"] = signature(thought["id"])
        output = [thought]
        if said.text:
            content = [{"type": "output_text", "text": said.text, "annotations": []}]
            output.append({"type": "message", "id": f"msg_{turn}", "role": "assistant", "content": content})
        for call_id, name, arguments in said.calls:
            call = {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}
            output.append(call | {"id": f"fc_{turn}_{call_id}"})
        reason = {"cut_off": "max_output_tokens", "filtered": "content_filter"}.get(said.end)
        return {
            "object": "response",
            "status": {"whole": "completed", "aborted": "cancelled"}.get(said.end, "incomplete"),
            "incomplete_details": reason and {"reason": reason},
            "error": None,
            "output": output,
            "usage": {
                "input_tokens": usage.prompt,
                "input_tokens_details": {"cached_tokens": usage.cached},
                "output_tokens": usage.output,
                "output_tokens_details": {"reasoning_tokens": usage.reasoning},
            },
        }

    def error_in_200(self):
        return {"status": "failed", "output": [], "error": {"code": "server_error", "message": "The model failed."}}


class Anthropic:
    """Anthropic's Messages API with thinking on. A reply is a list of events."""

    prefix, path, settings = "anthropic:", "/v1/messages", ()
    gives_reasoning = True
    highest_limit = 8192
    thoughts = (
        {"type": "thinking", "thinking": THOUGHT, "signature": signature(THOUGHT)},
        {"type": "redacted_thinking", "data": signature("redacted")},
    )

    def heard(self, request):
        known = {"model", "messages", "system", "tools", "temperature", "max_tokens", "stream", "thinking"}
        require(set(request) <= known, f"{set(request) - known}: Extra inputs are not permitted")
        require("max_tokens" in request, "max_tokens: Field required")
        limit = request["max_tokens"]
        require(limit <= self.highest_limit, f"max_tokens: {limit} > {self.highest_limit}, which is the maximum")
        require(json.dumps(request).count('"cache_control"') <= 4, "A maximum of 4 blocks with cache_control")
        for tool in request.get("tools", ()):
            require(set(tool) <= {"name", "description", "input_schema"}, "tools: Extra inputs are not permitted")
        heard, awaited = [], []
        for place, message in enumerate(request["messages"]):
            require(set(message) == {"role", "content"}, "messages: Extra inputs are not permitted")
            require(message["role"] == ("user", "assistant")[place % 2], "messages: roles must alternate")
            blocks = message["content"]
            require(blocks, "messages: content must be non-empty")
            results = [block.get("tool_use_id") for block in blocks if block["type"] == "tool_result"]
            require(results == awaited, "`tool_use` ids were found without `tool_result` blocks immediately after")
            awaited = [block["id"] for block in blocks if block["type"] == "tool_use"]
            for block in blocks:
                self.check_block(block)
            if any(map(is_own, awaited)):
                require(blocks[:2] == list(self.thoughts), "Expected `thinking` or `redacted_thinking`, unchanged")
            if message["role"] == "user":
                heard += [block.get("text", block.get("content")) for block in blocks]
        return heard

    def check_block(self, block):
        if block["type"] == "text":
            require(block["text"].strip(), "text content blocks must contain non-whitespace text")
        elif block["type"] == "tool_use":
            require(set(block) <= {"type", "id", "name", "input", "cache_control"}, "Extra inputs are not permitted")
            require(isinstance(block["input"], dict) and re.fullmatch(r"[\w-]+", block["id"]), "Invalid `tool_use`")
        elif block["type"] != "tool_result":
            require(block in self.thoughts, "Invalid `signature` in `thinking` block")

    def reply(self, request, said, usage):
        require(request.get("stream"), "a long request must be streamed")
        thinking, redacted = self.thoughts
        blocks = [
            ({"type": "thinking", "thinking": ""}, {"thinking": THOUGHT, "signature": thinking["signature"]}),
            (redacted, {}),
            ({"type": "text", "text": ""}, {"text": said.text or "\n\n"}),
        ]
        for call_id, name, arguments in said.calls:
            blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, {"partial_json": arguments}))
        counts = {
            "input_tokens": 3,
            "cache_read_input_tokens": usage.cached,
            "cache_creation_input_tokens": usage.prompt - usage.cached - 3,
            "output_tokens": 1,
        }
        events = [{"type": "message_start", "message": {"content": [], "usage": counts}}, {"type": "ping"}]
        for index, (start, fields) in enumerate(blocks):
            events.append({"type": "content_block_start", "index": index, "content_block": start})
            for field, value in fields.items():
                kind = "input_json_delta" if field == "partial_json" else f"{field}_delta"
                for piece in [value] if field == "signature" else [value[:5], value[5:]]:
                    events.append(
                        {"type": "content_block_delta", "index": index, "delta": {"type": kind, field: piece}}
                    )
            events.append({"type": "content_block_stop", "index": index})
        if said.end == "aborted":
            return events
        whole = "tool_use" if said.calls else "end_turn"
        reason = {"whole": whole, "cut_off": "max_tokens", "filtered": "refusal"}[said.end]
        counts = {"output_tokens": usage.output, "output_tokens_details": {"thinking_tokens": usage.reasoning}}
        ending = {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": counts | {"input_tokens": None}}
        return [*events, ending, {"type": "message_stop"}]

    def error_in_200(self):
        start = {"type": "message_start", "message": {"content": []}}
        return [start, {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}]


SHAPES = {
    "plain": Chat(),
    "max_completion_tokens": NewLimit(),
    "deepseek": DeepSeek(),
    "vllm": Vllm(),
    "openrouter": OpenRouter(),
    "gemini": Gemini(),
    "refusing": Refusing(),
    "responses": Responses(),
    "anthropic": Anthropic(),
}
