"""The text and colours of the boxes in a picture of a tree."""

import math

import numpy as np

from id3.data.cells.values import Value
from id3.data.schema import Column
from id3.export.collapsing import Box
from id3.export.drawing.branches import branch_label
from id3.export.drawing.colours import (
    LINE_COLOUR,
    MUTED_COLOUR,
    PATH_COLOUR,
    TEXT_COLOUR,
    WHITE,
    blend,
)
from id3.export.drawing.labels import (
    NO_PADDING,
    bordered_box,
    html_table,
    join_into_lines,
    stack_vertically,
    text_label,
    wrap_text,
)
from id3.export.drawing.tree_view import TreeView
from id3.support.display import show, show_counts, show_decimal, show_percent
from id3.support.errors import plural

# The sizes, limits and shades in this module were all chosen by eye. Sizes are in points.
_TITLE_FONT_SIZE = 14
_EXPECTED_RATE_FONT_SIZE = 13
_PERCENTAGE_FONT_SIZE = 12
_DETAIL_FONT_SIZE = 10.5
_BAR_WIDTH = 96
_BAR_HEIGHT = 6
_HIGHLIGHTED_BORDER_WIDTH = 3

_MAX_LISTED_CLASSES = 4
_MAX_LISTED_SEGMENTS = 20
_COUNTS_LINE_LENGTH = 32
_PERCENTAGES_LINE_LENGTH = 28

_COLLAPSED_FILL_COLOUR = "#F4F5F7"
_FORCED_NODE_COLOUR = "#6F2DA8"
# A tint is the share of a class's colour in a leaf's background. The rest is white.
_TINT_AT_HIGHEST_RATE = 0.65
_MIN_TINT = 0.03
_EXTRA_TINT_OF_PURE_LEAF = 0.22


def node_label(view: TreeView, box: Box, parent: Box | None) -> str:
    """Return the Graphviz HTML label that draws one box of the tree picture, with its branch's
    condition above it. `view` holds the model and the drawing options. `parent` is the box above,
    or None for the root, which has no branch.

    The branch's text is part of the node, because Graphviz may put an edge label far from its edge.
    """
    items = [_box_html(view, box)]
    if parent is not None:
        items.insert(0, branch_label(view, box, parent))
    return f"<{stack_vertically(items)}>"


def _box_html(view: TreeView, box: Box) -> str:
    """Return Graphviz HTML for one box of the tree picture, with its contents, background and
    border. `view` holds the model and the drawing options.
    """
    if box.is_leaf:
        contents = _leaf_contents(view, box)
        fill_colour = _leaf_fill_colour(view, box)
        border_colour = view.class_colours[view.model.class_at(box.node)]
    else:
        contents = _test_contents(view, box)
        fill_colour = _COLLAPSED_FILL_COLOUR if box.is_collapsed else WHITE
        border_colour = LINE_COLOUR
    if any(node in view.forced_nodes for node in box.nodes):
        contents.append(text_label(["by hand"], _DETAIL_FONT_SIZE, _FORCED_NODE_COLOUR, bold=True))
    if view.is_on_path(box):
        return bordered_box(contents, fill_colour, PATH_COLOUR, _HIGHLIGHTED_BORDER_WIDTH)
    return bordered_box(contents, fill_colour, border_colour, is_dashed=box.is_collapsed)


def _test_contents(view: TreeView, box: Box) -> list[str]:
    """Return a list of HTML fragments to stack inside the box that draws a decision node or a
    hidden subtree. They show the tested column, a bar of class shares, and the class counts. If the
    drawing option `view.plain` is set, percentages replace the counts and the order is reversed.
    """
    heading = _test_heading(view, box)
    bar = _class_bar(view, box)
    if not view.plain:
        counts = text_label(_class_count_lines(view, box), _DETAIL_FONT_SIZE, MUTED_COLOUR)
        return [*heading, bar, counts]
    share_of_rows = f"{show_percent(view.share_of_all_rows(box))} of rows"
    percentages = [_training_rate_text(view, box), share_of_rows]
    lines = join_into_lines(percentages, " · ", _PERCENTAGES_LINE_LENGTH)
    # The column's name comes last, so that the rate does not seem to be the column's rate.
    return [text_label(lines, _PERCENTAGE_FONT_SIZE), bar, *heading]


def _test_heading(view: TreeView, box: Box) -> list[str]:
    """Return a list of HTML fragments for the heading of a box that draws a decision node. The
    first has the tested column's name. The second has the impurity and gain, unless the option
    `view.plain` omits them. In a box that replaces a hidden subtree, the second has the number of
    hidden leaves.
    """
    model = view.model
    title = "…" if box.hides_several_branches else _name_with_unit(model.column_at(box.node))
    heading = [text_label(wrap_text(title), _TITLE_FONT_SIZE, bold=True)]
    if box.is_collapsed:
        heading.append(text_label([box.collapsed_text], _DETAIL_FONT_SIZE, MUTED_COLOUR))
    elif not view.plain:
        impurity = show_decimal(model.impurity[box.node], view.digits)
        gain = show_decimal(model.gain[box.node], view.digits)
        scores = f"{model.impurity_name} {impurity} · gain {gain}"
        heading.append(text_label([scores], _DETAIL_FONT_SIZE, MUTED_COLOUR))
    return heading


def _leaf_contents(view: TreeView, box: Box) -> list[str]:
    """Return a list of HTML fragments to stack inside the box that draws a leaf. They show the
    predicted class, a bar of class shares, and then the counts or percentages that the drawing
    options in `view` ask for.
    """
    model = view.model
    is_shaded = view.is_shaded_by_rate
    detail_colour = TEXT_COLOUR if is_shaded else MUTED_COLOUR  # Grey is unclear on a dark shade.

    class_name = view.class_text(model.class_at(box.node))
    contents = [text_label(wrap_text(class_name), _TITLE_FONT_SIZE, bold=not is_shaded)]
    contents.append(_class_bar(view, box))
    if view.plain or is_shaded:
        contents.append(text_label(wrap_text(_training_rate_text(view, box)), _TITLE_FONT_SIZE))
    if view.shows_expected_rate(box):
        expected = f"expect {show_percent(view.expected_rate(box))}"
        contents.append(text_label([expected], _EXPECTED_RATE_FONT_SIZE, bold=is_shaded))
    if view.plain:
        rows = plural(model.tree.counts.rows[box.nodes].sum(), "row")
        share = show_percent(view.share_of_all_rows(box))
        contents.append(text_label([f"{rows} ({share})"], _PERCENTAGE_FONT_SIZE, detail_colour))
    else:
        contents.append(text_label(_class_count_lines(view, box), _DETAIL_FONT_SIZE, detail_colour))
    if view.shows_segments:
        segments = _segment_numbers_text(model.tree.segment[box.nodes].tolist())
        contents.append(text_label(wrap_text(segments), _DETAIL_FONT_SIZE, detail_colour))
    return contents


def _leaf_fill_colour(view: TreeView, leaf: Box) -> str:
    """Return a leaf's background colour in the tree picture, as "#RRGGBB". Normally it is the
    predicted class's colour, darker for a purer leaf. If `view.is_shaded_by_rate`, it is the
    positive class's colour, darker where that class is more likely.
    """
    if view.is_shaded_by_rate:
        relative_rate = view.expected_rate(leaf) / (view.highest_expected_rate or 1)
        # The square root makes the differences between low rates visible.
        tint = _TINT_AT_HIGHEST_RATE * math.sqrt(relative_rate)
        return blend(WHITE, view.class_colours[view.positive_class], tint)
    label = view.model.class_at(leaf.node)
    purity = view.training_rate(leaf, label)
    tint = _MIN_TINT + _EXTRA_TINT_OF_PURE_LEAF * purity**2
    return blend(WHITE, view.class_colours[label], tint)


def _class_bar(view: TreeView, box: Box) -> str:
    """Return Graphviz HTML for a stacked bar that shows each class's share of the training rows in
    one box of the tree picture. `view` holds the model and the classes' colours.
    """
    counts = box.counts(view.model)
    cumulative_rows = np.cumsum([0, *counts.values()])
    # Rounding the boundaries, and not the widths, keeps the total width exact.
    boundaries = np.round(_BAR_WIDTH * cumulative_rows / cumulative_rows[-1])
    height = f'HEIGHT="{_BAR_HEIGHT}"'
    cells = "".join(
        f'<TD BGCOLOR="{view.class_colours[label]}" WIDTH="{width:.0f}" {height}></TD>'
        for label, width in zip(counts, np.diff(boundaries))
        if width
    )
    return html_table([cells], f'{NO_PADDING} FIXEDSIZE="TRUE" WIDTH="{_BAR_WIDTH}" {height}')


def _class_count_lines(view: TreeView, box: Box) -> list[str]:
    """Return the class counts of one box of the tree picture as a list of text lines, such as ["9
    Yes · 5 No"]. `view` holds the model and the class names.
    """
    counts = box.counts(view.model)
    by_name: dict[Value, float] = {view.class_names[label]: rows for label, rows in counts.items()}
    items = show_counts(by_name, _MAX_LISTED_CLASSES, "\n").split("\n")
    return join_into_lines(items, " · ", _COUNTS_LINE_LENGTH)


def _training_rate_text(view: TreeView, box: Box) -> str:
    """Return text such as "40% yes", which gives one class's share of the training rows in a box of
    the tree picture. `view.class_for_rate(box)` chooses the class.
    """
    label = view.class_for_rate(box)
    return f"{show_percent(view.training_rate(box, label))} {view.class_text(label)}"


def _name_with_unit(column: Column) -> str:
    """Return a column's name followed by its unit in brackets, unless the name has it already."""
    unit = column.notation.unit
    if not unit or unit in column.name:
        return show(column.name)
    return show(f"{column.name} ({unit})")


def _segment_numbers_text(numbers: list[int]) -> str:
    """Return a caption that lists leaves by their numbers, such as "segment 2" or "segments 1, 3".
    Users see each leaf as a numbered segment. Numbers after the first 20 are only counted, as in
    "and 5 more".
    """
    if len(numbers) == 1:
        return f"segment {numbers[0]}"
    listed = ", ".join(map(str, numbers[:_MAX_LISTED_SEGMENTS]))
    if len(numbers) > _MAX_LISTED_SEGMENTS:
        listed += f" and {len(numbers) - _MAX_LISTED_SEGMENTS:,} more"
    return f"segments {listed}"
