"""Quinlan's (1986) chi-square test of whether a test's branches are independent of the class."""

from typing import NamedTuple

import numpy as np

from id3.counting.counts import Cells
from id3.support.arrays import Array


class ChiSquare(NamedTuple):
    statistic: Array
    freedom: Array
    p_value: Array


def chi_square(branches: Cells) -> ChiSquare:
    """For each pair, Σ (observed - expected)² / expected over its branches and classes.

    That equals Σ observed² / expected - rows, to which the cells with no rows add nothing.
    """
    from scipy.special import chdtrc  # slow to import, and seldom wanted

    pair, observed = branches.pair.astype(np.intp), branches.weight.astype(float)
    rows = np.bincount(pair, observed)
    expected, freedom = 1 / rows[pair], np.ones(len(rows), np.intp)
    for side in branches.value, branches.label:
        span = int(side.max()) + 1
        margins, margin = np.unique(pair * span + side, return_inverse=True)
        expected *= np.bincount(margin, observed)[margin]
        freedom *= np.bincount(margins // span) - 1
    statistic = np.maximum(np.bincount(pair, observed**2 / expected) - rows, 0)
    return ChiSquare(statistic, freedom, np.where(freedom > 0, chdtrc(freedom, statistic), 1.0))
