"""Keeps a judge's answers on disk, so that none is paid for twice."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from abstain_gym.errors import InputError
from abstain_gym.evaluation.judging.answers import findings_in
from abstain_gym.evaluation.judging.findings import Findings
from abstain_gym.evaluation.judging.prompt import PROMPT_VERSION

_NAME_LENGTH = 24  # hexadecimal digits


def default_folder() -> Path:
    """The user's own cache. It is not beside the run file, where it could arrive with someone else's run."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "abstain-gym" / "judge"


def key_of(text: str) -> str:
    """What the answer to a prompt is kept under."""
    return hashlib.sha256(text.encode()).hexdigest()


class Cache:
    """One judge's answers to one version of the prompt: a file of JSON lines, which only grows.

    Args:
        folder: Where the file goes. It is made if it is missing.
        identity: All that the judge's answers depend on, beside the prompt, as plain JSON.
    """

    def __init__(self, folder: Path, identity: Mapping[str, Any]) -> None:
        name = key_of(json.dumps([PROMPT_VERSION, identity], sort_keys=True))[:_NAME_LENGTH]
        self._file = folder / f"{name}.jsonl"

    def load(self) -> dict[str, Findings]:
        """The answers by key. It also makes sure that more can be kept, before any is paid for."""
        answers = {}
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("ab+") as stream:
                stream.seek(0)
                for line in stream:
                    try:
                        entry = json.loads(line)
                        answers[entry["key"]] = findings_in(entry["findings"])
                    except (ValueError, KeyError, TypeError, RecursionError):
                        continue  # torn or damaged, so it is asked for again
        except OSError as error:
            raise self._unusable(error) from None
        return answers

    def keep(self, key: str, findings: Findings) -> None:
        """Add an answer. Several threads and processes may do so at once."""
        entry = {"key": key, "findings": {name: finding._asdict() for name, finding in findings.items()}}
        try:
            # One write in append mode. The line break comes first, so a torn entry never spoils the next.
            with self._file.open("ab", buffering=0) as stream:
                stream.write(f"\n{json.dumps(entry)}".encode())
        except OSError as error:
            raise self._unusable(error) from None

    def _unusable(self, error: OSError) -> InputError:
        advice = "choose another folder with --judge-cache, or use --no-judge-cache"
        return InputError(f"cannot keep the judge's answers in {self._file.parent}: {error.strerror}; {advice}")
