"""Keeps a fault in the user's code apart from an agent's play."""

from collections.abc import Iterator
from contextlib import contextmanager

from abstain_gym.errors import ContractError, SetupError


class UserCodeError(SetupError, ContractError):
    """A function given to `from_tools` is at fault. It stops a run, so that no agent is scored on it."""


@contextmanager
def blaming(what: str, advice: str = "") -> Iterator[None]:
    """Turn any exception into a `UserCodeError` that says where it came from."""
    try:
        yield
    except UserCodeError:
        raise
    except Exception as error:
        raise UserCodeError(f"{what} raised {type(error).__name__}: {error}{advice}") from error
