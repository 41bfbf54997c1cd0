"""ID3: stop, choose, split, recur.

The textbook calls ID3 once for each node. Here a call takes a batch of sibling and cousin
nodes, so that NumPy, or a query engine, counts for all of them in one pass.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from id3 import progress
from id3.arrays import Array
from id3.counting.counts import Attributes, Rows
from id3.gain import TIE
from id3.options import Options
from id3.splitting.branches import Tests, chosen_tests, divide
from id3.splitting.chooser import Choice, choose
from id3.threads import thread_map
from id3.tree import LEAF, ClassCounts, Tree

# Called with a batch's node numbers and the chooser's record for them.
Observer = Callable[[Array, Choice], None]


class _Batch(NamedTuple):
    """Nodes still to be decided, and the rows that reach them."""

    nodes: Array
    counts: ClassCounts
    rows: Rows


class _Growth(NamedTuple):
    """What one call of ID3 adds to the tree. Its children are numbered from 0."""

    nodes: Array
    tests: Tests
    parent: Array
    counts: ClassCounts
    branch_child: Array
    branch_code: Array


@dataclass(frozen=True)
class _Builder:
    attributes: Attributes
    options: Options
    min_leaf: float

    def id3(
        self, batch: _Batch, depth: int, observed: bool
    ) -> tuple[_Growth, list[_Batch], Choice | None]:
        """Give each node its test and children, and return the calls to make on those."""
        # Choose the best attribute at each node.
        choice = choose(
            batch.rows, batch.counts, self.attributes, self.options, self.min_leaf, observed
        )
        tests = chosen_tests(choice, self.attributes)

        # Split the rows by their values of it.
        children = divide(batch.rows.tested(tests.attribute), tests, choice, self.attributes)

        # Stop at the children that are leaves, and recur on the rest.
        growing = (~self.stops(children.counts, depth + 1)).nonzero()[0]
        calls = []
        for rows in batch.rows.follow(children.routes(tests, growing)) if len(growing) else ():
            nodes, growing = growing[: rows.n_nodes], growing[rows.n_nodes :]
            calls.append(_Batch(nodes, children.counts.take(nodes), rows))

        growth = _Growth(
            batch.nodes,
            tests,
            batch.nodes[children.parent],
            children.counts,
            children.branch_child,
            children.branch_code,
        )
        return growth, calls, choice if observed else None

    def stops(self, counts: ClassCounts, depth: int) -> Array:
        """Which nodes are leaves whatever the attributes say."""
        stop = counts.present == 1
        if depth == self.options.max_depth or not len(self.attributes):
            stop[:] = True
        # The default of 2 is no limit: two rows of little weight may still be parted.
        if self.options.min_samples_split > 2:
            stop |= counts.rows < self.options.min_samples_split * (1 - TIE)
        return stop


def grow(
    rows: Rows,
    root: ClassCounts,
    attributes: Attributes,
    options: Options,
    observer: Observer | None = None,
) -> Tree:
    """Run the recursion, a level at a time: Python's own stack would overflow on deep trees."""
    builder = _Builder(attributes, options, options.least_branch(root.rows[0]))
    calls = [] if builder.stops(root, 0)[0] else [_Batch(np.zeros(1, np.intp), root, rows)]
    grown: list[_Growth] = []
    n_nodes, depth = 1, 0
    while calls:
        progress.report(f"Growing level {depth + 1}, with {n_nodes:,} nodes so far")
        id3 = partial(builder.id3, depth=depth, observed=observer is not None)
        results = thread_map(id3, calls, sum(call.rows.cells_held for call in calls))
        calls = []
        for growth, further, choice in results:
            if observer and choice:
                observer(growth.nodes, choice)
            grown.append(growth._replace(branch_child=growth.branch_child + n_nodes))
            calls += [call._replace(nodes=call.nodes + n_nodes) for call in further]
            n_nodes += len(growth.parent)
        depth += 1
    return _assemble(root, grown, n_nodes, attributes)


def _assemble(
    root: ClassCounts, grown: Sequence[_Growth], n_nodes: int, attributes: Attributes
) -> Tree:
    feature, threshold = np.full(n_nodes, LEAF), np.full(n_nodes, np.nan)
    digits = np.zeros(n_nodes, np.int8)
    column = np.append(attributes.column, LEAF)
    for nodes, tests, *_ in grown:
        feature[nodes] = column[tests.attribute]
        threshold[nodes], digits[nodes] = tests.threshold, tests.threshold_digits
    counts = ClassCounts.join([root, *(growth.counts for growth in grown)]).rounded()
    none = np.zeros(0, np.intp)
    return Tree(
        np.concatenate([[-1], *(growth.parent for growth in grown)]),
        feature,
        threshold,
        digits,
        counts,
        np.concatenate([none, *(growth.branch_child for growth in grown)]),
        np.concatenate([none, *(growth.branch_code for growth in grown)]),
    )
