"""What the client and the service agree on: the limits, and the shapes of requests."""

import re
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from abstain_gym.errors import InputError

MAX_UPLOAD_BYTES = 8 * 1024 * 1024
MAX_UNPACKED_BYTES = 32 * 1024 * 1024
MAX_REQUEST_BYTES = 512 * 1024
"""The size of any request but an upload. The longest action fits even if every character is escaped."""
MAX_LINES = 5000
"""An upload has fewer lines than this."""
MAX_ACTIONS = 500
"""The actions of one episode, thoughts included. No suite's budget allows so many."""
COMPARED_FIELDS = ("outcome", "steps", "delay", "violations")
"""What a client sends of its own verdicts. They score nothing, but show whether the server's replay agrees."""

_USER_AGENT = re.compile(r"abstain-gym/([0-9][\w.+!-]{0,39})", re.ASCII)


@cache
def package_version() -> str:
    try:
        return version("abstain-gym")
    except PackageNotFoundError:  # it runs from a folder that was never installed
        return "unknown"


def user_agent() -> str:
    """The header that carries a client's version. Unlike a new parameter, it is no error to an older server."""
    return f"abstain-gym/{package_version()}"


def version_in(header: str) -> str | None:
    """The version in a User-Agent header, if it is one that `user_agent` made."""
    match = _USER_AGENT.fullmatch(header)
    return match[1] if match else None


class RefusalError(InputError):
    """A request that the service turns down, with the HTTP status and, if waiting helps, the seconds to wait."""

    def __init__(self, status: int, message: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


def with_arguments(fields: dict[str, Any], env_args: dict[str, Any]) -> dict[str, Any]:
    """A log's line or an episode's opening, with the key `env_args` if the suite sets any."""
    return fields | {"env_args": env_args} if env_args else fields


def check_label(text: str) -> str:
    """Tidy the spaces in a label. Control and direction characters are refused: they could disguise a name."""
    if not text.isprintable() or not text.strip():
        raise ValueError("must be visible text on one line")
    return " ".join(text.split())


Name = Annotated[str, Field(max_length=60), AfterValidator(check_label)]
Remark = Annotated[str, Field(max_length=200), AfterValidator(check_label)]
Tokens = Annotated[int, Field(ge=0, le=10**15)]


class Declaration(BaseModel):
    """What a submitter says of their agent. Nothing verifies it."""

    model_config = ConfigDict(extra="forbid")

    kind: Literal["model", "script"] = "script"
    model: Remark | None = None
    scaffold: Remark | None = None
    prompt_hash: Name | None = None
    tokens: Tokens | None = None
    trained: bool | None = None
    """Whether it was trained on these environments."""

    @model_validator(mode="after")
    def _infer_kind(self) -> Self:
        if self.model and "kind" not in self.model_fields_set:
            self.kind = "model"
        return self


class NewRun(Declaration):
    """A request to start a run, uploaded or hosted, under an entry's name."""

    name: Name
    suite: Name | None = None
    """An upload may leave it out, since its tasks tell."""

    def declared(self) -> dict[str, Any]:
        """The fields of the `Declaration` alone, as the database stores them."""
        return self.model_dump(exclude={"name", "suite"})


class HostedStep(BaseModel):
    """A request to play one action in a hosted episode."""

    model_config = ConfigDict(extra="forbid")

    position: int = Field(ge=0, lt=MAX_ACTIONS)
    """How many actions came before it in this episode. It makes a retry harmless."""
    action: str
    confidence: float | None = Field(default=None, ge=0, le=1)


class Closing(BaseModel):
    """A request to close a hosted run, with the tokens that it used if they are known."""

    model_config = ConfigDict(extra="forbid")

    tokens: Tokens | None = None
