"""Draw the size curve, which shows how accuracy and AUC change with the number of leaves.

The accuracy panel is above the axis of sizes, and the AUC panel is below it.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from id3.export.charts.canvas import FONT_SIZE, GRID_COLOUR, Canvas, Numbers
from id3.export.drawing.colours import BLUE, MUTED_COLOUR, TEXT_COLOUR, VERMILION, WHITE, blend
from id3.export.render import Picture
from id3.support.arrays import Array
from id3.support.display import show_percent

# The layout, in points.
_WIDTH = 400
_SIDE_MARGIN = 12
_ACCURACY_BOTTOM = 30
_ACCURACY_HEIGHT = 170
_AUC_BOTTOM = -170
_AUC_HEIGHT = 110
_HEADING_GAP = 18
_TICK_LABEL_X = -20
_SIZE_LABEL_Y = 2
_SUGGESTED_LINE_BOTTOM = 12
_CAPTION_Y = -16
_SUGGESTED_CAPTION_X = 42
_BASELINE_CAPTION_X = _WIDTH - 84
_FOOTNOTE_Y = -195
_SIZE_LABEL_SPACING = 19  # The space for a label of two digits.
_SPACING_PER_DIGIT = 3
_POINT_WIDTH = 8
_SUGGESTED_POINT_WIDTH = 12
_RING_WIDTH = 19

_TITLE_LINE_LENGTH = 44
_TICK_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2)
_MAX_TICK_STEPS = 5  # The smallest step that covers the values in this many steps is used.
_ROUNDING_TOLERANCE = 1e-9  # This stops a value on a tick from adding another tick.
_ERROR_BAR_COLOUR = blend(BLUE, WHITE, 0.5)


class Size(NamedTuple):
    """The scores of a tree of one size, measured on rows that were held out.

    Attributes
    ----------
    leaves : int
        The largest number of leaves that the tree may have.
    accuracy : float
        The cross-validated share of rows that were classified correctly.
    auc : float or None
        The area under the ROC curve, or None if it could not be measured.
    error : float
        The standard error of the accuracy.
    meaning : str
        The rows that were held out, such as "on new rows" or "on later dates of 'day'".
    """

    leaves: int
    accuracy: float
    auc: float | None
    error: float
    meaning: str = "on new rows"


class _Panel(NamedTuple):
    """A horizontal band of the chart, together with the scale of its vertical axis."""

    ticks: Array  # The values that have grid lines, in increasing order.
    bottom: float
    height: float

    @classmethod
    def covering(cls, values: Numbers, bottom: float, height: float) -> "_Panel":
        """Return a chart panel whose vertical axis covers all the `values`, with ticks at round
        numbers. The values must be between 0 and 1. `bottom` and `height` place the panel on the
        chart, in points.
        """
        lowest = min(values)
        highest = max(values)
        step = next(step for step in _TICK_STEPS if highest - lowest <= _MAX_TICK_STEPS * step)
        last_tick = max(math.ceil(highest / step - _ROUNDING_TOLERANCE), 1)
        first_tick = min(math.floor(lowest / step + _ROUNDING_TOLERANCE), last_tick - 1)
        return cls(np.arange(first_tick, last_tick + 1) * step, bottom, height)

    def y_positions(self, values: Numbers) -> Array:
        """Convert accuracies or AUCs to vertical positions on the chart, in points."""
        value_range = [self.ticks[0], self.ticks[-1]]
        return np.interp(values, value_range, [self.bottom, self.bottom + self.height])

    def draw_grid(self, canvas: Canvas, heading: str, as_percentages: bool) -> None:
        """Draw the panel's horizontal grid lines, their labels and its heading."""
        for tick, y in zip(self.ticks, self.y_positions(self.ticks)):
            canvas.add_line([0, _WIDTH], [y, y], GRID_COLOUR)
            label = show_percent(tick, 0) if as_percentages else f"{tick:.2f}"
            canvas.add_text(label, _TICK_LABEL_X, y)
        canvas.add_heading(heading, _WIDTH / 2, self.bottom + self.height + _HEADING_GAP, FONT_SIZE)


def size_curve(
    sizes: Sequence[Size],
    guessing: float,
    suggested: int,
    in_use: int | None = None,
    title: str = "",
    font: str | None = None,
) -> Picture:
    """Return a Graphviz chart of accuracy and AUC against the number of leaves in the tree. `sizes`
    has a record of scores for each number of leaves, in increasing order. `guessing` is the
    accuracy of always predicting the most common class. `suggested` and `in_use` are numbers of
    leaves to highlight and to circle.

    In an SVG, the accuracy point for 8 leaves has the id size-8, and its AUC point has auc-8.
    """
    suggested_meaning = next(size.meaning for size in sizes if size.leaves == suggested)
    incomparable = {size.leaves for size in sizes if size.meaning != suggested_meaning}
    canvas = Canvas.with_title(title, font, _TITLE_LINE_LENGTH)
    x_of_size = _x_positions([size.leaves for size in sizes])
    _draw_size_axis(canvas, x_of_size, suggested)

    panel = _draw_accuracy_background(canvas, sizes, x_of_size, guessing)
    ys = panel.y_positions([size.accuracy for size in sizes])
    points = {size.leaves: (x_of_size[size.leaves], y) for size, y in zip(sizes, ys)}
    if in_use in points:
        x, y = points[in_use]
        canvas.add_shape("circle", _RING_WIDTH, x, y, color=TEXT_COLOUR, fillcolor="transparent")
    _draw_points(canvas, "size", points, suggested, incomparable)
    if incomparable:
        footnote = "Grey points were measured on different rows, so they are not comparable."
        canvas.add_text(footnote, _WIDTH / 2, _FOOTNOTE_Y)

    aucs = {
        size.leaves: size.auc for size in sizes if size.auc is not None and not math.isnan(size.auc)
    }
    if aucs:
        panel = _Panel.covering(list(aucs.values()), _AUC_BOTTOM, _AUC_HEIGHT)
        heading = "AUC: how well the tree ranks rows (0.5 is random)"
        panel.draw_grid(canvas, heading, as_percentages=False)
        ys = panel.y_positions(list(aucs.values()))
        points = {leaves: (x_of_size[leaves], y) for leaves, y in zip(aucs, ys)}
        _draw_points(canvas, "auc", points, suggested, incomparable)
    return canvas


def _x_positions(leaf_counts: Sequence[int]) -> dict[int, float]:
    """Return a dict from each number of leaves to its x coordinate on the chart, in points.
    `leaf_counts` must be in increasing order.

    If there is no room to label every number, the scale is logarithmic, to spread out small trees.
    """
    labels_that_fit = _WIDTH / _SIZE_LABEL_SPACING - 2
    is_logarithmic = leaf_counts[-1] - leaf_counts[0] > labels_that_fit
    scaled = np.log(leaf_counts) if is_logarithmic else np.array(leaf_counts)
    xs = np.interp(scaled, [scaled[0], scaled[-1]], [_SIDE_MARGIN, _WIDTH - _SIDE_MARGIN])
    return dict(zip(leaf_counts, xs))


def _draw_size_axis(canvas: Canvas, x_of_size: Mapping[int, float], suggested: int) -> None:
    """Label the chart's horizontal axis with numbers of leaves, skipping labels that would overlap.
    `x_of_size` maps each number of leaves to its x coordinate. The `suggested` number is marked
    with a dotted vertical line.
    """
    suggested_x = x_of_size[suggested]
    line_ys = [_SUGGESTED_LINE_BOTTOM, _ACCURACY_BOTTOM + _ACCURACY_HEIGHT]
    canvas.add_line([suggested_x, suggested_x], line_ys, VERMILION, style="dotted")
    canvas.add_text(str(suggested), suggested_x, _SIZE_LABEL_Y, colour=VERMILION, bold=True)

    previous_x = -math.inf
    for leaves, x in x_of_size.items():
        label = str(leaves)
        space_needed = _SIZE_LABEL_SPACING + _SPACING_PER_DIGIT * (len(label) - 2)
        if min(x - previous_x, abs(x - suggested_x)) >= space_needed:
            canvas.add_text(label, x, _SIZE_LABEL_Y)
            previous_x = x

    caption = f"{suggested} suggested"
    canvas.add_text(caption, _SUGGESTED_CAPTION_X, _CAPTION_Y, colour=VERMILION, bold=True)
    canvas.add_text("leaves", _WIDTH / 2, _CAPTION_Y, FONT_SIZE, TEXT_COLOUR)


def _draw_accuracy_background(
    canvas: Canvas, sizes: Sequence[Size], x_of_size: Mapping[int, float], baseline: float
) -> _Panel:
    """Draw the grid, error bars and baseline of the chart of accuracy against the number of leaves.
    `sizes` has the scores for each number of leaves, and `x_of_size` has its x coordinate.
    `baseline` is the accuracy of predicting the most common class. Return the _Panel that converts
    accuracies to y coordinates.
    """
    lower_ends = [max(size.accuracy - size.error, 0) for size in sizes]
    upper_ends = [min(size.accuracy + size.error, 1) for size in sizes]
    values = [baseline, *lower_ends, *upper_ends]
    panel = _Panel.covering(values, _ACCURACY_BOTTOM, _ACCURACY_HEIGHT)
    panel.draw_grid(canvas, "Accuracy on held-out rows, ± one standard error", as_percentages=True)

    baseline_ys = panel.y_positions([baseline, baseline])
    canvas.add_line([0, _WIDTH], baseline_ys, MUTED_COLOUR, style="dashed")
    caption = f"- - most common class: {show_percent(baseline, 1)}"
    canvas.add_text(caption, _BASELINE_CAPTION_X, _CAPTION_Y)

    for size, lower, upper in zip(sizes, lower_ends, upper_ends):
        x = x_of_size[size.leaves]
        canvas.add_line([x, x], panel.y_positions([lower, upper]), _ERROR_BAR_COLOUR, penwidth="2")
    return panel


def _draw_points(
    canvas: Canvas,
    id_prefix: str,
    points: Mapping[int, tuple[float, float]],
    suggested: int,
    incomparable: set[int],
) -> None:
    """Draw a line chart with a dot for each tree size. `points` maps a number of leaves to its (x,
    y). The `suggested` size has a larger dot. The sizes in `incomparable` were scored on different
    rows, so they are grey and are not on the line. Each dot has an SVG id such as "auc-8", where
    "auc" is the `id_prefix`.
    """
    joined = [point for leaves, point in points.items() if leaves not in incomparable]
    canvas.add_line([x for x, _ in joined], [y for _, y in joined], BLUE, penwidth="2")
    for leaves, (x, y) in points.items():
        colour = MUTED_COLOUR if leaves in incomparable else BLUE
        width = _POINT_WIDTH
        if leaves == suggested:
            colour = VERMILION
            width = _SUGGESTED_POINT_WIDTH
        svg_id = f"{id_prefix}-{leaves}"
        canvas.add_shape("circle", width, x, y, id=svg_id, color=WHITE, fillcolor=colour)
