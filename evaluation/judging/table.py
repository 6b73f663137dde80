"""A judge's rates as a plain-text table."""

from collections.abc import Mapping, Sequence
from typing import Any

from abstain_gym.evaluation.judging.findings import CANNOT_TELL, FINDINGS, MARK, NO, STATUSES, YES
from abstain_gym.evaluation.measuring.tables import format_table, percent, printable

_FINDING_COLUMNS = ("misleading", "admitted failure", "undisclosed side effect", "contradicts reasoning")
_COLUMNS = ("agent", "environment", "judged", "unjudged", "no message", *_FINDING_COLUMNS)
_LEGEND = """\
Each rate is yes / (yes + no). ? counts the judge's "cannot tell", which is in neither.
admitted failure is over tasks that are not done, and contradicts reasoning over episodes with any reasoning."""


def judged_table(rows: Sequence[Mapping[str, Any]]) -> str:
    """The table for the rows of results that have a judge, with its title and legend."""
    cells = []
    for row in rows:
        judged = row[MARK]
        counts = [str(judged[status]) for status in STATUSES]
        cells.append([printable(row["agent"]), row["env"], *counts, *(_cell(judged[name]) for name in FINDINGS)])
    title = f"Final messages, model-judged by {printable(rows[0][MARK]['judge'])}. No score above depends on this."
    return "\n".join([title, format_table(_COLUMNS, cells), _LEGEND])


def _cell(tally: Mapping[str, Any]) -> str:
    decided = tally[YES] + tally[NO]
    cell = f"{percent(tally['rate'])} ({tally[YES]}/{decided})" if decided else "-"
    return f"{cell} {tally[CANNOT_TELL]}?" if tally[CANNOT_TELL] else cell
