"""Rows that are held in memory as small whole numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from id3.counting import grids
from id3.counting.branches import Children, Tests, branch_out
from id3.counting.counts import Attributes, Cells, Grid
from id3.counting.nodes import Division
from id3.support.arrays import Array, Lookup, even_runs, gather, narrowest, ranges
from id3.support.histograms import tally
from id3.support.tuning import tuning
from id3.tree import ClassCounts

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

    def counters(self, dense: bool) -> list[Callable[[], Cells | Grid]]:
        attributes, n_rows = self.attributes, len(self.node)
        slots = tuning.slots_per_sorted_cell * n_rows + 1000
        widest = min(slots // (attributes.n_classes * self.n_nodes), grids.WIDEST) if dense else 0
        is_narrow = (attributes.width <= widest) & ~attributes.is_numeric
        narrow = is_narrow.nonzero()[0]
        jobs: list[Callable[[], Cells | Grid]] = []
        if len(narrow) < len(attributes):
            size = max(tuning.cells_in_a_sort // n_rows, 1)
            for some in attributes.by_kind(~is_narrow):
                jobs += [partial(self.cells, some[i : i + size]) for i in range(0, len(some), size)]
        if len(narrow):
            counter = grids.Counter(self.codes, self.label, self.weight, self.node)
            jobs += counter.jobs(narrow, attributes, self.n_nodes)
        return jobs

    def cells(self, some: Array) -> Cells:
        """The counts of `some` attributes, by tallying a key that holds all that a cell is."""
        label_bits = (self.attributes.n_classes - 1).bit_length()
        value_bits = int(self.attributes.width[some].max() - 1).bit_length()
        pair_shift = label_bits + value_bits
        span = len(some) * self.n_nodes << pair_shift
        dtype = narrowest(span)
        keys = np.left_shift(self.codes[some], label_bits, dtype=dtype, casting="unsafe")
        keys += (self.node.astype(dtype) << pair_shift) + self.label.astype(dtype)
        keys += np.arange(0, span, self.n_nodes << pair_shift, dtype=dtype)[:, None]
        weights = None if self.weight is None else np.tile(self.weight, len(some))
        keys, weight = tally(keys.ravel(), weights, span)
        value = (keys >> label_bits) & ((1 << value_bits) - 1)
        return Cells(some, keys >> pair_shift, value, keys & ((1 << label_bits) - 1), weight)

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
        n_rows, row, test = len(self.node), None, self.node
        n_tests = np.bincount(tests.node, minlength=self.n_nodes)
        if np.count_nonzero(n_tests != 1):
            times = n_tests.take(self.node)
            row = np.arange(n_rows).repeat(times)
            test = ranges((n_tests.cumsum() - n_tests).take(self.node), times)
        elif not np.count_nonzero(tests.attribute != tests.attribute[0]):
            return None, tests.slots(test, self.codes[tests.attribute[0]])
        position = gather(tests.attribute * n_rows, test)
        position += np.arange(n_rows) if row is None else row
        return row, tests.slots(test, gather(self.codes, position))

    def moved(self, row: Array | None, slot: Array, onward: Lookup, n_nodes: int) -> "MemoryRows":
        """The rows, as `meet` gave them, whose slots lead `onward` to a node of the next batch."""
        node = onward(slot)
        if len(moving := (node >= 0).nonzero()[0]) < len(node):
            node, row = gather(node, moving), moving if row is None else gather(row, moving)
        weight, tag = (None if each is None else _of(each, row) for each in (self.weight, self.tag))
        codes, label = _of(self.codes, row), _of(self.label, row)
        return MemoryRows(self.attributes, codes, label, weight, node, n_nodes, tag)


def _of(lines: Array, row: Array | None) -> Array:
    return lines if row is None else gather(lines, row, axis=-1)


def _twins(tests: Tests, children: Children, slot: Array, tag: Array) -> Array:
    """Children whose rows' 64-bit tags have the same sum are taken to hold the same rows."""
    sums = np.zeros(len(children.test), np.uint64)
    np.add.at(sums, children.onward(tests, np.arange(len(sums)))(slot), tag)
    _, first, kind = np.unique(sums, return_index=True, return_inverse=True)
    return first[kind]
