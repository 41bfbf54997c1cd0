"""The best cut in a sorted list of values, for many (attribute, node) pairs at once.

Thresholds and groups of values both use this. They differ only in how they sort the values.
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

# Above this ratio of values to entries, most values have rows of only one class. It is then faster
# to find the cuts that cannot be best than to score them. The ratio affects only speed.
_VALUES_PER_ENTRY_TO_SKIP_CUTS = 0.75


class Cuts(NamedTuple):
    """The scored cuts of many (attribute, node) pairs, and the best cut of each pair.

    The cut after a pair's last value leaves one side empty, and stands for making no split.
    """

    # One item for each cut:
    entry: Array  # The last entry of the sparse counts on its left side.
    remainder: Array  # The impurity that it leaves, or infinity if a side is too small.
    # One item for each pair:
    n_cuts: Array  # The number of cuts between its values.
    divides: Array  # Whether its best cut has rows on both sides.
    best: Array  # The index of its best cut. In a tie, the first cut wins.
    gain: Array
    split_info: Array  # 0 if nothing needs it.
    is_limited: Array  # Whether a limit on branch size ruled out a better cut.


def best_cuts(counts: SparseCounts, plan: Plan) -> Cuts:
    """For each attribute at each node, find the best place to cut its list of values into a left
    and a right side. `counts` has each value's class counts, and gives the order of the values.
    Return a Cuts record with the impurity left by each cut that was tried, and with the best cuts
    and their gains.
    """
    points, n_values = _cuts_to_score(counts, plan)
    remainders = _remainders(counts, points, plan)
    impurity_before = remainders[points.last_cut]

    best_without_limits = first_largest(-remainders, points.first_cut, TIE_TOLERANCE)
    best = best_without_limits
    for limit in plan.limits:
        sizes = _side_sizes(counts.weighted(limit.class_weight).weight, points)
        remainders[limit.is_broken_by(sizes).any(axis=0)] = np.inf
        remainders[points.last_cut] = impurity_before  # Making no split is always allowed.
        best = first_largest(-remainders, points.first_cut, TIE_TOLERANCE)

    if plan.needs_split_info:
        split_info = _split_information(counts.weighted(plan.class_weight).weight, points, best)
    else:
        split_info = np.zeros(len(best))
    return Cuts(
        entry=points.entry,
        remainder=remainders,
        n_cuts=n_values - 1,
        divides=best < points.last_cut,
        best=best,
        gain=without_rounding(impurity_before - remainders[best]),
        split_info=split_info,
        is_limited=best != best_without_limits,
    )


def _cuts_to_score(counts: SparseCounts, plan: Plan) -> tuple[CutPoints, Array]:
    """List the places at which to try cutting each attribute's ordered values in two, at each node.
    Places that cannot be best may be skipped. Return them as a CutPoints record, together with an
    array of the number of distinct values of each attribute at each node.
    """
    first_entry = run_starts(counts.pair)
    value_ends = counts.value_ends()
    n_values = run_lengths(value_ends.searchsorted(first_entry), len(value_ends))
    needs_every_cut = plan.limits or plan.keeps_details or plan.impurity is error_rate
    most_values_are_pure = len(value_ends) > _VALUES_PER_ENTRY_TO_SKIP_CUTS * len(counts.pair)
    if most_values_are_pure and not needs_every_cut:
        value_ends = _class_boundaries(counts, value_ends, first_entry)
    return CutPoints.after(value_ends, first_entry), n_values


def _class_boundaries(counts: SparseCounts, value_ends: Array, first_entry: Array) -> Array:
    """Return the candidate cut points `value_ends`, without those between two attribute values
    whose rows all have one and the same class. Such a cut cannot be best. Each cut point is the
    index in `counts` of a value's last class count. `first_entry` has the index at which each
    attribute's counts at each node start.

    This follows Fayyad and Irani (1992). The first and last cuts of each attribute at each node are
    always kept.
    """
    is_pure = np.append(value_ends[0] == 0, np.diff(value_ends) == 1)
    label = counts.label.take(value_ends)
    is_boundary = np.ones(len(value_ends), bool)
    is_boundary[:-1] = ~(is_pure[:-1] & is_pure[1:] & (label[:-1] == label[1:]))
    first_cut = value_ends.searchsorted(first_entry)
    is_boundary[first_cut] = True  # A pair's first cut wins if all its cuts are tied.
    is_boundary[first_cut - 1] = True  # A pair's last cut stands for making no split.
    return value_ends.compress(is_boundary)


def _remainders(counts: SparseCounts, points: CutPoints, plan: Plan) -> Array:
    """Return an array with the impurity that remains after each candidate two-way split in
    `points`. This is the average impurity of the two sides, weighted by their sizes. `counts` has
    the class counts of the attribute values, and `plan` has the impurity function and class
    weights.
    """
    weight = _normalise_fractional_weights(counts.weighted(plan.class_weight).weight, points)
    if weight.dtype.kind == "i" and weight.sum() < 2**31:
        # The sums of the weights are the largest arrays of a fit, so they use 32 bits if they can.
        weight = weight.astype(np.int32, copy=False)
    n_classes = plan.attributes.n_classes
    if n_classes > tuning.most_dense_classes:
        return sparse.remainders(counts._replace(weight=weight), points, plan.impurity)

    n_cuts = len(points.entry)
    branches = np.empty((2, n_classes, n_cuts), weight.dtype)
    for label in range(n_classes):
        points.sums(weight * (counts.label == label), out=branches[:, label])

    remainders = np.empty(n_cuts)
    for chunk in points.chunks():
        remainders[chunk] = remainder(branches[:, :, chunk], plan.impurity)
    return remainders


def _split_information(weight: Array, points: CutPoints, best: Array) -> Array:
    """Return an array with the entropy of the two branch sizes of each chosen two-way split.
    `points` lists candidate places to cut `weight`, a flat array of row counts, and `best` has the
    index of the chosen cut for each attribute at each node.
    """
    weight = _normalise_fractional_weights(weight, points)
    side_starts = np.stack([points.first_entry, points.entry[best] + 1], axis=1).ravel()
    padded = np.append(weight, [0])  # An empty right side may start just after the last entry.
    sizes = np.add.reduceat(padded, side_starts).reshape(-1, 2).T
    sizes[1] *= best < points.last_cut  # reduceat does not give 0 for an empty right side.
    return entropy(sizes)


def _side_sizes(weight: Array, points: CutPoints) -> Array:
    """Return the sizes of the left and right branches of each candidate two-way split, as an array
    of shape [2, split]. `weight` is a flat array of row counts or row weights, and `points` lists
    the places at which the splits cut it.
    """
    sizes = points.sums(_normalise_fractional_weights(weight, points))
    if weight.dtype.kind == "f":
        sizes *= np.add.reduceat(weight, points.first_entry).repeat(points.n_cuts)
    return sizes


def _normalise_fractional_weights(weight: Array, points: CutPoints) -> Array:
    """Return the flat array `weight`, scaled so that each of its runs sums to 1. There is a run for
    each attribute at each node, and `points` says where the runs start. An integer array is
    returned unchanged.

    The cumulative sums span many nodes, so a node with small weights would be lost in rounding.
    """
    if weight.dtype.kind != "f":
        return weight
    lengths = run_lengths(points.first_entry, len(weight))
    return weight / np.add.reduceat(weight, points.first_entry).repeat(lengths)
