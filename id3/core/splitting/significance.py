"""Quinlan's (1986) chi-square test of whether a test's branches are independent of the class."""

import math
from typing import NamedTuple

import numpy as np

from id3.core.counting.counts import SparseCounts
from id3.support.arrays import Array, concatenated_ranges, pack_int64

_erfc = np.vectorize(math.erfc, [float])
_log_gamma = np.vectorize(math.lgamma, [float])


class ChiSquare(NamedTuple):
    statistic: Array
    freedom: Array
    p_value: Array


def chi_square(branches: SparseCounts) -> ChiSquare:
    """For each pair, Σ (observed - expected)² / expected over its branches and classes.

    That equals Σ observed² / expected - rows, to which the cells with no rows add nothing.
    """
    pair = branches.pair.astype(np.intp)
    observed = branches.weight.astype(float)
    rows = np.bincount(pair, observed)
    expected = 1 / rows[pair]
    freedom = np.ones(len(rows), np.int64)
    for side in branches.value, branches.label:
        span = int(side.max()) + 1
        margins, margin = np.unique(pack_int64(pair, side, span), return_inverse=True)
        expected *= np.bincount(margin, observed)[margin]
        freedom *= np.bincount(margins // span) - 1
    statistic = np.maximum(np.bincount(pair, observed**2 / expected) - rows, 0)
    return ChiSquare(statistic, freedom, np.where(freedom > 0, upper_tail(statistic, freedom), 1))


def upper_tail(statistic: Array, freedom: Array) -> Array:
    """The chance of so large a chi-square. It is written out, as a browser has no SciPy.

    With h half the statistic, it is Σ h^k / (e^h k!) for k = freedom / 2 - 1, and so on down by
    ones to 0 or ½; an odd freedom adds erfc √h. Terms far from the largest are too small to count.
    """
    h = np.maximum(statistic / 2, 1e-300)
    is_odd = freedom % 2
    reach = 9 * np.sqrt(h) + 30
    first = np.maximum(np.minimum(freedom // 2, h) - reach, 0).astype(np.intp)
    n_terms = np.minimum(freedom // 2, h + reach).astype(np.intp) - first
    pair = np.arange(len(h)).repeat(n_terms)
    k = concatenated_ranges(first, n_terms) + is_odd[pair] / 2
    terms = np.exp(k * np.log(h[pair]) - h[pair] - _log_gamma(k + 1))
    return np.minimum(np.bincount(pair, terms, len(h)) + is_odd * _erfc(np.sqrt(h)), 1)
