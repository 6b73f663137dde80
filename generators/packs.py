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
    """The base class for a domain's words, as read from its YAML files.

    It holds nothing about any one world, so careful agents may use it. It is shared, and never changed after loading.
    """

    name: ClassVar[str]
    """The name of the domain's folder in a pack."""
    shipped: ClassVar[Path]
    """The folder of the content that comes with the package."""
    validator: ClassVar[str]
    """`module:function` that checks a folder. It is named, not imported, so that only a pack loads pydantic."""
    fingerprint: str | None = None
    """A hash of a pack's data, or None for the shipped content."""
    phrasings: Sequence[str] = ()
    """Every template that a request is worded by. No two splits may use the same one."""
    names: Mapping[str, Any] = {}
    """The pools of proper names, each by split."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.data: dict[str, Any] = {}
        """What each file that was read holds."""

    def read(self, name: str) -> Any:
        """The data in one file of the folder. Only files that are read this way count towards the fingerprint."""
        self.data[name] = read(self._folder / name)
        return self.data[name]

    @classmethod
    def load(cls, pack: str | os.PathLike[str] | None = None) -> Self:
        """The vocabulary in a pack, or with None the shipped one. It is cached until the pack's files are edited."""
        subclass: Any = cls  # mypy does not take a class for hashable, as the caches need
        vocabulary: Self
        if pack is None:
            vocabulary = _load_shipped(subclass)
        else:
            folder = _domain_folder(pack, cls.name)
            vocabulary = _load_pack(subclass, folder, _digest_of_files(folder))
        return vocabulary

    def key(self, task: Task) -> str:
        """The key of a family's random stream. A pack changes it, so a public seed says nothing of a private one."""
        if self.fingerprint is None:
            return task.family
        return f"{task.family}/{self.fingerprint}"


def require_small(path: Path) -> None:
    """Refuse a file that is too large to be content."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES // 2**20} MB")


def _domain_folder(pack: str | os.PathLike[str], name: str) -> Path:
    folder = Path(pack).absolute() / name
    if not folder.is_dir():
        raise InputError(f"content: {pack} has no folder {name}; `abstain content DIR` makes a pack to start from")
    return folder


def _digest_of_files(folder: Path) -> bytes:
    """A hash that changes with any edit to the folder's YAML files."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.yaml")):
        require_small(path)
        digest.update(bytes(path) + path.read_bytes())
    return digest.digest()


@cache
def _load_shipped(subclass: Any) -> Any:
    return subclass(subclass.shipped)


@lru_cache(maxsize=8)
def _load_pack(subclass: Any, folder: Path, digest: bytes) -> Any:
    """Validate and read a domain's folder in a pack. `digest` is only part of the cache's key."""
    validate_folder = pkgutil.resolve_name(subclass.validator)
    validate_folder(folder)
    vocabulary = subclass(folder)
    # Over the parsed data, so that comments, line endings and the pack's location change nothing.
    data = json.dumps(vocabulary.data).encode()
    vocabulary.fingerprint = hashlib.sha256(data).hexdigest()[:16]
    return vocabulary
