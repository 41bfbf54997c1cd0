"""Finding the exact bin edges of a numeric column without bringing all its values into memory.

A sorted sample of the column's values divides the number line into intervals. The first pass
counts the rows in each interval, which shows the few intervals that contain a bin edge. The second
pass counts the individual values in just those intervals.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from id3.data.columns.number_codes import bin_of
from id3.data.columns.raw import RawColumn
from id3.engines.parts import Chunk, Parts
from id3.engines.value_counts import ValueCounts, merge_counts, merge_counts_by_column
from id3.support.arrays import Array


def count_values_for_binning(
    chunks: Parts, samples: dict[str, Array], n_bins: int, required_edges: dict[str, list[float]]
) -> dict[str, ValueCounts]:
    """Count the values of numeric columns just precisely enough to find their `n_bins` quantile
    bins. Return a dict of value counts by column name. `chunks` is the stored table, and `samples`
    has a sorted sample of each column. Each value is rounded down to a sampled value, unless it is
    near a bin edge or one of the user's thresholds in `required_edges`.

    The rounded counts give the same bins as the column's full counts would. A bin must also end at
    each of the `required_edges`.
    """
    is_exact = {name: np.zeros(len(sample), bool) for name, sample in samples.items()}
    for name, counts in _count_by_interval(chunks, samples, is_exact).items():
        numbers = np.asarray(counts.column.values)
        weights = counts.weight * ~np.isnan(numbers)
        bins = bin_of(weights.cumsum(), weights.sum(), n_bins)
        contains_edge = np.diff(bins, prepend=0) > 0
        near_edges = np.append(numbers[contains_edge], required_edges[name])
        is_exact[name][_interval_of(near_edges, samples[name])] = True
    return _count_by_interval(chunks, samples, is_exact)


def _interval_of(numbers: Array, interval_starts: Array) -> Array:
    """Return an array with the index of the interval that contains each of `numbers`. Interval i
    begins at the sorted `interval_starts[i]`. A number below the first start gets -1.
    """
    return interval_starts.searchsorted(numbers, "right") - 1


def _count_by_interval(
    chunks: Parts, interval_starts: dict[str, Array], is_exact: dict[str, Array]
) -> dict[str, ValueCounts]:
    """Count the rounded values of numeric columns in the stored table `chunks`, and return a dict
    of value counts by column name. Each value is rounded down to the nearest of
    `interval_starts[name]`. It is left unrounded if the boolean mask `is_exact[name]` marks its
    interval.
    """
    counts_by_worker = chunks.collect(partial(_count_in_worker, interval_starts, is_exact))
    return merge_counts_by_column(counts_by_worker, may_sample=False)


def _count_in_worker(
    interval_starts: dict[str, Array], is_exact: dict[str, Array], chunks: Iterator[Chunk]
) -> dict[str, ValueCounts]:
    """Count the rounded values of numeric columns in one worker's `chunks` of rows, and return a
    dict of value counts by column name. Each value is rounded down to the nearest of
    `interval_starts[name]`. It is left unrounded if the boolean mask `is_exact[name]` marks its
    interval.
    """
    counts_by_chunk = (
        {
            name: _count_rounded_values(columns[name], weights, starts, is_exact[name])
            for name, starts in interval_starts.items()
        }
        for columns, weights in chunks
    )
    return merge_counts_by_column(counts_by_chunk, may_sample=False)


def _count_rounded_values(
    column: RawColumn, weights: Array | None, interval_starts: Array, is_exact: Array
) -> ValueCounts:
    """Round each number in `column` down to the nearest of `interval_starts`, and return a
    ValueCounts record with the total row weight of each rounded value. A number is left unrounded
    if the boolean mask `is_exact` marks its interval. If `weights` is None, each row weighs 1.
    """
    numbers, position = np.unique(np.asarray(column.values), return_inverse=True)
    interval = _interval_of(numbers, interval_starts)
    stays_exact = is_exact[interval] | (interval < 0) | np.isnan(numbers)
    rounded = np.where(stays_exact, numbers, interval_starts[interval])
    total_weights = np.bincount(position.take(column.codes), weights, len(numbers))
    # merge_counts reads only the values and their repeats, so no codes are needed.
    values = RawColumn(rounded, codes=position[:0], repeats=np.ceil(total_weights))
    return merge_counts([ValueCounts(values, total_weights)], may_sample=False)
