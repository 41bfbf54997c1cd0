"""Cutting back a grown tree: a subtree goes if it would err no less than a leaf in its place."""

from typing import NamedTuple

import numpy as np

from id3.core.gain import TIE_TOLERANCE
from id3.core.tree import LEAF, Tree
from id3.support.arrays import Array
from id3.support.statistics import wilson_limit

# A threshold is itself fitted to the rows, and can always be placed to spare one error.
_THRESHOLD_COST = 1.0


class PruningDecisions(NamedTuple):
    """For each node of the unpruned tree."""

    as_leaf: Array  # its errors if it were a leaf
    as_subtree: Array  # the errors of its children, themselves already pruned
    cut: Array  # it becomes a leaf
    kept: Array  # no node above it is cut


def expected_errors(rows: Array, errors: Array, confidence: float) -> Array:
    """The upper end of a confidence interval round a leaf's errors. Small leaves have wide ones."""
    rows = np.maximum(rows, 1e-100)  # weights can underflow
    errors = np.maximum(errors, 0)

    def upper_limit(errors: Array) -> Array:
        """Half an error is added for continuity."""
        return rows * wilson_limit(np.minimum((errors + 0.5) / rows, 1.0), rows, 1 - confidence)

    # With no errors the binomial limit is exact. Weights can give less than one error.
    faultless = rows * (1 - confidence ** (1 / rows))
    part = np.minimum(errors, 1)
    return (1 - part) * faultless + part * upper_limit(np.maximum(errors, 1))


class HeldOutRows(NamedTuple):
    """Validation rows after they have been sent down a tree. Each array has an entry per row."""

    node: Array  # The node at which the row ended.
    label: Array  # Its true class.
    cost: Array  # What it costs to classify it wrongly.


def pessimistic_decisions(
    tree: Tree, class_weight: Array | None, confidence: float, fixed: list[int]
) -> PruningDecisions:
    """Decide what to prune by C4.5's pessimistic error estimate (Quinlan 1993).

    It needs no held-out rows. The nodes listed in `fixed` keep their tests.
    """
    counts = tree.counts.weighted(class_weight)
    as_leaf = expected_errors(counts.rows, counts.rows - counts.largest, confidence)
    return _judge(tree, as_leaf, _THRESHOLD_COST * np.isfinite(tree.threshold), fixed)


def reduced_error_decisions(
    tree: Tree, predicted: Array, rows: HeldOutRows, fixed: list[int]
) -> PruningDecisions:
    """Decide what to prune by counting errors on held-out rows (Quinlan 1987).

    `predicted` holds the class of each node. The nodes listed in `fixed` keep their tests.
    """
    errors = (
        np.bincount(node, rows.cost[row] * (predicted[node] != rows.label[row]), tree.node_count)
        for row, node in tree.passes(rows.node)
    )
    of_rows_that_end = next(errors)
    return _judge(tree, sum(errors, of_rows_that_end), of_rows_that_end, fixed)


def _judge(tree: Tree, as_leaf: Array, of_the_test: Array, fixed: list[int]) -> PruningDecisions:
    """Compare each node's errors as a leaf with those of its subtree, from the bottom up.

    `of_the_test` holds the errors that a test has by itself, besides those of its children.
    """
    may_go = tree.feature != LEAF
    may_go[fixed] = False
    as_subtree = np.where(tree.feature == LEAF, as_leaf, of_the_test)
    for level in tree.levels[:0:-1]:
        np.add.at(as_subtree, tree.parent[level], np.minimum(as_leaf[level], as_subtree[level]))
    cut = may_go & (as_leaf <= as_subtree + TIE_TOLERANCE)
    kept = np.ones(tree.node_count, bool)
    for level in tree.levels[1:]:
        kept[level] = kept[tree.parent[level]] & ~cut[tree.parent[level]]
    return PruningDecisions(as_leaf, as_subtree, cut, kept)


def prune(tree: Tree, verdicts: PruningDecisions) -> Tree:
    """The tree without what lies below the nodes that are cut."""
    nodes = verdicts.kept.nonzero()[0]
    number = verdicts.kept.cumsum() - 1
    cut = verdicts.cut[nodes]
    branch_kept = verdicts.kept[tree.branch_child]
    return Tree(
        np.append(-1, number[tree.parent[nodes[1:]]]),
        np.where(cut, LEAF, tree.feature[nodes]),
        np.where(cut, np.nan, tree.threshold[nodes]),
        tree.threshold_digits[nodes] * ~cut,
        tree.counts.take(nodes),
        number[tree.branch_child[branch_kept]],
        tree.branch_code[branch_kept],
    )
