"""Writes tables as Markdown, LaTeX and CSV."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from abstain_gym.evaluation.measuring.escaping import (
    latex_text,
    markdown_cell,
    markdown_line,
    spreadsheet_cell,
    visible,
)
from abstain_gym.evaluation.measuring.terms import TERMS

FORMATS = ("text", "markdown", "csv", "latex")

_LINES_ON_A_PAGE = 50
_TITLE_HEIGHT = 2  # in lines, with its rule
# In characters. Longer text is wrapped, so that it cannot push the numbers off the page.
_LABEL_WIDTH = 24
_HEADING_WIDTH = 8
_TITLE_WIDTH = 70
_SHRINK_TO_FIT = r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_MINUS = re.compile(r"-(?=\d)")


class Section(NamedTuple):
    """Rows that may be compared with each other, under a title, which may be empty."""

    title: str
    rows: Sequence[Sequence[str]]


class Table(NamedTuple):
    """A table for people to read: a column of names, and then numbers. Its text is escaped when it is written."""

    headings: Sequence[str]
    sections: Sequence[Section]
    notes: Sequence[str] = ()
    """What a reader must know of these numbers."""
    legend: Sequence[str] = ()
    """What the columns mean."""

    def written_as(self, format: str) -> str:
        """The table as "markdown" or "latex"."""
        return {"markdown": _markdown, "latex": _latex}[format](self)


def definitions(keys: Iterable[str]) -> list[str]:
    """A line of a legend for each of these metrics that has a term."""
    terms = [TERMS[key] for key in keys if key in TERMS]
    return [f"{term.name} (over {term.over}; {term.better} is better): {term.meaning}" for term in terms]


def _markdown(table: Table) -> str:
    """A pipe table for each section, and then the notes and the legend as lists."""
    alignments = [":--"] + ["--:"] * (len(table.headings) - 1)
    blocks = []
    for title, rows in table.sections:
        if title:
            blocks.append(f"**{markdown_cell(title)}**")
        lines = [map(markdown_cell, table.headings), alignments, *(map(markdown_cell, row) for row in rows)]
        blocks.append("\n".join(f"| {' | '.join(cells)} |" for cells in lines))
    for title, sentences in (("Notes:", table.notes), ("Definitions:", table.legend)):
        if sentences:
            blocks += [title, "\n".join(f"- {markdown_line(sentence)}" for sentence in sentences)]
    return "\n\n".join(blocks)


def _latex(table: Table) -> str:
    """Booktabs tables to `\\input`, with the notes below them. The legend is in comments, to make a caption of."""
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        *(f"% {visible(sentence)}" for sentence in table.legend),
        r"\begingroup\footnotesize\setlength{\tabcolsep}{3pt}",
    ]
    for sections in _pages(table.sections):
        lines += [_SHRINK_TO_FIT, *_tabular(table.headings, sections), r"}\par\smallskip"]
    if table.notes:
        lines += [r"\raggedright", *(rf"{latex_text(note)}\par" for note in table.notes)]
    return "\n".join([*lines, r"\endgroup"])


def _pages(sections: Sequence[Section]) -> list[list[Section]]:
    """The sections in lots that each fit on a page, since a tabular cannot break. A very long one is split."""
    pages: list[list[Section]] = [[]]
    room = _LINES_ON_A_PAGE
    for title, rows in sections:
        row_height = max((len(_wrapped(row[0], _LABEL_WIDTH)) for row in rows), default=1)
        most_rows = max(1, (_LINES_ON_A_PAGE - _TITLE_HEIGHT) // row_height)
        for start in range(0, len(rows), most_rows):
            part = rows[start : start + most_rows]
            height = _TITLE_HEIGHT + row_height * len(part)
            if height > room and pages[-1]:
                pages.append([])
                room = _LINES_ON_A_PAGE
            pages[-1].append(Section(title, part))
            room -= height
    return pages


def _tabular(headings: Sequence[str], sections: Sequence[Section]) -> list[str]:
    label, *others = headings
    lines = [
        rf"\begin{{tabular}}{{@{{}}l{'r' * len(others)}@{{}}}}",
        r"\toprule",
        _latex_row([latex_text(label), *(_stacked(heading, _HEADING_WIDTH, "[b]", "r") for heading in others)]),
    ]
    for title, rows in sections:
        lines.append(r"\midrule")
        if title:
            text = _stacked(title, _TITLE_WIDTH, "[t]", "l")
            lines.append(_latex_row([rf"\multicolumn{{{len(headings)}}}{{@{{}}l}}{{\bfseries {text}}}"]))
        for name, *numbers in rows:
            lines.append(_latex_row([_stacked(name, _LABEL_WIDTH, "[t]", "l"), *map(_latex_number, numbers)]))
    return [*lines, r"\bottomrule", r"\end{tabular}%"]


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_number(cell: str) -> str:
    if cell == "-":
        return "--"
    return _MINUS.sub("$-$", latex_text(cell))


def _wrapped(text: str, width: int) -> list[str]:
    """The text's lines. A word is broken only if it is too long even for a name."""
    longest_word = max(map(len, text.split()), default=0)
    return textwrap.wrap(visible(text), max(width, min(longest_word, _LABEL_WIDTH))) or [""]


def _stacked(text: str, width: int, position: str, side: str) -> str:
    """The text for one LaTeX cell, on several lines if it is wider than `width` characters."""
    lines = [latex_text(line) for line in _wrapped(text, width)]
    if len(lines) == 1:
        return lines[0]
    stack = r"\\".join(lines)
    return rf"\begin{{tabular}}{position}{{@{{}}{side}@{{}}}}{stack}\end{{tabular}}"


def csv_text(rows: Sequence[Mapping[str, Any]]) -> str:
    """Rows as CSV, with a column for each key that any of them has. Each row is one line."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(spreadsheet_cell, columns))
    for row in rows:
        writer.writerow(spreadsheet_cell(row.get(column)) for column in columns)
    return text.getvalue().removesuffix("\n")


def flattened(metrics: Mapping[str, Any]) -> dict[str, Any]:
    """Metrics with one value under each key, as `net_score_ci_low`, `pass_at_3` and `outcomes.timeout` are."""
    flat: dict[str, Any] = {}
    for key, value in metrics.items():
        if key == "ci" or key.endswith("_ci"):
            flat[f"{key}_low"], flat[f"{key}_high"] = value if isinstance(value, list) else (value, value)
        elif key == "pass_at_k" and isinstance(value, list):
            flat |= {f"pass_at_{k}": share for k, share in enumerate(value)}
        elif isinstance(value, Mapping):
            flat |= {f"{key}.{inner}": each for inner, each in flattened(value).items()}
        elif not isinstance(value, list):  # the curves of calibration fit in no cell
            flat[key] = value
        elif all(isinstance(each, str) for each in value):
            flat[key] = "; ".join(value)
    return flat
