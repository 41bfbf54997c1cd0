"""Draw a confusion matrix and a gains curve side by side.

The matrix is to the left of x = 0 and the curve is to the right. Both have their bottom at y = 0.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from string import ascii_uppercase

import numpy as np

from id3.export.charts.canvas import (
    CHARACTER_WIDTH,
    FONT_SIZE,
    GRID_COLOUR,
    SMALL_FONT_SIZE,
    Canvas,
    small_text_width,
)
from id3.export.drawing.colours import (
    GREEN,
    LINE_COLOUR,
    MUTED_COLOUR,
    TEXT_COLOUR,
    VERMILION,
    WHITE,
    blend,
    class_colour,
)
from id3.export.drawing.labels import (
    colour_swatch,
    html_table,
    stack_vertically,
    text_label,
    wrap_text,
)
from id3.support import progress
from id3.support.arrays import Array
from id3.support.display import show, show_count, show_percent
from id3.support.safe_write import PathLike

_MAX_MATRIX_ROWS = 10  # With more rows, the counts would be too small to read.
_MAX_ROWS_WITH_PERCENTAGES = 3  # Smaller cells have no room for a second line.
_MAX_CURVES = 8  # The palette has eight distinct colours.

# The layout, in points.
_PANEL_SIDE = 340
_PANEL_GAP = 100
_MATRIX_LEFT = -_PANEL_SIDE - _PANEL_GAP
_HEADING_Y = _PANEL_SIDE + 34
_SUBHEADING_Y = _PANEL_SIDE + 15
_TICK_LABEL_Y = -14
_TICK_LABEL_X = -22
_AXIS_LABEL_Y = -36
_LABEL_PADDING = 8
_ROW_NAME_GAP = 6
_LEGEND_GAP = 24
_LINE_HEIGHT = 14
_HEADING_FONT_SIZE = 14
_MAX_COUNT_FONT_SIZE = 20

_TITLE_LINE_LENGTH = 80
_MIN_ROW_NAME_LINE_LENGTH = 20
_WRAPPING_ALLOWANCE = 1.3  # Wrapped lines end between words, so they are rarely full.
_MAX_CELL_TINT = 0.6  # Dark text is still easy to read on this much colour.
_CELL_TINT_EXPONENT = 0.7  # An exponent below 1 makes small shares visible.

# The x and y values of a gains curve: the share of all rows, and the share of one class's rows.
GainsCurve = tuple[Array, Array]


@progress.shown("Drawing")
def draw_evaluation(
    path: PathLike,
    names: Sequence[str],
    confusion: Mapping[tuple[int, int], float],
    curves: Mapping[str, GainsCurve],
    title: str,
    font: str | None = None,
) -> None:
    """Save a chart of a confusion matrix and cumulative gains curves as an SVG, PNG, PDF or DOT
    file. `confusion` maps (true class, predicted class), as indices in the class `names`, to a
    number of rows. `curves` maps each class name to the x and y arrays of its curve.

    A gains curve shows the share of a class that is found against the share of all rows selected.
    """
    names = list(map(show, names))
    true_classes = [true_class for true_class, _ in confusion]
    class_rows = np.bincount(true_classes, list(confusion.values()), len(names))
    largest_first = (-class_rows).argsort(kind="stable")

    # If there are too many classes, the smallest share the last row and the last column.
    n_named = len(names) if len(names) <= _MAX_MATRIX_ROWS else _MAX_MATRIX_ROWS - 1
    named_classes = sorted(largest_first[:n_named].tolist())
    row_names = [names[label] for label in named_classes]
    if n_named < len(names):
        row_names.append(f"{len(names) - n_named:,} others")
    row_of_class = {label: row for row, label in enumerate(named_classes)}
    matrix = np.zeros((len(row_names), len(row_names)))
    for (true_class, predicted_class), count in confusion.items():
        row = row_of_class.get(true_class, n_named)
        column = row_of_class.get(predicted_class, n_named)
        matrix[row, column] += count

    canvas = Canvas.with_title(title, font, _TITLE_LINE_LENGTH)
    _draw_matrix_cells(canvas, matrix, n_named)
    _draw_matrix_labels(canvas, row_names)
    class_ranks = {names[label]: rank for rank, label in enumerate(largest_first)}
    _draw_gains_panel(canvas, curves, class_ranks)
    canvas.write(path)


def _draw_matrix_cells(canvas: Canvas, matrix: Array, n_named_classes: int) -> None:
    """Draw each count of a confusion matrix in a square, green if correct and red if wrong. If the
    matrix has more than `n_named_classes` rows, its last row and column combine the remaining
    classes. Their diagonal square is grey, because its predictions may be correct or wrong.

    `matrix` has the shape (true classes, predicted classes).
    """
    side = _PANEL_SIDE / len(matrix)
    row_totals = matrix.sum(axis=1)
    for row, column in product(range(len(matrix)), repeat=2):
        count = matrix[row, column]
        share_of_row = count / row_totals[row] if count else 0
        count_text = show_count(count)
        size_that_fits = (side - 2) / len(count_text) / CHARACTER_WIDTH
        font_size = int(min(_MAX_COUNT_FONT_SIZE, side / 3, size_that_fits))
        contents = [text_label([count_text], font_size, TEXT_COLOUR if count else LINE_COLOUR)]
        if len(matrix) <= _MAX_ROWS_WITH_PERCENTAGES:
            percentage = f"{show_percent(share_of_row)} of the row"
            contents.append(text_label([percentage], SMALL_FONT_SIZE))

        colour = VERMILION
        if row == column:
            colour = GREEN if row < n_named_classes else MUTED_COLOUR
        fill_colour = blend(WHITE, colour, _MAX_CELL_TINT * share_of_row**_CELL_TINT_EXPONENT)
        x = _MATRIX_LEFT + (column + 0.5) * side
        y = _PANEL_SIDE - (row + 0.5) * side
        html = stack_vertically(contents)
        canvas.add_shape("box", side, x, y, html, color=GRID_COLOUR, fillcolor=fill_colour)


def _draw_matrix_labels(canvas: Canvas, class_names: list[str]) -> None:
    """Draw the confusion matrix's headings, and the class names beside and below it.

    If the names are wider than the columns, the columns are labelled with letters instead.
    """
    side = _PANEL_SIDE / len(class_names)
    row_names = column_names = class_names
    if small_text_width(class_names) > side:
        column_names = list(ascii_uppercase[: len(class_names)])
        row_names = [f"{name} ({letter})" for name, letter in zip(class_names, column_names)]

    lines_per_row = int(side // _LINE_HEIGHT)
    needed_length = math.ceil(_WRAPPING_ALLOWANCE * max(map(len, row_names)) / lines_per_row)
    line_length = max(_MIN_ROW_NAME_LINE_LENGTH, needed_length)
    wrapped_names = [wrap_text(name, line_length) for name in row_names]
    width = max(map(small_text_width, wrapped_names)) + _LABEL_PADDING
    row_name_x = _MATRIX_LEFT - width / 2 - _ROW_NAME_GAP
    for index, (lines, column_name) in enumerate(zip(wrapped_names, column_names)):
        offset = (index + 0.5) * side
        row_name = text_label(lines, SMALL_FONT_SIZE)
        cell = f'<TD WIDTH="{width:.0f}" ALIGN="RIGHT" BALIGN="RIGHT">{row_name}</TD>'
        canvas.add_html(html_table([cell]), row_name_x, _PANEL_SIDE - offset)
        x = _MATRIX_LEFT + offset
        canvas.add_text(column_name or " ", x, _TICK_LABEL_Y, colour=TEXT_COLOUR)

    _draw_panel_titles(
        canvas,
        left=_MATRIX_LEFT,
        heading="Confusion matrix",
        subheading="Each row is an actual class.",
        axis_label="Predicted class",
    )


def _draw_gains_panel(
    canvas: Canvas, curves: Mapping[str, GainsCurve], class_ranks: Mapping[str, int]
) -> None:
    """Draw the cumulative gains chart, with curves for up to eight of the most common classes.
    `curves` maps each class name to the x and y arrays of its curve. `class_ranks` maps it to its
    rank by frequency, which chooses its colour.
    """
    # The curve of a class with no rows ends at zero, and is not drawn.
    names = [name for name, (_, share_found) in curves.items() if share_found[-1]]
    if not names:
        return
    ranks = {name: class_ranks.get(show(name), 0) for name in names}
    names.sort(key=ranks.__getitem__)
    colours = {name: class_colour(ranks[name]) for name in names[:_MAX_CURVES]}

    _draw_gains_grid(canvas)
    for name, colour in colours.items():
        _draw_gains_curve(canvas, curves[name], colour)
    _draw_gains_legend(canvas, colours, n_omitted=len(names) - len(colours))
    _draw_panel_titles(
        canvas,
        left=0,
        heading="Gains curve",
        subheading="Share of the class that is found in the selected rows",
        axis_label="Share of all rows selected, highest probability first",
    )


def _draw_gains_grid(canvas: Canvas) -> None:
    """Draw the background of the cumulative gains chart: labelled grid lines at every 20%, and a
    dashed diagonal. The diagonal is the curve that selecting rows at random would give.
    """
    for share in np.linspace(0, 1, 6):
        position = share * _PANEL_SIDE
        canvas.add_line([0, _PANEL_SIDE], [position, position], GRID_COLOUR)
        canvas.add_line([position, position], [0, _PANEL_SIDE], GRID_COLOUR)
        canvas.add_text(show_percent(share), position, _TICK_LABEL_Y)
        canvas.add_text(show_percent(share), _TICK_LABEL_X, position)
    canvas.add_line([0, _PANEL_SIDE], [0, _PANEL_SIDE], MUTED_COLOUR, style="dashed")


def _draw_gains_curve(canvas: Canvas, curve: GainsCurve, colour: str) -> None:
    """Draw one class's cumulative gains curve, leaving out points that are too close together to
    see. `curve` is two arrays, x and y, with values from 0 to 1.
    """
    xs, ys = np.multiply(curve, _PANEL_SIDE)
    # Both coordinates only increase, so their sum measures the distance along the curve.
    before_a_step = np.flatnonzero(np.diff(np.floor(xs + ys)))
    kept_points = np.unique([0, *before_a_step, *(before_a_step + 1), len(xs) - 1])
    canvas.add_line(xs[kept_points], ys[kept_points], colour, penwidth="2.5")


def _draw_gains_legend(canvas: Canvas, colours: Mapping[str, str], n_omitted: int) -> None:
    """Draw the legend of the cumulative gains chart. `colours` maps each class name to the colour
    of its curve. If `n_omitted` is not 0, a last line says that so many classes are not drawn.
    """
    entries = [
        (colour_swatch(colour, width=16, height=4), wrap_text(show(name)))
        for name, colour in colours.items()
    ]
    entries.append((text_label(["- -"], SMALL_FONT_SIZE, MUTED_COLOUR), ["random order"]))
    if n_omitted:
        entries.append(("", [f"Smaller classes not drawn: {n_omitted:,}"]))
    width = max(small_text_width(lines) for _, lines in entries) + _LABEL_PADDING
    text_cell = f'<TD WIDTH="{width:.0f}" ALIGN="LEFT" BALIGN="LEFT">'
    legend = html_table(
        f"<TD>{symbol}</TD><TD></TD>{text_cell}{text_label(lines, SMALL_FONT_SIZE)}</TD>"
        for symbol, lines in entries
    )
    canvas.add_html(legend, _PANEL_SIDE + width / 2 + _LEGEND_GAP, _PANEL_SIDE / 2)


def _draw_panel_titles(
    canvas: Canvas, left: float, heading: str, subheading: str, axis_label: str
) -> None:
    """Draw two headings above the square panel whose left edge is `left`, and a label below it."""
    centre = left + _PANEL_SIDE / 2
    canvas.add_heading(heading, centre, _HEADING_Y, _HEADING_FONT_SIZE)
    canvas.add_text(subheading, centre, _SUBHEADING_Y, FONT_SIZE)
    canvas.add_text(axis_label, centre, _AXIS_LABEL_Y, FONT_SIZE)
