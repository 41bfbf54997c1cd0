"""Count how often each integer key occurs, with or without weights."""

import sys
from collections.abc import Sequence

import numpy as np

from id3.support.arrays import Array, run_lengths, run_starts
from id3.support.tuning import tuning

# The rounding error in a sum of this many fractional weights is too small to look like a gain.
_FRACTIONS_THAT_SUM_SAFELY = 2_000
_KEYS_AT_ONCE = 2**16  # Few enough to stay in the processor's cache.
# Counting in an array is faster than sorting while it needs no more entries than this for each
# key, plus a fixed allowance. Both were chosen by experiment.
_ARRAY_ENTRIES_PER_KEY = 2
_FREE_ARRAY_ENTRIES = 4096


def histogram(keys: Array, weights: Array | None, span: int) -> Array:
    """Return an array of length `span` with the number of times that each integer occurs in `keys`,
    like np.bincount. If `weights` is not None, it has each integer's total weight instead.
    """
    if weights is None and len(keys) < tuning.keys_worth_scipy:
        return np.bincount(keys, None, span)
    sums = cross_tabulate(keys[None], [0], span, None, 1, weights).ravel()
    return sums if weights is not None else sums.astype(np.int64, copy=False)


def count_keys(keys: Array, weights: Array | None, span: int) -> tuple[Array, Array]:
    """Return two arrays: the distinct integers in `keys` in ascending order, and how often each
    occurs. If `weights` is not None, the second has each one's total weight instead. Every key must
    be from 0 to `span` - 1.

    Keys are counted in an array if that is small enough, and otherwise by sorting. A key whose
    total weight is zero may be left out.
    """
    if span <= _ARRAY_ENTRIES_PER_KEY * len(keys) + _FREE_ARRAY_ENTRIES:
        sums = histogram(keys, weights, span)
        found = (sums > 0).nonzero()[0]
        return found, sums[found]
    if weights is None:
        ordered = keys.astype(np.int32 if span < 2**31 else np.int64)  # Fewer bytes sort faster.
        ordered.sort()
        starts = run_starts(ordered)
        return ordered.take(starts), run_lengths(starts, len(keys))
    distinct, position = np.unique(keys, return_inverse=True)
    return distinct, histogram(position, weights, len(distinct))


def cross_tabulate(
    codes: Array,
    columns: Sequence[int],
    width: int,
    bins: Array | None,
    n_bins: int,
    weights: Array | None,
) -> Array:
    """Cross-tabulate each of the selected `columns` of a table with a grouping of its rows. `codes`
    is the table, as integers below `width` in an array [column, row]. `bins` has each row's group,
    below `n_bins`, or is None for one group. Return an array [selected column, value, group] of row
    counts, or of total `weights` if those are given.
    """
    if weights is None or weights.dtype.kind != "f" or len(weights) <= _FRACTIONS_THAT_SUM_SAFELY:
        sums = _sum_by_key(codes, columns, width * n_bins, bins, n_bins, weights)
    else:
        # Rounding errors accumulate in a long sum until they could look like a gain. So each
        # weight is split into a coarse part, which has the precision of the total and adds up
        # exactly, and a remainder, whose errors are too small to matter.
        large = 2 * weights.sum()
        coarse = weights + large - large
        sums = _sum_by_key(codes, columns, width * n_bins, bins, n_bins, coarse)
        sums += _sum_by_key(codes, columns, width * n_bins, bins, n_bins, weights - coarse)
    return sums.reshape(len(columns), width, n_bins)


def _sum_by_key(
    codes: Array,
    columns: Sequence[int],
    span: int,
    bins: Array | None,
    n_bins: int,
    weights: Array | None,
) -> Array:
    """For each of the selected `columns` of the integer array `codes` [column, row], count the rows
    by the key `value * n_bins + bins[row]`. If `bins` is None, the key is the value itself. Every
    key is below `span`. Return an array [selected column, key] of row counts, or of total `weights`
    if those are given.
    """
    n_rows = codes.shape[1]
    sparse = sys.modules.get("scipy.sparse")
    step = min(_KEYS_AT_ONCE // max(n_rows, 1) + 1, len(columns))
    tiled = None if weights is None else np.tile(weights, step)
    if sparse is None or len(columns) * n_rows < tuning.keys_worth_scipy or span >= 2**31:
        matrix = None
        keys = np.empty((step, n_rows), np.intp)
        sums = np.empty((len(columns), span), np.intp if tiled is None else tiled.dtype)
    else:
        # Making a sparse matrix dense sums its repeated entries faster than bincount, and frees
        # the GIL: without it, a fit of connect-4 takes a quarter longer. But to import SciPy takes
        # longer than that whole fit, so it is used only if scikit-learn has already loaded it.
        tiled = np.ones(step * n_rows, np.int32) if tiled is None else tiled
        bounds = np.arange(0, len(tiled) + 1, n_rows, dtype=np.int32)
        matrix = sparse.csr_array((tiled, np.zeros(len(tiled), np.int32), bounds), (step, span))
        keys = matrix.indices.reshape(step, n_rows)
        sums = np.empty((len(columns), span), tiled.dtype)

    for first in range(0, len(columns), step):
        # The last step overlaps the one before it, so that it also fills the buffer.
        first = min(first, len(columns) - step)
        keys[:] = (
            codes[columns[first]] if step == 1 else codes.take(columns[first : first + step], 0)
        )
        if bins is not None:
            keys *= n_bins
            keys += bins
        if matrix is not None:
            matrix.toarray(out=sums[first : first + step])
        else:
            keys[1:] += np.arange(span, step * span, span)[:, None]
            counts = np.bincount(keys.ravel(), tiled, step * span)
            sums[first : first + step] = counts.reshape(step, span)
    return sums
