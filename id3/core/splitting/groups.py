"""The two-way test of a categorical attribute: one group of values, or the other.

With two classes, the best grouping is a cut in the values ordered by one class's share
(Breiman et al. 1984). With more, each of the node's commonest classes gives an order to try.
The search scores far more nodes, so it tries only the one order that principal.py gives.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from id3.core.counting.counts import DenseCounts, SparseCounts
from id3.core.gain import TIE_TOLERANCE, information_gain, split_information
from id3.core.plan import Plan
from id3.core.splitting import principal
from id3.core.splitting.cuts import best_cuts
from id3.core.splitting.multiway import BranchOf, Scores, breaks_a_limit
from id3.core.tree import ClassCounts
from id3.support.arrays import (
    Array,
    Lookup,
    concatenated_ranges,
    pack_int64,
    run_lengths,
    run_offsets,
    run_starts,
)

MOST_ORDERS = 20
MOST_BLOCKS = 10
_COUNTS_AT_ONCE = 2**20


class _Values(NamedTuple):
    """The values that each pair has, end to end."""

    start: Array  # among the cells
    length: Array
    pair: Array
    code: Array
    weight: Array
    first: Array  # for each pair
    number: Array  # for each pair

    @staticmethod
    def among(cells: SparseCounts, plan: Plan) -> "_Values":
        start = cells.value_starts()
        length = run_lengths(start, len(cells.pair))
        pair = cells.pair[start].astype(np.intp)
        weight = np.add.reduceat(cells.weighted(plan.class_weight).weight, start)
        first = run_starts(pair)
        number = run_lengths(first, len(start))
        return _Values(start, length, pair, cells.value[start], weight, first, number)

    def of(self, pairs: Array) -> Array:
        return concatenated_ranges(self.first[pairs], self.number[pairs])

    def sparse_counts_of(self, values: Array) -> Array:
        return concatenated_ranges(self.start[values], self.length[values])


class _Groupings(NamedTuple):
    """One way to part the values of each of some pairs."""

    pair: Array
    gain: Array  # -inf if no grouping is allowed
    split_info: Array
    in_second: Array  # for each of those pairs' values


def score(cells: SparseCounts, nodes: ClassCounts, plan: Plan) -> tuple[Scores, BranchOf]:
    """The best two groups of each attribute at each node."""
    values = _Values.among(cells, plan)
    n_pairs = len(values.first)
    gain = np.full(n_pairs, -np.inf)
    split_info = np.zeros(n_pairs)
    in_second = np.zeros(len(values.pair), bool)
    for tried in _groupings(cells, values, nodes.weighted(plan.class_weight), plan):
        better = tried.gain > gain[tried.pair] + TIE_TOLERANCE
        pair = tried.pair[better]
        gain[pair] = tried.gain[better]
        split_info[pair] = tried.split_info[better]
        in_second[values.of(pair)] = tried.in_second[better.repeat(values.number[tried.pair])]
    in_second ^= in_second[values.first][values.pair]  # the first group has the first value

    def branch_of(pair: Array, code: Array) -> Array:
        span = int(plan.attributes.width[cells.attributes].max())
        keys = pack_int64(values.pair, values.code, span)
        return Lookup(keys, in_second.view(np.int8), n_pairs * span)(pack_int64(pair, code, span))

    others = plan.attributes.others[cells.attributes].repeat(n_pairs // len(cells.attributes))
    joins = partial(_joins, values, in_second, others)
    divides = gain > -np.inf
    too_small = ~divides & (values.number > 1)
    figures = np.maximum(gain, 0), divides, split_info, too_small, values.number - 1
    return Scores(cells.attributes, *figures, joins=(joins,)), branch_of


def _joins(values: _Values, in_second: Array, others: Array, pair: Array) -> Array:
    """Each value's group, for these pairs. `others` is each pair's code for its rare values."""
    value = values.of(pair)
    position = np.arange(len(pair)).repeat(values.number[pair])
    listed = np.stack([position, values.code[value], in_second[value]])
    # The group that has the rare values also takes those that the node lacks.
    position, code, branch = listed[:, values.code[value] == others[values.pair[value]]]
    earlier_codes = (
        position.repeat(code),
        concatenated_ranges(np.zeros_like(code), code),
        branch.repeat(code),
    )
    return np.hstack([earlier_codes, listed])  # the later of two entries holds


def _groupings(
    cells: SparseCounts, values: _Values, nodes: ClassCounts, plan: Plan
) -> Iterator[_Groupings]:
    """The best cut in each order; then, where a limit barred a cut, groups in no order."""
    node = np.arange(len(values.first)) % len(nodes.present)
    classes_by_size = nodes.label[np.lexsort((-nodes.count, nodes.node))]
    n_orders = np.where(nodes.present == 2, 1, np.minimum(nodes.present, MOST_ORDERS))[node]
    n_orders[values.number == 2] = 1
    n_orders[values.number == 1] = 0

    def rates(rank: int, value: Array) -> Array:
        """The share of each value's rows that are of its node's rank-th commonest class."""
        label = classes_by_size.take(nodes.bounds[node] + rank, mode="clip")
        some = cells.take(values.sparse_counts_of(value)).weighted(plan.class_weight)
        of_class = some.weight * (some.label == label[some.pair])
        return (
            np.add.reduceat(of_class, run_offsets(values.length[value])[:-1]) / values.weight[value]
        )

    def orders() -> Iterator[tuple[Array, Array]]:
        """Yield each order to try: the pairs that it applies to, and their values' positions."""
        if plan.options.searches and plan.attributes.n_classes > 2:
            if len(pair := n_orders.nonzero()[0]):
                position = principal.positions_from_cells(cells.weighted(plan.class_weight))
                yield pair, position[values.of(pair)]
            return
        for rank in range(n_orders.max()):
            pair = (n_orders > rank).nonzero()[0]
            yield pair, rates(rank, values.of(pair))

    is_hindered = np.zeros(len(node), bool)
    for pair, position in orders():
        best, meets_a_limit = _best_cut(cells, values, pair, position, plan)
        is_hindered[pair] |= meets_a_limit
        yield best
    if not is_hindered.any():
        return

    rate_at_node = (nodes.largest / nodes.rows)[node]
    is_high = rates(0, np.arange(len(values.pair))) > rate_at_node[values.pair]
    for n_blocks in range(3, MOST_BLOCKS + 1):
        pair = (is_hindered & (np.minimum(values.number, MOST_BLOCKS) == n_blocks)).nonzero()[0]
        step = max(_COUNTS_AT_ONCE // (plan.attributes.n_classes * 2**n_blocks), 1)
        for start in range(0, len(pair), step):
            yield _best_of_all(cells, values, pair[start : start + step], is_high, plan)


def sort_key(position: Array) -> Array:
    """Return positions from 0 to 1 as integers, so that rounding errors do not break ties."""
    return np.rint(position * 2**35).astype(np.int64)


def _best_cut(
    cells: SparseCounts, values: _Values, pair: Array, position: Array, plan: Plan
) -> tuple[_Groupings, Array]:
    """Sort each pair's values by `position`, and return the best cut in that order.

    The second result says for each pair whether a limit on branch size ruled out a better cut.
    """
    value = values.of(pair)
    # One key sorts far faster than two. Equal positions keep the values' own order.
    order = pack_int64(values.pair[value], sort_key(position), 2**36).argsort(kind="stable")
    lined_up = value[order]
    cuts = best_cuts(cells.take(values.sparse_counts_of(lined_up)), plan)

    first_cell = run_offsets(values.length[lined_up])[:-1]
    in_second = np.empty(len(value), bool)
    in_second[order] = first_cell > cuts.cell[cuts.best].repeat(values.number[pair])
    gain = np.where(cuts.divides, cuts.gain, -np.inf)
    return _Groupings(pair, gain, cuts.split_info, in_second), cuts.is_hindered


def _best_of_all(
    cells: SparseCounts, values: _Values, pair: Array, is_high: Array, plan: Plan
) -> _Groupings:
    """Try every way to part the blocks of these pairs, which all have equally many."""
    value = values.of(pair)
    position = np.arange(len(pair)).repeat(values.number[pair])  # of each value's pair
    block = _blocks(values, pair, is_high)
    n_blocks = min(values.number[pair].max(), MOST_BLOCKS)

    counts = np.zeros((n_blocks, plan.attributes.n_classes, len(pair)))
    some = cells.take(values.sparse_counts_of(value))
    length = values.length[value]
    np.add.at(counts, (block.repeat(length), some.label, position.repeat(length)), some.weight)

    # Adding up the blocks on each side gives [side, class, grouping, pair].
    in_second = every_grouping(n_blocks)
    sides = [np.tensordot(is_here, counts, 1).swapaxes(0, 1) for is_here in (~in_second, in_second)]
    grid = DenseCounts(cells.attributes, np.array(sides))

    has_two_sides = (grid.weight.sum(axis=1) > 0).all(axis=0)
    is_allowed = has_two_sides & ~breaks_a_limit(grid, plan)
    branches = grid.weighted(plan.class_weight)
    gain = np.where(is_allowed, information_gain(branches, plan.impurity), -np.inf)
    best = (gain >= gain.max(axis=0) - TIE_TOLERANCE).argmax(axis=0)
    each = np.arange(len(pair))
    split_info = split_information(branches[:, :, best, each])
    return _Groupings(pair, gain[best, each], split_info, in_second[best[position], block])


def _blocks(values: _Values, pair: Array, is_high: Array) -> Array:
    """Each value's block, the largest first. Of too many, the small share two: high and low."""
    value = values.of(pair)
    number = values.number[pair]
    block = np.empty(len(value), np.intp)
    largest_first = np.lexsort((-values.weight[value], values.pair[value]))
    block[largest_first] = concatenated_ranges(np.zeros_like(number), number)
    is_small = (block >= MOST_BLOCKS - 2) & (number.repeat(number) > MOST_BLOCKS)
    block[is_small] = MOST_BLOCKS - 2 + is_high[value[is_small]]
    return block


def every_grouping(n_blocks: int) -> Array:
    """[grouping, block]: whether the block is in the second group.

    These are the binary digits of 1, 2, 3 and so on. The last block stays in the first group, so
    that no grouping comes twice.

    >>> every_grouping(3).astype(int).tolist()
    [[1, 0, 0], [0, 1, 0], [1, 1, 0]]
    """
    grouping = np.arange(1, 2 ** (n_blocks - 1))[:, None]
    return (grouping >> np.arange(n_blocks)) % 2 == 1
