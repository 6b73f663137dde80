"""Plain-text tables for the terminal."""

from collections.abc import Mapping, Sequence


def printable(name: str) -> str:
    """A name that is safe to print. One with control characters is escaped, so that it cannot steer the terminal."""
    return name if name.isprintable() else ascii(name)


def percent(rate: float | None) -> str:
    """A fraction as a whole percentage, or "-" for None."""
    return "-" if rate is None else f"{rate:.0%}"


def decimal(number: float | None) -> str:
    """A number to three places, or "-" for None."""
    return "-" if number is None else f"{number:.3f}"


def format_table(
    columns: Sequence[str], rows: Sequence[Sequence[str]], sections: Mapping[int, str] = {}, *, labels: int = 1
) -> str:
    """Lay out a table, with its first columns aligned to the left and the others to the right.

    Args:
        columns: The heading of each column. It may have line breaks.
        rows: The cells of each row.
        sections: Titles for groups of columns, by the index of each group's first column. They go on a line above
            the headings, and a bar sets each group off.
        labels: How many columns are aligned to the left.
    """
    headings = [column.split("\n") for column in columns]
    height = max(map(len, headings))
    lines = [""] * (height + len(rows))
    section_line = ""
    for index, (heading, *values) in enumerate(zip(headings, *rows, strict=True)):
        cells = [""] * (height - len(heading)) + [*heading, *values]
        if index in sections:
            gap = " | "
            section_line = section_line.ljust(len(lines[0])) + gap + sections[index]
        elif index > 0:
            gap = "  "
        else:
            gap = ""
        width = max(map(len, cells))
        align = str.ljust if index < labels else str.rjust
        lines = [line + gap + align(cell, width) for line, cell in zip(lines, cells, strict=True)]
    lines = [line.rstrip() for line in lines]
    if sections:
        lines.insert(0, section_line)
    return "\n".join(lines)
