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
        """Return a _Values record that lists the distinct values of each attribute at each node,
        from the class counts in `counts`. For each value, it has the total weight of its rows,
        including the class weights in `plan`, and where its counts are stored.
        """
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
        """Return one array with the indices of all the attribute values that belong to `pairs`.
        Each pair is an integer that identifies one attribute at one node. The indices refer to this
        record's flat list of the values of all pairs.
        """
        return concatenated_ranges(self.first_value[pairs], self.n_values[pairs])

    def entries_of(self, values: Array) -> Array:
        """Return one array with the indices of all the class counts of some attribute values.
        `values` has indices into this record's list of values. The result indexes the flat array of
        counts that the record was built from.
        """
        return concatenated_ranges(self.first_entry[values], self.n_entries[values])


class _Groupings(NamedTuple):
    """One division of the values into two groups, for each of some (attribute, node) pairs."""

    pair: Array
    gain: Array  # Minus infinity if no grouping is allowed.
    split_info: Array
    in_second_group: Array  # One item for each value of those pairs.


def score_groups(counts: SparseCounts, nodes: ClassCounts, plan: Plan) -> tuple[Scores, BranchOf]:
    """Find the best way to divide each categorical attribute's values into two groups at each node.
    Return a Scores record with those splits and their gains, and a function that gives any value's
    group. `counts` has the class counts of each value, and `nodes` has the nodes' class totals.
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
        """Return an array with the branch, 0 or 1, that each category takes in the best splits that
        the enclosing function found. `code[i]` is the integer that stands for a category, and
        `pair[i]` identifies its attribute and node.
        """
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
    """Return the branch of each category in some two-way splits, as an array with three rows: an
    index into `pair`, a category's integer code, and its branch (0 or 1). `pair` selects the
    splits, by integers that each identify an attribute and a node. `values` lists the categories,
    and the mask `in_second_group` marks those of branch 1.

    `rare_code` has, for every pair, the code that its rare values share. Their group also takes the
    categories that are absent from the node.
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
    """Yield candidate ways to divide each categorical attribute's values into two groups at each
    node. Each item is a _Groupings record with one division, and its gain, for each of several
    (attribute, node) combinations. `values` lists the values, `counts` has their class counts, and
    `nodes` has the nodes' class totals.

    First comes the best cut in each order of the values. Then, wherever a limit on branch size
    ruled out a better cut, comes the best of all the groupings that are allowed.
    """
    node = np.arange(len(values.first_value)) % len(nodes.present)  # Of each pair.
    classes_by_size = nodes.label[np.lexsort((-nodes.count, nodes.node))]
    n_orders = np.where(nodes.present == 2, 1, np.minimum(nodes.present, MOST_ORDERS))[node]
    n_orders[values.n_values == 2] = 1
    n_orders[values.n_values == 1] = 0

    def class_shares(rank: int, value: Array) -> Array:
        """Return an array with the fraction of each attribute value's rows that belong to one
        class. That class is the most common one at the value's node if `rank` is 0, the second most
        common if it is 1, and so on. `value` has indices into the enclosing function's list of
        `values`.
        """
        label = classes_by_size.take(nodes.bounds[node] + rank, mode="clip")
        entries = counts.take(values.entries_of(value)).weighted(plan.class_weight)
        of_class = entries.weight * (entries.label == label[entries.pair])
        first_entry = run_offsets(values.n_entries[value])[:-1]
        return np.add.reduceat(of_class, first_entry) / values.weight[value]

    def orders() -> Iterator[tuple[Array, Array]]:
        """Yield the orders in which to sort each attribute's values before cutting them into two
        groups. Each item is two arrays: integers that identify some (attribute, node) combinations,
        and a sort key for each of their values. The key is one class's share of the value's rows,
        or a principal component of those shares.
        """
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
    """Convert an array of floats from 0 to 1 to integer sort keys, round(position * 2**35). Floats
    that differ only by rounding error then sort as equal.
    """
    return np.rint(position * 2**_POSITION_BITS).astype(np.int64)


def _best_cut(
    counts: SparseCounts, values: _Values, pair: Array, position: Array, plan: Plan
) -> tuple[_Groupings, Array]:
    """Sort some attributes' values by the sort keys in `position`, and find the best place to cut
    each sorted list into two groups. `pair` selects the lists, by integers that each identify an
    attribute and a node. Return a _Groupings record with the groups and gains, and a Boolean array
    that marks where a minimum branch size ruled out a better cut.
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
    """Try every division of an attribute's values into two groups, and return a _Groupings record
    with the best one that meets the minimum branch size. This is done for each (attribute, node)
    combination listed in `pair`. With more than 10 values, the rarest are first merged into two
    sets, and the mask `has_high_share` says which set each joins.

    So the values form at most MOST_BLOCKS blocks. All the pairs must have the same number of
    blocks.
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
    """Merge each attribute's values into at most 10 sets (blocks), and return an array with each
    value's block number. `pair` lists the (attribute, node) combinations to handle. Values are
    numbered from 0, most frequent first. If there are more than 10, all but the first 8 go to block
    9 where the mask `has_high_share` is True, and otherwise to block 8.

    `has_high_share` says whether the node's majority class is more common with that value than in
    the node as a whole.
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
