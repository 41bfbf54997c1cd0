"""A fast way to find the gain of every attribute's best two-way split, for the search.

Only one or a few attributes are chosen at a node, so the others need a gain but no description of
their split. Dense counts give that gain several times faster than thresholds.py and groups.py do.
Those modules give the same gain, and they still describe the splits that are chosen.
"""

import numpy as np

from id3.core.counting.counts import DenseCounts
from id3.core.counting.grids import MOST_DENSE_VALUES
from id3.core.gain import without_rounding
from id3.core.plan import Plan
from id3.core.splitting import principal
from id3.core.splitting.groups import sort_key
from id3.core.splitting.scores import Scores
from id3.support.arrays import Array, gather, safe_divide, times_log2

# The number of bits that hold any value in dense counts.
_VALUE_BITS = MOST_DENSE_VALUES.bit_length()


def is_possible(plan: Plan) -> bool:
    """Return whether the settings in `plan` allow a shortcut that computes only each attribute's
    best gain, and not the split that achieves it. They do if numeric values are grouped into bins,
    and nothing needs the branches: no minimum branch size, gain ratio or significance test.
    """
    needs_the_split = plan.limits or plan.needs_split_info or plan.options.significance
    return plan.most_bins is not None and not needs_the_split


def score_dense(dense: DenseCounts, plan: Plan) -> Scores:
    """Return a Scores record with the information gain of each attribute's best two-way split at
    each node, but without the splits themselves. `dense` has the row counts as an array of shape
    [attribute value, class, attribute, node].
    """
    weight = dense.weighted(plan.class_weight)
    width, n_classes, _, n_nodes = weight.shape
    counts = weight.astype(np.result_type(weight, np.intp), order="C")
    counts = counts.reshape(width, n_classes, -1)  # [value, class, pair]
    value_rows = counts.sum(axis=1)
    n_cuts = np.count_nonzero(value_rows, axis=0) - 1

    if plan.attributes.is_ordered[dense.attributes[0]]:
        last_bin = plan.attributes.width_in_bins(plan.most_bins) - 1
        missing_value = np.where(plan.attributes.is_numeric, last_bin, plan.attributes.missing_code)
        gain = _gain_of_thresholds(counts, missing_value[dense.attributes].repeat(n_nodes))
    else:
        gain = _gain_of_groups(counts, value_rows)
    return Scores(dense.attributes, gain, n_cuts > 0, n_cuts=n_cuts, describes_splits=False)


def _gain_of_thresholds(counts: Array, missing_value: Array) -> Array:
    """Return an array with the information gain of the best threshold for each pair, which is one
    attribute at one node. `counts` has the shape [sorted value, class, pair]. `missing_value` has
    each pair's index of "missing" on the first axis, or -1. Missing values are tried on both sides
    of the threshold.
    """
    missing_counts = counts[missing_value, :, np.arange(len(missing_value))]  # [pair, class]
    pair = ((missing_value >= 0) & missing_counts.any(axis=1)).nonzero()[0]
    not_missing = counts.take(pair, axis=2)
    not_missing[missing_value[pair], :, np.arange(len(pair))] = 0

    gain = _gain_of_best_cut(counts)  # Here the missing values come last.
    if len(pair):
        missing_first = np.concatenate([missing_counts[pair].T[None], not_missing])
        gain[pair] = np.maximum(gain[pair], _gain_of_best_cut(missing_first))
    return gain


def _gain_of_groups(counts: Array, value_rows: Array) -> Array:
    """Return an array with the information gain of the best split found into two groups of
    categories, for each pair (one attribute at one node). `counts` has the shape [category, class,
    pair], and `value_rows` is its sum over the classes.

    The categories are sorted as in groups.py, and every cut in that order is tried.
    """
    _, n_classes, n_pairs = counts.shape
    if n_classes == 2:
        position = safe_divide(counts[:, 0], value_rows)
    else:
        position = principal.positions_from_dense(counts)
    # Sorting keys whose low bits hold the value is faster than a stable argsort.
    keys = (sort_key(position) << _VALUE_BITS) + np.arange(len(counts))[:, None]
    order = (np.sort(keys, axis=0) & (2**_VALUE_BITS - 1)).astype(np.intp, copy=False)
    # This is take_along_axis, which is several times slower than one flat look-up.
    within_value = np.arange(n_classes * n_pairs).reshape(n_classes, n_pairs)
    return _gain_of_best_cut(gather(counts, order[:, None] * within_value.size + within_value))


def _gain_of_best_cut(counts: Array) -> Array:
    """Return an array with the highest information gain from cutting an ordered list of values in
    two, for each pair (one attribute at one node). `counts` has the shape [value, class, pair], and
    is overwritten to save a large copy.
    """
    left = counts
    for value in range(1, len(left)):  # np.cumsum is slower along the first axis.
        left[value] += left[value - 1]
    total = left[-1]
    bits = _total_entropy(left) + _total_entropy(total - left)
    return without_rounding((bits[-1] - bits.min(axis=0)) / total.sum(axis=0))


def _total_entropy(counts: Array) -> Array:
    """Return the entropy of class counts multiplied by their total, in bits. `counts` has the
    classes on axis 1, and the resulting array lacks that axis.
    """
    return times_log2(counts.sum(axis=1)) - times_log2(counts).sum(axis=1)
