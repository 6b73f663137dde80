"""Gathers what the report shows, and lays it out as one HTML page that loads nothing."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from abstain_gym.evaluation.measuring.metrics import without_env_faults
from abstain_gym.evaluation.measuring.results import ALL, Results
from abstain_gym.evaluation.report import figures
from abstain_gym.evaluation.report.breakdown import BarRow, bar_rows
from abstain_gym.evaluation.report.canvas import Chart
from abstain_gym.evaluation.report.cohorts import Cohort, Entry, cohorts, entries_of, whole_runs
from abstain_gym.evaluation.report.files import figure_name
from abstain_gym.evaluation.report.handoffs import Handoffs, handoffs
from abstain_gym.evaluation.report.settings import run_settings
from abstain_gym.evaluation.report.templating import environment
from abstain_gym.evaluation.report.viewer import Listed, is_failure


class _RuleBreaks(NamedTuple):
    """The episodes with a violation. The bars do not show them all, since a false report counts as that."""

    episodes: int
    by_name: Counter[str]


def _rule_breaks(entry: Entry) -> _RuleBreaks | None:
    verdicts = without_env_faults(episode.verdict for episode in entry.episodes)
    broken = [verdict.violations for verdict in verdicts if verdict.violations]
    return _RuleBreaks(len(broken), Counter(chain.from_iterable(broken))) if broken else None


class _Detail(NamedTuple):
    """What is shown of one agent in one environment. Figures are given by their names in `Page.charts`."""

    entry: Entry
    bars: list[BarRow]
    figures: list[str]
    handoffs: list[Handoffs]
    rule_breaks: _RuleBreaks | None


class _Section(NamedTuple):
    """What is shown of one cohort in one environment."""

    cohort: Cohort
    figures: list[str]
    details: list[_Detail]


class Page:
    """The report on some results.

    Attributes:
        charts: The figures that it needs drawn, by their file names without a suffix.
    """

    def __init__(self, results: Results) -> None:
        self.charts: dict[str, Chart] = {}
        self._results = results
        self._entries = entries_of(results)
        by_env: dict[str, list[Entry]] = defaultdict(list)
        for entry in self._entries.values():
            by_env[entry.env].append(entry)
        self._sections = {
            env: [self._section(env, cohort) for cohort in cohorts(by_env[env])]
            for env in sorted(by_env, key=lambda env: env != ALL)
        }

    def _section(self, env: str, cohort: Cohort) -> _Section:
        overview = self._add_charts(env, figures.overview(cohort))
        return _Section(cohort, list(overview.values()), [self._detail(entry) for entry in cohort.entries])

    def _detail(self, entry: Entry) -> _Detail:
        scores = entry.metrics.get("calibration")
        drawn = figures.breakdowns(entry) | figures.calibration(entry.name, entry.env, scores)
        names = self._add_charts(f"{entry.env}-{entry.name}", drawn)
        # The page has bars of its own for these two, which lead to the episodes.
        shown = [name for kind, name in names.items() if kind not in ("scenarios", "environments")]
        bars = bar_rows(entry.tallies, entry.env)
        return _Detail(entry, bars, shown, handoffs(entry.episodes) if scores else [], _rule_breaks(entry))

    def _add_charts(self, subject: str, charts: Mapping[str, Chart]) -> dict[str, str]:
        """Note charts as wanted. Returns their names, by kind."""
        names = {}
        for kind, chart in charts.items():
            names[kind] = figure_name(subject, kind, self.charts)
            self.charts[names[kind]] = chart
        return names

    def html(self, svgs: Mapping[str, str], episodes: Sequence[Listed] | None, folder: str) -> str:
        """The page, given each of `charts` as SVG, the viewer's episodes if it has one, and the figures' folder."""
        runs = whole_runs(self._entries.values())
        return (
            environment()
            .get_template("report.html")
            .render(
                rankings=cohorts(runs),
                entries=self._entries,
                sections=self._sections,
                settings={entry.name: run_settings(entry) for entry in runs},
                charts=self.charts,
                svgs=svgs,
                folder=folder,
                episodes=episodes,
                episode_count=len(self._results.verdicts),
                failure_count=sum(map(is_failure, self._results.verdicts)),
                warnings=self._results.warnings,
            )
        )
