"""Rows that are held in memory as small whole numbers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from id3.core.counting import grids
from id3.core.counting.branches import Children, Tests, make_children
from id3.core.counting.counts import Attributes, Bins, DenseCounts, SparseCounts
from id3.core.counting.nodes import Partition
from id3.core.tree import ClassCounts
from id3.support.arrays import (
    Array,
    Lookup,
    concatenated_ranges,
    equal_cost_runs,
    gather,
    narrowest_dtype,
    pack_narrow,
)
from id3.support.histograms import count_keys
from id3.support.tuning import tuning

_BINNED_CELLS_PER_SORTED_CELL = 4  # in one job, as they fill few slots
_MOST_BATCHES = 8  # each scans all its parent's rows, so a huge one is cut down over several levels


@dataclass(frozen=True, eq=False)
class MemoryRows:
    """The rows that reach a batch of nodes, with the node that each of them is at.

    Codes of one byte are copied to each batch, where they are quickest to count. Wider codes come
    mostly from continuous columns, and copies of them would take most of a fit's memory. So all
    batches share those codes, and `source` says where a batch's rows are among them.
    """

    attributes: Attributes
    codes: Array  # [attribute, row]
    label: Array
    weight: Array | None
    node: Array
    n_nodes: int = 1
    tag: Array | None = None  # a random number for each row, if twins are to be found
    source: Array | None = None  # each row's position in `codes`, if the codes are shared

    @property
    def cells_held(self) -> int:
        return len(self.attributes) * len(self.node)

    def tagged(self) -> "MemoryRows":
        tag = np.random.default_rng(0).integers(0, 2**64, len(self.node), np.uint64)
        return replace(self, tag=tag)

    def counters(
        self, dense: bool, most_bins: int | None = None
    ) -> list[Callable[[], SparseCounts | DenseCounts]]:
        """Return jobs that together count every attribute, into grids where that is faster."""
        width = self.attributes.width_in_bins(most_bins)
        slots = tuning.slots_per_sorted_cell * len(self.node) + 1000
        widest = min(slots // (self.attributes.n_classes * self.n_nodes), grids.WIDEST)
        fits_a_grid = width <= (widest if dense else 0)
        if not most_bins:
            fits_a_grid &= ~self.attributes.is_numeric
        return [*self._cell_jobs(~fits_a_grid, most_bins), *self._grid_jobs(fits_a_grid, most_bins)]

    def _cell_jobs(self, chosen: Array, most_bins: int | None) -> list[Callable[[], SparseCounts]]:
        """Return jobs that count the chosen attributes into sparse cells, a few at a time."""
        if not np.count_nonzero(chosen):
            return []
        cells = tuning.cells_in_a_sort * (_BINNED_CELLS_PER_SORTED_CELL if most_bins else 1)
        size = max(cells // len(self.node), 1)
        jobs: list[Callable[[], SparseCounts]] = []
        for some in self.attributes.by_kind(chosen):
            count = self.cells
            if most_bins and self.attributes.is_numeric[some[0]]:
                count = partial(self._cells_in_bins, most_bins=most_bins)
            jobs += [partial(count, some[i : i + size]) for i in range(0, len(some), size)]
        return jobs

    def _grid_jobs(self, chosen: Array, most_bins: int | None) -> list[Callable[[], DenseCounts]]:
        """Return jobs that count the chosen attributes into dense grids."""
        some = chosen.nonzero()[0]
        if not len(some):
            return []
        counter = grids.Counter(
            self._grid_codes(some, most_bins), self.label, self.weight, self.node
        )
        width = self.attributes.width_in_bins(most_bins)
        kinds = self.attributes.by_kind(chosen) if most_bins else [some]
        n_classes = self.attributes.n_classes
        return [job for kind in kinds for job in counter.jobs(kind, width, n_classes, self.n_nodes)]

    def _grid_codes(self, some: Array, most_bins: int | None) -> Array:
        """Return codes [attribute, row] in which the lines of `some` attributes suit a grid.

        Those lines hold this batch's rows alone, with numeric codes replaced by their bins.
        """
        if self.source is None and not most_bins:
            return self.codes
        codes = np.empty((len(self.attributes), len(self.node)), np.uint8)
        bins = Bins.of(self.attributes.width, most_bins) if most_bins else None
        for attribute in some.tolist():
            column = _of(self.codes[attribute], self.source)
            if bins is not None and self.attributes.is_numeric[attribute]:
                column = bins.of_column(column, attribute)
            codes[attribute] = column
        return codes

    def _codes_of(self, some: Array) -> Array:
        """Return the codes of this batch's rows for some attributes, as [attribute, row]."""
        if self.source is None:
            return self.codes[some]
        codes = np.empty((len(some), len(self.node)), self.codes.dtype)
        for line, attribute in zip(codes, some.tolist()):
            self.codes[attribute].take(self.source, out=line, mode="wrap")
        return codes

    def cells(self, some: Array) -> SparseCounts:
        return self._tallied(some, self._codes_of(some), self.attributes.width[some].max())

    def _cells_in_bins(self, some: Array, most_bins: int) -> SparseCounts:
        bins = Bins.of(self.attributes.width[some], most_bins)
        every = np.arange(len(some))[:, None]
        cells = self._tallied(some, bins.of_codes(self._codes_of(some), every), most_bins + 1)
        last_code = bins.last_code(np.arange(most_bins + 1), every)  # [attribute, bin]
        place = pack_narrow(cells.pair // self.n_nodes, cells.value, most_bins + 1, last_code.size)
        return cells._replace(value=gather(last_code, place))

    def _tallied(self, some: Array, codes: Array, width: int) -> SparseCounts:
        """The counts of `some` attributes, by tallying a key that holds all that a cell is."""
        label_bits = (self.attributes.n_classes - 1).bit_length()
        value_bits = int(width - 1).bit_length()
        pair_shift = label_bits + value_bits
        span = len(some) * self.n_nodes << pair_shift
        dtype = narrowest_dtype(span)
        keys = np.left_shift(codes, label_bits, dtype=dtype, casting="unsafe")
        keys += (self.node.astype(dtype) << pair_shift) + self.label.astype(dtype)
        keys += np.arange(0, span, self.n_nodes << pair_shift, dtype=dtype)[:, None]
        weights = None if self.weight is None else np.tile(self.weight, len(some))
        return _unpacked(some, *count_keys(keys.ravel(), weights, span), value_bits, label_bits)

    def sparse_counts_of(self, node: Array, attribute: Array) -> SparseCounts:
        row, pair, code = self._answers(node, attribute)
        label_bits = (self.attributes.n_classes - 1).bit_length()
        value_bits = int(self.attributes.width[attribute].max() - 1).bit_length()
        span = len(node) << value_bits + label_bits
        keys = pack_narrow(pair, code, 1 << value_bits, span)
        keys = pack_narrow(keys, _of(self.label, row), 1 << label_bits, span)
        weights = None if self.weight is None else _of(self.weight, row)
        return _unpacked(attribute, *count_keys(keys, weights, span), value_bits, label_bits)

    def divide(self, tests: Tests) -> Partition:
        row, slot = self.meet(tests)
        weight = None if self.weight is None else _of(self.weight, row)
        children = make_children(tests, slot, _of(self.label, row), weight)

        def rows_at(chosen: Array) -> MemoryRows:
            return self.moved(row, slot, children.onward(tests, chosen), len(chosen))

        if self.tag is None:
            return Partition(children, rows_at)
        return Partition(children, rows_at, _twins(tests, children, slot, _of(self.tag, row)))

    def batches(self, children: ClassCounts) -> list[int]:
        if self.cells_held * (1 if self.tag is None else _MOST_BATCHES) <= tuning.cells_in_a_batch:
            return [0, len(children.present)]
        row_weight = 1 if self.weight is None else self.weight.mean()
        cost = children.rows * (children.present > 1) * (len(self.attributes) / row_weight)
        return equal_cost_runs(cost, max(tuning.cells_in_a_batch, cost.sum() / _MOST_BATCHES))

    def meet(self, tests: Tests) -> tuple[Array | None, Array]:
        """Put each row to each test of its node. Gives the rows (None for all, once) and slots."""
        row, test, code = self._answers(tests.node, tests.attribute)
        return row, tests.slots(test, code)

    def _answers(self, node: Array, attribute: Array) -> tuple[Array | None, Array, Array]:
        """For each row and each pair at its node: the row, the pair's position, and the code."""
        n_rows = len(self.node)
        row, pair = None, self.node
        n_pairs = np.bincount(node, minlength=self.n_nodes)
        if n_pairs.max() > 1:
            times = n_pairs.take(self.node)
            row = np.arange(n_rows).repeat(times)
            pair = concatenated_ranges((n_pairs.cumsum() - n_pairs).take(self.node), times)
        elif len(node) < self.n_nodes:
            pair_at_node = np.full(self.n_nodes, -1, np.min_scalar_type(-self.n_nodes))
            pair_at_node[node] = np.arange(len(node))
            pair = gather(pair_at_node, self.node)
            row = (pair >= 0).nonzero()[0]
            pair = gather(pair, row)
        elif not np.count_nonzero(attribute != attribute[0]):
            return None, pair, _of(self.codes[attribute[0]], self.source)
        position = gather(attribute * self.codes.shape[1], pair)
        position += self._sources(row)
        return row, pair, gather(self.codes, position)

    def _sources(self, row: Array | None) -> Array:
        """Return the positions in `codes` of some of this batch's rows, or of all if None."""
        if self.source is not None:
            return _of(self.source, row)
        return np.arange(len(self.node)) if row is None else row

    def moved(self, row: Array | None, slot: Array, onward: Lookup, n_nodes: int) -> "MemoryRows":
        """The rows, as `meet` gave them, whose slots lead `onward` to a node of the next batch."""
        node = onward(slot)
        if len(moving := (node >= 0).nonzero()[0]) < len(node):
            node = gather(node, moving)
            row = moving if row is None else gather(row, moving)
        weight, tag = (None if each is None else _of(each, row) for each in (self.weight, self.tag))
        label = _of(self.label, row)
        if self.codes.itemsize == 1:
            codes, source = _of(self.codes, row), None
        else:
            codes, source = self.codes, self._sources(row)
        return MemoryRows(self.attributes, codes, label, weight, node, n_nodes, tag, source)


def _unpacked(
    some: Array, keys: Array, weight: Array, value_bits: int, label_bits: int
) -> SparseCounts:
    """Cells from keys whose bits are those of the pair, the value and the class."""
    pair = keys >> (value_bits + label_bits)
    value = (keys >> label_bits) & ((1 << value_bits) - 1)
    label = (keys & ((1 << label_bits) - 1)).astype(narrowest_dtype(1 << label_bits))
    return SparseCounts(some, pair, value, label, weight)


def _of(lines: Array, row: Array | None) -> Array:
    return lines if row is None else gather(lines, row, axis=-1)


def _twins(tests: Tests, children: Children, slot: Array, tag: Array) -> Array:
    """Children whose rows' 64-bit tags have the same sum are taken to hold the same rows."""
    sums = np.zeros(len(children.test), np.uint64)
    np.add.at(sums, children.onward(tests, np.arange(len(sums)))(slot), tag)
    _, first, kind = np.unique(sums, return_index=True, return_inverse=True)
    return first[kind]
