"""The points at which sorted sparse counts can be cut in two, and sums over the two sides."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from id3.support.arrays import Array, run_lengths
from id3.support.tuning import tuning


class CutPoints(NamedTuple):
    """The candidate cuts in sparse counts, for many (attribute, node) pairs, in order.

    The last cut of a pair follows its last entry, so it leaves the right side empty.
    """

    # One item for each cut:
    entry: Array  # The last entry on its left side.
    # One item for each pair:
    first_entry: Array
    first_cut: Array
    last_cut: Array
    n_cuts: Array

    @staticmethod
    def after(entry: Array, first_entry: Array) -> "CutPoints":
        """Return a CutPoints record of candidate places to cut runs of class counts into a left and
        a right side. The counts are in one flat array, with a run for each attribute at each node.
        `first_entry` has the index at which each run starts, and there is a cut just after each
        index in `entry`.
        """
        first_cut = entry.searchsorted(first_entry)
        n_cuts = run_lengths(first_cut, len(entry))
        return CutPoints(entry, first_entry, first_cut, first_cut + n_cuts - 1, n_cuts)

    def chunks(self) -> Iterator[slice]:
        """Yield slices that take a few thousand cuts at a time.

        A formula makes several temporary arrays, which stay small if it takes one chunk at a time.
        """
        for start in range(0, len(self.entry), tuning.cuts_to_score_at_once):
            yield slice(start, start + tuning.cuts_to_score_at_once)

    def sums(self, values: Array, out: Array | None = None) -> Array:
        """Return the sums of `values` on the left and on the right of each cut point, as an array
        of shape [2, cut]. `values` is a flat array made of runs, one for each attribute at each
        node, and each cut divides one run in two. For example, cutting the run [1, 2, 4] after the
        2 gives 3 and 4.

        If `out` is given, the result is written into it.
        """
        sums = np.empty((2, len(self.entry)), values.dtype) if out is None else out
        left, right = sums
        running = values.cumsum(dtype=sums.dtype)
        running.take(self.entry, out=left, mode="wrap")  # "wrap" avoids a temporary copy.
        np.subtract(left[self.last_cut].repeat(self.n_cuts), left, out=right)
        of_earlier_pairs = running[self.first_entry] - values[self.first_entry]
        left -= of_earlier_pairs.repeat(self.n_cuts)
        return sums
