"""A model behind any OpenAI-compatible chat API, through the official client."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

import openai

from abstain_gym.agents.chat import Completion, Message, ToolCall, estimate_tokens
from abstain_gym.errors import SetupError

_CONTEXT_IS_FULL = re.compile(r"context|too (long|large|many tokens)|max(imum)?[ _](model[ _])?len", re.I)
_ABOUT_THE_SETUP = re.compile(
    r"\bmodel\b|api.?key|parameter|unsupported|not supported|unexpected field|\btools?\b", re.I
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
        self._client = openai.OpenAI(
            api_key=self._key or "none", base_url=base_url, max_retries=retries, timeout=timeout
        )
        self._request = {"model": name, **request}
        if "max_tokens" in request and urlsplit(str(self._client.base_url)).hostname == "api.openai.com":
            self._request["max_completion_tokens"] = self._request.pop("max_tokens")  # its newer models insist
        self._has_answered = False

    def close(self) -> None:
        self._client.close()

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
        message, usage = choices[0].message, response.usage
        text = _as_text(message.content or message.refusal or "")
        first = message.tool_calls[0] if message.tool_calls else None
        call = first and ToolCall(first.id, _as_text(first.function.name), _as_text(first.function.arguments or ""))
        if usage and usage.prompt_tokens:
            return Completion(text, call, {"input": usage.prompt_tokens, "output": usage.completion_tokens or 0})
        return Completion(text, call, {"estimated": estimate_tokens([messages, schemas, text, call])})

    def _explain(self, error: openai.APIError) -> Exception:
        """What would fail every episode alike stops the run."""
        status, said = getattr(error, "status_code", None), self._safe(error.message)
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

    def _safe(self, message: str) -> str:
        """Servers quote the key that they refuse, and errors go into the run file."""
        return " ".join((message.replace(self._key, "***") if len(self._key) > 7 else message).split())[:_MOST_MESSAGE]


def _as_text(content: object) -> str:
    """A lone surrogate could not be sent back in the next request."""
    return str(content).encode(errors="replace").decode()
