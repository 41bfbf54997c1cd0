"""ID3: stop, choose, split, recur.

The textbook calls ID3 once for each node. Here a call takes a batch of sibling and cousin
nodes, so that NumPy, or a query engine, counts for all of them in one pass.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from id3.counting.counts import Attributes, Rows, Tests
from id3.gain import TIE
from id3.options import Options
from id3.splitting.branches import chosen_tests, divide
from id3.splitting.chooser import Choice, choose
from id3.splitting.thresholds import between
from id3.support import progress
from id3.support.arrays import Array, concatenate_each
from id3.support.threads import CallQueue
from id3.tree import LEAF, ClassCounts, Tree

# Called with a batch's node numbers and the chooser's record for them.
Observer = Callable[[Array, Choice], None]


class _Batch(NamedTuple):
    """Nodes still to be decided, and the rows that reach them."""

    counts: ClassCounts
    rows: Rows
    depth: int


class _Growth(NamedTuple):
    """What one call of ID3 adds to the tree. Its nodes, and their children, count from 0."""

    columns: Array  # the column of each attribute
    tests: Tests
    # Of the Children, only these are kept: the rest is as large as the rows.
    parent: Array
    counts: ClassCounts
    branch_child: Array
    branch_code: Array


class _Outcome(NamedTuple):
    growth: _Growth
    calls: list[_Batch]
    called_on: list[Array]  # the children in each of those batches
    choice: Choice | None  # for an observer


@dataclass(frozen=True)
class _Builder:
    options: Options
    min_leaf: float
    observed: bool

    def id3(self, batch: _Batch) -> _Outcome:
        """Give each node its test and children, and return the calls to make on those."""
        attributes, depth = batch.rows.attributes, batch.depth + 1

        # Choose the best attribute at each node.
        choice = choose(batch.rows, batch.counts, self.options, self.min_leaf, self.observed)
        tests = chosen_tests(choice)

        # Split the rows by their values of it.
        children = divide(batch.rows.tested(tests.attribute), tests, choice, attributes)

        # Stop at the children that are leaves, and recur on the rest.
        spent = self.spent(tests, attributes)
        n_attributes = len(attributes) - (spent is not None)
        is_growing = ~self.stops(children.counts, depth, n_attributes)
        calls, called_on = [], []
        if len(growing := is_growing.nonzero()[0]):
            counts, first = children.counts.where(is_growing), 0
            for rows in batch.rows.follow(children.routes(tests, growing, counts.rows, spent)):
                nodes = slice(first, first + rows.n_nodes)
                first = nodes.stop
                calls.append(_Batch(counts.run(nodes), rows, depth))
                called_on.append(growing[nodes])

        growth = _Growth(
            attributes.column,
            tests,
            children.parent,
            children.counts,
            children.branch_child,
            children.branch_code,
        )
        return _Outcome(growth, calls, called_on, choice if self.observed else None)

    def stops(self, counts: ClassCounts, depth: int, n_attributes: int) -> Array:
        """Which nodes are leaves whatever the attributes say."""
        stop = counts.present == 1
        if depth == self.options.max_depth or not n_attributes:
            stop[:] = True
        # The default of 2 is no limit: two rows of little weight may still be parted.
        if self.options.min_samples_split > 2:
            stop |= counts.rows < self.options.min_samples_split * (1 - TIE)
        return stop

    def spent(self, tests: Tests, attributes: Attributes) -> int | None:
        """The attribute that every node has split into single values, if there is one.

        Dropping it only saves counting, as it could not win again. An observer wants to see it.
        """
        first = tests.attribute.item(0)
        if self.observed or self.options.split != "multiway" or attributes.is_numeric[first]:
            return None
        return None if first == LEAF or np.count_nonzero(tests.attribute != first) else first


def grow(rows: Rows, root: ClassCounts, options: Options, observer: Observer | None = None) -> Tree:
    """Run the recursion from a queue: Python's own stack would overflow on deep trees."""
    builder = _Builder(options, options.least_branch(root.rows[0]), bool(observer))
    waiting: deque[tuple[Array, int]] = deque()  # the nodes of each call, and their level
    grown: list[tuple[Array, int, _Growth]] = []
    n_nodes = 1
    with CallQueue(builder.id3, rows.cells_held) as queue:
        if not builder.stops(root, 0, len(rows.attributes))[0]:
            waiting.append((np.zeros(1, np.intp), 1))
            queue.put([_Batch(root, rows, 0)])
        while waiting:
            nodes, level = waiting.popleft()
            progress.report(f"Growing level {level}, at node {nodes.item(0) + 1:,}")
            growth, calls, called_on, choice = queue.get()
            queue.put(calls)
            waiting.extend((children + n_nodes, level + 1) for children in called_on)
            grown.append((nodes, n_nodes, growth))
            n_nodes += len(growth.parent)
            if observer and choice:
                observer(nodes, choice)
    return _assemble(root, grown, n_nodes, rows.attributes)


def _assemble(
    root: ClassCounts,
    grown: Sequence[tuple[Array, int, _Growth]],
    n_nodes: int,
    attributes: Attributes,
) -> Tree:
    """`grown` has, for each call, the numbers of its nodes and of its first child."""
    none = np.zeros(0, np.intp)
    parent, branch_child, branch_code = [np.array([-1])], [none], [none]
    feature, cuts = np.full(n_nodes, LEAF), []
    for nodes, first_child, growth in grown:
        tests = growth.tests
        feature[nodes] = np.concatenate([growth.columns, [LEAF]]).take(tests.attribute)
        parent.append(nodes.take(growth.parent))
        branch_child.append(growth.branch_child + first_child)
        branch_code.append(growth.branch_code)
        if len(tests.at_threshold):
            cuts.append((nodes[tests.at_threshold], tests.low, tests.high))
    threshold, digits = np.full(n_nodes, np.nan), np.zeros(n_nodes, np.int8)
    if cuts:
        nodes, low, high = np.hstack(cuts)
        attribute = attributes.column.searchsorted(feature[nodes])
        threshold[nodes], digits[nodes] = between(attributes, attribute, low, high)
    counts = ClassCounts.join([root, *(growth.counts for *_, growth in grown)]).rounded()
    parents, children, codes = concatenate_each([parent, branch_child, branch_code])
    return Tree(parents, feature, threshold, digits, counts, children, codes)
