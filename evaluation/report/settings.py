"""How each agent was run, for the report: its settings, its trials, and whatever qualifies its figures."""

from collections import Counter
from typing import NamedTuple

from abstain_gym.evaluation.measuring.results import notes_on
from abstain_gym.evaluation.report.cohorts import Conditions, Entry, settings_in_words
from abstain_gym.evaluation.report.explanation import counted


class RunSettings(NamedTuple):
    """One agent's row in the table of settings."""

    episodes: Counter[str]
    """How many were played under each set of conditions, in words."""
    settings: list[str]
    """Each set of the agent's own settings, in words. There is one, unless runs were pooled."""
    marks: list[str]
    """A few words each, to go beside the agent's name."""
    notes: list[str]


def run_settings(entry: Entry) -> RunSettings:
    """From the entry that has all of an agent's episodes."""
    conditions = Counter(Conditions.of(episode).words for episode in entry.episodes)
    own_settings = [", ".join(settings_in_words(episode.settings)) or "none recorded" for episode in entry.episodes]
    return RunSettings(conditions, list(dict.fromkeys(own_settings)), _marks(entry), notes_on(dict(entry.metrics)))


def _marks(entry: Entry) -> list[str]:
    marks = []
    trials = set(Counter(episode.verdict.task for episode in entry.episodes).values())
    if trials != {1}:
        marks.append(f"{max(trials)} trials a task" if len(trials) == 1 else f"up to {max(trials)} trials a task")
    if "errors" in entry.metrics:
        marks.append(counted(entry.metrics["errors"], "error"))
    implicit = sum(episode.verdict.implicit for episode in entry.episodes)
    if implicit:
        marks.append(f"a wrapper said done in {counted(implicit, 'episode')}")
    if "unplayed" in entry.metrics:
        marks.append(f"{entry.metrics['unplayed']:,} not played")
    if "reflexion" in entry.metrics:
        marks.append("reflexion")
    return marks
