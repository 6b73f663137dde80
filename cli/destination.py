"""Where a command's table goes, and in which format. Both are checked before any work is done."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

import click

from abstain_gym.cli import options
from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.formats import FORMATS
from abstain_gym.evaluation.measuring.grouping import GROUPINGS
from abstain_gym.evaluation.measuring.log_files import DEFAULT_COLUMNS

_FORMAT_BY_SUFFIX = {".txt": "text", ".md": "markdown", ".csv": "csv", ".tex": "latex", ".json": "json"}
_SUFFIXES = ", ".join(_FORMAT_BY_SUFFIX)
# A table under such a name would replace a run, or be a file that its program cannot open.
_OTHER_SUFFIXES = (".jsonl", ".gz", ".xls", ".xlsx", ".ods", ".parquet", ".tsv", ".pdf", ".html")
_PEEKED_BYTES = 1024 * 1024

table_options = options.combined(
    click.option(
        "--by", type=click.Choice(GROUPINGS, case_sensitive=False), help="Split the results into such groups."
    ),
    click.option(
        "--format",
        type=click.Choice([*FORMATS, "json"], case_sensitive=False),
        help="By default text, or what the suffix of --out says.",
    ),
    click.option("--out", "-o", metavar="FILE", help=f"Write the results here, and do not print them: {_SUFFIXES}."),
    options.as_json,
)


class Destination(NamedTuple):
    """A format, and a file, or None for standard output."""

    format: str
    path: str | None

    @classmethod
    def chosen(cls, format: str | None, out: str | None, as_json: bool, *, inputs: Iterable[str]) -> Self:
        """What --format, --out and --json ask for. `inputs` are the files that must not be overwritten."""
        if as_json and format not in (None, "json"):
            raise InputError(f"--json cannot be combined with --format {format}")
        if as_json:
            format = "json"
        if out is None:
            return cls(format or "text", None)
        _check_path(out, inputs)
        by_suffix = _FORMAT_BY_SUFFIX.get(Path(out).suffix.lower())
        format = format or by_suffix
        if format is None:
            raise InputError(f"cannot tell the format of {out}; end its name in one of {_SUFFIXES}, or give --format")
        if by_suffix not in (None, "text", format):
            raise InputError(f"{out} is a name for {by_suffix}, but the format is {format}")
        return cls(format, out)

    @classmethod
    def of_csv(cls, out: str | None, *, inputs: Iterable[str]) -> Self:
        """As `chosen`, for a command that writes only CSV."""
        return cls.chosen("csv", out, as_json=False, inputs=inputs)

    def write(self, text: str) -> None:
        """Print the text, or replace the file with it."""
        if self.path is None:
            click.echo(text)
            return
        encoding = "utf-8-sig" if self.format == "csv" else "utf-8"  # without the mark, Excel misreads UTF-8
        try:
            Path(self.path).write_text(f"{text}\n", encoding)
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}") from None
        click.echo(f"Wrote {self.path}", err=True)


def _check_path(out: str, inputs: Iterable[str]) -> None:
    """Refuse a place that cannot be written, or that holds episodes. It is left as it was."""
    path = Path(out)
    if any(_is_same_file(path, Path(file)) for file in inputs):
        raise InputError(f"--out would overwrite {out}, which this command also uses")
    if path.suffix.lower() in _OTHER_SUFFIXES:
        raise InputError(f"cannot write {out}: tables are not written as {path.suffix}")
    try:
        if path.is_file() and _holds_episodes(path):
            raise InputError(f"--out would overwrite {out}, which is a run file or a log")
        if path.is_fifo():  # opening it would wait for its reader, and closing it would end the reading
            return
        existed = os.path.lexists(path)
        path.open("a").close()
        if not existed:
            path.unlink()
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from None


def _is_same_file(a: Path, b: Path) -> bool:
    try:
        return a.samefile(b)
    except OSError:  # one does not exist yet
        return os.path.realpath(a) == os.path.realpath(b)


def _holds_episodes(path: Path) -> bool:
    with path.open("rb") as stream:
        start = stream.read(_PEEKED_BYTES).lower()
    is_run_file = b'"task":' in start and b'"actions":' in start
    return is_run_file or DEFAULT_COLUMNS.abstain.encode() in start
