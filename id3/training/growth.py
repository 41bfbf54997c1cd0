"""Running the builder's recursion from a queue, and putting its results together as a tree."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from id3.builder import Call, id3
from id3.counting.counts import Attributes
from id3.counting.nodes import Nodes, Split
from id3.splitting.plan import Plan
from id3.splitting.thresholds import between
from id3.support import progress
from id3.support.arrays import Array, concatenate_each
from id3.support.threads import CallQueue
from id3.tree import LEAF, ClassCounts, Tree


@dataclass(frozen=True, eq=False)
class Growth:
    """All that was grown, numbered level by level. In a search, a node has several tests."""

    # For each node, the root first:
    counts: ClassCounts
    made_by: Array  # the test above it, or -1
    twin: Array | None  # the node that was grown in its place, as it holds the same rows
    # For each test:
    node: Array
    attribute: Array
    depth: Array
    n_cuts: Array
    threshold: Array  # see Tests
    # For each way down:
    way_child: Array
    way_code: Array

    def tree(self, attributes: Attributes) -> Tree:
        """The tree, given that no node has more than one test."""
        n_nodes = len(self.made_by)
        feature = np.full(n_nodes, LEAF)
        feature[self.node] = attributes.column[self.attribute]
        threshold, digits = np.full(n_nodes, np.nan), np.zeros(n_nodes, np.int8)
        if len(test := attributes.is_numeric[self.attribute].nonzero()[0]):
            below, above = self.threshold[:, test]
            node = self.node[test]
            threshold[node], digits[node] = between(attributes, self.attribute[test], below, above)
        parent = np.append(self.node, -1)[self.made_by]
        return Tree(parent, feature, threshold, digits, self.counts, self.way_child, self.way_code)


def grow(root: Nodes, plan: Plan) -> Growth:
    """Call ID3 on the root, and then every call that it yields, first in, first out.

    Large calls run ahead on threads. Their results are read in order, so the tree is the same on
    any number of cores.
    """
    waiting = deque([(0, 0)])  # for each call: where its parents' children begin, and its depth
    splits: list[tuple[Split, int, int]] = []
    n_nodes = 1
    with CallQueue(_run, root.rows.cells_held) as queue:
        queue.put([id3(root, plan)])
        while waiting:
            first_node, depth = waiting.popleft()
            progress.report(f"Growing level {depth + 1}, with {n_nodes:,} nodes so far")
            calls, split = queue.get()
            queue.put(calls)
            if split is not None:
                waiting.extend([(n_nodes, depth + 1)] * len(calls))
                splits.append((split, first_node, depth))
                n_nodes += len(split.children.test)
    return _joined(root.counts, splits)


def _run(call: Call) -> tuple[list[Call], Split | None]:
    """One call of ID3 to its end: the calls that it yields, and what it returns."""
    calls = []
    try:
        while True:
            calls.append(next(call))
    except StopIteration as end:
        return calls, end.value


def _joined(root: ClassCounts, splits: list[tuple[Split, int, int]]) -> Growth:
    none = np.zeros(0, np.intp)
    parts, twins, thresholds = [(np.array([-1]), none, none, none, none, none)], [[0]], []
    n_nodes, n_tests = 1, 0
    for (place, tests, children, twin), first_node, _ in splits:
        parts.append(
            (
                children.test + n_tests,
                place[tests.node] + first_node,
                tests.attribute,
                tests.n_cuts,
                children.way_child + n_nodes,
                children.way_slot & ((1 << tests.answer_bits) - 1),
            )
        )
        if twin is not None:
            twins.append(twin + n_nodes)  # type: ignore[arg-type]
        if tests.threshold is not None:
            thresholds.append((n_tests, tests.threshold))
        n_nodes, n_tests = n_nodes + len(children.test), n_tests + len(tests.node)
    made_by, node, attribute, n_cuts, way_child, way_code = concatenate_each(list(zip(*parts)))
    threshold = np.full((2, n_tests if thresholds else 0), -1)
    for first, some in thresholds:
        threshold[:, first : first + some.shape[1]] = some
    return Growth(
        ClassCounts.join([root, *(split.children.counts for split, *_ in splits)]).rounded(),
        made_by,
        np.concatenate(twins) if twins[1:] else None,
        node,
        attribute,
        np.repeat([depth for *_, depth in splits], [len(s.tests.node) for s, *_ in splits]),
        n_cuts,
        threshold,
        way_child,
        way_code,
    )
