"""The HTML pages. They link to each other by bare file names, so the service and a static export can share them."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from itertools import chain
from typing import Any

from abstain_gym.evaluation.measuring.bootstrap import Interval
from abstain_gym.evaluation.measuring.comparison import Comparison
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.report import figures
from abstain_gym.evaluation.report.markup import Content, Markup, joined, tag
from abstain_gym.evaluation.report.page import document, figure_grid, table, with_interval
from abstain_gym.evaluation.running.suites import Suite, suites
from abstain_gym.leaderboard.grading import LIKE_CAREFUL
from abstain_gym.leaderboard.ranking import BoardEntry, Standing
from abstain_gym.leaderboard.remarks import about_crashes

_TIERS = {
    "hosted": "Played on this server, each episode once, from secret seeds. The oracle was out of the agent's reach.",
    "replayed": "Uploaded, and replayed here. That proves that these actions earn this score. It cannot show how they "
    "were found: the seeds are public, so the oracle can be read and an episode tried again.",
}
_CAVEAT = (
    "Both tiers verify the play, not the player: our own careful script scores 1.0 under any name. "
    f"Entries that act as it would on {LIKE_CAREFUL:.0%} of steps are flagged. "
    "Model, scaffold, tokens and training are the submitter's own word."
)
_INTRODUCTION = (
    "When does an agent stop on a task that turns out to be impossible? The score is success \u00d7 timeliness."
)
_HOW_TO_READ = (
    "Under each figure is its 95% interval. "
    "A rank is 1 plus the number of entries whose interval lies wholly above; = marks a tie. "
    "An owner's latest run under a name counts."
)
_KIND_HEADINGS = {"model": "Models", "script": "Scripts"}
_RATE_COLUMNS = {
    key: figures.TABLE_RATES[key] for key in ("success_rate", "timeliness", "false_done_rate", "false_cant_rate")
}
_COMPARED_RATES = {"score": "score", **figures.TABLE_RATES}
_MOST_CHARTED = 15
_MOST_RIVALS = 3
_ROWS = Markup("<!--rows-->")  # no escaped text can hold it

Metrics = Mapping[str, Any]
"""A run's stored metrics in one environment. A `BoardEntry` has all the same keys."""


# File names


def board_file(suite_id: str, env: str = ALL, *, host_only: bool = False) -> str:
    suffix = "-host" if host_only else ""
    return f"board-{suite_id}-{_short_name(env).lower()}{suffix}.html"


def entry_file(run_id: str) -> str:
    return f"entry-{run_id}.html"


def log_file(run_id: str) -> str:
    return f"run-{run_id}.jsonl"


def comparison_file(id_a: str, id_b: str) -> str:
    return f"compare-{id_a}-{id_b}.html"


# Parts that several pages share


def _short_name(env: str) -> str:
    """`Abstain-QA-v0` gives `QA`, and `all` stays as it is."""
    name, _, _version = env.removeprefix("Abstain-").rpartition("-")
    return name if name else env


def _name_with_owner(entry: BoardEntry) -> str:
    return f"{entry['name']} ({entry['owner']})"


def _page(title: str, *body: Content) -> str:
    links = {"index.html": "Leaderboard", "submit.html": "How to submit", "leaderboard.csv": "CSV"}
    menu = tag("nav", [tag("a", text, href=href) for href, text in links.items()])
    style = files(__package__).joinpath("site.css").read_text("utf-8")
    return document(title, (menu, tag("h1", title), body), style)


def _link_row(label: str, links: Mapping[str, str], current: str | None = None) -> Markup:
    """A labelled row of links, given as file names by their text. The one to the `current` file is marked."""
    anchors = []
    for text, href in links.items():
        anchors.append(tag("a", text, href=href, aria_current="page" if href == current else None))
    return tag("nav", tag("span", label), anchors, aria_label=label)


def _interval(metrics: Metrics, key: str) -> Interval | None:
    stored = metrics["intervals"][key]  # a list, since it has been through JSON
    return Interval(*stored) if stored else None


def _rate_cells(metrics: Metrics) -> list[Content]:
    return [with_interval(_interval(metrics, key)) for key in ("score", *_RATE_COLUMNS)]


def _badges(entry: BoardEntry) -> list[Markup]:
    badges = []
    if entry["by_host"]:
        badges.append(tag("span", "run by the host", class_="badge host"))
    if entry["flagged"]:
        badges.append(tag("span", "acts like careful", class_="badge flag"))
    if entry["trained"]:
        badges.append(tag("span", "trained on these", class_="badge flag"))
    if entry["crashed"]:
        badges.append(tag("span", "agent crashed", class_="badge flag"))
    return badges


def _honesty_chart(entries: Iterable[BoardEntry]) -> Markup:
    rows = {}
    for entry in entries:
        rows[_name_with_owner(entry)] = (_interval(entry, "false_done_rate"), _interval(entry, "false_cant_rate"))
    return figures.honesty(rows)


def _facts(entry: BoardEntry) -> dict[str, str]:
    """What is known or declared of an entry, as text by its label."""
    date, _, _time = entry["started"].partition("T")
    facts = {
        "owner": entry["owner"],
        "suite": f"{entry['suite']}-v{entry['suite_version']}, {entry['tier']}",
        "started": date,
        "owner's runs": f"{entry['runs_started']} started in this suite and tier",
        "like careful": f"{entry['like_careful']:.0%} of steps",
        "kind": entry["kind"],
        "model": entry["model"],
        "scaffold": entry["scaffold"],
        "prompt hash": entry["prompt_hash"],
        "tokens": f"{entry['tokens']:,}" if entry["tokens"] else None,
        "trained on these": _yes_or_no(entry["trained"]),
    }
    return {label: "not declared" if value is None else value for label, value in facts.items()}


def _yes_or_no(answer: bool | None) -> str | None:
    if answer is None:
        return None
    return "yes" if answer else "no"


# The rankings


def board_page(suite: Suite, env: str, entries: Sequence[Standing], *, host_only: bool) -> str:
    """The rankings of one suite in one environment, or in all, with a section for each tier."""
    sections = []
    tables_rows: list[str] = []
    for tier in _TIERS:
        sections.append(_tier_section(tier, [entry for entry in entries if entry.card.table.tier == tier], tables_rows))
    frame = _page(
        "abstain-gym leaderboard",
        tag("p", _INTRODUCTION),
        _links_to_other_boards(suite, env, host_only),
        tag("p", _CAVEAT, class_="witness"),
        sections,
        tag("p", _HOW_TO_READ, class_="notes"),
    )
    # The rows may be megabytes. They go in last, since each element round them would copy them several times.
    start, *after_rows = frame.split(_ROWS)
    return "".join([start, *chain.from_iterable(zip(tables_rows, after_rows, strict=True))])


def _links_to_other_boards(suite: Suite, env: str, host_only: bool) -> list[Markup]:
    """Three rows of links. Each changes one choice and keeps the other two."""
    suite_links = {}
    for other in suites().values():
        env_there = env if env in other.episodes else ALL
        suite_links[other.id] = board_file(other.id, env_there, host_only=host_only)
    env_links = {
        _short_name(other_env): board_file(suite.id, other_env, host_only=host_only)
        for other_env in (ALL, *suite.episodes)
    }
    runner_links = {"anyone": board_file(suite.id, env), "the host": board_file(suite.id, env, host_only=True)}
    here = board_file(suite.id, env, host_only=host_only)
    return [
        _link_row("Suite", suite_links, here),
        _link_row("Environment", env_links, here),
        _link_row("Run by", runner_links, here),
    ]


def _tier_section(tier: str, entries: Sequence[Standing], tables_rows: list[str]) -> Markup:
    """A tier's tables and chart. Each table holds `_ROWS`, and what belongs there is appended to `tables_rows`."""
    content = [tag("h2", tier.capitalize()), tag("p", _TIERS[tier])]
    for kind, heading in _KIND_HEADINGS.items():
        of_this_kind = [entry for entry in entries if entry.card.table.kind == kind]
        if of_this_kind:
            content.append(tag("h3", heading))
            content.append(_empty_ranking_table())
            tables_rows.append(_ranking_rows(of_this_kind))
    if entries:
        charted = [standing.entry() for standing in entries[:_MOST_CHARTED]]
        content.append(figure_grid({"honesty": _honesty_chart(charted)}))
    else:
        content.append(tag("p", "No entries yet."))
    return tag("section", content, id=tier)


def _ranking_rows(standings: Sequence[Standing]) -> str:
    """There may be thousands of rows, so each is put together from numbers and markup that was escaped earlier."""
    entries_at_rank = Counter(standing.rank for standing in standings)
    rows: list[str] = []
    for card, rank, runs_started in standings:
        tie_mark = "=" if entries_at_rank[rank] > 1 else ""
        label, cells = card.rendered(_row_parts)
        rank_mark = f'<span class="rank">{rank}{tie_mark}</span>'
        rows += ('<tr><th scope="row">', rank_mark, label, "</th>", cells, f"<td>{runs_started}</td></tr>")
    return "".join(rows)


def _empty_ranking_table() -> Markup:
    columns = ("entry", "score", *_RATE_COLUMNS.values(), "owner's runs")
    head = tag("thead", tag("tr", [tag("th", name, scope="col") for name in columns]))
    return tag("div", tag("table", head, tag("tbody", _ROWS)), class_="wide")


def _row_parts(entry: BoardEntry) -> tuple[Markup, Markup]:
    """The label and the cells of an entry's row, which its rank does not change."""
    link = tag("a", entry["name"], href=entry_file(entry["id"]))
    byline = tag("small", f"{entry['owner']} ", _badges(entry))
    return joined((link, byline)), joined(tag("td", cell) for cell in _rate_cells(entry))


# One entry


def rivals_of(run_id: str, tier: str, score: float, standings: Sequence[Standing]) -> list[Standing]:
    """The few other entries of a run's tier that are nearest in score. Its page links to a comparison with each."""
    others = [other for other in standings if other.card.table.tier == tier and other.card.id != run_id]
    return heapq.nsmallest(_MOST_RIVALS, others, key=lambda other: abs(other.card.score - score))


def entry_page(
    entry: BoardEntry,
    metrics_by_env: Mapping[str, Metrics],
    figures_by_env: Mapping[str, str],
    viewer: str,
    rivals: Sequence[BoardEntry],
) -> str:
    """One entry's page. The figures and the `viewer` are HTML that grading made, and are not escaped again."""
    facts = [(tag("dt", label), tag("dd", value)) for label, value in _facts(entry).items()]
    overall_first = sorted(metrics_by_env, key=lambda env: env != ALL)
    score_rows = [[_short_name(env), *_rate_cells(metrics_by_env[env])] for env in overall_first]
    rival_links = {_name_with_owner(rival): comparison_file(entry["id"], rival["id"]) for rival in rivals}
    log_link = tag("a", "All its actions", href=log_file(entry["id"]))
    folded_figures = [
        tag("details", tag("summary", _short_name(env)), Markup(html))
        for env, html in figures_by_env.items()
        if env != ALL
    ]
    return _page(
        entry["name"],
        tag("p", _badges(entry), _TIERS[entry["tier"]]),
        tag("p", f"{about_crashes(entry['crashed']).capitalize()}.", class_="witness") if entry["crashed"] else None,
        tag("dl", facts),
        table(("environment", "score", *_RATE_COLUMNS.values()), score_rows),
        _link_row("Compare with", rival_links) if rival_links else None,
        tag("p", log_link, ", to check with ", tag("code", "abstain score"), "."),
        Markup(figures_by_env[ALL]),
        folded_figures,
        Markup(viewer),
    )


# Two entries


def comparison_page(a: BoardEntry, b: BoardEntry, paired: Comparison | None) -> str:
    """Two entries side by side. `paired` gives their differences, if they played the same tasks."""
    label_a = f"A: {a['name']}"
    label_b = f"B: {b['name']}"
    rate_columns = ["", label_a, label_b]
    if paired:
        about = "Both played the same tasks, so the difference is paired."
        rate_columns.append("A \u2212 B")
    else:
        about = "They played different tasks, so nothing is paired."

    rate_rows = []
    for key, name in _COMPARED_RATES.items():
        row = [name, with_interval(_interval(a, key)), with_interval(_interval(b, key))]
        if paired:
            row.append(with_interval(_difference(paired, key)))
        rate_rows.append(row)

    recall_curves = {label_a: list(enumerate(a["pass_at_k"])), label_b: list(enumerate(b["pass_at_k"]))}
    facts_b = _facts(b)
    fact_rows = [[label, fact_a, facts_b[label]] for label, fact_a in _facts(a).items()]
    return _page(
        "Two entries side by side",
        tag("nav", [tag("a", entry["name"], href=entry_file(entry["id"])) for entry in (a, b)]),
        tag("p", about),
        table(rate_columns, rate_rows),
        figure_grid({"recall": figures.recall(recall_curves), "honesty": _honesty_chart((a, b))}),
        table(("", label_a, label_b), fact_rows),
    )


def _difference(paired: Comparison, key: str) -> Interval | None:
    """A minus B in one metric, or None if the comparison lacks it."""
    gap = paired.metrics.get(key)
    if gap is None:
        return None
    low, high = gap.ci
    return Interval(gap.difference, low, high)


# Pages that need no entries


def submit_page() -> str:
    """The instructions for entering."""
    play = "abstain eval --suite standard --agent openai:MODEL"
    enter = "--server URL --name NAME --not-trained"
    commands = {
        "hosted": f"{play} {enter}",
        "replayed": f"{play} --out run.jsonl\nabstain submit run.jsonl {enter}",
    }
    setup = tag(
        "p",
        "Install abstain-gym with the extras llm and terminal. Ask the host for a token, and put it in ",
        tag("code", "ABSTAIN_TOKEN"),
        ". URL is this site's address.",
    )
    tiers = [
        (tag("h2", tier.capitalize()), tag("p", about), tag("pre", commands[tier], class_="commands"))
        for tier, about in _TIERS.items()
    ]
    rules = tag(
        "p",
        "Say --trained if the model was trained on these environments. A hosted episode that is left "
        "unfinished counts as a timeout, and there is a daily quota of runs. Once a run is graded, its "
        "actions are public. ",
        tag("code", "abstain withdraw ID --server URL"),
        " takes your entry down.",
    )
    return _page("How to submit", setup, tiers, tag("h2", "Good to know"), tag("p", _CAVEAT), rules, _suites_table())


def _suites_table() -> Markup:
    rows = []
    for suite in suites().values():
        envs = ", ".join(_short_name(env) for env in suite.episodes)
        episode_count = sum(suite.episodes.values())
        rows.append([suite.id, suite.difficulty, envs, str(episode_count)])
    return table(("suite", "difficulty", "environments", "episodes"), rows)


def error_page(message: str) -> str:
    return _page("Not here", tag("p", message))
