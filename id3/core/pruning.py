"""Pruning: a subtree is replaced by a leaf if the leaf is expected to make no more errors."""

from typing import NamedTuple

import numpy as np

from id3.core.gain import TIE_TOLERANCE
from id3.core.tree import LEAF, Tree
from id3.support.arrays import Array
from id3.support.statistics import wilson_limit

# A threshold is fitted to the rows and can always be placed to avoid one error, so one is added.
_ERRORS_ADDED_FOR_A_THRESHOLD = 1.0
# Half an error is added when a count is approximated by a normal distribution, as in C4.5.
_CONTINUITY_CORRECTION = 0.5
# A sum of tiny weights can underflow to 0, and this prevents a division by it.
_SMALLEST_WEIGHT = 1e-100


class PruningDecisions(NamedTuple):
    """What pruning decided, and why. Each array has an entry for each node of the unpruned tree."""

    as_leaf: Array  # The node's errors if it were a leaf.
    as_subtree: Array  # The errors of its subtree, after the nodes below it have been pruned.
    cut: Array  # Whether the node becomes a leaf.
    kept: Array  # Whether it stays in the tree, because no node above it becomes a leaf.


class HeldOutRows(NamedTuple):
    """Validation rows after they have been sent down a tree. Each array has an entry per row."""

    node: Array  # The node at which the row ended.
    label: Array  # Its true class.
    cost: Array  # What it costs to classify it wrongly.


def pessimistic_decisions(
    tree: Tree, class_weight: Array | None, confidence: float, fixed: list[int]
) -> PruningDecisions:
    """Decide which subtrees to prune by C4.5's pessimistic error estimate, and return a
    PruningDecisions record with each node's decision and estimated errors. A lower `confidence`
    prunes more. The nodes listed in `fixed` are never turned into leaves.

    This needs no held-out rows (Quinlan 1993).
    """
    counts = tree.counts.weighted(class_weight)
    as_leaf = expected_errors(counts.rows, counts.rows - counts.largest, confidence)
    errors_of_test = _ERRORS_ADDED_FOR_A_THRESHOLD * np.isfinite(tree.threshold)
    return _compare_leaves_with_subtrees(tree, as_leaf, errors_of_test, fixed)


def expected_errors(rows: Array, errors: Array, confidence: float) -> Array:
    """Return an array with a pessimistic estimate of each leaf's number of errors, given its
    numbers of training `rows` and `errors`. The estimate is `rows` times an upper confidence limit
    on the error rate. A lower `confidence` or a smaller leaf gives a higher limit.
    """
    rows = np.maximum(rows, _SMALLEST_WEIGHT)
    errors = np.maximum(errors, 0)

    # With no errors, the binomial limit can be computed exactly.
    without_errors = rows * (1 - confidence ** (1 / rows))
    # With one error or more, the Wilson interval approximates it.
    error_rate = np.minimum((np.maximum(errors, 1) + _CONTINUITY_CORRECTION) / rows, 1.0)
    with_errors = rows * wilson_limit(error_rate, rows, 1 - confidence)
    # Weighted rows can have between 0 and 1 errors, and then the two limits are interpolated.
    fraction = np.minimum(errors, 1)
    return (1 - fraction) * without_errors + fraction * with_errors


def reduced_error_decisions(
    tree: Tree, predicted: Array, rows: HeldOutRows, fixed: list[int]
) -> PruningDecisions:
    """Decide which subtrees to prune by counting errors on the held-out `rows`, and return a
    PruningDecisions record with each node's decision and errors. `predicted` has the class that
    each node predicts. The nodes listed in `fixed` are never turned into leaves.

    This is reduced-error pruning (Quinlan 1987).
    """
    errors_by_step = (
        np.bincount(node, rows.cost[row] * (predicted[node] != rows.label[row]), tree.node_count)
        for row, node in tree.passes(rows.node)
    )
    # The first step has the nodes where the rows end. A row can end at a test, on an unseen value.
    errors_where_rows_end = next(errors_by_step)
    as_leaf = sum(errors_by_step, start=errors_where_rows_end)
    return _compare_leaves_with_subtrees(tree, as_leaf, errors_where_rows_end, fixed)


def _compare_leaves_with_subtrees(
    tree: Tree, as_leaf: Array, errors_of_test: Array, fixed: list[int]
) -> PruningDecisions:
    """Decide from the bottom up which nodes to turn into leaves, and return a PruningDecisions
    record. A node becomes a leaf if its errors as one, in `as_leaf`, are no more than its subtree's
    errors. Those are its children's errors plus its own element of `errors_of_test`. The nodes
    listed in `fixed` never become leaves.
    """
    as_subtree = np.where(tree.feature == LEAF, as_leaf, errors_of_test)
    for level in reversed(tree.levels[1:]):
        errors_after_pruning = np.minimum(as_leaf[level], as_subtree[level])
        np.add.at(as_subtree, tree.parent[level], errors_after_pruning)

    may_be_pruned = tree.feature != LEAF
    may_be_pruned[fixed] = False
    becomes_leaf = may_be_pruned & (as_leaf <= as_subtree + TIE_TOLERANCE)

    kept = np.ones(tree.node_count, bool)
    for level in tree.levels[1:]:
        parent = tree.parent[level]
        kept[level] = kept[parent] & ~becomes_leaf[parent]
    return PruningDecisions(as_leaf, as_subtree, becomes_leaf, kept)


def prune(tree: Tree, decisions: PruningDecisions) -> Tree:
    """Return a copy of the tree in which the subtrees chosen in `decisions` are leaves."""
    (nodes,) = decisions.kept.nonzero()
    new_number = decisions.kept.cumsum() - 1
    becomes_leaf = decisions.cut[nodes]
    is_branch_kept = decisions.kept[tree.branch_child]
    return Tree(
        parent=np.append(-1, new_number[tree.parent[nodes[1:]]]),
        feature=np.where(becomes_leaf, LEAF, tree.feature[nodes]),
        threshold=np.where(becomes_leaf, np.nan, tree.threshold[nodes]),
        threshold_digits=tree.threshold_digits[nodes] * ~becomes_leaf,
        counts=tree.counts.take(nodes),
        branch_child=new_number[tree.branch_child[is_branch_kept]],
        branch_code=tree.branch_code[is_branch_kept],
    )
