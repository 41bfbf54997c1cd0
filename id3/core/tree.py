"""The fitted tree as flat, read-only arrays, and the one way that rows travel down it.

Nodes are numbered level by level from the root, 0, so a node's children are consecutive and
every parent comes before its children. Nothing is linked, so depth costs no recursion.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from id3.support.arrays import (
    Array,
    Lookup,
    concatenate_each,
    concatenated_ranges,
    first_largest,
    pack_int64,
    run_lengths,
    run_offsets,
    run_starts,
)
from id3.support.histograms import count_keys

LEAF = -1
# The codes of a threshold test's branches. A categorical test uses its column's codes.
AT_MOST, ABOVE, MISSING = 0, 1, 2


def side_of(value: Array, threshold: Array, is_missing: Array) -> Array:
    """The branch that each value takes at a threshold, in training and in prediction alike."""
    return np.maximum(value > threshold, is_missing * np.uint8(MISSING))


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """The class counts of many nodes, without the zeros, which would swamp many classes."""

    present: Array  # for each node, how many classes it has: its run in the next two arrays
    label: Array
    count: Array

    @cached_property
    def bounds(self) -> Array:
        return run_offsets(self.present)

    @cached_property
    def rows(self) -> Array:
        return self._sum(self.count)

    @cached_property
    def largest(self) -> Array:
        return np.maximum.reduceat(self.count, self.bounds[:-1])

    @cached_property
    def majority(self) -> Array:
        """Each node's commonest class. A tied vote goes to the class that sorts first."""
        return self.label[first_largest(self.count, self.bounds[:-1], 0)]

    @property
    def node(self) -> Array:
        return np.arange(len(self.present)).repeat(self.present)

    def of(self, node: int) -> dict[int, float]:
        run = slice(self.bounds[node], self.bounds[node + 1])
        return dict(zip(self.label[run].tolist(), self.count[run].tolist()))

    def at_root(self, n_classes: int) -> Array:
        """The first node's count of every class."""
        return self.dense(np.zeros(1, np.intp), n_classes)[0]

    def dense(self, nodes: Array, n_classes: int) -> Array:
        """A row of counts for each of `nodes`."""
        chosen = self.take(nodes)
        table = np.zeros((len(nodes), n_classes), self.count.dtype)
        table[chosen.node, chosen.label] = chosen.count
        return table

    def of_class(self, label: int) -> Array:
        """Each node's count of one class."""
        return self._sum(self.count * (self.label == label))

    def weighted(self, class_weight: Array | None) -> "ClassCounts":
        if class_weight is None:
            return self
        return replace(self, count=self.count * class_weight[self.label]).rounded()

    def take(self, nodes: Array) -> "ClassCounts":
        present = self.present[nodes]
        entries = concatenated_ranges(self.bounds[nodes], present)
        return ClassCounts(present, self.label[entries], self.count[entries])

    def where(self, chosen: Array) -> "ClassCounts":
        """`take`, for the nodes marked True."""
        entries = chosen.repeat(self.present).nonzero()[0]
        return ClassCounts(self.present.compress(chosen), self.label[entries], self.count[entries])

    def run(self, first: int, stop: int) -> "ClassCounts":
        """`take`, for consecutive nodes."""
        if stop - first == len(self.present):
            return self
        entries = slice(self.bounds[first], self.bounds[stop])
        return ClassCounts(self.present[first:stop], self.label[entries], self.count[entries])

    def rounded(self) -> "ClassCounts":
        """Sums of weights differ in their last bits with row order, which must not settle votes."""
        if self.count.dtype.kind != "f":
            return self
        fraction, exponent = np.frexp(self.count)
        return replace(self, count=np.ldexp(np.round(fraction * 2**36), exponent - 36))

    @staticmethod
    def of_dense(counts: Array) -> "ClassCounts":
        """From [node, class]."""
        node, label = counts.nonzero()
        return ClassCounts(np.bincount(node), label, counts[node, label])

    @staticmethod
    def tallied(node: Array, label: Array, weight: Array | None, n_classes: int) -> "ClassCounts":
        """The counts of the nodes that these rows are at, in order."""
        keys = pack_int64(node, label, n_classes)
        keys, count = count_keys(keys, weight, (int(node.max(initial=0)) + 1) * n_classes)
        node, label = np.divmod(keys, n_classes)
        return ClassCounts(run_lengths(run_starts(node), len(node)), label, count)

    @staticmethod
    def join(parts: Sequence["ClassCounts"]) -> "ClassCounts":
        arrays = zip(*((part.present, part.label, part.count) for part in parts))
        return ClassCounts(*concatenate_each(list(arrays)))

    def _sum(self, values: Array) -> Array:
        return np.add.reduceat(values, self.bounds[:-1])


@dataclass(frozen=True, eq=False)
class Tree:
    # One entry for each node:
    parent: Array  # -1 at the root
    feature: Array  # the column tested, or LEAF
    threshold: Array  # NaN unless that column is numeric; inf tests only for being filled
    threshold_digits: Array  # significant digits that keep each training value on its side
    counts: ClassCounts
    # One entry for each way down, ordered by parent and code. A group of values is several.
    branch_child: Array
    branch_code: Array

    def __post_init__(self) -> None:
        for array in (*vars(self).values(), *vars(self.counts).values()):
            if isinstance(array, np.ndarray):
                array.setflags(write=False)

    @property
    def node_count(self) -> int:
        return len(self.parent)

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.feature == LEAF))

    @property
    def max_depth(self) -> int:
        return len(self.levels) - 1

    @cached_property
    def levels(self) -> list[slice]:
        """The nodes at each depth."""
        levels = [slice(0, 1)]
        while (start := levels[-1].stop) < self.node_count:
            levels.append(slice(start, int(self._first_child[start])))
        return levels

    @cached_property
    def leaves_below(self) -> Array:
        return self.sum_over_subtrees((self.feature == LEAF).astype(np.intp))

    def sum_over_subtrees(self, own: Array) -> Array:
        """Each node's own figure, added to those of all the nodes below it."""
        total = own.copy()
        for level in self.levels[:0:-1]:
            np.add.at(total, self.parent[level], total[level].copy())
        return total

    @cached_property
    def leaves_before(self) -> Array:
        """For each node, how many leaves are printed above it."""
        before = np.zeros(self.node_count, np.intp)
        for level in self.levels[1:]:
            parent = self.parent[level]
            leaves = self.leaves_below[level]
            in_level = leaves.cumsum() - leaves
            eldest = parent.searchsorted(parent)
            before[level] = before[parent] + in_level - in_level[eldest]
        return before

    @cached_property
    def segment(self) -> Array:
        """Each leaf's place in the printed tree, from 1. A test has 0."""
        return np.where(self.feature == LEAF, self.leaves_before + 1, 0)

    @cached_property
    def tested_columns(self) -> list[int]:
        return np.bincount(self.feature + 1)[1:].nonzero()[0].tolist()

    def children(self, node: int) -> range:
        return range(self._first_child[node], self._first_child[node + 1])

    def codes_into(self, child: int) -> list[int]:
        """The codes that lead from a node's parent to it."""
        codes, bounds = self._codes_by_child
        return codes[bounds[child] : bounds[child + 1]].tolist()

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to `node`."""
        nodes = [node]
        while nodes[-1] > 0:
            nodes.append(int(self.parent[nodes[-1]]))
        return nodes[::-1]

    def depth_within(self, most_nodes: int) -> int:
        """The deepest level down to which the tree has no more nodes than this."""
        return max(sum(level.stop <= most_nodes for level in self.levels) - 1, 0)

    def passes(self, ends: Array) -> Iterator[tuple[Array, Array]]:
        """For rows that end at these nodes: the rows and their nodes, from there up to the root."""
        row, node = np.arange(len(ends)), ends
        while len(row):
            yield row, node
            row = row[node > 0]
            node = self.parent[node[node > 0]]

    def descend(self, cells: Array, unreadable: Array | None = None) -> Array:
        """The node where each row ends: a leaf, or a test with no branch for its value.

        `cells` has a line for each of `tested_columns`, of codes or of numbers. `unreadable`
        marks cells of numeric columns that held something else.
        """
        line, thresholds, slot, last_code, child_at = self._routes
        n_rows = cells.shape[1]
        ends = np.zeros(n_rows, np.intp)
        rows, node = np.arange(n_rows), ends.copy()
        while len(rows) and self.node_count > 1:
            position = line.take(node) * n_rows + rows
            code = cells.take(position)
            if code.dtype.kind == "f":
                threshold = thresholds.take(node)
                side = side_of(code, threshold, np.isnan(code))
                code = np.where(np.isnan(threshold), code, side).astype(np.intp)
            child = child_at(slot.take(node) + np.minimum(code, last_code.take(node)))
            if unreadable is not None:
                child[unreadable.take(position)] = -1
            moving = (child >= 0).nonzero()[0]
            if len(moving) < len(rows):
                ends[rows] = node
                rows = rows.take(moving)
                child = child.take(moving)
            node = child
        return ends

    @cached_property
    def _first_child(self) -> Array:
        return run_offsets(np.bincount(self.parent[1:], minlength=self.node_count)) + 1

    @cached_property
    def _codes_by_child(self) -> tuple[Array, Array]:
        order = self.branch_child.argsort(kind="stable")
        sizes = np.bincount(self.branch_child, minlength=self.node_count)
        return self.branch_code[order], run_offsets(sizes)

    @cached_property
    def _routes(self) -> tuple[Array, Array, Array, Array, Lookup]:
        """A slot for each code at each node, then a spare one that leads nowhere."""
        line = np.searchsorted(self.tested_columns, self.feature)
        source = self.parent[self.branch_child]
        last_code = np.zeros(self.node_count, np.intp)
        np.maximum.at(last_code, source, self.branch_code + 1)
        slot = np.append(0, (last_code + 1).cumsum(dtype=np.int64))
        child_at = Lookup(slot[source] + self.branch_code, self.branch_child, slot[-1])
        # A leaf reads some cell like any node, and a threshold makes a small code of any number.
        thresholds = np.where(self.feature == LEAF, 0.0, self.threshold)
        return line, thresholds, slot, last_code, child_at
