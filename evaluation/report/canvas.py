"""Draws with matplotlib, which is imported only then, and gives the result as SVG or PDF."""

import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from abstain_gym.evaluation.report.markup import legal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CREATOR = "abstain-gym"
"""It is in the metadata of each figure, so that a rerun can tell its own files from a user's."""
WIDTH = 6.5
"""In inches, as all lengths here are: the text width of a paper."""
LINE = 0.145
"""The height of a line of text."""

_STYLE: dict[str, Any] = {
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "sans-serif"],  # it ships with matplotlib; the others are for SVG
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "hatch.linewidth": 0.5,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in an agent's name is a dollar sign
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": CREATOR,  # the same data gives the same bytes
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}
_METADATA = {"svg": {"Creator": CREATOR, "Date": None}, "pdf": {"Creator": CREATOR, "CreationDate": None}}
_TITLE_CHARACTERS = 80  # it is not bold, since each font in a PDF takes as long to embed as the rest to draw
_STYLE_LOCK = threading.Lock()  # matplotlib's style is global, and the leaderboard draws in several threads


class Chart(NamedTuple):
    """A figure that is not yet drawn. It can be sent to another process."""

    title: str
    paint: Callable[["Figure"], None]
    """Sets the size of an empty figure, and draws all but the title. It leaves `title_height` free at the top."""

    def render(self, *formats: str) -> list[bytes]:
        """The figure as a file's bytes, in each of these formats: "svg" or "pdf"."""
        import matplotlib.style
        from matplotlib.figure import Figure

        with _STYLE_LOCK, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
            # A name in a script that the font lacks is still right in SVG, which the viewer's own fonts show.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            if "font.enable_last_resort" in matplotlib.rcParams:  # from matplotlib 3.11; it is one more font to embed
                matplotlib.rcParams["font.enable_last_resort"] = False
            figure = Figure()
            self.paint(figure)
            top = 1 - 0.08 / figure.get_figheight()
            figure.text(0.01, top, wrapped(self.title, _TITLE_CHARACTERS), va="top", size=10)
            files = []
            for name in formats:
                file = io.BytesIO()
                figure.savefig(file, format=name, metadata=_METADATA[name])
                files.append(file.getvalue())
            return files

    def svg(self) -> str:
        return self.render("svg")[0].decode()


def wrapped(text: str, width: int) -> str:
    """The text on as many lines as it needs. Names are never cut, since long ones often differ in one character."""
    return textwrap.fill(legal(text), width)


def height_of(text: str) -> float:
    return LINE * (text.count("\n") + 1)


def title_height(title: str) -> float:
    """The room that `Chart.render` needs for a title."""
    return 0.18 + 1.2 * height_of(wrapped(title, _TITLE_CHARACTERS))


def add_axes(figure: "Figure", *, left: float, top: float, width: float, height: float) -> "Axes":
    """Place axes by their distance from the figure's top left corner. Automatic layout would draw it all twice."""
    across, down = figure.get_size_inches()
    return figure.add_axes((left / across, 1 - (top + height) / down, width / across, height / down))


def legend_height(labels: Sequence[str], columns: int) -> float:
    rows = -(-len(labels) // columns)
    return 0.12 + rows * (0.06 + max(map(height_of, labels), default=0))
