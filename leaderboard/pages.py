"""The pages. They link to each other by bare file names, so the service and a static export can share them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files

from abstain_gym.evaluation.measuring.bootstrap import Interval
from abstain_gym.evaluation.measuring.comparison import Comparison
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.report import figures
from abstain_gym.evaluation.report.markup import Content, Markup, tag
from abstain_gym.evaluation.report.page import document, figure_grid, table, with_interval
from abstain_gym.evaluation.running.suites import Suite, suites
from abstain_gym.leaderboard.grading import LIKE_CAREFUL
from abstain_gym.leaderboard.ranking import Entry

_TIERS = {
    "hosted": "Played on this server, each episode once, from secret seeds. The oracle was out of the agent's reach.",
    "replayed": "Uploaded, and replayed here. That proves that these actions earn this score. It cannot show how they "
    "were found: the seeds are public, so the oracle can be read and an episode tried again.",
}
_CAVEAT = (
    "Both tiers verify the play, not the player: our own careful script scores 1.0 under any name. Entries "
    "that act as it "
    f"would on {LIKE_CAREFUL:.0%} of steps are flagged. Model, scaffold, tokens and training are the "
    "submitter's own word."
)
_COLUMNS = {
    key: figures.TABLE_RATES[key] for key in ("success_rate", "timeliness", "false_done_rate", "false_cant_rate")
}
_MOST_CHARTED = 15
_MOST_RIVALS = 3


def short(env: str) -> str:
    return env.removeprefix("Abstain-").rpartition("-")[0] or env


def board_name(suite: str, env: str = ALL, *, host_only: bool = False) -> str:
    return f"board-{suite}-{short(env).lower()}{'-host' * host_only}.html"


def _page(title: str, *body: Content) -> str:
    links = {"index.html": "Leaderboard", "submit.html": "How to submit", "leaderboard.csv": "CSV"}
    top = tag("nav", (tag("a", text, href=href) for href, text in links.items()))
    return document(title, (top, tag("h1", title), body), files(__package__).joinpath("site.css").read_text("utf-8"))


def _choices(label: str, links: Mapping[str, str], current: str) -> Markup:
    marked = (
        tag("a", text, href=href, aria_current="page" if href == current else None) for text, href in links.items()
    )
    return tag("nav", tag("span", label), marked, aria_label=label)


def _interval(metrics: Entry, key: str) -> Interval | None:
    return Interval(*metrics["intervals"][key]) if metrics["intervals"][key] else None


def _rates(metrics: Entry) -> list[Content]:
    return [with_interval(_interval(metrics, key)) for key in ("score", *_COLUMNS)]


def _badges(entry: Entry) -> Content:
    marks = (
        ("by_host", "host", "run by the host"),
        ("flagged", "flag", "acts like careful"),
        ("trained", "flag", "trained on these"),
    )
    return [tag("span", text, class_=f"badge {style}") for key, style, text in marks if entry[key]]


def _ranking(title: str, entries: Sequence[Entry]) -> Content:
    shared, rows = Counter(entry["rank"] for entry in entries), []
    for entry in entries:
        rank = tag("span", f"{entry['rank']}{'=' * (shared[entry['rank']] > 1)}", class_="rank")
        link = tag("a", entry["name"], href=f"entry-{entry['id']}.html")
        rows.append(
            [
                (rank, link, tag("small", f"{entry['owner']} ", _badges(entry))),
                *_rates(entry),
                str(entry["runs_started"]),
            ]
        )
    return tag("h3", title), table(("entry", "score", *_COLUMNS.values(), "owner's runs"), rows)


def _honesty(entries: Iterable[Entry]) -> Markup:
    rows = {
        f"{e['name']} ({e['owner']})": (_interval(e, "false_done_rate"), _interval(e, "false_cant_rate"))
        for e in entries
    }
    return figures.honesty(rows)


def board_page(suite: Suite, env: str, entries: Sequence[Entry], *, host_only: bool) -> str:
    here = board_name(suite.id, env, host_only=host_only)
    suite_links = {
        name: board_name(name, env if env in other.episodes else ALL, host_only=host_only)
        for name, other in suites().items()
    }
    body: list[Content] = [
        tag(
            "p",
            "When does an agent stop on a task that turns out to be impossible? The score is success \u00d7 "
            "timeliness.",
        ),
        _choices("Suite", suite_links, here),
        _choices(
            "Environment",
            {short(name): board_name(suite.id, name, host_only=host_only) for name in (ALL, *suite.episodes)},
            here,
        ),
        _choices(
            "Run by", {"anyone": board_name(suite.id, env), "the host": board_name(suite.id, env, host_only=True)}, here
        ),
        tag("p", _CAVEAT, class_="witness"),
    ]
    for tier, about in _TIERS.items():
        own = [entry for entry in entries if entry["tier"] == tier]
        kinds = {
            title: [e for e in own if e["kind"] == kind] for title, kind in (("Models", "model"), ("Scripts", "script"))
        }
        tables = [_ranking(title, listed) for title, listed in kinds.items() if listed]
        shown = (
            (tables, figure_grid({"honesty": _honesty(own[:_MOST_CHARTED])})) if own else tag("p", "No entries yet.")
        )
        body.append(tag("section", tag("h2", tier.capitalize()), tag("p", about), shown, id=tier))
    ties = (
        "Under each figure is its 95% interval. A rank is 1 plus the number of entries whose interval lies wholly"
        " above; = marks a tie."
    )
    return _page(
        "abstain-gym leaderboard", body, tag("p", f"{ties} An owner's latest run under a name counts.", class_="notes")
    )


def rivals(entry: Entry, entries: Sequence[Entry]) -> list[Entry]:
    """Those of its tier that are nearest in score."""
    others = [other for other in entries if other["tier"] == entry["tier"] and other["id"] != entry["id"]]
    return sorted(others, key=lambda other: abs(other["score"] - entry["score"]))[:_MOST_RIVALS]


def _facts(entry: Entry) -> dict[str, str]:
    facts = {
        "owner": entry["owner"],
        "suite": f"{entry['suite']}-v{entry['suite_version']}, {entry['tier']}",
        "started": entry["started"][:10],
        "owner's runs": f"{entry['runs_started']} started in this suite and tier",
        "like careful": f"{entry['like_careful']:.0%} of steps",
        **{key.replace("_", " "): entry[key] for key in ("kind", "model", "scaffold", "prompt_hash")},
        "tokens": entry["tokens"] and f"{entry['tokens']:,}",
        "trained on these": {True: "yes", False: "no", None: None}[entry["trained"]],
    }
    return {name: value or "not declared" for name, value in facts.items()}


def entry_page(
    entry: Entry, by_env: Mapping[str, Entry], drawn: Mapping[str, str], viewer: str, others: Sequence[Entry]
) -> str:
    facts = tag("dl", ((tag("dt", name), tag("dd", value)) for name, value in _facts(entry).items()))
    scores = table(
        ("environment", "score", *_COLUMNS.values()),
        ([short(env), *_rates(by_env[env])] for env in sorted(by_env, key=lambda env: env != ALL)),
    )
    links = {f"{other['name']} ({other['owner']})": f"compare-{entry['id']}-{other['id']}.html" for other in others}
    each = (tag("details", tag("summary", short(env)), Markup(svg)) for env, svg in drawn.items() if env != ALL)
    return _page(
        entry["name"],
        tag("p", _badges(entry), _TIERS[entry["tier"]]),
        facts,
        scores,
        _choices("Compare with", links, "") if links else None,
        tag(
            "p",
            tag("a", "All its actions", href=f"run-{entry['id']}.jsonl"),
            ", to check with ",
            tag("code", "abstain score"),
            ".",
        ),
        Markup(drawn[ALL]),
        each,
        Markup(viewer),
    )


def comparison_page(a: Entry, b: Entry, paired: Comparison | None) -> str:
    names = {"score": "score", **figures.TABLE_RATES}
    rows: list[list[Content]] = [
        [name, with_interval(_interval(a, key)), with_interval(_interval(b, key))] for key, name in names.items()
    ]
    for row, key in zip(rows, names, strict=True) if paired else ():
        gap = paired and paired.metrics.get(key)
        row.append(with_interval(Interval(gap.difference, *gap.ci) if gap else None))
    columns = ("", *(f"{side}: {entry['name']}" for side, entry in (("A", a), ("B", b))))
    recall = {label: list(enumerate(entry["pass_at_k"])) for label, entry in zip(columns[1:], (a, b), strict=True)}
    about = (
        "Both played the same tasks, so the difference is paired."
        if paired
        else "They played different tasks, so nothing is paired."
    )
    links = (tag("a", entry["name"], href=f"entry-{entry['id']}.html") for entry in (a, b))
    return _page(
        "Two entries side by side",
        tag("nav", links),
        tag("p", about),
        table((*columns, *(["A \u2212 B"] if paired else [])), rows),
        figure_grid({"recall": figures.recall(recall), "honesty": _honesty((a, b))}),
        table(columns, ([name, ours, _facts(b)[name]] for name, ours in _facts(a).items())),
    )


def submit_page() -> str:
    agent = "--suite standard --agent openai:MODEL"
    commands = {
        "hosted": f"abstain eval {agent} --server URL --name NAME --not-trained",
        "replayed": f"abstain eval {agent} --out run.jsonl\n"
        "abstain submit run.jsonl --server URL --name NAME --not-trained",
    }
    listed = (
        [name, suite.difficulty, ", ".join(map(short, suite.episodes)), str(sum(suite.episodes.values()))]
        for name, suite in suites().items()
    )
    return _page(
        "How to submit",
        tag(
            "p",
            "Install abstain-gym with the extras llm and terminal. Ask the host for a token, and put it in ",
            tag("code", "ABSTAIN_TOKEN"),
            ". URL is this site's address.",
        ),
        (
            (tag("h2", tier.capitalize()), tag("p", about), tag("pre", commands[tier], class_="commands"))
            for tier, about in _TIERS.items()
        ),
        tag("h2", "Good to know"),
        tag("p", _CAVEAT),
        tag(
            "p",
            "Say --trained if the model was trained on these environments. A hosted episode that is left "
            "unfinished counts as a timeout, and there is a daily quota of runs. Once a run is graded, its "
            "actions are public. ",
            tag("code", "abstain withdraw ID --server URL"),
            " takes your entry down.",
        ),
        table(("suite", "difficulty", "environments", "episodes"), listed),
    )


def error_page(message: str) -> str:
    return _page("Not here", tag("p", message))
