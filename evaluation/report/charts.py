"""Three kinds of chart, as SVG that stands alone. Every value is a rate from 0 to 1."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from abstain_gym.evaluation.measuring.bootstrap import Interval
from abstain_gym.evaluation.report.markup import Content, Markup, tag

WIDTH = 540
_INK, _GRID = "#333333", "#e4e4e4"
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = (None, "7 4", "2 3")
_CHARACTER = 6.6  # about how wide one is
_ROW = 20
_TICKS = (0.0, 0.25, 0.5, 0.75, 1.0)


def _short(label: str, most: int) -> str:
    return label if len(label) <= most else f"{label[: most // 3]}\u2026{label[most // 3 + 1 - most :]}"


def _text(x: float, y: float, words: str, anchor: str = "start", **more: object) -> Markup:
    return tag("text", words, x=x, y=y, text_anchor=anchor, **more)


def _line(x1: float, y1: float, x2: float, y2: float, colour: str = _GRID, **more: object) -> Markup:
    return tag("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, **more)


def _chart(
    title: str, height: float, body: Content, legend: Sequence[tuple[str, str, str | None]], thick: int
) -> Markup:
    """The legend, of labels with their colours and dashes, flows in rows under the body."""
    keys: list[Markup] = []
    x, y = 16.0, height + 14
    for label, colour, dash in legend:
        width = 40 + _CHARACTER * len(_short(label, 64))
        if x > 16 and x + width > WIDTH:
            x, y = 16.0, y + 18
        keys += (
            _line(x, y - 4, x + 20, y - 4, colour, stroke_width=thick, stroke_dasharray=dash),
            _text(x + 25, y, _short(label, 64)),
        )
        x += width
    return tag(
        "svg",
        tag("title", title),
        tag("rect", width=WIDTH, height=y + 12, fill="#ffffff"),
        _text(16, 22, _short(title, 68), font_weight="bold", font_size=13),
        body,
        keys,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {WIDTH} {y + 12:.0f}",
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
    left, right, top, bottom = 62, WIDTH - 22, 40, 250

    def at(x: float, y: float) -> tuple[float, float]:
        return left + (right - left) * (x - x_ticks[0]) / (x_ticks[-1] - x_ticks[0]), bottom - (bottom - top) * y

    body = [_text((left + right) / 2, bottom + 36, axes[0], "middle")]
    body.append(_text(-(top + bottom) / 2, 20, axes[1], "middle", transform="rotate(-90)"))
    for tick in _TICKS:
        y = at(0, tick)[1]
        body += _line(left, y, right, y), _text(left - 6, y + 4, f"{tick:g}", "end")
    body += (_text(at(tick, 0)[0], bottom + 18, f"{tick:g}", "middle") for tick in x_ticks)
    if diagonal:
        body.append(_line(left, bottom, right, top, "#999999", stroke_dasharray="3 3"))
    styles = cycle((colour, dash) for dash in _DASHES for colour in _COLOURS)
    legend = [(name, *style) for name, style in zip(series, styles, strict=False)]
    for name, colour, dash in reversed(legend):  # the first on top
        points = [at(*point) for point in series[name]]
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        body.append(
            tag(
                "polyline",
                tag("title", name),
                points=path,
                fill="none",
                stroke=colour,
                stroke_width=2,
                stroke_dasharray=dash,
            )
        )
        body += (tag("circle", cx=x, cy=y, r=3, fill=colour) for x, y in points if len(points) <= 15)
    return _chart(title, bottom + 46, body, legend, 3)


def stacks(title: str, groups: Mapping[str, Mapping[str, Mapping[str, int]]], colours: Mapping[str, str]) -> Markup:
    """A bar for each row of each group, split by the shares of its counts."""
    left, right, y, body = 190, WIDTH - 62, 34.0, []
    for heading, rows in groups.items():
        body.append(_text(16, y + 14, heading, font_style="italic"))
        y += _ROW
        for label, counts in rows.items():
            x, total = float(left), sum(counts.values())
            body += _text(left - 8, y + 12, _short(label, 26), "end"), _text(right + 6, y + 12, f"n={total}")
            for name in (name for name in colours if counts.get(name)):
                width = (right - left) * counts[name] / total
                tip = tag("title", f"{name}: {counts[name]} of {total}")
                body.append(tag("rect", tip, x=x, y=y, width=width, height=_ROW - 4, fill=colours[name]))
                x += width
            y += _ROW
    met = {name for rows in groups.values() for counts in rows.values() for name, count in counts.items() if count}
    return _chart(title, y + 6, body, [(name, colour, None) for name, colour in colours.items() if name in met], 12)


def side_by_side(
    title: str, rows: Mapping[str, tuple[Interval | None, Interval | None]], names: tuple[str, str]
) -> Markup:
    """Two rates for each row, back to back, with their intervals."""
    middle, half, top = 350, 165, 40
    bottom = top + _ROW * len(rows)
    body: list[Markup] = []
    for side in (-1, 1):
        for tick in (0.5, 1.0):
            x = middle + side * half * tick
            body += _line(x, top, x, bottom), _text(x, bottom + 16, f"{tick:g}", "middle")
    colours = _COLOURS[1], _COLOURS[0]
    for place, (label, pair) in enumerate(rows.items()):
        y = top + _ROW * (place + 0.5)
        body.append(_text(middle - half - 10, y + 4, _short(label, 24), "end"))
        for side, rate, colour in zip((-1, 1), pair, colours, strict=True):
            if rate:
                value, low, high = (middle + side * half * each for each in rate)
                tip = tag("title", f"{label}: {rate.value:.3f}")
                body.append(
                    tag("rect", tip, x=min(value, middle), y=y - 7, width=abs(value - middle), height=14, fill=colour)
                )
                body.append(_line(low, y, high, y, _INK, stroke_width=1.5))
    body += _line(middle, top, middle, bottom, _INK), _text(middle, bottom + 16, "0", "middle")
    return _chart(
        title, bottom + 26, body, [(name, colour, None) for name, colour in zip(names, colours, strict=True)], 12
    )
