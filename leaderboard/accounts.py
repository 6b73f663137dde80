"""Access tokens, and whose they are. Only a digest is stored, and a token is random enough to need no salt."""

import hashlib
import secrets
from typing import NamedTuple

import sqlalchemy as sa

from abstain_gym.errors import InputError
from abstain_gym.leaderboard.database import tokens
from abstain_gym.leaderboard.protocol import RefusalError

BUILT_IN = "abstain-gym"  # the owner of the baselines
_LONGEST_NAME = 60


class Account(NamedTuple):
    """Who is calling, as their token says."""

    owner: str
    is_admin: bool


def digest_of(token: str) -> str:
    """What the database keeps of a token."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _check_owner(owner: str) -> None:
    is_visible = owner.isprintable() and owner == owner.strip()
    is_reserved = owner.lower() == BUILT_IN
    if not is_visible or not 0 < len(owner) <= _LONGEST_NAME or is_reserved:
        raise InputError(f"an owner's name has 1 to {_LONGEST_NAME} visible characters, and is not {BUILT_IN}")


def create_token(engine: sa.Engine, owner: str, *, is_admin: bool = False) -> str:
    """Make and return a new token. An owner may have several, which share their entries and their quota."""
    _check_owner(owner)
    token = f"abstain_{secrets.token_urlsafe(32)}"
    with engine.begin() as connection:
        connection.execute(tokens.insert().values(digest=digest_of(token), owner=owner, is_admin=is_admin))
    return token


def revoke_tokens(engine: sa.Engine, owner: str) -> int:
    """Revoke all of an owner's tokens, and return how many were in use."""
    revoke = tokens.update().where(tokens.c.owner == owner, ~tokens.c.revoked).values(revoked=True)
    with engine.begin() as connection:
        count = connection.execute(revoke).rowcount
    if not count:
        raise InputError(f"{owner} has no token in use")
    return count


def account_of(engine: sa.Engine, token: str) -> Account:
    """The account that a token belongs to. An unknown or revoked token is refused with status 401."""
    query = tokens.select().where(tokens.c.digest == digest_of(token), ~tokens.c.revoked)
    with engine.connect() as connection:
        row = connection.execute(query).first()
    if row is None:
        raise RefusalError(
            401, "the token is missing, unknown or revoked; ask the host for one, and put it in ABSTAIN_TOKEN"
        )
    return Account(row.owner, row.is_admin)
