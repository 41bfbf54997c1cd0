"""Counting whole-number keys: in an array when they are dense, by sorting when not."""

import sys
from collections.abc import Sequence

import numpy as np

from id3.support.arrays import Array, run_lengths, run_starts
from id3.support.tuning import tuning

_FRACTIONS_THAT_SUM_SAFELY = 2_000
_KEYS_AT_ONCE = 2**16


def histogram(keys: Array, weights: Array | None, span: int) -> Array:
    """The count or weight of each key below `span`."""
    if weights is None and len(keys) < tuning.keys_worth_scipy:
        return np.bincount(keys, None, span)
    sums = cross_tabulate(keys[None], [0], span, None, 1, weights).ravel()
    return sums if weights is not None else sums.astype(np.int64, copy=False)


def count_keys(keys: Array, weights: Array | None, span: int) -> tuple[Array, Array]:
    """The distinct keys, all below `span`, in order, and the count or weight of each."""
    if span <= 2 * len(keys) + 4096:
        sums = histogram(keys, weights, span)
        found = (sums > 0).nonzero()[0]
        return found, sums[found]
    if weights is None:
        ordered = keys.astype(np.int32 if span < 2**31 else np.int64)  # half the bytes to sort
        ordered.sort()
        starts = run_starts(ordered)
        return ordered.take(starts), run_lengths(starts, len(keys))
    distinct, position = np.unique(keys, return_inverse=True)
    return distinct, histogram(position, weights, len(distinct))


def cross_tabulate(
    codes: Array,
    lines: Sequence[int],
    width: int,
    bins: Array | None,
    n_bins: int,
    weights: Array | None,
) -> Array:
    """[line, code, bin]: the count or weight of the rows, for some lines of `codes` [line, row]."""
    if weights is None or weights.dtype.kind != "f" or len(weights) <= _FRACTIONS_THAT_SUM_SAFELY:
        sums = _add_up(codes, lines, width * n_bins, bins, n_bins, weights)
    else:
        # Rounding piles up over a long sum, until it could pass for gain. Cut to the precision of
        # the total, weights add up exactly, and what was cut off is too small to pile up.
        large = 2 * weights.sum()
        coarse = weights + large - large
        sums, fine = (
            _add_up(codes, lines, width * n_bins, bins, n_bins, w)
            for w in (coarse, weights - coarse)
        )
        sums += fine
    return sums.reshape(len(lines), width, n_bins)


def _add_up(
    codes: Array,
    lines: Sequence[int],
    span: int,
    bins: Array | None,
    n_bins: int,
    weights: Array | None,
) -> Array:
    n_rows = codes.shape[1]
    sparse = sys.modules.get("scipy.sparse")
    step = min(_KEYS_AT_ONCE // max(n_rows, 1) + 1, len(lines))
    tiled = None if weights is None else np.tile(weights, step)
    if sparse is None or len(lines) * n_rows < tuning.keys_worth_scipy or span >= 2**31:
        matrix = None
        keys = np.empty((step, n_rows), np.intp)
        sums = np.empty((len(lines), span), np.intp if tiled is None else tiled.dtype)
    else:
        # Making a sparse matrix dense sums its repeated entries faster than bincount, and frees
        # the GIL: without it, a fit of connect-4 takes a quarter longer. But to import SciPy takes
        # longer than that whole fit, so it is used only if scikit-learn has already loaded it.
        tiled = np.ones(step * n_rows, np.int32) if tiled is None else tiled
        bounds = np.arange(0, len(tiled) + 1, n_rows, dtype=np.int32)
        matrix = sparse.csr_array((tiled, np.zeros(len(tiled), np.int32), bounds), (step, span))
        keys = matrix.indices.reshape(step, n_rows)
        sums = np.empty((len(lines), span), tiled.dtype)

    for first in range(0, len(lines), step):
        first = min(first, len(lines) - step)  # the last step overlaps, so that it too is full
        keys[:] = codes[lines[first]] if step == 1 else codes.take(lines[first : first + step], 0)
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
