"""The names of the site's files. Pages link to each other by these alone, so a server and a static copy share them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.measuring.terms import short_name
from abstain_gym.evaluation.running.suites import suites
from abstain_gym.leaderboard.runs import RUN_ID

TIERS = ("hosted", "replayed")

FILE_OF_RUNS = re.compile(
    rf"(?P<kind>entry|run|compare)-(?P<id>{RUN_ID})(?:-(?P<other_id>{RUN_ID}))?\.(?P<extension>html|jsonl)"
)
"""The names that `entry_file`, `log_file` and `comparison_file` make."""


class View(NamedTuple):
    """What one page of rankings shows. With no `tier`, it shows both."""

    suite_id: str
    env: str = ALL
    tier: str | None = None
    host_only: bool = False

    @property
    def file(self) -> str:
        parts = ["board", self.suite_id, short_name(self.env).lower()]
        if self.tier:
            parts.append(self.tier)
        if self.host_only:
            parts.append("host")
        return f"{'-'.join(parts)}.html"


def all_views() -> Iterator[View]:
    for suite in suites().values():
        for env in (ALL, *suite.episodes):
            for tier in (None, *TIERS):
                for host_only in (False, True):
                    yield View(suite.id, env, tier, host_only)


def entry_file(run_id: str) -> str:
    return f"entry-{run_id}.html"


def log_file(run_id: str) -> str:
    return f"run-{run_id}.jsonl"


def comparison_file(id_a: str, id_b: str) -> str:
    return f"compare-{id_a}-{id_b}.html"
