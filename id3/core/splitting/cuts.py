"""The best place to cut a line of values in two, for many pairs of attribute and node at once.

Thresholds and groups of values differ only in the order in which they line the values up.
"""

from typing import NamedTuple

import numpy as np

from id3.core.counting import sparse
from id3.core.counting.counts import SparseCounts
from id3.core.counting.cut_points import CutPoints
from id3.core.gain import TIE_TOLERANCE, entropy, error_rate, remainder, without_rounding
from id3.core.plan import Plan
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


def best_cuts(cells: SparseCounts, plan: Plan) -> Cuts:
    """Score the cuts between each pair's values, in the order given, and find the best one."""
    points, n_values = _cut_points(cells, plan)
    left_over = _remainders(cells, points, plan)

    uncut = left_over[points.last]
    best = unhindered = first_largest(-left_over, points.first, TIE_TOLERANCE)
    for limit in plan.limits:
        sizes = _side_sizes(cells.weighted(limit.class_weight).weight, points)
        left_over[limit.is_broken_by(sizes).any(axis=0)] = np.inf
        left_over[points.last] = uncut  # to make no cut is always allowed
        best = first_largest(-left_over, points.first, TIE_TOLERANCE)

    gain = without_rounding(uncut - left_over[best])
    divides = best < points.last
    split_info = np.zeros(len(best))
    if plan.needs_split_info:
        weight = _in_shares(cells.weighted(plan.class_weight).weight, points)
        bounds = np.stack([points.first_cell, points.cell[best] + 1], 1).ravel()
        sizes = np.add.reduceat(np.append(weight, 0), bounds).reshape(-1, 2).T
        sizes[1] *= divides  # reduceat has no empty sums
        split_info = entropy(sizes)
    is_hindered = best != unhindered
    return Cuts(points.cell, left_over, n_values - 1, divides, best, gain, split_info, is_hindered)


def _cut_points(cells: SparseCounts, plan: Plan) -> tuple[CutPoints, Array]:
    """Return the cuts that have to be scored, and the number of values that each pair has."""
    first_cell = run_starts(cells.pair)
    cell = cells.value_ends()
    n_values = run_lengths(cell.searchsorted(first_cell), len(cell))
    needs_every_cut = plan.limits or plan.keeps_details or plan.impurity is error_rate
    most_are_of_one_class = len(cell) > 0.75 * len(cells.pair)
    if most_are_of_one_class and not needs_every_cut:
        cell = _at_boundaries(cells, cell, first_cell)
    return CutPoints.after(cell, first_cell), n_values


def _remainders(cells: SparseCounts, points: CutPoints, plan: Plan) -> Array:
    """Return the impurity that is left after each cut."""
    weight = _in_shares(cells.weighted(plan.class_weight).weight, points)
    n_classes = plan.attributes.n_classes
    if n_classes > tuning.most_dense_classes:
        return sparse.remainders(cells._replace(weight=weight), points, plan.impurity)

    # Half the bytes are enough for most counts, and these are the largest arrays of a fit.
    dtype = np.int32 if weight.dtype.kind == "i" and weight.sum() < 2**31 else weight.dtype
    branches = np.empty((2, n_classes, len(points.cell)), dtype)
    for label in range(n_classes):
        of_class = np.multiply(weight, cells.label == label, dtype=dtype, casting="same_kind")
        points.sums(of_class, out=branches[:, label])
    # The formula makes several temporary arrays, which stay small if it takes a few cuts at a time.
    left_over = np.empty(len(points.cell))
    for start in range(0, len(left_over), tuning.cuts_to_score_at_once):
        some = slice(start, start + tuning.cuts_to_score_at_once)
        left_over[some] = remainder(branches[:, :, some], plan.impurity)
    return left_over


def _in_shares(weight: Array, points: CutPoints) -> Array:
    """Return fractional weights as shares of their pair's total. Integers are left unchanged.

    The running sums span many pairs, so the weights of a light node would be lost in rounding.
    """
    if weight.dtype.kind != "f":
        return weight
    lengths = run_lengths(points.first_cell, len(weight))
    return weight / np.add.reduceat(weight, points.first_cell).repeat(lengths)


def _side_sizes(weight: Array, points: CutPoints) -> Array:
    """Return [2, cut]: the weight on each side of each cut."""
    sizes = points.sums(_in_shares(weight, points))
    if weight.dtype.kind == "f":
        sizes *= np.add.reduceat(weight, points.first_cell).repeat(points.number)
    return sizes


def _at_boundaries(cells: SparseCounts, cell: Array, starts: Array) -> Array:
    """The best cut never parts two values that are all of one class (Fayyad and Irani 1992)."""
    is_lone = np.append(cell[0] == 0, np.diff(cell) == 1)
    label = cells.label.take(cell)
    is_boundary = np.ones(len(cell), bool)
    is_boundary[:-1] = ~(is_lone[:-1] & is_lone[1:] & (label[:-1] == label[1:]))
    first = cell.searchsorted(starts)
    is_boundary[first] = is_boundary[first - 1] = True  # the earliest of equals, and the last
    return cell.compress(is_boundary)
