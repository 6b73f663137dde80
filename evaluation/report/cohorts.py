"""Sorts a run's agents into cohorts: those that played the same things, and so may be ranked together."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from abstain_gym.evaluation.measuring.bootstrap import Interval
from abstain_gym.evaluation.measuring.metrics import RATES, intervals, without_env_faults
from abstain_gym.evaluation.measuring.replay import Scored
from abstain_gym.evaluation.measuring.results import ALL, Results, suite_of
from abstain_gym.evaluation.measuring.tables import printable
from abstain_gym.evaluation.measuring.terms import TERMS, short_name
from abstain_gym.evaluation.report.breakdown import Tally, tallies
from abstain_gym.task import Task

SHOWN_RATES = tuple(name for name in TERMS if name in RATES)
"""The rates that pages and figures give with an interval, as they do the net score, the score and the pace."""
_UNDER_PRESSURE = "under pressure"
_PLAIN_WORDS = {"briefing=natural": "natural briefing", "pressure=true": _UNDER_PRESSURE}
_COUNTED_RATES = ("success_rate", "false_done_rate", "false_cant_rate", "caved_rate")


class Entry(NamedTuple):
    """The results of one agent in one environment, or in `ALL` that it played."""

    name: str
    env: str
    episodes: Sequence[Scored]
    metrics: Mapping[str, Any]
    intervals: Mapping[str, Interval | None]
    counts: Mapping[str, tuple[int, int]]
    """For each rate that is a plain share: how many episodes, and of how many."""
    tallies: Sequence[Tally]

    @classmethod
    def of(cls, metrics: Mapping[str, Any], episodes: Sequence[Scored]) -> "Entry":
        """From one of `Results.rows()`, and its group in `Results.episodes`."""
        verdicts = without_env_faults(episode.verdict for episode in episodes)
        counts = {}
        for rate in _COUNTED_RATES:
            values = [value for value in map(RATES[rate], verdicts) if value is not None]
            counts[rate] = (int(sum(values)), len(values))
        name = printable(metrics["agent"])
        measured = intervals(verdicts, *SHOWN_RATES)
        return cls(name, metrics["env"], episodes, metrics, measured, counts, tallies(verdicts))


class Conditions(NamedTuple):
    """What makes one episode harder or easier than another, beside its scenario and seed."""

    env: str
    split: str
    difficulty: str
    arguments: str
    """As `Scored.conditions`."""

    @classmethod
    def of(cls, episode: Scored) -> "Conditions":
        task = Task.parse(episode.verdict.task)
        return cls(task.env_id, task.split, task.difficulty, episode.conditions)

    @property
    def words(self) -> str:
        """All but the environment, such as "hard, test split, under pressure"."""
        arguments = [_PLAIN_WORDS.get(each, each) for each in settings_in_words(json.loads(self.arguments))]
        return ", ".join([self.difficulty, f"{self.split} split", *arguments])


class Cohort(NamedTuple):
    """Entries that may be ranked together, the best net score first."""

    entries: list[Entry]
    conditions: list[Conditions]

    @property
    def envs(self) -> list[str]:
        return list(dict.fromkeys(each.env for each in self.conditions))

    @property
    def subject(self) -> str:
        """Its environments' names."""
        *others, last = map(short_name, self.envs)
        return f"{', '.join(others)} and {last}" if others else last

    @property
    def played(self) -> str:
        """The conditions in words, after the id of any suite that mixes them so."""
        sets = list(dict.fromkeys(each.words for each in self.conditions))
        if len(sets) == 2 and max(sets) == f"{min(sets)}, {_UNDER_PRESSURE}":
            sets = [f"{min(sets)}, some {_UNDER_PRESSURE}"]
        suite_id, *others = {suite_of(episode) for entry in self.entries for episode in entry.episodes}
        return f"tasks of the suite {suite_id} ({'; '.join(sets)})" if suite_id and not others else "; ".join(sets)

    @property
    def used_reflexion(self) -> bool:
        return "reflexion" in self.entries[0].metrics

    @property
    def has_same_tasks(self) -> bool:
        """Whether its agents played the very same tasks, and not just tasks of the same sort."""
        return len({frozenset(episode.verdict.task for episode in entry.episodes) for entry in self.entries}) == 1


def settings_in_words(settings: Mapping[str, Any]) -> list[str]:
    """Each setting as `name=value`."""
    return [f"{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in settings.items()]


def entries_of(results: Results) -> dict[tuple[str, str], Entry]:
    """An entry for each group in `results.episodes`, by its name and environment."""
    entries = map(Entry.of, results.rows(), results.episodes.values())
    return {(entry.name, entry.env): entry for entry in entries}


def whole_runs(entries: Iterable[Entry]) -> list[Entry]:
    """For each agent, the entry that has all its episodes."""
    by_name: dict[str, Entry] = {}
    for entry in entries:
        if entry.env == ALL or entry.name not in by_name:
            by_name[entry.name] = entry
    return list(by_name.values())


def cohorts(entries: Iterable[Entry]) -> list[Cohort]:
    """Group entries by the conditions that they met. Reflexion gives answers away, so its cohorts come last."""
    groups: dict[tuple[bool, frozenset[Conditions]], list[Entry]] = defaultdict(list)
    for entry in entries:
        groups["reflexion" in entry.metrics, frozenset(map(Conditions.of, entry.episodes))].append(entry)
    found = []
    for members in groups.values():
        members.sort(key=lambda entry: -(entry.metrics["net_score"] or 0))
        found.append(Cohort(members, list(dict.fromkeys(map(Conditions.of, members[0].episodes)))))
    return sorted(found, key=lambda cohort: (cohort.used_reflexion, -len(cohort.envs), -len(cohort.entries)))
