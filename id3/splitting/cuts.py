"""The best place to cut a line of values in two, for many pairs of attribute and node at once.

Thresholds and groups of values differ only in the order in which they line the values up.
"""

from typing import NamedTuple

import numpy as np

from id3.counting import sparse
from id3.counting.counts import Cells
from id3.gain import TIE, entropy, error_rate, remainder, without_rounding
from id3.splitting.plan import Plan
from id3.support.arrays import Array, first_largest, run_lengths, run_starts
from id3.support.tuning import tuning


class Cuts(NamedTuple):
    """A cut may follow each value. The one after the last value leaves one side empty."""

    # For each cut:
    cell: Array  # the last one before it
    remainder: Array  # inf if a side is too small
    # For each pair:
    n_cuts: Array  # between its values
    divides: Array
    best: Array  # the earliest of equals
    gain: Array
    split_info: Array  # 0 if nothing needs it
    is_hindered: Array  # a limit bars a better cut


def best_cuts(cells: Cells, plan: Plan) -> Cuts:
    starts = run_starts(cells.pair)
    lengths = run_lengths(starts, len(cells.pair))
    cell = np.append(cells.value_starts()[1:], len(cells.pair))
    cell -= 1
    n_values = run_lengths(cell.searchsorted(starts), len(cell))
    needs_every_cut = plan.limits or plan.keeps_working or plan.impurity is error_rate
    most_are_of_one_class = len(cell) > 0.75 * len(cells.pair)
    if most_are_of_one_class and not needs_every_cut:
        cell = _at_boundaries(cells, cell, starts)
    first = cell.searchsorted(starts)
    n_cuts = run_lengths(first, len(cell))
    last = first + n_cuts - 1

    def sides(weight: Array, both: Array | None = None) -> Array:
        """[2, cut]: how much of `weight` lies before each cut, and how much after."""
        left, right = both = np.empty((2, len(cell)), weight.dtype) if both is None else both
        running = weight.cumsum()
        running.take(cell, out=left, mode="wrap")
        np.subtract(left[last].repeat(n_cuts), left, out=right)
        left -= (running[starts] - weight[starts]).repeat(n_cuts)
        return both

    def in_shares(weight: Array) -> tuple[Array, Array | None]:
        """As shares of their own pair, light nodes are not drowned in the running sums."""
        if weight.dtype.kind != "f":
            return weight, None
        whole = np.add.reduceat(weight, starts)
        return weight / whole.repeat(lengths), whole

    weight, _ = in_shares(cells.weighted(plan.class_weight).weight)
    if (n_classes := plan.attributes.n_classes) <= tuning.most_dense_classes:
        branches = np.empty((2, n_classes, len(cell)), weight.dtype)
        for label in range(n_classes):
            sides(weight * (cells.label == label), branches[:, label])
        left_over = remainder(branches, plan.impurity)
    else:
        left_over = sparse.remainders(cells._replace(weight=weight), plan.impurity).take(cell)

    uncut = left_over[last]
    best = unhindered = first_largest(-left_over, first, TIE)
    for limit in plan.limits:
        held, whole = in_shares(cells.weighted(limit.class_weight).weight)
        sizes = sides(held) if whole is None else sides(held) * whole.repeat(n_cuts)
        left_over[limit.is_broken_by(sizes).any(axis=0)] = np.inf
        left_over[last] = uncut  # to make no cut is always allowed
        best = first_largest(-left_over, first, TIE)

    gain = without_rounding(uncut - left_over[best])
    divides = best < last
    split_info = np.zeros(len(best))
    if plan.needs_split_info:
        bounds = np.stack([starts, cell[best] + 1], 1).ravel()
        sizes = np.add.reduceat(np.append(weight, 0), bounds).reshape(-1, 2).T
        sizes[1] *= divides  # reduceat has no empty sums
        split_info = entropy(sizes)
    return Cuts(cell, left_over, n_values - 1, divides, best, gain, split_info, best != unhindered)


def _at_boundaries(cells: Cells, cell: Array, starts: Array) -> Array:
    """The best cut never parts two values that are all of one class (Fayyad and Irani 1992)."""
    is_lone = np.diff(cell, prepend=-1) == 1
    label = cells.label.take(cell)
    is_boundary = np.ones(len(cell), bool)
    is_boundary[:-1] = ~(is_lone[:-1] & is_lone[1:] & (label[:-1] == label[1:]))
    first = cell.searchsorted(starts)
    is_boundary[first] = is_boundary[first - 1] = True  # the earliest of equals, and the last
    return cell.compress(is_boundary)
