"""The test of a numeric attribute: at most a threshold, above it, or missing."""

import numpy as np

from id3.counting.counts import Attributes, Cells
from id3.gain import c_log_c
from id3.splitting.cuts import below_limit, best_cuts
from id3.splitting.scores import Scores, Thresholds
from id3.support.arrays import Array


def score(cells: Cells, attributes: Attributes, n_nodes: int, min_leaf: float) -> Scores:
    shape = (len(cells.attributes), n_nodes)
    n_tables = shape[0] * n_nodes
    by_branch, by_cell = np.zeros(n_tables), np.zeros(n_tables)
    too_small, has_missing = np.zeros((2, n_tables), bool)

    cells_per_attribute = np.diff(cells.table.searchsorted(np.arange(shape[0] + 1) * n_nodes))
    is_missing = cells.value == (attributes.width[cells.attributes] - 1).repeat(cells_per_attribute)
    if is_missing.any():
        missing, cells = cells.take(is_missing.nonzero()[0]), cells.take((~is_missing).nonzero()[0])
        missing_rows = np.bincount(missing.table, missing.weight, n_tables)
        has_missing = missing_rows > 0
        by_branch += c_log_c(missing_rows)
        by_cell += np.bincount(missing.table, c_log_c(missing.weight), n_tables)
        too_small |= below_limit(missing_rows, min_leaf)

    low, high, n_tried = np.zeros((3, n_tables), np.intp)
    trials = np.zeros(0)
    if len(cells.table):
        cuts = best_cuts(cells, attributes.n_classes, min_leaf)
        cell = cuts.cell[cuts.best]
        table = cells.table[cell]
        # With missing values, being filled is still a test.
        too_small[table] |= cuts.barred & ~has_missing[table]
        by_branch[table] += cuts.by_branch
        by_cell[table] += cuts.by_cell
        too_small[table] |= np.isinf(cuts.bits[cuts.best])
        low[table] = cells.value[cell]
        has_high_side = cuts.best < cuts.first + cuts.n_cuts - 1
        high[table] = np.where(has_high_side, cells.value.take(cell + 1, mode="clip"), np.intp(-1))
        n_tried[table] = cuts.n_cuts - 1
        trials = cuts.bits
    return Scores(
        cells.attributes,
        by_branch.reshape(shape),
        by_cell.reshape(shape),
        too_small.reshape(shape),
        Thresholds(low.reshape(shape), high.reshape(shape), n_tried.reshape(shape)),
        trials=trials,
    )


def between(
    attributes: Attributes, attribute: Array, low: Array, high: Array
) -> tuple[Array, Array]:
    """The thresholds between pairs of codes, and the significant digits each needs in print."""
    first = attributes.first_number[attribute]
    below, above = attributes.highest[first + low], attributes.lowest[first + np.maximum(high, 0)]
    with np.errstate(all="ignore"):  # infinities and zeros take the other side of a where()
        middle = below / 2 + above / 2
        # Halfway from 4.7 to 4.9 is 4.800000000000001 in floats, but 4.8 must fall as printed.
        scale = 10 ** (13 - np.floor(np.log10(np.maximum(np.abs(below), np.abs(above)))))
        tidy = np.rint(middle * scale) / scale
        middle = np.where((below < tidy) & (tidy < above) & (scale >= 1), tidy, middle)
        under_above = np.where(above > 0, 0.0, np.minimum(above - 1, np.nextafter(above, below)))
        edge = np.where(below == -np.inf, under_above, below)
        threshold = np.where((below < middle) & (middle < above), middle, edge)
        gap = np.minimum(threshold - below, above - threshold)
        digits = np.floor(np.log10(np.abs(threshold))) + 1 - np.floor(np.log10(gap))
    return np.where(high < 0, np.inf, threshold), np.fmax(np.fmin(digits, 17), 1).astype(np.int8)
