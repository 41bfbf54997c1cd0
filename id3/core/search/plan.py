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
        """Return a SearchPlan, which has the settings in `plan` adapted to a search that compares
        alternative subtrees. All its splits are two-way.

        A tree of n leaves is at most n - 1 tests deep, so that also limits the depth.
        """
        max_leaves = plan.options.max_leaf_nodes or math.inf
        max_depth = min(plan.max_depth, max_leaves - 1)
        return SearchPlan(**vars(replace(plan, two_way=True, max_depth=max_depth)))

    def tests_to_try_at(self, depth: int) -> int:
        """Return how many alternative splits to try at a node of this depth. Several may be tried
        near the root, and only one deeper down.
        """
        tests_by_depth = self._lookahead.tests_by_depth[depth - self.start_depth :]
        return tests_by_depth[0] if tests_by_depth else 1

    @property
    def most_bins(self) -> int | None:
        """Return the largest number of bins to group a numeric attribute's values into when scoring
        it, or None to use exact values.

        Step-by-step calculations need exact gains. With missing="common", the most common bin
        could differ from the most common value. So neither of them uses bins.
        """
        return None if self.keeps_details or self.options.missing == "common" else MOST_BINS

    def place_thresholds(
        self, attribute: Array, below: Array, middle: Array, above: Array
    ) -> Array:
        """Return an array with a round threshold for each numeric split, such as 21 between 20.6
        and 21.1. `below` and `above` have the training values on either side of each split, and
        `middle` has their midpoints. If the split's `attribute` holds times, whole days or hours
        count as round.
        """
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
        """Return True, because the search for the best small tree always subtracts a complexity
        penalty from each split's gain.
        """
        return True

    def split_penalty(self, n_cuts: Array, nodes: Nodes) -> Array:
        """Return the complexity penalty to subtract from each split's gain, in bits per row of its
        node. `n_cuts` is each attribute's number of distinct values at each node, minus 1. It and
        the result are arrays [attribute, node].

        This is the part of the cut's description length that the split must save to be kept.
        """
        bits = cut_bits(n_cuts, self.attributes.is_ordered[:, None])
        return self._penalty_scale * bits * SHARE_OF_PENALTY_TO_SAVE / nodes.counts.rows

    def gains_too_little(self, gain: Array, net_gain: Array, nodes: Nodes) -> Array:
        """Return a Boolean array [attribute, node] that is True for each split that gains too
        little to be tried. That is so if its `gain` is below the option `min_gain`. Deep in the
        tree, it is also so if its `net_gain` (the gain minus a complexity penalty) is less than
        chance alone could give.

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
        """Return a Costs record with the terms that are added up to compare candidate trees. It has
        the training errors of each node in `grown`, and the bits needed to describe each node's
        class labels and each split.
        """
        return tree_costs(grown, self)

    @cached_property
    def _lookahead(self) -> Lookahead:
        """Return a Lookahead record that says how many alternative splits to try at each depth. It
        depends on the size of the training table.
        """
        return choose_lookahead(self.attributes, self.rows)

    @property
    def _penalty_scale(self) -> float:
        """Return the factor, from 0 to 1, that multiplies the complexity penalty of each split. It
        is below 1 only if the training table has few rows, or few rows for each class.
        """
        return penalty_scale(self.rows, self.attributes.n_classes)
