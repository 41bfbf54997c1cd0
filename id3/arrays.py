"""Grouping and look-up over integer keys: by a table when keys are dense, by sorting when not."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_KEYS_WORTH_SCIPY = 50_000
_ONES = np.ones(2**18, np.int64)


def narrowest(span: int) -> np.dtype[Any]:
    """The smallest type for whole numbers up to `span`. Arithmetic is faster in fewer bytes."""
    return np.min_scalar_type(span) if span < 2**32 else np.dtype(np.int64)


def gather(table: Array, index: Array, axis: int | None = None) -> Array:
    """`take`, for an index known to be in range: NumPy's loop is tightest in this mode."""
    return table.take(index, axis, mode="wrap")


def keeper(chosen: Array) -> Callable[[Array], Array]:
    """A function that keeps the `chosen` entries of a last axis, in some fixed order."""
    n_kept = np.count_nonzero(chosen)
    if n_kept == len(chosen):
        return lambda lines: lines
    if n_kept < 0.8 * len(chosen):
        return partial(gather, index=chosen.nonzero()[0], axis=-1)
    holes, last = (~chosen[:n_kept]).nonzero()[0], chosen[n_kept:].nonzero()[0] + n_kept

    def fill_holes(lines: Array) -> Array:
        kept = lines[..., :n_kept].copy()
        kept[..., holes] = gather(lines, last, axis=-1)
        return kept

    return fill_holes


def stacked(lines: Sequence[Array], length: int, dtype: np.dtype[Any]) -> Array:
    """The lines as one array: with no copy, if they are the lines of one already."""
    whole = lines[0].base if lines else None
    if (
        isinstance(whole, np.ndarray)
        and (whole.shape, whole.dtype) == ((len(lines), length), dtype)
        and whole.flags.c_contiguous
        and all(a.__array_interface__ == b.__array_interface__ for a, b in zip(lines, whole))
    ):
        return whole
    return np.array(lines, dtype).reshape(len(lines), length)


def two_digits(high: Array, low: Array, base: int, span: int) -> Array:
    """high * base + low, in a type just wide enough for `span`."""
    keys = high.astype(narrowest(span))
    keys *= base
    keys += low.astype(keys.dtype, copy=False)
    return keys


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


def histogram(keys: Array, weights: Array | None, span: int) -> Array:
    """The count or weight of each key below `span`."""
    # Making a sparse row dense sums its repeated keys twice as fast as bincount, and frees the
    # GIL. scikit-learn has loaded SciPy already; a command would lose more by importing it.
    if len(keys) < _KEYS_WORTH_SCIPY or "scipy.sparse" not in sys.modules:
        return np.bincount(keys, weights, span)
    if weights is None and len(keys) > len(_ONES) > 8 * span:  # halves stay in cache
        first, second = np.array_split(keys, 2)
        return histogram(first, None, span) + histogram(second, None, span)
    from scipy.sparse import csr_array

    if keys.min() < 0 or keys.max() >= span:  # SciPy would write out of bounds
        raise IndexError(f"A key is not below {span}.")
    index = np.int32 if max(span, len(keys)) < 2**31 else np.int64
    if weights is None:
        weights = _ONES[: len(keys)] if len(keys) <= len(_ONES) else np.ones(len(keys), np.int64)
    row = (weights, keys.astype(index), np.array([0, len(keys)], index))
    counts: Array = csr_array(row, shape=(1, span)).toarray()[0]
    return counts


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
        sums = np.bincount(position, weights)
    return distinct, sums if weights is None else sums.astype(weights.dtype, copy=False)


def greedy_runs(costs: Sequence[float], budget: float) -> Iterator[slice]:
    """The longest runs of neighbours that keep within `budget`; one alone may exceed it."""
    start, spent = 0, 0.0
    for index, cost in enumerate(costs):
        if spent + cost > budget and index > start:
            yield slice(start, index)
            start, spent = index, 0.0
        spent += cost
    if costs:
        yield slice(start, len(costs))


def thin_product(small: Array, wide: Array) -> Array:
    """small @ wide, in slices too small for BLAS to start threads, which would fight ours."""
    step = max(2**18 // small.size, 1)
    if wide.shape[1] <= step:
        return small @ wide
    return np.hstack([small @ wide[:, i : i + step] for i in range(0, wide.shape[1], step)])


class Lookup:
    """A map from sorted distinct keys below `span` to numbers; any other key gives -1."""

    def __init__(self, keys: Array, values: Array, span: int) -> None:
        self._keys: Array | None = None
        if span <= 16 * len(keys) + 2**18:
            self._values = np.full(span, -1, values.dtype)
            self._values[keys] = values
        else:
            self._keys, self._values = (
                np.concatenate([keys, [span]]),
                np.concatenate([values, [-1]]),
            )

    def __call__(self, keys: Array) -> Array:
        if self._keys is None:
            return gather(self._values, keys)
        position = self._keys.searchsorted(keys)
        return np.where(self._keys[position] == keys, self._values[position], -1)
