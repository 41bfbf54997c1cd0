"""The confusion matrix beside the gains curve, placed here and drawn by Graphviz."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from string import ascii_uppercase

import graphviz
import numpy as np

from id3.export.colours import INK, LINE, MUTED, WHITE, blend, class_colour
from id3.export.labels import grid, swatch, wrapped, written
from id3.export.render import font_list, image_format, render
from id3.support import progress
from id3.support.arrays import Array
from id3.support.display import show, show_count
from id3.support.safe_write import PathLike, write_bytes

_MOST_CLASSES, _MOST_CURVES = 10, 8
_SIDE, _GAP = 340, 100  # of each square panel, and between the two, in points
_LETTER = 0.64  # how wide a letter is at most, as a share of the font's size
_CORNERS_IN_AN_EDGE = 300  # DOT limits the length of a string
_RIGHT, _WRONG, _RULE = "#009E73", "#D55E00", "#E3E6EA"


@progress.shown("Drawing")
def draw_evaluation(
    path: PathLike,
    names: Sequence[str],
    confusion: Mapping[tuple[int, int], float],
    curves: Mapping[str, tuple[Array, Array]],
    title: str,
    font: str | None = None,
) -> None:
    """Write the chart as SVG, PNG, PDF or DOT, by the file's ending.

    `confusion` has the rows by true and predicted position in `names`. A class's curve has the
    share of all rows that are taken, and the share of that class which they hold.
    """
    ending, names = image_format(path), list(map(show, names))
    true, guess = np.array(list(confusion)).T
    counts = np.array(list(confusion.values()), float)
    by_size = (-np.bincount(true, counts, len(names))).argsort(kind="stable")

    # Past the limit, the smallest classes share a row and a column.
    shown = np.sort(by_size[: _MOST_CLASSES - (len(names) > _MOST_CLASSES)])
    place = np.full(len(names), len(shown))
    place[shown] = range(len(shown))
    matrix = np.zeros((place.max() + 1,) * 2)
    np.add.at(matrix, (place[true], place[guess]), counts)
    heads = [names[label] for label in shown]
    if others := len(names) - len(shown):
        heads.append(f"{others:,} others")

    chart = _Chart(font, title)
    chart.draw_matrix(heads, matrix, len(shown))
    rank = {names[label]: rank for rank, label in enumerate(by_size)}
    ranked = sorted(curves, key=lambda name: rank.get(show(name), 0))
    held = [name for name in ranked if curves[name][1][-1]]  # a class with no rows has no curve
    if held:
        colours = {name: class_colour(rank.get(show(name), 0)) for name in held[:_MOST_CURVES]}
        chart.draw_gains(curves, colours, len(held))
    source = chart.graph.source
    write_bytes(path, source.encode() if ending == "dot" else render(source, ending, "nop2"))


class _Chart:
    """The matrix lies left of x = 0, and the curves right of it. Both stand on y = 0."""

    def __init__(self, font: str | None, title: str) -> None:
        text = {"fontname": font_list(font)}
        heading = grid([f'<TD HEIGHT="48">{written(wrapped(show(title), 80), 17, bold=True)}</TD>'])
        self.graph = graphviz.Graph(
            "evaluation",
            graph_attr=text | {"layout": "nop2", "pad": "0.3", "labelloc": "t"},
            node_attr=text | {"shape": "plain"},
        )
        self.graph.attr(label=f"<{heading}>")

    def draw_matrix(self, heads: list[str], matrix: Array, n_named: int) -> None:
        size, left = _SIDE / len(heads), -_SIDE - _GAP
        shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300)
        for true, guess in product(range(len(heads)), repeat=2):
            hue = _WRONG if true != guess else _RIGHT if true < n_named else MUTED
            share, count = shares[true, guess], matrix[true, guess]
            points = int(min(20, size / 3, (size - 2) / len(show_count(count)) / _LETTER))
            cells = [written([show_count(count)], points, INK if count else LINE)]
            cells += [written([f"{share:.0%} of the row"], 11)] * (len(heads) <= 3)
            self._put(
                grid(f"<TD>{cell}</TD>" for cell in cells),
                left + (guess + 0.5) * size,
                _SIDE - (true + 0.5) * size,
                **{"shape": "box", "style": "filled", "color": _RULE, "margin": "0"},
                **{"fixedsize": "true", "width": f"{size / 72}", "height": f"{size / 72}"},
                fillcolor=blend(WHITE, hue, 0.6 * share**0.7),
            )
        across = heads
        if max(map(len, heads)) * 11 * _LETTER > size:  # too narrow for names, so give letters
            across = list(ascii_uppercase[: len(heads)])
            heads = [f"{head} ({letter})" for head, letter in zip(heads, across)]
        lines_each = int(size // 14)
        width = max(20, math.ceil(1.3 * max(map(len, heads)) / lines_each))
        labels = [wrapped(head, width) for head in heads]
        room = 11 * _LETTER * max(len(line) for lines in labels for line in lines) + 8
        for index, (lines, head) in enumerate(zip(labels, across)):
            cell = f'<TD WIDTH="{room:.0f}" ALIGN="RIGHT" BALIGN="RIGHT">{written(lines, 11)}</TD>'
            self._put(grid([cell]), left - room / 2 - 6, _SIDE - (index + 0.5) * size)
            self._write(head or " ", left + (index + 0.5) * size, -14, 11, INK)
        self._write("Confusion matrix", left + _SIDE / 2, _SIDE + 34, 14, INK, bold=True)
        self._write("each row is a true class", left + _SIDE / 2, _SIDE + 15)
        self._write("predicted class", left + _SIDE / 2, -36)

    def draw_gains(
        self, curves: Mapping[str, tuple[Array, Array]], colours: Mapping[str, str], n_curves: int
    ) -> None:
        for step in np.linspace(0, 1, 6):
            self._line([0, 1], [step, step], _RULE)
            self._line([step, step], [0, 1], _RULE)
            self._write(f"{step:.0%}", step * _SIDE, -14, 11)
            self._write(f"{step:.0%}", -22, step * _SIDE, 11)
        self._line([0, 1], [0, 1], MUTED, style="dashed")
        keys = []
        for name, colour in colours.items():
            taken, caught = curves[name]
            # The ends of each stretch that stays within one point of the page are all that shows.
            moves = np.flatnonzero(np.diff(np.floor((taken + caught) * _SIDE)))
            kept = np.unique([0, *moves, *(moves + 1), len(taken) - 1])
            self._line(taken[kept], caught[kept], colour, penwidth="2.5")
            keys.append((swatch(colour, 16, 4), wrapped(show(name))))
        keys.append((written(["- -"], 11, MUTED), ["chance"]))
        if n_curves > len(colours):
            keys.append(("", [f"{n_curves - len(colours):,} smaller classes are not drawn"]))
        room = 11 * _LETTER * max(len(line) for _, lines in keys for line in lines) + 8
        cell = f'<TD WIDTH="{room:.0f}" ALIGN="LEFT" BALIGN="LEFT">'
        legend = grid(
            f"<TD>{mark}</TD><TD></TD>{cell}{written(lines, 11)}</TD>" for mark, lines in keys
        )
        self._put(legend, _SIDE + room / 2 + 24, _SIDE / 2)
        self._write("Gains curve", _SIDE / 2, _SIDE + 34, 14, INK, bold=True)
        self._write("share of the class that is caught", _SIDE / 2, _SIDE + 15)
        self._write("share of all rows, taking the likeliest first", _SIDE / 2, -36)

    def _put(self, label: str, x: float, y: float, **look: str) -> str:
        name = str(len(self.graph.body))
        self.graph.node(name, label and f"<{label}>", pos=f"{x:.1f},{y:.1f}", **look)
        return name

    def _write(
        self, text: str, x: float, y: float, size: int = 12, colour: str = MUTED, bold: bool = False
    ) -> None:
        self._put(written([text], size, colour, bold), x, y)

    def _line(
        self, xs: Sequence[float] | Array, ys: Sequence[float] | Array, colour: str, **look: str
    ) -> None:
        # An edge is a chain of Bezier curves, which are straight if each corner is given thrice.
        corners = [f"{x * _SIDE:.1f},{y * _SIDE:.1f}" for x, y in zip(xs, ys)]
        for start in range(0, len(corners) - 1, _CORNERS_IN_AN_EDGE):
            stretch = corners[start : start + _CORNERS_IN_AN_EDGE + 1]
            spline = [corner for corner in stretch for _ in range(3)][1:-1]
            ends = (self._put("", xs[start] * _SIDE, ys[start] * _SIDE) for _ in range(2))
            self.graph.edge(*ends, pos=" ".join(spline), color=colour, **look)
