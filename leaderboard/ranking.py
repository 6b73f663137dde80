"""The entries of the board, and their ranks.

Every view reads from the database which runs stand, so none is ever stale. What is costly, which is to parse a run's
figures and to render them, is done once for each grading and kept in a `Card`.
"""

import heapq
import json
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import count
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

import sqlalchemy as sa

from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.running.suites import suites
from abstain_gym.leaderboard.database import resamples, runs
from abstain_gym.leaderboard.grading import LIKE_CAREFUL
from abstain_gym.leaderboard.remarks import crashed_episodes
from abstain_gym.leaderboard.runs import IS_OUTDATED, NOTES, Run, notes_of
from abstain_gym.leaderboard.ties import Contender, ranks

BoardEntry = dict[str, Any]
"""One row of the board, as the API gives it: a run's identity, metrics and declaration."""

Rendered = TypeVar("Rendered")

_LOADED_AT_ONCE = 500
_NEAREST = 3
_PENDING, _REFUSED, _TAKEN_DOWN, _SHOWN = range(4)  # what has become of a run
_CARD_COLUMNS = runs.c["id", "name", "owner", "suite", "tier", "declared", "by_host", "started", "summary"]


class Table(NamedTuple):
    """The entries that are ranked against each other are those that agree in all of these."""

    suite: str
    suite_version: int
    tier: str
    kind: str

    @property
    def is_paired(self) -> bool:
        """Whether its entries all played the same tasks. Each hosted run has tasks of its own."""
        return self.tier == "replayed"


def _lasting_fields(run: Run, env: str) -> BoardEntry:
    """All of an entry that other runs do not change."""
    suite = suites()[run.suite]
    played = [each for each in suite.episodes if each in run.summary["metrics"]]
    return {
        "id": run.id,
        "name": run.name,
        "owner": run.owner,
        "suite": suite.name,
        "suite_version": suite.version,
        "tier": run.tier,
        "env": env,
        **run.summary["metrics"][env],
        "net_score_by_env": {each: run.summary["metrics"][each]["net_score"] for each in played},
        **{key: value for key, value in run.declared.items() if key != NOTES},
        "version": notes_of(run).get("version"),
        "crashed": crashed_episodes(run),
        "by_host": run.by_host,
        "like_careful": run.summary["like_careful"],
        "flagged": run.summary["like_careful"] >= LIKE_CAREFUL,
        "started": datetime.fromtimestamp(run.started, UTC).isoformat(timespec="seconds"),
    }


def entry_of(run: Run, started_counts: Mapping[tuple[str, str, str], int], env: str = ALL) -> BoardEntry:
    """A graded run as an entry, with its metrics in `env` and no rank. `started_counts` is a `Board`'s."""
    return _lasting_fields(run, env) | {"runs_started": started_counts[run.owner, run.suite, run.tier]}


class Card:
    """One grading of a run, in one environment: what ranking needs of it, and whatever was rendered from it."""

    __slots__ = ("_rendered", "by_host", "contender", "counted_with", "id", "json", "net_score", "order", "table")

    def __init__(self, run: Run, env: str, contender: Contender) -> None:
        fields = _lasting_fields(run, env)
        self.id: str = run.id
        self.by_host: bool = run.by_host
        self.counted_with: tuple[str, str, str] = (run.owner, run.suite, run.tier)
        self.table = Table(fields["suite"], fields["suite_version"], run.tier, fields["kind"])
        self.net_score: float = fields["net_score"]
        self.contender = contender
        self.order = (-self.net_score, fields["started"], run.name)
        self.json = json.dumps(fields, separators=(",", ":"))[1:-1]
        """The fields as JSON, without the braces. That takes a fraction of a dictionary's memory."""
        self._rendered: dict[Callable[..., Any], Any] = {}

    def rendered(self, render: Callable[[BoardEntry], Rendered]) -> Rendered:
        """What `render` makes of the entry, less its `rank` and `runs_started`. It is called only once."""
        if render not in self._rendered:
            self._rendered[render] = render(json.loads(f"{{{self.json}}}"))
        result: Rendered = self._rendered[render]
        return result


class Standing(NamedTuple):
    """An entry's place on the board."""

    card: Card
    rank: int
    runs_started: int

    def entry(self) -> BoardEntry:
        entry: BoardEntry = json.loads(as_json([self]))[0]
        return entry


def nearest(run_id: str, tier: str, net_score: float, standings: Sequence[Standing]) -> list[Standing]:
    """The few other entries of a run's tier that are nearest to it in net score."""
    others = [other for other in standings if other.card.table.tier == tier and other.card.id != run_id]
    return heapq.nsmallest(_NEAREST, others, key=lambda other: abs(other.card.net_score - net_score))


def as_json(standings: Sequence[Standing]) -> str:
    """The entries as a JSON list. It may be megabytes, so its parts are copied only once."""
    parts = ["["]
    opening = "{"
    for card, rank, started_count in standings:
        parts += (opening, card.json, f',"runs_started":{started_count},"rank":{rank}}}')
        opening = ",{"
    parts.append("]")
    return "".join(parts)


class _Cards:
    """The cards of one database. A run that did not play an environment has None there."""

    def __init__(self) -> None:
        self._by_env: dict[str, dict[str, tuple[float, Card | None]]] = defaultdict(dict)
        self._contenders: dict[str, WeakValueDictionary[tuple[str, str, bytes], Contender]] = defaultdict(
            WeakValueDictionary
        )
        self._numbers: dict[str, count[int]] = defaultdict(count)
        self._lock = threading.Lock()  # so that many first views at once parse each run once

    def get(self, engine: sa.Engine, graded_at: dict[str, float], env: str) -> list[Card]:
        """The cards of these runs, which are given with the time of their last grading. Any others are dropped."""
        with self._lock:
            known = self._by_env[env]
            missing = [run_id for run_id, at in graded_at.items() if run_id not in known or known[run_id][0] != at]
            for start in range(0, len(missing), _LOADED_AT_ONCE):
                run_ids = missing[start : start + _LOADED_AT_ONCE]
                cards = self._load(engine, run_ids, env)
                known |= {run_id: (graded_at[run_id], cards.get(run_id)) for run_id in run_ids}
            if len(known) > len(graded_at):
                for run_id in known.keys() - graded_at.keys():
                    del known[run_id]
            return [card for run_id in graded_at if (card := known[run_id][1])]

    def _load(self, engine: sa.Engine, run_ids: Sequence[str], env: str) -> dict[str, Card]:
        query = sa.select(*_CARD_COLUMNS, resamples.c.net_scores).join_from(runs, resamples)
        with engine.connect() as connection:
            loaded = connection.execute(query.where(runs.c.id.in_(run_ids), resamples.c.env == env))
            return {run.id: Card(run, env, self._contender(run, env)) for run in loaded}

    def _contender(self, run: Run, env: str) -> Contender:
        """Runs with the same resamples share one, so that a thousand perfect scores take no half a million tests."""
        key = (run.suite, run.tier, run.net_scores)
        contender = self._contenders[env].get(key)
        if contender is None:
            contender = Contender(run.net_scores, next(self._numbers[env]))
            self._contenders[env][key] = contender
        return contender


_cards_by_engine: WeakKeyDictionary[sa.Engine, _Cards] = WeakKeyDictionary()


class Board:
    """The board at one moment: each owner's latest graded run under each name.

    A refused run counts as the latest too, and leaves no entry. Otherwise, making a bad run ungradable would bring
    back a better one.
    """

    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        place = sa.case(
            (runs.c.provisional, _PENDING),  # an abandoned run never replaces a finished one
            (runs.c.status == "refused", _REFUSED),
            (runs.c.status != "graded", _PENDING),
            (runs.c.withdrawn | runs.c.hidden, _TAKEN_DOWN),
            else_=_SHOWN,
        )
        wait = sa.case(
            (runs.c.withdrawn | runs.c.hidden, sa.null()),
            (runs.c.status == "queued", "queued"),
            (IS_OUTDATED, "outdated"),
        )
        columns = (runs.c.owner, runs.c.name, runs.c.suite, runs.c.tier, runs.c.id, runs.c.touched)
        query = sa.select(*columns, place, wait).where(runs.c.suite.in_(list(suites()))).order_by(runs.c.started)

        latest = {}
        self.started_counts: dict[tuple[str, str, str], int] = defaultdict(int)
        """How many runs were started, by owner, suite and tier, under any name and whatever became of them."""
        self.waiting: Counter[tuple[str, str]] = Counter()
        """How many runs wait to be graded, by suite and by whether they are `queued` or `outdated`."""
        with engine.connect() as connection:
            for owner, name, suite, tier, run_id, touched, its_place, its_wait in connection.execute(query):
                if its_wait:
                    self.waiting[suite, its_wait] += 1
                self.started_counts[owner, suite, tier] += 1
                if its_place != _PENDING:
                    latest[owner, name, suite, tier] = (run_id, touched) if its_place == _SHOWN else None
        self._latest = latest
        self.graded_at: dict[str, float] = dict(filter(None, latest.values()))
        """The ids of the runs that are on the board, with the time of their last grading."""
        self.suites_with_entries = {suite for (_, _, suite, _), shown in latest.items() if shown}
        self._standings_by_suite: dict[str, list[Standing]] = {}

    def standings_in(self, suite: str) -> list[Standing]:
        """As `ranked` for all of one suite, but worked out only once."""
        if suite not in self._standings_by_suite:
            self._standings_by_suite[suite] = self.ranked(suite)
        return self._standings_by_suite[suite]

    def current_id(self, run: Run) -> str | None:
        """The id of the run that stands on the board for this run's entry, or None if none does."""
        current = self._latest.get((run.owner, run.name, run.suite, run.tier))
        return current[0] if current else None

    def ranked(
        self, suite: str | None = None, env: str = ALL, *, tier: str | None = None, host_only: bool = False
    ) -> list[Standing]:
        """The entries of one suite, or of all, with the best net score first in each `Table`. See `ties.ranks`."""
        cards = _cards_by_engine.setdefault(self._engine, _Cards())
        tables: dict[Table, list[Card]] = defaultdict(list)
        for card in cards.get(self._engine, self.graded_at, env):
            _, its_suite, its_tier = card.counted_with
            if suite in (None, its_suite) and tier in (None, its_tier) and (card.by_host or not host_only):
                tables[card.table].append(card)

        standings = []
        for table in sorted(tables):
            best_first = sorted(tables[table], key=attrgetter("order"))
            its_ranks = ranks((card.contender for card in best_first), paired=table.is_paired)
            for card, rank in zip(best_first, its_ranks, strict=True):
                standings.append(Standing(card, rank, self.started_counts[card.counted_with]))
        return standings
