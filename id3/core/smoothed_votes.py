"""Each node's class after smoothing, and the limits that keep smoothing close to a node's rows.

Both are computed level by level from the sparse counts, because a table of all nodes by all
classes can be too large for memory.
"""

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.gain import TIE_TOLERANCE
from id3.core.tree import Tree
from id3.support.arrays import Array
from id3.support.statistics import wilson_limit

# A node gets at most this share of the smoothing that would make its majority class tie.
_MARGIN_FROM_A_TIE = 0.9
# The ends of a 95% confidence interval.
_LOWER_QUANTILE, _UPPER_QUANTILE = 0.025, 0.975
# Rates with a smaller relative difference than this are tied. It allows for rounded counts.
_RATE_TOLERANCE = 1e-10


def most_probable_classes(tree: Tree, votes: ClassCounts, smoothing: Array) -> Array:
    """Return an array with each node's most probable class after smoothing. `votes` has each node's
    weighted class counts. Smoothing adds `smoothing[node]` imaginary rows to them, in the smoothed
    class proportions of the node's parent.
    """
    rates = _SparseRates(tree, votes)
    for level in tree.levels[1:]:
        rates.smooth(level, smoothing[level])
    return rates.label


def limit_smoothing(
    tree: Tree,
    votes: ClassCounts,
    smoothing: Array,
    weight_of_a_row: float,
    keeps_interval: Array,
    keeps_majority: bool,
) -> Array:
    """Return a copy of `smoothing`, lowered wherever it would move a node's class proportions too
    far. It has each node's number of imaginary rows, added in its parent's class proportions. Where
    the mask `keeps_interval` is True, each proportion must stay in its 95% confidence interval.
    With `keeps_majority`, the top class in the weighted counts `votes` must stay on top.

    The intervals are Wilson intervals. `weight_of_a_row` is the count that is one row of evidence.
    """
    smoothing = smoothing.copy()
    rates = _SparseRates(tree, votes)
    for level in tree.levels[1:]:
        own_counts = tree.counts.run(level.start, level.stop)
        own_votes = votes.run(level.start, level.stop)
        parent_rate = rates.in_parents(level)
        unweighted_parent_rate = parent_rate * own_counts.count / own_votes.count

        limit = _smoothing_to_leave_interval(own_counts, unweighted_parent_rate, weight_of_a_row)
        limit[~keeps_interval[level]] = np.inf
        if keeps_majority:
            tie = _smoothing_to_tie(own_votes, parent_rate, rates.top_rate[tree.parent[level]])
            limit = np.minimum(limit, _MARGIN_FROM_A_TIE * tie)
        smoothing[level] = np.minimum(smoothing[level], limit)
        rates.smooth(level, smoothing[level])
    return smoothing


class _SparseRates:
    """The smoothed rates of the classes that each node has, computed from the root downwards."""

    def __init__(self, tree: Tree, votes: ClassCounts) -> None:
        """Store the unsmoothed class proportions and the most probable class of every node of
        `tree`, ready to be smoothed level by level. `votes` has each node's class counts,
        multiplied by any class weights.
        """
        self._tree = tree
        self._votes = votes
        node = votes.node
        n_classes = np.int64(votes.label.max() + 1)
        keys = node * n_classes + votes.label
        self._entry_in_parent = keys.searchsorted(tree.parent[node] * n_classes + votes.label)
        self._rate = votes.count / tree.counts.rows[node]
        self.label = votes.majority.copy()  # Each node's most probable class.
        self.top_rate = votes.largest / tree.counts.rows  # The rate of that class.

    def in_parents(self, level: slice) -> Array:
        """Return a flat array with an element for each class that occurs at each node of one tree
        level. The element is that class's smoothed proportion at the node's parent. `level` is a
        slice of node numbers.
        """
        return self._rate[self._entry_in_parent[self._entries(level)]]

    def smooth(self, level: slice, smoothing: Array) -> None:
        """Smooth the class proportions of the nodes at one depth, and store them with each node's
        most probable class. `level` is a slice of node numbers. `smoothing` says how many imaginary
        rows to add to each of these nodes, in its parent's class proportions.

        The level above it must have been smoothed already.
        """
        own = self._votes.run(level.start, level.stop)
        node = own.node
        total = self._tree.counts.rows[level] + smoothing
        rate = (own.count + smoothing[node] * self.in_parents(level)) / total[node]
        self._rate[self._entries(level)] = rate
        present = ClassCounts(own.present, own.label, rate).rounded()

        # Of the classes that a node lacks, only its parent's most probable class can win.
        parent = self._tree.parent[level]
        parent_label = self.label[parent]
        inherited_rate = self.top_rate[parent] * smoothing / total
        is_tied = np.isclose(inherited_rate, present.largest, rtol=_RATE_TOLERANCE, atol=0)
        inherits = np.where(
            is_tied, parent_label < present.majority, inherited_rate > present.largest
        )
        self.label[level] = np.where(inherits, parent_label, present.majority)
        self.top_rate[level] = np.maximum(inherited_rate, present.largest)

    def _entries(self, level: slice) -> slice:
        """Convert `level`, a slice of node numbers, to the slice of those nodes' counts in the flat
        array that holds every node's nonzero class counts.
        """
        return slice(self._votes.bounds[level.start], self._votes.bounds[level.stop])


def _smoothing_to_leave_interval(
    own: ClassCounts, parent_rate: Array, weight_of_a_row: float
) -> Array:
    """Return an array with the most imaginary rows that each node can be given before one of its
    class proportions leaves its 95% Wilson confidence interval. `own` has the nodes' class counts,
    and the rows are added in the proportions `parent_rate`. A count of `weight_of_a_row` is one
    observation.

    The classes that a node lacks are treated together, as one class with no rows.
    """

    def smoothing_at_interval_end(count: Array, rows: Array, target: Array) -> Array:
        """Return the number of extra rows, m, at which (count + m * target) / (rows + m) reaches an
        end of the 95% Wilson confidence interval of count / rows. The result is infinite where the
        proportion `target` is itself inside the interval. All the arguments are parallel arrays.
        """
        rate = count / rows
        low = wilson_limit(rate, rows / weight_of_a_row, _LOWER_QUANTILE)
        high = wilson_limit(rate, rows / weight_of_a_row, _UPPER_QUANTILE)
        end = np.clip(target, low, high)
        is_outside = np.abs(target - end) > TIE_TOLERANCE
        return _divide_where(is_outside, rows * (end - rate), target - end)

    starts = own.bounds[:-1]
    of_present = smoothing_at_interval_end(own.count, own.rows[own.node], parent_rate)
    absent_rate = 1 - np.add.reduceat(parent_rate, starts)
    of_absent = smoothing_at_interval_end(np.zeros(len(starts)), own.rows, absent_rate)
    return np.minimum(np.minimum.reduceat(of_present, starts), of_absent)


def _smoothing_to_tie(own: ClassCounts, parent_rate: Array, top_parent_rate: Array) -> Array:
    """Return an array with how many imaginary rows each node needs before another class ties with
    its majority class, or infinity if none ever does. `own` has the nodes' class counts. The rows
    are added in the parent's class proportions, `parent_rate`, and `top_parent_rate` has each
    parent's largest proportion.
    """
    starts = own.bounds[:-1]
    votes_behind = own.largest[own.node] - own.count
    is_majority = votes_behind <= TIE_TOLERANCE * own.count
    majority_parent_rate = np.maximum.reduceat(parent_rate * is_majority, starts)

    rate_ahead = parent_rate - majority_parent_rate[own.node]
    of_present = _divide_where(rate_ahead > 0, votes_behind, rate_ahead)
    top_rate_ahead = top_parent_rate - majority_parent_rate
    of_absent = _divide_where(top_rate_ahead > 0, own.largest, top_rate_ahead)
    return np.minimum(np.minimum.reduceat(of_present, starts), of_absent)


def _divide_where(condition: Array, numerator: Array, denominator: Array) -> Array:
    """Return numerator / denominator where `condition` is True, and infinity elsewhere."""
    return np.divide(numerator, denominator, out=np.full(len(numerator), np.inf), where=condition)
