"""A fast way to find the gain of every attribute's best two-way split, for the search.

Only one or a few attributes are chosen at a node, so the others need a gain but no description of
their split. Dense counts give that gain several times faster than thresholds.py and groups.py do.
Those modules give the same gain, and they still describe the splits that are chosen.
"""

import numpy as np

from id3.core.counting.counts import DenseCounts
from id3.core.counting.grids import WIDEST
from id3.core.gain import without_rounding
from id3.core.plan import Plan
from id3.core.splitting import principal
from id3.core.splitting.groups import sort_key
from id3.core.splitting.multiway import Scores
from id3.support.arrays import Array, gather, safe_divide, times_log2

_VALUE_BITS = WIDEST.bit_length()


def is_possible(plan: Plan) -> bool:
    """Return whether the plan is a search that compares attributes by their gain alone."""
    needs_the_split = plan.limits or plan.needs_split_info or plan.options.significance
    return plan.most_bins is not None and not needs_the_split


def score_dense(grid: DenseCounts, plan: Plan) -> Scores:
    """Return the information gain of each attribute's best two-way split at each node."""
    weight = grid.weighted(plan.class_weight)
    width, n_classes, _, n_nodes = weight.shape
    counts = weight.astype(np.result_type(weight, np.intp), order="C")
    counts = counts.reshape(width, n_classes, -1)  # [value, class, pair]
    value_rows = counts.sum(axis=1)
    n_cuts = np.count_nonzero(value_rows, axis=0) - 1

    if plan.attributes.is_ordered[grid.attributes[0]]:
        last_line = plan.attributes.width_in_bins(plan.most_bins) - 1
        blank = np.where(plan.attributes.is_numeric, last_line, plan.attributes.blank)
        gain = _gain_of_thresholds(counts, blank[grid.attributes].repeat(n_nodes))
    else:
        gain = _gain_of_groups(counts, value_rows)
    return Scores(grid.attributes, gain, n_cuts > 0, n_cuts=n_cuts, describes_splits=False)


def _gain_of_thresholds(counts: Array, blank: Array) -> Array:
    """Return each pair's best gain, with its missing values on either side of the threshold.

    `blank` is the line of `counts` that has each pair's missing values, or -1.
    """
    blank_counts = counts[blank, :, np.arange(len(blank))]  # [pair, class]
    pair = ((blank >= 0) & blank_counts.any(axis=1)).nonzero()[0]
    filled = counts.take(pair, axis=2)
    filled[blank[pair], :, np.arange(len(pair))] = 0

    gain = _gain_of_best_cut(counts)  # the missing values come last
    if len(pair):
        blanks_first = np.concatenate([blank_counts[pair].T[None], filled])
        gain[pair] = np.maximum(gain[pair], _gain_of_best_cut(blanks_first))
    return gain


def _gain_of_groups(counts: Array, value_rows: Array) -> Array:
    """Return each pair's best gain, with its values sorted as groups.py sorts them."""
    _, n_classes, n_pairs = counts.shape
    if n_classes == 2:
        position = safe_divide(counts[:, 0], value_rows)
    else:
        position = principal.positions_from_grid(counts)
    # Sorting keys whose low bits hold the value is faster than a stable argsort.
    keys = (sort_key(position) << _VALUE_BITS) + np.arange(len(counts))[:, None]
    order = (np.sort(keys, axis=0) & (2**_VALUE_BITS - 1)).astype(np.intp, copy=False)
    # This is take_along_axis, which is several times slower than one flat look-up.
    within_value = np.arange(n_classes * n_pairs).reshape(n_classes, n_pairs)
    return _gain_of_best_cut(gather(counts, order[:, None] * within_value.size + within_value))


def _gain_of_best_cut(counts: Array) -> Array:
    """Return the highest information gain of any cut between neighbouring values, for each pair.

    `counts` is [value, class, pair]. It is overwritten, which saves a large copy.
    """
    left = counts
    for value in range(1, len(left)):  # cumsum is slower along the first axis
        left[value] += left[value - 1]
    total = left[-1]
    bits = _bits(left) + _bits(total - left)
    return without_rounding((bits[-1] - bits.min(axis=0)) / total.sum(axis=0))


def _bits(counts: Array) -> Array:
    """Return the entropy times the number of rows, for counts that are [cut, class, pair]."""
    return times_log2(counts.sum(axis=1)) - times_log2(counts).sum(axis=1)
