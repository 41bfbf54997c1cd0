"""The impurities of gain.py, rearranged for sparse counts.

Each impurity needs only the number of rows and one sum or maximum over the classes that are
present. So the work does not grow with the number of classes that are absent.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from id3.core.counting.counts import SparseCounts
from id3.core.counting.cut_points import CutPoints
from id3.core.gain import Impurity, entropy, error_rate, gini
from id3.support.arrays import (
    Array,
    gather,
    narrowest_dtype,
    run_lengths,
    run_starts,
    running_sum,
    safe_divide,
    times_log2,
)


class _SparseFormula(NamedTuple):
    """An impurity written in three steps, none of which needs the classes that have no rows."""

    term: Callable[[Array], Array]  # Turns one class's count into a term.
    combine: np.ufunc  # Combines the terms of all the classes.
    total: Callable[[Array, Array], Array]  # Turns the rows and that result into rows * impurity.


_FORMULAS: dict[Impurity, _SparseFormula] = {
    entropy: _SparseFormula(
        term=times_log2,
        combine=np.add,
        total=lambda rows, sum_of_terms: times_log2(rows) - sum_of_terms,
    ),
    gini: _SparseFormula(
        term=lambda count: np.square(count, dtype=float),
        combine=np.add,
        total=lambda rows, sum_of_squares: rows - safe_divide(sum_of_squares, rows),
    ),
    error_rate: _SparseFormula(
        term=lambda count: count,
        combine=np.maximum,
        total=lambda rows, largest_count: rows - largest_count,
    ),
}


def impurities(counts: Array, starts: Array, impurity: Impurity) -> Array:
    """Return an array with the impurity, such as the entropy, of each of several class
    distributions. The flat array `counts` has their class counts one after another, and `starts`
    has the index at which each distribution begins.
    """
    term, combine, total = _FORMULAS[impurity]
    rows = np.add.reduceat(counts, starts)
    return safe_divide(total(rows, combine.reduceat(term(counts), starts)), rows)


def remainders(counts: SparseCounts, cuts: CutPoints, impurity: Impurity) -> Array:
    """Return an array with the impurity that remains after each candidate two-way split in `cuts`.
    This is the average impurity of the two sides, weighted by their sizes. `counts` lists the
    nonzero class counts of the attribute values that the cuts divide.
    """
    term, combine, total = _FORMULAS[impurity]
    weight = counts.weight
    from_left, from_right = _cumulative_class_counts(counts)
    if combine is np.add:
        # Only one side of each result is needed, and a copy of it lets the other be freed.
        left_terms = cuts.sums(_changes_of_term(term, from_left, weight))[0].copy()
        right_terms = cuts.sums(_changes_of_term(term, from_right, weight))[1].copy()
    else:
        left_terms = _running_maximum(from_left, weight, counts.pair)[cuts.entry]
        backwards = _running_maximum(from_right[::-1], weight[::-1], counts.pair[::-1])
        right_terms = backwards[::-1].take(cuts.entry + 1, mode="clip")
        right_terms[cuts.last_cut] = 0
    del from_left, from_right  # This lowers the peak memory of a fit.
    left_rows, right_rows = cuts.sums(weight)
    result = np.empty(len(cuts.entry))
    for chunk in cuts.chunks():
        left_total = total(left_rows[chunk], left_terms[chunk])
        right_total = total(right_rows[chunk], right_terms[chunk])
        result[chunk] = (left_total + right_total) / (left_rows[chunk] + right_rows[chunk])
    return result


def _changes_of_term(term: Callable[[Array], Array], cumulative: Array, weight: Array) -> Array:
    """Return how much each entry changes the term of its class when it joins one side of a cut.

    `cumulative` has the count of the entry's class on that side, including the entry's `weight`.
    """
    changes = term(cumulative - weight)
    return np.subtract(term(cumulative), changes, out=changes)


def _running_maximum(counts: Array, weight: Array, pair: Array) -> Array:
    """Return the cumulative maximum of the array `counts`, starting again wherever the parallel
    array of group numbers `pair` changes. `weight` does not affect the result, but its sum over
    each group must be at least that group's largest count.
    """
    # Each pair is raised above the pairs before it, so that one running maximum serves them all.
    starts = run_starts(pair)
    offset = (weight.cumsum() - weight)[starts].repeat(run_lengths(starts, len(pair)))
    return np.maximum.accumulate(counts + offset) - offset


def _cumulative_class_counts(counts: SparseCounts) -> tuple[Array, Array]:
    """Return two arrays of running totals for each class, each with an element for every count
    stored in `counts`. The first adds up that count and all earlier ones with the same attribute,
    node and class. The second adds up that count and all such later ones.
    """
    # NumPy sorts narrow integers with a radix sort, which is faster.
    label = counts.label.astype(narrowest_dtype(int(counts.label.max())))
    order = label.argsort(kind="stable")
    weight = gather(counts.weight, order)
    starts = run_starts(gather(counts.pair, order), gather(label, order))
    lengths = run_lengths(starts, len(order))
    cumulative = running_sum(weight, starts, lengths)

    from_left, from_right = np.empty((2, len(order)), cumulative.dtype)
    from_left[order] = cumulative
    class_total = cumulative[starts + lengths - 1]
    from_right[order] = class_total.repeat(lengths) - cumulative + weight
    return from_left, from_right
