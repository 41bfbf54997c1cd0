"""Entropy and information gain, computed from class counts (Quinlan 1986).

`counts` has the number of rows of each class. `branches` has such counts for each branch of a
split. In play-tennis, Wind is Weak on 6 Yes days and 2 No days, and Strong on 3 days of each:

>>> all_days = np.array([9, 5])
>>> wind = np.array([[6, 2], [3, 3]])
>>> print(f"{entropy(all_days):.3f} - {remainder(wind):.3f} = {information_gain(wind):.3f}")
0.940 - 0.892 = 0.048

So `counts` has the shape [class], and `branches` has the shape [branch, class]. Both may have more
axes after those, which lets one call score many attributes at many nodes.
"""

from collections.abc import Callable

import numpy as np

from id3.support.arrays import Array, safe_divide, times_log2

# Two scores that differ by less than this are tied, so that rounding errors never choose a split.
TIE_TOLERANCE = 1e-9
# A gain below this is only the rounding error of a subtraction.
_SMALLEST_REAL_GAIN = 1e-12

# A function that measures how mixed the classes are, given their counts. Entropy is the default.
Impurity = Callable[[Array], Array]


def entropy(counts: Array) -> Array:
    """Return the entropy of class counts in bits: H(S) = -Σ p log2 p.

    Here p is a class's share of the rows, c / n. The code uses the equal formula
    (n log2 n - Σ c log2 c) / n, because logarithms of whole numbers can be looked up in a table.
    """
    rows = counts.sum(axis=0)
    return safe_divide(times_log2(rows) - times_log2(counts).sum(axis=0), rows)


def remainder(branches: Array, impurity: Impurity = entropy) -> Array:
    """Return the impurity that is left after a split: Σ |Sv| / |S| H(Sv). This is the average
    impurity H of the branches Sv, weighted by their numbers of rows. `branches` has the row counts,
    with the shape [branch, class]. By default, `impurity` is the entropy.
    """
    counts = branches.swapaxes(0, 1)  # The impurity needs the classes on the first axis.
    branch_sizes = counts.sum(axis=0)
    weighted_sum = (branch_sizes * impurity(counts)).sum(axis=0)
    return safe_divide(weighted_sum, branch_sizes.sum(axis=0))


def information_gain(branches: Array, impurity: Impurity = entropy) -> Array:
    """Return how much a split lowers the impurity: Gain(S, A) = H(S) - Σ |Sv| / |S| H(Sv).

    `branches` has the row counts, with the shape [branch, class]. By default, the impurity H is
    the entropy.
    """
    before = impurity(branches.sum(axis=0))
    after = remainder(branches, impurity)
    return without_rounding(before - after)


def without_rounding(gain: Array) -> Array:
    """Return the array of gains with every gain below 1e-12 replaced by exactly 0, because it is
    only rounding error.

    An attribute that is independent of the class can otherwise get a gain such as -1e-16.
    """
    return np.abs(gain) * (gain >= _SMALLEST_REAL_GAIN)


# ID3 needs nothing more. The functions below serve the other values of the option `criterion`.


def split_information(branches: Array) -> Array:
    """Return the entropy of the branch sizes of a split, which is high if there are many small
    branches. `branches` has the row counts, with the shape [branch, class].
    """
    return entropy(branches.sum(axis=1))


def gain_ratio(branches: Array) -> Array:
    """Return a split's information gain divided by the entropy of its branch sizes, or 0 if it has
    only one branch. `branches` has the row counts, with the shape [branch, class].
    """
    return safe_divide(information_gain(branches), split_information(branches))


def gini(counts: Array) -> Array:
    """Return the Gini index of class counts: 1 - Σ p².

    This is the probability that two rows drawn at random have different classes.
    """
    p = safe_divide(counts, counts.sum(axis=0))
    return (p * (1 - p)).sum(axis=0)


def error_rate(counts: Array) -> Array:
    """Return the share of the rows that are not of the most common class: 1 - max p."""
    rows = counts.sum(axis=0)
    return safe_divide(rows - counts.max(axis=0), rows)


# The impurity function that each criterion uses.
IMPURITIES: dict[str, Impurity] = {
    "gain": entropy,
    "entropy": entropy,
    "gain_ratio": entropy,
    "gini": gini,
    "error": error_rate,
}
