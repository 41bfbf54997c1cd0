"""The counts that ID3 needs, and what the builder asks of whoever holds the rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from id3.support.arrays import Array, Lookup


@dataclass(frozen=True, eq=False)
class Attributes:
    """The columns that may be tested. Attribute i has the codes 0 to width[i] - 1.

    A numeric attribute's codes rank its values (or bins); its last code means missing.
    """

    column: Array  # each attribute's position in the schema
    width: Array
    is_numeric: Array
    is_ordered: Array  # numbers, and categories whose order has a meaning
    blank: Array  # the code for missing, or -1
    others: Array  # the code that rare values share, or -1
    first_number: Array  # where a numeric attribute's codes begin in the next two
    lowest: Array  # the least value that has each code, or NaN for missing
    highest: Array
    n_classes: int

    def __len__(self) -> int:
        return len(self.column)

    def without(self, attribute: int) -> "Attributes":
        kept = np.arange(len(self)) != attribute
        return replace(
            self,
            column=self.column[kept],
            width=self.width[kept],
            is_numeric=self.is_numeric[kept],
            first_number=self.first_number[kept],
        )


@dataclass(frozen=True, eq=False)
class CodedRows:
    """The rows that reach a batch of nodes, as small whole numbers."""

    attributes: Attributes
    codes: Array  # [attribute, row]
    label: Array
    weight: Array | None
    node: Array
    n_nodes: int = 1


class Cells(NamedTuple):
    """Counts by (attribute, node, value, class), in that order, with no zeros."""

    attributes: Array
    table: Array  # position in `attributes` * number of nodes + node
    value: Array
    label: Array
    weight: Array

    def take(self, index: Array) -> "Cells":
        return Cells(self.attributes, *(field.take(index) for field in self[1:]))


class Grid(NamedTuple):
    """The same counts with their zeros, which is faster when values and classes are few."""

    attributes: Array
    widths: tuple[int, ...]
    weight: Array  # [value, class, node], with the attributes' values laid end to end


class TestedRows(NamedTuple):
    """Rows, or bundles of like rows, with their code in the attribute that their node tests."""

    node: Array
    value: Array
    label: Array
    weight: Array | None


class Tests(NamedTuple):
    """The test at each node of a batch."""

    attribute: Array  # or LEAF
    at_threshold: Array  # the nodes that test a number; for each of those:
    low: Array  # the code just below its threshold,
    high: Array  # and the code just above, or -1

    def cuts(self) -> Array:
        """`low` for every node, with -1 where there is no threshold."""
        cuts = np.full(len(self.attribute), -1)
        cuts[self.at_threshold] = self.low
        return cuts


class Routes(NamedTuple):
    """Where the rows of a batch go next."""

    tests: Tests
    node: Array  # for each branch: the node that it leaves,
    code: Array  # its code,
    onward: Array  # and the node of the next level that it leads to, or -1 if that is a leaf
    row_slot: Array  # for each of the TestedRows, a key for `onward_at`
    onward_at: Lookup
    onward_rows: Array  # the weight of the rows at each node of the next level
    spent: int | None  # an attribute that need not be counted again


class Rows(Protocol):
    """The rows that reach a batch of nodes, which are numbered from 0."""

    @property
    def attributes(self) -> Attributes: ...

    @property
    def n_nodes(self) -> int: ...

    @property
    def cells_held(self) -> int:
        """How much work on these rows falls to this process."""

    def counters(self, grids_allowed: bool) -> Sequence[Callable[[], Cells | Grid]]:
        """Jobs that between them count every attribute. None mixes numeric with categorical."""

    def tested(self, attribute: Array) -> TestedRows: ...

    def follow(self, routes: Routes) -> Sequence["Rows"]:
        """The rows of the next level, in batches of consecutive nodes."""


def consecutive_batches(cost: Array, budget: float) -> Array:
    """Bounds that cut a run of nodes into batches of about equal cost, each near `budget`."""
    spent = cost.cumsum()
    n_batches = int(spent[-1] // budget) + 1
    if n_batches == 1:
        return np.array([0, len(cost)])
    batch = (spent - cost / 2) * n_batches // spent[-1]
    return np.concatenate(([0], np.diff(batch).nonzero()[0] + 1, [len(cost)]))
