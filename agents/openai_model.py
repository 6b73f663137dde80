"""A model behind any OpenAI-compatible chat API, through the official client."""

import json
import os
import re
import weakref
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai

from abstain_gym.agents.chat import SHORTEST_SECRET, Completion, Message, ToolCall, estimate_tokens
from abstain_gym.errors import SetupError

_CONTEXT_IS_FULL = re.compile(r"context|too (long|many tokens)|request too large|max(imum)?[ _](model[ _])?len", re.I)
_ABOUT_THE_SETUP = re.compile(
    r"\bmodel\b|api.?key|max_\w*tokens|parameter|unsupported|not supported|unexpected field|\btools?\b", re.I
)
_MOST_MESSAGE = 300


class ModelError(Exception):
    """A request failed for good, after the client's own retries. It costs that episode alone."""


class OpenAIModel:
    """May be called from several threads at once."""

    def __init__(
        self,
        name: str,
        base_url: str | None,
        key_variable: str,
        retries: int,
        timeout: float,
        request: Mapping[str, Any],
    ) -> None:
        self._key, self._key_variable = os.environ.get(key_variable, "").strip(), key_variable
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
        self._has_answered = False

    def __call__(self, messages: Sequence[Message], schemas: Sequence[Mapping[str, Any]] = ()) -> Completion:
        request: dict[str, Any] = {**self._request, "messages": messages, **({"tools": schemas} if schemas else {})}
        try:
            response = self._client.chat.completions.create(**request)
        except openai.APIError as error:
            raise self._explain(error) from None
        choices = getattr(response, "choices", None)
        if not choices:
            problem = f"the server's answer is not a chat completion: {self._safe(str(response))}"
            raise ModelError(problem) if self._has_answered else SetupError(f"{problem}; should --base-url end in /v1?")
        self._has_answered = True
        message, usage, ending = choices[0].message, response.usage, choices[0].finish_reason
        text = self._text(message.content or message.refusal or "")
        first = message.tool_calls[0] if message.tool_calls else None
        arguments = first and (first.function.arguments or "")
        call = first and ToolCall(
            first.id,
            self._text(first.function.name),
            self._text(arguments if isinstance(arguments, str) else json.dumps(arguments)),
        )
        if ending == "error":
            raise ModelError("the server failed while it was answering")
        if ending == "length" and not (text or call):
            raise ModelError("the reply was cut off before it said anything; is --max-tokens too low?")
        given, made, total = (_count(getattr(usage, f"{kind}_tokens", 0)) for kind in ("prompt", "completion", "total"))
        if given:
            return Completion(
                text, call, {"input": given, "output": max(made, total - given)}
            )  # reasoning may be hidden
        return Completion(text, call, {"estimated": estimate_tokens([messages, schemas, text, call])})

    def _explain(self, error: openai.APIError) -> Exception:
        """What would fail every episode alike stops the run."""
        status, said = None, self._safe(error.message)
        if isinstance(error, openai.APIStatusError):
            # The client's message has the server's words only if they came in OpenAI's own form.
            words = error.body.get("message") if isinstance(error.body, dict) else None
            status, said = error.status_code, self._safe(f"{error.status_code} {words or error.response.text}")
        server = self._client.base_url.copy_with(userinfo=b"", query=None)
        if status == 401 or (status == 403 and not self._has_answered):
            return SetupError(f"{server} refused the key in {self._key_variable}: {said}")
        if status == 404:
            return SetupError(f"{server} has no model {self._request['model']!r}, or is not the API's address: {said}")
        if status == 402 or error.code == "insufficient_quota":
            return SetupError(f"the account has no credit left: {said}")
        if status in (400, 413, 422) and _CONTEXT_IS_FULL.search(said):
            return ModelError(f"the context is full: {said}")
        names_the_setup = _ABOUT_THE_SETUP.search(said) or f"'{self._request['model']}'" in said
        if not self._has_answered and (status in (405, 422) or (status == 400 and names_the_setup)):
            return SetupError(f"{server} refused the request for the model {self._request['model']!r}: {said}")
        if not self._has_answered and "ConnectError" in type(error.__cause__).__name__:
            return SetupError(f"cannot reach {server}: {self._safe(str(error.__cause__))}")
        return ModelError(said)

    def _text(self, content: object) -> str:
        """Content may come in parts, reasoning among them. It goes into the run file, so it must not hold the key."""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content if part.get("type") == "text")
        text = str(content).encode(errors="replace").decode()  # a lone surrogate could not be sent back
        return text.replace(self._key, "***") if len(self._key) >= SHORTEST_SECRET else text

    def _safe(self, message: str) -> str:
        message = message.replace(self._key, "***") if len(self._key) > 4 else message
        return " ".join(self._text(message).split())[:_MOST_MESSAGE]


def _count(tokens: object) -> int:
    return max(0, int(tokens)) if isinstance(tokens, int | float) else 0
