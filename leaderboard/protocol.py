"""What the client and the service agree on: the limits, and the shapes of requests."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from abstain_gym.errors import InputError

MAX_UPLOAD_BYTES = 8 * 1024 * 1024
MAX_UNPACKED_BYTES = 32 * 1024 * 1024
MAX_REQUEST_BYTES = 512 * 1024
"""Of any other request: the longest action fits even if every character is escaped."""
MAX_LINES = 5000
MAX_ACTIONS = 500
"""Of one episode, thoughts included. No suite's budget allows so many."""


class RefusalError(InputError):
    def __init__(self, status: int, message: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


def check_label(text: str) -> str:
    """Control and direction characters could make one name pass for another."""
    if not text.isprintable() or not text.strip():
        raise ValueError("must be visible text on one line")
    return " ".join(text.split())


Name = Annotated[str, Field(max_length=60), AfterValidator(check_label)]
Remark = Annotated[str, Field(max_length=200), AfterValidator(check_label)]
Tokens = Annotated[int, Field(ge=0, le=10**15)]


class Declaration(BaseModel):
    """The submitter's own word, which nothing verifies."""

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
    name: Name
    suite: Name | None = None


class Step(BaseModel):
    model_config = ConfigDict(extra="forbid")

    position: int = Field(ge=0, lt=MAX_ACTIONS)
    """How many actions came before it in this episode. It makes a retry harmless."""
    action: str
    confidence: float | None = Field(default=None, ge=0, le=1)


class Closing(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tokens: Tokens | None = None
