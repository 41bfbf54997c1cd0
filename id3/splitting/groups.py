"""The two-way test of a categorical attribute: one group of values, or the other.

With two classes, the best grouping is a cut in the values ordered by one class's share
(Breiman et al. 1984). With more, each of the node's commonest classes gives an order to try.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from id3.counting.counts import Cells, Grid
from id3.gain import TIE, information_gain, split_information
from id3.splitting.cuts import best_cuts
from id3.splitting.multiway import breaks_a_limit
from id3.splitting.plan import Plan
from id3.splitting.scores import BranchOf, Scores
from id3.support.arrays import Array, Lookup, offsets, ranges, run_lengths, run_starts
from id3.tree import ClassCounts

MOST_ORDERS = 20
MOST_BLOCKS = 10
_COUNTS_AT_ONCE = 2**20


class _Values(NamedTuple):
    """The values that each pair has, end to end."""

    start: Array  # among the cells
    length: Array
    pair: Array
    weight: Array
    first: Array  # for each pair
    number: Array  # for each pair

    def of(self, pairs: Array) -> Array:
        return ranges(self.first[pairs], self.number[pairs])


class _Groupings(NamedTuple):
    pair: Array
    gain: Array  # -inf if no grouping is allowed
    split_info: Array
    in_second: Array  # for each of those pairs' values


def score(cells: Cells, nodes: ClassCounts, plan: Plan) -> tuple[Scores, BranchOf]:
    """The best two groups of each attribute at each node."""
    starts = cells.value_starts()
    first = run_starts(cells.pair[starts])
    values = _Values(
        starts,
        run_lengths(starts, len(cells.pair)),
        cells.pair[starts].astype(np.intp),
        np.add.reduceat(cells.weighted(plan.class_weight).weight, starts),
        first,
        run_lengths(first, len(starts)),
    )
    gain, split_info = np.full(len(first), -np.inf), np.zeros(len(first))
    in_second = np.zeros(len(starts), bool)
    for tried in _groupings(cells, values, nodes, plan):
        better = tried.gain > gain[tried.pair] + TIE
        pair = tried.pair[better]
        gain[pair], split_info[pair] = tried.gain[better], tried.split_info[better]
        in_second[values.of(pair)] = tried.in_second[better.repeat(values.number[tried.pair])]
    in_second ^= in_second[first][values.pair]  # the first group is the one with the first value

    code, span = cells.value[starts], int(plan.attributes.width[cells.attributes].max())
    others = plan.attributes.others[cells.attributes].repeat(len(nodes.present))

    def branch_of(pair: Array, value: Array) -> Array:
        keys = values.pair * span + code
        return Lookup(keys, in_second.view(np.int8), len(first) * span)(
            pair * np.intp(span) + value
        )

    def joins(pair: Array) -> Array:
        value = values.of(pair)
        listed = np.stack(
            [np.arange(len(pair)).repeat(values.number[pair]), code[value], in_second[value]]
        )
        # The group that has the rare values also takes those that the node lacks.
        entry, _, branch = listed[:, code[value] == others[values.pair[value]]]
        n_codes = others[pair[entry]]
        rest = entry.repeat(n_codes), ranges(0 * entry, n_codes), branch.repeat(n_codes)
        return np.hstack([rest, listed])  # the later of two entries holds

    divides = gain > -np.inf
    too_small, n_cuts = ~divides & (values.number > 1), values.number - 1
    figures = np.maximum(gain, 0), divides, split_info, too_small, n_cuts
    return Scores(cells.attributes, *figures, joins=(joins,)), branch_of


def _groupings(
    cells: Cells, values: _Values, nodes: ClassCounts, plan: Plan
) -> Iterator[_Groupings]:
    """The best cut in each order; then, where a limit barred a cut, groups in no order."""
    nodes, weight = nodes.weighted(plan.class_weight), cells.weighted(plan.class_weight).weight
    by_size = nodes.label[np.lexsort((-nodes.count, nodes.node))]
    node = np.arange(len(values.first)) % len(nodes.present)
    n_orders = np.where(nodes.present == 2, 1, np.minimum(nodes.present, MOST_ORDERS))[node]
    n_orders[values.number == 2] = 1
    n_orders[values.number == 1] = 0
    is_hindered, is_high = np.zeros(len(node), bool), np.zeros(len(values.pair), bool)
    for rank in range(n_orders.max()):
        pair = (n_orders > rank).nonzero()[0]
        value = values.of(pair)
        cell = ranges(values.start[value], values.length[value])
        label = by_size.take(nodes.bounds[node] + rank, mode="clip")
        of_class = weight[cell] * (cells.label[cell] == label[cells.pair[cell]])
        rate = np.add.reduceat(of_class, offsets(values.length[value])[:-1]) / values.weight[value]
        order = _by_pair_and_rate(values.pair[value], rate)
        lined_up = ranges(values.start[value[order]], values.length[value[order]])
        cuts = best_cuts(cells.take(lined_up), plan)
        in_second = np.empty(len(value), bool)
        first_cell = offsets(values.length[value[order]])[:-1]
        in_second[order] = first_cell > cuts.cell[cuts.best].repeat(values.number[pair])
        yield _Groupings(
            pair, np.where(cuts.divides, cuts.gain, -np.inf), cuts.split_info, in_second
        )
        is_hindered[pair] |= cuts.is_hindered
        if plan.limits and not rank:
            at_node = (nodes.largest / nodes.rows)[node]
            is_high[value] = rate > at_node[values.pair[value]]
    for n_blocks in range(3, MOST_BLOCKS + 1) if plan.limits else ():
        pair = (is_hindered & (np.minimum(values.number, MOST_BLOCKS) == n_blocks)).nonzero()[0]
        step = max(_COUNTS_AT_ONCE // (plan.attributes.n_classes << n_blocks), 1)
        for start in range(0, len(pair), step):
            yield _every_grouping(cells, values, pair[start : start + step], is_high, plan)


def _by_pair_and_rate(pair: Array, rate: Array) -> Array:
    """One key sorts far faster than two. Equal rates keep the values' own order."""
    return ((pair << 36) + np.rint(rate * 2**35).astype(np.intp)).argsort(kind="stable")


def _every_grouping(
    cells: Cells, values: _Values, pair: Array, is_high: Array, plan: Plan
) -> _Groupings:
    """Try them all. Of many values, the small ones move in two blocks: high rates, and low."""
    value, number = values.of(pair), values.number[pair]
    n_blocks, entry = min(number.max(), MOST_BLOCKS), np.arange(len(pair)).repeat(number)
    block = np.empty(len(value), np.intp)
    block[np.lexsort((-values.weight[value], entry))] = ranges(0 * number, number)
    is_small = (block >= MOST_BLOCKS - 2) & (number[entry] > MOST_BLOCKS)
    block[is_small] = MOST_BLOCKS - 2 + is_high[value[is_small]]

    length, counts = (
        values.length[value],
        np.zeros((n_blocks, plan.attributes.n_classes, len(pair))),
    )
    cell = ranges(values.start[value], length)
    place = block.repeat(length), cells.label[cell], entry.repeat(length)
    np.add.at(counts, place, cells.weight[cell])
    is_second = np.arange(1, 2 ** (n_blocks - 1))[:, None] >> np.arange(n_blocks) & 1
    sides = np.einsum(
        "sgb,bcp->scgp", np.stack([1.0 - is_second, is_second]), counts, optimize=True
    )
    grid = Grid(cells.attributes, sides)

    allowed = (sides.sum(axis=1) > 0).all(axis=0) & ~breaks_a_limit(grid, plan)
    branches = grid.weighted(plan.class_weight)
    gain = np.where(allowed, information_gain(branches, plan.impurity), -np.inf)
    best, each = (gain >= gain.max(axis=0) - TIE).argmax(axis=0), np.arange(len(pair))
    split_info = split_information(branches[:, :, best, each])
    return _Groupings(pair, gain[best, each], split_info, is_second[best[entry], block] == 1)
