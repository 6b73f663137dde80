"""Stops a run whose first episodes all fail alike, since its score would only measure that failure."""

import re
from collections.abc import Sequence

from abstain_gym.errors import SetupError
from abstain_gym.evaluation.measuring.tables import printable
from abstain_gym.evaluation.running.playing import Job

FIRST_EPISODES = 6
"""How many episodes must fail alike. They are both twins of three seeds."""

_WORD = re.compile(r"[\w-]+")
_MAX_CAUSE_LENGTH = 500


class FalseStartWatch:
    """Watches one agent's first jobs. They are the first in order and not the first to end, since failing is quick.

    Args:
        agent: The agent's name.
        jobs: The jobs that it is about to play.
    """

    def __init__(self, agent: str, jobs: Sequence[Job]) -> None:
        self._agent = agent
        self._awaited = set(jobs[:FIRST_EPISODES])
        self._kinds: set[str] = set()
        self._is_watching = len(jobs) >= FIRST_EPISODES

    def see(self, job: Job, error: str | None) -> None:
        """Take note of an episode that has ended, and raise `SetupError` if it completes a false start."""
        if not error:
            self._is_watching = False
        if not error or not self._is_watching or job not in self._awaited:
            return
        self._awaited.remove(job)
        self._kinds.add(_kind_of(error))
        if not self._awaited and len(self._kinds) == 1:
            cause = printable(" ".join(error.split())[:_MAX_CAUSE_LENGTH])
            raise SetupError(f"the first {FIRST_EPISODES} episodes of {self._agent} all failed alike: {cause}")


def _kind_of(error: str) -> str:
    """An error without its counts and ids, which are the words that hold a digit."""
    return _WORD.sub(lambda word: "#" if any(map(str.isdigit, word[0])) else word[0], error)
