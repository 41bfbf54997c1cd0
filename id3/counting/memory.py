"""Counting rows that are held in memory as small integer codes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from id3.arrays import Array, offsets, tally
from id3.counting.counts import Attributes, Cells, Grid, Routes, TestedRows, consecutive_batches
from id3.threads import thread_map

# Sizes in cells (rows x attributes), set so that a job's arrays stay in the processor's cache.
_BATCH_CELLS = 600_000
_GRID_JOB_CELLS = 800_000
_SORT_JOB_CELLS = 100_000
_MOST_ATTRIBUTES_IN_A_GRID = 64
# A slot of a grid costs about this much less than a cell that has to be sorted.
_SLOTS_PER_CELL = 8


@dataclass(frozen=True, eq=False)
class MemoryRows:
    attributes: Attributes
    codes: Array  # [attribute, row]
    label: Array
    weight: Array | None
    node: Array
    n_nodes: int = 1

    @property
    def cells_held(self) -> int:
        return self.codes.size

    def counters(self, grids_allowed: bool) -> list[Callable[[], Cells | Grid]]:
        attributes, n_rows = self.attributes, len(self.node)
        widest = (_SLOTS_PER_CELL * n_rows + 1000) // (attributes.n_classes * self.n_nodes)
        categorical = ~attributes.is_numeric
        gridded = categorical & (attributes.width <= (min(widest, 255) if grids_allowed else 0))
        per_grid = min(_GRID_JOB_CELLS // n_rows, _MOST_ATTRIBUTES_IN_A_GRID)
        per_sort = _SORT_JOB_CELLS // n_rows
        return [
            *(partial(self._cells, some) for some in _pieces(attributes.is_numeric, per_sort)),
            *(partial(self._cells, some) for some in _pieces(categorical ^ gridded, per_sort)),
            *(partial(self._grid, some) for some in _pieces(gridded, per_grid)),
        ]

    def tested(self, attribute: Array) -> TestedRows:
        n_rows = len(self.node)
        position = (np.maximum(attribute, 0) * n_rows).take(self.node)
        position += np.arange(n_rows)
        return TestedRows(self.node, self.codes.take(position), self.label, self.weight)

    def follow(self, routes: Routes) -> list["MemoryRows"]:
        onward = routes.onward_at(routes.row_slot)
        sizes = routes.onward_rows
        if self.weight is not None:
            sizes = np.bincount(onward + 1)[1:]
        bounds = consecutive_batches(sizes * len(self.attributes), _BATCH_CELLS)
        if len(bounds) == 2:
            return [self._subset((onward >= 0).nonzero()[0], onward, 0, len(sizes))]
        # Finished rows, whose node is -1, take the last entry and so sort to the end.
        batch = np.repeat(np.arange(len(bounds)), [*np.diff(bounds), 1])
        order = batch.astype(np.min_scalar_type(len(bounds))).take(onward).argsort(kind="stable")
        rows = np.split(order, offsets(sizes)[bounds[1:]])
        return thread_map(
            lambda i: self._subset(rows[i], onward, bounds[i], bounds[i + 1]),
            range(len(bounds) - 1),
            self.cells_held,
        )

    def _subset(self, rows: Array, onward: Array, first: int, stop: int) -> "MemoryRows":
        if len(rows) == len(onward):
            codes, label, weight, node = self.codes, self.label, self.weight, onward
        else:
            codes, label = self.codes.take(rows, axis=1, mode="clip"), self.label.take(rows)
            weight = None if self.weight is None else self.weight.take(rows)
            node = onward.take(rows)
        return MemoryRows(self.attributes, codes, label, weight, node - first, int(stop - first))

    @cached_property
    def _class_and_node(self) -> Array:
        return self.label * np.intp(self.n_nodes) + self.node

    def _weights(self, copies: int) -> Array | None:
        return None if self.weight is None else np.tile(self.weight, copies)

    def _grid(self, some: Array) -> Grid:
        widths = self.attributes.width[some]
        first_slot = offsets(widths)
        shape = (self.attributes.n_classes, self.n_nodes, int(first_slot[-1]))
        slots = self.codes[some] + first_slot[:-1, None].astype(np.min_scalar_type(shape[2]))
        keys = slots + self._class_and_node * shape[2]
        counts = np.bincount(keys.ravel(), self._weights(len(some)), shape[0] * shape[1] * shape[2])
        return Grid(some, tuple(widths.tolist()), counts.reshape(shape))

    def _cells(self, some: Array) -> Cells:
        label_bits = (self.attributes.n_classes - 1).bit_length()
        value_bits = int(self.attributes.width[some].max() - 1).bit_length()
        table_shift = label_bits + value_bits
        span = len(some) * self.n_nodes << table_shift
        keys = np.left_shift(self.codes[some], label_bits, dtype=np.int64)
        keys += (self.node << table_shift) + self.label
        keys += np.arange(0, span, self.n_nodes << table_shift)[:, None]
        keys, weight = tally(keys.ravel(), self._weights(len(some)), span)
        value = (keys >> label_bits) & ((1 << value_bits) - 1)
        return Cells(some, keys >> table_shift, value, keys & ((1 << label_bits) - 1), weight)


def _pieces(chosen: Array, size: int) -> Iterator[Array]:
    positions, size = chosen.nonzero()[0], max(size, 1)
    return (positions[start : start + size] for start in range(0, len(positions), size))
