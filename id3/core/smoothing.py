"""Shrinkage of each node's class rates towards the rates of its parent.

A split is chosen because it separates the training rows well, so the rates of its children are
more extreme than they will be on new rows. The expected rate of a child is therefore

    (1 − shrinkage) × its own rate + shrinkage × its parent's expected rate

    shrinkage = min(noise × description length of the split / bits that the split saves, 1)

A model stores the same rule as a number of extra rows for each node, called its smoothing:

    (its counts + smoothing × its parent's expected rates) / (its rows + smoothing)

The smoothing is at least one row, so that a small pure leaf does not claim to be certain.
"""

from itertools import pairwise

import numpy as np

from id3.core.counting import sparse
from id3.core.description_length import split_bits
from id3.core.gain import Impurity, entropy, gini
from id3.core.tree import LEAF, Tree
from id3.support.arrays import Array, safe_divide

# A tree does not record how many thresholds were tried, so this number is assumed.
_TYPICAL_THRESHOLDS = 32
# A subtree that saves less than this share of its own description length counts as noise. The
# value is a judgement, between the half and the whole that the tree search asks for.
_SHARE_TO_SAVE = 0.75
# A common divisor of fewer counts than this could be chance. Six counts are all even 1 time in 64.
_LEAVES_TO_SHOW_REPEATS = 6
# Full shrinkage would need infinite smoothing.
_MOST_SHRINKAGE = 1 - 1e-6
# This prevents a division by zero for a split that saves nothing.
_FEWEST_SAVED_BITS = 1e-9


def estimate_smoothing(
    tree: Tree, n_attributes: int, n_values: Array, weight_of_a_row: float
) -> Array:
    """Return an array that says how strongly to shrink each node's class proportions towards its
    parent's, as a number of imaginary rows to add. A node gets more if the split above it is
    complex and gains little. `n_attributes` and `n_values` (the number of values in each node's
    split) determine that complexity. A count of `weight_of_a_row` is one observation.
    """
    rows = tree.counts.rows / weight_of_a_row
    label_bits = rows * _impurities(tree, entropy)
    saved_bits = label_bits - np.bincount(tree.parent[1:], label_bits[1:], tree.node_count)
    description_bits = _description_lengths(tree, n_attributes, n_values)
    noise = _noise(tree, label_bits, description_bits)

    shrinkage_of_split = noise * description_bits / np.maximum(saved_bits, _FEWEST_SAVED_BITS)
    shrinkage = np.minimum(shrinkage_of_split, _MOST_SHRINKAGE)[tree.parent]
    return weight_of_a_row * (1 + rows * shrinkage / (1 - shrinkage))


def times_repeated(tree: Tree) -> float:
    """Estimate how many copies of the average training row there were, from common divisors of the
    class counts in the tree's leaves. For example, if a class's count is a multiple of 9 in every
    leaf, its rows were probably repeated 9 times. Return 0 if the counts are floats.
    """
    leaves = tree.counts.where(tree.feature == LEAF)
    if leaves.count.dtype.kind == "f":
        return 0.0
    n_leaves = np.bincount(leaves.label)
    times = np.zeros(len(n_leaves), leaves.count.dtype)
    np.gcd.at(times, leaves.label, leaves.count)
    times[n_leaves < _LEAVES_TO_SHOW_REPEATS] = 1
    return float(np.average(times[leaves.label], weights=leaves.count))


def smoothed(tree: Tree, nodes: Array, counts: Array, smoothing: Array) -> Array:
    """Return the smoothed class proportions of the given `nodes`, as an array [node, class].
    `counts` has their class counts in the same shape. Each node is given `smoothing[node]`
    imaginary rows, in the smoothed proportions of its parent.

    `nodes` must be in increasing order, and must include the parent of each of them.
    """
    total = tree.counts.rows[nodes] + smoothing[nodes]
    shrinkage = smoothing[nodes] / total
    rates = counts / total[:, None]
    rates[0] = counts[0] / tree.counts.rows[0]
    parent = nodes.searchsorted(tree.parent[nodes])
    starts = nodes.searchsorted([level.stop for level in tree.levels]).tolist()
    for start, stop in pairwise(starts):
        level = slice(start, stop)
        rates[level] += shrinkage[level, None] * rates[parent[level]]
    return rates


def _description_lengths(tree: Tree, n_attributes: int, n_values: Array) -> Array:
    """Return an array with the number of bits needed to describe each node's split. It grows with
    `n_attributes`, the number of attributes to choose from, and with `n_values`, the number of
    categories that each node's split names.

    Each class beyond the second gives every further branch one more count that can differ by
    chance, and each of those counts costs one bit.
    """
    is_numeric = ~np.isnan(tree.threshold)
    n_cuts = np.where(is_numeric, _TYPICAL_THRESHOLDS, np.maximum(n_values, 2))
    parent = tree.parent[1:]
    n_classes = tree.counts.present
    n_branches = np.bincount(parent, minlength=tree.node_count)
    counts_in_children = np.bincount(parent, n_classes[1:], tree.node_count)
    extra_counts = np.clip((n_classes - 2.0) * (n_branches - 1), 0, counts_in_children)
    return split_bits(n_attributes, n_cuts, is_numeric) + extra_counts


def _noise(tree: Tree, label_bits: Array, description_bits: Array) -> float:
    """Estimate how noisy the classes are, from 0 to 1, as the fraction of the root's Gini impurity
    that remains in the leaves. Subtrees that save too few bits to pay for their splits are treated
    as leaves. For each node, `label_bits` has the bits to encode its rows' classes, and
    `description_bits` has the bits to describe its split.
    """
    gini_as_leaf = tree.counts.rows * _impurities(tree, gini)
    gini_left = np.zeros(tree.node_count)
    bits = _SHARE_TO_SAVE * description_bits
    for level in reversed(tree.levels):
        is_pruned = (tree.feature[level] == LEAF) | (bits[level] >= label_bits[level])
        bits[level] = np.where(is_pruned, label_bits[level], bits[level])
        gini_left[level] = np.where(is_pruned, gini_as_leaf[level], gini_left[level])
        if level.start > 0:
            np.add.at(bits, tree.parent[level], bits[level].copy())
            np.add.at(gini_left, tree.parent[level], gini_left[level].copy())
    return float(safe_divide(gini_left[0], gini_as_leaf[0]))


def _impurities(tree: Tree, impurity: Impurity) -> Array:
    """Return the impurity, such as the entropy, of the class counts at each node of the tree."""
    return sparse.impurities(tree.counts.count, tree.counts.bounds[:-1], impurity)
