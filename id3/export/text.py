"""The tree as text: indented, or as IF-THEN rules."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from id3.core.tree import LEAF
from id3.export.class_names import ClassNames, with_class_names
from id3.export.collapsing import SMALL_TREE, Box, collapse_tree
from id3.model.conditions import branch_keys, condition_into, paths_from_the_bottom
from id3.model.fitting import FitResult
from id3.model.model import Fitted, Model, model_of
from id3.model.outline.parsing import quote_name
from id3.support import progress
from id3.support.display import show, show_count, show_counts, show_percent

_FALLBACKS = "A row with an unseen value matches no rule. It takes the first of these that fits:"
_LEAVES_ON_SCREEN, _DEPTH_ON_SCREEN = 40, 12
_VALUES_IN_A_FOLDED_TREE, _VALUES_ON_SCREEN = 8, 60
LEAF_MARK, _INDENT = "->", "    "

# A line's depth, whether it is its parent's last, what its branch asks, and what it holds.
_PrintedLine = tuple[int, bool, str, str]


@progress.shown("Writing the tree")
def export_text(
    model: Fitted,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    *,
    class_names: ClassNames = None,
) -> str:
    """Return the tree as indented text, with a line for each branch.

    The whole tree is written unless `max_depth` or `max_leaves` limits it. `class_names` renames
    the classes, as in ``{0: "died", 1: "survived"}``.
    """
    model = with_class_names(model_of(model), class_names)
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
        for box, parent, depth in collapse_tree(model, max_depth, max_leaves).walk()
    )


def text_for_a_screen(model: Model) -> tuple[str, bool]:
    """The tree as text of about a screenful, and whether anything had to be folded."""
    tree = model.tree
    depth = tree.max_depth if tree.n_leaves <= SMALL_TREE else _DEPTH_ON_SCREEN
    most_values = np.bincount(tree.branch_child).max(initial=0)
    is_small = tree.n_leaves <= _LEAVES_ON_SCREEN and tree.max_depth <= depth
    if is_small and most_values <= _VALUES_ON_SCREEN:
        return export_text(model), False
    return export_text(model, depth, _LEAVES_ON_SCREEN), True


def outline_with(fit: FitResult, node: int, lines: Sequence[str]) -> str:
    """The outline of a fit, with these lines in place of all that is under one node.

    No lines leave the node to the learner, and ["->"] makes it a leaf.
    """
    model, tree = fit.model, fit.model.tree
    above = set(tree.path(node))
    written = []
    waiting = [(0, 0)]
    while waiting:
        here, depth = waiting.pop()
        below = list(lines) if here == node else []
        if here != node and (here in above or fit.is_written(here)):
            waiting += [(child, depth + 1) for child in reversed(tree.children(here))]
            below = [] if tree.children(here) else [LEAF_MARK]
        if here:
            written.append(_INDENT * (depth - 1) + condition_into(model, here).describe())
        if here and below == [LEAF_MARK]:
            written[-1] += f" {LEAF_MARK}"
        else:
            written += [_INDENT * depth + line for line in below]
    return "".join(f"{line}\n" for line in written)


def _indented(lines: Iterable[_PrintedLine]) -> str:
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
        return quote_name(model.schema.target)
    condition = condition_into(model, box.node)
    if box.is_overflow:
        return f"{len(box.nodes):,} more values of {show(condition.column.name)}"
    return condition.describe(most_values)


def _outcome(model: Model, box: Box) -> str:
    end = f" … {box.hides}" if box.hides else ""
    if not end and model.tree.feature.item(box.node) == LEAF:
        end = f" → {show(model.class_at(box.node))}"
    return f"{end}  ({show_counts(box.counts(model))})\n"


def _whole(model: Model) -> Iterator[_PrintedLine]:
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
    order = tree.leaves_before.argsort(kind="stable")  # parents come first
    return zip(*(field[order].tolist() for field in fields))


def _each_once(keys: Iterable[Hashable], spell: Callable[[int], str]) -> np.ndarray:
    """The words for every node, spelling only the first node that has each key."""
    first: dict[Hashable, int] = {}
    same_as = [first.setdefault(key, node) for node, key in enumerate(keys)]
    words = np.empty(len(same_as), object)
    words[list(first.values())] = list(map(spell, first.values()))
    return words[same_as]


@progress.shown("Writing the rules")
def export_rules(model: Fitted, *, class_names: ClassNames = None) -> str:
    """Return an IF-THEN rule for each leaf, and then the rules for rows that match none.

    Support is the training rows that meet a rule's conditions, and confidence the share of them
    that have its class. `class_names` renames the classes, as in ``{0: "died", 1: "survived"}``.
    """
    model = with_class_names(model_of(model), class_names)
    rules, fallbacks = list_rules(model)
    return "\n".join(rules + (["", _FALLBACKS, *fallbacks] if fallbacks else [])) + "\n"


def list_rules(model: Model) -> tuple[list[str], list[str]]:
    """The leaves' rules, and those for rows that stop early, in the order to try them."""
    tree = model.tree
    counts = model.tree.counts
    target = show(model.schema.target)
    # Weights and smoothing choose a node's class, but these figures are of its true rows.
    agreeing = np.bincount(counts.node, counts.count * (counts.label == model.label[counts.node]))
    figures = list(zip(model.label.tolist(), counts.rows.tolist(), agreeing.tolist()))
    outcomes = {
        (label, rows, right): f"{target} = {show(model.schema.classes[label])}  "
        f"[support {show_count(rows)}, confidence {show_percent(right / rows, 1)}]"
        for label, rows, right in set(figures)
    }
    is_leaf = (tree.feature == LEAF).tolist()
    rules, fallbacks = [], []
    for node, conditions in paths_from_the_bottom(model, lambda condition: condition.describe()):
        outcome = outcomes[figures[node]]
        if is_leaf[node]:
            rules.append(f"IF {' AND '.join(conditions) or 'anything'} THEN {outcome}")
        elif node == 0:
            fallbacks.append(f"OTHERWISE {outcome}")
        elif model.differs_from_parent(node):
            fallbacks.append(f"OTHERWISE, where {' AND '.join(conditions)}: {outcome}")
    return rules, fallbacks
