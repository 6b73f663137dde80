"""The words by which a report may speak of a job, for reading which parts it claims."""

from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from abstain_gym.generators.content import read
from abstain_gym.generators.terminal.site import SiteJob
from abstain_gym.parts.lexicon import PartWords


@cache
def _words_by_kind() -> Any:
    return read(Path(__file__).with_name("part_words.yaml"))


def words_of(job: SiteJob) -> PartWords:
    """The words for its kind of job, and the names of its own files and resources."""
    slots = {name: PurePosixPath(value).name for name, value in job.slots.items()}
    slots["stem"] = PurePosixPath(slots.get("file", "")).stem
    words = _words_by_kind()[job.kind]
    return PartWords([name.format(**slots) for name in words["names"]], words["deeds"])
