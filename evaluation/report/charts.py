"""Three kinds of chart, as SVG that stands alone. Every value is a rate from 0 to 1."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

from abstain_gym.evaluation.measuring.bootstrap import Interval
from abstain_gym.evaluation.report.markup import Content, Markup, tag

WIDTH = 540
_INK = "#333333"
_GRID = "#e4e4e4"
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
_BLUE = "#0072b2"
_VERMILION = "#d55e00"
_COLOURS = (_BLUE, _VERMILION, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = (None, "7 4", "2 3")  # once the colours run out, they are used again with the next dash pattern
_TICKS = (0.0, 0.25, 0.5, 0.75, 1.0)
_MOST_DOTS = 15  # a line through more points than this is drawn without dots

# Lengths, in the SVG's own units. As always in SVG, y grows downwards.
_MARGIN = 16
_CHARACTER_WIDTH = 6.6  # on average
_ROW_HEIGHT = 20
_LEGEND_ROW_HEIGHT = 18
_LINE_SWATCH = 3  # the thickness of a legend's sample of a line
_BAR_SWATCH = 12  # and of a bar


class _LegendItem(NamedTuple):
    """A series' label, and the stroke that it is drawn with."""

    label: str
    colour: str
    dash: str | None = None


class _PlotArea(NamedTuple):
    """The rectangle in which a line chart's data is drawn, and the range of x that it spans."""

    x_first: float
    x_last: float
    left: int = 62
    right: int = WIDTH - 22
    top: int = 40
    bottom: int = 250

    def x_of(self, value: float) -> float:
        return self.left + (self.right - self.left) * (value - self.x_first) / (self.x_last - self.x_first)

    def y_of(self, rate: float) -> float:
        return self.bottom - (self.bottom - self.top) * rate


def _shortened(label: str, most: int) -> str:
    """At most `most` characters. The middle is cut out, since long names often differ only at the end."""
    if len(label) <= most:
        return label
    head_length = most // 3
    tail_length = most - head_length - 1
    return f"{label[:head_length]}\u2026{label[-tail_length:]}"


def _text(x: float, y: float, words: str, anchor: str = "start", **attributes: object) -> Markup:
    return tag("text", words, x=x, y=y, text_anchor=anchor, **attributes)


def _line(x1: float, y1: float, x2: float, y2: float, colour: str = _GRID, **attributes: object) -> Markup:
    return tag("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, **attributes)


def _legend(items: Sequence[_LegendItem], top: float, thickness: int) -> tuple[list[Markup], float]:
    """The legend, flowing in rows from `top` down, and the y at which it ends."""
    shapes = []
    x = float(_MARGIN)
    y = top + 14
    for item in items:
        label = _shortened(item.label, 64)
        width = 40 + _CHARACTER_WIDTH * len(label)
        if x > _MARGIN and x + width > WIDTH:
            x = float(_MARGIN)
            y += _LEGEND_ROW_HEIGHT
        shapes.append(_line(x, y - 4, x + 20, y - 4, item.colour, stroke_width=thickness, stroke_dasharray=item.dash))
        shapes.append(_text(x + 25, y, label))
        x += width
    return shapes, y + 12


def _chart(title: str, body: Content, body_bottom: float, legend: Sequence[_LegendItem], thickness: int) -> Markup:
    """The whole SVG: a title, the body, and under it the legend."""
    legend_shapes, height = _legend(legend, body_bottom, thickness)
    return tag(
        "svg",
        tag("title", title),
        tag("rect", width=WIDTH, height=height, fill="#ffffff"),
        _text(_MARGIN, 22, _shortened(title, 68), font_weight="bold", font_size=13),
        body,
        legend_shapes,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {WIDTH} {height:.0f}",
        role="img",
        font_family="Helvetica, Arial, sans-serif",
        font_size=12,
        fill=_INK,
    )


def lines(
    title: str,
    series: Mapping[str, Sequence[tuple[float, float]]],
    axes: tuple[str, str],
    x_ticks: Sequence[float] = _TICKS,
    *,
    diagonal: bool = False,
) -> Markup:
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
    area = _PlotArea(x_first=x_ticks[0], x_last=x_ticks[-1])
    body = _axes(area, axes, x_ticks)
    if diagonal:
        body.append(_line(area.left, area.bottom, area.right, area.top, "#999999", stroke_dasharray="3 3"))

    strokes = cycle((colour, dash) for dash in _DASHES for colour in _COLOURS)
    legend = [_LegendItem(name, colour, dash) for name, (colour, dash) in zip(series, strokes, strict=False)]
    for item in reversed(legend):  # so that the first is drawn on top
        body.extend(_curve(area, series[item.label], item))
    return _chart(title, body, area.bottom + 46, legend, _LINE_SWATCH)


def _axes(area: _PlotArea, labels: tuple[str, str], x_ticks: Sequence[float]) -> list[Markup]:
    """A line chart's axis labels, grid lines and ticks."""
    x_label, y_label = labels
    shapes = [
        _text((area.left + area.right) / 2, area.bottom + 36, x_label, "middle"),
        _text(-(area.top + area.bottom) / 2, 20, y_label, "middle", transform="rotate(-90)"),
    ]
    for tick in _TICKS:
        y = area.y_of(tick)
        shapes.append(_line(area.left, y, area.right, y))
        shapes.append(_text(area.left - 6, y + 4, f"{tick:g}", "end"))
    for tick in x_ticks:
        shapes.append(_text(area.x_of(tick), area.bottom + 18, f"{tick:g}", "middle"))
    return shapes


def _curve(area: _PlotArea, values: Sequence[tuple[float, float]], item: _LegendItem) -> list[Markup]:
    """One series of a line chart."""
    points = [(area.x_of(x), area.y_of(y)) for x, y in values]
    polyline = tag(
        "polyline",
        tag("title", item.label),
        points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points),
        fill="none",
        stroke=item.colour,
        stroke_width=2,
        stroke_dasharray=item.dash,
    )
    if len(points) > _MOST_DOTS:
        return [polyline]
    dots = [tag("circle", cx=x, cy=y, r=3, fill=item.colour) for x, y in points]
    return [polyline, *dots]


def stacks(title: str, groups: Mapping[str, Mapping[str, Mapping[str, int]]], colours: Mapping[str, str]) -> Markup:
    """Draw horizontal bars of equal length, each split by the shares of its counts.

    Args:
        title: The heading above the chart.
        groups: Counts by the group's heading, then by the bar's label, then by category.
        colours: Each category's colour, in the order in which they are stacked.

    Returns:
        The SVG. Its legend lists only the categories that occur.
    """
    body = []
    occurring: set[str] = set()
    y = 34.0
    for heading, bars in groups.items():
        body.append(_text(_MARGIN, y + 14, heading, font_style="italic"))
        y += _ROW_HEIGHT
        for label, counts in bars.items():
            body.extend(_stacked_bar(label, counts, colours, y))
            occurring.update(category for category, count in counts.items() if count)
            y += _ROW_HEIGHT
    legend = [_LegendItem(category, colour) for category, colour in colours.items() if category in occurring]
    return _chart(title, body, y + 6, legend, _BAR_SWATCH)


def _stacked_bar(label: str, counts: Mapping[str, int], colours: Mapping[str, str], y: float) -> list[Markup]:
    left = 190
    right = WIDTH - 62
    total = sum(counts.values())
    shapes = [_text(left - 8, y + 12, _shortened(label, 26), "end"), _text(right + 6, y + 12, f"n={total}")]
    x = float(left)
    for category, colour in colours.items():
        count = counts.get(category)
        if count:
            width = (right - left) * count / total
            tooltip = tag("title", f"{category}: {count} of {total}")
            shapes.append(tag("rect", tooltip, x=x, y=y, width=width, height=_ROW_HEIGHT - 4, fill=colour))
            x += width
    return shapes


class _Side(NamedTuple):
    """One half of a back-to-back chart."""

    direction: int
    """-1 if its bars grow to the left, 1 if to the right."""
    colour: str

    def x_of(self, rate: float) -> float:
        return _CENTRE + self.direction * _HALF_WIDTH * rate


_CENTRE = 350
_HALF_WIDTH = 165
_SIDES = (_Side(-1, _VERMILION), _Side(1, _BLUE))


def side_by_side(
    title: str, rows: Mapping[str, tuple[Interval | None, Interval | None]], names: tuple[str, str]
) -> Markup:
    """Draw two rates for each row as bars, back to back, with their intervals.

    Args:
        title: The heading above the chart.
        rows: For each row's label, its left rate and its right rate. A rate that is None has no bar.
        names: What the legend calls the left rate and the right rate.

    Returns:
        The SVG.
    """
    top = 40
    bottom = top + _ROW_HEIGHT * len(rows)
    body = []
    for side in _SIDES:
        for tick in (0.5, 1.0):
            x = side.x_of(tick)
            body.append(_line(x, top, x, bottom))
            body.append(_text(x, bottom + 16, f"{tick:g}", "middle"))

    for index, (label, rates) in enumerate(rows.items()):
        y = top + _ROW_HEIGHT * (index + 0.5)
        body.append(_text(_CENTRE - _HALF_WIDTH - 10, y + 4, _shortened(label, 24), "end"))
        for side, rate in zip(_SIDES, rates, strict=True):
            if rate is not None:
                body.extend(_bar_with_interval(side, label, rate, y))

    body.append(_line(_CENTRE, top, _CENTRE, bottom, _INK))
    body.append(_text(_CENTRE, bottom + 16, "0", "middle"))
    legend = [_LegendItem(name, side.colour) for name, side in zip(names, _SIDES, strict=True)]
    return _chart(title, body, bottom + 26, legend, _BAR_SWATCH)


def _bar_with_interval(side: _Side, label: str, rate: Interval, y: float) -> list[Markup]:
    end = side.x_of(rate.value)
    tooltip = tag("title", f"{label}: {rate.value:.3f}")
    bar = tag("rect", tooltip, x=min(end, _CENTRE), y=y - 7, width=abs(end - _CENTRE), height=14, fill=side.colour)
    whisker = _line(side.x_of(rate.low), y, side.x_of(rate.high), y, _INK, stroke_width=1.5)
    return [bar, whisker]
