"""Training rows that stay in an engine. The tree builder receives only their class counts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib import import_module
from typing import NamedTuple

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting.branches import Tests, make_children
from id3.core.counting.counts import Attributes, Bins, DenseCounts, SparseCounts
from id3.core.counting.grids import MOST_DENSE_VALUES
from id3.core.counting.memory import MemoryRows
from id3.core.counting.nodes import Partition
from id3.engines.blocks import Block
from id3.engines.parts import Parts
from id3.support.arrays import Array, Lookup, equal_cost_runs
from id3.support.histograms import count_keys


class _RouteStep(NamedTuple):
    """What a worker needs to send rows down one level of the tree."""

    # The tests at the nodes of this level.
    tests: Tests
    # Gives the node of the next level to which each branch leads.
    next_node: Lookup
    n_next_nodes: int


class _AttributeCounts(NamedTuple):
    """The non-zero class counts of one attribute."""

    # Flat indices into an array of the shape (n_nodes, n_values, n_classes).
    keys: Array
    # The total weight of the rows at each key.
    weights: Array


@dataclass(frozen=True, eq=False)
class EngineRows:
    """The training rows that reach a batch of tree nodes, stored in an engine.

    This implements the core's Rows protocol. The stored blocks never change. Instead, each pass
    over them sends the rows down the tree again from the root.
    """

    blocks: Parts
    attributes: Attributes
    # The largest number of counts that one pass over the blocks may send back.
    max_counts_per_pass: int
    # The steps that lead from the root to this batch of nodes.
    route: tuple[_RouteStep, ...] = ()
    n_nodes: int = 1
    # This is zero so that the builder starts no threads. The engine has its own workers.
    n_local_codes: int = 0

    def counters(
        self, dense: bool, most_bins: int | None = None
    ) -> list[Callable[[], SparseCounts]]:
        """Return a list of functions, one for each type of attribute: numeric, ordered or
        unordered. Each takes no arguments and returns the non-zero class counts of those
        attributes, by tree node and value. If `most_bins` is given, numeric values are merged into
        at most that many bins. `dense` has no effect.
        """
        all_attributes = np.ones(len(self.attributes), bool)
        groups = self.attributes.by_kind(all_attributes)
        return [partial(self._counts_of_attributes, group, most_bins) for group in groups]

    def sparse_counts_of(self, node: Array, attribute: Array) -> SparseCounts:
        """Count the rows by attribute value and class, for each requested combination of the tree
        node `node[i]` and the attribute `attribute[i]`. Return a SparseCounts record, whose
        parallel arrays give i, the value, the class and the count, for the non-zero counts only.
        """
        pieces = []
        for index in np.unique(attribute).tolist():
            counts = self._counts_of_attributes(np.array([index]))
            requests = (attribute == index).nonzero()[0]
            request_of_node = np.full(self.n_nodes, -1)
            request_of_node[node[requests]] = requests
            counts = counts._replace(pair=request_of_node[counts.pair])
            _, *arrays = counts.take(counts.pair >= 0)
            pieces.append(arrays)
        counts = SparseCounts(attribute, *map(np.concatenate, zip(*pieces)))
        return counts.take(counts.pair.argsort(kind="stable"))

    def divide(self, tests: Tests) -> Partition:
        """Apply the splits in `tests` to the tree nodes whose rows this object holds. Return a
        Partition record: the resulting child nodes with their class counts, and a function that
        takes indices of children and returns their rows.

        This uses the counts that were already fetched, so it needs no pass over the table.
        """
        counts = self.sparse_counts_of(tests.node, tests.attribute)
        branches = tests.answer_keys(counts.pair, counts.value)
        children = make_children(tests, branches, counts.label, counts.weight)

        def rows_at(chosen: Array) -> EngineRows:
            """Return an EngineRows object for the training rows that reach the child nodes at the
            indices `chosen`. The children come from the enclosing method's splits, `tests`. No rows
            are moved: the object only records how to find them.
            """
            step = _RouteStep(tests, children.child_lookup(tests, chosen), len(chosen))
            return replace(self, route=(*self.route, step), n_nodes=len(chosen))

        return Partition(children, rows_at)

    def batches(self, children: ClassCounts) -> list[int]:
        """Divide child nodes into consecutive groups, each small enough to be counted in one pass
        over the table. `children` holds their class counts. Return a list of the groups'
        boundaries: for example, [0, 3, 5] means the children 0 to 2 and the children 3 to 4.
        """
        n_values = self.attributes.width
        n_classes = self.attributes.n_classes
        n_dense_counts = n_values[n_values <= MOST_DENSE_VALUES].sum() * n_classes
        # An attribute with many values is counted sparsely, with at most one count for each row.
        n_sparse_values = n_values[n_values > MOST_DENSE_VALUES]
        n_sparse_counts = np.minimum(
            children.rows * len(n_sparse_values), n_sparse_values.sum() * n_classes
        )
        is_impure = children.present > 1
        cost = (n_dense_counts + n_sparse_counts) * is_impure
        return equal_cost_runs(cost, self.max_counts_per_pass)

    @cached_property
    def _counts_by_attribute(self) -> list[_AttributeCounts]:
        """Count this object's rows by tree node, attribute value and class, in one pass over the
        table. Return a list with a record of the non-zero counts for each attribute.
        """
        count = partial(_count_in_worker, self.attributes, self.route, self.n_nodes)
        counts_by_worker = self.blocks.collect(count)
        return [_add_counts(pieces) for pieces in zip(*counts_by_worker)]

    def _counts_of_attributes(self, indices: Array, max_bins: int | None = None) -> SparseCounts:
        """Return the number of rows by tree node, value and class for the attributes at `indices`,
        as a SparseCounts record, which omits zeros. If the attributes are numeric and `max_bins` is
        given, their values are merged into at most that many bins.
        """
        pieces = []
        for position, attribute in enumerate(indices.tolist()):
            keys, weights = self._counts_by_attribute[attribute]
            shape = self.n_nodes, self.attributes.width[attribute], self.attributes.n_classes
            nodes, values, labels = np.unravel_index(keys, shape)
            pieces.append((position * self.n_nodes + nodes, values, labels, weights))
        counts = SparseCounts(indices, *map(np.concatenate, zip(*pieces)))
        if not (max_bins and self.attributes.is_numeric[indices[0]]):
            return counts
        bins = Bins.of(self.attributes.width[indices], max_bins)
        positions = counts.pair // self.n_nodes
        bin_numbers = bins.of_codes(counts.value, positions)
        return counts.regrouped(bins.last_code(bin_numbers, positions))


def _count_in_worker(
    attributes: Attributes, route: tuple[_RouteStep, ...], n_nodes: int, blocks: Iterator[Block]
) -> list[_AttributeCounts]:
    """Send one worker's `blocks` of encoded rows down the tree, and count them by node, attribute
    value and class. `route` holds the splits of each level, from the root to the `n_nodes` nodes
    that are counted. Return a list with a record of the non-zero counts for each of the
    `attributes`.
    """
    # The core counts with SciPy, which is faster, only if SciPy has already been imported.
    import_module("scipy.sparse")
    empty = np.zeros(0, np.intp)
    totals = [_AttributeCounts(empty, empty)] * len(attributes)
    dense_totals: dict[int, Array] = {}  # Each has the shape (n_values, n_classes, n_nodes).
    for block in blocks:
        rows = _follow_route(block, attributes, route)
        if len(rows.node) == 0:
            continue
        for counter in rows.counters(dense=True):
            counts = counter()
            for position, attribute in enumerate(counts.attributes.tolist()):
                n_values = attributes.width[attribute]
                if isinstance(counts, DenseCounts):
                    dense = counts.weight[:n_values, :, position]
                    dense_totals[attribute] = dense_totals.get(attribute, np.int64(0)) + dense
                else:
                    shape = n_nodes, n_values, attributes.n_classes
                    extra = _select_attribute(counts, position, shape)
                    totals[attribute] = _add_counts([totals[attribute], extra])
    for attribute, dense in dense_totals.items():
        weight_by_key = dense.transpose(2, 0, 1).ravel()
        keys = weight_by_key.nonzero()[0]
        extra = _AttributeCounts(keys, weight_by_key[keys])
        totals[attribute] = _add_counts([totals[attribute], extra])
    return totals


def _follow_route(
    block: Block, attributes: Attributes, route: tuple[_RouteStep, ...]
) -> MemoryRows:
    """Send a `block` of integer-encoded rows down the tree from the root. `route` holds the splits
    to apply at each level. Return a MemoryRows object with the rows that reach the nodes at the end
    of the route, and the node that each row reached.
    """
    at_root = np.zeros(len(block.labels), np.int8)
    rows = MemoryRows(attributes, block.codes, block.labels, block.weights, at_root)
    for tests, next_node, n_next_nodes in route:
        rows = rows.move_to_children(*rows.apply_tests(tests), next_node, n_next_nodes)
    return rows


def _select_attribute(
    counts: SparseCounts, position: int, shape: tuple[int, int, int]
) -> _AttributeCounts:
    """Extract the non-zero counts of one attribute, `counts.attributes[position]`, from `counts`.
    Return a record of two arrays: flat indices into an array of `shape`, which is (n_nodes,
    n_values, n_classes), and the count at each index.
    """
    n_nodes = shape[0]
    selected = counts.take(counts.pair // n_nodes == position)
    nodes = selected.pair % n_nodes
    keys = np.ravel_multi_index((nodes, selected.value, selected.label), shape)
    return _AttributeCounts(keys, selected.weight)


def _add_counts(pieces: Sequence[_AttributeCounts]) -> _AttributeCounts:
    """Add up several sparse arrays of counts, and return their sum in the same form. Each of
    `pieces` is a record of two arrays: indices (`keys`), and the count at each index (`weights`).
    Each index occurs only once in the result.
    """
    keys = np.concatenate([piece.keys for piece in pieces])
    weights = np.concatenate([piece.weights for piece in pieces])
    n_keys = int(keys.max(initial=0)) + 1
    return _AttributeCounts(*count_keys(keys, weights, n_keys))
