"""Plain-text tables for the terminal."""

from collections.abc import Mapping, Sequence


def printable(name: str) -> str:
    """A name from a file must not steer the terminal."""
    return name if name.isprintable() else ascii(name)


def percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.0%}"


def decimal(number: float | None) -> str:
    return "-" if number is None else f"{number:.3f}"


def format_table(columns: Sequence[str], rows: Sequence[Sequence[str]], sections: Mapping[int, str] = {}) -> str:
    """`sections` gives a heading to the columns from each of those places on."""
    widths = [max(map(len, column)) for column in zip(columns, *rows, strict=True)]
    heading, lines = "", [""] * (len(rows) + 1)
    for place, width in enumerate(widths):
        gap = " | " if place in sections else "  " if place else ""
        if place in sections:
            heading = heading.ljust(len(lines[0])) + gap + sections[place]
        align = str.rjust if place else str.ljust
        lines = [line + gap + align(row[place], width) for line, row in zip(lines, [columns, *rows], strict=True)]
    return "\n".join([*([heading] if sections else []), *map(str.rstrip, lines)])
