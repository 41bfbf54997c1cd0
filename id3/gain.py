"""Entropy, information gain and gain ratio, in bits, from counts (Quinlan 1986).

A *table* has a row for each value of an attribute and a column for each class. In play-tennis,
Wind is Weak on 6 Yes days and 2 No days, and Strong on 3 of each:

>>> wind = [[6, 2], [3, 3]]
>>> round(entropy([9, 5]), 3), round(conditional_entropy(wind), 3)
(0.94, 0.892)
>>> round(information_gain(wind), 3), round(gain_ratio(wind), 3)
(0.048, 0.049)
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from id3.support.arrays import gather

TIE = 1e-9  # scores this close are equal
# Anything smaller is rounding: an independent attribute can come out at ±1e-16.
_ROUNDING = 1e-12


def entropy(class_counts: ArrayLike) -> float:
    """H(S) = -Σ p log2 p, where p is each class's share of the rows."""
    counts = np.asarray(class_counts, dtype=float)
    p = counts[counts > 0] / counts.sum()
    return float(-np.sum(p * np.log2(p))) + 0.0  # adding 0.0 turns -0.0 into 0.0


def conditional_entropy(table: ArrayLike) -> float:
    """H(S | A) = Σ |Sv| / |S| H(Sv): the branches' entropies, weighted by their sizes."""
    branches = np.asarray(table, dtype=float)
    return float(sum(branch.sum() * entropy(branch) for branch in branches) / branches.sum())


def information_gain(table: ArrayLike) -> float:
    """Gain(S, A) = H(S) - H(S | A)."""
    return float(_without_rounding(entropy(np.sum(table, axis=0)) - conditional_entropy(table)))


def split_information(table: ArrayLike) -> float:
    """The entropy of the branch sizes: high for an attribute that shatters the rows."""
    return entropy(np.sum(table, axis=1))


def gain_ratio(table: ArrayLike) -> float:
    """Gain(S, A) / SplitInformation(S, A), or 0 if A has one value."""
    return float(ratio(information_gain(table), split_information(table)))


def ratio(gain: ArrayLike, split_info: ArrayLike) -> NDArray[Any]:
    return np.divide(gain, np.where(np.greater(split_info, 0), split_info, np.inf))


# The builder scores thousands of tables at once, so it uses the same formulas rearranged.
# Putting p = c / n into the definition gives  n H = n log2 n - Σ c log2 c,  and then every
# figure above needs only sums of c log2 c: over the classes, the branches, and the cells.


def entropy_from_sums(rows: NDArray[Any], by_part: NDArray[Any]) -> NDArray[Any]:
    """The entropy of `rows` rows in parts whose sizes c have Σ c log2 c = `by_part`."""
    return _without_rounding(np.log2(rows) - by_part / rows)


def gain_from_sums(
    node_entropy: NDArray[Any], rows: NDArray[Any], by_branch: NDArray[Any], by_cell: NDArray[Any]
) -> NDArray[Any]:
    gain = by_cell - by_branch  # in place from here: these arrays can be large
    gain /= rows
    gain += node_entropy
    return _without_rounding(gain)


def c_log_c(counts: NDArray[Any], largest: float = np.inf) -> NDArray[Any]:
    """c log2 c for each count. Whole counts, known to be at most `largest`, are looked up."""
    if counts.dtype.kind == "i" and largest < 2**20:
        return gather(_c_log_c_table(int(largest).bit_length()), counts)
    return counts * np.log2(np.where(counts > 0, counts, 1.0))


@cache
def _c_log_c_table(bits: int) -> NDArray[Any]:
    return c_log_c(np.arange(2.0**bits))


def _without_rounding(bits: Any) -> NDArray[Any]:
    """In place, as these arrays can be large."""
    bits *= bits >= _ROUNDING
    bits += 0.0  # turns -0.0 into 0.0
    return bits
