"""Rows that stay in an engine, as blocks of codes. Only their counts come back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib import import_module

import numpy as np

from id3.core.counting.branches import Tests, make_children
from id3.core.counting.counts import Attributes, Bins, DenseCounts, SparseCounts
from id3.core.counting.grids import WIDEST
from id3.core.counting.memory import MemoryRows
from id3.core.counting.nodes import Partition
from id3.core.tree import ClassCounts
from id3.engines.parts import Parts
from id3.support.arrays import Array, Lookup, equal_cost_runs
from id3.support.histograms import count_keys

CodedRows = tuple[Array, Array, Array | None]  # codes, classes and weights, as MemoryRows has them
Step = tuple[Tests, Lookup, int]  # one level: its tests, the way on, and how many nodes lie there
Counts = tuple[Array, Array]  # of one attribute: keys for [node, value, class], and their counts


@dataclass(frozen=True, eq=False)
class EngineRows:
    blocks: Parts
    attributes: Attributes
    most_counts: int  # that one pass may bring back
    route: tuple[Step, ...] = ()  # nothing is rewritten: each pass sends the rows down again
    n_nodes: int = 1
    cells_held: int = 0  # the engine has threads of its own

    def counters(
        self, dense: bool, most_bins: int | None = None
    ) -> list[Callable[[], SparseCounts]]:
        every = np.ones(len(self.attributes), bool)
        return [partial(self._cells, some, most_bins) for some in self.attributes.by_kind(every)]

    def sparse_counts_of(self, node: Array, attribute: Array) -> SparseCounts:
        parts = []
        for each in np.unique(attribute).tolist():
            cells = self._cells(np.array([each]))
            chosen = (attribute == each).nonzero()[0]
            position = np.full(self.n_nodes, -1)
            position[node[chosen]] = chosen
            cells = cells._replace(pair=position[cells.pair])
            parts.append(cells.take(cells.pair >= 0)[1:])
        cells = SparseCounts(attribute, *map(np.concatenate, zip(*parts)))
        return cells.take(cells.pair.argsort(kind="stable"))

    def divide(self, tests: Tests) -> Partition:
        """From the counts that are already here, so that a split costs no pass."""
        cells = self.sparse_counts_of(tests.node, tests.attribute)
        slots = tests.slots(cells.pair, cells.value)
        children = make_children(tests, slots, cells.label, cells.weight)

        def rows_at(chosen: Array) -> EngineRows:
            step = tests, children.onward(tests, chosen), len(chosen)
            return replace(self, route=(*self.route, step), n_nodes=len(chosen))

        return Partition(children, rows_at)

    def batches(self, children: ClassCounts) -> list[int]:
        width, n_classes = self.attributes.width, self.attributes.n_classes
        in_grids = width[width <= WIDEST].sum() * n_classes
        wide = width[width > WIDEST]
        cost = in_grids + np.minimum(children.rows * len(wide), wide.sum() * n_classes)
        return equal_cost_runs(cost * (children.present > 1), self.most_counts)

    @cached_property
    def _counts(self) -> list[Counts]:
        shares = self.blocks.collect(partial(_count, self.attributes, self.route, self.n_nodes))
        return list(map(_added, zip(*shares)))

    def _cells(self, some: Array, most_bins: int | None = None) -> SparseCounts:
        parts = []
        for position, attribute in enumerate(some.tolist()):
            keys, weight = self._counts[attribute]
            shape = self.n_nodes, self.attributes.width[attribute], self.attributes.n_classes
            node, value, label = np.unravel_index(keys, shape)
            parts.append((node + position * self.n_nodes, value, label, weight))
        cells = SparseCounts(some, *map(np.concatenate, zip(*parts)))
        if not (most_bins and self.attributes.is_numeric[some[0]]):
            return cells
        bins = Bins.of(self.attributes.width[some], most_bins)
        of_cell = cells.pair // self.n_nodes
        return cells.regrouped(bins.last_code(bins.of_codes(cells.value, of_cell), of_cell))


def _count(
    attributes: Attributes, route: tuple[Step, ...], n_nodes: int, blocks: Iterator[CodedRows]
) -> list[Counts]:
    """What each worker does with its blocks, in one pass."""
    import_module("scipy.sparse")  # whose counting is used only if it is loaded
    none = np.zeros(0, np.intp)
    listed = [(none, none)] * len(attributes)
    grids = dict[int, Array]()
    for codes, label, weight in blocks:
        rows = MemoryRows(attributes, codes, label, weight, np.zeros(len(label), np.int8))
        for tests, onward, n_onward in route:
            rows = rows.moved(*rows.meet(tests), onward, n_onward)
        for count in rows.counters(dense=True) if len(rows.node) else ():
            counts = count()
            for position, attribute in enumerate(counts.attributes.tolist()):
                width = attributes.width[attribute]
                if isinstance(counts, DenseCounts):
                    grid = counts.weight[:width, :, position]
                    grids[attribute] = grids.get(attribute, np.int64(0)) + grid
                else:
                    _, pair, value, label, weight = counts.take(counts.pair // n_nodes == position)
                    keys = np.ravel_multi_index(
                        (pair % n_nodes, value, label), (n_nodes, width, attributes.n_classes)
                    )
                    listed[attribute] = _added([listed[attribute], (keys, weight)])
    for attribute, grid in grids.items():
        by_key = grid.transpose(2, 0, 1).ravel()
        listed[attribute] = _added([listed[attribute], (keys := by_key.nonzero()[0], by_key[keys])])
    return listed


def _added(parts: "list[Counts] | tuple[Counts, ...]") -> Counts:
    keys, weight = map(np.concatenate, zip(*parts))
    return count_keys(keys, weight, int(keys.max(initial=0)) + 1)
