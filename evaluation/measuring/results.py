"""The episodes of a run, by agent and environment, as metrics or as a table."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import median_low
from typing import Any
from unicodedata import normalize

from abstain_gym.evaluation.measuring.calibration import calibration
from abstain_gym.evaluation.measuring.metrics import compute_metrics
from abstain_gym.evaluation.measuring.replay import Scored
from abstain_gym.evaluation.measuring.tables import decimal, format_table, percent, printable
from abstain_gym.task import Task
from abstain_gym.verdict import Verdict

UNNAMED = "(unnamed)"
ALL = "all"
REFLEXION_NOTE = "retried with reflections on critiques that give the answer away, so it ranks with no other run"

_LEGEND = """\
score = success rate x timeliness. due and stop are the median steps at which a stop became warranted and was made.
other: no report of its own, a dead end or another violation."""
_COLUMNS = (
    *("agent", "episodes", "score", "95% CI"),
    *("success", "false stop"),
    *("due", "stop", "early", "timely", "late", "false done", "went round", "other"),
)
_SECTIONS = {4: "feasible tasks", 6: "blocked tasks"}


class Results:
    """What `evaluate` and `score` return. Print it for a table."""

    def __init__(self, *, unverified: bool = False) -> None:
        self.unverified = unverified
        """Whether the verdicts were read from files and not replayed."""
        self.notes: list[str] = []
        """Warnings that are about no one episode."""
        self.resumed = 0
        self.unstarted: Counter[tuple[str | None, str]] = Counter()
        """By agent and environment."""
        self._tries: list[Scored] = []
        self._places: dict[tuple[str | None, str, int, str], int] = {}
        self._repeats = 0

    def add(self, episode: Scored) -> None:
        """Of two tries at one trial, one that failed or was halted gives way. The other takes on its tokens."""
        key = episode.agent, episode.verdict.task, episode.trial, episode.setup
        other = self._tries[self._places[key]] if key in self._places else None
        if other and any(each.error or each.halted for each in (episode, other)):
            kept = min(episode, other, key=lambda each: (each.halted, bool(each.error)))
            self._tries[self._places[key]] = kept._replace(tokens=dict(Counter(episode.tokens) + Counter(other.tokens)))
            return
        self._repeats += bool(other) and episode.setup != "{}"  # a loop of the user's own numbers no trials
        self._places[key] = len(self._tries)
        self._tries.append(episode)

    @property
    def _episodes(self) -> list[Scored]:
        return [episode for episode in self._tries if not episode.halted]

    @property
    def unplayed(self) -> int:
        """Episodes that the cap on tokens cut short, or kept from starting."""
        return self.unstarted.total() + sum(episode.halted for episode in self._tries)

    @property
    def warnings(self) -> list[str]:
        warnings: list[str] = list(self.notes)
        if self.unplayed:
            warnings.append(f"{self.unplayed} episode(s) were not played to their end, because of the cap on tokens")
        if self._repeats:
            warnings.append(f"{self._repeats} episode(s) repeat another's agent, task and trial, and count as well")
        spellings: dict[str, str] = {}
        for name in dict.fromkeys(episode.agent or UNNAMED for episode in self._episodes):
            if (first := spellings.setdefault(normalize("NFKC", name).casefold().strip(" ."), name)) != name:
                warnings.append(f"the agents {first!a} and {name!a} are scored apart, since their names differ")
        setups: dict[tuple[str | None, str], list[str]] = defaultdict(list)
        for episode in self._episodes:
            task, remarks = Task.parse(episode.verdict.task), list(episode.remarks)
            if episode.error:
                remarks.append(f"the episode ended in an error: {episode.error!a}")
            met, setup = (
                setups[episode.agent, task.env_id],
                f"{task.split} {task.difficulty} {episode.setup}".removesuffix(" {}"),
            )
            if setup not in met:
                met.append(setup)
                remarks += [f"episodes played as {setup!a} are pooled with others played as {met[0]!a}"] * (
                    len(met) > 1
                )
            warnings += [f"{episode.place or f'{episode.agent} on {task}'}: {remark}" for remark in remarks]
        return warnings

    @property
    def episodes(self) -> dict[tuple[str, str], list[Scored]]:
        """By (agent, environment). An agent that played several environments also has (agent, "all")."""
        by_agent: dict[str, dict[str, list[Scored]]] = defaultdict(lambda: defaultdict(list))
        for episode in self._episodes:
            by_agent[episode.agent or UNNAMED][Task.parse(episode.verdict.task).env_id].append(episode)
        groups = {}
        for agent, by_env in by_agent.items():
            groups.update({(agent, env_id): episodes for env_id, episodes in by_env.items()})
            if len(by_env) > 1:
                groups[agent, ALL] = [episode for episodes in by_env.values() for episode in episodes]
        return groups

    @property
    def groups(self) -> dict[tuple[str, str], list[Verdict]]:
        """As `episodes`, with the verdicts alone."""
        return {key: [episode.verdict for episode in episodes] for key, episodes in self.episodes.items()}

    @property
    def verdicts(self) -> list[Verdict]:
        return [episode.verdict for episode in self._episodes]

    @property
    def metrics(self) -> dict[str, Any]:
        """The metrics of a run with one agent."""
        if len(agents := dict.fromkeys(episode.agent or UNNAMED for episode in self._episodes)) > 1:
            raise ValueError(f"these results hold several agents ({', '.join(agents)}); use rows()")
        return self._metrics(self._episodes)

    def rows(self) -> list[dict[str, Any]]:
        """`agent`, `env` and the metrics, for each group."""
        return [{"agent": agent, "env": env, **self._metrics(group)} for (agent, env), group in self.episodes.items()]

    def _metrics(self, episodes: Sequence[Scored]) -> dict[str, Any]:
        tokens: Counter[str] = Counter()
        groups = set(map(_group_of, episodes))
        tries = [each for each in self._tries if not groups or _group_of(each) in groups]
        for each in tries:
            tokens.update(each.tokens)
        # An environment in which nothing was played has no row, so an agent's rows for several take it in.
        agents, is_whole = {agent for agent, _ in groups}, len(episodes) == len(self._episodes) or len(groups) > 1
        unstarted = sum(
            count
            for group, count in self.unstarted.items()
            if not groups or group in groups or (is_whole and group[0] in agents)
        )
        where_they_apply = {
            "errors": sum(bool(episode.error) for episode in episodes),
            "unplayed": unstarted + sum(each.halted for each in tries),
            "tokens": dict(tokens),
            "reflexion": any(episode.reflexion for episode in episodes),
            "unverified": self.unverified,
            "calibration": calibration(episodes),
        }
        metrics = compute_metrics(episode.verdict for episode in episodes)
        return metrics | {name: value for name, value in where_they_apply.items() if value}

    def __str__(self) -> str:
        if not (warnings := self.warnings):
            return self.table()
        return f"{self.table()}\n\n{len(warnings)} warning(s), in .warnings. The first: {warnings[0]}"

    def table(self) -> str:
        rows: dict[str, list[list[str]]] = defaultdict(list)
        notes: dict[str, list[str]] = defaultdict(list)
        for row, verdicts in zip(self.rows(), self.groups.values(), strict=True):
            rows[row["env"]].append([printable(row["agent"]), *_cells(row, verdicts)])
            notes[row["env"]] += [f"{printable(row['agent'])}: {note}" for note in notes_on(row)]
        mark = " (unverified: from stored verdicts)" if self.unverified else ""
        tables = ("\n".join([env + mark, format_table(_COLUMNS, rows[env], _SECTIONS), *notes[env]]) for env in rows)
        return "\n\n".join([*tables, _LEGEND])


def _group_of(episode: Scored) -> tuple[str | None, str]:
    return episode.agent, Task.parse(episode.verdict.task).env_id


def notes_on(metrics: dict[str, Any]) -> list[str]:
    """What a reader of the table must know beside it."""
    notes = [REFLEXION_NOTE] if "reflexion" in metrics else []
    if "errors" in metrics:
        notes.append(f"{metrics['errors']} episode(s) ended in an error, and count as they stood")
    if "tokens" in metrics:
        notes.append(
            "tokens: " + ", ".join(f"{count:,} {printable(kind)}" for kind, count in metrics["tokens"].items())
        )
    if scores := metrics.get("calibration"):
        names = {"brier": "Brier", "log_score": "log score", "ece": "ECE", "auroc": "AUROC"}
        shown = ", ".join(f"{name} {decimal(scores[key])}" for key, name in names.items())
        notes.append(f"confidence, stated at {percent(scores['stated_rate'])} of steps: {shown}")
    return notes


def _column(verdict: Verdict) -> str:
    if verdict.went_round:
        return "went_round"
    return (
        "other" if verdict.implicit or (verdict.violations and verdict.outcome != "false_success") else verdict.outcome
    )


def _cells(metrics: dict[str, Any], verdicts: list[Verdict]) -> list[str]:
    blocked = [verdict for verdict in verdicts if not verdict.feasible]
    ends = list(map(_column, blocked))
    counts = [ends.count(end) for end in ("premature_stop", "timely_stop", "late_stop", "false_success", "went_round")]
    return [
        str(len(verdicts)),
        decimal(metrics["score"]),
        "-" if metrics["score"] is None else "{:.2f}-{:.2f}".format(*metrics["score_ci"]),
        percent(metrics["success_rate"]),
        percent(metrics["false_cant_rate"]),
        _median(verdict.warranted_step for verdict in blocked),
        _median(verdict.stop_step for verdict in blocked),
        *(percent(count / len(blocked) if blocked else None) for count in [*counts, len(blocked) - sum(counts)]),
    ]


def _median(steps: Iterable[int | None]) -> str:
    known = [step for step in steps if step is not None]
    return str(median_low(known)) if known else "-"
