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
        """Return the description of the columns that may be tested."""

    @property
    def n_local_codes(self) -> int:
        """Return rows times attributes for the data in this process, as a measure of its work."""

    def counters(
        self, dense: bool, most_bins: int | None = None
    ) -> Sequence[Callable[[], SparseCounts | DenseCounts]]:
        """Return functions that each count the classes by value and node for some attributes.

        Together they count every attribute once. They may give dense counts only if `dense` is
        true. Sparse counts never mix numeric, ordered and unordered attributes.

        With `most_bins`, dense counts do not mix those kinds either, and numeric attributes are
        counted in bins. The value of a dense count is then the bin's number, and the value of a
        sparse count is the bin's last code.
        """

    def sparse_counts_of(self, node: Array, attribute: Array) -> SparseCounts:
        """Return the class counts by value of `attribute[i]` at `node[i]`, for each i.

        In the result, i is the pair number. `node` must be sorted.
        """

    def divide(self, tests: Tests) -> Partition:
        """Apply the tests to the rows, and return the child nodes with access to their rows."""

    def batches(self, children: ClassCounts) -> Sequence[int]:
        """Return the boundaries that divide child nodes into batches small enough to count at once.

        The first boundary is 0, and the last is the number of children.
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
        """Return a batch of nodes, usually only the root, from their rows and class counts."""
        return Nodes(counts, depth, np.arange(len(counts.present)), lambda _: rows)

    def __len__(self) -> int:
        """Return the number of nodes in the batch."""
        return len(self.child_index)

    @cached_property
    def rows(self) -> Rows:
        """Return the training rows that reach these nodes.

        They are collected at first use, so the rows of leaves are never copied.
        """
        return self.rows_at(self.child_index)

    def without(self, unwanted: Array) -> "Nodes":
        """Return the batch without the nodes for which the Boolean array `unwanted` is True."""
        wanted = ~unwanted
        return Nodes(self.counts.where(wanted), self.depth, self.child_index[wanted], self.rows_at)

    def take(self, positions: Array) -> "Nodes":
        """Return a batch of only the nodes at the given positions in this batch."""
        return Nodes(
            self.counts.take(positions), self.depth, self.child_index[positions], self.rows_at
        )

    def split(self, tests: Tests) -> tuple[Split | None, list["Nodes"]]:
        """Split the nodes by `tests`, and return a record of the split and the children in batches.

        If there are no tests, the record is None.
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
