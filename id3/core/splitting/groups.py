"""The split of a categorical attribute into two groups of values.

With two classes, the best grouping is a cut in the values sorted by one class's share of their rows
(Breiman et al. 1984). With more classes, each of the node's most common classes gives an order to
try. The tree search scores far more nodes, so it tries only the one order from principal.py.

A limit on branch size can rule out the best cut. The best grouping that is allowed may then not be
a cut at all, so in that case every grouping is tried.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting.counts import DenseCounts, SparseCounts
from id3.core.gain import TIE_TOLERANCE, information_gain, split_information
from id3.core.plan import Plan
from id3.core.splitting import principal
from id3.core.splitting.cuts import best_cuts
from id3.core.splitting.multiway import has_too_small_a_branch
from id3.core.splitting.scores import BranchOf, Scores
from id3.support.arrays import (
    Array,
    Lookup,
    concatenated_ranges,
    pack_int64,
    run_lengths,
    run_offsets,
    run_starts,
)

# The values are sorted by the shares of at most this many classes, which bounds the time.
MOST_ORDERS = 20
# Before every grouping is tried, the values are merged into at most this many blocks, which have
# 511 groupings.
MOST_BLOCKS = 10
# Trying every grouping builds arrays of about this many counts at a time, which bounds the memory.
_COUNTS_AT_ONCE = 2**20
# Positions that agree in this many binary digits are tied.
_POSITION_BITS = 35


class _Values(NamedTuple):
    """The distinct values in sparse counts, listed for one (attribute, node) pair after another."""

    # One item for each value:
    first_entry: Array
    n_entries: Array
    pair: Array
    code: Array
    weight: Array  # The total weight of its rows, including class weights.
    # One item for each pair:
    first_value: Array
    n_values: Array

    @staticmethod
    def from_counts(counts: SparseCounts, plan: Plan) -> "_Values":
        """Return the distinct values that each attribute has at each node in the sparse counts."""
        first_entry = counts.value_starts()
        pair = counts.pair[first_entry].astype(np.intp)
        first_value = run_starts(pair)
        return _Values(
            first_entry=first_entry,
            n_entries=run_lengths(first_entry, len(counts.pair)),
            pair=pair,
            code=counts.value[first_entry],
            weight=np.add.reduceat(counts.weighted(plan.class_weight).weight, first_entry),
            first_value=first_value,
            n_values=run_lengths(first_value, len(first_entry)),
        )

    def indices_of_pairs(self, pairs: Array) -> Array:
        """Return the indices of all the values that belong to the given (attribute, node) pairs."""
        return concatenated_ranges(self.first_value[pairs], self.n_values[pairs])

    def entries_of(self, values: Array) -> Array:
        """Return the indices of the sparse count entries that belong to the given values."""
        return concatenated_ranges(self.first_entry[values], self.n_entries[values])


class _Groupings(NamedTuple):
    """One division of the values into two groups, for each of some (attribute, node) pairs."""

    pair: Array
    gain: Array  # Minus infinity if no grouping is allowed.
    split_info: Array
    in_second_group: Array  # One item for each value of those pairs.


def score_groups(counts: SparseCounts, nodes: ClassCounts, plan: Plan) -> tuple[Scores, BranchOf]:
    """Return the best split of each attribute's values into two groups at each node, with its gain.

    The second result is a function that gives the branch of any value in those splits.
    """
    values = _Values.from_counts(counts, plan)
    n_pairs = len(values.first_value)
    gain = np.full(n_pairs, -np.inf)
    split_info = np.zeros(n_pairs)
    in_second_group = np.zeros(len(values.pair), bool)
    for tried in _candidate_groupings(counts, values, nodes.weighted(plan.class_weight), plan):
        is_better = tried.gain > gain[tried.pair] + TIE_TOLERANCE
        pair = tried.pair[is_better]
        gain[pair] = tried.gain[is_better]
        split_info[pair] = tried.split_info[is_better]
        of_better_pair = is_better.repeat(values.n_values[tried.pair])
        in_second_group[values.indices_of_pairs(pair)] = tried.in_second_group[of_better_pair]
    # Swap the groups where necessary, so that a pair's first value is in its first group.
    in_second_group ^= in_second_group[values.first_value][values.pair]

    def branch_of(pair: Array, code: Array) -> Array:
        """Return the group, 0 or 1, of each value code in its pair's best split."""
        n_codes = int(plan.attributes.width[counts.attributes].max())
        keys = pack_int64(values.pair, values.code, n_codes)
        group_of = Lookup(keys, in_second_group.view(np.int8), n_pairs * n_codes)
        return group_of(pack_int64(pair, code, n_codes))

    rare_code = plan.attributes.rare_code[counts.attributes].repeat(
        n_pairs // len(counts.attributes)
    )
    divides = gain > -np.inf
    scores = Scores(
        counts.attributes,
        gain=np.maximum(gain, 0),
        divides=divides,
        split_info=split_info,
        too_small=~divides & (values.n_values > 1),
        n_cuts=values.n_values - 1,
        joins=(partial(_group_joins, values, in_second_group, rare_code),),
    )
    return scores, branch_of


def _group_joins(values: _Values, in_second_group: Array, rare_code: Array, pair: Array) -> Array:
    """Return (position in `pair`, value code, group) for each value of the given two-group splits.

    `rare_code` has, for every (attribute, node) pair, the code that its rare values share.
    """
    value = values.indices_of_pairs(pair)
    position = np.arange(len(pair)).repeat(values.n_values[pair])
    present = np.stack([position, values.code[value], in_second_group[value]])

    # The group that has the rare values also takes the values that are absent from the node.
    is_rare = values.code[value] == rare_code[values.pair[value]]
    position, code, group = present[:, is_rare]
    all_lower_codes = concatenated_ranges(np.zeros_like(code), code)
    defaults = position.repeat(code), all_lower_codes, group.repeat(code)
    return np.hstack([defaults, present])  # If a code is listed twice, its later group is used.


def _candidate_groupings(
    counts: SparseCounts, values: _Values, nodes: ClassCounts, plan: Plan
) -> Iterator[_Groupings]:
    """Yield the candidate ways to divide each attribute's values into two groups at each node.

    First comes the best cut in each order of the values. Then, wherever a limit on branch size
    ruled out a better cut, comes the best of all the groupings that are allowed.
    """
    node = np.arange(len(values.first_value)) % len(nodes.present)  # Of each pair.
    classes_by_size = nodes.label[np.lexsort((-nodes.count, nodes.node))]
    n_orders = np.where(nodes.present == 2, 1, np.minimum(nodes.present, MOST_ORDERS))[node]
    n_orders[values.n_values == 2] = 1
    n_orders[values.n_values == 1] = 0

    def class_shares(rank: int, value: Array) -> Array:
        """Return the share of each value's rows that have the node's `rank`-th most common class.

        The most common class has rank 0.
        """
        label = classes_by_size.take(nodes.bounds[node] + rank, mode="clip")
        entries = counts.take(values.entries_of(value)).weighted(plan.class_weight)
        of_class = entries.weight * (entries.label == label[entries.pair])
        first_entry = run_offsets(values.n_entries[value])[:-1]
        return np.add.reduceat(of_class, first_entry) / values.weight[value]

    def orders() -> Iterator[tuple[Array, Array]]:
        """Yield each sort order to try, as (attribute, node) pairs and their values' sort keys."""
        if not plan.uses_principal_component:
            for rank in range(n_orders.max()):
                (pair,) = (n_orders > rank).nonzero()
                yield pair, class_shares(rank, values.indices_of_pairs(pair))
        elif n_orders.any():
            (pair,) = n_orders.nonzero()
            position = principal.positions_from_sparse(counts.weighted(plan.class_weight))
            yield pair, position[values.indices_of_pairs(pair)]

    is_limited = np.zeros(len(node), bool)
    for pair, position in orders():
        groupings, better_cut_was_ruled_out = _best_cut(counts, values, pair, position, plan)
        is_limited[pair] |= better_cut_was_ruled_out
        yield groupings
    if not is_limited.any():
        return

    share_at_node = (nodes.largest / nodes.rows)[node]
    has_high_share = class_shares(0, np.arange(len(values.pair))) > share_at_node[values.pair]
    blocks_of_pair = np.minimum(values.n_values, MOST_BLOCKS)
    for n_blocks in range(3, MOST_BLOCKS + 1):  # Two values have only the grouping already tried.
        (pair,) = (is_limited & (blocks_of_pair == n_blocks)).nonzero()
        pairs_at_once = max(_COUNTS_AT_ONCE // (plan.attributes.n_classes * 2**n_blocks), 1)
        for start in range(0, len(pair), pairs_at_once):
            chunk = pair[start : start + pairs_at_once]
            yield _best_of_all_groupings(counts, values, chunk, has_high_share, plan)


def sort_key(position: Array) -> Array:
    """Convert numbers from 0 to 1 to integer sort keys, so that rounding errors break no ties."""
    return np.rint(position * 2**_POSITION_BITS).astype(np.int64)


def _best_cut(
    counts: SparseCounts, values: _Values, pair: Array, position: Array, plan: Plan
) -> tuple[_Groupings, Array]:
    """Sort the values of each (attribute, node) pair by `position`, and return the best cut.

    The second result says for each pair whether a limit on branch size ruled out a better cut.
    """
    value = values.indices_of_pairs(pair)
    # One key sorts far faster than two. Equal positions keep the values' own order.
    keys = pack_int64(values.pair[value], sort_key(position), 2 ** (_POSITION_BITS + 1))
    order = keys.argsort(kind="stable")
    sorted_values = value[order]
    cuts = best_cuts(counts.take(values.entries_of(sorted_values)), plan)

    first_entry = run_offsets(values.n_entries[sorted_values])[:-1]
    in_second_group = np.empty(len(value), bool)
    in_second_group[order] = first_entry > cuts.entry[cuts.best].repeat(values.n_values[pair])
    gain = np.where(cuts.divides, cuts.gain, -np.inf)
    return _Groupings(pair, gain, cuts.split_info, in_second_group), cuts.is_limited


def _best_of_all_groupings(
    counts: SparseCounts, values: _Values, pair: Array, has_high_share: Array, plan: Plan
) -> _Groupings:
    """Try every division of the values into two groups, and return the best one that is allowed.

    The values of each (attribute, node) pair in `pair` are first merged into at most MOST_BLOCKS
    blocks. All these pairs must have the same number of blocks.
    """
    value = values.indices_of_pairs(pair)
    position = np.arange(len(pair)).repeat(values.n_values[pair])  # Of each value's pair.
    block = _assign_blocks(values, pair, has_high_share)
    n_blocks = min(values.n_values[pair].max(), MOST_BLOCKS)

    block_counts = np.zeros((n_blocks, plan.attributes.n_classes, len(pair)))
    entries = counts.take(values.entries_of(value))
    n_entries = values.n_entries[value]
    index = block.repeat(n_entries), entries.label, position.repeat(n_entries)
    np.add.at(block_counts, index, entries.weight)

    # Adding up the blocks in each group gives counts [group, class, grouping, pair].
    in_second_group = every_grouping(n_blocks)
    first_group = np.tensordot(~in_second_group, block_counts, 1).swapaxes(0, 1)
    second_group = np.tensordot(in_second_group, block_counts, 1).swapaxes(0, 1)
    groups = DenseCounts(counts.attributes, np.array([first_group, second_group]))

    has_two_groups = (groups.weight.sum(axis=1) > 0).all(axis=0)
    is_allowed = has_two_groups & ~has_too_small_a_branch(groups, plan)
    branches = groups.weighted(plan.class_weight)
    gain = np.where(is_allowed, information_gain(branches, plan.impurity), -np.inf)
    best = (gain >= gain.max(axis=0) - TIE_TOLERANCE).argmax(axis=0)
    every_pair = np.arange(len(pair))
    return _Groupings(
        pair,
        gain=gain[best, every_pair],
        split_info=split_information(branches[:, :, best, every_pair]),
        in_second_group=in_second_group[best[position], block],
    )


def _assign_blocks(values: _Values, pair: Array, has_high_share: Array) -> Array:
    """Return a block number below MOST_BLOCKS for each value of the given (attribute, node) pairs.

    Each value has its own block, starting with the most frequent. If there are too many values,
    the rarest share the last two blocks. `has_high_share` chooses between those two: it says
    whether the node's majority class is more common with that value than in the node as a whole.
    """
    value = values.indices_of_pairs(pair)
    n_values = values.n_values[pair]
    block = np.empty(len(value), np.intp)
    largest_first = np.lexsort((-values.weight[value], values.pair[value]))
    block[largest_first] = concatenated_ranges(np.zeros_like(n_values), n_values)
    first_shared_block = MOST_BLOCKS - 2
    is_merged = (block >= first_shared_block) & (n_values.repeat(n_values) > MOST_BLOCKS)
    block[is_merged] = first_shared_block + has_high_share[value[is_merged]]
    return block


def every_grouping(n_blocks: int) -> Array:
    """Return every way to divide `n_blocks` items into two groups, as Booleans [grouping, item].

    True means the second group. The rows are the binary digits of 1, 2, 3 and so on. The last item
    stays in the first group, so that no grouping comes twice.

    >>> every_grouping(3).astype(int).tolist()
    [[1, 0, 0], [0, 1, 0], [1, 1, 0]]
    """
    grouping = np.arange(1, 2 ** (n_blocks - 1))[:, None]
    return (grouping >> np.arange(n_blocks)) % 2 == 1
