"""The class counts of many nodes, stored without zeros so that many classes take little memory.

Suppose that node 0 has 9 rows of class 0 and 5 rows of class 1, and node 1 has 4 rows of class 1.
The counts are then stored as three *entries*:

>>> counts = ClassCounts.of_dense(np.array([[9, 5], [0, 4]]))
>>> counts.present.tolist(), counts.label.tolist(), counts.count.tolist()
([2, 1], [0, 1, 1], [9, 5, 4])
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from id3.support.arrays import (
    Array,
    concatenate_each,
    concatenated_ranges,
    first_largest,
    pack_int64,
    run_lengths,
    run_offsets,
    run_starts,
)
from id3.support.histograms import count_keys

# A float has 53 significant bits. The last 17 are dropped, since rounding errors collect there.
_SIGNIFICANT_BITS = 36


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """The number of rows of each class at each of many nodes, without the zeros."""

    present: Array  # For each node, how many classes it has, which is its number of entries.
    label: Array  # For each entry, its class.
    count: Array  # For each entry, the number of rows, or the sum of their weights.

    @cached_property
    def bounds(self) -> Array:
        """Return the offsets of each node's counts in the flat array `self.count`. Node i has the
        counts `self.count[bounds[i]:bounds[i + 1]]`.
        """
        return run_offsets(self.present)

    @cached_property
    def rows(self) -> Array:
        """Return an array with the number of rows at each node, or their total weight if rows are
        weighted.
        """
        return self._sum_by_node(self.count)

    @cached_property
    def largest(self) -> Array:
        """Return the count of the most common class at each node."""
        return np.maximum.reduceat(self.count, self.bounds[:-1])

    @cached_property
    def majority(self) -> Array:
        """Return the most common class at each node. In a tie, the class that sorts first wins."""
        return self.label[first_largest(self.count, self.bounds[:-1], 0)]

    @property
    def node(self) -> Array:
        """Return an array with the index of the node that each element of `self.count` belongs to.
        That flat array lists the nonzero class counts of all the nodes, one node after another.
        """
        return np.arange(len(self.present)).repeat(self.present)

    def of(self, node: int) -> dict[int, float]:
        """Return the counts of one node, as a dictionary from class label to count."""
        entries = slice(self.bounds[node], self.bounds[node + 1])
        return dict(zip(self.label[entries].tolist(), self.count[entries].tolist()))

    def at_root(self, n_classes: int) -> Array:
        """Return the count of every class at the root, which is node 0, including the zeros."""
        return self.dense(np.zeros(1, np.intp), n_classes)[0]

    def dense(self, nodes: Array, n_classes: int) -> Array:
        """Return the counts of the given nodes as an array [node, class], including the zeros."""
        chosen = self.take(nodes)
        table = np.zeros((len(nodes), n_classes), self.count.dtype)
        table[chosen.node, chosen.label] = chosen.count
        return table

    def of_class(self, label: int) -> Array:
        """Return the count of one class at each node."""
        return self._sum_by_node(self.count * (self.label == label))

    def weighted(self, class_weight: Array | None) -> "ClassCounts":
        """Return a ClassCounts in which each count is multiplied by the weight of its class. If
        `class_weight` is None, return this object unchanged.
        """
        if class_weight is None:
            return self
        return replace(self, count=self.count * class_weight[self.label]).rounded()

    def take(self, nodes: Array) -> "ClassCounts":
        """Return the class counts of the nodes with the given numbers, in that order."""
        present = self.present[nodes]
        entries = concatenated_ranges(self.bounds[nodes], present)
        return ClassCounts(present, self.label[entries], self.count[entries])

    def where(self, chosen: Array) -> "ClassCounts":
        """Return the class counts of the nodes for which the Boolean array `chosen` is True."""
        (entries,) = chosen.repeat(self.present).nonzero()
        return ClassCounts(self.present.compress(chosen), self.label[entries], self.count[entries])

    def run(self, first: int, stop: int) -> "ClassCounts":
        """Return the class counts of the consecutive nodes from `first` to `stop` - 1."""
        if stop - first == len(self.present):
            return self
        entries = slice(self.bounds[first], self.bounds[stop])
        return ClassCounts(self.present[first:stop], self.label[entries], self.count[entries])

    def rounded(self) -> "ClassCounts":
        """Return a ClassCounts with the counts rounded to about 11 significant digits. This affects
        only float counts, which are sums of row weights. Integer counts are unchanged.

        A sum of weights depends in its last digits on the order of the rows, and that must not
        decide a tie between classes.
        """
        if self.count.dtype.kind != "f":
            return self
        fraction, exponent = np.frexp(self.count)
        kept_bits = np.round(fraction * 2**_SIGNIFICANT_BITS)
        return replace(self, count=np.ldexp(kept_bits, exponent - _SIGNIFICANT_BITS))

    @staticmethod
    def of_dense(counts: Array) -> "ClassCounts":
        """Convert an array of counts [node, class] to ClassCounts, which omit the zeros."""
        node, label = counts.nonzero()
        return ClassCounts(np.bincount(node), label, counts[node, label])

    @staticmethod
    def of_rows(node: Array, label: Array, weight: Array | None, n_classes: int) -> "ClassCounts":
        """Return a ClassCounts with the number of rows of each class at each node. Row i is at
        `node[i]` and has the class `label[i]`. It counts as `weight[i]` rows, or as one if `weight`
        is None.

        A node that has no rows is left out.
        """
        n_nodes = int(node.max(initial=0)) + 1
        keys, count = count_keys(pack_int64(node, label, n_classes), weight, n_nodes * n_classes)
        node, label = np.divmod(keys, n_classes)
        return ClassCounts(run_lengths(run_starts(node), len(node)), label, count)

    @staticmethod
    def join(parts: Sequence["ClassCounts"]) -> "ClassCounts":
        """Concatenate several ClassCounts into one, which has the nodes of all of them in order."""
        present = [part.present for part in parts]
        label = [part.label for part in parts]
        count = [part.count for part in parts]
        return ClassCounts(*concatenate_each([present, label, count]))

    def _sum_by_node(self, values: Array) -> Array:
        """Add up `values` separately for each node, and return an array of the sums. `values` is
        parallel to `self.count`, the flat array of all the nodes' nonzero class counts.
        """
        return np.add.reduceat(values, self.bounds[:-1])
