"""The textbook's test: one branch for each value."""

import numpy as np

from id3.counting import memo, sparse
from id3.counting.counts import Cells, Grid
from id3.gain import entropy, split_information, without_rounding
from id3.splitting.plan import Plan
from id3.splitting.scores import Scores
from id3.support.arrays import Array, run_lengths, run_starts
from id3.tree import ClassCounts


def score_grid(grid: Grid, plan: Plan) -> Scores:
    """The gain of each attribute at each node, straight from the textbook's formula."""
    branches = grid.weighted(plan.class_weight)
    gain, divides = memo.gains(branches, plan.impurity)
    wants_ratio = plan.options.criterion == "gain_ratio" or plan.keeps_working
    too_small = breaks_a_limit(grid, plan) if plan.limits else None
    split_info = split_information(branches) if wants_ratio else None
    return Scores(grid.attributes, gain, divides, split_info, too_small)


def breaks_a_limit(grid: Grid, plan: Plan) -> Array:
    """Whether each test would leave a branch too small."""
    broken = [
        limit.is_broken_by(grid.weighted(limit.class_weight).sum(axis=1)) for limit in plan.limits
    ]
    return np.asarray(np.any(broken, axis=(0, 1)))


def score_cells(cells: Cells, nodes: ClassCounts, plan: Plan) -> Scores:
    """The same, for counts that are listed without their zeros."""
    starts = cells.value_starts()
    first = run_starts(cells.pair[starts])
    weight, nodes = cells.weighted(plan.class_weight).weight, nodes.weighted(plan.class_weight)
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
        sparse.impurities(sizes, first, entropy),
        too_small,
    )
