"""A batch of nodes that are still to be decided, and what it needs of whoever holds the rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from id3.core.counting.branches import Children, Tests
from id3.core.counting.counts import Attributes, DenseCounts, SparseCounts
from id3.core.fixed_node import FixedNode
from id3.core.tree import ClassCounts
from id3.support.arrays import Array


class Partition(NamedTuple):
    """What making tests does to the rows."""

    children: Children
    rows_at: Callable[[Array], "Rows"]  # the rows of some children, moved only when asked for
    same_rows_as: Array | None = None  # for each child, the first that holds the very same rows


class Rows(Protocol):
    """The rows that reach a batch of nodes: in memory, or inside a query engine."""

    @property
    def attributes(self) -> Attributes: ...

    @property
    def cells_held(self) -> int:
        """How much work on these rows falls to this process."""

    def counters(
        self, dense: bool, most_bins: int | None = None
    ) -> Sequence[Callable[[], SparseCounts | DenseCounts]]:
        """Jobs that between them count every attribute, into grids only if `dense` allows.

        No job mixes kinds of attribute: numbers, ordered categories and the rest. With
        `most_bins`, each number is counted as the last in its bin.
        """

    def sparse_counts_of(self, node: Array, attribute: Array) -> SparseCounts:
        """The counts of these pairs alone, in which each pair is known by its position."""

    def divide(self, tests: Tests) -> Partition: ...

    def batches(self, children: ClassCounts) -> Sequence[int]:
        """Bounds that cut the children into batches of a size that suits."""


class Split(NamedTuple):
    """What one call of ID3 adds to the tree. Its children count from 0."""

    place: Array  # of each node, among the children of the call above
    tests: Tests
    children: Children
    same_rows_as: Array | None
    fixed: Sequence[FixedNode] = ()  # What is fixed about each child, if the splits were fixed.


@dataclass(frozen=True, eq=False)
class Nodes:
    """Siblings and cousins, all at one depth."""

    counts: ClassCounts
    depth: int
    place: Array  # among the children of the call above
    rows_at: Callable[[Array], Rows]

    @staticmethod
    def of(rows: Rows, counts: ClassCounts, depth: int = 0) -> "Nodes":
        return Nodes(counts, depth, np.arange(len(counts.present)), lambda place: rows)

    def __len__(self) -> int:
        return len(self.place)

    @cached_property
    def rows(self) -> Rows:
        return self.rows_at(self.place)

    def without(self, unwanted: Array) -> "Nodes":
        wanted = ~unwanted
        return Nodes(self.counts.where(wanted), self.depth, self.place[wanted], self.rows_at)

    def take(self, some: Array) -> "Nodes":
        return Nodes(self.counts.take(some), self.depth, self.place[some], self.rows_at)

    def split(self, tests: Tests) -> tuple[Split | None, list["Nodes"]]:
        """Make the tests. Gives a record of that, and the children in batches."""
        if not len(tests.node):
            return None, []
        children, rows_at, same_rows_as = self.rows.divide(tests)
        every = Nodes(children.counts, self.depth + 1, np.arange(len(children.test)), rows_at)
        if same_rows_as is not None:  # twins would grow the same subtree, so one stands for all
            every = every.without(same_rows_as != every.place)
        batches = [
            Nodes(every.counts.run(first, stop), every.depth, every.place[first:stop], rows_at)
            for first, stop in pairwise(self.rows.batches(every.counts))
        ]
        return Split(self.place, tests, children, same_rows_as), batches
