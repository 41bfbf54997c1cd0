"""Entropy and information gain, from counts (Quinlan 1986).

`counts` has a number for each class. `branches` has such counts for each branch of a test. In
play-tennis, Wind is Weak on 6 Yes days and 2 No days, and Strong on 3 of each:

>>> wind = np.array([[6, 2], [3, 3]])
>>> print(f"{entropy(np.array([9, 5])):.3f} - {remainder(wind):.3f} = {information_gain(wind):.3f}")
0.940 - 0.892 = 0.048

Any further axes are carried along, so that a fit scores many tests at many nodes in one call.
"""

from collections.abc import Callable

import numpy as np

from id3.support.arrays import Array, safe_divide, times_log2

TIE_TOLERANCE = 1e-9  # scores this close are equal

Impurity = Callable[[Array], Array]


def entropy(counts: Array) -> Array:
    """H(S) = -Σ p log2 p, in bits, where p is each class's share of the rows.

    With p = c / n, that is (n log2 n - Σ c log2 c) / n, whose logs are all of whole numbers.
    """
    rows = counts.sum(axis=0)
    return safe_divide(times_log2(rows) - times_log2(counts).sum(axis=0), rows)


def gini(counts: Array) -> Array:
    """The Gini index, 1 - Σ p²: the chance that two rows drawn at random differ in class."""
    p = safe_divide(counts, counts.sum(axis=0))
    return (p * (1 - p)).sum(axis=0)


def error_rate(counts: Array) -> Array:
    """1 - max p: the share of the rows that are not of the commonest class."""
    rows = counts.sum(axis=0)
    return safe_divide(rows - counts.max(axis=0), rows)


def remainder(branches: Array, impurity: Impurity = entropy) -> Array:
    """Σ |Sv| / |S| H(Sv): what is left after a test, with each branch weighted by its size."""
    by_class = branches.swapaxes(0, 1)  # [branch, class] as [class, branch], since classes go first
    sizes = by_class.sum(axis=0)
    return safe_divide((sizes * impurity(by_class)).sum(axis=0), sizes.sum(axis=0))


def information_gain(branches: Array, impurity: Impurity = entropy) -> Array:
    """Gain(S, A) = H(S) - Σ |Sv| / |S| H(Sv): how much entropy a test removes."""
    return without_rounding(impurity(branches.sum(axis=0)) - remainder(branches, impurity))


def split_information(branches: Array) -> Array:
    """The entropy of the branches' sizes: high for an attribute that shatters the rows."""
    return entropy(branches.sum(axis=1))


def gain_ratio(branches: Array) -> Array:
    """Gain(S, A) / SplitInformation(S, A), or 0 if there is only one branch."""
    return safe_divide(information_gain(branches), split_information(branches))


def without_rounding(gain: Array) -> Array:
    """An attribute that says nothing of the class can come out at ±1e-16. It gains nothing."""
    return np.abs(gain) * (gain >= 1e-12)


# What each criterion measures a node by.
IMPURITIES: dict[str, Impurity] = {
    "gain": entropy,
    "entropy": entropy,
    "gain_ratio": entropy,
    "gini": gini,
    "error": error_rate,
}
