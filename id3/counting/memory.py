"""Rows that are held in memory as small whole numbers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from id3.counting import grids
from id3.counting.branches import Children, Tests, branch_out
from id3.counting.counts import Attributes, Bins, Cells, Grid
from id3.counting.nodes import Division
from id3.support.arrays import Array, Lookup, even_runs, gather, narrowest, ranges, two_digits
from id3.support.histograms import tally
from id3.support.tuning import tuning
from id3.tree import ClassCounts

_BINNED_CELLS_PER_SORTED_CELL = 4  # in one job, as they fill few slots
_MOST_BATCHES = 8  # each scans all its parent's rows, so a huge one is cut down over several levels


@dataclass(frozen=True, eq=False)
class MemoryRows:
    attributes: Attributes
    codes: Array  # [attribute, row]
    label: Array
    weight: Array | None
    node: Array
    n_nodes: int = 1
    tag: Array | None = None  # a random number for each row, if twins are to be found

    @property
    def cells_held(self) -> int:
        return self.codes.size

    def tagged(self) -> "MemoryRows":
        tag = np.random.default_rng(0).integers(0, 2**64, len(self.node), np.uint64)
        return replace(self, tag=tag)

    def counters(
        self, dense: bool, most_bins: int | None = None
    ) -> list[Callable[[], Cells | Grid]]:
        attributes = self.attributes
        n_rows = len(self.node)
        slots = tuning.slots_per_sorted_cell * n_rows + 1000
        widest = min(slots // (attributes.n_classes * self.n_nodes), grids.WIDEST) if dense else 0
        if most_bins:
            width = np.where(
                attributes.is_numeric, attributes.width.clip(max=most_bins + 1), attributes.width
            )
            is_narrow = width <= widest
        else:
            is_narrow = (attributes.width <= widest) & ~attributes.is_numeric
        narrow = is_narrow.nonzero()[0]
        jobs: list[Callable[[], Cells | Grid]] = []
        if len(narrow) < len(attributes):
            cells = tuning.cells_in_a_sort * (_BINNED_CELLS_PER_SORTED_CELL if most_bins else 1)
            size = max(cells // n_rows, 1)
            for some in attributes.by_kind(~is_narrow):
                count = self.cells
                if most_bins and attributes.is_numeric[some[0]]:
                    count = partial(self._cells_in_bins, most_bins=most_bins)
                jobs += [partial(count, some[i : i + size]) for i in range(0, len(some), size)]
        if len(narrow):
            rows = self._in_bins(most_bins) if most_bins else self
            counter = grids.Counter(rows.codes, self.label, self.weight, self.node)
            for some in attributes.by_kind(is_narrow) if most_bins else [narrow]:
                jobs += counter.jobs(some, rows.attributes, self.n_nodes)
        return jobs

    def _in_bins(self, most_bins: int) -> "MemoryRows":
        """Return these rows with each numeric code replaced by its bin, for counting into grids.

        The codes are bytes, so those of a category that is too wide for a grid are not valid.
        """
        numeric = self.attributes.is_numeric.nonzero()[0]
        bins = Bins.of(self.attributes.width[numeric], most_bins)
        codes = self.codes.astype(np.uint8)
        for position, attribute in enumerate(numeric.tolist()):
            codes[attribute] = bins.of_column(self.codes[attribute], position)
        width = self.attributes.width.copy()
        width[numeric] = bins.of_codes(bins.blank, np.arange(len(numeric))) + 1
        return replace(self, attributes=replace(self.attributes, width=width), codes=codes)

    def cells(self, some: Array) -> Cells:
        return self._tallied(some, self.codes[some], self.attributes.width[some].max())

    def _cells_in_bins(self, some: Array, most_bins: int) -> Cells:
        bins = Bins.of(self.attributes.width[some], most_bins)
        every = np.arange(len(some))[:, None]
        cells = self._tallied(some, bins.of_codes(self.codes[some], every), most_bins + 1)
        return cells._replace(value=bins.last_code(cells.value, cells.pair // self.n_nodes))

    def _tallied(self, some: Array, codes: Array, width: int) -> Cells:
        """The counts of `some` attributes, by tallying a key that holds all that a cell is."""
        label_bits = (self.attributes.n_classes - 1).bit_length()
        value_bits = int(width - 1).bit_length()
        pair_shift = label_bits + value_bits
        span = len(some) * self.n_nodes << pair_shift
        dtype = narrowest(span)
        keys = np.left_shift(codes, label_bits, dtype=dtype, casting="unsafe")
        keys += (self.node.astype(dtype) << pair_shift) + self.label.astype(dtype)
        keys += np.arange(0, span, self.n_nodes << pair_shift, dtype=dtype)[:, None]
        weights = None if self.weight is None else np.tile(self.weight, len(some))
        return _unpacked(some, *tally(keys.ravel(), weights, span), value_bits, label_bits)

    def cells_of(self, node: Array, attribute: Array) -> Cells:
        row, pair, code = self._answers(node, attribute)
        label_bits = (self.attributes.n_classes - 1).bit_length()
        value_bits = int(self.attributes.width[attribute].max() - 1).bit_length()
        span = len(node) << value_bits + label_bits
        keys = two_digits(pair, code, 1 << value_bits, span)
        keys = two_digits(keys, _of(self.label, row), 1 << label_bits, span)
        weights = None if self.weight is None else _of(self.weight, row)
        return _unpacked(attribute, *tally(keys, weights, span), value_bits, label_bits)

    def divide(self, tests: Tests) -> Division:
        row, slot = self.meet(tests)
        weight = None if self.weight is None else _of(self.weight, row)
        children = branch_out(tests, slot, _of(self.label, row), weight)

        def rows_at(chosen: Array) -> MemoryRows:
            return self.moved(row, slot, children.onward(tests, chosen), len(chosen))

        if self.tag is None:
            return Division(children, rows_at)
        return Division(children, rows_at, _twins(tests, children, slot, _of(self.tag, row)))

    def batches(self, children: ClassCounts) -> list[int]:
        if self.cells_held * (1 if self.tag is None else _MOST_BATCHES) <= tuning.cells_in_a_batch:
            return [0, len(children.present)]
        row_weight = 1 if self.weight is None else self.weight.mean()
        cost = children.rows * (children.present > 1) * (len(self.attributes) / row_weight)
        return even_runs(cost, max(tuning.cells_in_a_batch, cost.sum() / _MOST_BATCHES))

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
            pair = ranges((n_pairs.cumsum() - n_pairs).take(self.node), times)
        elif len(node) < self.n_nodes:
            pair_at_node = np.full(self.n_nodes, -1, np.min_scalar_type(-self.n_nodes))
            pair_at_node[node] = np.arange(len(node))
            pair = gather(pair_at_node, self.node)
            row = (pair >= 0).nonzero()[0]
            pair = gather(pair, row)
        elif not np.count_nonzero(attribute != attribute[0]):
            return None, pair, self.codes[attribute[0]]
        position = gather(attribute * n_rows, pair)
        position += np.arange(n_rows) if row is None else row
        return row, pair, gather(self.codes, position)

    def moved(self, row: Array | None, slot: Array, onward: Lookup, n_nodes: int) -> "MemoryRows":
        """The rows, as `meet` gave them, whose slots lead `onward` to a node of the next batch."""
        node = onward(slot)
        if len(moving := (node >= 0).nonzero()[0]) < len(node):
            node = gather(node, moving)
            row = moving if row is None else gather(row, moving)
        weight, tag = (None if each is None else _of(each, row) for each in (self.weight, self.tag))
        codes = _of(self.codes, row)
        label = _of(self.label, row)
        return MemoryRows(self.attributes, codes, label, weight, node, n_nodes, tag)


def _unpacked(some: Array, keys: Array, weight: Array, value_bits: int, label_bits: int) -> Cells:
    """Cells from keys whose bits are those of the pair, the value and the class."""
    pair = keys >> (value_bits + label_bits)
    value = (keys >> label_bits) & ((1 << value_bits) - 1)
    return Cells(some, pair, value, keys & ((1 << label_bits) - 1), weight)


def _of(lines: Array, row: Array | None) -> Array:
    return lines if row is None else gather(lines, row, axis=-1)


def _twins(tests: Tests, children: Children, slot: Array, tag: Array) -> Array:
    """Children whose rows' 64-bit tags have the same sum are taken to hold the same rows."""
    sums = np.zeros(len(children.test), np.uint64)
    np.add.at(sums, children.onward(tests, np.arange(len(sums)))(slot), tag)
    _, first, kind = np.unique(sums, return_index=True, return_inverse=True)
    return first[kind]
