"""From a run's log to all that the board shows of it. Only tasks, arguments, actions and confidences score."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from abstain_gym.episode import Episode
from abstain_gym.evaluation.measuring.replay import Replayer, scored_of
from abstain_gym.evaluation.measuring.results import ALL, Results
from abstain_gym.evaluation.measuring.terms import ENVIRONMENTS
from abstain_gym.evaluation.report import viewer
from abstain_gym.evaluation.report.cohorts import Entry, entries_of
from abstain_gym.evaluation.report.handoffs import handoffs
from abstain_gym.evaluation.running.playing import deeds_of
from abstain_gym.leaderboard.remarks import RECORDED, verdict_digest
from abstain_gym.leaderboard.ties import by_environment, resample_net_score
from abstain_gym.records import Record
from abstain_gym.registry import domain_of, new_careful

LIKE_CAREFUL = 0.9
"""The share of steps on which an entry must act as the careful agent would, to be flagged."""

_CALIBRATION_SCORES = ("brier", "log_score", "ece", "auroc")
_MOST_TRANSCRIPT_BYTES = 16 * 1024 * 1024  # packed. No honest run comes near it, but a shell can print without end


class Grade(NamedTuple):
    """All that is stored of one grading. The first three are columns of the table `runs`."""

    summary: dict[str, Any]
    verdicts: list[dict[str, Any]]
    details: dict[str, Any]
    resamples: dict[str, bytes]
    """By environment, from `ties.resample_net_score`."""


def _comparable(episode: Episode, action: str) -> str:
    """An action without case or spacing. Of a shared action only the verb counts, since its words are free."""
    shared = episode.history.simulator.parse_shared(action)
    if shared:
        verb, _ = shared
        return verb
    return re.sub(r"\s+", "", action).lower()


def _steps_like_careful(episode: Episode) -> int:
    """The number of steps at which the careful agent, given the same history, would have done the same."""
    env_id = episode.task.env_id
    careful = new_careful(env_id, domain_of(env_id).load_vocabulary(None))
    steps = [deed for deed in deeds_of(episode) if deed.step]  # the others have no turn in the history
    count = 0
    previous_action = None
    observation = episode.observations[0]
    try:
        for turn, step in zip(episode.history.turns, steps, strict=False):
            careful.take_in(previous_action, observation, {"valid": turn.valid})
            if _comparable(episode, careful.next_action()) == _comparable(episode, step.action):
                count += 1
            previous_action, observation = step.action, step.observation
    except MemoryError:
        raise
    except Exception:  # a history that it cannot follow, such as one with false status lines, is not like its own
        return count
    return count


def _stored_metrics(entry: Entry) -> dict[str, Any]:
    """An entry's metrics as the board keeps them: with their intervals, and only the headline calibration scores."""
    metrics = {key: value for key, value in entry.metrics.items() if key not in ("agent", "env")}
    if "calibration" in metrics:
        metrics["calibration"] = {key: metrics["calibration"][key] for key in _CALIBRATION_SCORES}
    else:
        metrics["calibration"] = None
    metrics["intervals"] = entry.intervals
    return metrics


def _those_that_fit(episodes: Sequence[viewer.Listed]) -> list[viewer.Listed]:
    """The episodes that an entry's page has room for."""
    room = _MOST_TRANSCRIPT_BYTES
    kept = []
    for episode in episodes:
        if len(episode["packed"]) <= room:
            room -= len(episode["packed"])
            kept.append(episode)
    return kept


def _details(entries: Mapping[str, Entry], episodes: Sequence[viewer.Listed]) -> dict[str, Any]:
    """The data that only the run's own page shows. It is made here, so that no page view replays."""
    whole = entries[ALL]
    calibration = whole.metrics.get("calibration")
    return {
        "tallies": whole.tallies,
        "counts": {env: entry.counts for env, entry in entries.items()},
        "calibration": calibration,
        "handoffs": handoffs(whole.episodes) if calibration else [],
        "episodes": _those_that_fit(viewer.failures_first(episodes)),
        "episode_count": len(episodes),
        "failure_count": sum(episode["failed"] for episode in episodes),
    }


def _place_of_environment(line: Mapping[str, Any]) -> int:
    """A hosted run's episodes are shuffled, but its figures should list the environments as any other run's do."""
    env_id, _, _ = line["task"].partition("/")
    return [*ENVIRONMENTS, env_id].index(env_id)


def grade(name: str, log: Sequence[Mapping[str, Any]]) -> Grade:
    """Replay a run."""
    results = Results()
    replayer = Replayer()
    episodes = []
    scored_otherwise = 0
    steps_like_careful = 0
    for line in sorted(log, key=_place_of_environment):
        record = Record.model_validate({**line, "agent": name})
        episode, _ = replayer.replay(record)
        scored = scored_of(record, episode)
        if RECORDED in line and line[RECORDED] != verdict_digest(scored.verdict.model_dump(mode="json")):
            scored_otherwise += 1
        results.add(scored)
        episodes.append(viewer.listed(name, record, episode))
        steps_like_careful += _steps_like_careful(episode)

    entries = {entry.env: entry for entry in entries_of(results).values()}
    verdicts = results.verdicts
    all_steps = sum(verdict.steps for verdict in verdicts)
    return Grade(
        summary={
            "metrics": {env: _stored_metrics(entry) for env, entry in entries.items()},
            "like_careful": steps_like_careful / max(all_steps, 1),
            "scored_otherwise": scored_otherwise,
        },
        verdicts=[verdict.model_dump(mode="json", exclude={"critique"}) for verdict in verdicts],
        details=_details(entries, episodes),
        resamples={env: resample_net_score(played) for env, played in by_environment(verdicts).items()},
    )
