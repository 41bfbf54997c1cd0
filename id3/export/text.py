"""Write a tree as indented text."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import pairwise

import numpy as np

from id3.core.tree import LEAF
from id3.export.class_names import ClassNames, with_class_names
from id3.export.collapsing import SMALL_TREE, Box, collapse_tree, count_branch_values
from id3.model.condition import condition_into
from id3.model.condition_text import quote_name
from id3.model.model import Fitted, Model, model_of
from id3.model.paths import branch_keys
from id3.support import progress
from id3.support.display import show, show_counts

# A tree that exceeds one of these limits is collapsed when it is printed in a terminal. They were
# chosen by judgement, so that the tree takes about one screen.
_MAX_LEAVES_ON_SCREEN = 40
_MAX_DEPTH_ON_SCREEN = 12
_MAX_VALUES_OF_A_BRANCH_ON_SCREEN = 60
# When the number of leaves is limited, a branch lists only this many values, to fit on one line.
_MAX_VALUES_IN_COLLAPSED_TREE = 8

# A node's depth, whether it is its parent's last child, its condition, and the rest of its line.
# This is a plain tuple because a large tree has millions of them.
_Line = tuple[int, bool, str, str]


@progress.shown("Writing the tree")
def export_text(
    model: Fitted,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    *,
    class_names: ClassNames = None,
) -> str:
    """Return the tree as indented text, with one line for each branch.

    Each line ends with the number of training rows of each class. The whole tree is written,
    unless `max_depth` or `max_leaves` limits it.

    Parameters
    ----------
    model : ID3Classifier
        The fitted tree.
    max_depth : int, optional
        Collapse the nodes that are deeper than this.
    max_leaves : int, optional
        Collapse the tree until it has at most this many leaves and collapsed subtrees.
    class_names : dict or list, optional
        The names to show for the classes, such as ``{0: "died", 1: "survived"}``.

    Returns
    -------
    str
        The tree as text.

    See Also
    --------
    export_rules : Return the tree as IF-THEN rules.
    draw : Save a picture of the tree in a file.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> model = id3.ID3Classifier().fit(X, y)
    >>> print(id3.export_text(model), end="")
    Play  (9 Yes, 5 No)
    ├── Outlook = Overcast → Yes  (4 Yes)
    ├── Outlook = Rain  (3 Yes, 2 No)
    │   ├── Wind = Strong → No  (2 No)
    │   └── Wind = Weak → Yes  (3 Yes)
    └── Outlook = Sunny  (2 Yes, 3 No)
        ├── Humidity = High → No  (3 No)
        └── Humidity = Normal → Yes  (2 Yes)
    """
    model = with_class_names(model_of(model), class_names)
    if max_depth is None and max_leaves is None:
        return _join_with_tree_lines(_lines_of_whole_tree(model))
    return _join_with_tree_lines(_lines_of_collapsed_tree(model, max_depth, max_leaves))


def text_for_a_screen(model: Model) -> tuple[str, bool]:
    """Return (text, is_shortened), where the text shows the tree in about one terminal screen. The
    boolean is True if the tree was too large, so that parts of it had to be hidden.
    """
    tree = model.tree
    max_depth = tree.max_depth if tree.n_leaves <= SMALL_TREE else _MAX_DEPTH_ON_SCREEN
    most_values_of_a_branch = np.bincount(tree.branch_child).max(initial=0)
    fits = (
        tree.n_leaves <= _MAX_LEAVES_ON_SCREEN
        and tree.max_depth <= max_depth
        and most_values_of_a_branch <= _MAX_VALUES_OF_A_BRANCH_ON_SCREEN
    )
    if fits:
        return export_text(model), False
    return export_text(model, max_depth, _MAX_LEAVES_ON_SCREEN), True


def _join_with_tree_lines(lines: Iterable[_Line]) -> str:
    """Return one string that shows the tree, with its lines indented by the characters │, ├ and └.
    `lines` has a tuple for each node, in printing order: (depth, whether it is a last child,
    condition text, rest of the line).
    """
    parts: list[str] = []
    indent_below_depth = {0: ""}
    for depth, is_last_child, condition, summary in lines:
        if depth > 0:
            indent = indent_below_depth[depth - 1]
            indent_below_depth[depth] = indent + ("    " if is_last_child else "│   ")
            parts += indent, "└── " if is_last_child else "├── "
        parts += condition, summary
    return "".join(parts)


def _lines_of_collapsed_tree(
    model: Model, max_depth: int | None, max_leaves: int | None
) -> Iterator[_Line]:
    """Yield a tuple for each line of the printed tree: (depth, whether it is a last child,
    condition text, rest of the line). Subtrees beyond `max_depth` or `max_leaves` are replaced by
    one line each.
    """
    max_values = None if max_leaves is None else _MAX_VALUES_IN_COLLAPSED_TREE
    for box, parent, depth in collapse_tree(model, max_depth, max_leaves).walk():
        is_last_child = parent is None or box is parent.children[-1]
        condition = _condition_text(model, box, max_values)
        yield depth, is_last_child, condition, _summary_text(model, box)


def _condition_text(model: Model, box: Box, max_values: int | None = None) -> str:
    """Return the start of one line of the printed tree, such as "Outlook = Rain". `box` holds the
    node or nodes that the line stands for. The root's line starts with the target column's name
    instead. At most `max_values` categories are listed.
    """
    if box.node == 0:
        return quote_name(model.schema.target)
    condition = condition_into(model, box.node)
    if box.hides_several_branches:
        return f"{count_branch_values(model, box):,} more values of {show(condition.column.name)}"
    return condition.describe(max_values)


def _summary_text(model: Model, box: Box) -> str:
    """Return the end of one line of the printed tree, such as " → Yes (4 Yes)". `box` holds the
    node or nodes that the line stands for. The class counts are always given. Before them, a leaf
    has its predicted class, and a hidden subtree has its number of leaves.
    """
    counts = f"  ({show_counts(box.counts(model))})\n"
    if box.is_collapsed:
        return f" … {box.collapsed_text}{counts}"
    if model.tree.feature.item(box.node) == LEAF:
        return f" → {show(model.class_at(box.node))}{counts}"
    return counts


def _lines_of_whole_tree(model: Model) -> Iterator[_Line]:
    """Return an iterator with a tuple for every tree node, in printing order: (depth, whether it is
    a last child, condition text, rest of the line).

    This gives the same lines as `_lines_of_collapsed_tree` with no limits. It is faster on a large
    tree, because it formats each distinct condition and summary only once.
    """
    tree = model.tree
    level_sizes = [level.stop - level.start for level in tree.levels]
    depths = np.arange(len(level_sizes)).repeat(level_sizes)
    is_last_child = np.append(tree.parent[1:] != tree.parent[:-1], True)  # Siblings are adjacent.
    conditions = _format_once_per_key(model, branch_keys(model), _condition_text)
    summaries = _format_once_per_key(model, _summary_keys(model), _summary_text)

    order = tree.leaves_before.argsort(kind="stable")  # A parent stays before its first child.
    line_parts = (depths, is_last_child, conditions, summaries)
    return zip(*(part[order].tolist() for part in line_parts))


def _summary_keys(model: Model) -> Iterator[Hashable]:
    """Return an iterator with a hashable key for each tree node, so that equal nodes can share one
    formatted text. Two keys are equal if the nodes have the same class counts, and are either both
    decision nodes or both leaves that predict the same class.
    """
    tree = model.tree
    leaf_labels = np.where(tree.feature == LEAF, model.label, -1).tolist()
    entries = np.column_stack([tree.counts.label, tree.counts.count]).astype(float)
    entry_bytes = entries.tobytes()
    bytes_per_entry = entries.itemsize * entries.shape[1]
    byte_offsets = (tree.counts.bounds * bytes_per_entry).tolist()
    count_keys = (entry_bytes[start:stop] for start, stop in pairwise(byte_offsets))
    return zip(leaf_labels, count_keys)


def _format_once_per_key(
    model: Model, keys: Iterable[Hashable], format_box: Callable[[Model, Box], str]
) -> np.ndarray:
    """Return an object array with a string for each tree node. `keys` has a hashable key for each
    node, and nodes with equal keys share one string. That string is `format_box(model,
    Box([node]))` for the first such node.
    """
    first_node_of_key: dict[Hashable, int] = {}
    representatives = [first_node_of_key.setdefault(key, node) for node, key in enumerate(keys)]
    texts = np.empty(len(representatives), object)
    for node in first_node_of_key.values():
        texts[node] = format_box(model, Box([node]))
    return texts[representatives]
