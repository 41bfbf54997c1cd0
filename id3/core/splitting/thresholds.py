"""The split of a numeric or ordered attribute: at most a threshold, above it, or missing."""

from functools import partial
from typing import NamedTuple

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting.counts import SparseCounts
from id3.core.gain import TIE_TOLERANCE
from id3.core.plan import Plan
from id3.core.splitting import multiway
from id3.core.splitting.cuts import best_cuts
from id3.core.splitting.scores import BranchOf, Scores
from id3.core.tree import ABOVE, AT_MOST, MISSING, side_of
from id3.support.arrays import Array, concatenated_ranges


class _BestThresholds(NamedTuple):
    """The best threshold of each (attribute, node) pair. The first five fields are as in Scores."""

    gain: Array
    divides: Array
    split_info: Array
    too_small: Array
    n_cuts: Array
    code_below: Array  # The code just below the threshold.
    code_above: Array  # The code just above it, or -1 if the test asks only for a missing value.
    missing_branch: Array  # Where missing values go: AT_MOST, ABOVE or MISSING.


def score_thresholds(
    counts: SparseCounts, nodes: ClassCounts, plan: Plan
) -> tuple[Scores, BranchOf]:
    """Find the best threshold for each numeric or ordered attribute at each node. Return a Scores
    record with those splits and their gains, and a function that gives the branch that any value
    takes. `counts` has the class counts of each value, and `nodes` has the nodes' class totals.
    """
    attributes = plan.attributes
    n_nodes = len(nodes.present)
    missing_code = attributes.missing_code[counts.attributes].repeat(n_nodes)
    n_pairs = len(missing_code)
    is_missing = counts.value == missing_code.take(counts.pair)
    has_missing = is_missing.any()
    missing_joins_a_side = has_missing and plan.missing_joins_a_side
    missing_has_a_branch = has_missing and not plan.missing_joins_a_side

    if missing_joins_a_side:
        best = _best_thresholds_with_missing(counts, is_missing, n_pairs, plan)
    else:
        best = _best_thresholds(counts.take(~is_missing) if has_missing else counts, n_pairs, plan)

    def branch_of(pair: Array, value: Array) -> Array:
        """Return an array with the branch that each value takes at the best thresholds that the
        enclosing function found. `value[i]` is a value's rank, and `pair[i]` identifies its
        attribute and node. The branch is 0 for at most the threshold, 1 for above it, and 2 for a
        separate branch of missing values.
        """
        side = side_of(value, best.code_below[pair], value == missing_code[pair])
        return np.where(side == MISSING, best.missing_branch[pair], side)

    if missing_has_a_branch:
        # The third branch adds to the gain, so the split is scored again with all three.
        branches = counts.regrouped(branch_of(counts.pair, counts.value))
        scores = multiway.score_sparse(branches, nodes, plan)
        too_small = (best.too_small & ~scores.divides) | np.asarray(scores.too_small)
        scores = scores._replace(too_small=too_small, n_cuts=best.n_cuts)
    else:
        scores = Scores(
            counts.attributes, best.gain, best.divides, best.split_info, best.too_small, best.n_cuts
        )

    if attributes.is_numeric[counts.attributes[0]]:
        threshold = np.stack([best.code_below, best.code_above])
        joins = (partial(_missing_value_joins, best),) if missing_joins_a_side else ()
        return scores._replace(threshold=threshold, joins=joins), branch_of

    # Each ordered category gets a side, even if the node has no rows of it. The cut is midway.
    n_categories = attributes.width[counts.attributes].repeat(n_nodes) - (missing_code >= 0)
    midway = (best.code_below + best.code_above - 1) // 2
    best.code_below[:] = np.where(best.code_above < 0, n_categories - 1, midway)
    pair_has_missing = np.bincount(counts.pair[is_missing], minlength=n_pairs) > 0
    category_joins = partial(_ordered_category_joins, n_categories + pair_has_missing, branch_of)
    return scores._replace(joins=(category_joins,)), branch_of


def _best_thresholds(counts: SparseCounts, n_pairs: int, plan: Plan) -> _BestThresholds:
    """Find the best threshold for each of `n_pairs` combinations of an attribute and a node.
    `counts` has each value's class counts, and gives the order of the values. Return a record of
    arrays, with each threshold's gain and the values just below and above it.

    An (attribute, node) pair that has no counts gets a result that does not divide the rows.
    """
    best = _BestThresholds(
        gain=np.zeros(n_pairs),
        divides=np.zeros(n_pairs, bool),
        split_info=np.zeros(n_pairs),
        too_small=np.zeros(n_pairs, bool),
        n_cuts=np.zeros(n_pairs, np.intp),
        code_below=np.full(n_pairs, -1),
        code_above=np.full(n_pairs, -1),
        missing_branch=np.full(n_pairs, MISSING),
    )
    if not len(counts.pair):
        return best
    cuts = best_cuts(counts, plan)
    entry = cuts.entry[cuts.best]
    pair = counts.pair[entry].astype(np.intp)
    best.gain[pair] = cuts.gain
    best.divides[pair] = cuts.divides
    best.split_info[pair] = cuts.split_info
    best.too_small[pair] = ~cuts.divides & (cuts.n_cuts > 0)
    best.n_cuts[pair] = cuts.n_cuts
    best.code_below[pair] = counts.value[entry]
    next_code = counts.value.take(entry + 1, mode="clip")
    best.code_above[pair] = np.where(cuts.divides, next_code, np.intp(-1))
    return best


def _best_thresholds_with_missing(
    counts: SparseCounts, is_missing: Array, n_pairs: int, plan: Plan
) -> _BestThresholds:
    """Find the best threshold for each of `n_pairs` combinations of an attribute and a node, trying
    missing values on each side. The mask `is_missing` marks the class counts in `counts` that are
    for missing values. Return a record of arrays, with each threshold's gain, the values around it,
    and the branch for missing values.
    """
    pair_with_missing = counts.pair[is_missing]

    # A missing value has the last code, so in the given order it goes above the threshold.
    missing_above = _best_thresholds(counts, n_pairs, plan)
    missing_above.missing_branch[pair_with_missing] = ABOVE
    # A cut just before the missing values only asks whether the value is missing.
    is_just_before = missing_above.code_above[pair_with_missing] == counts.value[is_missing]
    missing_above.code_above[pair_with_missing[is_just_before]] = -1
    missing_above.missing_branch[pair_with_missing[is_just_before]] = MISSING

    # Try again with the missing values first, for the pairs that have any.
    has_missing = np.bincount(pair_with_missing, minlength=n_pairs) > 0
    (entry,) = has_missing[counts.pair].nonzero()
    missing_first = entry[np.lexsort((~is_missing[entry], counts.pair[entry]))]
    missing_below = _best_thresholds(counts.take(missing_first), n_pairs, plan)
    missing_below.missing_branch[pair_with_missing] = AT_MOST

    below_is_better = missing_below.gain > missing_above.gain + TIE_TOLERANCE
    fields = zip(missing_below, missing_above)
    return _BestThresholds(*(np.where(below_is_better, below, above) for below, above in fields))


def _missing_value_joins(best: _BestThresholds, pair: Array) -> Array:
    """Return the rules that send missing values to one side of a threshold. `pair` has indices of
    splits in the record `best`. The result is an array with three rows: an index into `pair`, the
    constant MISSING, and the side. Splits that give missing values their own branch are left out.
    """
    (position,) = (best.missing_branch[pair] != MISSING).nonzero()
    answer = np.full(len(position), MISSING)
    return np.stack([position, answer, best.missing_branch[pair[position]]])


def _ordered_category_joins(n_codes: Array, branch_of: BranchOf, pair: Array) -> Array:
    """Return the branch of every category in some splits of ordered attributes, as an array with
    three rows: an index into `pair`, a category's integer code, and its branch. `pair` has the
    indices of the splits to describe. `n_codes` has every split's number of categories, and the
    function `branch_of` gives the branches.
    """
    position = np.arange(len(pair)).repeat(n_codes[pair])
    code = concatenated_ranges(np.zeros_like(pair), n_codes[pair])
    return np.stack([position, code, branch_of(pair[position], code)])
