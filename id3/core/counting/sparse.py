"""The impurities of gain.py, rearranged for counts that are listed without their zeros.

Each needs only the number of rows and one sum, or maximum, over the classes that are present.
So the work does not grow with the classes that are absent.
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


class _Form(NamedTuple):
    term: Callable[[Array], Array]  # of one class's count
    combine: np.ufunc
    times_rows: Callable[[Array, Array], Array]  # the impurity, from the rows and combined terms


_FORMS: dict[Impurity, _Form] = {
    entropy: _Form(times_log2, np.add, lambda rows, terms: times_log2(rows) - terms),
    gini: _Form(
        lambda c: np.square(c, dtype=float), np.add, lambda n, terms: n - safe_divide(terms, n)
    ),
    error_rate: _Form(lambda count: count, np.maximum, lambda rows, largest: rows - largest),
}


def impurities(counts: Array, starts: Array, impurity: Impurity) -> Array:
    """The impurity of each run of counts."""
    term, combine, times_rows = _FORMS[impurity]
    rows = np.add.reduceat(counts, starts)
    return safe_divide(times_rows(rows, combine.reduceat(term(counts), starts)), rows)


def remainders(cells: SparseCounts, cuts: CutPoints, impurity: Impurity) -> Array:
    """Return the impurity that is left after each cut, with each side weighted by its size."""
    term, combine, times_rows = _FORMS[impurity]
    weight = cells.weight
    up_to, from_on = _running_class_counts(cells)
    if combine is np.add:
        # Moving a cell from one side to the other changes only the term of its own class.
        left_terms, _ = cuts.sums(term(up_to) - term(up_to - weight))
        _, right_terms = cuts.sums(term(from_on) - term(from_on - weight))
    else:
        left_terms = _running_maximum(up_to, weight, cells.pair)[cuts.cell]
        from_right = _running_maximum(from_on[::-1], weight[::-1], cells.pair[::-1])[::-1]
        right_terms = from_right.take(cuts.cell + 1, mode="clip")
        right_terms[cuts.last] = 0
    left_rows, right_rows = cuts.sums(weight)
    both_sides = times_rows(left_rows, left_terms) + times_rows(right_rows, right_terms)
    return both_sides / (left_rows + right_rows)


def _running_maximum(counts: Array, weight: Array, pair: Array) -> Array:
    """Return the largest count so far in each pair. No count may exceed its pair's weight."""
    # Each pair is raised above the pairs before it, so that one running maximum serves them all.
    starts = run_starts(pair)
    floor = (weight.cumsum() - weight)[starts].repeat(run_lengths(starts, len(pair)))
    return np.maximum.accumulate(counts + floor) - floor


def _running_class_counts(cells: SparseCounts) -> tuple[Array, Array]:
    """Return the count of each cell's class in its pair, up to that cell and from that cell on.

    Both counts include the cell itself.
    """
    label = cells.label.astype(
        narrowest_dtype(int(cells.label.max()))
    )  # narrow keys get a radix sort
    order = label.argsort(kind="stable")
    weight = gather(cells.weight, order)
    first = run_starts(gather(cells.pair, order), gather(label, order))
    size = run_lengths(first, len(order))
    so_far = running_sum(weight, first, size)
    up_to, from_on = np.empty((2, len(order)), so_far.dtype)
    up_to[order] = so_far
    from_on[order] = so_far[first + size - 1].repeat(size) - so_far + weight
    return up_to, from_on
