"""A batch of nodes that may still be split, and the interface to the rows that reach them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting.branches import Children, Tests
from id3.core.counting.counts import Attributes, DenseCounts, SparseCounts
from id3.core.fixed_node import FixedNode
from id3.support.arrays import Array


class Partition(NamedTuple):
    """The children that some tests make, and access to the rows of those children."""

    children: Children
    rows_at: Callable[[Array], "Rows"]  # Returns the rows of the children with the given indices.
    same_rows_as: Array | None = None  # For each child, the first child that has the same rows.


class Rows(Protocol):
    """The training rows that reach a batch of nodes, held in memory or inside a query engine."""

    @property
    def attributes(self) -> Attributes:
        """Return an Attributes record that describes the columns that the tree may split on, such
        as whether each is numeric and how many values it has.
        """

    @property
    def n_local_codes(self) -> int:
        """Return the number of rows times the number of attributes, as a measure of the work of
        counting them. Only data that is held in this process counts, and not data inside an
        external query engine.
        """

    def counters(
        self, dense: bool, most_bins: int | None = None
    ) -> Sequence[Callable[[], SparseCounts | DenseCounts]]:
        """Return a sequence of functions without arguments, each of which handles some attributes
        and counts the rows by attribute value, class and node. Each returns its nonzero counts
        (SparseCounts) or, only if `dense` is true, may return a full array (DenseCounts).
        `most_bins`, if given, limits numeric attributes to that many bins.

        Together they count every attribute once. Sparse counts never mix numeric, ordered and
        unordered attributes.

        With `most_bins`, dense counts do not mix those kinds either. For a numeric attribute, the
        value of a dense count is then the bin's number, and the value of a sparse count is the
        bin's last code.
        """

    def sparse_counts_of(self, node: Array, attribute: Array) -> SparseCounts:
        """For each i, count the rows at `node[i]` by their class and their value of `attribute[i]`.
        Return one SparseCounts record that lists all the nonzero counts.

        In the result, i is the pair number. `node` must be sorted.
        """

    def divide(self, tests: Tests) -> Partition:
        """Divide the training rows among child nodes by the split `tests`, and return a Partition
        record. It has the children's class counts, and a function that returns the rows of any
        chosen children.
        """

    def batches(self, children: ClassCounts) -> Sequence[int]:
        """Divide child nodes into consecutive batches that are small enough to process at once, and
        return the boundaries. `children` has their class counts. For example, [0, 3, 5] means nodes
        0 to 2, and then nodes 3 and 4.
        """


class Split(NamedTuple):
    """The tests and children that one call of ID3 adds to the tree."""

    child_index: Array  # Each node's index among the children of the parent call.
    tests: Tests
    children: Children
    same_rows_as: Array | None  # For each child, the first child that has the same rows.
    fixed: Sequence[FixedNode] = ()  # What is fixed about each child, if the splits were fixed.


@dataclass(frozen=True, eq=False)
class Nodes:
    """A batch of nodes at the same depth, with their class counts and access to their rows."""

    counts: ClassCounts
    depth: int
    child_index: Array  # Each node's index among the children of the parent call.
    rows_at: Callable[[Array], Rows]  # Returns the rows of the nodes with the given indices.

    @staticmethod
    def of(rows: Rows, counts: ClassCounts, depth: int = 0) -> "Nodes":
        """Return a Nodes object for some tree nodes at the same `depth`, given their training rows
        and their class counts. Usually the only node is the root.
        """
        return Nodes(counts, depth, np.arange(len(counts.present)), lambda _: rows)

    def __len__(self) -> int:
        """Return the number of tree nodes in this collection."""
        return len(self.child_index)

    @cached_property
    def rows(self) -> Rows:
        """Return the training rows that reach these nodes.

        They are collected at first use, so the rows of leaves are never copied.
        """
        return self.rows_at(self.child_index)

    def without(self, unwanted: Array) -> "Nodes":
        """Return a new Nodes object without the nodes for which the Boolean array `unwanted` is
        True.
        """
        wanted = ~unwanted
        return Nodes(self.counts.where(wanted), self.depth, self.child_index[wanted], self.rows_at)

    def take(self, positions: Array) -> "Nodes":
        """Return a new Nodes object with only the nodes whose indices in this one are listed in
        `positions`.
        """
        return Nodes(
            self.counts.take(positions), self.depth, self.child_index[positions], self.rows_at
        )

    def split(self, tests: Tests) -> tuple[Split | None, list["Nodes"]]:
        """Split these nodes by `tests`, and return (a Split record, a list of Nodes objects). The
        record has the tests and the children that they made. The list has the children that are to
        be grown next, in groups small enough to process at once. With no tests, return (None, []).
        """
        if not len(tests.node):
            return None, []
        children, rows_at, same_rows_as = self.rows.divide(tests)
        depth = self.depth + 1
        to_grow = Nodes(children.counts, depth, np.arange(len(children.test)), rows_at)
        if same_rows_as is not None:
            # Children with the same rows would grow the same subtree, so only the first is grown.
            to_grow = to_grow.without(same_rows_as != to_grow.child_index)
        batches = [
            Nodes(to_grow.counts.run(first, stop), depth, to_grow.child_index[first:stop], rows_at)
            for first, stop in pairwise(self.rows.batches(to_grow.counts))
        ]
        return Split(self.child_index, tests, children, same_rows_as), batches
