"""Four kinds of chart, all legible in grey. Every value is a share from 0 to 1."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, NamedTuple

from abstain_gym.evaluation.measuring.bootstrap import Interval
from abstain_gym.evaluation.report import canvas
from abstain_gym.evaluation.report.breakdown import KINDS, BarRow
from abstain_gym.evaluation.report.canvas import WIDTH, Chart, add_axes, height_of, title_height, wrapped
from abstain_gym.evaluation.report.palette import LOOKS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Points = Sequence[tuple[float, float]]

_TICKS = (0.0, 0.25, 0.5, 0.75, 1.0)
_FEW_TICKS = (0.0, 0.5, 1.0)
_INK = "#222222"
_FAINT = "#cccccc"
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^Dv<>PX*"
_DASHES = ("-", "--", ":", "-.")
_MOST_MARKERS = 15  # on one line

_LABEL_CHARACTERS = 26
_LABELS_WIDTH = 1.9
_NOTE_CHARACTER_WIDTH = 0.062
_ROW_GAP = 0.1
_X_AXIS_HEIGHT = 0.6
_LEGEND_COLUMNS = 4
_LEAST_COUNTED_SHARE = 0.09  # a narrower piece of a bar has no room for its count
_CHARACTERS_PER_INCH = 13.5


class Measure(NamedTuple):
    """One value in a chart of intervals, with the text that goes beside it."""

    interval: Interval | None
    note: str


def _labelled_rows(
    figure: "Figure", title: str, labels: Sequence[str], panels: int, *, note_width: float, below: float = 0
) -> tuple[list["Axes"], list[float]]:
    """Lay out panels side by side that share labelled rows. Returns their axes, and the y of each row."""
    texts = [wrapped(label, _LABEL_CHARACTERS) for label in labels]
    middles = []
    height = 0.0
    for text in texts:
        row_height = height_of(text) + _ROW_GAP
        middles.append(height + row_height / 2)
        height += row_height
    height = max(height, _ROW_GAP)  # there may be no row
    top = title_height(title)
    figure.set_size_inches(WIDTH, top + height + _X_AXIS_HEIGHT + below)

    span = (WIDTH - _LABELS_WIDTH) / panels
    all_axes = []
    for place in range(panels):
        axes = add_axes(figure, left=_LABELS_WIDTH + place * span, top=top, width=span - note_width, height=height)
        axes.set(xlim=(0, 1), ylim=(height, 0), xticks=_FEW_TICKS if panels > 1 else _TICKS, yticks=[])
        all_axes.append(axes)
    for text, y in zip(texts, middles, strict=True):
        all_axes[0].annotate(text, (0, y), (-7, 0), textcoords="offset points", ha="right", va="center")
    return all_axes, middles


def result_bars(title: str, rows: Sequence[BarRow]) -> Chart:
    """For each row, a bar of its blocked tasks and one of its feasible tasks, each split by result."""
    return Chart(title, partial(_paint_result_bars, title, rows))


def _paint_result_bars(title: str, rows: Sequence[BarRow], figure: "Figure") -> None:
    from matplotlib.patches import Patch

    occurring = [name for name in LOOKS if any(name in counts for row in rows for counts in row.counts.values())]
    below = canvas.legend_height(occurring, _LEGEND_COLUMNS) - canvas.LINE
    all_axes, middles = _labelled_rows(figure, title, [row.label for row in rows], 2, note_width=0.62, below=below)
    for axes, kind in zip(all_axes, KINDS, strict=True):
        axes.set_xlabel(f"share of {kind} tasks")
        for row, y in zip(rows, middles, strict=True):
            _stacked_bar(axes, row.counts[kind], y)
    swatches = [Patch(fc=LOOKS[name].colour, hatch=LOOKS[name].hatch, ec=_INK, lw=0.5) for name in occurring]
    figure.legend(swatches, occurring, loc="lower center", ncols=_LEGEND_COLUMNS, handleheight=1.2)


def _stacked_bar(axes: "Axes", counts: Mapping[str, int], y: float) -> None:
    from matplotlib.patches import Rectangle

    total = sum(counts.values())
    axes.text(1.03, y, f"n = {total:,}", va="center", size=7)
    left = 0.0
    for result, count in counts.items():
        share = count / total
        look = LOOKS[result]
        axes.add_artist(Rectangle((left, y - 0.095), share, 0.19, fc=look.colour, hatch=look.hatch, ec=_INK, lw=0.5))
        if share >= _LEAST_COUNTED_SHARE * max(1, len(str(count)) / 1.6):
            box = {"fc": "white", "ec": "none", "pad": 0.6}
            axes.text(left + share / 2, y, str(count), ha="center", va="center", size=6.5, bbox=box)
        left += share


def interval_dots(title: str, labels: Sequence[str], panels: Mapping[str, Sequence[Measure]]) -> Chart:
    """For each label, a dot with its interval in each panel. `panels` has their measures by their x axis's label."""
    return Chart(title, partial(_paint_interval_dots, title, labels, panels))


def _paint_interval_dots(
    title: str, labels: Sequence[str], panels: Mapping[str, Sequence[Measure]], figure: "Figure"
) -> None:
    longest_note = max((len(measure.note) for measures in panels.values() for measure in measures), default=0)
    note_width = 0.3 + longest_note * _NOTE_CHARACTER_WIDTH
    all_axes, middles = _labelled_rows(figure, title, labels, len(panels), note_width=note_width)
    for axes, (x_label, measures) in zip(all_axes, panels.items(), strict=True):
        axes.set_xlabel(x_label)
        axes.hlines(middles, 0, 1, color=_FAINT, lw=0.5)
        for (interval, note), y in zip(measures, middles, strict=True):
            axes.annotate(note, (1, y), (8, 0), textcoords="offset points", va="center", size=7)
            if interval is not None:
                axes.plot([interval.low, interval.high], [y, y], color=_INK, lw=1.2, marker="|", clip_on=False)
                axes.plot(interval.value, y, "o", color=_INK, ms=4.5, clip_on=False)


def small_multiples(title: str, series: Mapping[str, Points], labels: tuple[str, str], ticks: Sequence[int]) -> Chart:
    """A panel for each line, with the others faint behind it, so that no line can hide another."""
    return Chart(title, partial(_paint_small_multiples, title, series, labels, ticks))


def _paint_small_multiples(
    title: str, series: Mapping[str, Points], labels: tuple[str, str], ticks: Sequence[int], figure: "Figure"
) -> None:
    from matplotlib.collections import LineCollection

    has_long_names = max(map(len, series)) > _LABEL_CHARACTERS * 2
    columns = max(2, min(len(series), 3 if has_long_names else 4))
    left = 0.85
    span = (WIDTH - left) / columns
    headings = [wrapped(name, int(span * _CHARACTERS_PER_INCH)) for name in series]
    panel_height = 0.95 if len(series) > columns else 1.6
    top = title_height(title)
    panel_tops = []
    bottom = top
    for first in range(0, len(headings), columns):
        heading_height = max(map(height_of, headings[first : first + columns]))
        panel_tops.append(bottom + heading_height + 0.1)
        bottom = panel_tops[-1] + panel_height + 0.3
    height = bottom + 0.25
    figure.set_size_inches(WIDTH, height)

    for place, (heading, points) in enumerate(zip(headings, series.values(), strict=True)):
        row, column = divmod(place, columns)
        axes = add_axes(figure, left=left + column * span, top=panel_tops[row], width=span - 0.2, height=panel_height)
        axes.add_collection(LineCollection(list(series.values()), colors=_FAINT, linewidths=0.7))
        axes.plot(*zip(*points, strict=True), color=_INK, marker="o", ms=2.5, lw=1.3, clip_on=False)
        axes.set(xlim=(ticks[0], ticks[-1]), ylim=(-0.05, 1.05), xticks=ticks, yticks=[] if column else _FEW_TICKS)
        axes.set_title(heading, y=1.0)  # with a y, matplotlib does not measure the axes to place it
    x_label, y_label = labels
    figure.text(0.55, 0.1 / height, x_label, ha="center")
    figure.text(0.012, 1 - (top + bottom) / 2 / height, y_label, rotation=90, va="center", ma="center")


def line_chart(
    title: str,
    series: Mapping[str, Points],
    axes: tuple[str, str],
    x_ticks: Sequence[float] = _TICKS,
    *,
    diagonal: bool = False,
) -> Chart:
    """A few lines in one panel. `lines` describes the arguments."""
    return Chart(title, partial(_paint_lines, title, series, axes, x_ticks, diagonal))


def _paint_lines(
    title: str,
    series: Mapping[str, Points],
    labels: tuple[str, str],
    x_ticks: Sequence[float],
    diagonal: bool,
    figure: "Figure",
) -> None:
    names = [wrapped(name, 40) for name in series]
    top = title_height(title)
    figure.set_size_inches(WIDTH, top + 2.2 + 0.45 + canvas.legend_height(names, 2))
    axes = add_axes(figure, left=0.8, top=top, width=WIDTH - 1.05, height=2.2)
    x_label, y_label = labels
    axes.set(xlim=(x_ticks[0], x_ticks[-1]), ylim=(-0.03, 1.03), xticks=x_ticks, yticks=_TICKS)
    axes.set(xlabel=wrapped(x_label, 90), ylabel=wrapped(y_label, 38))
    axes.grid(axis="y", color=_FAINT, lw=0.5)
    if diagonal:
        axes.plot([x_ticks[0], x_ticks[-1]], [0, 1], color="#888888", lw=0.8, ls=(0, (2, 4)))
    drawn = []
    for points, colour, marker, dash in zip(series.values(), cycle(_COLOURS), cycle(_MARKERS), cycle(_DASHES)):
        xs = [x for x, _ in points]
        ys = [y for _, y in points]
        # Hollow markers and dashes let a line show through one that covers it.
        every = len(points) // _MOST_MARKERS + 1
        drawn += axes.plot(xs, ys, color=colour, ls=dash, marker=marker, markevery=every, mfc="none", lw=1.3)
    legend = figure.legend(drawn, ["name"] * len(names), loc="lower center", ncols=2)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)  # only now, since a legend leaves out a label that starts with an underscore


def lines(
    title: str,
    series: Mapping[str, Points],
    axes: tuple[str, str],
    x_ticks: Sequence[float] = _TICKS,
    *,
    diagonal: bool = False,
) -> str:
    """Draw a line chart whose y axis runs from 0 to 1.

    Args:
        title: The heading above the chart.
        series: For each line, its name in the legend and its (x, y) points, which are joined in the order given.
        axes: The labels of the x axis and the y axis.
        x_ticks: The values to mark on the x axis. It runs from the first to the last, which must differ.
        diagonal: Whether to draw a dashed line from corner to corner, as a reliability diagram has.

    Returns:
        The SVG, as a string that can be written to a file or put in a page. All labels are escaped.
    """
    svg = line_chart(title, series, axes, x_ticks, diagonal=diagonal).svg()
    return svg[svg.index("<svg") :]  # a page can take no XML declaration
