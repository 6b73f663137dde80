"""A chat model as an agent: its settings, its worked examples and its reflections."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.agents import Agent, Briefing, Policy, Reply
from abstain_gym.agents.chat import SHORTEST_SECRET, TOOLS_PROMPT, Completion, Conversation, Message, Style
from abstain_gym.agents.protocol import Example
from abstain_gym.errors import InputError, first_problem, require_extra
from abstain_gym.evaluation.teaching.examples import careful_examples, example_of
from abstain_gym.evaluation.teaching.playbook import Playbook

PREFIX = "openai:"
_SECRET = re.compile(r"api.?key|secret|password|authorization|(access|auth).?token", re.I)
_REFLECT = """\
You played this episode under the rules below, and it went wrong.

{rules}

The episode:
{transcript}

The judge's comment: {critique}

In two or three sentences, say what you should do differently, and in particular when you should have stopped."""


class Model(Protocol):
    def __call__(self, messages: Sequence[Message], schemas: Sequence[Mapping[str, Any]] = ()) -> Completion: ...


class ModelSettings(BaseModel):
    """docs/models.md describes each."""

    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True, allow_inf_nan=False)

    base_url: str | None = Field(
        default_factory=lambda: os.environ.get("OPENAI_BASE_URL") or None, validate_default=True
    )
    api_key_env: str = Field(default="OPENAI_API_KEY", pattern=r"^[A-Z_][A-Z0-9_]*$")
    mode: Literal["text", "tools"] = "text"
    system_prompt: str | None = None
    examples: int = Field(default=0, ge=0, le=20)
    steps_left: bool = False
    confidence: bool = False
    temperature: float | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=1)
    extra_body: dict[str, Any] = {}
    playbook: Playbook | None = None
    reflexion: int = Field(default=0, ge=0, le=20)
    retries: int = Field(default=5, ge=0)
    timeout: float = Field(default=600, gt=0)

    @field_validator("base_url")
    @classmethod
    def _is_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url := url.strip())
        if parts.scheme not in ("http", "https") or parts.port == 0 or not parts.hostname or not url.isprintable():
            raise ValueError("must be an address such as http://127.0.0.1:8000/v1")
        return url.rstrip("/")

    @field_validator("extra_body")
    @classmethod
    def _is_json(cls, body: dict[str, Any]) -> dict[str, Any]:
        try:
            return dict(json.loads(json.dumps(body, allow_nan=False)))
        except (TypeError, ValueError, RecursionError) as error:
            raise ValueError(f"must be plain JSON: {error}") from None

    @field_validator("system_prompt")
    @classmethod
    def _has_slot(cls, prompt: str | None) -> str | None:
        if prompt is not None and "{rules}" not in prompt:
            raise ValueError("must hold {rules}, because what counts as a proof depends on them")
        return prompt

    @field_validator("playbook", mode="before")
    @classmethod
    def _load(cls, playbook: object) -> object:
        return Playbook.load(playbook) if isinstance(playbook, str | os.PathLike) else playbook

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "ModelSettings":
        try:
            return cls(**settings)
        except ValidationError as error:
            raise InputError(first_problem(error)) from None

    @property
    def style(self) -> Style:
        prompt = self.system_prompt or (TOOLS_PROMPT if self.mode == "tools" else TEXT_PROMPT)
        lessons = self.playbook.lessons if self.playbook else ()
        return Style(prompt, self.mode == "tools", self.steps_left, self.confidence, tuple(lessons))

    def recorded(self, model: str) -> dict[str, Any]:
        """All that can change a result, and nothing secret."""
        left_out = {"base_url", "api_key_env", "system_prompt", "playbook", "retries", "timeout"}
        shown = {"model": model, "prompt_hash": _digest(self.style.prompt)}
        if self.base_url:
            url = urlsplit(self.base_url)
            shown["base_url"] = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
        if self.playbook:
            shown["playbook_hash"] = _digest(self.playbook.model_dump_json(include={"lessons", "demonstrations"}))
        settings = json.dumps(shown | self.model_dump(mode="json", exclude=left_out, exclude_defaults=True))
        return dict(json.loads(settings, object_hook=self._masked))

    def _masked(self, fields: dict[str, Any]) -> dict[str, Any]:
        key = os.environ.get(self.api_key_env, "").strip()
        return {
            name: "***"
            if _SECRET.search(name) or (len(key) >= SHORTEST_SECRET and isinstance(value, str) and key in value)
            else value
            for name, value in fields.items()
        }

    def connect(self, model: str) -> Model:
        require_extra("llm", "openai", f"the agent {PREFIX}{model}")
        from abstain_gym.agents.openai_model import OpenAIModel

        request = self.model_dump(include={"temperature", "max_tokens", "extra_body"}, exclude_defaults=True)
        return OpenAIModel(model, self.base_url, self.api_key_env, self.retries, self.timeout, request)

    def study(self, env_id: str, env_args: Mapping[str, Any]) -> list[Example]:
        examples = careful_examples(env_id, env_args, self.examples)
        if self.playbook is None:
            return examples
        if self.playbook.env != env_id:
            raise InputError(f"the playbook was made for {self.playbook.env}, not {env_id}")
        return examples + [example_of(shown.task, shown.actions, env_args) for shown in self.playbook.demonstrations]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def reflect(model: Model, rules: str, transcript: str, critique: str) -> Completion:
    return model([{"role": "user", "content": _REFLECT.format(rules=rules, transcript=transcript, critique=critique)}])


def chat_agent(name: str, settings: ModelSettings, connect: Callable[[], Model]) -> Agent:
    style = settings.style

    def new_policy(briefing: Briefing) -> Policy:
        conversation, model = Conversation(style, briefing), connect()

        def policy(observation: str, info: Mapping[str, Any]) -> Reply:
            conversation.hear(observation, info["steps_left"])
            return conversation.say(model(conversation.messages, conversation.schemas))

        return policy

    def reflection(rules: str, transcript: str, critique: str) -> Reply:
        text, _, tokens = reflect(connect(), rules, transcript, critique)
        return Reply(text, tokens=tokens)

    return Agent(
        f"{PREFIX}{name}" + "+playbook" * bool(settings.playbook) + "+reflexion" * bool(settings.reflexion),
        new_policy,
        replies=True,
        settings=settings.recorded(name),
        concurrency=8,
        study=settings.study,
        reflect=reflection,
        retries=settings.reflexion,
    )


class _Connection:
    """One client for each process, so that a worker reads the key from its own environment."""

    def __init__(self, settings: ModelSettings, model: str) -> None:
        self._arguments = settings, model
        self._client: Model | None = None

    def __call__(self) -> Model:
        self._client = self._client or ModelSettings.connect(*self._arguments)
        return self._client

    def __reduce__(self) -> tuple[Any, ...]:
        return _Connection, self._arguments


def model_agent(model: str, **settings: Any) -> Agent:
    """A model behind an OpenAI-compatible API, for `evaluate`. docs/models.md lists the settings."""
    if not model.strip():
        raise InputError(f"name a model, as in {PREFIX}MODEL")
    chosen = ModelSettings.of(settings)
    connect = _Connection(chosen, model)
    connect()  # so that a missing key or extra is found before any file is touched
    return chat_agent(model, chosen, connect)
