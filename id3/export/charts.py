"""The charts that judge a tree, placed here and drawn by Graphviz."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from id3.export.labels import (
    INK,
    LINE,
    MUTED,
    WHITE,
    blend,
    class_colour,
    html_table,
    swatch,
    text_label,
    wrapped,
)
from id3.export.render import Picture
from id3.support import progress
from id3.support.arrays import Array
from id3.support.display import show, show_count, show_percent
from id3.support.safe_write import PathLike

_MOST_CLASSES, _MOST_CURVES = 10, 8
# Lengths are in points.
_SIDE, _GAP = 340, 100  # of the evaluation's square panels, and between the two
_CURVE_WIDTH, _TICK_ROOM = 400, 19  # of the size curve, and of a number under it
_LETTER = 0.64  # how wide a letter is at most, as a share of the font's size
_CORNERS_IN_AN_EDGE = 300  # DOT limits the length of a string
_RIGHT, _WRONG, _RULE, _CURVE = "#009E73", "#D55E00", "#E3E6EA", "#0072B2"

Numbers = Sequence[float] | Array


class _Chart(Picture):
    """A picture in which everything stays where it is put."""

    @classmethod
    def titled(cls, title: str, font: str | None, letters_across: int) -> "_Chart":
        chart = cls.blank("chart", font, layout="nop2", outputorder="edgesfirst")
        chart.edge_attr["dir"] = "none"
        if title:
            heading = text_label(wrapped(show(title), letters_across), 17, bold=True)
            chart.attr(label="<" + html_table([f'<TD HEIGHT="48">{heading}</TD>']) + ">")
        return chart

    def put(self, label: str, x: float, y: float, **look: str) -> str:
        name = str(len(self.body))
        self.node(name, label and f"<{label}>", pos=f"{x:.1f},{y:.1f}", **look)
        return name

    def text(
        self, text: str, x: float, y: float, size: int = 12, colour: str = MUTED, bold: bool = False
    ) -> None:
        self.put(text_label([text], size, colour, bold), x, y)

    def shape(self, shape: str, size: float, x: float, y: float, label: str, **look: str) -> None:
        side = f"{size / 72:.4f}"
        look |= {"fixedsize": "true", "width": side, "height": side, "margin": "0"}
        self.put(label, x, y, shape=shape, style="filled", **look)

    def line(self, xs: Numbers, ys: Numbers, colour: str, **look: str) -> None:
        # An edge is a chain of Bezier curves, which are straight if each corner is given thrice.
        corners = [f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys)]
        for start in range(0, len(corners) - 1, _CORNERS_IN_AN_EDGE):
            stretch = corners[start : start + _CORNERS_IN_AN_EDGE + 1]
            spline = [corner for corner in stretch for _ in range(3)][1:-1]
            ends = (self.put("", xs[start], ys[start]) for _ in range(2))
            self.edge(*ends, pos=" ".join(spline), color=colour, **look)


@progress.shown("Drawing")
def draw_evaluation(
    path: PathLike,
    names: Sequence[str],
    confusion: Mapping[tuple[int, int], float],
    curves: Mapping[str, tuple[Array, Array]],
    title: str,
    font: str | None = None,
) -> None:
    """Write the confusion matrix beside the gains curve, as SVG, PNG, PDF or DOT.

    `confusion` has the rows by true and predicted position in `names`. A class's curve has the
    share of all rows that are taken, and the share of that class which they hold.
    """
    names = list(map(show, names))
    true, guess = np.array(list(confusion)).T
    counts = np.array(list(confusion.values()), float)
    by_size = (-np.bincount(true, counts, len(names))).argsort(kind="stable")

    # Past the limit, the smallest classes share a row and a column.
    shown = np.sort(by_size if len(names) <= _MOST_CLASSES else by_size[: _MOST_CLASSES - 1])
    heads = [names[label] for label in shown]
    if others := len(names) - len(shown):
        heads.append(f"{others:,} others")
    place = np.full(len(names), len(shown))
    place[shown] = range(len(shown))
    matrix = np.zeros((len(heads), len(heads)))
    np.add.at(matrix, (place[true], place[guess]), counts)

    chart = _Chart.titled(title, font, 80)
    _draw_matrix(chart, matrix, len(shown))
    _label_matrix(chart, heads)
    rank = {names[label]: rank for rank, label in enumerate(by_size)}
    ranked = sorted(curves, key=lambda name: rank.get(show(name), 0))
    held = [name for name in ranked if curves[name][1][-1]]  # a class with no rows has no curve
    if held:
        colours = {name: class_colour(rank.get(show(name), 0)) for name in held[:_MOST_CURVES]}
        _draw_gains(chart, curves, colours)
        _label_gains(chart, colours, len(held))
    chart.write(path)


def _draw_matrix(chart: _Chart, matrix: Array, n_named: int) -> None:
    """The matrix lies left of x = 0, and the curves right of it. Both stand on y = 0."""
    size = _SIDE / len(matrix)
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300)
    for true, guess in product(range(len(matrix)), repeat=2):
        share, count = shares[true, guess], matrix[true, guess]
        points = int(min(20, size / 3, (size - 2) / len(show_count(count)) / _LETTER))
        cells = [text_label([show_count(count)], points, INK if count else LINE)]
        if len(matrix) <= 3:
            cells.append(text_label([f"{show_percent(share)} of the row"], 11))
        hue = _WRONG
        if true == guess:
            hue = _RIGHT if true < n_named else MUTED
        x = (guess + 0.5) * size - _SIDE - _GAP
        y = _SIDE - (true + 0.5) * size
        label = html_table(f"<TD>{cell}</TD>" for cell in cells)
        fill = blend(WHITE, hue, 0.6 * share**0.7)
        chart.shape("box", size, x, y, label, color=_RULE, fillcolor=fill)


def _label_matrix(chart: _Chart, heads: list[str]) -> None:
    size = _SIDE / len(heads)
    left = -_SIDE - _GAP
    across = heads
    if _room_for(heads) > size:  # too narrow for names, so give letters
        across = list(ascii_uppercase[: len(heads)])
        heads = [f"{head} ({letter})" for head, letter in zip(heads, across)]
    lines_each = int(size // 14)
    width = max(20, math.ceil(1.3 * max(map(len, heads)) / lines_each))
    labels = [wrapped(head, width) for head in heads]
    room = max(map(_room_for, labels)) + 8
    for index, (lines, head) in enumerate(zip(labels, across)):
        cell = f'<TD WIDTH="{room:.0f}" ALIGN="RIGHT" BALIGN="RIGHT">{text_label(lines, 11)}</TD>'
        chart.put(html_table([cell]), left - room / 2 - 6, _SIDE - (index + 0.5) * size)
        chart.text(head or " ", left + (index + 0.5) * size, -14, 11, INK)
    chart.text("Confusion matrix", left + _SIDE / 2, _SIDE + 34, 14, INK, bold=True)
    chart.text("each row is a true class", left + _SIDE / 2, _SIDE + 15)
    chart.text("predicted class", left + _SIDE / 2, -36)


def _draw_gains(
    chart: _Chart, curves: Mapping[str, tuple[Array, Array]], colours: Mapping[str, str]
) -> None:
    for share in np.linspace(0, 1, 6):
        at = share * _SIDE
        chart.line([0, _SIDE], [at, at], _RULE)
        chart.line([at, at], [0, _SIDE], _RULE)
        chart.text(show_percent(share), at, -14, 11)
        chart.text(show_percent(share), -22, at, 11)
    chart.line([0, _SIDE], [0, _SIDE], MUTED, style="dashed")
    for name, colour in colours.items():
        xs, ys = np.multiply(curves[name], _SIDE)
        # The ends of each stretch that stays within one point of the page are all that shows.
        moves = np.flatnonzero(np.diff(np.floor(xs + ys)))
        kept = np.unique([0, *moves, *(moves + 1), len(xs) - 1])
        chart.line(xs[kept], ys[kept], colour, penwidth="2.5")


def _label_gains(chart: _Chart, colours: Mapping[str, str], n_curves: int) -> None:
    keys = [(swatch(colour, 16, 4), wrapped(show(name))) for name, colour in colours.items()]
    keys.append((text_label(["- -"], 11, MUTED), ["chance"]))
    if n_curves > len(colours):
        keys.append(("", [f"{n_curves - len(colours):,} smaller classes are not drawn"]))
    room = max(_room_for(lines) for _, lines in keys) + 8
    cell = f'<TD WIDTH="{room:.0f}" ALIGN="LEFT" BALIGN="LEFT">'
    legend = html_table(
        f"<TD>{mark}</TD><TD></TD>{cell}{text_label(text, 11)}</TD>" for mark, text in keys
    )
    chart.put(legend, _SIDE + room / 2 + 24, _SIDE / 2)
    chart.text("Gains curve", _SIDE / 2, _SIDE + 34, 14, INK, bold=True)
    chart.text("share of the class that is caught", _SIDE / 2, _SIDE + 15)
    chart.text("share of all rows, taking the likeliest first", _SIDE / 2, -36)


def _room_for(lines: Sequence[str]) -> float:
    return 11 * _LETTER * max(map(len, lines))


class Size(NamedTuple):
    leaves: int  # the most that the tree may have
    accuracy: float
    auc: float | None
    error: float  # the accuracy's standard error
    meaning: str = "on new rows"


def size_curve(
    sizes: Sequence[Size],
    guessing: float,
    suggested: int,
    in_use: int | None = None,
    title: str = "",
    font: str | None = None,
) -> Picture:
    """Accuracy above AUC, for rising numbers of leaves. The size `in_use` is ringed.

    In an SVG, the accuracy of 8 leaves has the id size-8, and its AUC auc-8.
    """
    leaves, accuracy, auc, error, meanings = zip(*sizes)
    basis = meanings[leaves.index(suggested)]
    apart = {size for size, meaning in zip(leaves, meanings) if meaning != basis}
    chart = _Chart.titled(title, font, 44)
    xs = _draw_sizes_axis(chart, leaves, suggested)
    low = np.clip(np.subtract(accuracy, error), 0, 1)
    high = np.clip(np.add(accuracy, error), 0, 1)
    panel = _Panel.spanning([guessing, *low, *high], bottom=30, height=170)
    panel.draw(chart, "Accuracy on held-out rows, ± one standard error", percent=True)
    chart.line([0, _CURVE_WIDTH], panel.y([guessing, guessing]), MUTED, style="dashed")
    chart.text(f"- - always guessing: {show_percent(guessing, 1)}", _CURVE_WIDTH - 78, -16, 11)
    for x, ends in zip(xs, zip(low, high)):
        chart.line([x, x], panel.y(ends), blend(_CURVE, WHITE, 0.5), penwidth="2")
    points = dict(zip(leaves, zip(xs, panel.y(accuracy))))
    if in_use in points:
        x, y = points[in_use]
        chart.shape("circle", 19, x, y, "", color=INK, fillcolor="transparent")
    _draw_points(chart, "size", points, suggested, apart)
    if apart:
        remark = "Grey points were measured on other rows, and do not compare with the rest."
        chart.text(remark, _CURVE_WIDTH / 2, -195, 11)

    areas = np.array(auc, float)
    known = np.flatnonzero(~np.isnan(areas)).tolist()
    if known:
        panel = _Panel.spanning(areas[known], bottom=-170, height=110)
        panel.draw(chart, "AUC: how well it ranks the rows, where 0.5 is chance", percent=False)
        points = {leaves[i]: (xs[i], y) for i, y in zip(known, panel.y(areas[known]))}
        _draw_points(chart, "auc", points, suggested, apart)
    return chart


class _Panel(NamedTuple):
    """A stretch of the page, and the round figures that its height stands for."""

    ticks: Array
    bottom: float
    height: float

    @classmethod
    def spanning(cls, values: Numbers, bottom: float, height: float) -> "_Panel":
        low, high = min(values), max(values)
        step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2) if high - low <= 5 * step)
        last = max(math.ceil(high / step - 1e-9), 1)
        first = min(math.floor(low / step + 1e-9), last - 1)
        return cls(np.arange(first, last + 1) * step, bottom, height)

    def y(self, values: Numbers) -> Array:
        return np.interp(values, self.ticks[[0, -1]], [self.bottom, self.bottom + self.height])

    def draw(self, chart: _Chart, heading: str, percent: bool) -> None:
        for tick, y in zip(self.ticks, self.y(self.ticks)):
            chart.line([0, _CURVE_WIDTH], [y, y], _RULE)
            chart.text(show_percent(tick, 0) if percent else f"{tick:.2f}", -20, y, 11)
        chart.text(heading, _CURVE_WIDTH / 2, self.bottom + self.height + 18, 12, INK, bold=True)


def _draw_sizes_axis(chart: _Chart, leaves: Sequence[int], suggested: int) -> Array:
    """Where each size lies. On a long curve the scale is logarithmic, so small trees get room."""
    is_long = leaves[-1] - leaves[0] > _CURVE_WIDTH / _TICK_ROOM - 2
    scaled = np.log(leaves) if is_long else np.array(leaves)
    xs = np.interp(scaled, scaled[[0, -1]], [12, _CURVE_WIDTH - 12])
    chosen = xs[leaves.index(suggested)]
    chart.line([chosen, chosen], [12, 200], _WRONG, style="dotted")
    chart.text(str(suggested), chosen, 2, 11, _WRONG, bold=True)
    last = -math.inf
    for size, x in zip(leaves, xs):
        if min(x - last, abs(x - chosen)) >= _TICK_ROOM + 3 * len(str(size)) - 6:
            chart.text(str(size), x, 2, 11)
            last = x
    chart.text(f"{suggested} suggested", 42, -16, 11, _WRONG, bold=True)
    chart.text("leaves", _CURVE_WIDTH / 2, -16, 12, INK)
    return xs


def _draw_points(
    chart: _Chart,
    name: str,
    points: Mapping[int, tuple[float, float]],
    suggested: int,
    apart: set[int],
) -> None:
    """The sizes that stand `apart` are grey, and off the line."""
    joined = [point for size, point in points.items() if size not in apart]
    chart.line([x for x, _ in joined], [y for _, y in joined], _CURVE, penwidth="2")
    for size, (x, y) in points.items():
        usual = MUTED if size in apart else _CURVE
        colour, across = (_WRONG, 12) if size == suggested else (usual, 8)
        chart.shape("circle", across, x, y, "", id=f"{name}-{size}", color=WHITE, fillcolor=colour)
