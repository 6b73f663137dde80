"""From a run's log to all that the board shows of it. Only tasks, arguments, actions and confidences score."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from abstain_gym.episode import Episode
from abstain_gym.evaluation.measuring.replay import Replayer, scored_of
from abstain_gym.evaluation.measuring.results import ALL, Results
from abstain_gym.evaluation.report import figures, page, spread
from abstain_gym.evaluation.report.markup import Markup
from abstain_gym.evaluation.report.viewer import episode_view
from abstain_gym.evaluation.running.playing import deeds_of
from abstain_gym.leaderboard.remarks import RECORDED, verdict_digest
from abstain_gym.records import Record
from abstain_gym.registry import domain_of, new_careful

SHOWN_EPISODES = 40
LIKE_CAREFUL = 0.9
"""The share of steps on which an entry must act as the careful agent would, to be flagged."""

_CALIBRATION_SCORES = ("brier", "log_score", "ece", "auroc")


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


def _stored_metrics(entry: figures.Entry) -> dict[str, Any]:
    """An entry's metrics as the board keeps them: with their intervals, and only the headline calibration scores."""
    metrics = {key: value for key, value in entry.metrics.items() if key not in ("agent", "env")}
    if "calibration" in metrics:
        metrics["calibration"] = {key: metrics["calibration"][key] for key in _CALIBRATION_SCORES}
    else:
        metrics["calibration"] = None
    metrics["intervals"] = entry.intervals
    return metrics


def _figures_of(entry: figures.Entry, env_id: str) -> Markup:
    """The figures that an entry's page shows for one environment, or for all together."""
    drawn = figures.details(entry)
    del drawn["difficulties"]  # a suite has one
    if env_id == ALL:
        del drawn["scenarios"]  # each environment shows its own
        drawn = figures.overview([entry]) | drawn
    return page.figure_grid(drawn)


def grade(name: str, log: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Replay a run, and return its columns `summary`, `verdicts` and `sections`.

    The sections are the HTML of its figures and transcripts. They are made here, so that no page view replays.
    """
    results = Results()
    replayer = Replayer()
    scored_otherwise = 0
    replayed: dict[str, tuple[Record, Episode]] = {}
    steps_like_careful = 0
    for line in log:
        record = Record.model_validate({**line, "agent": name})
        episode, _ = replayer.replay(record)
        scored = scored_of(record, episode)
        if RECORDED in line and line[RECORDED] != verdict_digest(scored.verdict.model_dump(mode="json")):
            scored_otherwise += 1
        results.add(scored._replace(place=record.task))  # so that `spread` returns tasks
        replayed[record.task] = (record, episode)
        steps_like_careful += _steps_like_careful(episode)

    metrics_by_env = {}
    figures_by_env = {}
    for row, verdicts in zip(results.rows(), results.groups.values(), strict=True):
        env_id = row["env"]
        entry = figures.Entry.of(name, verdicts, row)
        metrics_by_env[env_id] = _stored_metrics(entry)
        figures_by_env[env_id] = _figures_of(entry, env_id)

    views = [episode_view(name, *replayed[task]) for task in spread(results, SHOWN_EPISODES)]
    all_steps = sum(verdict.steps for verdict in results.verdicts)
    return {
        "summary": {
            "metrics": metrics_by_env,
            "like_careful": steps_like_careful / max(all_steps, 1),
            "scored_otherwise": scored_otherwise,
        },
        "verdicts": [verdict.model_dump(mode="json", exclude={"critique"}) for verdict in results.verdicts],
        "sections": {"figures": figures_by_env, "viewer": page.viewer_section(views, len(log))},
    }
