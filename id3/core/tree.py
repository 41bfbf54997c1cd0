"""The fitted tree as flat, read-only arrays, and the method that sends rows down it.

Nodes are numbered level by level, starting from 0 at the root. So a node's children have
consecutive numbers, and every parent comes before its children. No method needs recursion.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.support.arrays import Array, Lookup, run_offsets

LEAF = -1  # The `feature` of a node that has no test.
# The three answers to a threshold test. The answer to a categorical test is the value's code.
AT_MOST, ABOVE, MISSING = 0, 1, 2


def side_of(value: Array, threshold: Array, is_missing: Array) -> Array:
    """Return an array that says on which side of its threshold each value falls. It has 0 (AT_MOST)
    where `value` <= `threshold`, 1 (ABOVE) where it is greater, and 2 (MISSING) where the mask
    `is_missing` is True.
    """
    return np.maximum(value > threshold, is_missing * np.uint8(MISSING))


class _Routing(NamedTuple):
    """The tables with which Tree.descend finds the child that a row goes to from each node."""

    column: Array  # For each node, the position of its column among the tested columns.
    threshold: Array  # For each node, its threshold, or NaN if its test is categorical.
    first_key: Array  # For each node, the number to add to an answer to get a key of `child_at`.
    unknown_code: Array  # For each node, a code with no branch, which replaces all higher codes.
    child_at: Lookup  # The child for each key, or -1 if there is no such branch.


@dataclass(frozen=True, eq=False)
class Tree:
    """A fitted decision tree, stored as read-only arrays that are indexed by node number."""

    # One entry for each node:
    parent: Array  # The root's parent is -1.
    feature: Array  # The column that the node tests, or LEAF.
    threshold: Array  # NaN unless the column is numeric. Infinity tests only for a missing value.
    threshold_digits: Array  # The digits to print, so that each training value keeps its side.
    counts: ClassCounts
    # One entry for each answer to each test, sorted by parent and code. A branch for a group of
    # values has an entry for each value.
    branch_child: Array
    branch_code: Array

    def __post_init__(self) -> None:
        """Make all the tree's arrays read-only."""
        for array in (*vars(self).values(), *vars(self.counts).values()):
            if isinstance(array, np.ndarray):
                array.setflags(write=False)

    @property
    def node_count(self) -> int:
        """Return the number of nodes, including the leaves."""
        return len(self.parent)

    @property
    def n_leaves(self) -> int:
        """Return the number of leaves."""
        return int(np.count_nonzero(self.feature == LEAF))

    @property
    def max_depth(self) -> int:
        """Return the number of tests on the longest path from the root to a leaf."""
        return len(self.levels) - 1

    @cached_property
    def levels(self) -> list[slice]:
        """Return a list with one slice for each depth, starting at the root. Nodes are numbered
        level by level, and each slice covers the numbers of the nodes at its depth.
        """
        levels = [slice(0, 1)]
        while (start := levels[-1].stop) < self.node_count:
            levels.append(slice(start, int(self._first_child[start])))
        return levels

    @cached_property
    def leaves_below(self) -> Array:
        """Return the number of leaves in each node's subtree, which is 1 for a leaf."""
        return self.sum_over_subtrees((self.feature == LEAF).astype(np.intp))

    def sum_over_subtrees(self, own: Array) -> Array:
        """Return, for each node, the sum of the per-node numbers `own` over its whole subtree."""
        total = own.copy()
        for level in reversed(self.levels[1:]):
            np.add.at(total, self.parent[level], total[level].copy())
        return total

    @cached_property
    def leaves_before(self) -> Array:
        """Return an array with, for each node, the number of leaves that come before it in
        depth-first order. That is the order in which the tree is printed.
        """
        before = np.zeros(self.node_count, np.intp)
        for level in self.levels[1:]:
            parent = self.parent[level]
            leaves = self.leaves_below[level]
            before_in_level = leaves.cumsum() - leaves
            first_sibling = parent.searchsorted(parent)
            before[level] = before[parent] + before_in_level - before_in_level[first_sibling]
        return before

    @cached_property
    def segment(self) -> Array:
        """Return an array with an element for each node, which numbers the leaves 1, 2, 3, ... in
        the order in which they are printed. Nodes that are not leaves get 0.
        """
        return np.where(self.feature == LEAF, self.leaves_before + 1, 0)

    @cached_property
    def tested_columns(self) -> list[int]:
        """Return the sorted indices of the columns that at least one node tests."""
        times_tested = np.bincount(self.feature - LEAF)[1:]  # The first count is of the leaves.
        return times_tested.nonzero()[0].tolist()

    def children(self, node: int) -> range:
        """Return the numbers of a node's children, which is an empty range for a leaf."""
        return range(self._first_child[node], self._first_child[node + 1])

    def codes_into(self, child: int) -> list[int]:
        """Return a list of the outcomes of the parent's split that lead to the node `child`. For a
        categorical split, they are the integers that stand for the categories. For a numeric split,
        0 means at most the threshold, 1 above it, and 2 missing.
        """
        codes, bounds = self._codes_by_child
        return codes[bounds[child] : bounds[child + 1]].tolist()

    def path(self, node: int) -> list[int]:
        """Return the nodes from the root down to `node`, including both."""
        nodes = [node]
        while nodes[-1] > 0:
            nodes.append(int(self.parent[nodes[-1]]))
        return nodes[::-1]

    def depth_within(self, most_nodes: int) -> int:
        """Return the greatest depth at which the tree can be cut off and have at most `most_nodes`
        nodes. The root is at depth 0, and the result is never less than that.
        """
        n_levels = sum(level.stop <= most_nodes for level in self.levels)
        return max(n_levels - 1, 0)

    def passes(self, ends: Array) -> Iterator[tuple[Array, Array]]:
        """Walk from the node where each data row ended up to the root, and yield two parallel
        arrays (row indices, nodes) at each step. The first step has `ends`, each row's final node.
        The next has those nodes' parents, and so on. A row drops out after it reaches the root.
        """
        row, node = np.arange(len(ends)), ends
        while len(row):
            yield row, node
            is_below_root = node > 0
            row = row[is_below_root]
            node = self.parent[node[is_below_root]]

    def descend(self, cells: Array, unreadable: Array | None = None) -> Array:
        """Send data rows down the tree, and return an array with the node at which each row ends.
        `cells` has the shape [tested column, row], and holds numbers or integer-encoded categories.
        A row ends at a leaf, or earlier if a split has no branch for its value or the optional mask
        `unreadable` marks that value.

        `unreadable` has the same shape as `cells`, and marks the values of numeric columns that
        were not numbers.
        """
        routing = self._routing
        n_rows = cells.shape[1]
        ends = np.zeros(n_rows, np.intp)
        rows, node = np.arange(n_rows), ends.copy()
        while len(rows) and self.node_count > 1:
            # Read the value that each row's node tests.
            position = routing.column.take(node) * n_rows + rows
            answer = cells.take(position)
            if answer.dtype.kind == "f":
                threshold = routing.threshold.take(node)
                side = side_of(answer, threshold, np.isnan(answer))
                answer = np.where(np.isnan(threshold), answer, side).astype(np.intp)

            # Find the branch for that answer.
            answer = np.minimum(answer, routing.unknown_code.take(node))
            child = routing.child_at(routing.first_key.take(node) + answer)
            if unreadable is not None:
                child[unreadable.take(position)] = -1

            # The rows that have no branch end here, and the others move down.
            (moving,) = (child >= 0).nonzero()
            if len(moving) < len(rows):
                ends[rows] = node
                rows = rows.take(moving)
                child = child.take(moving)
            node = child
        return ends

    @cached_property
    def _first_child(self) -> Array:
        """Return an array of offsets that locate each node's children. The children of node i have
        the numbers from element i up to, but not including, element i + 1.
        """
        n_children = np.bincount(self.parent[1:], minlength=self.node_count)
        return run_offsets(n_children) + 1

    @cached_property
    def _codes_by_child(self) -> tuple[Array, Array]:
        """Return two arrays, (codes, offsets), that list the split outcomes that lead into each
        node. An outcome is an integer that stands for a category or a side of a threshold. Those of
        node i are `codes[offsets[i]:offsets[i + 1]]`.
        """
        order = self.branch_child.argsort(kind="stable")
        n_codes = np.bincount(self.branch_child, minlength=self.node_count)
        return self.branch_code[order], run_offsets(n_codes)

    @cached_property
    def _routing(self) -> _Routing:
        """Return a record of the lookup tables for sending data rows down the tree. They give each
        node's column and threshold, and the child that each category or side of the threshold leads
        to.
        """
        parent = self.parent[self.branch_child]
        unknown_code = np.zeros(self.node_count, np.intp)
        np.maximum.at(unknown_code, parent, self.branch_code + 1)
        first_key = np.append(0, (unknown_code + 1).cumsum(dtype=np.int64))
        return _Routing(
            column=np.searchsorted(self.tested_columns, self.feature),
            # A leaf also reads a value. Giving it a threshold turns any number into a small code.
            threshold=np.where(self.feature == LEAF, 0.0, self.threshold),
            first_key=first_key,
            unknown_code=unknown_code,
            child_at=Lookup(first_key[parent] + self.branch_code, self.branch_child, first_key[-1]),
        )
