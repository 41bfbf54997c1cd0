"""The textbook's test: one branch for each value."""

from functools import lru_cache

import numpy as np

from id3.arrays import Array, run_starts, thin_product
from id3.counting.counts import Cells, Grid
from id3.gain import c_log_c
from id3.splitting.cuts import below_limit, value_starts
from id3.splitting.scores import Scores
from id3.tree import ClassCounts


def score_cells(cells: Cells, nodes: ClassCounts, min_leaf: float) -> Scores:
    shape, largest = (len(cells.attributes), -1), nodes.rows.max()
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
    largest = nodes.rows.max()
    branch_rows = _sum_classes(grid.weight)
    by_branch = _sum_by_attribute(c_log_c(branch_rows, largest), grid.widths)
    by_cell = _sum_by_attribute(_sum_classes(c_log_c(grid.weight, largest)), grid.widths)
    too_small = None
    if min_leaf:
        too_small = _sum_by_attribute(below_limit(branch_rows, min_leaf), grid.widths) > 0
    return Scores(grid.attributes, by_branch, by_cell, too_small)


def _sum_classes(by_class: Array) -> Array:
    return by_class[0] + by_class[1] if len(by_class) == 2 else by_class.sum(axis=0)  # one pass


def _sum_by_attribute(by_value: Array, widths: tuple[int, ...]) -> Array:
    """[node, value] to [attribute, node]. A matrix product is NumPy's fastest ragged sum."""
    return thin_product(by_value, _owns(widths)).T


@lru_cache(maxsize=32)
def _owns(widths: tuple[int, ...]) -> Array:
    return np.eye(len(widths)).repeat(widths, axis=0)
