"""What a submitter is told beside the scores: that their agent crashed, or that their version plays otherwise."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.leaderboard.protocol import COMPARED_FIELDS, package_version
from abstain_gym.leaderboard.runs import Run, notes_of

RECORDED = "recorded"
"""The key of a log's line that holds `verdict_digest` of the verdict that was uploaded. It is never published."""


def verdict_digest(verdict: Any) -> str | None:
    """A short stand-in for what a verdict scores, to compare with another. None if it is no verdict."""
    if not isinstance(verdict, Mapping) or not all(field in verdict for field in COMPARED_FIELDS):
        return None
    compared = json.dumps([verdict[field] for field in COMPARED_FIELDS])
    return hashlib.sha256(compared.encode()).hexdigest()[:12]


def crashed_episodes(run: Run) -> int:
    """How many episodes ended because the agent raised an error. An upload's lines tell, and a hosted run's client."""
    in_log = run.summary["metrics"][ALL].get("errors", 0) if run.summary else 0
    return int(in_log or notes_of(run).get("crashed", 0))


def about_crashes(count: int) -> str:
    return f"the agent crashed in {count} episode(s), which count as they stood"


def about_versions(theirs: str | None) -> str | None:
    """What to do about a client's version, if it is known and is not the server's."""
    ours = package_version()
    if theirs is None or theirs == ours:
        return None
    return f"You have abstain-gym {theirs} and this server has {ours}; play the suite with {ours}"


def remarks_on(run: Run) -> dict[str, Any]:
    """The keys `version`, `server_version`, `crashed` and `warnings` of a run's status."""
    version = notes_of(run).get("version")
    crashed = crashed_episodes(run)
    advice = about_versions(version)
    warnings = [about_crashes(crashed)] if crashed else []
    differing = run.summary.get("scored_otherwise") if run.summary else 0
    if differing:
        why = advice or f"The file was edited, or played with another version than this server's {package_version()}"
        warnings.append(f"{differing} episode(s) score otherwise here than in your file, and this score counts. {why}")
    problem = run.problem
    if problem and advice:
        problem = f"{problem}. {advice}"
    versions = {"version": version, "server_version": package_version()}
    return versions | {"problem": problem, "crashed": crashed, "warnings": warnings}
