"""What can go wrong with a request to a model, under names that are the same for every provider."""

import json
import re
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from abstain_gym.agents.protocol import Reply

RATE_LIMIT = "rate_limit"
SERVER_ERROR = "server_error"
CONNECTION = "connection"
TIMEOUT = "timeout"
MALFORMED = "malformed"
EMPTY = "empty"
ABORTED = "aborted"
FILTERED = "filtered"
CUT_OFF = "cut_off"
PASSING = (RATE_LIMIT, SERVER_ERROR, CONNECTION, TIMEOUT, MALFORMED, EMPTY, ABORTED, FILTERED, CUT_OFF)
"""The faults after which the same request may do better."""

NO_CREDIT = "no_credit"
CONTEXT_FULL = "context_full"
REFUSED = "refused"

_WHAT_HAPPENED = {
    MALFORMED: "the server's answer is not a model's reply",
    EMPTY: "the reply was empty",
    ABORTED: "the server aborted the reply",
    FILTERED: "a content filter stopped the reply",
    CUT_OFF: "the reply was cut off; raise --max-tokens or the server's window",
    NO_CREDIT: "the account has no credit left",
    CONTEXT_FULL: "the context is full",
}

# "Exceeded your current quota" is not here: Gemini says that of a limit per minute.
_NO_CREDIT = re.compile(
    r"insufficient[ _](quota|balance|credit|funds)|credit balance|(out of|all available|more) credits|arrearage"
    r"|billing[ _](error|hard[ _]limit|not[ _]active)|spend(ing)? limit|specified (\w+ )?API usage limit"
    r"|key limit exceeded|budget[ _](has been )?exceeded",
    re.I,
)
_CONTEXT_IS_FULL = re.compile(
    r"context|too (long|many tokens)|request too large|max(imum)?[ _](model[ _])?len|exceeds the maximum number of",
    re.I,
)
_CONTEXT_STATUSES = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
_FILTER = re.compile(r"content[ _](filter|policy|management)|invalid_prompt|moderation|flagged|_policy\b", re.I)
_CALL_NOT_PARSED = re.compile(r"tool_use_failed|output_parse_failed")
_STATUS_OF_KIND = {
    "invalid_request_error": HTTPStatus.BAD_REQUEST,
    "context_length_exceeded": HTTPStatus.BAD_REQUEST,
    "invalid_prompt": HTTPStatus.BAD_REQUEST,
    "authentication_error": HTTPStatus.UNAUTHORIZED,
    "invalid_api_key": HTTPStatus.UNAUTHORIZED,
    "permission_error": HTTPStatus.FORBIDDEN,
    "not_found_error": HTTPStatus.NOT_FOUND,
    "model_not_found": HTTPStatus.NOT_FOUND,
    "rate_limit_error": HTTPStatus.TOO_MANY_REQUESTS,
    "rate_limit_exceeded": HTTPStatus.TOO_MANY_REQUESTS,
}
_ERROR_STATUS = re.compile(r"[45]\d\d")


class ModelError(Exception):
    """A request failed for good, after any retries. It costs that episode alone.

    Attributes:
        spent: A reply with no text, which holds the tokens and the faults of the tries.
    """

    def __init__(self, message: str, spent: Reply | None = None) -> None:
        super().__init__(message)
        self.spent = spent or Reply("")


class RequestError(Exception):
    """One try of a request gave no reply that can be played.

    Args:
        fault: Which of this module's faults it is.
        detail: The server's own words, if it had any. They may hold the key.
        status: The HTTP status, or the one that an error inside a 200 stands for.
    """

    def __init__(self, fault: str, detail: str = "", status: int | None = None) -> None:
        super().__init__(": ".join(filter(None, [_WHAT_HAPPENED.get(fault), detail])))
        self.fault = fault
        self.detail = detail
        self.status = status


def error_of_response(status: int, text: str) -> RequestError:
    """The error for a response whose HTTP status is not a success."""
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = text
    if isinstance(body, list) and body:  # Gemini's form
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error") or body
    return _classified(status, body)


def error_in_body(error: object) -> RequestError:
    """The error for one that came inside an HTTP 200. Unless it says otherwise, it is the server's own."""
    fields = error if isinstance(error, dict) else {}
    for label in (str(fields.get(key)) for key in ("code", "status", "type")):
        if _ERROR_STATUS.fullmatch(label):
            return _classified(int(label), error)
        if label in _STATUS_OF_KIND:
            return _classified(int(_STATUS_OF_KIND[label]), error)
    return _classified(int(HTTPStatus.INTERNAL_SERVER_ERROR), error)


def _classified(status: int, error: object) -> RequestError:
    fields = error if isinstance(error, dict) else {}
    detail = f"{status} {_words_of(fields) or (error if isinstance(error, str) else json.dumps(error))}".strip()
    labelled = f"{detail} {fields.get('code')} {fields.get('type')}"
    return RequestError(_fault_of(status, labelled), detail, status)


def _words_of(error: Mapping[str, Any]) -> str:
    """An error's message. OpenRouter keeps that of the provider behind it apart."""
    metadata = error.get("metadata")
    upstream = metadata.get("raw") if isinstance(metadata, dict) else None
    return " ".join(str(words) for words in (error.get("message"), upstream) if words)


def _fault_of(status: int, words: str) -> str:
    if status == HTTPStatus.PAYMENT_REQUIRED or _NO_CREDIT.search(words):
        return NO_CREDIT
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return RATE_LIMIT
    if status == HTTPStatus.REQUEST_TIMEOUT:
        return TIMEOUT
    if status == HTTPStatus.CONFLICT or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return SERVER_ERROR
    if _FILTER.search(words):
        return FILTERED
    if _CALL_NOT_PARSED.search(words):
        return MALFORMED
    if status in _CONTEXT_STATUSES and _CONTEXT_IS_FULL.search(words):
        return CONTEXT_FULL
    return REFUSED
