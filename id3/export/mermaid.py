"""Write a tree as a Mermaid flowchart, which GitHub and many Markdown editors can draw."""

import re

from id3.data.cells.values import Value
from id3.export.class_names import ClassNames, with_class_names
from id3.export.collapsing import Box, collapse_tree, count_branch_values
from id3.export.drawing.labels import is_right_to_left
from id3.model.condition import condition_into
from id3.model.model import Fitted, Model, model_of
from id3.support import progress
from id3.support.display import abbreviate, show, show_counts

_DEFAULT_MAX_LEAVES = 150  # A flowchart of this size is usually within Mermaid's limits.
_MAX_LISTED_VALUES = 8  # This keeps the label of an edge short.
_SHRINK_FACTOR = 0.8  # A flowchart that is too large is tried again with this share of its leaves.
# By default, Mermaid refuses a flowchart that exceeds either of these limits.
_MAX_EDGES = 500
_MAX_CHARACTERS = 50_000

# Mermaid reads a label as HTML and Markdown, so these characters are written as numeric codes.
_SPECIAL_CHARACTER = re.compile(
    r"[^\w ,.=×…]|_"  # Punctuation.
    r"|(?<=\d)\.(?= |$)"  # The full stop of a numbered list.
    r"|(?<=www)\."  # The full stop that would start a link.
    r"|^ "  # An indent.
    r"|(?<=direction) ",  # Mermaid finds the statement "direction TB" even inside quotes.
    re.IGNORECASE,
)
# Mermaid looks for formulas ($$), icons (:fa-), line breaks (\n) and its own placeholders after it
# has decoded the numeric codes. An invisible character in the middle of each marker prevents that.
_MIDDLE_OF_MARKER = re.compile(r"(?<=\$)(?=\$)|(?<=:)(?=fa-)|(?<=\\)(?=n)|(?<=[ﬂ¶])(?=[°ß])")
_WORD_JOINER = "\u2060"


@progress.shown("Writing Mermaid")
def export_mermaid(
    model: Fitted,
    max_depth: int | None = None,
    max_leaves: int | None = _DEFAULT_MAX_LEAVES,
    *,
    class_names: ClassNames = None,
) -> str:
    """Return the tree as the source text of a Mermaid flowchart.

    A large tree is collapsed until it is small enough for Mermaid to draw.

    Parameters
    ----------
    model : ID3Classifier
        The fitted tree.
    max_depth : int, optional
        Collapse the nodes that are deeper than this.
    max_leaves : int or None, default 150
        Collapse the tree until it has at most this many boxes at the bottom. None gives the whole
        flowchart, even if it is too large for Mermaid.
    class_names : dict or list, optional
        The names to show for the classes, such as ``{0: "died", 1: "survived"}``.

    Returns
    -------
    str
        The flowchart, which can be pasted into a ``mermaid`` code block in Markdown.

    See Also
    --------
    draw : Save a picture of the tree in a file.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> model = id3.ID3Classifier(max_depth=1).fit(X, y)
    >>> print(id3.export_mermaid(model), end="")
    flowchart TD
        n0["Outlook<br/>9 Yes, 5 No"]
        n1(["Yes<br/>4 Yes"])
        n0 -->|"Overcast"| n1
        n2(["Yes<br/>3 Yes, 2 No"])
        n0 -->|"Rain"| n2
        n3(["No<br/>2 Yes, 3 No"])
        n0 -->|"Sunny"| n3
    """
    model = with_class_names(model_of(model), class_names)
    while True:
        root = collapse_tree(model, max_depth, max_leaves)
        flowchart = _flowchart(model, root)
        if max_leaves is None or _is_within_mermaid_limits(flowchart):
            return flowchart
        bottom_boxes = sum(not box.children for box, _, _ in root.walk())
        max_leaves = max(int(bottom_boxes * _SHRINK_FACTOR), 2)
        if bottom_boxes <= 2:  # Only the root alone is smaller than this.
            max_depth = 0


def _is_within_mermaid_limits(flowchart: str) -> bool:
    """Return whether a flowchart has few enough characters and edges for Mermaid to draw it."""
    n_characters = len(flowchart.encode("utf-16-le")) // 2  # JavaScript counts UTF-16 units.
    return n_characters <= _MAX_CHARACTERS and flowchart.count("-->") <= _MAX_EDGES


def _flowchart(model: Model, root: Box) -> str:
    """Return the source text of a Mermaid flowchart of the tree. `root` is the result of
    `collapse_tree`, which says which nodes to show.
    """
    lines = ["flowchart TD"]
    for box, parent, _ in root.walk():
        lines.append(f"    n{box.node}{_node_shape(model, box)}")
        if parent is not None:
            lines.append(f'    n{parent.node} -->|"{_edge_text(model, box)}"| n{box.node}')
    return "\n".join(lines) + "\n"


def _node_shape(model: Model, box: Box) -> str:
    """Return the Mermaid source for the shape and text of one flowchart box, such as
    `["Outlook<br/>9 Yes, 5 No"]`. The kind of brackets sets the shape, which differs for a decision
    node, a leaf and a hidden subtree.
    """
    counts = _class_counts_text(model, box)
    if box.is_collapsed:
        return f'[["{box.collapsed_text}<br/>{counts}"]]'
    if box.is_leaf:
        return f'(["{_escaped_name(model.class_at(box.node))}<br/>{counts}"])'
    return f'["{_escaped_name(model.column_at(box.node).name)}<br/>{counts}"]'


def _edge_text(model: Model, box: Box) -> str:
    """Return the label of the edge that leads to a flowchart box, escaped for Mermaid. It gives the
    categories or the numeric range that take that branch.
    """
    if box.hides_several_branches:
        return f"{count_branch_values(model, box):,} more values"
    return _escape_mermaid(condition_into(model, box.node).label(_MAX_LISTED_VALUES))


def _escaped_name(name: Value) -> str:
    """Return the name of a column or class, shortened if very long and escaped for Mermaid."""
    return _escape_mermaid(abbreviate(show(name)))


def _class_counts_text(model: Model, box: Box) -> str:
    """Return the class counts of the training rows in one flowchart box as text, such as "9 Yes, 5
    No", escaped for Mermaid.
    """
    counts = show_counts(box.counts(model), between="\n")
    separator = "<br/>" if is_right_to_left(counts) else ", "
    return separator.join(map(_escape_mermaid, counts.split("\n")))


def _escape_mermaid(text: str) -> str:
    """Escape text so that a Mermaid label shows it unchanged and treats none of it as syntax."""
    text = _MIDDLE_OF_MARKER.sub(_WORD_JOINER, text)
    return _SPECIAL_CHARACTER.sub(lambda match: f"#{ord(match[0])};", text)
