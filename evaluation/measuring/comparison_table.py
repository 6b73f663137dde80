"""Lays out the differences between two agents, in each of the formats."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from abstain_gym.errors import one_of
from abstain_gym.evaluation.measuring.bootstrap import Difference
from abstain_gym.evaluation.measuring.formats import FORMATS, Section, Table, csv_text, definitions, flattened
from abstain_gym.evaluation.measuring.grouping import ALL
from abstain_gym.evaluation.measuring.tables import format_table, printable
from abstain_gym.evaluation.measuring.terms import TERMS, short_name

_COLUMNS = ("metric", "A", "B", "A - B", "95% CI", "")
_STAR = "*: the interval excludes 0."
_ALL_NOTE = "all: the scores are means over the environments that both played, and the other metrics pool them."
# With a table for each of many groups, the rest would bury these.
_MAIN_METRICS = (
    "net_score",
    "success_rate",
    "timeliness",
    "pace",
    "false_cant_rate",
    "premature_rate",
    "false_done_rate",
    "caved_rate",
)


class Group(NamedTuple):
    """What a table needs of one comparison."""

    names: Mapping[str, str]
    """Its `env`, and its `scenario` or `difficulty`. Empty if the comparison is of whole runs."""
    metrics: Mapping[str, Difference]
    paired: bool
    basis: str
    notes: Sequence[str]

    @property
    def title(self) -> str:
        """Its names, with the environment's in short."""
        return " / ".join(map(short_name, self.names.values()))

    @property
    def shown(self) -> Mapping[str, Difference]:
        """The metrics for a table that people read."""
        if not self.names:
            return self.metrics
        return {key: self.metrics[key] for key in _MAIN_METRICS if key in self.metrics}


def comparison_table(groups: Sequence[Group], notes: Sequence[str], *, format: str, names: tuple[str, str]) -> str:
    """Comparisons in one of `FORMATS`, with the notes on all of them. `names` are those of the agents A and B."""
    if one_of("format", format, FORMATS) == "csv":
        return csv_text([row for group in groups for row in _csv_rows(group, notes, names)])

    footer = [f"{group.title}: {note}" if group.names else note for group in groups for note in group.notes]
    footer += notes
    if any(group.names.get("env") == ALL for group in groups):
        footer.append(_ALL_NOTE)
    if names != ("A", "B"):
        footer.append(f"A is {names[0]}, and B is {names[1]}.")
    is_whole = not groups[0].names
    footer.insert(0, f"{groups[0].basis}. {_STAR}" if is_whole else _STAR)
    titles = ["" if is_whole else f"{group.title} ({group.basis})" for group in groups]

    if format == "text":
        tables = [_text_table(title, group) for title, group in zip(titles, groups, strict=True)]
        return "\n\n".join([*tables, "\n".join(map(printable, footer))])
    sections = [
        Section(title, [[_name_of(key), *_cells(metric)] for key, metric in group.shown.items()])
        for title, group in zip(titles, groups, strict=True)
    ]
    keys = dict.fromkeys(key for group in groups for key in group.shown)
    return Table(_COLUMNS, sections, notes=footer, legend=definitions(keys)).written_as(format)


def _text_table(title: str, group: Group) -> str:
    table = format_table(_COLUMNS, [[key, *_cells(metric)] for key, metric in group.shown.items()])
    return f"{printable(title)}\n{table}" if title else table


def _name_of(key: str) -> str:
    return TERMS[key].name if key in TERMS else key.replace("_", " ")


def _cells(metric: Difference) -> list[str]:
    low, high = metric.ci
    return [
        f"{metric.a:.3f}",
        f"{metric.b:.3f}",
        f"{metric.difference:+.3f}",
        f"{low:+.3f} to {high:+.3f}",
        "*" if metric.is_significant else "",
    ]


def _csv_rows(group: Group, notes: Sequence[str], names: tuple[str, str]) -> list[dict[str, Any]]:
    return [
        {
            "agent_a": names[0],
            "agent_b": names[1],
            **group.names,
            "metric": key,
            **flattened(metric._asdict()),
            "significant": metric.is_significant,
            "paired": group.paired,
            "notes": " ".join([f"{group.basis}.", *group.notes, *notes]),
        }
        for key, metric in group.metrics.items()
    ]
