"""missing="common": a blank is taken to have the commonest value at its node (Mitchell, 3.7.4)."""

import numpy as np

from id3.counting.counts import Attributes, Cells
from id3.gain import TIE
from id3.splitting.scores import BranchOf, Scores
from id3.support.arrays import Array, first_largest, run_starts
from id3.tree import MISSING


def join_commonest(cells: Cells, n_nodes: int, attributes: Attributes) -> tuple[Cells, Array]:
    """The counts with the blanks moved, and the value that each pair's blanks were given."""
    is_blank = cells.value == attributes.blank[cells.attributes][cells.pair // n_nodes]
    starts = cells.value_starts()
    rows = np.add.reduceat(cells.weight * ~is_blank, starts)
    commonest = cells.value[starts[first_largest(rows, run_starts(cells.pair[starts]), TIE)]]
    if is_blank.any():
        cells = cells.regrouped(np.where(is_blank, commonest[cells.pair], cells.value))
    return cells, commonest


def follow_commonest(
    scores: Scores, commonest: Array, branch_of: BranchOf, attributes: Attributes
) -> Scores:
    """Give each test a way for blanks, whether or not its node has any."""
    answer = np.where(attributes.is_numeric, MISSING, attributes.blank)[scores.attributes]
    n_nodes = len(commonest) // len(answer)

    def joins(pair: Array) -> Array:
        branch = branch_of(pair, commonest[pair])
        return np.stack([np.arange(len(pair)), answer[pair // n_nodes], branch])

    return scores._replace(joins=(*scores.joins, joins))
