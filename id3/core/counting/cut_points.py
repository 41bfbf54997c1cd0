"""The places at which sorted cells can be cut in two, and sums over the two sides of each cut."""

from typing import NamedTuple

import numpy as np

from id3.support.arrays import Array, run_lengths


class CutPoints(NamedTuple):
    """The cuts of many pairs of an attribute and a node, in order.

    The last cut of a pair follows its last cell, so it leaves the right side empty.
    """

    cell: Array  # for each cut: the last cell before it
    # For each pair:
    first_cell: Array
    first: Array  # its first cut
    last: Array
    number: Array

    @staticmethod
    def after(cell: Array, first_cell: Array) -> "CutPoints":
        """Return the cuts that follow the given cells, given also the first cell of each pair."""
        first = cell.searchsorted(first_cell)
        number = run_lengths(first, len(cell))
        return CutPoints(cell, first_cell, first, first + number - 1, number)

    def sums(self, of_cell: Array, out: Array | None = None) -> Array:
        """Return [2, cut]: the sum over the pair's cells before each cut, and after it."""
        both = np.empty((2, len(self.cell)), of_cell.dtype) if out is None else out
        before, after = both
        running = of_cell.cumsum(dtype=both.dtype)
        running.take(self.cell, out=before, mode="wrap")
        np.subtract(before[self.last].repeat(self.number), before, out=after)
        before -= (running[self.first_cell] - of_cell[self.first_cell]).repeat(self.number)
        return both
