"""The settings with which the builder grows the alternative subtrees for the tree search."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from id3.core.counting.nodes import Nodes
from id3.core.description_length import MOST_BINS, cut_bits
from id3.core.gain import TIE_TOLERANCE
from id3.core.grown import GrownNodes
from id3.core.plan import Plan
from id3.core.search.costs import SHARE_OF_PENALTY_TO_SAVE, Costs, penalty_scale, tree_costs
from id3.core.search.lookahead import Lookahead, choose_lookahead
from id3.core.search.rounding import roundest_between
from id3.support.arrays import Array

# With two classes, a deep test must gain this many bits in all. It was chosen by experiment.
_MIN_BITS_OF_A_DEEP_TEST = 2
# On pure noise, a test gains 1 / (2 ln 2) bits on average for each further class.
_CHANCE_BITS_PER_CLASS = 0.72
# The best of many tests gains about this many standard deviations more than that average.
_STANDARD_DEVIATIONS_OF_THE_BEST = 2


@dataclass(frozen=True, eq=False)
class SearchPlan(Plan):
    """The plan for the tree search: two-way splits, several at a node, with a penalty for each."""

    missing_joins_a_side = True

    @staticmethod
    def of(plan: Plan) -> "SearchPlan":
        """Convert an ordinary plan to a plan for the tree search, with two-way splits.

        A tree of n leaves is at most n - 1 tests deep, so that also limits the depth.
        """
        max_leaves = plan.options.max_leaf_nodes or math.inf
        max_depth = min(plan.max_depth, max_leaves - 1)
        return SearchPlan(**vars(replace(plan, two_way=True, max_depth=max_depth)))

    def tests_to_try_at(self, depth: int) -> int:
        """Return how many alternative tests to try at a node of this depth."""
        tests_by_depth = self._lookahead.tests_by_depth[depth - self.start_depth :]
        return tests_by_depth[0] if tests_by_depth else 1

    @property
    def most_bins(self) -> int | None:
        """Return the number of bins in which numeric attributes are compared, or None for no bins.

        Step-by-step calculations need exact gains. With missing="common", the most common bin
        could differ from the most common value. So neither of them uses bins.
        """
        return None if self.keeps_details or self.options.missing == "common" else MOST_BINS

    def place_thresholds(
        self, attribute: Array, below: Array, middle: Array, above: Array
    ) -> Array:
        """Return the roundest number between each value in `below` and the next, in `above`."""
        is_time = self.is_time[attribute].tolist()
        thresholds = map(roundest_between, below.tolist(), middle.tolist(), above.tolist(), is_time)
        return np.fromiter(thresholds, float)

    @property
    def ranks_by_ratio(self) -> bool:
        """Return whether attributes are compared by their gain ratio instead of their gain.

        They are if the classes are many and small, and the leaves are not limited. Gain alone
        overlooks a test that separates one class of a few rows, but such a test uses up a leaf.
        """
        has_small_classes = self.attributes.n_classes > 2 and self._penalty_scale < 1
        return has_small_classes and self.options.max_leaf_nodes is None

    @property
    def penalises_splits(self) -> bool:
        """Return True, because the tree search always subtracts a penalty from each gain."""
        return True

    def split_penalty(self, n_cuts: Array, nodes: Nodes) -> Array:
        """Return the bits per row to subtract from the gain of a split chosen among many cuts.

        This is the part of the cut's description length that the split must save to be kept.
        """
        bits = cut_bits(n_cuts, self.attributes.is_ordered[:, None])
        return self._penalty_scale * bits * SHARE_OF_PENALTY_TO_SAVE / nodes.counts.rows

    def gains_too_little(self, gain: Array, net_gain: Array, nodes: Nodes) -> Array:
        """Return which splits gain less than `min_gain` or, deep in the tree, no more than chance.

        Near the root, a split with no gain may still lead to good splits below it. Deeper down,
        allowing that would split noise until every leaf was pure.
        """
        is_below_minimum = gain < self.options.min_gain - TIE_TOLERANCE
        if nodes.depth - self.start_depth < self._lookahead.min_gain_depth:
            return is_below_minimum
        extra_classes = nodes.counts.present - 2
        required_bits = (
            _MIN_BITS_OF_A_DEEP_TEST
            + _CHANCE_BITS_PER_CLASS * extra_classes
            + _STANDARD_DEVIATIONS_OF_THE_BEST * np.sqrt(extra_classes)
        )
        gained_bits = net_gain * nodes.counts.rows
        return is_below_minimum | (gained_bits < self._penalty_scale * required_bits)

    def costs(self, grown: GrownNodes) -> Costs:
        """Return the errors and description lengths by which the search compares the subtrees."""
        return tree_costs(grown, self)

    @cached_property
    def _lookahead(self) -> Lookahead:
        """Return how many tests the search tries at each depth on this table."""
        return choose_lookahead(self.attributes, self.rows)

    @property
    def _penalty_scale(self) -> float:
        """Return the factor, from 0 to 1, by which split penalties are reduced in a small table."""
        return penalty_scale(self.rows, self.attributes.n_classes)
