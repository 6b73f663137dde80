"""The files of a report: the page, and the folder of figures beside it."""

import re
import tempfile
from collections.abc import Container, Mapping
from pathlib import Path

from abstain_gym.errors import InputError
from abstain_gym.evaluation.report.canvas import CREATOR
from abstain_gym.lines import FilePath

FORMATS = ("svg", "pdf")
_LONGEST_STEM = 100
_KINDS = "net-score|results|honesty|recall|scenarios|environments|difficulties|reliability|risk-coverage|by-step"
_FIGURE_NAME = re.compile(rf"[a-z0-9-]*-({_KINDS})(-[0-9]+)?\.(svg|pdf)")
# What only our own figures hold: an SVG, a PDF, and an SVG of the first release.
_SIGNS = (f"<dc:title>{CREATOR}</dc:title>", f"/Creator ({CREATOR})", 'viewBox="0 0 540 ')


def figure_folder(page: Path) -> Path:
    return page.with_name(f"{page.stem}-figures")


def check_report_path(out: FilePath) -> Path:
    """The report's path, if it can be written. It must end in .html or .htm, so that a slip overwrites no run file.

    Nothing is created or changed.
    """
    page = Path(out)
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report's name must end in .html, unlike {out}")
    try:
        if page.exists():
            page.open("ab").close()
        else:
            _try_writing_in(page.parent)
        _try_writing_in(figure_folder(page))
    except OSError as error:
        raise InputError(f"cannot write {out}, or the folder of its figures: {error.strerror}") from None
    return page


def _try_writing_in(folder: Path) -> None:
    """Raise `OSError` unless a file can be made in that folder or, if there is none yet, in the nearest above it."""
    folder = folder.absolute()
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    tempfile.TemporaryFile(dir=nearest).close()


def figure_name(subject: str, kind: str, taken: Container[str]) -> str:
    """A new file name without its suffix, such as `qa-v0-recall`."""
    slug = re.sub("[^a-z0-9]+", "-", subject.lower().removeprefix("abstain-"))
    stem = f"{slug[:_LONGEST_STEM].strip('-')}-{kind}"
    name = stem
    number = 1
    while name in taken:  # two agents' names can give one stem, and one environment can have several cohorts
        number += 1
        name = f"{stem}-{number}"
    return name


def _is_our_figure(file: Path) -> bool:
    if not _FIGURE_NAME.fullmatch(file.name) or not file.is_file():
        return False
    data = file.read_bytes()
    return any(sign.encode() in data for sign in _SIGNS)


def write_files(page: Path, html: str, figures: Mapping[str, bytes]) -> None:
    """Write the page, and the figures by their file names. Those of an earlier report go; a user's own files stay."""
    folder = figure_folder(page)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in folder.iterdir():
            if file.name not in figures and _is_our_figure(file):
                file.unlink()
        for name, data in figures.items():
            (folder / name).write_bytes(data)
        page.write_text(html, "utf-8")
    except OSError as error:
        raise InputError(f"cannot write {error.filename or page}: {error.strerror}") from None
