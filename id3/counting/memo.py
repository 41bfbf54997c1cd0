"""Most nodes of a large tree hold a few rows, and so the same counts turn up again and again.

Their impurities are worked out once, by the formulas of gain.py, and then looked up.
"""

from functools import cache

import numpy as np

from id3.gain import Impurity, information_gain, without_rounding
from id3.support.arrays import Array
from id3.support.tuning import tuning

_KEY_BITS = 16


def gains(branches: Array, impurity: Impurity) -> tuple[Array, Array]:
    """For a grid: `information_gain`, and whether more than one branch has rows."""
    n_classes = branches.shape[1]
    if branches.size < tuning.slots_worth_a_memo or branches.dtype.kind == "f":
        return _worked_out(branches, impurity)
    at_node, bits = branches[:, :, 0].sum(axis=0, dtype=branches.dtype), _KEY_BITS // n_classes
    large = (at_node.max(axis=0) >> bits).nonzero()[0]
    if len(large) > at_node.shape[1] / 2:
        return _worked_out(branches, impurity)

    memo, key, node_key = (
        _memo(impurity, n_classes),
        _key(branches, bits),
        _key(at_node[None], bits),
    )
    before = memo.take(node_key, mode="clip")
    gain = without_rounding(
        (before - memo.take(key, mode="clip").sum(axis=0)) / at_node.sum(axis=0, dtype=float)
    )
    divides = key.max(axis=0) < node_key
    if len(large):
        gain[:, large], divides[:, large] = _worked_out(branches.take(large, axis=-1), impurity)
    return gain, divides


def _worked_out(branches: Array, impurity: Impurity) -> tuple[Array, Array]:
    branches = np.ascontiguousarray(branches, np.result_type(branches, np.intp))  # sums are faster
    sizes = branches.sum(axis=1)
    return information_gain(branches, impurity), sizes.max(axis=0) < sizes.sum(axis=0)


def _key(branches: Array, bits: int) -> Array:
    """A branch's class counts as the digits of one number."""
    key = branches[:, 0]
    for label in range(1, branches.shape[1]):
        key = key << bits
        key += branches[:, label]
    return key


@cache
def _memo(impurity: Impurity, n_classes: int) -> Array:
    """For each key: the rows, times their impurity."""
    counts = np.indices([1 << _KEY_BITS // n_classes] * n_classes).reshape(n_classes, -1)
    return counts.sum(axis=0) * impurity(counts)
