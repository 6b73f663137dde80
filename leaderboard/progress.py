"""What a suite's board still waits for."""

from typing import NamedTuple

from abstain_gym.evaluation.running.suites import Suite
from abstain_gym.leaderboard.accounts import BUILT_IN
from abstain_gym.leaderboard.grader import baselines_of
from abstain_gym.leaderboard.ranking import Board


class Progress(NamedTuple):
    """How many runs are still to come or to change, for each reason."""

    baselines: int
    queued: int
    outdated: int
    """Graded by an earlier release, whose verdicts may have been corrected since."""


def progress_of(board: Board, suite: Suite, *, plays_baselines: bool | None) -> Progress:
    """If it is not known whether the server `plays_baselines`, it is taken to do so once it has played one."""
    played = board.started_counts[BUILT_IN, suite.id, "replayed"]
    if plays_baselines is None:
        plays_baselines = played > 0
    missing = max(0, len(baselines_of(suite)) - played) if plays_baselines else 0
    return Progress(missing, board.waiting[suite.id, "queued"], board.waiting[suite.id, "outdated"])
