"""The tree of least cost among all that the builder grew by trying a few tests at each node.

From the bottom up, each node learns its least cost for each number of leaves. The tree is then
read off from the top. What an outline wrote is kept, so each of its tips starts a search of its
own, and they share the leaves.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from id3.core.driver import GrownNodes
from id3.core.gain import TIE_TOLERANCE
from id3.core.search.objective import Costs
from id3.support.arrays import Array, first_largest, run_starts, safe_divide
from id3.support.errors import InputError, build_message


class SubtreeOption(NamedTuple):
    """The best subtree under one test that was tried."""

    attribute: int
    cost: float
    leaves: int
    pays: bool  # it saves half the bits that name it, or more


class NodeDecision(NamedTuple):
    """What the search weighed at one node of the final tree."""

    as_leaf: float
    offers: list[SubtreeOption]
    most_leaves: int | None  # what the cap left for this subtree


class ChosenTree(NamedTuple):
    """One tree among all that was grown, level by level."""

    nodes: tuple[int, ...]
    tests: tuple[int, ...]  # at those nodes, or -1
    decisions: list[NodeDecision]


class Knapsack:
    """Every test that was not written has two children. None from `depth` down is used."""

    def __init__(self, growth: GrownNodes, costs: Costs, depth: float = np.inf) -> None:
        if (costs.naming < costs.proof).any():
            costs = costs.with_noise(_errors_left(growth, costs, depth))
        self._growth = growth
        n_nodes = len(growth.parent_test)
        self._twin = np.arange(n_nodes) if growth.same_rows_as is None else growth.same_rows_as
        eldest = growth.first_child[:-1]
        self._children = self._twin.take([eldest, eldest + 1], mode="clip")
        n_tests = int(growth.depth.searchsorted(depth))
        bounds = [*run_starts(growth.depth[:n_tests]).tolist(), n_tests]
        self._levels = [slice(first, stop) for first, stop in pairwise(bounds)][::-1]
        self._is_allowed = (growth.depth < depth) & ~growth.is_fixed

        # A column that stands alone in an outline must be tested, so its node cannot be a leaf.
        tested = set(growth.node[self._is_allowed].tolist()).intersection(growth.tips)
        asked = [node for node in tested if growth.fixed[node].attribute is not None]
        sending = costs.sending.copy()
        sending[asked] = np.inf
        self.least_leaves = len(growth.tips) + len(asked)

        self._naming = costs.naming
        self._as_leaf = costs.errors + sending
        self._pays = self._is_beyond_chance(costs._replace(sending=sending))
        self._cost, self._leaves = self._least_costs()
        self._line = np.full(n_nodes, -1)  # of a node that is worth splitting, in the next array
        self._by_size = np.zeros((0, 0))

    def best(self, most_leaves: int | None) -> ChosenTree:
        """The tree of least cost, with the decision at each node."""
        budget = self._share_among_tips(most_leaves)
        nodes = [0]
        tests = []
        decisions = []
        for node in nodes:  # the list grows as it is read
            decision, test, shares = self._decide(node, budget.get(node))
            decisions.append(decision)
            tests.append(test)
            if test >= 0:
                children = range(*self._growth.first_child[test : test + 2])
                nodes += children
                budget |= zip(children, shares)
        return ChosenTree(tuple(nodes), tuple(tests), decisions)

    def _is_beyond_chance(self, costs: Costs) -> Array:
        """A search finds subtrees that happen to fit noise.

        So a test must save half the bits that name the tests from it down, and the tree as a whole
        must be able to save them all.
        """
        node = self._growth.node
        is_first = np.zeros(len(costs.sending), bool)
        is_first[self._growth.tips] = True
        proves = self._saves_bits(costs.sending, costs.proof + costs.doubt * is_first[node])
        is_proven = ~is_first
        is_proven[node[proves]] = True
        return self._saves_bits(costs.sending, costs.naming / 2) & is_proven[node]

    def _saves_bits(self, leaf_bits: Array, price: Array) -> Array:
        """Whether the best subtree under each test takes fewer bits than a leaf, at this price."""
        least, under = leaf_bits.copy(), price.copy()
        for level in self._levels:
            under[level] += least[self._children[:, level]].sum(axis=0)
            np.minimum.at(least, self._growth.node[level], under[level])
        return self._is_allowed & (under < leaf_bits[self._growth.node] - TIE_TOLERANCE)

    def _least_costs(self) -> tuple[Array, Array]:
        """Each node's least cost with any number of leaves, and that number."""
        least = self._as_leaf.copy()
        leaves = np.ones(len(least), np.intp)
        for level in self._levels:
            node = self._growth.node[level]
            children = self._children[:, level]
            cost = self._naming[level] + least[children].sum(axis=0)
            cost[~self._pays[level]] = np.inf
            best = first_largest(-cost, run_starts(node), TIE_TOLERANCE)
            best = best[cost[best] < self._as_leaf[node[best]] - TIE_TOLERANCE]
            least[node[best]] = cost[best]
            leaves[node[best]] = leaves[children[:, best]].sum(axis=0)
        return least, leaves

    def _fill(self, most: int) -> None:
        """Find `_by_size`: [k, line] is a node's least cost with at most k + 1 leaves."""
        node = self._growth.node
        splits = (self._leaves > 1).nonzero()[0]
        self._line[splits] = np.arange(len(splits))
        self._by_size = np.tile(self._as_leaf[splits], (most, 1))
        for level in self._levels:
            test = np.arange(level.start, level.stop)
            test = test[self._pays[test] & (self._line[node[test]] >= 0)]
            left, right = map(self._curves, self._children[:, test])
            cost = np.full((most, len(test)), np.inf)
            for k in range(min(most - 1, self._leaves[self._children[0, test]].max(initial=0))):
                np.minimum(cost[k + 1 :], left[k] + right[: most - k - 1], out=cost[k + 1 :])
            cost += self._naming[test]
            np.minimum.at(self._by_size.T, self._line[node[test]], cost.T)

    def _curves(self, nodes: Array) -> Array:
        line = self._line[nodes]
        return np.where(line >= 0, self._by_size[:, line], self._as_leaf[nodes])

    def _share_among_tips(self, most: int | None) -> dict[int, int]:
        tips = np.array(self._growth.tips)
        if most is None or self._leaves[tips].sum() <= most:
            return {}
        if self.least_leaves > most:
            fault = (
                "The outline has {} leaves, but the limit is {}. This count includes the leaves "
                "for missing values and for values that the outline does not name. Shorten the "
                "outline, or use {max_leaf_nodes}."
            )
            least = self.least_leaves
            raise InputError(build_message(fault, f"{least:,}", str(most), max_leaf_nodes=least))
        if len(self._by_size) < most:
            self._fill(most)
        return dict(zip(self._growth.tips, _share_out(self._curves(tips).T, most)[1]))

    def _decide(self, node: int, budget: int | None) -> tuple[NodeDecision, int, Sequence[int]]:
        """The decision at a node, the test that it makes or -1, and its children's budgets."""
        growth, node = self._growth, self._twin.item(node)
        tests = range(*growth.node.searchsorted([node, node + 1]))
        decision = NodeDecision(self._as_leaf.item(node), [], budget)
        if tests and growth.is_fixed[tests[0]]:
            return decision, tests[0], ()
        best, least = -1, decision.as_leaf
        best_shares: Sequence[int] = ()
        for test in tests if budget != 1 else ():
            offer, shares = self._offer(test, budget)
            decision.offers.append(offer)
            if offer.pays and offer.cost < least - TIE_TOLERANCE:
                best, least, best_shares = test, offer.cost, shares
        return decision, best, best_shares

    def _offer(self, test: int, budget: int | None) -> tuple[SubtreeOption, Sequence[int]]:
        children = self._children[:, test]
        cost = self._cost[children].sum()
        leaves = self._leaves[children].sum()
        shares: Sequence[int] = ()
        if budget is not None and leaves > budget:
            curves = self._curves(children).T
            cost, shares = _share_out(curves, budget)
            # A child may have no use for all of its share.
            leaves = sum(1 + np.argmax(each <= each[n - 1]) for each, n in zip(curves, shares))
        attribute = self._growth.attribute.item(test)
        return SubtreeOption(attribute, cost + self._naming[test], leaves, self._pays[test]), shares


def _errors_left(growth: GrownNodes, costs: Costs, depth: float) -> float:
    """The share of the root's errors that the best fully charged tree still makes."""
    wary = Knapsack(growth, costs._replace(naming=costs.proof), depth).best(None)
    leaves = [node for node, test in zip(wary.nodes, wary.tests) if test < 0]
    return float(safe_divide(costs.errors[leaves].sum(), costs.errors[0]))


def _share_out(curves: Array, leaves: int) -> tuple[float, list[int]]:
    """The least cost of some subtrees that have these leaves between them, and each one's share.

    Each has one leaf, and curves[i, k] is the cost of the i-th with k more.
    """
    spare = leaves - len(curves)
    # together[i][k] is the least cost of the last i + 1 subtrees with k spare leaves.
    together = [curves[-1, : spare + 1]]
    for curve in curves[-2:0:-1]:
        best = curve[0] + together[-1]
        for k in (curve[1 : spare + 1] < curve[:spare]).nonzero()[0] + 1:
            np.minimum(best[k:], curve[k] + together[-1][:-k], out=best[k:])
        together.append(best)
    shares = []
    for curve, others in zip(curves[:-1], reversed(together)):
        costs = curve[: spare + 1] + others[spare::-1]
        extra = int((costs <= costs.min() + TIE_TOLERANCE).argmax())
        shares.append(1 + extra)
        spare -= extra
    shares.append(1 + spare)
    return sum(curve.item(n - 1) for curve, n in zip(curves, shares)), shares
