"""Cutting back a grown tree: a subtree goes if it would err no less than a leaf in its place."""

from typing import NamedTuple

import numpy as np

from id3.columns.raw import LabelledRows
from id3.gain import TIE
from id3.model import Model
from id3.predictor import predict
from id3.support.arrays import Array
from id3.support.statistics import wilson_limit
from id3.training.validation import class_codes, refuse_strangers
from id3.tree import LEAF, Tree

# A threshold is itself fitted to the rows, and can always be placed to spare one error.
_THRESHOLD_COST = 1.0


class Verdicts(NamedTuple):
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


def judge_pessimistically(model: Model, class_weight: Array | None, written: list[int]) -> Verdicts:
    """C4.5's rule (Quinlan 1993), which holds out no rows."""
    counts = model.tree.counts.weighted(class_weight)
    as_leaf = expected_errors(counts.rows, counts.rows - counts.largest, model.options.confidence)
    return _judge(model, as_leaf, _THRESHOLD_COST * np.isfinite(model.tree.threshold), written)


def judge_on_rows(model: Model, rows: LabelledRows, written: list[int]) -> Verdicts:
    """Reduced-error pruning (Quinlan 1987): the errors are counted on rows that were held out."""
    tree = model.tree
    truth, classes = class_codes(rows.labels, model.schema.classes)
    refuse_strangers(truth, classes, model.schema.classes)
    ends = predict(model, rows.frame).node
    cost = np.ones(len(ends)) if rows.weight is None else rows.weight
    if model.class_weight is not None:
        cost = cost * np.append(model.class_weight, np.ones(len(classes)))[truth]
    errors = (
        np.bincount(node, cost[row] * (model.label[node] != truth[row]), tree.node_count)
        for row, node in tree.passes(ends)
    )
    of_rows_that_end = next(errors)
    return _judge(model, sum(errors, of_rows_that_end), of_rows_that_end, written)


def _judge(model: Model, as_leaf: Array, of_the_test: Array, written: list[int]) -> Verdicts:
    """From the bottom up. A test may have errors of its own, besides those of its children.

    The tests at the `written` nodes are an outline's, and stay.
    """
    tree = model.tree
    may_go = tree.feature != LEAF
    may_go[written] = False
    as_subtree = np.where(tree.feature == LEAF, as_leaf, of_the_test)
    for level in tree.levels[:0:-1]:
        np.add.at(as_subtree, tree.parent[level], np.minimum(as_leaf[level], as_subtree[level]))
    cut = may_go & (as_leaf <= as_subtree + TIE)
    kept = np.ones(tree.node_count, bool)
    for level in tree.levels[1:]:
        kept[level] = kept[tree.parent[level]] & ~cut[tree.parent[level]]
    return Verdicts(as_leaf, as_subtree, cut, kept)


def prune(tree: Tree, verdicts: Verdicts) -> Tree:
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
