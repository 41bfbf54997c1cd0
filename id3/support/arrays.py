"""Small tools for NumPy arrays: narrow keys, runs, and look-up."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from id3.support.threads import thread_map

Array = NDArray[Any]


def narrowest_dtype(span: int) -> np.dtype[Any]:
    """The smallest type for whole numbers up to `span`. Arithmetic is faster in fewer bytes."""
    return np.min_scalar_type(span) if span < 2**32 else np.dtype(np.int64)


def gather(table: Array, index: Array, axis: int | None = None) -> Array:
    """`take` in its fastest mode, which checks no bounds. Negative indices count from the end."""
    return table.take(index, axis, mode="wrap")


def safe_divide(part: Array, whole: Array) -> Array:
    """part / whole, where nothing of nothing is 0."""
    return part / np.maximum(whole, 1 if whole.dtype.kind == "i" else 1e-300)


def whole_if_possible(weights: Array) -> Array:
    """Whole weights as integers, which add up exactly."""
    return weights if (weights % 1).any() else weights.astype(np.int64)


def times_log2(x: Array) -> Array:
    """x log2 x, and 0 for 0. Small whole numbers are looked up, which is several times faster."""
    if x.dtype.kind == "i" and (largest := int(x.max(initial=0))) < 2**20:
        return gather(_times_log2_table(largest.bit_length()), x)
    return x * np.log2(np.where(x > 0, x, 1.0))


@cache
def _times_log2_table(bits: int) -> Array:
    """Return x log2 x for each x below 2**bits. It is computed in place to save memory."""
    table = np.arange(2.0**bits)
    table[1:] *= np.log2(table[1:])
    return table


def concatenate_each(groups: Sequence[Sequence[Array]]) -> list[Array]:
    return thread_map(np.concatenate, groups, len(groups) * sum(map(len, groups[0])))


def pack_narrow(high: Array, low: Array, base: int, span: int) -> Array:
    """high * base + low, in a type just wide enough for `span`."""
    keys = high.astype(narrowest_dtype(span))
    keys *= base
    keys += low.astype(keys.dtype, copy=False)
    return keys


def pack_int64(high: Array, low: Array, base: int) -> Array:
    """high * base + low in 64 bits. In a browser, NumPy's own integers have only 32."""
    return high * np.int64(base) + low


def run_starts(keys: Array, *more_keys: Array) -> Array:
    """Return where each run of equal keys begins. A change in any of the arrays starts a run."""
    is_start = np.empty(len(keys), bool)
    is_start[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=is_start[1:])
    for other in more_keys:
        is_start[1:] |= other[1:] != other[:-1]
    return is_start.nonzero()[0]


def run_lengths(starts: Array, total: int) -> Array:
    lengths = np.empty(len(starts), np.intp)
    np.subtract(starts[1:], starts[:-1], out=lengths[:-1])
    lengths[-1:] = total - starts[-1:]
    return lengths


def run_offsets(lengths: Array) -> Array:
    """Where consecutive runs of these lengths begin, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.intp)
    lengths.cumsum(out=bounds[1:])
    return bounds


def concatenated_ranges(starts: Array, lengths: Array) -> Array:
    """range(start, start + length) for each, end to end."""
    index = (starts - run_offsets(lengths)[:-1]).repeat(lengths)
    index += np.arange(len(index))
    return index


def first_largest(values: Array, starts: Array, tie: float) -> Array:
    """The position in each run of the first value that is within `tie` of the run's largest."""
    good_enough = np.maximum.reduceat(values, starts) - tie
    tied = (values >= good_enough.repeat(run_lengths(starts, len(values)))).nonzero()[0]
    return tied[tied.searchsorted(starts)]


def equal_cost_runs(cost: Array, budget: float) -> list[int]:
    """Bounds that cut neighbours into runs of about equal cost, each near `budget`."""
    spent = cost.cumsum()
    if spent[-1] < budget:
        return [0, len(cost)]
    run = (spent - cost / 2) * (spent[-1] // budget + 1) // spent[-1]
    return [0, *(np.diff(run).nonzero()[0] + 1).tolist(), len(cost)]


def running_sum(values: Array, starts: Array, lengths: Array) -> Array:
    """A cumulative sum that begins again at each run."""
    total = values.cumsum()
    total -= (total[starts] - values[starts]).repeat(lengths)
    return total


def runs_within_budget(costs: Sequence[float], budget: float) -> Iterator[slice]:
    """The longest runs of neighbours that keep within `budget`; one alone may exceed it."""
    start, spent = 0, 0.0
    for index, cost in enumerate(costs):
        if spent + cost > budget and index > start:
            yield slice(start, index)
            start, spent = index, 0.0
        spent += cost
    if costs:
        yield slice(start, len(costs))


def single_threaded_matmul(small: Array, wide: Array) -> Array:
    """small @ wide, in slices too small for BLAS to start threads, which would fight ours."""
    step = max(2**18 // small.size, 1)
    if wide.shape[1] <= step:
        return small @ wide
    product = np.empty((len(small), wide.shape[1]))
    whole = wide.shape[1] // step * step

    def slices(array: Array) -> Array:
        return array[:, :whole].reshape(len(array), -1, step).swapaxes(0, 1)

    np.matmul(small, slices(wide), out=slices(product))
    np.matmul(small, wide[:, whole:], out=product[:, whole:])
    return product


class Lookup:
    """A map from sorted distinct keys below `span` to numbers; any other key gives -1."""

    def __init__(self, keys: Array, values: Array, span: int) -> None:
        self._keys: Array | None = None
        if span <= 16 * len(keys) + 2**18:
            self._values = np.full(span, -1, values.dtype)
            self._values[keys] = values
        else:
            self._keys = np.concatenate([keys, [span]])
            self._values = np.concatenate([values, [-1]])

    def __call__(self, keys: Array) -> Array:
        if self._keys is None:
            return gather(self._values, keys)
        position = self._keys.searchsorted(keys)
        return np.where(self._keys[position] == keys, self._values[position], -1)
