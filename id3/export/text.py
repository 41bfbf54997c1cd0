"""The tree as indented text."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import pairwise

import numpy as np

from id3.conditions import branch_keys, condition_into
from id3.export.folding import SMALL_TREE, Box, outline
from id3.model import Fitted, Model, model_of
from id3.support import progress
from id3.support.display import show, show_counts
from id3.tree import LEAF, Tree

_LEAVES_ON_SCREEN, _DEPTH_ON_SCREEN = 40, 12
_VALUES_IN_A_FOLDED_TREE = 8

# A line's depth, whether it is its parent's last, what its branch asks, and what it holds.
Line = tuple[int, bool, str, str]


@progress.shown("Writing the tree")
def export_text(model: Fitted, max_depth: int | None = None, max_leaves: int | None = None) -> str:
    """The tree with a line for each branch. It is whole unless a limit folds it."""
    model = model_of(model)
    if max_depth is None and max_leaves is None:
        return _indented(_whole(model))
    most_values = None if max_leaves is None else _VALUES_IN_A_FOLDED_TREE
    return _indented(
        (
            depth,
            not parent or box is parent.children[-1],
            _branch(model, box, most_values),
            _outcome(model, box),
        )
        for box, parent, depth in outline(model, max_depth, max_leaves).walk()
    )


def text_for_a_screen(model: Model) -> tuple[str, bool]:
    """The tree as text of about a screenful, and whether anything had to be folded."""
    tree = model.tree
    depth = tree.max_depth if tree.n_leaves <= SMALL_TREE else _DEPTH_ON_SCREEN
    is_folded = tree.n_leaves > _LEAVES_ON_SCREEN or tree.max_depth > depth
    return export_text(model, depth, _LEAVES_ON_SCREEN), is_folded


def _indented(lines: Iterable[Line]) -> str:
    parts: list[str] = []
    rails = {0: ""}
    for depth, is_last, branch, outcome in lines:
        if depth:
            rail = rails[depth - 1]
            rails[depth] = rail + ("    " if is_last else "│   ")
            parts += rail, "└── " if is_last else "├── "
        parts += branch, outcome
    return "".join(parts)


def _branch(model: Model, box: Box, most_values: int | None = None) -> str:
    if not box.node:
        return show(model.schema.target)
    condition = condition_into(model, box.node)
    if box.is_overflow:
        return f"{len(box.nodes):,} more values of {show(condition.column.name)}"
    return condition.describe(most_values)


def _outcome(model: Model, box: Box) -> str:
    end = f" … {box.hides}" if box.hides else ""
    if not end and model.tree.feature.item(box.node) == LEAF:
        end = f" → {show(model.class_at(box.node))}"
    return f"{end}  ({show_counts(box.counts(model))})\n"


def _whole(model: Model) -> Iterator[Line]:
    """Every node's line. Most of a large tree's wording repeats, and is worked out only once."""
    tree, counts = model.tree, model.tree.counts
    held = np.column_stack([counts.label, counts.count]).astype(float).tobytes()
    bounds = (counts.bounds * 16).tolist()
    outcome_keys = zip(
        np.where(tree.feature == LEAF, model.label, -1).tolist(),
        (held[start:stop] for start, stop in pairwise(bounds)),
    )
    sizes = [level.stop - level.start for level in tree.levels]
    fields = (
        np.arange(len(sizes)).repeat(sizes),
        np.diff(tree.parent, append=-2) != 0,
        _each_once(branch_keys(model), lambda node: _branch(model, Box([node]))),
        _each_once(outcome_keys, lambda node: _outcome(model, Box([node]))),
    )
    order = _reading_order(tree)
    return zip(*(field[order].tolist() for field in fields))


def _each_once(keys: Iterable[Hashable], spell: Callable[[int], str]) -> np.ndarray:
    """The words for every node, spelling only the first node that has each key."""
    first: dict[Hashable, int] = {}
    same_as = [first.setdefault(key, node) for node, key in enumerate(keys)]
    words = np.empty(len(same_as), object)
    words[list(first.values())] = list(map(spell, first.values()))
    return words[same_as]


def _reading_order(tree: Tree) -> np.ndarray:
    """The nodes by the first leaf under each, counting from the left. Parents come first."""
    first_leaf = np.zeros(tree.node_count, np.intp)
    for level in tree.levels[1:]:
        parent, leaves = tree.parent[level], tree.leaves_below[level]
        before = leaves.cumsum() - leaves
        first_leaf[level] = first_leaf[parent] + before - before[parent.searchsorted(parent)]
    return first_leaf.argsort(kind="stable")
