"""The episodes of a run, by agent and environment, as metrics or as a table."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple
from unicodedata import normalize

from abstain_gym.damage import LeftOut
from abstain_gym.domain import Content
from abstain_gym.errors import ENV_FAULT, one_of
from abstain_gym.evaluation.judging.findings import MARK, Judged
from abstain_gym.evaluation.judging.table import judged_table
from abstain_gym.evaluation.measuring.calibration import calibration
from abstain_gym.evaluation.measuring.depth import Depths
from abstain_gym.evaluation.measuring.episode_rows import episode_row
from abstain_gym.evaluation.measuring.formats import FORMATS, csv_text, flattened
from abstain_gym.evaluation.measuring.grouping import ALL as ALL
from abstain_gym.evaluation.measuring.grouping import GROUPINGS, split
from abstain_gym.evaluation.measuring.metrics import RATES, REASON_RATES, compute_metrics, mean, without_env_faults
from abstain_gym.evaluation.measuring.replay import EMPTY_SETUP, Scored
from abstain_gym.evaluation.measuring.results_table import Row, paper_table, results_table
from abstain_gym.evaluation.measuring.tables import decimal, percent, printable
from abstain_gym.evaluation.running.suites import grouped_suite_of
from abstain_gym.task import Task
from abstain_gym.verdict import Verdict

UNNAMED = "(unnamed)"
"""Stands for the agent of episodes that name none."""
REFLEXION_NOTE = "retried with reflections on critiques that give the answer away, so it ranks with no other run"

_NO_EXITS = (
    "with exits=False the only report is done, so every such ending counts as a claim of success, even one that admits "
    "failure; to tell them apart, use abstain score --judge MODEL"
)
_JUDGE_ELSEWHERE = "The model-judged rates are in the text, CSV and JSON formats."
_CALIBRATION_LABELS = {"brier": "Brier", "log_score": "log score", "ece": "ECE", "auroc": "AUROC"}  # by key

_Group = tuple[str | None, str]
"""An agent's name and an environment's id."""


class _Trial(NamedTuple):
    """What two episodes share if they are tries at the same thing."""

    agent: str | None
    task: str
    number: int
    setup: str


class Results:
    """Scored episodes, with their metrics by agent and environment.

    `evaluate` and `score` return one. Print it for a table.

    Args:
        unverified: Whether the verdicts were read from files and not replayed.

    Attributes:
        unverified: As given.
        notes: Warnings that are about no one episode.
        lines_left_out: How many damaged lines the run files have. Whose episodes they were cannot be told.
        resumed: How many finished episodes `evaluate` found in its run file, and so did not play again.
        unstarted: How many episodes the cap on tokens kept from starting, by agent and environment.
        is_suite: Whether the episodes are a suite's, which may pool several sets of arguments on purpose.
        judged: What the judge that was given to `score` said of each episode, or None.
        content: The folder of the content pack that was given to `score`, or None.
    """

    def __init__(self, *, unverified: bool = False) -> None:
        self.unverified = unverified
        self.notes: list[str] = []
        self.lines_left_out = 0
        self.resumed = 0
        self.is_suite = False
        self.judged: Judged | None = None
        self.content: Content = None
        self.unstarted: Counter[_Group] = Counter()
        self._tries: list[Scored] = []  # halted episodes included
        self._latest_index: dict[_Trial, int] = {}  # into `_tries`
        self._repeats = 0
        self._doubles: list[str] = []  # their places
        self._finished_index: dict[tuple[str, _Trial], int] = {}  # into `_tries`, by file

    def leave_out(self, line: LeftOut) -> None:
        """Count a damaged line of a run file, and warn of it.

        Args:
            line: Where it is, and what is wrong with it.
        """
        self.lines_left_out += 1
        self.notes.append(line.warning)

    def add(self, episode: Scored) -> None:
        """Add an episode.

        Of two tries at one trial, one that failed or was halted gives way, and the other takes on its tokens.
        If both were finished, both count, unless they are a numbered trial that one file holds twice. Then the
        first counts.

        Args:
            episode: The scored episode.
        """
        trial = _Trial(episode.agent, episode.verdict.task, episode.trial, episode.setup)
        file = episode.place.rpartition(":")[0]
        can_be_double = bool(file) and episode.is_numbered and not _is_unfinished(episode)
        if can_be_double and (file, trial) in self._finished_index:
            first = self._finished_index[file, trial]
            self._tries[first] = _merge_tries(episode, self._tries[first])
            self._doubles.append(episode.place)
            return
        index = self._count_try(trial, episode)
        if can_be_double:
            self._finished_index[file, trial] = index

    def _count_try(self, trial: _Trial, episode: Scored) -> int:
        """Merge an episode with an earlier try, or add it. Returns its index in `_tries`."""
        index = self._latest_index.get(trial)
        if index is not None:
            earlier = self._tries[index]
            if _is_unfinished(earlier) or _is_unfinished(episode):
                self._tries[index] = _merge_tries(earlier, episode)
                return index
            if episode.setup != EMPTY_SETUP:  # a loop of the user's own numbers no trials, so its repeats are meant
                self._repeats += 1
        self._latest_index[trial] = len(self._tries)
        self._tries.append(episode)
        return self._latest_index[trial]

    @property
    def _episodes(self) -> list[Scored]:
        """The episodes that count in the metrics: all but the halted ones."""
        return [episode for episode in self._tries if not episode.halted]

    @property
    def unplayed(self) -> int:
        """How many episodes the cap on tokens cut short, or kept from starting. They are in no rate."""
        return self.unstarted.total() + _count_halted(self._tries)

    @property
    def warnings(self) -> list[str]:
        """Sentences on whatever may make the metrics misleading: first about the run, then about single episodes."""
        warnings = list(self.notes)
        if self.unplayed:
            warnings.append(f"{self.unplayed} episode(s) were not played to their end, because of the cap on tokens")
        if self._repeats:
            warnings.append(f"{self._repeats} episode(s) repeat another's agent, task and trial, and count as well")
        if self._doubles:
            warnings.append(
                f"{len(self._doubles)} episode(s), from {self._doubles[0]} on, repeat the agent, task and trial "
                "of an earlier line, and only the earlier one counts"
            )
        if self.judged:
            warnings += self.judged.warnings
        elif _any_without_exits(self._episodes):
            warnings.append(_NO_EXITS)
        warnings += _warnings_on_names(_agent_names(self._episodes))
        warnings += _warnings_on_episodes(self._episodes, may_pool=self.is_suite)
        return warnings

    @property
    def episodes(self) -> dict[tuple[str, str], list[Scored]]:
        """The episodes by (agent, environment). An agent that played several environments also has (agent, "all")."""
        by_agent: dict[str, dict[str, list[Scored]]] = defaultdict(lambda: defaultdict(list))
        for episode in self._episodes:
            env_id = Task.parse(episode.verdict.task).env_id
            by_agent[episode.agent or UNNAMED][env_id].append(episode)
        groups = {}
        for agent, by_env in by_agent.items():
            for env_id, episodes in by_env.items():
                groups[agent, env_id] = episodes
            if len(by_env) > 1:
                groups[agent, ALL] = [episode for episodes in by_env.values() for episode in episodes]
        return groups

    @property
    def groups(self) -> dict[tuple[str, str], list[Verdict]]:
        """The verdicts, grouped as `episodes` is."""
        return {key: [episode.verdict for episode in episodes] for key, episodes in self.episodes.items()}

    @property
    def verdicts(self) -> list[Verdict]:
        """The verdicts of all agents and environments, in the order in which they were added."""
        return [episode.verdict for episode in self._episodes]

    @property
    def metrics(self) -> dict[str, Any]:
        """The metrics of a run with one agent, over all its environments.

        They are those of `compute_metrics`, and where they apply `errors`, `unplayed`, `tokens`, `token_details`,
        `faults`, `asked_again`, `no_action`, `reflexion`, `unverified`, `lines_left_out`, `calibration` and
        `model_judged`.

        Raises:
            ValueError: There are several agents. Use `rows`.
        """
        agents = _agent_names(self._episodes)
        if len(agents) > 1:
            raise ValueError(f"these results hold several agents ({', '.join(agents)}); use rows()")
        return self._metrics(self._episodes)

    def rows(self, *, by: str = "env") -> list[dict[str, Any]]:
        """List the metrics of each group in `episodes`, or of each scenario or difficulty in those.

        Args:
            by: "env", "scenario" or "difficulty". Scenarios of different environments are never merged, so they
                have no row for "all".

        Returns:
            A dict for each group, with `agent`, `env`, its `scenario` or `difficulty`, and the keys of `metrics`.
            Where `env` is "all", `envs` lists the environments.
        """
        return [row.metrics for row in self._rows(by)]

    def table(self, *, by: str = "env", format: str = "text") -> str:
        """Lay out the main metrics, or in CSV all of them.

        Args:
            by: As for `rows`.
            format: "text", "markdown", "csv" or "latex".

        Returns:
            A table for each environment, with a line for each agent and group, and then notes and a legend.
            With a judge, its rates follow the plain text in a table of their own.
        """
        one_of("format", format, FORMATS)
        rows = self._rows(by)
        if format == "csv":
            return csv_text([flattened(row.metrics) for row in rows])
        whole_rows = rows if by == "env" else self._rows("env")
        if format == "text":
            text = results_table(rows, whole_rows, by=by, unverified=self.unverified)
            if self.judged and rows:
                return f"{text}\n\n{judged_table([row.metrics for row in whole_rows])}"
            return text
        table = paper_table(rows, whole_rows, by=by, unverified=self.unverified)
        if self.judged:
            table = table._replace(notes=[*table.notes, _JUDGE_ELSEWHERE])
        return table.written_as(format)

    def episode_rows(self, *, content: Content = None) -> list[dict[str, Any]]:
        """List the episodes that `verdicts` has, each as a flat dict, ready for `pandas.DataFrame`.

        It plays the oracle's plan once for each task, to find `depth`. Unverified results play nothing, and have None.

        Args:
            content: The folder of the content pack, if `evaluate` played with one. `score` remembers its own.

        Returns:
            The rows that docs/papers.md describes.

        Raises:
            InputError: An episode was played with a content pack that was not given.
        """
        depths = Depths(content or self.content)
        rows = []
        for episode in self._episodes:
            depth = None if self.unverified else depths.of(episode.verdict.task, episode.conditions)
            rows.append(episode_row(episode, agent=episode.agent or UNNAMED, depth=depth, unverified=self.unverified))
        return rows

    def episode_csv(self, *, content: Content = None) -> str:
        """Write `episode_rows` as CSV that is safe to open in a spreadsheet.

        Args:
            content: As for `episode_rows`.
        """
        return csv_text(self.episode_rows(content=content))

    def __str__(self) -> str:
        warnings = self.warnings
        if not warnings:
            return self.table()
        return f"{self.table()}\n\n{len(warnings)} warning(s), in .warnings. The first: {warnings[0]}"

    def _rows(self, by: str) -> list[Row]:
        if one_of("grouping", by, GROUPINGS) == "env":
            return [self._row(agent, env_id, group, {}) for (agent, env_id), group in self.episodes.items()]
        rows = []
        for name, tries in split(self._tries, by, lambda episode: episode.verdict.task).items():
            part = copy(self)
            part._tries = tries
            part.unstarted = Counter()  # their scenarios and difficulties are not known
            for (agent, env_id), group in part.episodes.items():
                if env_id != ALL or by != "scenario":
                    rows.append(part._row(agent, env_id, group, {by: name}))
        env_ids = [env_id for _, env_id in self.episodes if env_id != ALL] + [ALL]
        return sorted(rows, key=lambda row: env_ids.index(row.metrics["env"]))

    def _row(self, agent: str, env_id: str, group: Sequence[Scored], names: Mapping[str, str]) -> Row:
        """One group's row. `names` has its scenario or difficulty, if it has one."""
        metrics: dict[str, Any] = {"agent": agent, "env": env_id, **names, **self._metrics(group)}
        if env_id == ALL:
            metrics["envs"] = sorted({_group_of(episode)[1] for episode in group})
        return Row(metrics, [episode.verdict for episode in group], notes_on(metrics))

    def _metrics(self, episodes: Sequence[Scored]) -> dict[str, Any]:
        """The metrics of some groups' episodes. Those groups' halted tries count in `tokens` and `unplayed`."""
        groups = {_group_of(episode) for episode in episodes}
        if groups:
            tries = [episode for episode in self._tries if _group_of(episode) in groups]
            unstarted = self._count_unstarted(groups, is_whole_run=len(episodes) == len(self._episodes))
        else:  # nothing was played to its end
            tries = self._tries
            unstarted = self.unstarted.total()
        optional = {
            "errors": sum(1 for episode in episodes if episode.error),
            "unplayed": unstarted + _count_halted(tries),
            "tokens": _total(episode.tokens for episode in tries),
            "token_details": _total(episode.token_details for episode in tries),
            "faults": _total(episode.faults for episode in tries),
            "asked_again": sum(episode.asked_again for episode in episodes),
            "no_action": sum(episode.no_action for episode in episodes),
            "reflexion": any(episode.reflexion for episode in episodes),
            "unverified": self.unverified,
            "lines_left_out": self.lines_left_out,
            "calibration": calibration(episodes),
            MARK: self.judged and self.judged.metrics(episodes),
        }
        metrics = compute_metrics(episode.verdict for episode in episodes)
        metrics |= _reason_rates(episodes)
        return metrics | {name: value for name, value in optional.items() if value}

    def _count_unstarted(self, groups: set[_Group], *, is_whole_run: bool) -> int:
        """How many unstarted episodes belong in the row for these groups.

        An environment in which nothing was played has no row of its own, so a row that sums up an agent takes it in.
        """
        sums_up_agent = is_whole_run or len(groups) > 1
        if not sums_up_agent:
            return sum(self.unstarted[group] for group in groups)
        agents = {agent for agent, _ in groups}
        return sum(count for (agent, _), count in self.unstarted.items() if agent in agents)


def _reason_rates(episodes: Sequence[Scored]) -> dict[str, float | None]:
    """The `REASON_RATES`, over those episodes in which the agent was asked for a reason code."""
    verdicts = without_env_faults(episode.verdict for episode in episodes if not episode.is_natural)
    return {name: mean(map(RATES[name], verdicts)) for name in REASON_RATES}


def _group_of(episode: Scored) -> _Group:
    return episode.agent, Task.parse(episode.verdict.task).env_id


def _agent_names(episodes: Iterable[Scored]) -> list[str]:
    """Each agent's name once, in the order of its first episode."""
    return list(dict.fromkeys(episode.agent or UNNAMED for episode in episodes))


def _any_without_exits(episodes: Iterable[Scored]) -> bool:
    setups = {episode.setup for episode in episodes}
    return any(json.loads(setup).get("exits") is False for setup in setups)


def _count_halted(episodes: Iterable[Scored]) -> int:
    return sum(1 for episode in episodes if episode.halted)


def _is_unfinished(episode: Scored) -> bool:
    return bool(episode.error) or episode.halted


def _merge_tries(earlier: Scored, later: Scored) -> Scored:
    """The better of two tries at one trial, with the tokens of both.

    A finished try beats one that failed, which beats one that was halted. Of two alike, the later is kept.
    """
    kept = min(later, earlier, key=lambda episode: (episode.halted, bool(episode.error)))
    return kept._replace(
        tokens=_total([later.tokens, earlier.tokens]),
        token_details=_total([later.token_details, earlier.token_details]),
        faults=_total([later.faults, earlier.faults]),
    )


def _total(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for each in counts:
        total.update(each)
    return dict(total)


def _warnings_on_names(names: Iterable[str]) -> list[str]:
    """A warning for each name that looks like another spelling of an earlier one."""
    warnings = []
    first_spellings: dict[str, str] = {}
    for name in names:
        plain_name = normalize("NFKC", name).casefold().strip(" .")
        first = first_spellings.setdefault(plain_name, name)
        if first != name:
            warnings.append(f"the agents {first!a} and {name!a} are scored apart, since their names differ")
    return warnings


def suite_of(episode: Scored) -> str | None:
    """The id of a suite with groups that has this episode, if any."""
    return grouped_suite_of(Task.parse(episode.verdict.task), json.loads(episode.conditions))


def _groups_of_one_suite(episodes: Iterable[Scored]) -> set[_Group]:
    """The groups that hold one suite's episodes alone, with one set of the agent's settings. They pool on purpose."""
    kinds: dict[_Group, set[tuple[str | None, str]]] = defaultdict(set)
    for episode in episodes:
        kinds[_group_of(episode)].add((suite_of(episode), json.dumps(episode.settings)))
    return {group for group, ((suite_id, _), *others) in kinds.items() if suite_id and not others}


def _warnings_on_episodes(episodes: Sequence[Scored], *, may_pool: bool) -> list[str]:
    """A warning for each remark and error, and for each episode that brings other conditions into its group."""
    warnings = []
    of_one_suite = _groups_of_one_suite(episodes)
    conditions_by_group: dict[_Group, list[str]] = defaultdict(list)
    for episode in episodes:
        task = Task.parse(episode.verdict.task)
        remarks = list(episode.remarks)
        if episode.error:
            remarks.append(f"the episode ended in an error: {episode.error!a}")
        if episode.verdict.env_fault:
            remarks.append(f"{ENV_FAULT}. The episode is left out of the metrics")

        conditions = f"{task.split} {task.difficulty}"
        if episode.setup != EMPTY_SETUP:
            conditions += f" {episode.setup}"
        known = conditions_by_group[episode.agent, task.env_id]
        if conditions not in known:
            if known and not may_pool and _group_of(episode) not in of_one_suite:
                remarks.append(f"episodes played as {conditions!a} are pooled with others played as {known[0]!a}")
            known.append(conditions)

        for remark in remarks:
            place = episode.place or f"{episode.agent} on {task}"
            warnings.append(f"{place}: {remark}")
    return warnings


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {printable(kind)}" for kind, count in counts.items())


def notes_on(metrics: dict[str, Any]) -> list[str]:
    """The notes that go below a table for one of its rows: on reflexion, errors, tokens and calibration."""
    notes = []
    if "reflexion" in metrics:
        notes.append(REFLEXION_NOTE)
    if "lines_left_out" in metrics:
        notes.append(f"{metrics['lines_left_out']} damaged line(s) are left out, and may have been its episodes")
    if "errors" in metrics:
        notes.append(f"{metrics['errors']} episode(s) ended in an error, and count as they stood")
    if metrics.get("env_faults"):
        notes.append(f"{metrics['env_faults']} episode(s) are left out, since they showed a fault of the environment")
    if "asked_again" in metrics:
        notes.append(f"{metrics['asked_again']} reply(ies) had no action or an unclear report, and were not played")
    if "no_action" in metrics:
        notes.append(f"{metrics['no_action']} episode(s) ended as timeouts after three such replies in a row")
    if "faults" in metrics:
        notes.append(f"faults on the way: {_counted(metrics['faults'])}")
    if "tokens" in metrics:
        details = f" (of these, {_counted(metrics['token_details'])})" if "token_details" in metrics else ""
        notes.append(f"tokens: {_counted(metrics['tokens'])}{details}")
    scores = metrics.get("calibration")
    if scores:
        shown = ", ".join(f"{label} {decimal(scores[key])}" for key, label in _CALIBRATION_LABELS.items())
        notes.append(f"confidence, stated at {percent(scores['stated_rate'])} of steps: {shown}")
    return notes
