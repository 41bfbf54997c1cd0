"""The textbook's split, with one branch for each value of a categorical attribute."""

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting import sparse
from id3.core.counting.counts import DenseCounts, SparseCounts
from id3.core.counting.memoised_gain import dense_gains
from id3.core.gain import entropy, split_information, without_rounding
from id3.core.plan import Plan
from id3.core.splitting.scores import Scores
from id3.support.arrays import Array, run_lengths, run_starts


def score_dense(counts: DenseCounts, plan: Plan) -> Scores:
    """Return a Scores record with the gain of splitting each node into one branch for each value of
    each attribute. `counts` has the row counts as a full array of shape [attribute value, class,
    attribute, node].
    """
    branches = counts.weighted(plan.class_weight)
    gain, divides = dense_gains(branches, plan.impurity)
    return Scores(
        counts.attributes,
        gain,
        divides,
        split_info=split_information(branches) if plan.needs_split_info else None,
        too_small=has_too_small_a_branch(counts, plan) if plan.limits else None,
    )


def score_sparse(counts: SparseCounts, nodes: ClassCounts, plan: Plan) -> Scores:
    """Return a Scores record with the gain of splitting each node into one branch for each value of
    each attribute. `counts` lists the nonzero row counts by attribute, node, value and class.
    `nodes` has the nodes' class totals.
    """
    first_entry = counts.value_starts()  # Of each branch.
    first_branch = run_starts(counts.pair[first_entry])  # Of each pair.
    weight = counts.weighted(plan.class_weight).weight
    branch_size = np.add.reduceat(weight, first_entry)
    branch_impurity = sparse.impurities(weight, first_entry, plan.impurity)

    # The gain is the node's impurity minus the weighted average impurity of its branches.
    nodes = nodes.weighted(plan.class_weight)
    before = sparse.impurities(nodes.count, nodes.bounds[:-1], plan.impurity)
    after = np.add.reduceat(branch_size * branch_impurity, first_branch)
    after /= np.add.reduceat(branch_size, first_branch)
    gain = without_rounding(before - after.reshape(-1, len(before))).ravel()

    too_small = np.zeros(len(first_branch), bool)
    for limit in plan.limits:
        size = np.add.reduceat(counts.weighted(limit.class_weight).weight, first_entry)
        too_small |= np.logical_or.reduceat(limit.is_broken_by(size), first_branch)

    split_info = None
    if plan.needs_split_info:
        split_info = sparse.impurities(branch_size, first_branch, entropy)
    divides = run_lengths(first_branch, len(first_entry)) > 1
    return Scores(counts.attributes, gain, divides, split_info, too_small)


def has_too_small_a_branch(counts: DenseCounts, plan: Plan) -> Array:
    """Return a Boolean array [attribute, node] that is True where a split has a non-empty branch
    below a minimum size in `plan`. `counts` has the row counts of the splits, with the shape
    [branch, class, attribute, node].
    """
    is_too_small = [
        limit.is_broken_by(counts.weighted(limit.class_weight).sum(axis=1)) for limit in plan.limits
    ]
    return np.asarray(np.any(is_too_small, axis=(0, 1)))


def branch_of(pair: Array, value: Array) -> Array:
    """Return the branch numbers of the integer-encoded attribute values in `value`, for a split
    with one branch for each value. That is simply `value` itself. `pair` is ignored, and is there
    only to match the signature used by other kinds of split.
    """
    return value
