"""The legend above a picture of a tree: the colours of the classes, and explanatory captions."""

from id3.core.tree import LEAF
from id3.data.cells.values import Value
from id3.export.drawing.colours import MUTED_COLOUR
from id3.export.drawing.labels import NO_PADDING, colour_swatch, html_table, text_label, wrap_text
from id3.export.drawing.tree_view import TreeView
from id3.support.display import show
from id3.support.errors import plural

# These limits and sizes were chosen by eye. Sizes are in points.
_MAX_LISTED_CLASSES = 30
_CLASSES_PER_ROW = 6
_NAME_LINE_LENGTH = 40
_CAPTION_LINE_LENGTH = 100
_NAME_FONT_SIZE = 14
_CAPTION_FONT_SIZE = 12
_SWATCH_SIZE = 11
# Graphviz shares a long caption's width among the cells above it. These empty cells on each side
# take most of that width, so that the classes stay close together.
_SPACER_CELLS = "<TD></TD>" * 12


def legend_label(view: TreeView) -> str:
    """Return the Graphviz HTML label for the legend above the tree picture. It shows each class's
    colour, followed by sentences that explain the picture. `view` holds the model and the drawing
    options.
    """
    captions = _captions(view)
    spacer = _SPACER_CELLS if captions else ""
    items = [html_table([f"{spacer}<TD>{_class_colour_table(view)}</TD>{spacer}"], NO_PADDING)]
    for caption in captions:
        lines = wrap_text(caption, _CAPTION_LINE_LENGTH)
        items.append(text_label(lines, _CAPTION_FONT_SIZE, MUTED_COLOUR))
    items.append("")  # An empty row separates the legend from the tree.
    return "<" + html_table(f'<TD HEIGHT="4">{item}</TD>' for item in items) + ">"


def _class_colour_table(view: TreeView) -> str:
    """Return a Graphviz HTML table for the picture's legend: the target column's name, then each
    class with its colour. `view` holds the model and the colours. At most 30 classes are listed.
    """
    classes = list(view.root.counts(view.model))[:_MAX_LISTED_CLASSES]
    entries = [_class_entry(view, label) for label in classes]
    title_lines = wrap_text(show(view.model.schema.target), _NAME_LINE_LENGTH)
    title = text_label(title_lines, _NAME_FONT_SIZE, bold=True)
    rows = []
    for start in range(0, len(entries), _CLASSES_PER_ROW):
        first_cell = f"<TD>{title if start == 0 else ''}</TD>"
        rows.append(first_cell + "".join(entries[start : start + _CLASSES_PER_ROW]))
    return html_table(rows)


def _class_entry(view: TreeView, label: Value) -> str:
    """Return the HTML table cells for one class in the legend: a coloured square and its name."""
    swatch = colour_swatch(view.class_colours[label], _SWATCH_SIZE, _SWATCH_SIZE)
    name = text_label(wrap_text(view.class_names[label], _NAME_LINE_LENGTH), _NAME_FONT_SIZE)
    return (
        f'<TD WIDTH="8"></TD><TD>{swatch}</TD><TD></TD><TD ALIGN="LEFT" BALIGN="LEFT">{name}</TD>'
    )


def _captions(view: TreeView) -> list[str]:
    """Return a list of sentences to print under the tree picture's legend, such as "Dashed boxes
    hide 40 of the 52 leaves." `view` holds the model and the drawing options. The list may be
    empty.
    """
    model = view.model
    captions = []

    unlisted_classes = len(view.root.counts(model)) - _MAX_LISTED_CLASSES
    if unlisted_classes > 0:
        captions.append(f"The legend leaves out {plural(unlisted_classes, 'class', 'classes')}.")

    n_leaves = model.tree.n_leaves
    hidden_leaves = n_leaves - sum(len(box.nodes) for box in view.leaf_boxes)
    if hidden_leaves:
        captions.append(f"Dashed boxes hide {hidden_leaves:,} of the {n_leaves:,} leaves.")

    positive = view.class_text(view.positive_class)
    if view.is_shaded_by_rate:
        captions.append(f"A darker leaf has a higher expected rate of {positive}.")
    if any(map(view.shows_expected_rate, view.leaf_boxes)):
        captions.append(
            "“Expect” is the estimated rate in new rows. Other figures describe the training rows."
        )
    if view.threshold is not None:
        percentage = f"{100 * view.threshold:g}%"
        captions.append(f"A leaf predicts {positive} if its probability is at least {percentage}.")
    if model.class_weight is not None:
        captions.append(
            "Class weights were used to choose each leaf's class. The figures are not weighted."
        )
    if view.path:
        captions.append(_example_caption(view))
    return captions


def _example_caption(view: TreeView) -> str:
    """Return a caption such as "The example is classified as Yes." for the example whose path is
    highlighted in `view`. If the path ends before a leaf, a second sentence names the column that
    has no branch for the example's value.
    """
    model = view.model
    last_node = view.path[-1]
    caption = f"The example is classified as {view.class_text(model.class_at(last_node))}"
    if model.tree.feature[last_node] != LEAF:
        column_name = show(model.column_at(last_node).name)
        return f"{caption}. It stops at {column_name}, which has no branch for its value."
    return f"{caption}."
