"""Small tools for NumPy arrays.

Many of them work on runs. A run is a group of consecutive elements of one array, such as the counts
of one node among the counts of many nodes.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from id3.support.threads import thread_map

Array = NDArray[Any]

_LOG_TABLE_LIMIT = 2**20  # A table of x * log2(x) up to here takes 8 MB.
_log_table = np.zeros(1)  # The longest such table that has been needed so far.
_SINGLE_THREADED_PRODUCTS = 2**18  # OpenBLAS starts threads for more multiplications than this.
# A Lookup uses a full table if that needs no more entries than this for each key, plus a fixed
# allowance that is small enough to fill quickly.
_TABLE_ENTRIES_PER_KEY = 16
_FREE_TABLE_ENTRIES = 2**18


def narrowest_dtype(span: int) -> np.dtype[Any]:
    """Return the smallest integer dtype that can hold the numbers from 0 to `span`.

    Arithmetic is faster on fewer bytes.
    """
    return np.min_scalar_type(span) if span < 2**32 else np.dtype(np.int64)


def gather(table: Array, index: Array, axis: int | None = None) -> Array:
    """Return `table.take(index, axis)`, in NumPy's fastest mode. An index that is out of range
    wraps around, instead of raising an error.
    """
    return table.take(index, axis, mode="wrap")


def safe_divide(part: Array, whole: Array) -> Array:
    """Return `part / whole` element by element, where 0 / 0 gives 0. `whole` must not be negative,
    and may be 0 only where `part` is 0.
    """
    return part / np.maximum(whole, 1 if whole.dtype.kind == "i" else 1e-300)


def whole_if_possible(weights: Array) -> Array:
    """Return the weights as integers if all of them are whole numbers, and otherwise unchanged.

    Integers add up without rounding errors.
    """
    return weights if (weights % 1).any() else weights.astype(np.int64)


def times_log2(x: Array) -> Array:
    """Return x * log2(x) for each element of `x`, where 0 gives 0.

    Small integers are looked up in a table, which is several times faster than computing them.
    """
    if x.dtype.kind == "i" and (largest := int(x.max(initial=0))) < _LOG_TABLE_LIMIT:
        return gather(_times_log2_table(largest), x)
    return x * np.log2(np.where(x > 0, x, 1.0))


def _times_log2_table(largest: int) -> Array:
    """Return an array that holds x * log2(x) at position x, for each integer x up to `largest`.

    One table serves all calls. It is replaced by a longer one when it is too short.
    """
    global _log_table
    table = _log_table
    if len(table) <= largest:
        table = np.arange(2.0 ** largest.bit_length())
        table[1:] *= np.log2(table[1:])
        _log_table = table
    return table


def concatenate_each(groups: Sequence[Sequence[Array]]) -> list[Array]:
    """Return `[np.concatenate(arrays) for arrays in groups]`, computed on several threads if the
    arrays are large.
    """
    return thread_map(np.concatenate, groups, len(groups) * sum(map(len, groups[0])))


def pack_narrow(high: Array, low: Array, base: int, span: int) -> Array:
    """Combine two integer arrays into one array of keys, `high * base + low`. Every key must be
    less than `span`, and the result has the smallest integer dtype that can hold `span`.
    """
    keys = high.astype(narrowest_dtype(span))
    keys *= base
    keys += low.astype(keys.dtype, copy=False)
    return keys


def pack_int64(high: Array, low: Array, base: int) -> Array:
    """Combine two integer arrays into the 64-bit keys `high * base + low`.

    The width is explicit because NumPy's default integers have only 32 bits in a browser.
    """
    return high * np.int64(base) + low


def run_starts(keys: Array, *more_keys: Array) -> Array:
    """Return the positions at which each run of equal consecutive values in `keys` begins.

    A change in any array of `more_keys` also begins a run.

    >>> run_starts(np.array([7, 7, 3, 3, 3, 9])).tolist()
    [0, 2, 5]
    """
    is_start = np.empty(len(keys), bool)
    is_start[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=is_start[1:])
    for other in more_keys:
        is_start[1:] |= other[1:] != other[:-1]
    return is_start.nonzero()[0]


def distinct_and_ranks(numbers: Array) -> tuple[Array, Array]:
    """Return the distinct floats of `numbers` in ascending order, and each number's position there.

    All NaNs count as one value, which comes last. This gives the same as `numpy.unique` with
    `return_inverse`, in half the memory.

    >>> distinct_and_ranks(np.array([2.5, np.nan, 1.0, 2.5, np.nan]))[1].tolist()
    [1, 2, 0, 1, 2]
    """
    order = numbers.argsort()
    numbers = gather(numbers, order)
    is_new = np.ones(len(numbers), bool)
    np.not_equal(numbers[1:], numbers[:-1], out=is_new[1:])
    is_new[1:] &= ~np.isnan(numbers[:-1])
    numbers = numbers[is_new]

    rank_in_order = is_new.cumsum(dtype=narrowest_dtype(len(numbers)))
    rank_in_order -= 1
    rank = np.empty_like(rank_in_order)
    rank[order] = rank_in_order
    return numbers, rank


def run_lengths(starts: Array, total: int) -> Array:
    """Return the length of each run in an array of `total` elements, given where the runs start.

    >>> run_lengths(np.array([0, 2, 5]), 6).tolist()
    [2, 3, 1]
    """
    lengths = np.empty(len(starts), np.intp)
    np.subtract(starts[1:], starts[:-1], out=lengths[:-1])
    lengths[-1:] = total - starts[-1:]
    return lengths


def run_offsets(lengths: Array) -> Array:
    """Return the cumulative sum of `lengths`, with a 0 in front.

    These are the positions at which consecutive runs of those lengths begin, followed by the
    position at which the last one ends.

    >>> run_offsets(np.array([2, 3, 1])).tolist()
    [0, 2, 5, 6]
    """
    bounds = np.zeros(len(lengths) + 1, np.intp)
    lengths.cumsum(out=bounds[1:])
    return bounds


def concatenated_ranges(starts: Array, lengths: Array) -> Array:
    """Return `range(start, start + length)` for each start and length, joined into one array.

    >>> concatenated_ranges(np.array([10, 20]), np.array([2, 3])).tolist()
    [10, 11, 20, 21, 22]
    """
    index = (starts - run_offsets(lengths)[:-1]).repeat(lengths)
    index += np.arange(len(index))
    return index


def first_largest(values: Array, starts: Array, tie: float) -> Array:
    """Return an array with the index of the largest element in each consecutive section of
    `values`. `starts` has the index at which each section begins. Elements within `tie` of the
    largest count as equal to it, and the first of them is chosen.
    """
    good_enough = np.maximum.reduceat(values, starts) - tie
    tied = (values >= good_enough.repeat(run_lengths(starts, len(values)))).nonzero()[0]
    return tied[tied.searchsorted(starts)]


def equal_cost_runs(cost: Array, budget: float) -> list[int]:
    """Divide a sequence of items into consecutive groups of about equal total cost, and return the
    list of boundaries. `cost` has each item's cost, and there are just enough groups to aim for
    less than `budget` in each. For example, [0, 3, 5] means items 0 to 2, and then items 3 and 4.
    """
    spent = cost.cumsum()
    if spent[-1] < budget:
        return [0, len(cost)]
    n_runs = spent[-1] // budget + 1
    midpoint = spent - cost / 2  # An item belongs to the run in which its midpoint falls.
    run = midpoint * n_runs // spent[-1]
    return [0, *(np.diff(run).nonzero()[0] + 1).tolist(), len(cost)]


def running_sum(values: Array, starts: Array, lengths: Array) -> Array:
    """Return the cumulative sum of `values`, restarting from zero at each position in `starts`.

    `lengths` gives the number of values from each start to the next. The result has the dtype of
    `values`, which must be able to hold their total.
    """
    total = values.cumsum(dtype=values.dtype)
    total -= (total[starts] - values[starts]).repeat(lengths)
    return total


def runs_within_budget(costs: Sequence[float], budget: float) -> Iterator[slice]:
    """Yield slices that divide `costs` into consecutive groups, each as long as possible while its
    sum is at most `budget`. An item that costs more than the budget forms a group by itself.
    """
    start, spent = 0, 0.0
    for index, cost in enumerate(costs):
        if spent + cost > budget and index > start:
            yield slice(start, index)
            start, spent = index, 0.0
        spent += cost
    if costs:
        yield slice(start, len(costs))


def single_threaded_matmul(small: Array, wide: Array) -> Array:
    """Return the matrix product `small @ wide`, computed in pieces so that BLAS uses one thread.

    Threads that BLAS started would compete with our own.
    """
    step = max(_SINGLE_THREADED_PRODUCTS // small.size, 1)
    if wide.shape[1] <= step:
        return small @ wide
    product = np.empty((len(small), wide.shape[1]))
    whole = wide.shape[1] // step * step

    def as_blocks(array: Array) -> Array:
        """Return a view of a matrix as a stack of blocks of columns, with the shape [block, row,
        column]. Each block is `step` columns wide, where `step` comes from the enclosing function.
        Leftover columns at the end are omitted.
        """
        return array[:, :whole].reshape(len(array), -1, step).swapaxes(0, 1)

    np.matmul(small, as_blocks(wide), out=as_blocks(product))
    np.matmul(small, wide[:, whole:], out=product[:, whole:])
    return product


class Lookup:
    """A vectorised dictionary from integer keys to integers, which gives -1 for an absent key.

    The keys must be sorted, distinct and less than `span`. They are stored in a table with an entry
    for every possible key if that is small enough, and are otherwise found by binary search.
    """

    def __init__(self, keys: Array, values: Array, span: int) -> None:
        """Build a mapping from each integer in the array `keys` to the matching integer in
        `values`. The keys must be sorted, distinct, and from 0 to `span` - 1.
        """
        self._keys: Array | None = None
        if span <= _TABLE_ENTRIES_PER_KEY * len(keys) + _FREE_TABLE_ENTRIES:
            self._values = np.full(span, -1, values.dtype)
            self._values[keys] = values
        else:
            self._keys = np.concatenate([keys, [span]])
            self._values = np.concatenate([values, [-1]])

    def __call__(self, keys: Array) -> Array:
        """Look up an array of integer `keys` in this mapping, and return an array of their values,
        with -1 for each key that is absent.
        """
        if self._keys is None:
            return gather(self._values, keys)
        position = self._keys.searchsorted(keys)
        return np.where(self._keys[position] == keys, self._values[position], -1)
