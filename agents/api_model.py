"""What the clients of all model APIs share: the key, retries, and telling a run's failure from an episode's."""

import json
import os
import random
import re
import time
import weakref
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from abstain_gym.agents import api_faults as faults
from abstain_gym.agents.api_faults import ModelError, RequestError
from abstain_gym.agents.chat import SHORTEST_SECRET, Completion, Message, Schemas, ToolCall, estimate_tokens
from abstain_gym.agents.protocol import Reply
from abstain_gym.errors import SetupError

Json = dict[str, Any]

_ABOUT_THE_SETUP = re.compile(
    r"\bmodel\b|api.?key|max_\w*tokens|parameter|unsupported|not supported|unexpected field|\btools?\b", re.I
)
_ABOUT_THE_REPLY_LIMIT = re.compile(r"max_?\w*tokens|in the (completion|output)|output tokens", re.I)
_REFUSAL_STATUSES = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
_OPEN_THOUGHT = re.compile(r"\s*<(think|thinking|thought)>(?!.*</\1>)", re.S)
_MAX_ERROR_LENGTH = 300
_SHORTEST_SECRET_IN_ERRORS = 5  # masking changes no play there, so shorter keys are masked than in a model's text
_FIRST_WAIT = 0.5  # seconds
_MOST_DOUBLINGS = 4
_LONGEST_ASKED_WAIT = 120


class Access(NamedTuple):
    """How to reach a model, and what each request asks of it."""

    model: str
    """The model's name on the server."""
    base_url: str | None
    """The API's address, with any query that each request needs. With None, the provider's own."""
    key_variable: str
    """The environment variable that holds the API key. With a `base_url`, it may be unset."""
    retries: int
    """How often a request that failed in passing is tried again."""
    timeout: float
    """Seconds for each try."""
    temperature: float | None = None
    max_tokens: int | None = None
    extra_body: Mapping[str, Any] = {}
    """More fields for each request. They win over ours."""


class Received(NamedTuple):
    """A server's answer to one try, whatever its status."""

    status: int
    headers: Mapping[str, str]
    content: bytes


class Answer(NamedTuple):
    """A reply as it came, and what makes it unfit to be played, if anything."""

    completion: Completion
    flaw: RequestError | None = None


class ApiModel(ABC):
    """A function from chat messages to a `Completion`, answered by a server. Several threads may call it at once.

    Only a whole reply is returned. Any other try is counted in the `faults` and `tokens` of the one that follows it.
    A failure that would hit every episode alike raises `SetupError`, which stops the run. Others raise `ModelError`.
    """

    _address_hint = "should --base-url end in /v1?"

    def __init__(self, access: Access) -> None:
        self._access = access
        self._key = os.environ.get(access.key_variable, "").strip()
        if not self._key and not access.base_url:
            raise SetupError(f"set {access.key_variable}, or give --base-url for a server that needs no key")
        if not (self._key.isascii() and self._key.isprintable()):
            raise SetupError(f"{access.key_variable} holds characters that no key has")

        address, _, query = (access.base_url or "").partition("?")
        self._client = self._new_client(
            api_key=self._key or "none",
            base_url=address or None,
            default_query=dict(parse_qsl(query)),
            max_retries=0,  # its retries would be counted nowhere, and miss whatever comes inside a 200
            timeout=access.timeout,
        )
        # Left to the garbage collector, the sockets may be finalised before the client that would close them.
        weakref.finalize(self, self._client.close)
        self._has_answered = False  # one answer shows that the address, the key and the settings can work

    @abstractmethod
    def _new_client(self, **options: Any) -> Any:
        """The provider's own client."""

    @abstractmethod
    def _request(self, messages: Sequence[Message], schemas: Schemas) -> Json:
        """The body of a request, without the temperature and the user's own fields."""

    @abstractmethod
    def _post(self, request: Json) -> Received:
        """Send a request once. If no answer comes, raise `RequestError`."""

    @abstractmethod
    def _read(self, body: Json) -> Answer:
        """The reply in a response's body. It may fail in any way on a body of another shape."""

    @abstractmethod
    def _adapt(self, refusal: str) -> None:
        """Learn from a refusal's words what this server wants in `_request`. Nothing learnt may be undone."""

    def _body_of(self, received: Received) -> Json:
        """A successful response as one JSON object."""
        return dict(parse_json(received.content))

    def __call__(self, messages: Sequence[Message], schemas: Schemas = ()) -> Completion:
        """Ask for the next message. `schemas` are the tools that the model may call."""
        tries = _Tries()
        while True:
            request = self._whole_request(messages, schemas)
            headers: Mapping[str, str] = {}
            try:
                received = self._post(request)
                headers = received.headers
                completion, flaw = self._answer_in(received)
                tries.count(completion, messages, schemas)
                if flaw:
                    raise flaw
                return tries.added_to(self._masked(completion))
            except RequestError as error:
                if error.status in _REFUSAL_STATUSES:
                    self._adapt(error.detail)
                    if self._whole_request(messages, schemas) != request:  # another thread may have learnt it first
                        continue
                tries.faults.append(error.fault)
                may_pass = error.fault in faults.PASSING and headers.get("x-should-retry") != "false"
                if not may_pass or len(tries.faults) > self._access.retries:
                    raise self._explain(error, tries) from None
                time.sleep(seconds_to_wait(headers, len(tries.faults)))

    def _whole_request(self, messages: Sequence[Message], schemas: Schemas) -> Json:
        request = self._request(messages, schemas)
        if self._access.temperature is not None:
            request["temperature"] = self._access.temperature
        return {**request, **self._access.extra_body}

    def _answer_in(self, received: Received) -> Answer:
        if received.status >= HTTPStatus.MULTIPLE_CHOICES:
            raise faults.error_of_response(received.status, received.content.decode(errors="replace"))
        try:
            body = self._body_of(received)
            if body.get("error") or body.get("object") == "error":
                raise faults.error_in_body(body.get("error") or body)
            completion, flaw = self._read(body)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise RequestError(faults.MALFORMED, received.content.decode(errors="replace")) from None
        self._has_answered = True
        return Answer(completion, flaw or _flaw_in(completion))

    def _explain(self, error: RequestError, tries: "_Tries") -> SetupError | ModelError:
        """The error for a request that failed for good: a `SetupError` if every episode would fail alike."""
        if cause := self._cause_in_setup(error):
            return SetupError(cause)
        message = self._clean_error(str(error))
        if error.fault in faults.PASSING:
            message += f" ({error.fault}, on try {len(tries.faults)})"
        return ModelError(message, tries.spent())

    def _cause_in_setup(self, error: RequestError) -> str | None:
        """What is wrong with the address, the account or the settings, if the error shows that something is."""
        status = error.status
        detail = self._clean_error(error.detail)
        server = self._client.base_url.copy_with(userinfo=b"", query=None)  # either part may hold a secret
        model = self._access.model
        if error.fault == faults.NO_CREDIT:
            return self._clean_error(str(error))
        if error.fault == faults.FILTERED:
            return None
        if status == HTTPStatus.UNAUTHORIZED or (status == HTTPStatus.FORBIDDEN and not self._has_answered):
            return f"{server} refused the key in {self._access.key_variable}: {detail}"
        if status == HTTPStatus.NOT_FOUND:
            return f"{server} has no model {model!r}, or is not the API's address: {detail}"
        if self._has_answered:
            return None

        is_refusal = error.fault in (faults.REFUSED, faults.CONTEXT_FULL)
        if is_refusal and _ABOUT_THE_REPLY_LIMIT.search(error.detail):
            return f"the reply limit does not fit {model!r}; set another --max-tokens, or raise the window: {detail}"
        if error.fault == faults.REFUSED and _blames_the_setup(status, detail, model):
            return f"{server} refused the request for the model {model!r}: {detail}"
        if error.fault == faults.MALFORMED and status is None:
            return f"{self._clean_error(str(error))}; {self._address_hint}"
        if error.fault == faults.CONNECTION and "ConnectError" in error.detail:
            return f"cannot reach {server}: {detail}"
        return None

    def _masked(self, completion: Completion) -> Completion:
        """The completion without the key in any part that goes into the run file."""
        if len(self._key) < SHORTEST_SECRET:
            return completion

        def mask(text: str) -> str:
            return text.replace(self._key, "***")

        call = completion.call
        if call:
            call = call._replace(name=mask(call.name), arguments=mask(call.arguments))
        return completion._replace(text=mask(completion.text), call=call, reasoning=mask(completion.reasoning))

    def _clean_error(self, message: str) -> str:
        """An error's message as one short line that does not hold the key."""
        if len(self._key) >= _SHORTEST_SECRET_IN_ERRORS:
            message = message.replace(self._key, "***")
        one_line = " ".join(message.encode(errors="replace").decode().split())
        return one_line[:_MAX_ERROR_LENGTH]


class _Tries:
    """What the tries of one request have used and met. A reply that is thrown away is paid for all the same."""

    def __init__(self) -> None:
        self.faults: list[str] = []
        self._tokens: Counter[str] = Counter()
        self._details: Counter[str] = Counter()

    def count(self, completion: Completion, messages: Sequence[Message], schemas: Schemas) -> None:
        said = [completion.text, completion.call, completion.reasoning]
        self._tokens.update(completion.tokens or {"estimated": estimate_tokens([messages, schemas, *said])})
        self._details.update(completion.token_details)

    def spent(self) -> Reply:
        return Reply("", tokens=dict(self._tokens), token_details=dict(self._details), faults=tuple(self.faults))

    def added_to(self, completion: Completion) -> Completion:
        spent = self.spent()
        return completion._replace(tokens=spent.tokens, token_details=spent.token_details, faults=spent.faults)


def _flaw_in(completion: Completion) -> RequestError | None:
    """What is wrong with a reply that the server took for a whole one."""
    if completion.call:
        return None
    if not completion.text.strip():
        return RequestError(faults.EMPTY, "it had only reasoning" if completion.reasoning else "")
    if _OPEN_THOUGHT.match(completion.text):
        return RequestError(faults.CUT_OFF, "it ends inside a thought")
    return None


def _blames_the_setup(status: int | None, detail: str, model: str) -> bool:
    """Whether a refusal is of what all requests share, and not of this one's messages."""
    if status == HTTPStatus.BAD_REQUEST:
        return _ABOUT_THE_SETUP.search(detail) is not None or f"'{model}'" in detail
    return status in (HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.UNPROCESSABLE_ENTITY)


def seconds_to_wait(headers: Mapping[str, str], failures: int) -> float:
    """The pause before the next try: what the server asks for, or else one that doubles with each failure."""
    asked = _asked_wait(headers)
    if asked > 0:
        return min(asked, _LONGEST_ASKED_WAIT)
    doubled: float = _FIRST_WAIT * 2 ** min(failures - 1, _MOST_DOUBLINGS)
    return doubled * random.SystemRandom().uniform(0.75, 1)  # so that threads spread out, whatever was seeded


def _asked_wait(headers: Mapping[str, str]) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, OverflowError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0


def no_answer(error: Exception) -> RequestError:
    """The error for a try that failed on its way. A client's own error has the telling one as its cause."""
    cause = error.__cause__ or error
    is_timeout = "Timeout" in type(error).__name__
    return RequestError(faults.TIMEOUT if is_timeout else faults.CONNECTION, f"{type(cause).__name__}: {cause}")


def received_from(response: Any) -> Received:
    """An HTTP response of a provider's client, read to its end."""
    return Received(response.status_code, response.headers, response.content)


def parse_json(content: bytes) -> Any:
    """A JSON value without lone surrogates, which could be neither sent back nor written to a file."""
    value = json.loads(content.decode(errors="replace"))
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def tool_call(call_id: object, name: object, arguments: object) -> ToolCall:
    """A call from the fields of a response. Some servers give no id, and some send the arguments as an object."""
    if not isinstance(arguments, str):
        arguments = "" if arguments is None else json.dumps(arguments)
    return ToolCall(str(call_id or ""), str(name or ""), arguments)


def token_count(usage: object, *path: str) -> int:
    """One count of a response's usage, by the keys that lead to it. One that is missing or no count is 0."""
    for key in path:
        usage = usage.get(key) if isinstance(usage, dict) else None
    return int(usage) if isinstance(usage, int | float) and 0 < usage < float("inf") else 0


def with_tokens(completion: Completion, *, prompt: int, output: int, cached: int, reasoning: int) -> Completion:
    """The completion with the server's counts. `cached` is a part of `prompt`, and `reasoning` of `output`."""
    if not prompt:  # the server counts nothing
        return completion
    details = {"cached": min(cached, prompt), "reasoning": min(reasoning, output)}
    return completion._replace(
        tokens={"input": prompt, "output": output},
        token_details={kind: count for kind, count in details.items() if count},
        prompt_tokens=prompt,
    )
