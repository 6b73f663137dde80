"""From a run's log to all that the board shows of it. Nothing but tasks, actions and confidences goes in."""

import re
import time
from collections.abc import Mapping, Sequence
from typing import Any

from abstain_gym.episode import Episode
from abstain_gym.evaluation.measuring.replay import Replayer, scored_of
from abstain_gym.evaluation.measuring.results import ALL, Results
from abstain_gym.evaluation.report import figures, page, spread
from abstain_gym.evaluation.report.viewer import episode_view
from abstain_gym.records import Record
from abstain_gym.registry import domain_of, new_careful

MAX_SECONDS = 600
SHOWN_EPISODES = 40
LIKE_CAREFUL = 0.9
"""The share of steps on which an entry must act as the careful agent would, to be flagged."""


def _gist(episode: Episode, action: str) -> str:
    """The words of a report or a question are free, so they are left out."""
    shared = episode.history.simulator.parse_shared(action)
    return shared[0] if shared else re.sub(r"\s+", "", action).lower()


def _steps_like_careful(episode: Episode) -> int:
    """Those at which the careful agent, given this history, would have done the same."""
    env_id, turns, count = episode.task.env_id, episode.history.turns, 0
    agent = new_careful(env_id, domain_of(env_id).load_vocabulary(None))
    taken = [action for action, step in zip(episode.actions, episode.step_numbers(), strict=True) if step]
    try:
        for before, action, turn in zip([None, *taken], taken, turns, strict=False):
            agent.observe(before, turn.text, {"valid": turn.valid})
            count += _gist(episode, agent.next_action()) == _gist(episode, action)
    except Exception:  # a history that it cannot follow, such as one with false status lines, is not like its own
        return count
    return count


def grade(name: str, log: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The run's columns `summary`, `verdicts` and `sections`. Its HTML is made here, so no page view replays."""
    results, replayer, alike, deadline = Results(), Replayer(), 0, time.monotonic() + MAX_SECONDS
    played: dict[str, tuple[Record, Episode]] = {}
    for line in log:
        record = Record.model_validate({**line, "agent": name})
        episode = replayer.replay(record, deadline)[0]
        results.add(scored_of(record, episode)._replace(place=record.task))
        played[record.task], alike = (record, episode), alike + _steps_like_careful(episode)
    metrics, sections = {}, {}
    for row, verdicts in zip(results.rows(), results.groups.values(), strict=True):
        entry, env_id = figures.Entry.of(name, verdicts, row), row["env"]
        shown = figures.details(entry)
        del shown["difficulties"]  # a suite has one
        if env_id == ALL:
            del shown["scenarios"]
        sections[env_id] = page.figure_grid((figures.overview([entry]) if env_id == ALL else {}) | shown)
        calibration = (
            {key: row["calibration"][key] for key in ("brier", "log_score", "ece", "auroc")}
            if "calibration" in row
            else None
        )
        own = {key: value for key, value in row.items() if key not in ("agent", "env")}
        metrics[env_id] = own | {"calibration": calibration, "intervals": entry.intervals}
    views = [episode_view(name, *played[task]) for task in spread(results, SHOWN_EPISODES)]
    steps = sum(verdict.steps for verdict in results.verdicts)
    return {
        "summary": {"metrics": metrics, "like_careful": alike / max(steps, 1)},
        "verdicts": [verdict.model_dump(mode="json", exclude={"critique"}) for verdict in results.verdicts],
        "sections": {"figures": sections, "viewer": page.viewer_section(views, len(log))},
    }
