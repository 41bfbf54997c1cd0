"""Information gain from dense counts, with a lookup table that makes small nodes faster.

Most nodes of a large tree have only a few rows, so the same class counts occur again and again.
Their impurities are computed once, by the formulas in gain.py, and are then looked up.
"""

from functools import cache

import numpy as np

from id3.core.gain import Impurity, information_gain, without_rounding
from id3.support.arrays import Array
from id3.support.tuning import tuning

# All the class counts of a branch share a key of this many bits, so the table stays small.
_KEY_BITS = 16


def dense_gains(branches: Array, impurity: Impurity) -> tuple[Array, Array]:
    """Return two arrays of shape [attribute, node]: the decrease in `impurity` from splitting each
    node on each attribute, and whether that split has more than one non-empty branch. `branches`
    has the row counts, with the shape [attribute value, class, attribute, node].
    """
    if branches.size < tuning.slots_worth_a_memo or branches.dtype.kind == "f":
        return _gains_by_formula(branches, impurity)

    _, n_classes, _, n_nodes = branches.shape
    node_counts = branches[:, :, 0].sum(axis=0, dtype=branches.dtype)
    bits_per_class = _KEY_BITS // n_classes
    (large_nodes,) = (node_counts.max(axis=0) >> bits_per_class).nonzero()
    if len(large_nodes) > n_nodes / 2:
        return _gains_by_formula(branches, impurity)

    table = _impurity_table(impurity, n_classes)
    branch_key = _pack_counts(branches, bits_per_class)
    node_key = _pack_counts(node_counts[None], bits_per_class)
    before = table.take(node_key, mode="clip")
    after = table.take(branch_key, mode="clip").sum(axis=0)
    gain = without_rounding((before - after) / node_counts.sum(axis=0, dtype=float))
    divides = branch_key.max(axis=0) < node_key

    # The counts of a large node do not fit in a key, so its results above are replaced.
    if len(large_nodes):
        of_large_nodes = branches.take(large_nodes, axis=-1)
        gain[:, large_nodes], divides[:, large_nodes] = _gains_by_formula(of_large_nodes, impurity)
    return gain, divides


def _gains_by_formula(branches: Array, impurity: Impurity) -> tuple[Array, Array]:
    """Return two arrays of shape [attribute, node]: each split's decrease in `impurity`, and
    whether it has more than one non-empty branch. `branches` has the row counts, with the shape
    [branch, class, attribute, node].
    """
    # Sums over a contiguous array of native integers are faster.
    branches = np.ascontiguousarray(branches, np.result_type(branches, np.intp))
    sizes = branches.sum(axis=1)
    return information_gain(branches, impurity), sizes.max(axis=0) < sizes.sum(axis=0)


def _pack_counts(branches: Array, bits_per_class: int) -> Array:
    """Pack each branch's class counts into one integer, with `bits_per_class` bits for each count.
    The classes are on axis 1 of `branches`, and the resulting array lacks that axis. For example,
    with 8 bits the counts (2, 3) become 2 * 256 + 3.
    """
    key = branches[:, 0]
    for label in range(1, branches.shape[1]):
        key = key << bits_per_class
        key += branches[:, label]
    return key


@cache
def _impurity_table(impurity: Impurity, n_classes: int) -> Array:
    """Return a lookup array that holds (number of rows) * `impurity` for every combination of small
    class counts. The index is the counts packed into one integer of up to 16 bits. For example,
    with two classes the counts (2, 3) are at index 2 * 256 + 3.
    """
    n_possible_counts = 1 << (_KEY_BITS // n_classes)
    counts = np.indices([n_possible_counts] * n_classes).reshape(n_classes, -1)
    return counts.sum(axis=0) * impurity(counts)
