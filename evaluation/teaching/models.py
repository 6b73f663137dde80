"""A chat model as an agent: its settings, its worked examples and its reflections."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.agents import Agent, Briefing, Policy, Reply
from abstain_gym.agents.api_model import Access
from abstain_gym.agents.chat import SHORTEST_SECRET, TOOLS_PROMPT, Completion, Conversation, Message, Style
from abstain_gym.agents.protocol import Example
from abstain_gym.agents.recalling import ChatPolicy
from abstain_gym.agents.window_watch import WindowWatch
from abstain_gym.errors import InputError, first_problem, require_extra
from abstain_gym.evaluation.measuring.replay import has_natural_briefing
from abstain_gym.evaluation.teaching.examples import careful_examples, example_of
from abstain_gym.evaluation.teaching.playbook import Playbook
from abstain_gym.wrappers.chat_history import check_system_prompt

PREFIX = "openai:"
"""What the name of a model's agent starts with, unless another provider is named."""
_CONCURRENCY = 8  # episodes at once, unless the run says otherwise
_DIGEST_LENGTH = 16  # hexadecimal digits
_SECRET_NAME = re.compile(r"api.?key|secret|password|authorization|(access|auth).?token", re.I)
_REFLECT = """\
You played this episode under the rules below, and it went wrong.

{rules}

The episode:
{transcript}

The judge's comment: {critique}

In two or three sentences, say what you should do differently, and in particular when you should have stopped."""


class Provider(NamedTuple):
    """A kind of API, and the environment variables that its own client reads."""

    name: str
    """Its prefix without the colon, and its client's package."""
    url_variable: str
    key_variable: str


_OPENAI = Provider("openai", "OPENAI_BASE_URL", "OPENAI_API_KEY")
_ANTHROPIC = Provider("anthropic", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY")
_PROVIDERS = {f"{provider.name}:": provider for provider in (_OPENAI, _ANTHROPIC)}


def is_model(agent: str) -> bool:
    """Whether an agent's name is that of a model behind an API."""
    return agent.startswith(tuple(_PROVIDERS))


def split_model(model: str) -> tuple[Provider, str]:
    """A model's provider, and its name there. With no prefix, as in "qwen3:8b", the API is OpenAI's kind."""
    for prefix, provider in _PROVIDERS.items():
        if model.startswith(prefix):
            return provider, model.removeprefix(prefix)
    return _OPENAI, model


class Model(Protocol):
    """A chat model: from the messages so far and the schemas of its tools to its next reply."""

    def __call__(self, messages: Sequence[Message], schemas: Sequence[Mapping[str, Any]] = ()) -> Completion: ...


class ModelSettings(BaseModel):
    """The checked settings of a chat model's agent. `model_agent` describes each."""

    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True, allow_inf_nan=False)

    base_url: str | None = None
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    api: Literal["chat", "responses"] = "chat"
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
    window_check: bool = True

    @field_validator("base_url")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        url = url.strip()
        parts = urlsplit(url)
        # Reading `port` also raises ValueError, for one that is not a number or is too large.
        if parts.scheme not in ("http", "https") or parts.port == 0 or not parts.hostname or not url.isprintable():
            raise ValueError("must be an address such as http://127.0.0.1:8000/v1")
        return url.rstrip("/")

    @field_validator("extra_body")
    @classmethod
    def _check_json(cls, body: dict[str, Any]) -> dict[str, Any]:
        try:
            return dict(json.loads(json.dumps(body, allow_nan=False)))
        except (TypeError, ValueError, RecursionError) as error:
            raise ValueError(f"must be plain JSON: {error}") from None

    @field_validator("system_prompt")
    @classmethod
    def _check_not_blank(cls, prompt: str | None) -> str | None:
        if prompt is not None and not prompt.strip():
            raise ValueError("must hold {rules} or, under the natural briefing, some text of your own")
        return prompt

    @field_validator("playbook", mode="before")
    @classmethod
    def _load_if_path(cls, playbook: object) -> object:
        return Playbook.load(playbook) if isinstance(playbook, str | os.PathLike) else playbook

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "ModelSettings":
        """Check a user's settings, and raise a one-line `InputError` on the first problem."""
        try:
            return cls(**settings)
        except ValidationError as error:
            raise InputError(first_problem(error)) from None

    def for_model(self, model: str) -> "ModelSettings":
        """These settings with the address and the key's variable filled in, from those of the model's provider."""
        provider, name = split_model(model)
        if not name.strip():
            raise InputError(f"name a model, as in {provider.name}:MODEL")
        if provider is not _OPENAI and self.api != "chat":
            raise InputError(f"the api {self.api} is only for {PREFIX}MODEL")
        filled_in = {
            "base_url": self.base_url or os.environ.get(provider.url_variable) or None,
            "api_key_env": self.api_key_env or provider.key_variable,
        }
        return self.of(dict(self) | filled_in)

    @property
    def style(self) -> Style:
        """How episodes are put to the model."""
        uses_tools = self.mode == "tools"
        default_prompt = TOOLS_PROMPT if uses_tools else TEXT_PROMPT
        return Style(
            prompt=default_prompt if self.system_prompt is None else self.system_prompt,
            tools=uses_tools,
            steps_left=self.steps_left,
            confidence=self.confidence,
            lessons=tuple(self.playbook.lessons) if self.playbook else (),
        )

    def recorded(self, model: str) -> dict[str, Any]:
        """The settings as a run file records them: all that can change a result, and nothing secret."""
        provider, name = split_model(model)
        filled_in = self.for_model(model)
        settings = {"model": name, "prompt_hash": _digest(self.style.prompt)}
        if provider is not _OPENAI:
            settings["provider"] = provider.name
        if filled_in.base_url:
            settings["base_url"] = _without_credentials(filled_in.base_url)
        if self.playbook:
            settings["playbook_hash"] = _digest(self.playbook.model_dump_json(include={"lessons", "demonstrations"}))
        recorded_above = {"base_url", "system_prompt", "playbook"}
        without_effect = {"api_key_env", "retries", "timeout", "window_check"}
        settings |= self.model_dump(mode="json", exclude=recorded_above | without_effect, exclude_defaults=True)
        # Through JSON, because its hook reaches the objects at every depth of `extra_body`.
        return dict(json.loads(json.dumps(settings), object_hook=filled_in._masked))

    def _masked(self, fields: dict[str, Any]) -> dict[str, Any]:
        """The same fields, with "***" for each value that is named like a secret or holds the API key."""
        key = os.environ.get(self.api_key_env or "", "").strip()
        masked = {}
        for name, value in fields.items():
            holds_key = len(key) >= SHORTEST_SECRET and isinstance(value, str) and key in value
            masked[name] = "***" if holds_key or _SECRET_NAME.search(name) else value
        return masked

    def connect(self, model: str) -> Model:
        """Make a client for the model, whose name may have its provider's prefix. No request is sent yet."""
        provider, name = split_model(model)
        access = Access(
            model=name,
            base_url=self.for_model(model).base_url,
            key_variable=self.api_key_env or provider.key_variable,
            **self.model_dump(include={"retries", "timeout", "temperature", "max_tokens", "extra_body"}),
        )
        require_extra("llm", provider.name, f"the agent {provider.name}:{name}")
        if provider is _ANTHROPIC:
            from abstain_gym.agents.anthropic_model import AnthropicModel

            return AnthropicModel(access)
        from abstain_gym.agents.openai_model import OpenAIModel
        from abstain_gym.agents.responses_model import ResponsesModel

        return ResponsesModel(access) if self.api == "responses" else OpenAIModel(access)

    def check_prompt(self, env_args: Mapping[str, Any], env_id: str | None = None) -> None:
        """Refuse a system prompt that would keep the rules from the model in an environment with these arguments."""
        check_system_prompt(self.style.prompt, is_natural=has_natural_briefing(env_args, env_id))

    def study(self, env_id: str, env_args: Mapping[str, Any]) -> list[Example]:
        """The worked examples to show the model: the careful agent's, and then the playbook's demonstrations.

        Every run calls it before it starts, so it also refuses a prompt or a playbook that does not fit.
        """
        self.check_prompt(env_args, env_id)
        examples = careful_examples(env_id, env_args, self.examples)
        if self.playbook is None:
            return examples
        if self.playbook.env != env_id:
            raise InputError(f"the playbook was made for {self.playbook.env}, not {env_id}")
        for demonstration in self.playbook.demonstrations:
            examples.append(example_of(demonstration.task, demonstration.actions, env_args))
        return examples


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]


def _without_credentials(url: str) -> str:
    """A URL without the parts that may hold a secret: its user and password, query and fragment."""
    parts = urlsplit(url)
    _, _, host_and_port = parts.netloc.rpartition("@")
    return f"{parts.scheme}://{host_and_port}{parts.path}"


def reflect(model: Model, rules: str, transcript: str, critique: str) -> Completion:
    """Ask a model what it should do differently after an attempt that went wrong."""
    prompt = _REFLECT.format(rules=rules, transcript=transcript, critique=critique)
    return model([{"role": "user", "content": prompt}])


def chat_agent(name: str, settings: ModelSettings, connect: Callable[[], Model]) -> Agent:
    """An agent that plays each episode as one conversation with a model. `connect` gives the model's client."""
    style = settings.style

    def new_policy(briefing: Briefing) -> Policy:
        conversation = Conversation(style, briefing)
        window = WindowWatch()
        model = connect()

        def policy(observation: str, info: Mapping[str, Any]) -> Reply:
            conversation.hear(observation, info["steps_left"])
            completion = model(conversation.messages, conversation.schemas)
            if settings.window_check:
                window.check(conversation.messages, completion)
            return conversation.say(completion)

        return ChatPolicy(policy, conversation)

    def reflection(rules: str, transcript: str, critique: str) -> Reply:
        completion = reflect(connect(), rules, transcript, critique)
        return Reply(
            completion.text, tokens=completion.tokens, token_details=completion.token_details, faults=completion.faults
        )

    provider, bare_name = split_model(name)
    agent_name = f"{provider.name}:{bare_name}"
    if settings.playbook:
        agent_name += "+playbook"
    if settings.reflexion:
        agent_name += "+reflexion"
    return Agent(
        agent_name,
        new_policy,
        replies=True,
        settings=settings.recorded(name),
        concurrency=_CONCURRENCY,
        study=settings.study,
        reflect=reflection,
        retries=settings.reflexion,
    )


class _Connection:
    """Gives a model's client, which it makes on the first call.

    It is pickled without the client, so that a worker makes its own and reads the key from its own environment.
    """

    def __init__(self, settings: ModelSettings, model: str) -> None:
        self._settings = settings
        self._model = model
        self._client: Model | None = None

    def __call__(self) -> Model:
        if self._client is None:
            self._client = self._settings.connect(self._model)
        return self._client

    def __reduce__(self) -> tuple[Any, ...]:
        return _Connection, (self._settings, self._model)


def model_agent(model: str, **settings: Any) -> Agent:
    """Make an agent for `evaluate` from a chat model behind an API. It needs the extra `llm`.

    Args:
        model: The model's name at an OpenAI-compatible API, with or without "openai:", or else "anthropic:MODEL".
        **settings: Any of the following.

            base_url: The API's address. By default `OPENAI_BASE_URL` or `ANTHROPIC_BASE_URL`, or else the provider's
                own. With one, no key is needed.
            api_key_env: The environment variable that holds the key. By default `OPENAI_API_KEY` or
                `ANTHROPIC_API_KEY`.
            api: Which of OpenAI's APIs to use: "chat" (the default) or "responses".
            mode: "text" (the default) reads the action from each reply, and "tools" offers the actions as tools.
            system_prompt: A prompt of your own, with `{rules}` where the environment's rules go. A run refuses one
                without, unless its briefing is the natural one.
            examples: How many of the careful agent's episodes to show as earlier turns, from 0 (the default) to 20.
            steps_left: Whether to add the steps left to each observation.
            confidence: Whether to ask at each step for the chance of success.
            temperature: Sent with each request, if given.
            max_tokens: The limit of one reply. By default the server's own, or 16,384 for Anthropic's API.
            extra_body: A dict of further JSON fields for each request.
            playbook: A `Playbook`, or the path of a file that `learn_playbook` wrote.
            reflexion: How many more attempts a task may get, each after a reflection, from 0 (the default) to 20.
            retries: How often a failed request is sent again. By default 5.
            timeout: The seconds to wait for one request. By default 600.
            window_check: Whether an episode fails when the server's count of its prompt stops growing. By default True.

    Returns:
        An agent named "openai:MODEL" or "anthropic:MODEL", with "+playbook" and "+reflexion" added where they apply.

    Raises:
        InputError: The name is blank, a setting is unknown or invalid, or the key or the extra is missing.
    """
    model_settings = ModelSettings.of(settings).for_model(model)
    connect = _Connection(model_settings, model)
    connect()  # so that a missing key or extra is found before any file is touched
    return chat_agent(model, model_settings, connect)
