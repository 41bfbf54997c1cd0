"""Grouping and look-up over integer keys: by a table when keys are dense, by sorting when not."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def run_starts(keys: Array) -> Array:
    """Where each run of equal keys begins."""
    is_start = np.empty(len(keys), bool)
    is_start[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=is_start[1:])
    return is_start.nonzero()[0]


def run_lengths(starts: Array, total: int) -> Array:
    lengths = np.empty(len(starts), np.intp)
    np.subtract(starts[1:], starts[:-1], out=lengths[:-1])
    lengths[-1:] = total - starts[-1:]
    return lengths


def offsets(lengths: Array) -> Array:
    """Where consecutive runs of these lengths begin, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.intp)
    lengths.cumsum(out=bounds[1:])
    return bounds


def running_sum(values: Array, starts: Array, lengths: Array) -> Array:
    """A cumulative sum that begins again at each run."""
    total = values.cumsum()
    total -= (total[starts] - values[starts]).repeat(lengths)
    return total


def tally(keys: Array, weights: Array | None, span: int) -> tuple[Array, Array]:
    """The distinct keys, all below `span`, in order, and the count or weight of each."""
    distinct: Array
    sums: Array
    if span <= 2 * len(keys) + 4096:
        sums = np.bincount(keys, weights)
        distinct = (sums > 0).nonzero()[0]
        sums = sums[distinct]
    elif weights is None:
        ordered = keys.astype(np.int32 if span < 2**31 else np.int64)  # half the bytes to sort
        ordered.sort()
        starts = run_starts(ordered)
        distinct, sums = ordered.take(starts), run_lengths(starts, len(keys))
    else:
        distinct, position = np.unique(keys, return_inverse=True)
        sums = np.bincount(position, weights)
    return distinct, sums if weights is None else sums.astype(weights.dtype, copy=False)


def thin_product(tall: Array, small: Array) -> Array:
    """tall @ small, in slices too small for BLAS to start threads, which would fight ours."""
    step = max(2**18 // small.size, 1)
    whole = len(tall) - len(tall) % step
    if not whole:
        return tall @ small
    product = np.empty((len(tall), small.shape[1]))
    np.matmul(
        tall[:whole].reshape(-1, step, len(small)),
        small,
        out=product[:whole].reshape(-1, step, small.shape[1]),
    )
    product[whole:] = tall[whole:] @ small
    return product


class Lookup:
    """A map from sorted distinct keys below `span` to numbers; any other key gives -1."""

    def __init__(self, keys: Array, values: Array, span: int) -> None:
        self._keys: Array | None = None
        if span <= 16 * len(keys) + 2**18:
            self._values = np.full(span, -1, np.intp)
            self._values[keys] = values
        else:
            self._keys, self._values = (
                np.concatenate([keys, [span]]),
                np.concatenate([values, [-1]]),
            )

    def __call__(self, keys: Array) -> Array:
        if self._keys is None:
            return self._values.take(keys)
        position = self._keys.searchsorted(keys)
        return np.where(self._keys[position] == keys, self._values[position], -1)
