"""Pessimistic pruning (Quinlan 1993): cut a subtree that is expected to err no less than a leaf.

No rows are held out. A leaf's error rate is taken to be the upper end of a confidence interval
round its training error, so small leaves, which have wide intervals, are trusted least.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from id3.gain import TIE
from id3.support.arrays import Array
from id3.tree import LEAF, Tree

# A threshold is itself fitted to the rows, and can always be placed to spare one error.
_THRESHOLD_COST = 1.0


class Verdicts(NamedTuple):
    """For each node of the unpruned tree."""

    as_leaf: Array  # the errors expected if it were a leaf
    as_subtree: Array  # the errors expected of its children, themselves already pruned
    cut: Array  # it becomes a leaf
    kept: Array  # no node above it is cut


def expected_errors(rows: Array, errors: Array, confidence: float) -> Array:
    z = -NormalDist().inv_cdf(confidence)
    rows, errors = np.maximum(rows, 1e-100), np.maximum(errors, 0)  # weights can underflow

    def upper_limit(errors: Array) -> Array:
        """Wilson's score interval, with half an error added for continuity."""
        rate = np.minimum((errors + 0.5) / rows, 1.0)
        spread = z * np.sqrt(rate * (1 - rate) / rows + z**2 / (4 * rows**2))
        return rows * (rate + z**2 / (2 * rows) + spread) / (1 + z**2 / rows)

    # With no errors the binomial limit is exact. Weights can give less than one error.
    faultless = rows * (1 - confidence ** (1 / rows))
    part = np.minimum(errors, 1)
    return (1 - part) * faultless + part * upper_limit(np.maximum(errors, 1))


def judge(tree: Tree, confidence: float) -> Verdicts:
    as_leaf = expected_errors(tree.counts.rows, tree.counts.rows - tree.counts.largest, confidence)
    as_subtree = np.where(
        tree.feature == LEAF, as_leaf, _THRESHOLD_COST * np.isfinite(tree.threshold)
    )
    for level in tree.levels[:0:-1]:
        np.add.at(as_subtree, tree.parent[level], np.minimum(as_leaf[level], as_subtree[level]))
    cut = (tree.feature != LEAF) & (as_leaf <= as_subtree + TIE)
    kept = np.ones(tree.node_count, bool)
    for level in tree.levels[1:]:
        kept[level] = kept[tree.parent[level]] & ~cut[tree.parent[level]]
    return Verdicts(as_leaf, as_subtree, cut, kept)


def prune(tree: Tree, verdicts: Verdicts) -> Tree:
    nodes = verdicts.kept.nonzero()[0]
    number = verdicts.kept.cumsum() - 1
    cut, branch_kept = verdicts.cut[nodes], verdicts.kept[tree.branch_child]
    return Tree(
        np.append(-1, number[tree.parent[nodes[1:]]]),
        np.where(cut, LEAF, tree.feature[nodes]),
        np.where(cut, np.nan, tree.threshold[nodes]),
        tree.threshold_digits[nodes] * ~cut,
        tree.counts.take(nodes),
        number[tree.branch_child[branch_kept]],
        tree.branch_code[branch_kept],
    )
