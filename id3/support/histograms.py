"""Counting whole-number keys: in a table when they are dense, by sorting when not."""

import sys
from functools import lru_cache

import numpy as np

from id3.support.arrays import Array, run_lengths, run_starts
from id3.support.tuning import tuning

_FRACTIONS_THAT_SUM_SAFELY = 2_000
_KEYS_AT_ONCE = 2**19


def histograms(keys: Array, weights: Array | None, span: int) -> Array:
    """[line, key]: the count or weight of each key below `span`, for lines that share weights."""
    if weights is None or weights.dtype.kind != "f" or len(weights) <= _FRACTIONS_THAT_SUM_SAFELY:
        return _add_up(keys, weights, span)
    # Rounding piles up over a long sum, until it could pass for gain. Cut to the precision of
    # the total, weights add up exactly, and what was cut off is too small to pile up.
    large = 2 * weights.sum()
    coarse = weights + large - large
    return _add_up(keys, coarse, span) + _add_up(keys, weights - coarse, span)


def tally(keys: Array, weights: Array | None, span: int) -> tuple[Array, Array]:
    """The distinct keys, all below `span`, in order, and the count or weight of each."""
    distinct: Array
    sums: Array
    if span <= 2 * len(keys) + 4096:
        sums = histograms(keys[None], weights, span)[0]
        distinct = (sums > 0).nonzero()[0]
        sums = sums[distinct]
    elif weights is None:
        ordered = keys.astype(np.int32 if span < 2**31 else np.int64)  # half the bytes to sort
        ordered.sort()
        starts = run_starts(ordered)
        distinct, sums = ordered.take(starts), run_lengths(starts, len(keys))
    else:
        distinct, position = np.unique(keys, return_inverse=True)
        sums = histograms(position[None], weights, len(distinct))[0]
    return distinct, sums.astype(np.int64 if weights is None else weights.dtype, copy=False)


def _add_up(keys: Array, weights: Array | None, span: int) -> Array:
    (n_lines, length), sparse = keys.shape, sys.modules.get("scipy.sparse")
    if sparse is None or keys.size < tuning.keys_worth_scipy:
        if n_lines > 1:
            keys = keys + np.arange(0, n_lines * span, span)[:, None]
        tiled = weights if weights is None else np.tile(weights, n_lines)
        sums = np.bincount(keys.ravel(), tiled, n_lines * span).reshape(n_lines, span)
        return sums if weights is None else sums.astype(weights.dtype, copy=False)

    # Making a sparse matrix dense sums its repeated entries twice as fast as bincount, and frees
    # the GIL. scikit-learn has loaded SciPy already; a command would lose more by importing it.
    sums = np.empty((n_lines, span), np.int32 if weights is None else weights.dtype)
    step = max(_KEYS_AT_ONCE // length, 1)
    for first in range(0, n_lines, step):
        some = keys[first : first + step].astype(np.int32)
        values = _ones(some.size.bit_length()) if weights is None else np.tile(weights, len(some))
        bounds = np.arange(0, some.size + 1, length, dtype=np.int32)
        matrix = sparse.csr_array((values[: some.size], some.ravel(), bounds), (len(some), span))
        matrix.toarray(out=sums[first : first + step])
    return sums


@lru_cache(maxsize=8)
def _ones(bits: int) -> Array:
    return np.ones(2**bits, np.int32)
