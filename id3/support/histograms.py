"""Counting whole-number keys: in a table when they are dense, by sorting when not."""

import sys
from functools import cache

import numpy as np

from id3.support.arrays import Array, run_lengths, run_starts

_KEYS_WORTH_SCIPY = 6_000
_FRACTIONS_THAT_SUM_SAFELY = 2_000
_KEYS_AT_ONCE = 2**17


def histogram(keys: Array, weights: Array | None, span: int) -> Array:
    """The count or weight of each key below `span`."""
    if weights is None or weights.dtype.kind != "f" or len(keys) <= _FRACTIONS_THAT_SUM_SAFELY:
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
        sums = histogram(keys, weights, span)
        distinct = (sums > 0).nonzero()[0]
        sums = sums[distinct]
    elif weights is None:
        ordered = keys.astype(np.int32 if span < 2**31 else np.int64)  # half the bytes to sort
        ordered.sort()
        starts = run_starts(ordered)
        distinct, sums = ordered.take(starts), run_lengths(starts, len(keys))
    else:
        distinct, position = np.unique(keys, return_inverse=True)
        sums = histogram(position, weights, len(distinct))
    return distinct, sums if weights is None else sums.astype(weights.dtype, copy=False)


def _add_up(keys: Array, weights: Array | None, span: int) -> Array:
    # SciPy's loop for making a sparse row dense sums its repeated keys twice as fast as bincount,
    # and frees the GIL. scikit-learn loads it; a command would lose more by importing it.
    add_row = getattr(sys.modules.get("scipy.sparse._sparsetools"), "csr_todense", None)
    if add_row is None or len(keys) < _KEYS_WORTH_SCIPY or span >= 2**31:
        return np.bincount(keys, weights, span)
    sums = np.zeros(span, np.int64 if weights is None else weights.dtype)
    for start in range(0, len(keys), _KEYS_AT_ONCE):
        some = keys[start : start + _KEYS_AT_ONCE].astype(np.int32)
        if some.view(np.uint32).max() >= span:  # SciPy would write out of bounds
            raise IndexError(f"A key is not below {span}.")
        values = _ones()[: len(some)] if weights is None else weights[start : start + len(some)]
        add_row(1, span, np.array([0, len(some)], np.int32), some, values, sums)
    return sums


@cache
def _ones() -> Array:
    return np.ones(_KEYS_AT_ONCE, np.int64)
