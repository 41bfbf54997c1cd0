"""Sorting a categorical attribute's values by the first principal component of their class shares.

With more than two classes, no single order of the values is sure to contain the best grouping.
The direction in which the values' class shares vary most gives an order that usually contains a
good one (Coppersmith, Hong and Hosking, 1999), and only that one order has to be scored.

The component is approximated by a few steps of power iteration. The iteration starts from the
value that contributes most to the variance, so the result does not depend on the names of the
classes. It is written twice, once for each form that counts take.
"""

import numpy as np

from id3.core.counting.counts import SparseCounts
from id3.core.gain import TIE_TOLERANCE
from id3.support.arrays import (
    Array,
    first_largest,
    pack_int64,
    run_lengths,
    run_starts,
    safe_divide,
)

POWER_STEPS = 3
_ROUNDING_ERROR = 1e-12
_SLOTS_PER_CELL = 8  # above this, sorting the keys is cheaper than an array with a slot for each


def positions_from_grid(counts: Array) -> Array:
    """Return each value's position along the component, from 0 to 1, as [value, pair].

    `counts` is [value, class, pair]. A value that has no rows gets an arbitrary position.
    """
    counts = counts.astype(float)
    value_rows = counts.sum(axis=1)
    pair_rows = value_rows.sum(axis=0)
    mean_shares = counts.sum(axis=0) / pair_rows

    def project(direction: Array) -> Array:
        """Return the dot product of each value's class shares with a direction [class, pair]."""
        return safe_divide(np.einsum("vcp,cp->vp", counts, direction), value_rows)

    def standardise(position: Array) -> Array:
        """Give each pair's positions a mean of 0 and a largest magnitude of 1."""
        position = position - (position * value_rows).sum(axis=0) / pair_rows
        position *= value_rows > 0
        return position * _inverse(np.abs(position).max(axis=0))

    # The squared distance of each value's class shares from the mean shares.
    distance = safe_divide(np.einsum("vcp,vcp->vp", counts, counts), value_rows**2)
    distance += (mean_shares**2).sum(axis=0) - 2 * project(mean_shares)
    variance = distance * value_rows / pair_rows
    start = (variance >= variance.max(axis=0) - TIE_TOLERANCE).argmax(axis=0)

    position = standardise(np.arange(len(counts))[:, None] == start)
    for _ in range(POWER_STEPS):
        direction = np.einsum("vcp,vp->cp", counts, position) / pair_rows
        position = standardise(project(direction))
    return (position + 1) / 2


def positions_from_cells(cells: SparseCounts) -> Array:
    """Return the same positions for sparse counts: one for each value that a pair has."""
    counts = cells.weight.astype(float)
    first_cell = cells.value_starts()
    value_of_cell = np.arange(len(first_cell)).repeat(run_lengths(first_cell, len(counts)))
    first_value = run_starts(cells.pair[first_cell])
    n_values = run_lengths(first_value, len(first_cell))
    class_of_cell = _number_classes_of_pairs(cells)

    def sum_by_value(terms: Array) -> Array:
        return np.bincount(value_of_cell, terms)

    def sum_by_class(terms: Array) -> Array:
        """Return for each cell the sum over the cells of its pair and class."""
        return np.bincount(class_of_cell, terms).take(class_of_cell)

    def over_pair(reduce: np.ufunc, terms: Array) -> Array:
        """Return for each value the sum or maximum over the values of its pair."""
        return reduce.reduceat(terms, first_value).repeat(n_values)

    value_rows = sum_by_value(counts)
    value_share = value_rows / over_pair(np.add, value_rows)
    share_of_value = counts / value_rows.take(value_of_cell)
    share_of_pair = share_of_value * value_share.take(value_of_cell)

    def standardise(position: Array) -> Array:
        """Give each pair's positions a mean of 0 and a largest magnitude of 1."""
        position = position - over_pair(np.add, position * value_share)
        return position * _inverse(over_pair(np.maximum, np.abs(position)))

    # The squared distance of each value's class shares from the mean shares.
    along_mean = sum_by_value(share_of_value * sum_by_class(share_of_pair))
    distance = sum_by_value(share_of_value**2)
    distance += over_pair(np.add, along_mean * value_share) - 2 * along_mean
    is_start = np.zeros(len(first_cell), bool)
    is_start[first_largest(distance * value_share, first_value, TIE_TOLERANCE)] = True

    position = standardise(is_start)
    for _ in range(POWER_STEPS):
        direction = sum_by_class(share_of_pair * position.take(value_of_cell))
        position = standardise(sum_by_value(share_of_value * direction))
    return (position + 1) / 2


def _number_classes_of_pairs(cells: SparseCounts) -> Array:
    """Return a small number for each cell, which the cells of one pair and class share."""
    keys = pack_int64(cells.pair.astype(np.intp), cells.label, int(cells.label.max()) + 1)
    if keys[-1] > _SLOTS_PER_CELL * len(keys):
        _, keys = np.unique(keys, return_inverse=True)
    return keys.astype(np.intp, copy=False)


def _inverse(spread: Array) -> Array:
    """Return 1 / spread, or 0 where the spread is only rounding error and must not be magnified."""
    return (spread > _ROUNDING_ERROR) / np.maximum(spread, _ROUNDING_ERROR)
