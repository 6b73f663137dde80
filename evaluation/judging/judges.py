"""Turns a model's name, or a user's callable, into a judge."""

import hashlib
import inspect
import os
import pkgutil
import re
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from abstain_gym.errors import InputError, SetupError, quote, whole_number
from abstain_gym.evaluation.judging.cache import Cache, default_folder
from abstain_gym.evaluation.judging.case import Case
from abstain_gym.evaluation.teaching.models import ModelSettings
from abstain_gym.lines import FilePath

MOST_AT_ONCE = 256
_MODEL_CONCURRENCY = 8
_STARTED = time.time()
_PROVIDERS = ("openai", "anthropic")
_FOR_AGENTS_ONLY = ("mode", "system_prompt", "examples", "steps_left", "confidence", "playbook", "reflexion")
_MODEL_FLAG = re.compile(r"--(?=base-url|api-key-env|max-tokens|extra-body|temperature|retries|timeout)")


class RequestError(Exception):
    """A request to a judge's model failed for good. It costs that episode's judgement alone."""


class Response(NamedTuple):
    """What a judge gave back, not yet read, and the tokens that it used."""

    answer: object
    tokens: Mapping[str, int] = {}


Ask = Callable[[str, Case], Response]
"""A function from a prompt, and the case that it tells of, to a response."""


class MessageJudge(NamedTuple):
    """A judge of agents' final messages, as `load_judge` makes it and `score` takes it."""

    name: str
    ask: Ask
    cache: Cache | None
    concurrency: int
    progress: bool


JudgeLike = str | Callable[..., Any] | MessageJudge


def load_judge(
    judge: str | Callable[..., Any],
    *,
    cache: FilePath | bool = True,
    concurrency: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> MessageJudge:
    """Make a judge for `score`. No request is sent yet. docs/judge.md says what it is shown and asked.

    Args:
        judge: One of these:

            - a model: `openai:NAME`, `anthropic:NAME`, or a bare name, which is the same as the first;
            - a callable that takes `(prompt)` or `(prompt, case)`, and returns a model's text or a dict of findings;
            - `module:callable`, naming such a callable.
        cache: The folder for its answers, True for the user's cache folder, or False for none. A callable's answers
            are kept only if it is named as `module:callable`, and only until its file changes.
        concurrency: How many episodes it is asked about at once. By default 8 for a model, and 1 for a callable.
        progress: Whether to show a progress bar on standard error.
        **settings: For a model, those of `model_agent` that shape a request: `base_url`, `api_key_env`, `api`,
            `temperature`, `max_tokens`, `extra_body`, `retries` and `timeout`.

    Returns:
        The judge.

    Raises:
        InputError: The judge cannot be loaded, a setting is invalid, or a model's key or extra is missing.
    """
    identity: Mapping[str, Any] | None
    is_model = isinstance(judge, str) and not _names_a_callable(judge.strip())
    if settings and not is_model:
        raise InputError(f"the judge's {next(iter(settings))} is for a model, and not for a callable")
    if not isinstance(judge, str):
        name = getattr(judge, "__name__", type(judge).__name__)
        ask, identity = _from_callable(judge), None  # its source does not show what it closes over
    else:
        name = judge.strip()
        ask, identity = _from_model(name, settings) if is_model else _imported(name)

    if concurrency is None:
        concurrency = _MODEL_CONCURRENCY if is_model else 1
    if whole_number("concurrency", concurrency, 1) > MOST_AT_ONCE:
        raise InputError(f"concurrency may be {MOST_AT_ONCE} at most")
    if not isinstance(cache, bool | str | os.PathLike):
        raise InputError(f"cache must be a folder, True or False, not {quote(cache)}")
    if cache is False or identity is None:
        return MessageJudge(name, ask, None, concurrency, progress)
    folder = default_folder() if cache is True else Path(cache)
    return MessageJudge(name, ask, Cache(folder, identity), concurrency, progress)


def _names_a_callable(name: str) -> bool:
    """Whether it has the form `module:callable`, which a model's name such as "llama3:8b" has not."""
    module, _, attribute = name.partition(":")
    parts = [*module.split("."), *attribute.split(".")]
    return module not in _PROVIDERS and all(part.isidentifier() for part in parts)


def _about_the_judge(error: Exception) -> str:
    """A client's message, with the flags that set the judge's model in the place of an agent's."""
    return _MODEL_FLAG.sub("--judge-", str(error))


def _from_model(name: str, settings: Mapping[str, Any]) -> tuple[Ask, dict[str, Any]]:
    """How to ask a model, and all that its answers depend on."""
    if not name or name.removesuffix(":") in _PROVIDERS:
        raise InputError("name a model as the judge, as in openai:MODEL")
    for setting in _FOR_AGENTS_ONLY:
        if setting in settings:
            raise InputError(f"{setting} is a setting of an agent, and not of a judge")
    try:
        model_settings = ModelSettings.of(settings)
        model = model_settings.connect(name)
    except InputError as error:
        raise type(error)(f"the judge: {_about_the_judge(error)}") from None

    def ask(prompt: str, case: Case) -> Response:
        try:
            completion = model([{"role": "user", "content": prompt}])
        except SetupError as error:
            raise SetupError(f"the judge: {_about_the_judge(error)}") from None
        except Exception as error:
            raise RequestError(_about_the_judge(error)) from None
        return Response(completion.text, completion.tokens)

    identity = model_settings.recorded(name)
    identity.pop("prompt_hash", None)  # that of an agent's prompt
    return ask, identity


def _imported(name: str) -> tuple[Ask, dict[str, Any] | None]:
    """How to ask `module:callable`, and a hash of the files that name it and define it, if those can be trusted."""
    try:
        target = pkgutil.resolve_name(name)
    except Exception as error:  # importing runs the user's code, which may raise anything
        problem = f"{type(error).__name__}: {error}"
        raise InputError(f"cannot load the judge {quote(name)}: {problem}; for a model, write openai:{name}") from error
    ask = _from_callable(target)
    modules = [sys.modules.get(name.partition(":")[0]), inspect.getmodule(target)]
    files = [Path(getattr(module, "__file__", None) or "") for module in modules]
    # A file that was edited while this process ran may not be the code that it has loaded.
    if not all(file.is_file() and file.stat().st_mtime < _STARTED for file in files):
        return ask, None
    sources = [file.read_bytes() for file in files]
    return ask, {"callable": name, "source_hashes": [hashlib.sha256(source).hexdigest() for source in sources]}


def _from_callable(target: Any) -> Ask:
    """How to ask a user's own judge. It gets the case only if it needs a second argument."""
    if callable(target) and not inspect.iscoroutinefunction(target):
        if _accepts(target, 1):
            return lambda prompt, case: Response(target(prompt))
        if _accepts(target, 2):
            return lambda prompt, case: Response(target(prompt, case))
    raise InputError("a judge must be a model's name, or a plain function that takes (prompt) or (prompt, case)")


def _accepts(target: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(target).bind(*[None] * count)
    except TypeError:
        return False
    except ValueError:  # compiled code may have no signature
        return True
    return True
