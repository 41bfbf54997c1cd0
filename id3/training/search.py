"""The best small tree among all that the builder grew by trying a few tests at each node.

A tree costs its errors, plus the bits that it takes to name its tests and to send its leaves'
classes. From the bottom up, each node learns its least cost for each number of leaves; the tree is
then read off from the top. (After Blanc and others, 2023, and Kohler and others, 2025.)
"""

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from id3.gain import TIE
from id3.splitting.charges import bits_to_name
from id3.splitting.plan import Plan
from id3.support.arrays import Array, first_largest, ranges, run_lengths, run_starts
from id3.training.growth import Growth
from id3.tree import ClassCounts

SMOOTHING = 4.0  # how many rows a parent's probabilities count for at its child
_BITS_OF_DOUBT = 2  # that a whole tree must save, besides those that name it


class Offer(NamedTuple):
    """The best subtree under one test that was tried."""

    attribute: int
    cost: float
    leaves: int
    pays: bool  # it saves half the bits that name it, or more


class Decision(NamedTuple):
    """What the search weighed at one node of the final tree."""

    as_leaf: float
    offers: list[Offer]
    most_leaves: int | None  # what the cap left for this subtree


def search(growth: Growth, plan: Plan) -> tuple[Growth, list[Decision]]:
    """The part of `growth` that is the tree of least cost, and the decision at each node."""
    costs = _Costs(growth, plan)
    cap = plan.options.max_leaf_nodes
    if cap is not None and costs.leaves[0] > cap:
        costs.cap(cap)
    else:
        cap = None

    nodes, budgets, made_by, decisions = [0], [cap], [-1], []
    tests: list[tuple[int, int]] = []
    for node, budget in zip(nodes, budgets):  # the lists grow as they are read
        decision, test, shares = costs.decide(costs.twin[node], budget)
        decisions.append(decision)
        if test is not None:
            nodes += costs.born[:, test].tolist()
            budgets += shares
            made_by += [len(tests)] * 2
            tests.append((test, len(decisions) - 1))
    kept, at = np.array(tests, np.intp).reshape(-1, 2).T
    return _part(growth, np.array(nodes), np.array(made_by), kept, at), decisions


class _Costs:
    """Every test here has two children, so the nodes after the root come in twos."""

    def __init__(self, growth: Growth, plan: Plan) -> None:
        self.growth, n_nodes = growth, len(growth.made_by)
        self.twin = np.arange(n_nodes) if growth.twin is None else growth.twin
        self.born = np.arange(1, n_nodes).reshape(-1, 2).T
        self.children = self.twin[self.born]
        self.by_size: Array | None = None
        bounds = [*run_starts(growth.depth).tolist(), len(growth.depth)]
        self.levels = [slice(first, stop) for first, stop in pairwise(bounds)][::-1]

        attributes, counts = plan.attributes, growth.counts.weighted(plan.class_weight)
        self.naming = bits_to_name(growth.n_cuts, attributes.is_ordered[growth.attribute], plan)
        self.naming += plan.wariness * (math.log2(max(len(attributes), 1)) + 1)
        leaf_bits = _bits_to_send(growth.counts)
        errors = (counts.rows - counts.largest) * (growth.counts.rows[0] / counts.rows[0])
        self.as_leaf = errors + leaf_bits
        if plan.root is not None:
            leaf_bits[0] = self.as_leaf[0] = np.inf

        # A search finds subtrees that happen to fit noise. So a test must save half the bits that
        # name the tests from it down, and the tree as a whole must be able to save them all.
        margin = _BITS_OF_DOUBT * plan.wariness * (growth.node == 0)
        self.pays = self._saves_bits(leaf_bits, self.naming / 2)
        self.pays &= self._saves_bits(leaf_bits, self.naming + margin)[growth.node == 0].any()

        self.cost, self.leaves = self.as_leaf.copy(), np.ones(n_nodes, np.intp)
        for level in self.levels:
            node, children = growth.node[level], self.children[:, level]
            cost = self.naming[level] + self.cost[children].sum(axis=0)
            cost[~self.pays[level]] = np.inf
            best = first_largest(-cost, run_starts(node), TIE)
            best = best[cost[best] < self.as_leaf[node[best]] - TIE]
            self.cost[node[best]] = cost[best]
            self.leaves[node[best]] = self.leaves[children[:, best]].sum(axis=0)

    def _saves_bits(self, leaf_bits: Array, price: Array) -> Array:
        """Whether the best subtree under each test takes fewer bits than a leaf, at this price."""
        least, under = leaf_bits.copy(), price.copy()
        for level in self.levels:
            under[level] += least[self.children[:, level]].sum(axis=0)
            np.minimum.at(least, self.growth.node[level], under[level])
        return under < leaf_bits[self.growth.node] - TIE

    def cap(self, most: int) -> None:
        """Find `by_size`: [k, node] is the least cost with at most k + 1 leaves. A knapsack."""
        growth = self.growth
        splits = (self.leaves > 1).nonzero()[0]
        self.line = np.full(len(self.leaves), -1)  # only nodes that are worth splitting need one
        self.line[splits] = np.arange(len(splits))
        self.by_size = np.tile(self.as_leaf[splits], (most, 1))
        for level in self.levels:
            test = np.arange(level.start, level.stop)
            test = test[self.pays[test] & (self.line[growth.node[test]] >= 0)]
            left, right = map(self._curves, self.children[:, test])
            cost = np.full((most, len(test)), np.inf)
            for k in range(min(most - 1, self.leaves[self.children[0, test]].max(initial=0))):
                np.minimum(cost[k + 1 :], left[k] + right[: most - k - 1], out=cost[k + 1 :])
            cost += self.naming[test]
            np.minimum.at(self.by_size.T, self.line[growth.node[test]], cost.T)

    def _curves(self, nodes: Array) -> Array:
        assert self.by_size is not None
        line = self.line[nodes]
        return np.where(line >= 0, self.by_size[:, line], self.as_leaf[nodes])

    def decide(
        self, node: int, budget: int | None
    ) -> tuple[Decision, int | None, list[int | None]]:
        """The decision at a node, the test that it makes, and its children's budgets."""
        offers, best, least, best_shares = [], None, self.as_leaf[node], []
        tests = range(*self.growth.node.searchsorted([node, node + 1])) if budget != 1 else ()
        for test in tests:
            children = self.children[:, test]
            cost, leaves = self.cost[children].sum(), self.leaves[children].sum()
            shares: list[int | None] = [None, None]
            if budget is not None and leaves > budget:
                left, right = self._curves(children)[: budget - 1].T
                costs = left + right[::-1]
                k = int((costs <= costs.min() + TIE).argmax())
                cost, shares = costs[k], [k + 1, budget - 1 - k]
                leaves = 2 + np.argmax(left <= left[k]) + np.argmax(right <= right[-1 - k])
            cost += self.naming[test]
            offers.append(Offer(self.growth.attribute.item(test), cost, leaves, self.pays[test]))
            if self.pays[test] and cost < least - TIE:
                best, least, best_shares = test, cost, shares
        return Decision(self.as_leaf.item(node), offers, budget), best, best_shares


def _bits_to_send(counts: ClassCounts) -> Array:
    """What each node's classes take to send to someone who learns their rates on the way."""
    prior = 1 / counts.present[0]

    def log_gamma(numbers: Array) -> Array:
        distinct, position = np.unique(numbers, return_inverse=True)
        return np.array(list(map(math.lgamma, distinct.tolist())))[position]

    by_class = log_gamma(counts.count + prior) - math.lgamma(prior)
    return (log_gamma(counts.rows + 1) - np.add.reduceat(by_class, counts.bounds[:-1])) / math.log(
        2
    )


def _part(growth: Growth, nodes: Array, made_by: Array, test: Array, at: Array) -> Growth:
    """These nodes and tests alone, numbered afresh. Test i is made at position at[i]."""
    way_test = growth.made_by[growth.way_child]
    first = run_starts(way_test)
    n_ways = run_lengths(first, len(way_test))[test]
    way = ranges(first[test], n_ways)
    way_child = growth.way_child[way] + 2 * (np.arange(len(test)) - test).repeat(n_ways)
    return replace(
        growth,
        counts=growth.counts.take(nodes),
        made_by=made_by,
        twin=None,
        node=at,
        attribute=growth.attribute[test],
        depth=growth.depth[test],
        n_cuts=growth.n_cuts[test],
        threshold=growth.threshold[:, test] if growth.threshold.size else growth.threshold,
        way_child=way_child,
        way_code=growth.way_code[way],
    )
