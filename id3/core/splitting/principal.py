"""Sorting a categorical attribute's values by the first principal component of their class shares.

With more than two classes, no single order of the values is sure to contain the best grouping.
The direction in which the values' class shares vary most gives an order that usually contains a
good one (Coppersmith, Hong and Hosking, 1999), and only that one order has to be scored.

The component is approximated by a few steps of power iteration. The iteration starts from the
value that contributes most to the variance, so the result does not depend on the names of the
classes. It is written twice, once for dense counts and once for sparse counts.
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

# Only the order of the values matters, so a rough approximation of the component is enough.
POWER_STEPS = 3
# Positions that differ by less than this are equal.
_ROUNDING_ERROR = 1e-12
# With more possible keys than this for each entry, it is faster to number the keys by sorting them.
_MOST_KEYS_PER_ENTRY = 8


def positions_from_dense(counts: Array) -> Array:
    """Return a sort key from 0 to 1 for each category, by projecting its class proportions onto
    their first principal component. `counts` has the shape [category, class, pair], where a pair is
    one attribute at one node. The result has the shape [category, pair].

    A category that has no rows gets an arbitrary key.
    """
    counts = counts.astype(float)
    value_rows = counts.sum(axis=1)
    pair_rows = value_rows.sum(axis=0)
    mean_shares = counts.sum(axis=0) / pair_rows

    def project(direction: Array) -> Array:
        """Return the dot product of each category's class proportions with `direction`, as an array
        [category, pair]. A pair is one attribute at one node, and `direction` has the shape [class,
        pair]. The proportions come from the enclosing function's `counts`.
        """
        return safe_divide(np.einsum("vcp,cp->vp", counts, direction), value_rows)

    def standardise(position: Array) -> Array:
        """Return `position` with each column shifted to a mean of 0 and scaled to a largest
        absolute value of 1. It has a row for each category, and a column for each attribute at each
        node. The mean is weighted by the categories' row counts, from the enclosing function.
        """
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


def positions_from_sparse(entries: SparseCounts) -> Array:
    """Return a sort key from 0 to 1 for each category, by projecting its class proportions onto
    their first principal component. `entries` lists the nonzero row counts by attribute, node,
    category and class. The result is a flat array with an element for each category of each
    attribute at each node.
    """
    counts = entries.weight.astype(float)
    first_entry = entries.value_starts()
    value_of_entry = np.arange(len(first_entry)).repeat(run_lengths(first_entry, len(counts)))
    first_value = run_starts(entries.pair[first_entry])
    n_values = run_lengths(first_value, len(first_entry))
    class_of_entry = _number_classes_of_pairs(entries)

    def sum_by_value(terms: Array) -> Array:
        """Add up `terms` over the classes, and return an array with one sum for each value of each
        attribute at each node. `terms` is parallel to the enclosing function's `entries`, which has
        an element for each attribute, node, value and class that occur together.
        """
        return np.bincount(value_of_entry, terms)

    def sum_by_class(terms: Array) -> Array:
        """Return an array in which each element of `terms` is replaced by the sum of all the
        elements with the same attribute, node and class. `terms` is parallel to the enclosing
        function's `entries`, which has an element for each attribute, node, value and class that
        occur together.
        """
        return np.bincount(class_of_entry, terms).take(class_of_entry)

    def over_pair(reduce: np.ufunc, terms: Array) -> Array:
        """Return an array in which each element of `terms` is replaced by the sum or the maximum of
        its group. `reduce` is np.add or np.maximum. `terms` has an element for each attribute value
        in the enclosing function, and a group is the values of one attribute at one node.
        """
        return reduce.reduceat(terms, first_value).repeat(n_values)

    value_rows = sum_by_value(counts)
    value_share = value_rows / over_pair(np.add, value_rows)
    share_of_value = counts / value_rows.take(value_of_entry)
    share_of_pair = share_of_value * value_share.take(value_of_entry)

    def standardise(position: Array) -> Array:
        """Return `position` with each group of elements shifted to a mean of 0 and scaled to a
        largest absolute value of 1. It has an element for each category, and a group is the
        categories of one attribute at one node. The mean is weighted by the categories' row counts,
        from the enclosing function.
        """
        position = position - over_pair(np.add, position * value_share)
        return position * _inverse(over_pair(np.maximum, np.abs(position)))

    # The squared distance of each value's class shares from the mean shares.
    along_mean = sum_by_value(share_of_value * sum_by_class(share_of_pair))
    distance = sum_by_value(share_of_value**2)
    distance += over_pair(np.add, along_mean * value_share) - 2 * along_mean
    is_start = np.zeros(len(first_entry), bool)
    is_start[first_largest(distance * value_share, first_value, TIE_TOLERANCE)] = True

    position = standardise(is_start)
    for _ in range(POWER_STEPS):
        direction = sum_by_class(share_of_pair * position.take(value_of_entry))
        position = standardise(sum_by_value(share_of_value * direction))
    return (position + 1) / 2


def _number_classes_of_pairs(entries: SparseCounts) -> Array:
    """Return an array with a group number for each of the class counts listed in `entries`. Two
    counts get the same number exactly when they have the same attribute, node and class. The
    numbers are small enough for np.bincount.
    """
    keys = pack_int64(entries.pair.astype(np.intp), entries.label, int(entries.label.max()) + 1)
    if keys[-1] > _MOST_KEYS_PER_ENTRY * len(keys):
        _, keys = np.unique(keys, return_inverse=True)
    return keys.astype(np.intp, copy=False)


def _inverse(spread: Array) -> Array:
    """Return 1 / spread, or 0 where the spread is only rounding error and must not be magnified."""
    return (spread > _ROUNDING_ERROR) / np.maximum(spread, _ROUNDING_ERROR)
