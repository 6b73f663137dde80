"""What a sample's requests to its model were made with, and what they used, read from Inspect's transcript."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import get_model
from inspect_ai.util import sample_limits

# Fields of Inspect's `GenerateConfig` that say how a request travels, and not what its answer is.
_WITHOUT_EFFECT = {
    "adaptive_connections",
    "attempt_timeout",
    "batch",
    "cache",
    "cache_prompt",
    "extra_headers",
    "max_connections",
    "max_retries",
    "stream_idle_timeout",
    "timeout",
}
_HASHED = ("extra_body", "system_message")  # the one may hold a secret, and the other is long
_LIMITS = ("message", "turn", "token", "cost", "time", "working")
_SHORTEST_SECRET = 5  # a shorter key is a placeholder


def requests_to(model: str) -> list[ModelEvent]:
    """The current sample's requests to a model. They include those that failed, and one that broke a limit."""
    return [event for event in transcript().events if isinstance(event, ModelEvent) and event.model == model]


def digest(value: object) -> str:
    """A short hash of any JSON value."""
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def settings_of(requests: Sequence[ModelEvent]) -> dict[str, Any]:
    """Inspect's settings for the current sample, as far as they can change a result, and without any secret."""
    model = get_model()
    config = requests[0].config if requests else model.config
    settings: dict[str, Any] = config.model_dump(mode="json", exclude=_WITHOUT_EFFECT, exclude_none=True)
    for name in _HASHED:
        if name in settings:
            settings[f"{name}_hash"] = digest(settings.pop(name))
    if model.api.base_url:
        address = urlsplit(model.api.base_url)
        settings["base_url"] = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"
    limits = sample_limits()
    for name in _LIMITS:
        if (limit := getattr(limits, name).limit) is not None:
            settings[f"{name}_limit"] = limit
    return settings


def usage_of(requests: Sequence[ModelEvent]) -> tuple[dict[str, int], dict[str, int]]:
    """The run file's `tokens` and `token_details`. An answer from Inspect's own cache used none."""
    tokens: Counter[str] = Counter()
    details: Counter[str] = Counter()
    for request in requests:
        usage = request.output.usage
        if usage is None or request.cache == "read":
            continue
        cached = usage.input_tokens_cache_read or 0
        prompt = usage.input_tokens + cached + (usage.input_tokens_cache_write or 0)  # Inspect counts these apart
        tokens["input"] += prompt
        tokens["output"] += max(usage.output_tokens, usage.total_tokens - prompt)  # reasoning may be only in the total
        details["cached"] += cached
        details["reasoning"] += usage.reasoning_tokens or 0
    return dict(+tokens), dict(+details)


def is_out_of_time() -> bool:
    """Whether the sample has used up a limit on time. Inspect enforces those by cancelling it."""
    limits = sample_limits()
    return any(limit.remaining is not None and limit.remaining <= 0 for limit in (limits.time, limits.working))


def without_keys(message: str) -> str:
    """A server's message without the API key, which some servers repeat when they refuse it."""
    key = get_model().api.api_key or ""
    return message.replace(key, "***") if len(key) >= _SHORTEST_SECRET else message
