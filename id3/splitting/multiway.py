"""The textbook's test: one branch for each value."""

from functools import lru_cache

import numpy as np

from id3.counting.counts import Cells, Grid
from id3.gain import c_log_c
from id3.splitting.cuts import below_limit, value_starts
from id3.splitting.scores import Scores
from id3.support.arrays import Array, run_starts, thin_product
from id3.tree import ClassCounts


def score_cells(cells: Cells, nodes: ClassCounts, min_leaf: float) -> Scores:
    shape, largest = (len(cells.attributes), -1), nodes.most_rows
    starts = value_starts(cells)
    branch_rows = np.add.reduceat(cells.weight, starts)
    first_branch = run_starts(cells.table[starts])
    by_branch = np.add.reduceat(c_log_c(branch_rows, largest), first_branch)
    by_cell = np.add.reduceat(c_log_c(cells.weight, largest), starts[first_branch])
    too_small = None
    if min_leaf:
        small = below_limit(branch_rows, min_leaf)
        too_small = np.logical_or.reduceat(small, first_branch).reshape(shape)
    return Scores(cells.attributes, by_branch.reshape(shape), by_cell.reshape(shape), too_small)


def score_grid(grid: Grid, nodes: ClassCounts, min_leaf: float) -> Scores:
    largest, owns = nodes.most_rows, _owns(grid.widths)
    branch_rows = _sum_classes(grid.weight)
    # A matrix product is NumPy's fastest way to sum each attribute's values.
    by_branch = thin_product(owns, c_log_c(branch_rows, largest))
    by_cell = thin_product(owns, _sum_classes(c_log_c(grid.weight, largest)))
    too_small = thin_product(owns, below_limit(branch_rows, min_leaf)) > 0 if min_leaf else None
    return Scores(grid.attributes, by_branch, by_cell, too_small)


def _sum_classes(table: Array) -> Array:
    return table[:, 0] + table[:, 1] if table.shape[1] == 2 else table.sum(axis=1)  # one pass


@lru_cache(maxsize=32)
def _owns(widths: tuple[int, ...]) -> Array:
    """[attribute, value]: 1 where the value is the attribute's."""
    return np.eye(len(widths)).repeat(widths, axis=1)
