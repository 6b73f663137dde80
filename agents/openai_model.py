"""A model behind any OpenAI-compatible chat API, through the official client."""

import json
import os
import re
import weakref
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai

from abstain_gym.agents.chat import SHORTEST_SECRET, Completion, Message, ToolCall, estimate_tokens
from abstain_gym.errors import SetupError

_CONTEXT_IS_FULL = re.compile(r"context|too (long|many tokens)|request too large|max(imum)?[ _](model[ _])?len", re.I)
_CONTEXT_STATUSES = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
_ABOUT_THE_SETUP = re.compile(
    r"\bmodel\b|api.?key|max_\w*tokens|parameter|unsupported|not supported|unexpected field|\btools?\b", re.I
)
_MAX_ERROR_LENGTH = 300
_SHORTEST_SECRET_IN_ERRORS = 5  # masking changes no play there, so shorter keys are masked than in a model's text


class ModelError(Exception):
    """A request failed for good, after the client's own retries. It costs that episode alone."""


class OpenAIModel:
    """A function from chat messages to a `Completion`, answered by a server. Several threads may call it at once.

    A failure that would hit every episode alike raises `SetupError`, which stops the run. Others raise `ModelError`.

    Args:
        name: The model's name on the server.
        base_url: The API's address, with any query that each request needs. With None, the client's default.
        key_variable: The environment variable that holds the API key. With a `base_url`, it may be unset.
        retries: How often the client tries a failed request again.
        timeout: Seconds for each try.
        request: More arguments for each request, such as `temperature`.
    """

    def __init__(
        self,
        name: str,
        base_url: str | None,
        key_variable: str,
        retries: int,
        timeout: float,
        request: Mapping[str, Any],
    ) -> None:
        self._key_variable = key_variable
        self._key = os.environ.get(key_variable, "").strip()
        if not self._key and not base_url:
            raise SetupError(f"set {key_variable}, or give --base-url for a server that needs no key")
        if not (self._key.isascii() and self._key.isprintable()):
            raise SetupError(f"{key_variable} holds characters that no key has")

        address, _, query = (base_url or "").partition("?")
        self._client = openai.OpenAI(
            api_key=self._key or "none",
            base_url=address or None,
            default_query=dict(parse_qsl(query)),
            max_retries=retries,
            timeout=timeout,
        )
        # Left to the garbage collector, the sockets may be finalised before the client that would close them.
        weakref.finalize(self, self._client.close)

        self._request = {"model": name, **request}
        if "max_tokens" in request and urlsplit(str(self._client.base_url)).hostname == "api.openai.com":
            self._request["max_completion_tokens"] = self._request.pop("max_tokens")  # its newer models insist
        self._has_answered = False  # one answer shows that the address, the key and the settings can work

    def __call__(self, messages: Sequence[Message], schemas: Sequence[Mapping[str, Any]] = ()) -> Completion:
        """Ask for the next message. `schemas` are the tools that the model may call."""
        response = self._send(messages, schemas)
        choice = response.choices[0]
        text = self._clean_text(choice.message.content or choice.message.refusal or "")
        call = self._first_call(choice.message)
        if choice.finish_reason == "error":
            raise ModelError("the server failed while it was answering")
        if choice.finish_reason == "length" and not text and call is None:
            raise ModelError("the reply was cut off before it said anything; is --max-tokens too low?")
        tokens = _reported_tokens(response.usage)
        if tokens is None:
            tokens = {"estimated": estimate_tokens([messages, schemas, text, call])}
        return Completion(text, call, tokens)

    def _send(self, messages: Sequence[Message], schemas: Sequence[Mapping[str, Any]]) -> Any:
        """The server's response, which has at least one choice."""
        request: dict[str, Any] = {**self._request, "messages": messages}
        if schemas:
            request["tools"] = schemas
        try:
            response = self._client.chat.completions.create(**request)
        except openai.APIError as error:
            raise self._explain(error) from None
        if not getattr(response, "choices", None):
            problem = f"the server's answer is not a chat completion: {self._clean_error(str(response))}"
            if self._has_answered:
                raise ModelError(problem)
            raise SetupError(f"{problem}; should --base-url end in /v1?")
        self._has_answered = True
        return response

    def _first_call(self, message: Any) -> ToolCall | None:
        """The message's first tool call. A turn has one action, so any others are dropped."""
        call = message.tool_calls[0] if message.tool_calls else None
        if call is None:
            return None
        arguments = call.function.arguments or ""
        if not isinstance(arguments, str):  # some servers send the object itself
            arguments = json.dumps(arguments)
        return ToolCall(call.id, self._clean_text(call.function.name), self._clean_text(arguments))

    def _explain(self, error: openai.APIError) -> SetupError | ModelError:
        """Our own error for the client's: a `SetupError` if every episode would fail alike, or else a `ModelError`."""
        status = error.status_code if isinstance(error, openai.APIStatusError) else None
        detail = self._clean_error(_detail_of(error))
        server = self._client.base_url.copy_with(userinfo=b"", query=None)  # either part may hold a secret
        model = self._request["model"]

        if status == HTTPStatus.UNAUTHORIZED or (status == HTTPStatus.FORBIDDEN and not self._has_answered):
            return SetupError(f"{server} refused the key in {self._key_variable}: {detail}")
        if status == HTTPStatus.NOT_FOUND:
            return SetupError(f"{server} has no model {model!r}, or is not the API's address: {detail}")
        if status == HTTPStatus.PAYMENT_REQUIRED or error.code == "insufficient_quota":
            return SetupError(f"the account has no credit left: {detail}")
        if status in _CONTEXT_STATUSES and _CONTEXT_IS_FULL.search(detail):
            return ModelError(f"the context is full: {detail}")
        if self._has_answered:
            return ModelError(detail)
        if _blames_the_setup(status, detail, model):
            return SetupError(f"{server} refused the request for the model {model!r}: {detail}")
        if "ConnectError" in type(error.__cause__).__name__:
            return SetupError(f"cannot reach {server}: {self._clean_error(str(error.__cause__))}")
        return ModelError(detail)

    def _clean_text(self, content: object) -> str:
        """A message's content as plain text that is fit for the run file, and so does not hold the key."""
        if isinstance(content, list):  # it may come in parts, reasoning among them
            content = "".join(part.get("text", "") for part in content if part.get("type") == "text")
        text = str(content).encode(errors="replace").decode()  # a lone surrogate could not be sent back
        if len(self._key) >= SHORTEST_SECRET:
            text = text.replace(self._key, "***")
        return text

    def _clean_error(self, message: str) -> str:
        """An error's message as one short line that does not hold the key."""
        if len(self._key) >= _SHORTEST_SECRET_IN_ERRORS:
            message = message.replace(self._key, "***")
        one_line = " ".join(self._clean_text(message).split())
        return one_line[:_MAX_ERROR_LENGTH]


def _detail_of(error: openai.APIError) -> str:
    """What went wrong: the status and the server's own words if it answered, or else the client's message."""
    if not isinstance(error, openai.APIStatusError):
        return error.message
    # The client's message has the server's words only if they came in OpenAI's own form.
    words = error.body.get("message") if isinstance(error.body, dict) else None
    return f"{error.status_code} {words or error.response.text}"


def _blames_the_setup(status: int | None, detail: str, model: str) -> bool:
    """Whether a refusal is of what all requests share, and not of this one's messages."""
    if status == HTTPStatus.BAD_REQUEST:
        return _ABOUT_THE_SETUP.search(detail) is not None or f"'{model}'" in detail
    return status in (HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.UNPROCESSABLE_ENTITY)


def _reported_tokens(usage: object) -> dict[str, int] | None:
    """The server's counts of input and output tokens, or None if it gave none."""
    prompt = _token_count(usage, "prompt_tokens")
    completion = _token_count(usage, "completion_tokens")
    total = _token_count(usage, "total_tokens")
    if prompt == 0:
        return None
    return {"input": prompt, "output": max(completion, total - prompt)}  # hidden reasoning may be only in the total


def _token_count(usage: object, field: str) -> int:
    """One count of a response's usage. One that is missing, negative or no number is 0."""
    count = getattr(usage, field, 0)
    return max(0, int(count)) if isinstance(count, int | float) else 0
