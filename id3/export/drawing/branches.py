"""The text and the line of each branch in a picture of a tree."""

from id3.export.collapsing import Box, count_branch_values
from id3.export.drawing.colours import LINE_COLOUR, PATH_COLOUR
from id3.export.drawing.labels import (
    LINE_LENGTH,
    join_into_lines,
    quote_in_list,
    text_label,
    wrap_text,
)
from id3.export.drawing.tree_view import TreeView
from id3.model.condition import NoneOf, OneOf, condition_into
from id3.model.model import Model
from id3.support.display import MISSING, show

_MAX_LISTED_VALUES = 6  # A longer list of values would be taller than the box below it.

# These sizes are in points, and were chosen by eye.
_FONT_SIZE = 13
_PLAIN_FONT_SIZE = 14
_MIN_LINE_WIDTH = 1
_MIN_HIGHLIGHTED_LINE_WIDTH = 2.5
_EXTRA_LINE_WIDTH_FOR_ALL_ROWS = 4


def edge_attributes(view: TreeView, box: Box) -> dict[str, str]:
    """Return a dict with the Graphviz "color" and "penwidth" of the edge that leads to a box of the
    tree picture. The more training rows follow the edge, the wider it is. It is darker and wider if
    it is on the path that `view` highlights.
    """
    is_highlighted = view.is_on_path(box)
    width = _MIN_HIGHLIGHTED_LINE_WIDTH if is_highlighted else _MIN_LINE_WIDTH
    width += _EXTRA_LINE_WIDTH_FOR_ALL_ROWS * view.share_of_all_rows(box)
    return {"color": PATH_COLOUR if is_highlighted else LINE_COLOUR, "penwidth": f"{width:.1f}"}


def branch_label(view: TreeView, box: Box, parent: Box) -> str:
    """Return Graphviz HTML for the condition on the branch from `parent` to `box`, two boxes of the
    tree picture. The condition is a list of categories or a range such as "≤ 70". `view` holds the
    model and the drawing options.
    """
    items = _branch_items(view.model, box, parent)
    is_highlighted = view.is_on_path(box)
    if view.plain:
        lines = join_into_lines(items, ", ", LINE_LENGTH)
        return text_label(lines, _PLAIN_FONT_SIZE, bold=is_highlighted)
    lines = [line for item in items for line in wrap_text(item)]
    return text_label(lines, _FONT_SIZE, bold=is_highlighted)


def _branch_items(model: Model, box: Box, parent: Box) -> list[str]:
    """Return a list of texts that label the branch from `parent` to `box`, two boxes of the tree
    picture. Examples are ["Rain", "Sunny"] and ["≤ 70"].

    A long list of values is shortened, but it always says if it includes missing values.
    """
    if box.hides_several_branches:
        return [f"{count_branch_values(model, box):,} more values"]
    values, other_conditions = _values_and_other_conditions(model, box)
    if len(values) <= _MAX_LISTED_VALUES:
        return values + other_conditions
    siblings = [sibling for sibling in parent.children if sibling is not box]
    if all(_names_every_value(model, sibling) for sibling in siblings):
        return [f"all {len(values):,} others", *other_conditions]
    shown = values[: _MAX_LISTED_VALUES - 1]
    return [*shown, *other_conditions, f"and {len(values) - len(shown):,} more"]


def _names_every_value(model: Model, box: Box) -> bool:
    """Return whether the label of the branch to a box of the tree picture names every category that
    takes the branch. It does not if the list is shortened, as in "and 5 more", or if the branch is
    for "all others".
    """
    if box.hides_several_branches:
        return False
    if any(isinstance(condition_into(model, node), NoneOf) for node in box.nodes):
        return False
    values, _ = _values_and_other_conditions(model, box)
    return len(values) <= _MAX_LISTED_VALUES


def _values_and_other_conditions(model: Model, box: Box) -> tuple[list[str], list[str]]:
    """Return two lists of texts that describe the branch to a box of the tree picture. The first
    has the categories that take the branch, such as "Rain". The second has any other conditions:
    numeric ranges, "(missing)" and "all others".
    """
    values: list[str] = []
    other_conditions: list[str] = []
    for node in box.nodes:
        condition = condition_into(model, node)
        if not isinstance(condition, OneOf):
            other_conditions.append(condition.label().replace("<=", "≤").replace(">=", "≥"))
            continue
        values += [quote_in_list(show(value)) for value in condition.values if value is not None]
        if None in condition.values:
            other_conditions.append(MISSING)
    return values, other_conditions
