"""The impurities of gain.py, rearranged for counts that are listed without their zeros.

Each needs only the number of rows and one sum, or maximum, over the classes that are present.
So the work does not grow with the classes that are absent.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from id3.counting.counts import Cells
from id3.gain import Impurity, entropy, error_rate, gini
from id3.support.arrays import Array, run_lengths, run_starts, running_sum, share, times_log2


class _Form(NamedTuple):
    term: Callable[[Array], Array]  # of one class's count
    combine: np.ufunc
    times_rows: Callable[[Array, Array], Array]  # the impurity, from the rows and combined terms


_FORMS: dict[Impurity, _Form] = {
    entropy: _Form(times_log2, np.add, lambda rows, terms: times_log2(rows) - terms),
    gini: _Form(lambda c: np.square(c, dtype=float), np.add, lambda n, terms: n - share(terms, n)),
    error_rate: _Form(lambda count: count, np.maximum, lambda rows, largest: rows - largest),
}


def impurities(counts: Array, starts: Array, impurity: Impurity) -> Array:
    """The impurity of each run of counts."""
    term, combine, times_rows = _FORMS[impurity]
    rows = np.add.reduceat(counts, starts)
    return share(times_rows(rows, combine.reduceat(term(counts), starts)), rows)


def remainders(cells: Cells, impurity: Impurity) -> Array:
    """For each cell, the remainder of a test that parts its pair's cells just after it."""
    term, combine, times_rows = _FORMS[impurity]
    starts = run_starts(cells.pair)
    lengths = run_lengths(starts, len(cells.pair))

    # How much of its own class each cell has at or before it in its pair, and at or after it.
    order = cells.label.astype(np.uint16).argsort(kind="stable")
    by_class = cells._replace(value=cells.label).take(order)
    first = by_class.value_starts()
    size = run_lengths(first, len(order))
    so_far = running_sum(by_class.weight, first, size)
    up_to, from_on = np.empty((2, len(order)), so_far.dtype)
    up_to[order] = so_far
    from_on[order] = so_far[first + size - 1].repeat(size) - so_far + by_class.weight

    def sweep(reached: Array, weight: Array, starts: Array, lengths: Array) -> Array:
        """The impurity times the rows of each pair's cells, up to each one."""
        rows = running_sum(weight, starts, lengths)
        if combine is np.add:  # a cell changes only its own class's term
            change = term(reached) - term(reached - weight)
            return times_rows(rows, running_sum(change, starts, lengths))
        floor = weight.cumsum() - rows  # above all of the pairs before
        return times_rows(rows, combine.accumulate(reached + floor) - floor)

    ends = starts + lengths
    left = sweep(up_to, cells.weight, starts, lengths)
    right = sweep(from_on[::-1], cells.weight[::-1], (ends[-1] - ends)[::-1], lengths[::-1])
    right = np.roll(right[::-1], -1)
    right[ends - 1] = 0
    return (left + right) / np.add.reduceat(cells.weight, starts).repeat(lengths)
