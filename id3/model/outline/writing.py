"""Write the outline for a tree that the user changes at one node."""

from collections.abc import Sequence

from id3.model.condition import condition_into
from id3.model.fit_result import FitResult

LEAF_MARK = "->"
_INDENT = "    "


def outline_with(fit: FitResult, node: int, lines: Sequence[str]) -> str:
    """Return the text of an outline (the top of a tree, which a new fit must follow) that changes
    the fitted tree in `fit` at one `node`. The outline has the splits that lead to `node`, and then
    the text `lines` in place of the node's subtree.

    The result keeps the splits that the earlier outline fixed, and fixes those on the path to
    `node`. With no lines the learner grows the node, and ``["->"]`` makes it a leaf.
    """
    tree = fit.model.tree
    on_the_path = set(tree.path(node))
    outline = []
    stack = [(0, 0)]
    while stack:
        current, depth = stack.pop()
        lines_below: Sequence[str] = []
        if current == node:
            lines_below = lines
        elif current in on_the_path or fit.is_written(current):
            children = tree.children(current)
            stack += [(child, depth + 1) for child in reversed(children)]
            lines_below = [] if children else [LEAF_MARK]

        is_root = current == 0
        if not is_root:
            outline.append(_INDENT * (depth - 1) + condition_into(fit.model, current).describe())
        if not is_root and list(lines_below) == [LEAF_MARK]:
            outline[-1] += f" {LEAF_MARK}"
        else:
            outline += [_INDENT * depth + line for line in lines_below]
    return "".join(f"{line}\n" for line in outline)
