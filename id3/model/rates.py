"""Estimate the class rates at a model's nodes for new rows, from the counts of its training rows.

The formulas for smoothing are in core/smoothing.py. This module decides how they are applied.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.smoothed_votes import limit_smoothing
from id3.core.smoothing import estimate_smoothing, smoothed, times_repeated
from id3.core.tree import Tree
from id3.data.schema import Schema
from id3.support.arrays import Array, run_offsets
from id3.support.statistics import wilson_limit

# A tree can pick out a smaller group of rows whose rate is extreme by chance alone.
_ROWS_FOR_A_RELIABLE_INTERVAL = 50
_LOWER_QUANTILE, _UPPER_QUANTILE = 0.025, 0.975  # The ends of a 95% interval.


@dataclass(frozen=True, eq=False)
class RateEstimator:
    """Estimates the smoothing and the expected class rates of the nodes of one tree."""

    tree: Tree
    schema: Schema
    weighted_counts: ClassCounts  # The tree's counts, multiplied by the class weights.
    leads_to_others: Array  # Which of the tree's branch entries belong to an "all others" branch.
    is_searched: bool  # The tree comes from the search, and not from the greedy algorithm.

    def expected_rates(self, label: int, calibration_slope: float) -> Array:
        """Return an array that estimates, for each node, what share of the new rows that reach it
        will have the class at index `label`. A `calibration_slope` below 1 pulls each estimate
        towards the whole table's share: slope * estimate + (1 - slope) * overall share.

        A node with enough evidence still stays inside its training interval.
        """
        rates = smooth_counts(self.tree, self.tree.counts.of_class(label), self.smoothing)
        if calibration_slope == 1:
            return rates
        calibrated = calibration_slope * rates + (1 - calibration_slope) * rates[0]
        is_reliable = calibration_slope * self._distinct_rows >= _ROWS_FOR_A_RELIABLE_INTERVAL
        return np.where(is_reliable, calibrated.clip(*self.training_interval(label)), calibrated)

    def training_interval(self, label: int) -> tuple[Array, Array]:
        """Return the 95% Wilson confidence interval for the share of each node's training rows that
        have the class at index `label`. The result is two arrays indexed by node: (lower, upper).
        """
        rate = self.tree.counts.of_class(label) / self.tree.counts.rows
        lower = wilson_limit(rate, self._distinct_rows, _LOWER_QUANTILE)
        upper = wilson_limit(rate, self._distinct_rows, _UPPER_QUANTILE)
        return lower, upper

    @cached_property
    def smoothing(self) -> Array:
        """Return an array with each node's smoothing strength m, which shrinks its class shares
        towards its parent's. A class's smoothed share is (its count + m * its smoothed share at the
        parent) / (the node's rows + m).
        """
        tree = self.tree
        row_weight = self._weight_of_a_distinct_row
        named_children = tree.branch_child[~self.leads_to_others]
        n_named_values = np.bincount(tree.parent[named_children], minlength=tree.node_count)
        smoothing = estimate_smoothing(tree, len(self.schema.used), n_named_values, row_weight)

        # The search keeps only splits that chance cannot explain, so even its small leaves are
        # reliable. Repeated rows mislead it, because it counts each repeat as new evidence.
        all_are_reliable = self.is_searched and row_weight == self.schema.weight_of_a_row
        is_large = tree.counts.rows >= _ROWS_FOR_A_RELIABLE_INTERVAL * row_weight
        return limit_smoothing(
            tree,
            self.weighted_counts,
            smoothing,
            row_weight,
            keeps_interval=is_large | all_are_reliable,
            keeps_majority=self.is_searched,
        )

    @cached_property
    def _weight_of_a_distinct_row(self) -> float:
        """Return how much of the tree's class counts amounts to one independent training row. It is
        usually 1 for an unweighted table, but is 3, for example, if the counts show that every row
        was repeated three times.
        """
        return max(self.schema.weight_of_a_row, times_repeated(self.tree))

    @property
    def _distinct_rows(self) -> Array:
        """Return an array with each node's effective number of training rows, after allowing for
        row weights and repeated rows.
        """
        return self.tree.counts.rows / self._weight_of_a_distinct_row


def smooth_counts(tree: Tree, counts: Array, smoothing: Array) -> Array:
    """Return an array with one class's share of the rows at each node of `tree`, shrunk towards its
    share at the parent. `counts` holds that class's count at each node. The share is (counts[node]
    + smoothing[node] * the parent's result) / (the node's rows + smoothing[node]).
    """
    return smoothed(tree, np.arange(len(counts)), counts[:, None], smoothing)[:, 0]


def smooth_counts_at(
    tree: Tree, nodes: Array, counts: ClassCounts, n_classes: int, smoothing: Array
) -> Array:
    """Return each class's share of the rows at the given `nodes`, shrunk towards its share at the
    parent. The result has the shape (len(nodes), n_classes). `counts` has the class counts of all
    nodes, and the parent's shares weigh as much as `smoothing[node]` extra rows.

    Only those nodes and their ancestors are computed, which saves memory in a large tree.
    """
    is_needed = np.zeros(tree.node_count, bool)
    is_needed[nodes] = True
    is_needed[0] = True
    for level in reversed(tree.levels[1:]):
        is_needed[tree.parent[level][is_needed[level]]] = True
    needed = np.flatnonzero(is_needed)
    rates = smoothed(tree, needed, counts.dense(needed, n_classes), smoothing)
    position_among_needed = run_offsets(is_needed)
    return rates.take(position_among_needed.take(nodes), axis=0)
