"""The choice of the tree with the lowest cost, among all the subtrees that the search grew.

This is dynamic programming, as in the knapsack problem. From the bottom up, each node gets its
lowest cost for each number of leaves. The best tree is then read from the top down. Splits that the
user fixed are always kept, and the subtrees below them share the limit on leaves.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from id3.core.gain import TIE_TOLERANCE
from id3.core.grown import GrownNodes
from id3.core.search.costs import SHARE_OF_PENALTY_TO_SAVE, Costs
from id3.support.arrays import Array, first_largest, run_starts, safe_divide
from id3.support.errors import InputError, build_message

_NO_TEST = -1


class SubtreeOption(NamedTuple):
    """The best subtree under one of the tests that were tried at a node."""

    attribute: int
    cost: float
    leaves: int
    beats_chance: bool  # Whether it saves enough bits not to count as chance. See costs.py.


class NodeDecision(NamedTuple):
    """The alternatives that the search compared at one node of the final tree."""

    as_leaf: float  # The node's cost as a leaf.
    subtrees: list[SubtreeOption]  # The best subtree under each test that was tried.
    most_leaves: int | None  # The leaves that this subtree may have, or None if it needs no limit.


class ChosenTree(NamedTuple):
    """One tree among all the grown nodes. Each field lists its nodes level by level."""

    nodes: tuple[int, ...]
    tests: tuple[int, ...]  # The test at each of those nodes, or -1 at a leaf.
    decisions: list[NodeDecision]


class Knapsack:
    """Finds the tree with the lowest cost among the grown subtrees, for any limit on its leaves.

    Every test must have two children, unless the user fixed it.
    """

    def __init__(self, grown: GrownNodes, costs: Costs, depth: float = np.inf) -> None:
        """Prepare to choose the best tree from `grown`, whose nodes may each have several
        alternative splits. This computes the lowest cost of a subtree at each node, using no splits
        below `depth` levels. A cost is training errors plus description length in bits, and `costs`
        has those terms.
        """
        if (costs.split_penalty < costs.full_penalty).any():
            costs = costs.raised_for_noise(_share_of_errors_left(grown, costs, depth))
        self._grown = grown
        n_nodes = len(grown.parent_test)

        # Of several nodes with the same rows only one was grown, and it represents the others.
        same_rows_as = grown.same_rows_as
        self._representative = np.arange(n_nodes) if same_rows_as is None else same_rows_as
        first_child = grown.first_child[:-1]
        self._children = self._representative.take([first_child, first_child + 1], mode="clip")

        # The tests at each depth, starting with the deepest.
        n_tests = int(grown.depth.searchsorted(depth))
        bounds = [*run_starts(grown.depth[:n_tests]).tolist(), n_tests]
        self._levels_upwards = [slice(first, stop) for first, stop in pairwise(bounds)][::-1]
        self._is_allowed = (grown.depth < depth) & ~grown.is_fixed

        # A node at which the user forced an attribute cannot be a leaf.
        tested = set(grown.node[self._is_allowed].tolist()).intersection(grown.subtree_roots)
        forced = [node for node in tested if grown.fixed[node].attribute is not None]
        label_bits = costs.label_bits.copy()
        label_bits[forced] = np.inf
        self.least_leaves = len(grown.subtree_roots) + len(forced)

        self._split_penalty = costs.split_penalty
        self._cost_as_leaf = costs.errors + label_bits
        self._beats_chance = self._tests_that_beat_chance(costs._replace(label_bits=label_bits))
        self._lowest_cost, self._best_n_leaves = self._lowest_costs_without_limit()

        # A table [k, column] of the lowest cost with at most k + 1 leaves. It is computed only if
        # the limit matters, and has a column only for each node that is worth splitting.
        self._cost_by_leaves = np.zeros((0, 0))
        self._column_of_node = np.full(n_nodes, -1)

    def best(self, most_leaves: int | None) -> ChosenTree:
        """Return the best candidate tree that has at most `most_leaves` leaves, or any number if
        that is None. The best tree has the lowest sum of training errors and description length.
        The result is a ChosenTree record, which lists the tree's nodes and the split chosen at
        each.
        """
        leaf_limits = self._leaf_limits_of_subtrees(most_leaves)
        nodes = [0]
        tests = []
        decisions = []
        for node in nodes:  # The list is a queue, which grows while it is read.
            decision, test, child_limits = self._decide(node, leaf_limits.get(node))
            decisions.append(decision)
            tests.append(test)
            if test != _NO_TEST:
                children = range(self._grown.first_child[test], self._grown.first_child[test + 1])
                nodes += children
                leaf_limits.update(zip(children, child_limits))
        return ChosenTree(tuple(nodes), tuple(tests), decisions)

    def _tests_that_beat_chance(self, costs: Costs) -> Array:
        """Return a Boolean array that is True for each candidate split that is unlikely to be only
        fitting noise. To qualify, the best subtree that starts with the split must save enough bits
        in encoding the class labels, compared with the complexity penalties in `costs`.

        This checks the two conditions that costs.py describes.
        """
        node = self._grown.node
        is_root = np.zeros(len(costs.label_bits), bool)
        is_root[self._grown.subtree_roots] = True
        penalty_with_margin = costs.full_penalty + costs.margin_bits * is_root[node]
        covers_full_penalty = self._saves_bits(costs.label_bits, penalty_with_margin)
        may_be_split = ~is_root
        may_be_split[node[covers_full_penalty]] = True

        partial_penalty = costs.split_penalty * SHARE_OF_PENALTY_TO_SAVE
        return self._saves_bits(costs.label_bits, partial_penalty) & may_be_split[node]

    def _saves_bits(self, label_bits: Array, penalty: Array) -> Array:
        """Return a Boolean array that is True for each candidate split whose best subtree has a
        shorter description than a leaf in its place. A subtree's length in bits is the sum of
        `penalty` over its splits and of `label_bits` over its leaves.

        A split that is too deep, or that the user fixed, gives False.
        """
        node = self._grown.node
        fewest_bits = label_bits.copy()
        subtree_bits = penalty.copy()
        for level in self._levels_upwards:
            subtree_bits[level] += fewest_bits[self._children[:, level]].sum(axis=0)
            np.minimum.at(fewest_bits, node[level], subtree_bits[level])
        return self._is_allowed & (subtree_bits < label_bits[node] - TIE_TOLERANCE)

    def _lowest_costs_without_limit(self) -> tuple[Array, Array]:
        """Return two arrays with an element for each node: the cost of its best subtree, and that
        subtree's number of leaves. The cost is training errors plus description length in bits, and
        there is no limit on leaves.
        """
        lowest_cost = self._cost_as_leaf.copy()
        n_leaves = np.ones(len(lowest_cost), np.intp)
        for level in self._levels_upwards:
            node = self._grown.node[level]
            children = self._children[:, level]
            cost = self._split_penalty[level] + lowest_cost[children].sum(axis=0)
            cost[~self._beats_chance[level]] = np.inf
            best = first_largest(-cost, run_starts(node), TIE_TOLERANCE)
            best = best[cost[best] < self._cost_as_leaf[node[best]] - TIE_TOLERANCE]
            lowest_cost[node[best]] = cost[best]
            n_leaves[node[best]] = n_leaves[children[:, best]].sum(axis=0)
        return lowest_cost, n_leaves

    def _compute_costs_by_leaves(self, most_leaves: int) -> None:
        """Fill the table `self._cost_by_leaves` by dynamic programming. For each node that is worth
        splitting, it has the cost of the best subtree with at most 1, 2, ... `most_leaves` leaves.
        A cost is training errors plus description length in bits.
        """
        node = self._grown.node
        (worth_splitting,) = (self._best_n_leaves > 1).nonzero()
        self._column_of_node[worth_splitting] = np.arange(len(worth_splitting))
        self._cost_by_leaves = np.tile(self._cost_as_leaf[worth_splitting], (most_leaves, 1))
        for level in self._levels_upwards:
            test = np.arange(level.start, level.stop)
            test = test[self._beats_chance[test] & (self._column_of_node[node[test]] >= 0)]
            left_child, right_child = self._children[:, test]
            left_costs = self._costs_by_leaves_of(left_child)
            right_costs = self._costs_by_leaves_of(right_child)

            # Try each number of leaves for the left child, and give the rest to the right child.
            cost = np.full((most_leaves, len(test)), np.inf)
            most_on_left = min(most_leaves - 1, self._best_n_leaves[left_child].max(initial=0))
            for n_left in range(1, most_on_left + 1):
                both = left_costs[n_left - 1] + right_costs[: most_leaves - n_left]
                np.minimum(cost[n_left:], both, out=cost[n_left:])
            cost += self._split_penalty[test]
            np.minimum.at(self._cost_by_leaves.T, self._column_of_node[node[test]], cost.T)

    def _costs_by_leaves_of(self, nodes: Array) -> Array:
        """Return an array whose element [k, i] is the cost of the best subtree under `nodes[i]`
        that has at most k + 1 leaves. The costs, which are training errors plus description length,
        are read from a table that was computed earlier.
        """
        column = self._column_of_node[nodes]
        return np.where(column >= 0, self._cost_by_leaves[:, column], self._cost_as_leaf[nodes])

    def _leaf_limits_of_subtrees(self, most_leaves: int | None) -> dict[int, int]:
        """Share a budget of `most_leaves` leaves among the subtrees that are learned, so that the
        whole tree is as good as possible. There are several only if the user specified the top of
        the tree. Return a dictionary from each subtree's root node to its share. It is empty if the
        budget is None, or if the best tree already fits.

        Raise an InputError if the top that the user specified already needs more leaves.
        """
        roots = np.array(self._grown.subtree_roots)
        if most_leaves is None or self._best_n_leaves[roots].sum() <= most_leaves:
            return {}
        if self.least_leaves > most_leaves:
            message = (
                "The outline has {} leaves, but the limit is {}. This count includes the leaves "
                "for missing values and for values that the outline does not name. Shorten the "
                "outline, or use {max_leaf_nodes}."
            )
            needed = self.least_leaves
            raise InputError(
                build_message(message, f"{needed:,}", str(most_leaves), max_leaf_nodes=needed)
            )
        if len(self._cost_by_leaves) < most_leaves:
            self._compute_costs_by_leaves(most_leaves)
        _, limits = _allocate_leaves(self._costs_by_leaves_of(roots).T, most_leaves)
        return dict(zip(self._grown.subtree_roots, limits))

    def _decide(
        self, node: int, most_leaves: int | None
    ) -> tuple[NodeDecision, int, Sequence[int]]:
        """Choose the best of the candidate splits at `node`, or a leaf, for a subtree with at most
        `most_leaves` leaves (None for no limit). Return three things: a record of the alternatives
        that were compared, the index of the chosen split or -1 for a leaf, and each child's limit
        on leaves (empty if none is needed).
        """
        node = self._representative.item(node)
        tests = range(*self._grown.node.searchsorted([node, node + 1]))
        decision = NodeDecision(self._cost_as_leaf.item(node), [], most_leaves)
        if tests and self._grown.is_fixed[tests[0]]:
            return decision, tests[0], ()
        if most_leaves == 1:
            return decision, _NO_TEST, ()

        best_test = _NO_TEST
        lowest_cost = decision.as_leaf
        best_limits: Sequence[int] = ()
        for test in tests:
            subtree, child_limits = self._best_subtree_under(test, most_leaves)
            decision.subtrees.append(subtree)
            if subtree.beats_chance and subtree.cost < lowest_cost - TIE_TOLERANCE:
                best_test = test
                lowest_cost = subtree.cost
                best_limits = child_limits
        return decision, best_test, best_limits

    def _best_subtree_under(
        self, test: int, most_leaves: int | None
    ) -> tuple[SubtreeOption, Sequence[int]]:
        """Find the best subtree that starts with the candidate split number `test` and has at most
        `most_leaves` leaves (None for no limit). Return a record with its cost and its number of
        leaves, and a sequence with how many leaves each child may have. That sequence is empty if
        the limit makes no difference.
        """
        children = self._children[:, test]
        cost = self._lowest_cost[children].sum()
        n_leaves = self._best_n_leaves[children].sum()
        child_limits: Sequence[int] = ()
        if most_leaves is not None and n_leaves > most_leaves:
            child_costs = self._costs_by_leaves_of(children).T
            cost, child_limits = _allocate_leaves(child_costs, most_leaves)
            # A child may reach its lowest cost with fewer leaves than it is allowed.
            n_leaves = sum(
                1 + np.argmax(costs <= costs[limit - 1])
                for costs, limit in zip(child_costs, child_limits)
            )
        subtree = SubtreeOption(
            attribute=self._grown.attribute.item(test),
            cost=cost + self._split_penalty[test],
            leaves=n_leaves,
            beats_chance=self._beats_chance[test],
        )
        return subtree, child_limits


def _share_of_errors_left(grown: GrownNodes, costs: Costs, depth: float) -> float:
    """Estimate how noisy the data is, as the training errors of a cautiously chosen tree divided by
    those of a single leaf. That tree is the best one among the candidates in `grown`, at most
    `depth` deep, when each split pays its full complexity penalty from `costs`.
    """
    full_costs = costs._replace(split_penalty=costs.full_penalty)
    tree = Knapsack(grown, full_costs, depth).best(None)
    leaves = [node for node, test in zip(tree.nodes, tree.tests) if test == _NO_TEST]
    return float(safe_divide(costs.errors[leaves].sum(), costs.errors[0]))


def _allocate_leaves(costs: Array, n_leaves: int) -> tuple[float, list[int]]:
    """Share `n_leaves` leaves among several subtrees so that their total cost is lowest. `costs[i,
    k]` is the cost of subtree i with at most k + 1 leaves. Return the total cost, and a list with
    each subtree's number of leaves, which is at least 1.
    """
    spare = n_leaves - len(costs)

    # combined[i][k] is the lowest cost of the last i + 1 subtrees if they share k spare leaves.
    combined = [costs[-1, : spare + 1]]
    for own in reversed(costs[1:-1]):
        lowest = own[0] + combined[-1]
        useful_extras = (own[1 : spare + 1] < own[:spare]).nonzero()[0] + 1
        for extra in useful_extras:
            np.minimum(lowest[extra:], own[extra] + combined[-1][:-extra], out=lowest[extra:])
        combined.append(lowest)

    # Each subtree in turn takes the fewest spare leaves that give the lowest total.
    shares = []
    for own, of_the_rest in zip(costs[:-1], reversed(combined)):
        total = own[: spare + 1] + of_the_rest[spare::-1]
        extra = int((total <= total.min() + TIE_TOLERANCE).argmax())
        shares.append(1 + extra)
        spare -= extra
    shares.append(1 + spare)
    return sum(own.item(share - 1) for own, share in zip(costs, shares)), shares
