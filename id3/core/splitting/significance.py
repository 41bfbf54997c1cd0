"""The chi-square test of whether the branch that a row takes is independent of its class.

Quinlan (1986) proposed it to stop ID3 from fitting noise.
"""

import math
from typing import NamedTuple

import numpy as np

from id3.core.counting.counts import SparseCounts
from id3.support.arrays import Array, concatenated_ranges, pack_int64

_erfc = np.vectorize(math.erfc, [float])
_log_gamma = np.vectorize(math.lgamma, [float])

# The terms of the tail's series are Poisson probabilities. They are too small to matter beyond this
# many standard deviations, plus this many terms, from the largest one.
_STANDARD_DEVIATIONS_TO_SUM = 9
_EXTRA_TERMS_TO_SUM = 30
# This prevents the logarithm of zero.
_SMALLEST_STATISTIC = 1e-300


class ChiSquare(NamedTuple):
    """The results of chi-square tests. Each array has an item for each split that was tested."""

    statistic: Array
    freedom: Array  # The degrees of freedom.
    p_value: Array


def chi_square(branches: SparseCounts) -> ChiSquare:
    """Run a chi-square test of independence between branch and class for each of several splits.
    `branches` lists the nonzero row counts by split, branch and class. Return a record of three
    arrays: each split's statistic, degrees of freedom and p-value.

    The statistic is Σ (observed - expected)² / expected. That equals Σ observed² / expected - rows,
    to which the counts of zero add nothing, so sparse counts are enough.
    """
    pair = branches.pair.astype(np.intp)
    observed = branches.weight.astype(float)
    rows = np.bincount(pair, observed)

    # expected = branch total * class total / rows, and freedom = (branches - 1) * (classes - 1).
    expected = 1 / rows[pair]
    freedom = np.ones(len(rows), np.int64)
    for category in branches.value, branches.label:
        n_categories = int(category.max()) + 1
        keys, index = np.unique(pack_int64(pair, category, n_categories), return_inverse=True)
        expected *= np.bincount(index, observed)[index]
        freedom *= np.bincount(keys // n_categories) - 1

    statistic = np.maximum(np.bincount(pair, observed**2 / expected) - rows, 0)
    p_value = np.where(freedom > 0, upper_tail(statistic, freedom), 1)
    return ChiSquare(statistic, freedom, p_value)


def upper_tail(statistic: Array, freedom: Array) -> Array:
    """Return the p-value of each chi-square `statistic`: the probability that a chi-square variable
    with `freedom` degrees of freedom is at least that large.

    SciPy has this function, but the calculator in the browser does not load SciPy.

    With h = statistic / 2, the probability is the sum of h^k / (e^h k!) for k = freedom / 2 - 1,
    freedom / 2 - 2, and so on down to 0 or ½. If `freedom` is odd, erfc(√h) is added.
    """
    h = np.maximum(statistic / 2, _SMALLEST_STATISTIC)
    is_odd = freedom % 2
    half_width = _STANDARD_DEVIATIONS_TO_SUM * np.sqrt(h) + _EXTRA_TERMS_TO_SUM
    first_term = np.maximum(np.minimum(freedom // 2, h) - half_width, 0).astype(np.intp)
    n_terms = np.minimum(freedom // 2, h + half_width).astype(np.intp) - first_term
    test = np.arange(len(h)).repeat(n_terms)
    k = concatenated_ranges(first_term, n_terms) + is_odd[test] / 2
    terms = np.exp(k * np.log(h[test]) - h[test] - _log_gamma(k + 1))
    return np.minimum(np.bincount(test, terms, len(h)) + is_odd * _erfc(np.sqrt(h)), 1)
