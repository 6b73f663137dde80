"""A domain's vocabulary, from the shipped content or from a user's own pack."""

import hashlib
import json
import os
import pkgutil
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, ClassVar, Self

from abstain_gym.errors import InputError
from abstain_gym.generators.content import read
from abstain_gym.task import Task

MAX_FILE_BYTES = 2 * 1024 * 1024


class Vocabulary:
    """The words of a domain, and nothing about any one world. It is never changed after loading."""

    name: ClassVar[str]
    """Its folder in a pack."""
    shipped: ClassVar[Path]
    validator: ClassVar[str]
    """`module:function` that checks a folder."""
    fingerprint: str | None = None
    """None for the shipped content."""
    phrasings: Sequence[str] = ()
    """Every template that a request is worded by. No two splits may use the same one."""
    names: Mapping[str, Any] = {}
    """The pools of proper names, each by split."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.data: dict[str, Any] = {}
        """What each file that was read holds."""

    def read(self, name: str) -> Any:
        self.data[name] = read(self._folder / name)
        return self.data[name]

    @classmethod
    def load(cls, pack: str | os.PathLike[str] | None = None) -> Self:
        kind: Any = cls
        vocabulary: Self = _load_shipped(kind) if pack is None else _load_pack(kind, *_locate(pack, cls.name))
        return vocabulary

    def key(self, task: Task) -> str:
        """Names a family's random stream. A pack changes it, so a public seed says nothing of a private one."""
        return task.family if self.fingerprint is None else f"{task.family}/{self.fingerprint}"


def _locate(pack: str | os.PathLike[str], name: str) -> tuple[Path, bytes]:
    """The domain's folder in a pack, and a digest that tells when its files have been edited."""
    folder = Path(pack).absolute() / name
    if not folder.is_dir():
        raise InputError(f"content: {pack} has no folder {name}; `abstain content DIR` makes a pack to start from")
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.yaml")):
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than {MAX_FILE_BYTES // 2**20} MB")
        digest.update(bytes(path) + path.read_bytes())
    return folder, digest.digest()


@cache
def _load_shipped(kind: Any) -> Any:
    return kind(kind.shipped)


@lru_cache(maxsize=8)
def _load_pack(kind: Any, folder: Path, digest: bytes) -> Any:
    pkgutil.resolve_name(kind.validator)(folder)
    vocabulary = kind(folder)
    # Over the parsed data, so that comments, line endings and the pack's location change nothing.
    vocabulary.fingerprint = hashlib.sha256(json.dumps(vocabulary.data).encode()).hexdigest()[:16]
    return vocabulary
