"""Confidence intervals for a proportion."""

from statistics import NormalDist

import numpy as np

from id3.support.arrays import Array


def wilson_limit(rate: Array, rows: Array, quantile: float) -> Array:
    """Return one end of the Wilson confidence interval for a proportion `rate` that was observed in
    `rows` rows. `quantile` chooses the end: 0.025 and 0.975 give the lower and upper ends of the
    95% interval.
    """
    z = NormalDist().inv_cdf(quantile)
    spread = z * np.sqrt(rate * (1 - rate) / rows + z**2 / (4 * rows**2))
    return (rate + z**2 / (2 * rows) + spread) / (1 + z**2 / rows)
