"""The server's own abstain-gym as a wheel, so that whoever wants to enter can install the very version that grades."""

import base64
import hashlib
import io
import os
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from abstain_gym.leaderboard.protocol import package_version

# An editable install may keep each of these in a place of its own.
_FOLDERS = ("agents", "cli", "envs", "evaluation", "generators", "integrations", "leaderboard", "wrappers")
_PACKAGES = ("abstain_gym", *(f"abstain_gym.{folder}" for folder in _FOLDERS), "abstain_verifiers")
_SHIPPED_SUFFIXES = (".py", ".typed", ".yaml", ".css", ".html", ".js")  # as in pyproject.toml
_COPIED_METADATA = ("entry_points.txt", "licenses/LICENSE")
_WHEEL = "Wheel-Version: 1.0\nGenerator: abstain-gym\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel_file() -> str:
    """The wheel's file name, from which pip reads the version."""
    return f"abstain_gym-{package_version()}-py3-none-any.whl"


@cache
def wheel() -> bytes:
    """The installed package's code, content and metadata, in the format that pip installs."""
    info = f"abstain_gym-{package_version()}.dist-info"
    contents = dict(_package_files())
    installed = distribution("abstain-gym")
    # Started in a clone, Python may find the egg-info that the install left there, which has another name for it.
    metadata = installed.read_text("METADATA") or installed.read_text("PKG-INFO") or ""
    contents[f"{info}/METADATA"] = metadata.encode()
    for name in _COPIED_METADATA:
        if text := installed.read_text(name):
            contents[f"{info}/{name}"] = text.encode()
    contents[f"{info}/WHEEL"] = _WHEEL.encode()
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in contents.items()]
    contents[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in contents.items():
            member = zipfile.ZipInfo(name)  # which has a fixed date, so that every server gives the same bytes
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _package_files() -> Iterator[tuple[str, bytes]]:
    """Each shipped file's path inside the wheel, and its content."""
    for package in _PACKAGES:
        spec = find_spec(package)
        if spec is None or spec.origin is None:
            continue
        folder = Path(spec.origin).parent
        walked = os.walk(folder, followlinks=True)  # an editable install may be made of links
        for file in sorted(Path(parent, name) for parent, _, names in walked for name in names):
            if file.suffix in _SHIPPED_SUFFIXES and file.is_file():
                yield f"{package.replace('.', '/')}/{file.relative_to(folder).as_posix()}", file.read_bytes()


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
