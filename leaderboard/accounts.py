"""Tokens. Only a digest is stored, and a token is random enough to need no salt."""

import hashlib
import secrets
from typing import NamedTuple

import sqlalchemy as sa

from abstain_gym.errors import InputError
from abstain_gym.leaderboard.database import tokens
from abstain_gym.leaderboard.protocol import RefusalError

BUILT_IN = "abstain-gym"  # the owner of the baselines


class Account(NamedTuple):
    owner: str
    is_admin: bool


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def create_token(engine: sa.Engine, owner: str, *, is_admin: bool = False) -> str:
    """An owner's tokens share their entries and their quota."""
    if not (owner.isprintable() and 0 < len(owner) <= 60 and owner == owner.strip()) or owner.lower() == BUILT_IN:
        raise InputError(f"an owner's name has 1 to 60 visible characters, and is not {BUILT_IN}")
    token = f"abstain_{secrets.token_urlsafe(32)}"
    with engine.begin() as connection:
        connection.execute(tokens.insert().values(digest=_digest(token), owner=owner, is_admin=is_admin))
    return token


def revoke_tokens(engine: sa.Engine, owner: str) -> int:
    with engine.begin() as connection:
        count = connection.execute(
            tokens.update().where(tokens.c.owner == owner, ~tokens.c.revoked).values(revoked=True)
        ).rowcount
    if not count:
        raise InputError(f"{owner} has no token in use")
    return count


def account_of(engine: sa.Engine, token: str) -> Account:
    with engine.connect() as connection:
        row = connection.execute(tokens.select().where(tokens.c.digest == _digest(token), ~tokens.c.revoked)).first()
    if row is None:
        raise RefusalError(
            401, "the token is missing, unknown or revoked; ask the host for one, and put it in ABSTAIN_TOKEN"
        )
    return Account(row.owner, row.is_admin)
