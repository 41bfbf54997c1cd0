"""How far to trust each node's own rates, judging by the tree's counts alone.

A test that was picked from many, and saves few more bits than it takes to name, has children whose
rates are partly luck. So a child's rates are taken to be

    (its counts + smoothing × its parent's rates) / (its rows + smoothing)

where the smoothing is one row, and many more after a lucky test of a noisy table.
"""

import math

import numpy as np

from id3.counting import sparse
from id3.gain import Impurity, entropy, gini
from id3.support.arrays import Array, share
from id3.tree import LEAF, ClassCounts, Tree

# Chosen so that the top tenth of new rows meets its rate, on generated and public tables.
_BITS_OF_A_THRESHOLD = 5
_SHARE_TO_REPAY = 0.75  # of its naming bits, for a subtree to count as more than noise
_DISTRUST = 24
_LEAVES_TO_SHOW_COPIES = 6  # by chance, six counts are all even in one tree of 64
_MOST_LUCK = 30  # so that a node's own rows still count for more than rounding does


def by_luck(tree: Tree, n_choices: int, n_values: Array, weight_of_a_row: float) -> Array:
    """Each node's smoothing, in the units of its counts.

    Each test was picked among `n_choices` attributes, and names `n_values` of the values.
    """
    weight_of_a_row = max(weight_of_a_row, _times_repeated(tree))
    rows = tree.counts.rows / weight_of_a_row
    bits = rows * _impurities(tree, entropy)
    saved = bits - np.bincount(tree.parent[1:], bits[1:], len(rows))
    naming = _bits_to_name(tree, n_choices, n_values)
    luck = _noise(tree, bits, naming) * (naming / np.maximum(saved, 0.01)) ** 2
    luck = np.minimum(luck, _MOST_LUCK)
    return weight_of_a_row * (1 + _DISTRUST * rows * luck[tree.parent] ** 2)


def _times_repeated(tree: Tree) -> float:
    """How often the average row was copied, as far as the counts show.

    If a class's count is a multiple of 9 in leaf after leaf, each of its rows is there 9 times.
    """
    leaves = tree.counts.where(tree.feature == LEAF)
    if leaves.count.dtype.kind == "f":
        return 0.0
    n_leaves = np.bincount(leaves.label)
    times = np.zeros(len(n_leaves), leaves.count.dtype)
    np.gcd.at(times, leaves.label, leaves.count)
    times[n_leaves < _LEAVES_TO_SHOW_COPIES] = 1
    return float(np.average(times[leaves.label], weights=leaves.count))


def smoothed(tree: Tree, nodes: Array, counts: Array, smoothing: Array) -> Array:
    """Rates from counts, both [node, class]. `nodes` rise, and each one's parent is among them."""
    total = tree.counts.rows[nodes] + smoothing[nodes]
    rates = counts / total[:, None]
    pull = smoothing[nodes] / total
    rates[0] = counts[0] / tree.counts.rows[0]
    parent = nodes.searchsorted(tree.parent[nodes])
    starts = nodes.searchsorted([level.stop for level in tree.levels]).tolist()
    for level in map(slice, starts, starts[1:]):
        rates[level] += pull[level, None] * rates[parent[level]]
    return rates


def vote(
    tree: Tree, votes: ClassCounts, smoothing: Array, prevent_upsets: bool = False
) -> tuple[Array, Array]:
    """Each node's likeliest class by its weighted counts, and the smoothing that was used.

    To `prevent_upsets`, that is cut short of overturning the vote of a node's own rows. Of the
    classes that a node lacks, only its parent's can win, so no table of nodes by classes is made.
    """
    node, rows, bounds = votes.node, tree.counts.rows, votes.bounds
    span = np.int64(votes.label.max() + 1)
    above = (node * span + votes.label).searchsorted(tree.parent[node] * span + votes.label)
    smoothing = smoothing.copy()
    label = votes.majority.copy()
    rate = votes.count / rows[node]
    top_rate = votes.largest / rows
    for level in tree.levels[1:]:
        entries = slice(bounds[level.start], bounds[level.stop])
        own = votes.run(level.start, level.stop)
        prior = rate[above[entries]]
        parent, at = tree.parent[level], node[entries]
        if prevent_upsets:
            upset = _least_to_upset(own, prior, top_rate[parent])
            smoothing[level] = np.minimum(smoothing[level], 0.9 * upset)
        rate[entries] = (own.count + smoothing[at] * prior) / (rows[at] + smoothing[at])
        here = ClassCounts(own.present, own.label, rate[entries]).rounded()
        inherited = top_rate[parent] * smoothing[level] / (rows[level] + smoothing[level])
        is_tied = np.isclose(inherited, here.largest, rtol=1e-10, atol=0)
        inherits = np.where(is_tied, label[parent] < here.majority, inherited > here.largest)
        label[level] = np.where(inherits, label[parent], here.majority)
        top_rate[level] = np.maximum(inherited, here.largest)
    return label, smoothing


def _least_to_upset(own: ClassCounts, prior: Array, top_prior: Array) -> Array:
    """The smoothing at which a rival, with fewer votes but a higher prior, draws level."""

    def when_level(lead: Array, pull: Array) -> Array:
        return np.divide(lead, pull, out=np.full(len(lead), np.inf), where=pull > 0)

    starts = own.bounds[:-1]
    lead = own.largest[own.node] - own.count
    winners_prior = np.maximum.reduceat(prior * (lead <= 1e-9 * own.count), starts)
    present = np.minimum.reduceat(when_level(lead, prior - winners_prior[own.node]), starts)
    return np.minimum(present, when_level(own.largest, top_prior - winners_prior))


def _bits_to_name(tree: Tree, n_choices: int, n_values: Array) -> Array:
    """Roughly: the attribute, then the threshold or a bit for each value.

    With more than two classes, chance has more counts to play with, and each costs a bit.
    """
    cut = np.where(np.isnan(tree.threshold), np.maximum(n_values, 2), _BITS_OF_A_THRESHOLD)
    parent = tree.parent[1:]
    present = tree.counts.present
    branches = np.bincount(parent, minlength=tree.node_count)
    filled = np.bincount(parent, present[1:], tree.node_count)
    further = np.clip((present - 2.0) * (branches - 1), 0, filled)
    return math.log2(max(n_choices, 1)) + 1 + cut + further


def _noise(tree: Tree, bits: Array, naming: Array) -> float:
    """The share of the root's Gini index that is left, once what does not pay is cut back."""
    as_leaf = np.column_stack([bits, tree.counts.rows * _impurities(tree, gini)])
    best = np.column_stack([_SHARE_TO_REPAY * naming, np.zeros(tree.node_count)])
    for level in reversed(tree.levels):
        is_cut = (tree.feature[level] == LEAF) | (best[level, 0] >= bits[level])
        best[level][is_cut] = as_leaf[level][is_cut]
        if level.start:
            np.add.at(best, tree.parent[level], best[level].copy())
    return float(share(best[0, 1], as_leaf[0, 1]))


def _impurities(tree: Tree, impurity: Impurity) -> Array:
    return sparse.impurities(tree.counts.count, tree.counts.bounds[:-1], impurity)
