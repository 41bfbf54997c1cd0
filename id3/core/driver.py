"""Running the builder's recursion from a queue, and putting its results together as a tree."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from id3.core.builder import Call
from id3.core.counting.nodes import Nodes, Split
from id3.core.fixed_node import FixedNode
from id3.core.fixed_splits import calls_for
from id3.core.plan import Plan
from id3.core.splitting.thresholds import thresholds_between
from id3.core.tree import LEAF, ClassCounts, Tree
from id3.support import progress
from id3.support.arrays import Array, concatenate_each, concatenated_ranges
from id3.support.threads import CallQueue

_ALL_DIGITS = 17


@dataclass(frozen=True, eq=False)
class GrownNodes:
    """All that was grown, numbered level by level. In a search, a node has several tests."""

    # For each node, the root first:
    counts: ClassCounts
    parent_test: Array  # the test above it, or -1
    same_rows_as: Array | None  # the node that was grown in its place, as it holds the same rows
    # For each test:
    node: Array
    attribute: Array
    depth: Array
    n_cuts: Array
    threshold: Array  # see Tests
    # For each way down:
    branch_child: Array
    branch_code: Array
    fixed: dict[int, FixedNode]  # what an outline says of the nodes that it reaches

    @cached_property
    def first_child(self) -> Array:
        """For each test, and then one past the last child."""
        return self.parent_test.searchsorted(np.arange(len(self.node) + 1))

    @cached_property
    def is_fixed(self) -> Array:
        """Which tests an outline spelt out."""
        return np.isin(self.node, [node for node, each in self.fixed.items() if each.branches])

    @cached_property
    def tips(self) -> list[int]:
        """The nodes where the outline ends. With no outline, that is the root."""
        return [node for node, each in self.fixed.items() if not each.branches]

    def part(self, nodes: Sequence[int], tests: Sequence[int]) -> "GrownNodes":
        """These nodes alone, level by level, each with the test given or -1 for none."""
        at = (np.array(tests) >= 0).nonzero()[0]
        test = np.array(tests)[at]
        n_children = np.diff(self.first_child)[test]
        parent_test = np.append(-1, np.arange(len(test)).repeat(n_children))
        shift = parent_test.searchsorted(np.arange(len(test))) - self.first_child[test]
        way_test = self.parent_test[self.branch_child]
        first_way = way_test.searchsorted(test)
        n_ways = way_test.searchsorted(test, "right") - first_way
        way = concatenated_ranges(first_way, n_ways)
        fixed = enumerate(map(self.fixed.get, nodes))
        return GrownNodes(
            self.counts.take(np.array(nodes)),
            parent_test,
            None,
            at,
            self.attribute[test],
            self.depth[test],
            self.n_cuts[test],
            self.threshold[:, test] if self.threshold.size else self.threshold,
            self.branch_child[way] + shift.repeat(n_ways),
            self.branch_code[way],
            {node: each for node, each in fixed if each},
        )

    def tree(self, plan: Plan) -> Tree:
        """The tree, given that no node has more than one test."""
        attributes = plan.attributes
        n_nodes = len(self.parent_test)
        feature = np.full(n_nodes, LEAF)
        feature[self.node] = attributes.column[self.attribute]
        threshold = np.full(n_nodes, np.nan)
        digits = np.zeros(n_nodes, np.int8)
        is_numeric = attributes.is_numeric[self.attribute]
        if is_numeric.any():
            test = (is_numeric & ~self.is_fixed).nonzero()[0]
            node = self.node[test]
            threshold[node], digits[node] = thresholds_between(
                plan, self.attribute[test], *self.threshold[:, test]
            )
            for node in self.node[is_numeric & self.is_fixed].tolist():
                threshold[node] = self.fixed[node].threshold
                digits[node] = _ALL_DIGITS
        parent = np.append(self.node, -1)[self.parent_test]
        return Tree(
            parent, feature, threshold, digits, self.counts, self.branch_child, self.branch_code
        )


def grow(root: Nodes, plan: Plan, top: FixedNode) -> GrownNodes:
    """Start at the root, and then run every call that is yielded, first in, first out.

    Large calls run ahead on threads. Their results are read in order, so the tree is the same on
    any number of cores.
    """
    first = list(calls_for(root, [top], plan))
    # For each call: where its parents' children begin, and its depth.
    waiting = deque((0, 0) for _ in first)
    splits: list[tuple[Split, int, int]] = []
    n_nodes = 1
    with CallQueue(_run, root.rows.cells_held) as queue:
        queue.put(first)
        while waiting:
            first_node, depth = waiting.popleft()
            progress.report(f"Growing level {depth + 1}, with {n_nodes:,} nodes so far")
            yielded, split = queue.get()
            queue.put(yielded)
            if split is not None:
                waiting.extend([(n_nodes, depth + 1)] * len(yielded))
                splits.append((split, first_node, depth))
                n_nodes += len(split.children.test)
    return _joined(root.counts, top, splits)


def _run(call: Call) -> tuple[list[Call], Split | None]:
    """One call of ID3 to its end: the calls that it yields, and what it returns."""
    yielded = []
    try:
        while True:
            yielded.append(next(call))
    except StopIteration as end:
        return yielded, end.value


def _joined(root: ClassCounts, top: FixedNode, splits: list[tuple[Split, int, int]]) -> GrownNodes:
    """The splits end to end, with their nodes and tests numbered through."""
    none = np.zeros(0, np.intp)
    parts = [(np.array([-1]), none, none, none, none, none, none)]
    twins = [np.array([0])]
    thresholds = {}  # by the first of their tests
    fixed = {0: top}
    n_nodes, n_tests = 1, 0
    for split, first_node, depth in splits:
        tests, children = split.tests, split.children
        parts.append(
            (
                children.test + n_tests,
                split.place[tests.node] + first_node,
                tests.attribute,
                np.full(len(tests.node), depth),
                tests.n_cuts,
                children.branch_child + n_nodes,
                children.branch_slot & ((1 << tests.answer_bits) - 1),
            )
        )
        if split.same_rows_as is not None:
            twins.append(split.same_rows_as + n_nodes)
        if tests.threshold is not None:
            thresholds[n_tests] = tests.threshold
        fixed.update(enumerate(split.fixed, n_nodes))
        n_nodes += len(children.test)
        n_tests += len(tests.node)
    parent_test, *of_tests, branch_child, branch_code = concatenate_each(list(zip(*parts)))
    threshold = np.full((2, n_tests if thresholds else 0), -1)
    for first, some in thresholds.items():
        threshold[:, first : first + some.shape[1]] = some
    counts = ClassCounts.join([root, *(split.children.counts for split, *_ in splits)]).rounded()
    same_rows_as = np.concatenate(twins) if twins[1:] else None
    node, attribute, depths, n_cuts = of_tests
    return GrownNodes(
        counts,
        parent_test,
        same_rows_as,
        node,
        attribute,
        depths,
        n_cuts,
        threshold,
        branch_child,
        branch_code,
        fixed,
    )
