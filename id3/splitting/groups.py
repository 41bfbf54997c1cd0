"""The two-way test of a categorical attribute: one group of values, or the other.

With two classes, the best grouping is a cut in the values ordered by one class's share
(Breiman et al. 1984). With more, each of the node's commonest classes gives an order to try.
"""

import numpy as np

from id3.counting.counts import Cells
from id3.gain import TIE
from id3.splitting.cuts import best_cuts, value_starts
from id3.splitting.scores import Groups, Scores
from id3.support.arrays import Array, offsets, run_lengths, run_starts
from id3.tree import ClassCounts

MOST_ORDERS = 20


def score(cells: Cells, nodes: ClassCounts, n_classes: int, min_leaf: float) -> Scores:
    n_nodes = len(nodes.present)
    shape = (len(cells.attributes), n_nodes)
    starts = value_starts(cells)
    lengths = run_lengths(starts, len(cells.table))
    table, value_rows = cells.table[starts], np.add.reduceat(cells.weight, starts)
    first_value = run_starts(table)
    node_of_cell = cells.table % n_nodes
    margin = TIE * np.tile(nodes.rows, shape[0])

    bits = np.full(len(first_value), np.inf)
    by_branch, by_cell = np.zeros((2, len(first_value)))
    barred = np.ones(len(first_value), bool)
    in_second = np.zeros(len(starts), bool)
    for label in _classes_to_order_by(nodes):
        of_class = np.add.reduceat(cells.weight * (cells.label == label[node_of_cell]), starts)
        order = np.lexsort(((of_class / value_rows).round(12), table))
        moved = (starts[order] - offsets(lengths[order])[:-1]).repeat(lengths[order])
        cuts = best_cuts(cells.take(moved + np.arange(len(moved))), n_classes, min_leaf)
        better = cuts.bits[cuts.best] < bits - margin
        barred &= cuts.barred
        bits[better] = cuts.bits[cuts.best][better]
        by_branch[better], by_cell[better] = cuts.by_branch[better], cuts.by_cell[better]
        changed = better[table].nonzero()[0]
        in_second[order[changed]] = changed > cuts.best[table[changed]]
    in_second ^= in_second[first_value][table]
    return Scores(
        cells.attributes,
        by_branch.reshape(shape),
        by_cell.reshape(shape),
        (np.isinf(bits) | barred).reshape(shape),
        groups=Groups(table, cells.value[starts], in_second),
    )


def _classes_to_order_by(nodes: ClassCounts) -> list[Array]:
    """Each node's commonest class, then its next, and so on; a node that runs out repeats."""
    by_size = nodes.label[np.lexsort((-nodes.count, nodes.node))]
    n_orders = np.where(nodes.present == 2, 1, np.minimum(nodes.present, MOST_ORDERS))
    first = nodes.bounds[:-1]
    return [by_size[first + np.minimum(rank, n_orders - 1)] for rank in range(n_orders.max())]
