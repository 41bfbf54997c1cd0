"""The textbook's test: one branch for each value. Other kinds of test give the same Scores."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from id3.core.counting import grids, sparse
from id3.core.counting.counts import DenseCounts, SparseCounts
from id3.core.gain import entropy, split_information, without_rounding
from id3.core.plan import Plan
from id3.core.tree import ClassCounts
from id3.support.arrays import Array, run_lengths, run_starts

BranchOf = Callable[[Array, Array], Array]  # from pairs and values to their tests' branches
Joins = Callable[[Array], Array]  # from pairs to [pair's position, answer, branch]


class Scores(NamedTuple):
    """Each attribute's best test at each node. The arrays have an entry for each such pair."""

    attributes: Array
    gain: Array
    divides: Array  # it has more than one branch
    split_info: Array | None = None  # unless nothing needs it
    too_small: Array | None = None  # every test of the attribute breaks a limit on a branch's size
    n_cuts: Array | None = None  # the places at which its values could be cut in two
    p_value: Array | None = None
    # What the tests are, unless each value is a branch. See Tests.
    threshold: Array | None = None
    joins: tuple[Joins, ...] = ()
    describes_splits: bool = True  # if not, an attribute that is chosen must be scored again


def score_dense(grid: DenseCounts, plan: Plan) -> Scores:
    """The gain of each attribute at each node, straight from the textbook's formula."""
    branches = grid.weighted(plan.class_weight)
    gain, divides = grids.gains(branches, plan.impurity)
    too_small = breaks_a_limit(grid, plan) if plan.limits else None
    split_info = split_information(branches) if plan.needs_split_info else None
    return Scores(grid.attributes, gain, divides, split_info, too_small)


def breaks_a_limit(grid: DenseCounts, plan: Plan) -> Array:
    """Whether each test would leave a branch too small."""
    broken = [
        limit.is_broken_by(grid.weighted(limit.class_weight).sum(axis=1)) for limit in plan.limits
    ]
    return np.asarray(np.any(broken, axis=(0, 1)))


def score_sparse(cells: SparseCounts, nodes: ClassCounts, plan: Plan) -> Scores:
    """The same, for counts that are listed without their zeros."""
    starts = cells.value_starts()
    first = run_starts(cells.pair[starts])
    weight = cells.weighted(plan.class_weight).weight
    nodes = nodes.weighted(plan.class_weight)
    sizes = np.add.reduceat(weight, starts)
    before = sparse.impurities(nodes.count, nodes.bounds[:-1], plan.impurity)
    after = np.add.reduceat(sizes * sparse.impurities(weight, starts, plan.impurity), first)
    after /= np.add.reduceat(sizes, first)

    too_small = np.zeros(len(first), bool)
    for limit in plan.limits:
        held = np.add.reduceat(cells.weighted(limit.class_weight).weight, starts)
        too_small |= np.logical_or.reduceat(limit.is_broken_by(held), first)
    return Scores(
        cells.attributes,
        without_rounding(before - after.reshape(-1, len(before))).ravel(),
        run_lengths(first, len(starts)) > 1,
        sparse.impurities(sizes, first, entropy) if plan.needs_split_info else None,
        too_small,
    )


def branch_of(pair: Array, value: Array) -> Array:
    return value
